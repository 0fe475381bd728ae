"""The kernels of the published depth methods, against OpenCV, SciPy and HiGHS."""

import cv2
import depth_peers as peers
import numpy as np
import pytest
from scipy import ndimage, optimize, sparse
from scipy.sparse.linalg import spsolve
from support import shim

SQUARED, ABSOLUTE, FRACTIONAL, NONNEGATIVE = 0, 1, 2, -1


def blotches(seed, height, width):
    random = np.random.default_rng(seed)
    blocks = cv2.resize(random.uniform(20, 235, (5, 7, 3)), (width, height), interpolation=cv2.INTER_NEAREST)
    return np.uint8(blocks + random.normal(0, 4, blocks.shape).clip(-20, 20))


@pytest.mark.parametrize(("height", "width", "cell"), [(48, 208, 16), (8, 72, 8), (12, 64, 4), (2, 2, 2)])
def test_filter_energies_are_opencvs(height, width, cell):
    rgb = blotches(cell, height, width)
    np.testing.assert_allclose(
        peers.our_energies(rgb, cell), peers.opencv_energies(rgb, cell), rtol=4e-3, atol=0.05
    )


def test_filter_histograms_count_the_responses():
    rgb = blotches(1, 32, 80)
    histograms = np.empty((17, 10, 2, 5), np.float32)
    peers.our_energies(rgb, 16, histograms)
    for index, response in enumerate(peers.opencv_responses(rgb)):
        edges = 2.0 ** np.arange(9) * (1 if index < 11 else 4)
        if index in (0, 9, 10):
            edges = 16 * (88 + 8 * np.arange(1, 10) if index else 25.6 * np.arange(1, 10))
        bins = np.digitize(abs(response), edges).reshape(2, 16, 5, 16)
        expected = [(bins == which).mean((1, 3)) for which in range(10)]
        np.testing.assert_allclose(histograms[index], expected, atol=4.1 / 256)


def test_superpixels_are_connected_large_enough_and_like_opencvs():
    rgb = blotches(2, 90, 120)
    ids = peers.our_superpixels(rgb, 0.8, 300, 40)
    assert np.bincount(ids.ravel()).min() >= 40
    assert all(ndimage.label(ids == region)[1] == 1 for region in range(ids.max() + 1))
    assert peers.overlap(ids, peers.opencv_superpixels(rgb, 0.8, 300, 40)) > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (20, 30)])
def test_a_flat_image_is_one_superpixel(shape):
    assert not peers.our_superpixels(np.full((*shape, 3), 90, np.uint8), 0.8, 50, 5).any()


@pytest.mark.parametrize(("height", "width"), [(1, 1), (1, 40), (33, 1), (45, 61)])
def test_quadratic_field_is_spsolves(height, width):
    random = np.random.default_rng(width)
    arrays = np.float32(random.normal(size=(6, height, width)))
    arrays[1] = (random.random((height, width)) < 0.1) + 1e-3
    arrays[2:4] = 10 ** random.uniform(-2, 2, (2, height, width))
    target, trust, across, down, step_across, step_down = np.float64(arrays)
    index, pick = (
        np.arange(height * width).reshape(height, width),
        sparse.identity(height * width, format="csr"),
    )
    differences = pick[np.append(index[:, 1:], index[1:])] - pick[np.append(index[:, :-1], index[:-1])]
    weighted = differences.T @ sparse.csr_matrix(np.diag(np.append(across[:, :-1], down[:-1])))
    load = (trust * target).ravel() + weighted @ np.append(step_across[:, :-1], step_down[:-1])
    expected = spsolve((sparse.diags(trust.ravel()) + weighted @ differences).tocsc(), load)
    solution = np.empty(height * width, np.float32)
    shim("shim_field", arrays, width, height, 1e-6, solution)
    np.testing.assert_allclose(solution, expected, atol=1e-3)


@pytest.mark.parametrize(("height", "width", "scales"), [(19, 22, 3), (30, 4, 3), (9, 12, 2), (5, 6, 1)])
def test_gaussian_field_is_spsolves(height, width, scales):
    field = peers.Multiscale(scales, height, width, [100, 30, 10][:scales])
    np.testing.assert_allclose(field.ours(), spsolve(*field.normal_equations()), atol=2e-5)


@pytest.mark.parametrize(("height", "width", "scales"), [(10, 19, 3), (30, 4, 3), (9, 12, 2), (5, 6, 1)])
def test_laplacian_field_reaches_the_optimum_of_highs(height, width, scales):
    field = peers.Multiscale(scales, height, width, [5, 2, 3][:scales])
    terms = field.absolute_terms()
    assert peers.l1_objective(*terms, field.ours(1e-4)) == pytest.approx(
        peers.highs_optimum(*terms), rel=1e-4
    )


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 7), (6, 8)])
def test_sparse_l1_reaches_the_optimum_of_highs_within_its_bounds(rows, columns):
    matrix, targets, bounds = peers.facet_terms(rows, rows, columns)
    solution = peers.our_l1(matrix, targets, bounds, 1e-7)
    optimum = peers.highs_optimum(matrix, targets, bounds)
    assert peers.l1_objective(matrix, targets, solution, bounds) == pytest.approx(optimum, rel=1e-5)
    assert (matrix @ solution - targets)[-bounds:].min() > -1e-4


def regress(design, targets, loss, ridge=1e-6, mirror=None):
    weights = np.empty((2, design.shape[1]), np.float32)
    rows = np.float32(np.column_stack([design, targets]))
    assert shim("shim_regression", rows, len(rows), design.shape[1] - 1, mirror, loss, ridge, weights)
    assert (weights[1] == weights[0]).all()  # the empty group
    return weights[0]


@pytest.fixture(scope="module")
def table():
    """Correlated features and a column of ones, and targets with skewed, heavy-tailed errors."""
    random = np.random.default_rng(5)
    features = random.uniform(0, 2, (600, 8)) + random.uniform(0, 2, (600, 1))
    targets = features @ random.normal(0, 0.3, 8) + random.exponential(0.5, 600) ** 2 / 2
    return np.column_stack([features, np.ones(600)]), targets


def test_least_squares_is_numpys(table):
    np.testing.assert_allclose(regress(*table, SQUARED), np.linalg.lstsq(*table, rcond=None)[0], atol=1e-3)


def test_a_mirror_fits_as_doubled_rows_do(table):
    design, targets = table
    mirror = np.int32([1, 0, 2, 3, 7, 5, 6, 4])
    doubled = np.vstack([design, design[:, [*mirror, 8]]]), np.tile(targets, 2)
    expected = np.linalg.lstsq(*doubled, rcond=None)[0]
    np.testing.assert_allclose(regress(design, targets, SQUARED, mirror=mirror), expected, atol=1e-3)


def test_least_absolute_errors_reach_the_optimum_of_highs(table):
    assert peers.l1_objective(*table, regress(*table, ABSOLUTE)) == pytest.approx(
        peers.highs_optimum(*table), rel=2e-3
    )


def test_fractional_errors_reach_scipys_minimum(table):
    design, targets = table

    def loss(weights):
        return np.hypot(np.expm1(design @ weights - targets), 1e-4).sum()

    best = optimize.minimize(loss, np.linalg.lstsq(design, targets, rcond=None)[0]).fun
    assert loss(regress(design, targets, FRACTIONAL)) == pytest.approx(best, rel=2e-3)


def test_nonnegative_least_squares_is_scipys(table):
    design, targets = table
    expected = optimize.nnls(design, targets + 2)[0]
    assert 1 < np.count_nonzero(expected) < len(expected)
    np.testing.assert_allclose(regress(design, targets + 2, NONNEGATIVE), expected, atol=1e-3)
