"""The Gabor bank of src/features/gabor.h through scipy.fft, in single precision and at full resolution."""

import functools

import numpy as np
from scipy import fft, ndimage
from support import shim

SIDE, MARGIN = 128, 32


@functools.cache
def filters():
    frequencies = fft.fftfreq(SIDE + 2 * MARGIN)
    across, down = np.meshgrid(frequencies, frequencies)
    bank = []
    for scale in range(4):
        for orientation in range(8):
            angle = (np.arctan2(down, across) + np.pi * orientation / 8 + np.pi) % (2 * np.pi) - np.pi
            radial = np.hypot(across, down) / (0.3 / 1.85**scale) - 1
            bank.append(np.exp(-3.5 * radial**2 - 2 * np.pi * angle**2))
    bank = np.array(bank)
    return np.where(bank > 1e-12, bank, 0).astype(np.complex64)  # denormals would slow the transforms


def magnitudes(grey):
    """Yield each filter's, one at a time, which keeps the work in the cache."""
    sigma = SIDE * np.sqrt(np.log(2) / 2) / (4 * np.pi)
    low_pass = functools.partial(ndimage.gaussian_filter, sigma=sigma, mode="nearest", truncate=3)
    detail = np.log1p(grey)
    detail -= low_pass(detail)
    spectrum = fft.fft2(np.pad(detail / (0.2 + np.sqrt(low_pass(detail**2))), MARGIN, "symmetric"))
    for gains in filters():
        yield np.abs(fft.ifft2(spectrum * gains, overwrite_x=True)[MARGIN:-MARGIN, MARGIN:-MARGIN])


def block_means(plane):
    return plane.reshape(4, SIDE // 4, SIDE).sum(1).reshape(16, -1).sum(1) / (SIDE // 4) ** 2


def gist(grey):
    return np.concatenate([block_means(plane) for plane in magnitudes(grey)])


def our_gists(greys):
    """The descriptors of a stack of grey squares, and the seconds that they took."""
    gists = np.zeros((len(greys), 512), np.float32)
    return gists, shim("shim_gist", greys, len(greys), gists)


def difference(ours, theirs):
    return np.linalg.norm(ours - theirs, axis=-1) / np.linalg.norm(theirs, axis=-1)
