"""Depth from a single photograph.

>>> result = strata.depth("photo.jpg")  # or a file's bytes, a PIL image or a NumPy array
>>> result.metres, result.sigma, result.camera, result.points()
"""

from ._library import Error, call
from ._model import Model
from ._options import Camera
from ._result import Result
from ._stream import Stream

__version__: str = call("version").decode()
del call

_SHIPPED = Model()
depth = _SHIPPED.depth
order = _SHIPPED.order
edges = _SHIPPED.edges
scale = _SHIPPED.scale
stage = _SHIPPED.stage
all = _SHIPPED.all  # not in __all__, where it would hide the builtin

__all__ = ["Camera", "Error", "Model", "Result", "Stream", "depth", "edges", "order", "scale", "stage"]
