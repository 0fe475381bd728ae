"""SIFT against VLFeat."""

import numpy as np
import pytest
from vlfeat import PeerDenseSift, our_dense, our_oriented, peer_oriented, texture


def test_oriented_matches_vlfeat():
    image, random = texture(70, 90), np.random.default_rng(1)
    for _ in range(40):
        x, y, size = random.uniform(0, 88), random.uniform(0, 68), random.uniform(4, 24)
        angles = random.uniform(-7, 7, 3)
        for angle, ours in zip(angles, our_oriented(image, x, y, size, angles), strict=True):
            assert np.linalg.norm(ours - peer_oriented(image, x, y, size, angle)) < 0.02


def test_large_descriptors_use_the_next_octave():
    image = texture(100, 120)
    halved = image.reshape(50, 2, 60, 2).mean((1, 3))
    ours = our_oriented(image, 60.5, 40.5, 40, [1.0])[0]
    assert np.linalg.norm(ours - peer_oriented(halved, 30, 20, 20, 1.0)) < 0.02


@pytest.mark.parametrize("size", [4, 24, 25, 40])
def test_oriented_reads_only_its_surroundings(size):
    image = texture(101, 101)
    fenced = np.full_like(image, np.nan)
    near = slice(50 - size - 4, 50 + size + 5)
    fenced[near, near] = image[near, near]
    assert np.array_equal(our_oriented(fenced, 50, 50, size, [0.8]), our_oriented(image, 50, 50, size, [0.8]))


@pytest.mark.parametrize(
    ("shape", "x", "size"), [((30, 30), 15, 16), ((1, 1), 0, 8), ((1, 1), 0, 40), ((9, 9), -99, 8)]
)
def test_flat_and_empty_surroundings_give_zero(shape, x, size):
    assert not our_oriented(np.ones(shape, np.float32), x, x, size, [0.0, 2.0]).any()


@pytest.mark.parametrize(("cell", "step"), [(4, 2), (4, 4), (3, 2), (6, 4), (2, 9), (1, 1), (8, 1)])
def test_dense_matches_vlfeat(cell, step):
    image = texture(151, 53)
    peer = PeerDenseSift(image.shape, cell, step)
    ours, theirs = our_dense(image, cell, step), peer(image)
    assert ours.shape == theirs.shape
    assert np.linalg.norm(ours - theirs, axis=1).max() < 0.02


def test_dense_on_tiny_and_flat_images():
    assert len(our_dense(texture(12, 40), 4, 2)) == 0
    flat = our_dense(np.ones((13, 13), np.float32), 4, 2)
    assert flat.shape == (1, 128)
    assert not flat.any()
