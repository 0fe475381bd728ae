"""Models, and the one call that every task makes."""

from __future__ import annotations

import ctypes
import functools
import os
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _library as c
from ._inputs import Photo, Pixels, anchor_rows, object_masks, segment_ids
from ._options import (
    KEYWORDS,
    TASKS,
    AllOptions,
    DepthOptions,
    EdgesOptions,
    OrderOptions,
    ScaleOptions,
    StageOptions,
)
from ._result import RESULTS, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

READERS, WORKSPACES = c.Pool("photo"), c.Pool("result")


class Loaded:
    """A strata_model."""

    def __init__(self, made_by: str, *names: str) -> None:
        self.handle = c.Handle("model", *map(os.fsencode, names), made_by=made_by)
        methods = {task: c.call("model_method", self.handle, task.encode()) for task in TASKS}
        self.methods: dict[str, str] = {task: name.decode() for task, name in methods.items() if name}


@functools.cache
def shipped(task: str) -> Loaded:
    loaded = Loaded("shipped", os.path.join(c.FOLDER, "models"), task)
    if "neural" not in loaded.methods.values():
        warnings.warn(
            "Strata uses its light models, which are less accurate, as its build could not make the neural "
            "one. Install its wheel, or install it again where the encoder can be downloaded.",
            stacklevel=5,
        )
    return loaded


def _check_keywords(task: str, given: Mapping[str, Any]) -> None:
    for name in given:
        if name not in KEYWORDS[task]:
            raise TypeError(f"{task}() takes no '{name}', only {', '.join(sorted(KEYWORDS[task]))}")
    if sum(given.get(name) is not None for name in ("camera", "focal", "focal_35mm", "fov")) > 1:
        raise TypeError("give only one of camera, focal, focal_35mm and fov")


def _plain_options(given: Mapping[str, Any]) -> c.Options:
    options = c.Options(
        fx=given.get("focal") or 0,
        detail=given.get("detail", 0),
        object_size=given.get("object_size", 0),
        threads=given.get("threads", 0),
        uncertainty=True,
    )
    if given.get("camera") is not None:
        if len(given["camera"]) < 4:
            raise ValueError("camera is (fx, fy, cx, cy)")
        options.fx, options.fy, options.cx, options.cy = given["camera"][:4]
    if given.get("void") is not None:
        options.void_id = ctypes.pointer(ctypes.c_int32(given["void"]))
    return options


def _run(
    model: Loaded, pixels: Pixels, options: c.Options, given: Mapping[str, Any], result: c.Handle
) -> None:
    if given.get("fov") is not None or given.get("focal_35mm") is not None:
        c.call("focal_from_view", pixels.image, given.get("fov") or 0, given.get("focal_35mm") or 0, options)
    if given.get("segments") is not None:
        ids = segment_ids(given["segments"], pixels.shape)
        options.segments = ids.ctypes.data
    if given.get("anchors") is not None:
        anchors = anchor_rows(given["anchors"])
        options.anchors, options.anchor_count = anchors.ctypes.data, anchors.size // 3
    masks = None if given.get("masks") is None else object_masks(given["masks"], pixels.shape)
    workspace = WORKSPACES.take()
    c.call("result_swap_workspace", result, workspace)
    try:
        c.call("predict_masks", model.handle, pixels.image, masks, options, result)
    except c.Error as error:
        raise c.Error(f"{pixels.path}: {error}" if pixels.path else str(error)) from None
    finally:
        c.call("result_swap_workspace", result, workspace)
        WORKSPACES.give_back(workspace)


class Model:
    """A model's file, or with no path the shipped model. Threads may share it, and it pickles as its path."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else os.path.abspath(path)
        if self.path:
            os.stat(self.path)  # for FileNotFoundError and its kin
        self._own = Loaded("open", self.path) if self.path else None

    @property
    def methods(self) -> dict[str, str]:
        """The method of each task that it answers."""
        return dict(self._loaded("all").methods)

    def depth(self, photo: Photo, **options: Unpack[DepthOptions]) -> Result:
        """Metres at every pixel: see `metres`, `sigma`, `camera` and `points()`."""
        return self._predict("depth", photo, options)

    def order(self, photo: Photo, **options: Unpack[OrderOptions]) -> Result:
        """Which of the masks, or of the segments that it finds, is in front: see `layers`."""
        return self._predict("order", photo, options)

    def edges(self, photo: Photo, **options: Unpack[EdgesOptions]) -> Result:
        """Occlusion boundaries: see `edges` and `segments`."""
        return self._predict("edges", photo, options)

    def scale(self, photo: Photo, **options: Unpack[ScaleOptions]) -> Result:
        """The size of the scene: see `mean_depth`."""
        return self._predict("scale", photo, options)

    def stage(self, photo: Photo, **options: Unpack[StageOptions]) -> Result:
        """The scene's coarse geometry: see `stage`."""
        return self._predict("stage", photo, options)

    def all(self, photo: Photo, **options: Unpack[AllOptions]) -> Result:
        """Every task that the model answers, or those of `tasks`, from one pass."""
        return self._predict("all", photo, options)

    def _loaded(self, task: str) -> Loaded:
        return self._own or shipped(task)

    def _predict(
        self, task: str, photo: Photo, given: Mapping[str, Any], stream: c.Handle | None = None
    ) -> Result:
        _check_keywords(task, given)
        model, options, tokens = self._loaded(task), _plain_options(given), given.get("tokens", 0)
        tasks = given.get("tasks", model.methods) if task == "all" else [task]
        if isinstance(tasks, str):
            raise TypeError("tasks is a list of names")
        reader, result = READERS.take(), RESULTS.take()
        c.call("result_set_tasks", result, ",".join(tasks).encode())
        c.call("result_set_tokens", result, tokens)
        least_pixels = c.call("pixels_needed", model.handle, tokens)
        pixels = Pixels(photo, bool(given.get("bgr")), reader, least_pixels, options)
        _run(model, pixels, options, given, result)
        READERS.give_back(reader)
        if stream:
            c.call("stream_steady", stream, result)
        return Result(result, model, tuple(name for name in TASKS if name in tasks), pixels.shape)

    def __repr__(self) -> str:
        return f"strata.Model({self.path!r})" if self.path else "strata.Model()"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.path, self.path and os.stat(self.path).st_mtime_ns)


@functools.lru_cache(maxsize=2)
def _unpickled(path: str | None, _modified: int | None) -> Model:
    """A process pool sends the model with each job."""
    return Model(path)
