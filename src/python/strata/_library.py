"""strata.h, as ctypes declares it. ctypes releases the GIL during each call."""

from __future__ import annotations

import ctypes
import os
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))

RGB, BGR, RGBA, BGRA, GREY, RGBA_CUTOUT, BGRA_CUTOUT = range(7)


class Error(Exception):
    """What the library refuses, with its reason."""

    __module__ = "strata"


class Message(ctypes.Structure):
    _fields_ = (("message", ctypes.c_char * 1024),)


class Image(ctypes.Structure):
    _fields_ = (
        ("pixels", c_void_p),
        ("width", c_int),
        ("height", c_int),
        ("stride", c_ssize_t),
        ("format", c_int),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("width", c_int),
        ("height", c_int),
        ("fx", c_double),
        ("fy", c_double),
        ("cx", c_double),
        ("cy", c_double),
        ("segments", c_void_p),
        ("void_id", POINTER(ctypes.c_int32)),
        ("detail", c_double),
        ("object_size", c_double),
        ("anchors", c_void_p),
        ("anchor_count", c_size_t),
        ("uncertainty", c_bool),
        ("threads", c_int),
        ("focal_source", c_char_p),
    )


IMAGE, OPTIONS, ERROR = POINTER(Image), POINTER(Options), POINTER(Message)

# What each function returns, and then what it takes.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "model_shipped": (c_void_p, c_char_p, c_char_p, ERROR),
    "model_open": (c_void_p, c_char_p, ERROR),
    "model_method": (c_char_p, c_void_p, c_char_p),
    "model_free": (None, c_void_p),
    "photo_new": (c_void_p,),
    "photo_open": (c_bool, c_void_p, c_char_p, c_size_t, IMAGE, OPTIONS, ERROR),
    "photo_decode": (c_bool, c_void_p, c_char_p, c_size_t, c_size_t, IMAGE, OPTIONS, ERROR),
    "photo_free": (None, c_void_p),
    "pixels_needed": (c_size_t, c_void_p, c_int),
    "focal_from_view": (c_bool, IMAGE, c_double, c_double, OPTIONS, ERROR),
    "focal_from_exif": (c_bool, IMAGE, c_char_p, c_size_t, OPTIONS, ERROR),
    "masks_new": (c_void_p, c_int, c_int, ERROR),
    "masks_add": (c_bool, c_void_p, c_void_p, c_char_p, ERROR),
    "masks_free": (None, c_void_p),
    "result_new": (c_void_p,),
    "result_set_tokens": (None, c_void_p, c_int),
    "result_set_tasks": (c_bool, c_void_p, c_char_p, ERROR),
    "result_set_range": (c_bool, c_void_p, c_double, c_double, ERROR),
    "result_swap_workspace": (None, c_void_p, c_void_p),
    "result_free": (None, c_void_p),
    "predict_masks": (c_bool, c_void_p, IMAGE, c_void_p, OPTIONS, c_void_p, ERROR),
    "stream_new": (c_void_p,),
    "stream_steady": (c_bool, c_void_p, c_void_p, ERROR),
    "stream_cut": (None, c_void_p),
    "stream_free": (None, c_void_p),
    "depth": (c_void_p, c_void_p),
    "uncertainty": (c_void_p, c_void_p),
    "edges": (c_void_p, c_void_p),
    "segments": (c_void_p, c_void_p),
    "encode": (c_void_p, c_void_p, c_char_p, POINTER(c_size_t), ERROR),
    "points": (c_size_t, c_void_p, c_int, c_int, POINTER(c_double), c_void_p),
}

_library = ctypes.CDLL(os.path.join(FOLDER, "lib", "libstrata.so"))
_functions = {
    name: ctypes.CFUNCTYPE(*signature)((f"strata_{name}", _library)) for name, signature in SIGNATURES.items()
}


def call(name: str, *arguments: Any) -> Any:
    """strata_NAME(ARGUMENTS). One that takes an error gets it here, and raises if it fails."""
    if SIGNATURES[name][-1] is not ERROR:
        return _functions[name](*arguments)
    error = Message()
    returned = _functions[name](*arguments, error)
    if not returned:
        raise Error(error.message.decode(errors="backslashreplace"))
    return returned


class Handle:
    """One of the library's objects, which passes as an argument and is freed with this."""

    def __init__(self, kind: str, *arguments: Any, made_by: str = "new") -> None:
        self._as_parameter_ = c_void_p(call(f"{kind}_{made_by}", *arguments))
        if not self._as_parameter_:
            raise MemoryError
        # Not at exit, when a daemon thread may still be using it.
        weakref.finalize(self, call, f"{kind}_free", self._as_parameter_).atexit = False


class Pool:
    """Idle handles, whose memory the next call need not fault in. It has no lock for a fork to catch."""

    MOST_IDLE = os.cpu_count() or 1

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._idle: list[Handle] = []

    def take(self) -> Handle:
        try:
            return self._idle.pop()
        except IndexError:
            return Handle(self._kind)

    def give_back(self, handle: Handle) -> None:
        if len(self._idle) < self.MOST_IDLE:
            self._idle.append(handle)
