"""k-means and the codebook against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from support import shim


def kmeans(rows, clusters):
    centres = np.full((clusters, rows.shape[1]), np.nan, np.float32)
    return centres, shim("shim_kmeans", np.float32(rows), *rows.shape, clusters, centres)


@pytest.mark.parametrize(("words", "dims"), [(1, 1), (5, 3), (33, 128), (100, 1023)])
def test_nearest_word_is_nearest(words, dims):
    random = np.random.default_rng(words)
    centres, rows = (np.float32(1000 + random.normal(size=(count, dims))) for count in (words, 203))
    nearest = np.empty(len(rows), np.int32)
    shim("shim_nearest_words", centres, words, dims, rows, len(rows), nearest)
    distances = cdist(rows, centres)
    assert np.all(distances[np.arange(len(rows)), nearest] <= distances.min(1) + 0.02)


def test_a_tie_goes_to_the_lower_word():
    centres, nearest = np.float32(np.arange(70) % 7)[:, None], np.empty(70, np.int32)
    shim("shim_nearest_words", centres, 70, 1, centres, 70, nearest)
    assert np.array_equal(nearest, np.arange(70) % 7)


@pytest.mark.parametrize("spread", [0.05, 1])
def test_inertia_is_true_and_as_low_as_scikit_learns(spread):
    random = np.random.default_rng(0)
    rows = (
        50
        + random.normal(size=(12, 9))[random.integers(12, size=5000)]
        + spread * random.normal(size=(5000, 9))
    )
    centres, inertia = kmeans(rows, 12)
    assert inertia == pytest.approx(cdist(rows, centres, "sqeuclidean").min(1).sum(), rel=1e-3)
    assert inertia < 1.02 * KMeans(12, n_init=1, random_state=0).fit(rows).inertia_


def test_degenerate_rows():
    centres, inertia = kmeans(np.array([[1.0, 2], [1, 2], [3, 4]]), 5)
    assert inertia < 1e-6
    assert {tuple(centre) for centre in centres.round(3)} == {(1, 2), (3, 4)}
    assert not kmeans(np.empty((0, 2)), 3)[0].any()
    assert kmeans(np.array([[1.0], [np.nan]]), 2)[1] == -1
