"""The features of `scale` and `stage`, against SciPy and against their own symmetries."""

import gist_peer
import numpy as np
import pytest
from scipy import ndimage, stats
from support import shim


def clutter(seed, side):
    """Overlapping boxes under a little noise: edges at every scale."""
    random = np.random.default_rng(seed)
    image = np.full((side, side), 128.0)
    for _ in range(60):
        top, left, height, width = random.integers(1, side, 4)
        image[top : top + height // 2, left : left + width // 2] = random.uniform(20, 235)
    image = ndimage.rotate(image, random.uniform(0, 90), reshape=False, order=1, mode="reflect")
    return (image + random.normal(0, 3, image.shape)).clip(0, 255).astype(np.float32)


def test_gist_agrees_with_scipy():
    greys = np.array([clutter(seed, 128) for seed in range(3)])
    ours, _ = gist_peer.our_gists(greys)
    assert gist_peer.difference(ours, np.array([gist_peer.gist(grey) for grey in greys])).max() < 0.01


@pytest.mark.parametrize(("scale", "orientation"), [(0, 0), (1, 2), (2, 4), (3, 7)])
def test_a_grating_excites_its_own_filter(scale, orientation):
    y, x = np.mgrid[:128, :128]
    angle, frequency = -np.pi * orientation / 8, 0.3 / 1.85**scale
    grating = 128 + 40 * np.cos(2 * np.pi * frequency * (x * np.cos(angle) + y * np.sin(angle)))
    gists, _ = gist_peer.our_gists(grating[None].astype(np.float32))
    assert gists.reshape(32, 16).sum(1).argmax() == 8 * scale + orientation


def test_the_three_signatures_follow_their_definitions():
    grey = clutter(5, 128)
    overall, pairs, local = (np.zeros(size, np.float32) for size in (32, 528, 512))
    shim("shim_gabor_signatures", grey, overall, pairs, local)
    planes = np.array(list(gist_peer.magnitudes(grey)))
    np.testing.assert_allclose(overall, np.log((planes**2).mean((1, 2))), atol=0.02)
    assert gist_peer.difference(local**4, np.ravel([gist_peer.block_means(p**2) for p in planes])) < 0.02
    coarse = planes.reshape(32, 32, 4, 32, 4).mean((2, 4)).reshape(32, -1)
    products = np.log(coarse @ coarse.T / 1024)
    energies = products.diagonal()
    expected = 2 * products - energies - energies[:, None] + np.diag(energies)
    np.testing.assert_allclose(pairs, expected[np.tril_indices(32)], atol=0.06)


@pytest.mark.parametrize(("beta", "gamma"), [(0.5, 0.6), (3, 1), (20, 2)])
def test_weibull_fit_is_the_likeliest(beta, gamma):
    values = stats.gennorm.rvs(gamma, scale=beta * gamma ** (1 / gamma), size=2000, random_state=1)
    likeliest, _, scale = stats.gennorm.fit(values, floc=0)
    found = np.zeros(1)
    assert shim("shim_weibull_fit", values.astype(np.float32), len(values), found) == pytest.approx(
        likeliest, rel=0.01
    )
    assert found[0] == pytest.approx(scale / likeliest ** (1 / likeliest), rel=0.01)


def test_weibull_features_find_the_textured_cell_and_its_direction():
    grey = np.full((256, 256), 100, np.float32)
    grey[76:116, 140:180] += 50 * np.sin(np.arange(40) / 3)
    features = np.zeros((6, 2, 4, 4, 2), np.float32)
    shim("shim_weibull_features", grey, 6, features)
    assert np.isfinite(features).all()
    assert np.unravel_index(features[0, ..., 0].argmax(), (2, 4, 4)) == (0, 1, 2)


def describe(rgb):
    even, odd, patch = np.zeros(672, np.float32), np.zeros(672, np.float32), np.zeros(144)
    shim("shim_cell_pyramid", np.ascontiguousarray(rgb, np.uint8), len(rgb), even, odd, patch)
    return even, odd, patch


def test_a_mirror_only_negates_the_odd_layout():
    rgb = np.stack([clutter(seed, 232) for seed in range(3)], -1)
    (even, odd, patch), mirrored = describe(rgb), describe(rgb[:, ::-1])
    assert np.abs(odd).max() > 0.01
    for ours, theirs in zip((even, -odd, patch), mirrored, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_a_ramp_fills_the_bin_of_its_direction():
    downward = np.broadcast_to(np.arange(232)[:, None, None], (232, 232, 3))
    directions = describe(downward)[2][:128].reshape(16, 8)
    assert (directions[:, 2] > 0.1).all()
    assert np.delete(directions, 2, 1).max() < 1e-3


@pytest.mark.parametrize("orientation", [0, 1, 5, 8])
def test_lines_vote_for_their_orientation(orientation):
    y, x = np.mgrid[:232, :232]
    angle = np.pi * orientation / 12
    stripes = 128 + 60 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / 2)
    even, odd, _ = describe(np.dstack([stripes] * 3))
    assert ((even + odd)[240:].reshape(-1, 12).argmax(1) == orientation).all()


def test_byte_products_are_exact():
    random = np.random.default_rng(0)
    left, right = (random.integers(-128, 128, (count, 1001), np.int8) for count in (7, 6))
    dots = np.zeros((6, 7), np.int32)
    shim("shim_byte_product", left, 7, right, 6, 1001, dots)
    assert (dots == right.astype(int) @ left.T.astype(int)).all()
