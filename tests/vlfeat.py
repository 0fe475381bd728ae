"""SIFT from VLFeat, the peer, and from us."""

import ctypes
import ctypes.util
from ctypes import POINTER, c_double, c_float, c_int, c_void_p

import numpy as np
from scipy.ndimage import gaussian_filter
from support import shim

VL = ctypes.CDLL(ctypes.util.find_library("vl"))
VL.vl_sift_new.restype = VL.vl_dsift_new_basic.restype = c_void_p


class DenseFilter(ctypes.Structure):
    """The start of VlDsiftFilter, whose accessors are inline and so not in the library."""

    _fields_ = (
        ("sizes_steps_bounds_geometry", c_int * 13),
        ("flat_window", c_int),
        ("window_size", c_double),
        ("count", c_int),
        ("dims", c_int),
        ("frames", c_void_p),
        ("descriptors", POINTER(c_float)),
    )


class PeerDenseSift:
    def __init__(self, shape, cell, step):
        self.filter = DenseFilter.from_address(VL.vl_dsift_new_basic(shape[1], shape[0], step, cell))
        self.filter.flat_window = 1

    def __call__(self, image):
        VL.vl_dsift_process(ctypes.byref(self.filter), c_void_p(image.ctypes.data))
        return np.ctypeslib.as_array(self.filter.descriptors, (self.filter.count, self.filter.dims))

    def __del__(self):
        VL.vl_dsift_delete(ctypes.byref(self.filter))


def peer_oriented(image, x, y, size, angle):
    dy, dx = np.gradient(image)
    polar = np.dstack([np.hypot(dx, dy), np.arctan2(dy, dx) % (2 * np.pi)]).astype(np.float32)
    descriptor = np.zeros(128, np.float32)
    sift = c_void_p(VL.vl_sift_new(16, 16, 1, 3, 0))
    arrays = (c_void_p(array.ctypes.data) for array in (polar, descriptor))
    VL.vl_sift_calc_raw_descriptor(
        sift, *arrays, *image.shape[::-1], *map(c_double, (x, y, size / 12, angle))
    )
    VL.vl_sift_delete(sift)
    return descriptor


def our_oriented(image, x, y, size, angles):
    found = np.full((len(angles), 128), np.nan, np.float32)
    point = map(float, (x, y, size))
    shim("shim_sift_oriented", image, *image.shape[::-1], *point, np.float32(angles), len(angles), found)
    return found


def our_dense(image, cell, step):
    arguments = ("shim_sift_dense", image, *image.shape[::-1], cell, step)
    found = np.empty((int(shim(*arguments, None)), 128), np.float32)
    shim(*arguments, found)
    return found


def texture(height, width, seed=0):
    """Noise at several scales."""
    noise = np.random.default_rng(seed).normal(size=(3, height, width))
    return np.float32(sum(gaussian_filter(layer, 3**i) * 3**i for i, layer in enumerate(noise)))
