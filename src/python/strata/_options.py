"""The keywords that each task takes. docs/python.md explains them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from numpy.typing import ArrayLike


class Camera(NamedTuple):
    """A pinhole, in pixels of the upright photograph. `source` says where the focal length came from."""

    fx: float
    fy: float
    cx: float
    cy: float
    source: str = "option"


class StageOptions(TypedDict, total=False):
    bgr: bool
    tokens: int
    threads: int


class EdgesOptions(StageOptions, total=False):
    detail: float


class OrderOptions(EdgesOptions, total=False):
    masks: Iterable[ArrayLike | Mapping[str, Any]] | None
    segments: ArrayLike | None
    void: int | None


class CameraOptions(StageOptions, total=False):
    camera: Camera | Sequence[float] | None
    focal: float | None
    focal_35mm: float | None
    fov: float | None


class ScaleOptions(CameraOptions, total=False):
    object_size: float


class DepthOptions(CameraOptions, total=False):
    anchors: ArrayLike | None


class AllOptions(OrderOptions, ScaleOptions, DepthOptions, total=False):
    tasks: Sequence[str]


KEYWORDS = {
    "order": OrderOptions.__optional_keys__,
    "edges": EdgesOptions.__optional_keys__,
    "depth": DepthOptions.__optional_keys__,
    "scale": ScaleOptions.__optional_keys__,
    "stage": StageOptions.__optional_keys__,
    "all": AllOptions.__optional_keys__,
}
TASKS = tuple(task for task in KEYWORDS if task != "all")
