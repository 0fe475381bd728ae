"""Video."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from . import _library as c
from ._inputs import Photo
from ._model import Model
from ._options import DepthOptions
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Stream:
    """The frames of one video or camera, in order. They share a camera and do not flicker."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model or Model()
        self._handle = c.Handle("stream")
        self._lock = threading.Lock()

    def depth(self, frame: Photo, **options: Unpack[DepthOptions]) -> Result:
        """As strata.depth, for the next frame."""
        with self._lock:
            return self._model._predict("depth", frame, options, self._handle)

    def cut(self) -> None:
        """Start afresh at the next frame, as it does by itself where it finds a cut."""
        with self._lock:
            c.call("stream_cut", self._handle)
