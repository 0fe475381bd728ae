"""The learners of `scale` and `stage`, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import optimize, special
from support import shim


@pytest.fixture
def random():
    return np.random.default_rng(7)


def pca(features, components, whitening=0.0):
    projected = np.zeros((len(features), components), np.float32)
    assert shim("shim_pca", features.astype(np.float32), *features.shape, components, whitening, projected)
    return projected


def test_pca_matches_the_svd(random):
    features = random.normal(size=(200, 8)) * 2.0 ** -np.arange(8) @ random.normal(size=(8, 300)) + 5
    left, values, _ = np.linalg.svd(features - features.mean(0), full_matrices=False)
    np.testing.assert_allclose(abs(pca(features, 4)), abs(left * values)[:, :4], atol=0.01)
    np.testing.assert_allclose(pca(features, 4, 1.0).std(0), 1, rtol=1e-3)


def test_pca_of_constant_features_is_finite():
    assert abs(pca(np.full((5, 6), 3), 6, 1.0)).max() < 0.01


def multi_ridge(rows, weights, targets, penalties):
    solutions = np.zeros((rows.shape[1], len(penalties)))
    assert shim("shim_multi_ridge", rows, *rows.shape, len(penalties), weights, targets, penalties, solutions)
    return solutions


def test_multi_ridge_solves_each_problem_in_any_order_of_rows(random):
    steps = (random.normal(0.02, 0.1, (300, 40)) * 8192).astype(np.int16)
    weights, targets = random.random((2, 300, 4), np.float32)
    weights[:150, 1] = weights[:, 2] = 0
    penalties = np.array([0.1, 0.01, 1, 10])
    solutions = multi_ridge(steps, weights, targets, penalties)
    for k, penalty in enumerate(penalties):
        weighted = steps.T / 8192 * weights[:, k]
        expected = np.linalg.solve(weighted @ steps / 8192 + penalty * np.eye(40), weighted @ targets[:, k])
        np.testing.assert_allclose(solutions[:, k], expected, atol=1e-3)
    order = random.permutation(300)
    assert (multi_ridge(steps[order], weights[order], targets[order], penalties) == solutions).all()


def mixture(features, targets, clusters):
    predictions = np.zeros((len(targets), 2))
    arrays = features.astype(np.float32), targets.astype(np.float32)
    assert shim("shim_mixture", *arrays, *features.shape, clusters, predictions)
    return predictions.T


def test_one_cluster_is_least_squares(random):
    features = random.normal(3, 1, (200, 4))
    targets = features @ [1, -2, 0, 0.5] + random.normal(0, 0.3, 200)
    design = np.c_[features, np.ones(200)]
    expected = design @ np.linalg.lstsq(design, targets, rcond=None)[0]
    means, sigmas = mixture(features, targets, 1)
    np.testing.assert_allclose(means, expected, atol=1e-3)
    np.testing.assert_allclose(sigmas, np.std(targets - expected), rtol=1e-3)


def test_em_finds_two_regressions_and_their_sigmas(random):
    far = np.arange(4000) % 2 == 1
    features = random.normal(size=(4000, 2)) + np.outer(far, [10, 0])
    clean = np.where(far, 3 - features[:, 1], 0.5 * features[:, 1])
    means, sigmas = mixture(features, clean + random.normal(0, np.where(far, 0.4, 0.1)), 2)
    assert np.abs(means - clean).mean() < 0.03
    np.testing.assert_allclose([np.median(sigmas[~far]), np.median(sigmas[far])], [0.1, 0.4], atol=0.03)


@pytest.mark.parametrize("distinct", [1, 2, 3])
def test_em_survives_collapse_and_singular_covariances(random, distinct):
    points = random.normal(size=(distinct, 7))[np.arange(12) % distinct]
    means, sigmas = mixture(points[:, 1:], points[:, 0], 8)
    np.testing.assert_allclose(means, points[:, 0], atol=0.01)
    assert ((sigmas > 0) & (sigmas < 0.1)).all()


def test_choice_reaches_the_optimum(random):
    features = random.normal(size=(100, 5, 3))
    truths = special.softmax(features @ [2, -1, 0.5] + random.normal(size=(100, 5)), 1)
    truths[:10] = 0
    prior = np.array([7.0, 0, 0])

    def objective(weights):
        return (
            -(truths * special.log_softmax(features @ weights, 1)).sum() + np.sum((weights - prior) ** 2) / 2
        )

    weights = prior.copy()
    assert shim("shim_choice", features, truths, *features.shape, 1.0, weights)
    np.testing.assert_allclose(weights, optimize.minimize(objective, prior).x, atol=0.01)


def rank_fit(ranks, values, wanted):
    wanted = np.array(wanted, float)
    return shim("shim_rank_fit", np.c_[ranks, values].astype(float), len(ranks), wanted, len(wanted)), wanted


def test_rank_fit_is_polyfit_inside_and_straight_outside(random):
    ranks = np.linspace(100, 900, 12)
    values = (ranks / 500) ** 3 + ranks / 300 + random.normal(0, 0.05, 12)
    degree, found = rank_fit(ranks, values, [100, 333, 900, 1700])
    expected = np.polyval(np.polyfit(ranks, values, 3), [100, 333, 900])
    assert degree == 3
    np.testing.assert_allclose(found, [*expected, 2 * expected[2] - expected[0]], atol=1e-4)


def test_rank_fit_never_turns_back_and_needs_two_ranks():
    _, found = rank_fit(np.arange(10), [0] * 9 + [5], np.arange(10))
    assert (np.diff(found) > 0).all()
    assert rank_fit([4, 4], [1, 2], [3])[0] == 0
    assert rank_fit([], [], [3])[0] == 0


def knn(features, labels, k):
    scores = np.zeros((len(labels), 3))
    arrays = features.astype(np.float32), labels.astype(np.float32)
    return shim("shim_knn", *arrays, *features.shape, 3, k, scores), scores


def test_knn_counts_the_nearest_of_the_other_folds(random):
    features, labels, folds = random.normal(size=(90, 20)), random.integers(0, 3, 90), np.arange(90) % 5
    distances = np.linalg.norm(features[:, None] - features, axis=2) + 1e9 * (folds[:, None] == folds)
    votes = np.eye(3)[labels[distances.argsort(1)[:, :7]]].sum(1)
    np.testing.assert_allclose(np.exp(knn(features, labels, 7)[1]), votes + 0.5, atol=0.01)


def test_knn_keeps_a_bounded_number_of_examples(random):
    assert knn(random.normal(size=(4200, 1)), np.arange(4200) % 3, 1)[0] == 4096
