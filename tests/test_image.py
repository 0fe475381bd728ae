"""Resizing, colour, filters and encoders against Pillow, SciPy and scikit-image."""

import io

import numpy as np
import pytest
from PIL import Image
from samples import encoded, picture
from scipy import ndimage
from skimage.color import rgb2lab
from support import shim


def noise(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


def resample_axis(values, size):
    """Along axis 0: exact areas by repeating each row `size` times, or else linear interpolation."""
    old = len(values)
    if size <= old:
        return np.repeat(values, size, 0).reshape(size, old, *values.shape[1:]).mean(1)
    centres = (np.arange(size) + 0.5) * old / size - 0.5
    return np.apply_along_axis(lambda line: np.interp(centres, np.arange(old), line), 0, values)


@pytest.mark.parametrize("seed", range(16))
def test_resizing_averages_areas_and_interpolates(seed):
    sides = np.random.default_rng(seed).choice([1, 2, 7, 16, 33, 66, 70], 4)
    height, width, new_height, new_width = sides
    image = noise(seed, height, width, 3)
    expected = resample_axis(resample_axis(image * 1.0, new_height).swapaxes(0, 1), new_width).swapaxes(0, 1)
    resized = np.empty((new_height, new_width, 3), np.uint8)
    shim("shim_image_resize", image, width, height, resized, new_width, new_height)
    assert abs(resized - expected).max() < 0.501

    plane, result = image[..., 0].astype(np.float32), np.empty((new_height, new_width), np.float32)
    shim("shim_plane_resize", plane, width, height, result, new_width, new_height, 0)
    assert abs(result - expected[..., 0]).max() < 1e-3
    shim("shim_plane_resize", plane, width, height, result, new_width, new_height, 1)
    assert np.array_equal(result, Image.fromarray(plane).resize((new_width, new_height), Image.NEAREST))


def test_colour_spaces():
    image = noise(0, 300, 450, 3)
    image[0, :256] = np.arange(256)[:, None]
    planes = np.empty((7, 300, 450), np.float32)
    shim("shim_colour_planes", image, 450, 300, planes)
    planes = planes.transpose(1, 2, 0)
    assert abs(planes[..., :3] - rgb2lab(image)).max() < 0.05
    assert abs(planes[0, :256, 1:3]).max() < 0.001, "greys have no colour"
    assert abs(planes[..., 3:6] - np.asarray(Image.fromarray(image).convert("YCbCr"))).max() < 1.05
    assert np.array_equal(planes[..., 6], planes[..., 3])


@pytest.mark.parametrize("height, width, sigma", [(2, 3, 4.0), (9, 20, 1.0), (301, 450, 2.0)])
def test_blur_and_gradient(height, width, sigma):
    plane = noise(1, height, width).astype(np.float32)
    result = np.empty((3, height, width), np.float32)
    shim("shim_blur_and_gradient", plane, width, height, sigma, result)
    assert abs(result[0] - ndimage.gaussian_filter(plane, sigma, mode="nearest", truncate=3)).max() < 1e-3
    assert np.array_equal(result[1:], np.gradient(plane)[::-1])


def encode(kind, pixels):
    file = np.empty(2 * pixels.nbytes + 4096, np.uint8)
    size = shim("shim_raster_encode", ord(kind), pixels, pixels.shape[1], pixels.shape[0], file)
    return np.asarray(Image.open(io.BytesIO(file[: int(size)].tobytes())))


def test_pillow_reads_what_is_encoded():
    image = picture()
    ids = image.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    assert np.array_equal(encode("i", image), image)
    assert abs(encode("j", image) - image.astype(int)).mean() < 3
    assert np.array_equal(encode("b", image[..., 0].copy()), image[..., 0])
    assert np.array_equal(encode("l", ids.astype(np.uint16)), ids & 0xFFFF)
    assert np.array_equal(encode("m", ids & 0xFF), ids & 0xFF)
    assert np.array_equal(encode("m", ids & 0xFFFF), ids & 0xFFFF)
    assert np.array_equal(encode("m", ids), image)


@pytest.mark.parametrize("seed", range(24))
def test_any_raster_survives_its_png(seed):
    """Noise, skewed noise and runs of every length, in one piece of the stream or several."""
    random = np.random.default_rng(seed)
    shape = [(1, 1), (700, 1), (1, 259), (2, 65500), (901, 803), random.integers(1, 90, 2)][seed % 6]
    count = np.prod(shape)
    values = [
        random.integers(0, 1 << 24, count),
        random.geometric(0.5, count),
        np.repeat(random.integers(0, 1 << 24, count // 90 + 1), random.integers(1, 800, count // 90 + 1)),
        np.zeros(count),
    ][seed // 6]
    ids = np.resize(values, shape).astype(np.int32)
    image = np.dstack([ids >> 16, ids >> 8, ids]).astype(np.uint8)
    for kind, pixels in ("i", image), ("b", ids.astype(np.uint8)), ("l", ids.astype(np.uint16)):
        assert np.array_equal(encode(kind, pixels), pixels)


@pytest.mark.parametrize("least_pixels, width", [(0, 64), (769, 64), (768, 32), (192, 16), (1, 8)])
def test_a_jpeg_shrinks_while_it_keeps_enough_pixels(least_pixels, width):
    file = encoded(picture(0, 64, 48), "JPEG")
    assert shim("shim_photo_width", file, len(file), least_pixels) == width
