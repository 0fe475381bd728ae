"""From Python's photographs and masks to the library's structs."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library as c

Photo = Union[str, "os.PathLike[str]", bytes, ArrayLike]

EXIF_ORIENTATION = 0x0112
# By the number of channels: for RGB, and for BGR.
FORMATS = {1: (c.GREY, c.GREY), 3: (c.RGB, c.BGR), 4: (c.RGBA_CUTOUT, c.BGRA_CUTOUT)}


class Pixels:
    """A photograph as a strata_image, with what keeps its memory alive."""

    def __init__(
        self, photo: Photo, bgr: bool, reader: c.Handle, least_pixels: int, options: c.Options
    ) -> None:
        self.image = c.Image()
        self.path = None
        pillow = sys.modules.get("PIL.Image")  # no image of Pillow's exists unless it was imported
        is_pillow = pillow and isinstance(photo, pillow.Image)
        if bgr and (is_pillow or isinstance(photo, (str, os.PathLike, bytes))):
            raise TypeError("bgr=True is for arrays: this photograph knows its own colours")
        if isinstance(photo, (str, os.PathLike)):
            self.path = os.fsdecode(photo)
            os.stat(self.path)  # for FileNotFoundError and its kin
            c.call("photo_open", reader, os.fsencode(photo), least_pixels, self.image, options)
        elif isinstance(photo, bytes):
            c.call("photo_decode", reader, photo, len(photo), least_pixels, self.image, options)
        elif is_pillow:
            self._take_pillow(photo, options)
        else:
            self._take_array(photo, bgr)
        self.shape: tuple[int, int] = options.height or self.image.height, options.width or self.image.width

    def _take_pillow(self, photo: Any, options: c.Options) -> None:
        from PIL import ImageOps

        if photo.mode.startswith(("I", "F")):
            raise ValueError(f"Pillow would clip an image of mode {photo.mode} to 8 bits: pass its file")
        photo.load()  # a PNG's EXIF may follow its pixels
        exif = photo.info.get("exif", b"")
        if photo.getexif().get(EXIF_ORIENTATION, 1) != 1:
            photo = ImageOps.exif_transpose(photo)
        has_alpha = photo.mode in ("RGBA", "RGBa", "LA", "PA") or "transparency" in photo.info
        mode = "RGBA" if has_alpha else "RGB"
        self._take_array(photo if photo.mode == mode else photo.convert(mode), bgr=False)
        c.call("focal_from_exif", self.image, exif, len(exif), options)

    def _take_array(self, photo: object, bgr: bool) -> None:
        array = np.asarray(photo)
        if array.ndim == 0:
            raise TypeError(f"a photograph is a path, bytes, an array or a PIL image, not {photo!r}")
        if array.dtype != np.uint8:
            raise TypeError(f"a photograph's array must be uint8, from 0 to 255, not {array.dtype}")
        if array.ndim == 2:
            array = array[..., None]
        if array.ndim != 3 or array.shape[2] not in FORMATS:
            raise ValueError(f"a photograph's array must be HxW, HxWx3 or HxWx4, not {array.shape}")
        height, width, channels = array.shape
        if channels == 3 and array.strides[2] == -1:  # frame[..., ::-1], which NumPy is slow to copy
            array, bgr = array[..., ::-1], not bgr
        if not array[:1].flags.c_contiguous or abs(array.strides[0]) < width * channels:
            array = array.copy()
        self._array = array
        self.image = c.Image(array.ctypes.data, width, height, array.strides[0], FORMATS[channels][bgr])


def _fitting(values: ArrayLike, shape: tuple[int, int], name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape not in (shape, (1, *shape), (*shape, 1)):
        raise ValueError(f"{name} has the shape {array.shape}, but the upright photograph has {shape}")
    return array


def segment_ids(segments: ArrayLike, shape: tuple[int, int]) -> NDArray[np.int32]:
    given = _fitting(segments, shape, "segments")
    ids = np.ascontiguousarray(given, np.int32)
    if given.dtype != np.int32 and not np.array_equal(ids, given):
        raise ValueError("segments must be whole numbers from 0 to 2**24 - 1")
    return ids


def object_masks(masks: Iterable[ArrayLike | Mapping[str, Any]], shape: tuple[int, int]) -> c.Handle:
    if getattr(masks, "shape", None) == shape:
        raise ValueError("masks is a single map: give [mask] for one object, or segments= for a map of ids")
    handle = c.Handle("masks", shape[1], shape[0])
    for place, mask in enumerate(masks):
        given = mask["segmentation"] if isinstance(mask, Mapping) else mask
        if isinstance(given, Mapping):
            raise TypeError(f"masks[{place}] is in run lengths: ask SAM for binary masks, or decode it")
        values = _fitting(given, shape, f"masks[{place}]")
        inside = np.ascontiguousarray(values, bool)
        if values.dtype != bool and not np.array_equal(inside * max(values.max(), 1), values):
            raise ValueError(
                f"masks[{place}] must be 0 outside its object and one value inside: threshold it"
            )
        c.call("masks_add", handle, inside.ctypes.data, None)
    return handle


def anchor_rows(anchors: ArrayLike) -> NDArray[np.float64]:
    rows = np.ascontiguousarray(anchors, np.float64)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise ValueError(f"anchors must be rows of (x, y, metres), not of the shape {rows.shape}")
    return rows
