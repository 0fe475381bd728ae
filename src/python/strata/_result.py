"""What a prediction gives."""

from __future__ import annotations

import ctypes
import json
import threading
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._options import Camera

# Each map's function in strata.h, and its type.
MAPS = {
    "metres": ("depth", np.float32),
    "sigma": ("uncertainty", np.float32),
    "edges": ("edges", np.uint8),
    "segments": ("segments", np.int32),
}
WITH_PREVIEW = ("depth", "order", "edges")

RESULTS = c.Pool("result")


class Result:
    """The answers for one photograph. Its arrays are ordinary ones, which outlive it."""

    def __init__(self, handle: c.Handle, model: object, tasks: tuple[str, ...], shape: tuple[int, int]):
        self.tasks = tasks
        self.shape = shape
        self._maps: dict[str, Any] = {}
        self._files: dict[tuple[str, tuple[float, float]], bytes] = {}
        self._handle: c.Handle | None = handle
        self._model = model  # which the handle points into
        self._lock = threading.Lock()
        weakref.finalize(self, RESULTS.give_back, handle).atexit = False

    @property
    def metres(self) -> NDArray[np.float32]:
        """depth: along the optical axis. Infinity is sky."""
        return self._map("metres")

    @property
    def sigma(self) -> NDArray[np.float32]:
        """depth: the expected error, in log10. 0.1 is a factor of 1.26."""
        return self._map("sigma")

    @property
    def edges(self) -> NDArray[np.uint8]:
        """edges: the belief in an occlusion boundary, 0 off the lines."""
        return self._map("edges")

    @property
    def segments(self) -> NDArray[np.int32]:
        """edges, and order when it is given no masks: an id a pixel."""
        return self._map("segments")

    @property
    def camera(self) -> Camera:
        """depth: the camera that it was given, or assumed."""
        return Camera(**self._field("depth", "camera"))

    @property
    def layers(self) -> dict[int, int]:
        """order: the layer of each segment's id, 0 nearest. masks[i] has the id i + 1."""
        return {segment["id"]: segment["layer"] for segment in self._field("order", "segments")}

    @property
    def mean_depth(self) -> float:
        """scale: the scene's, in metres."""
        return float(self._field("scale", "mean_depth"))

    @property
    def stage(self) -> str:
        """stage: the scene's coarse geometry."""
        return str(self._field("stage", "stage"))

    def points(self) -> NDArray[np.float32]:
        """depth: x, y and z of each pixel with finite metres, row by row. y is up and -z ahead."""
        metres, (height, width) = self.metres, self.shape
        points = np.empty((height * width, 3), np.float32)
        camera = (ctypes.c_double * 4)(*self.camera[:4])
        count: int = c.call("points", metres.ctypes.data, width, height, camera, points.ctypes.data)
        return points[:count]

    def json(self, task: str | None = None) -> dict[str, Any]:
        """A task's JSON, as `strata` writes it. Of several tasks, name one."""
        return dict(json.loads(self.encode(f"{task}.json" if task else "json")))

    def encode(self, output: str, *, range: tuple[float, float] | None = None) -> bytes:
        """A file that `strata --write` names, as "glb" or "order.preview". It is empty if the method
        gives none. `range` is the metres that are white and black in "disparity"."""
        if len(self.tasks) == 1 and "." not in output:
            output = f"{self.tasks[0]}.{output}"
        near, far = range or (0, 0)
        key = output, (near, far)
        with self._lock:
            if key not in self._files:
                if not self._handle:
                    raise c.Error(f"this result is a copy, and has no '{output}': encode it before pickling")
                size = ctypes.c_size_t()
                c.call("result_set_range", self._handle, near, far)
                data = c.call("encode", self._handle, output.encode(), size)
                self._files[key] = bytes((ctypes.c_char * size.value).from_address(data))
            return self._files[key]

    def _fetch(self, name: str) -> Any:
        if name not in self._maps and self._handle:
            function, kind = MAPS[name]
            address = c.call(function, self._handle)
            array = np.empty(self.shape, kind) if address else None
            if array is not None:
                ctypes.memmove(array.ctypes.data, address, array.nbytes)
            self._maps.setdefault(name, array)
        return self._maps[name]

    def _map(self, name: str) -> NDArray[Any]:
        array: NDArray[Any] | None = self._fetch(name)
        if array is None:
            raise AttributeError(f"{self!r} has no {name}")
        return array

    def _field(self, task: str, name: str) -> Any:
        if task not in self.tasks:
            raise AttributeError(f"{self!r} has no {name}, which {task} gives")
        return self.json(task)[name]

    def __repr__(self) -> str:
        return f"<strata.Result of {', '.join(self.tasks)} at {self.shape[1]}x{self.shape[0]}>"

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows this."""
        return next((self.encode(f"{task}.preview") for task in WITH_PREVIEW if task in self.tasks), None)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the maps, the JSON, the picture, and whatever else was encoded."""
        for name in MAPS:
            self._fetch(name)
        for task in self.tasks:
            if task != "edges":  # which has none
                self.json(task)
        self._repr_png_()
        return {**vars(self), "_handle": None, "_model": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
