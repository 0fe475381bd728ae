"""The SVMs against a general solver of quadratic programmes, and logistic regression against BFGS."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from svm_support import BINARY, LOGISTIC, MULTICLASS, RANKING, as_seen, fit

ORDERINGS = np.array([[2, 0, -2], [2, -2, 0], [0, 2, -2], [-2, 2, 0], [0, -2, 2], [-2, 0, 2]])


def noisy_problem(seed, count, dims, outputs=1, noise=1.0):
    """Features in units that differ by many powers of ten, and noisy linear scores."""
    random = np.random.default_rng(seed)
    plain = random.normal(size=(count, dims))
    scores = plain @ random.normal(size=(dims, outputs)) + noise * random.normal(size=(count, outputs)) + 0.5
    return np.float32((plain + 3) * 10.0 ** random.integers(-6, 7, dims)), scores


def check_against_qp(result, constraints, c, weights):
    """Each constraint is (example, vector, cost), and asks vector . w >= cost - slack[example]."""
    examples, vectors, costs = map(np.array, zip(*constraints, strict=True))
    dims, prices = vectors.shape[1], c * weights / weights.sum()
    matrix = np.hstack([vectors, np.eye(len(weights))[examples]])

    def objective(w):
        slacks = np.zeros(len(weights))
        np.maximum.at(slacks, examples, costs - vectors @ w)
        return w @ w / 2 + prices @ slacks

    plain = minimize(
        lambda x: ((x[:dims] @ x[:dims] / 2 + prices @ x[dims:]) / c, np.r_[x[:dims], prices] / c),
        np.r_[np.zeros(dims), np.full(len(weights), costs.max())],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * dims + [(0, None)] * len(weights),
        constraints={"type": "ineq", "fun": lambda x: matrix @ x - costs, "jac": lambda _: matrix},
        options={"ftol": 1e-10, "maxiter": 500},
    )
    optimum = objective(plain.x[:dims])
    assert result.gap <= 1e-4
    assert result.objective == pytest.approx(objective(result.solution.ravel()), rel=2e-5)
    assert result.objective == pytest.approx(optimum, rel=1.2e-4)
    assert result.objective * (1 - result.gap) <= optimum * (1 + 1e-6)


@pytest.mark.parametrize("c", [0.5, 30, 2000])
def test_binary_objective(c):
    features, scores = noisy_problem(1, 48, 6)
    signs, weights = np.sign(scores[:, 0]), np.tile([0.5, 1.5], 24)
    constraints = [
        (i, sign * row, 1) for i, (sign, row) in enumerate(zip(signs, as_seen(features), strict=True))
    ]
    check_against_qp(fit(BINARY, features, signs, c, weights=weights, block_rows=7), constraints, c, weights)


@pytest.mark.parametrize("c", [1, 200])
def test_multiclass_objective(c):
    features, scores = noisy_problem(2, 36, 4, outputs=3)
    classes, unit = scores.argmax(axis=1), np.eye(3)
    constraints = [
        (i, np.kron(unit[truth] - unit[rival], row), 1)
        for i, (truth, row) in enumerate(zip(classes, as_seen(features), strict=True))
        for rival in {0, 1, 2} - {truth}
    ]
    check_against_qp(
        fit(MULTICLASS, features, classes, c, outputs=3, block_rows=1), constraints, c, np.ones(36)
    )


@pytest.mark.parametrize("c", [1, 200])
def test_ranking_objective(c):
    features, scores = noisy_problem(3, 90, 5)
    truths = ORDERINGS[(scores.reshape(-1, 3) @ ORDERINGS.T).argmax(axis=1)]
    costs = np.abs(truths[:, None] - ORDERINGS).sum(axis=2) / 8
    costs[0] = [0, 0, 1, 1, 1, 1]  # two right answers
    costs[1] = 0  # nothing to learn
    candidates = ORDERINGS @ as_seen(features).reshape(30, 3, -1)
    constraints = [
        (i, candidates[i, right] - candidates[i, wrong], costs[i, wrong])
        for i in range(30)
        for right in np.flatnonzero(costs[i] == 0)
        for wrong in np.flatnonzero(costs[i])
    ]
    check_against_qp(fit(RANKING, features, costs, c), constraints, c, np.ones(30))


def test_converges_with_more_active_planes_than_it_can_hold():
    features, scores = noisy_problem(4, 500, 600)
    result = fit(BINARY, features, scores[:, 0], 300, tolerance=1e-3)
    margins = np.sign(scores[:, 0]) * (as_seen(features) @ result.solution[0])
    objective = (result.solution**2).sum() / 2 + 300 * np.maximum(1 - margins, 0).mean()
    assert result.gap <= 1e-3
    assert result.objective == pytest.approx(objective, rel=1e-4)


def test_saved_map_scores_raw_features_as_the_solver_scored_bytes():
    features, scores = noisy_problem(5, 400, 1100, outputs=3)
    features[:, 7] = 42
    features[3, 2] = np.nan
    result = fit(MULTICLASS, features, scores.argmax(axis=1), 4, outputs=3, tolerance=0.01)
    assert np.abs(result.scores - as_seen(features) @ result.solution.T).max() < 0.03
    assert not result.solution[:, 7].any()


def test_chosen_c_is_high_for_clean_rows_and_low_where_that_would_overfit():
    features, scores = noisy_problem(6, 3000, 12, noise=0)
    clean = fit(BINARY, features, scores[:, 0], 0, tolerance=0.005)
    assert clean.c >= 64
    assert clean.held_out_error < 0.015
    features, scores = noisy_problem(6, 1000, 600, noise=20)
    noisy = fit(BINARY, features, scores[:, 0], 0, tolerance=0.005)
    assert noisy.c <= 16
    assert 0.2 < noisy.held_out_error < 0.45


def test_calibration_gives_the_true_chances():
    features, scores = noisy_problem(7, 20000, 3, noise=0)
    chances = expit(scores[:, 0])
    result = fit(BINARY, features, np.random.default_rng(0).random(20000) < chances, 0, tolerance=0.005)
    assert np.abs(expit(result.slope * result.scores[:, 0] + result.offset) - chances).mean() < 0.02


@pytest.mark.parametrize("kind", [BINARY, LOGISTIC])
@pytest.mark.parametrize("count", [0, 1, 40])
def test_no_rows_or_one_class(kind, count):
    result = fit(kind, noisy_problem(8, count, 3)[0], np.ones(count), 100 * (kind == LOGISTIC))
    assert np.isfinite([*result.solution[0], result.slope, result.offset]).all()
    assert (result.scores > 0).all()


def test_logistic_regression():
    features, scores = noisy_problem(9, 600, 8, noise=2)
    targets, weights = expit(4 * scores[:, 0]), np.random.default_rng(0).random(600)
    rows = np.c_[
        (features - features.mean(axis=0, dtype=float)) / features.std(axis=0, dtype=float), np.ones(600)
    ]

    def objective(w):
        losses = np.logaddexp(0, rows @ w) - targets * (rows @ w)
        return np.average(losses, weights=weights) + w[:-1] @ w[:-1] / 2000

    result = fit(LOGISTIC, features, targets, 1000, weights=weights)
    assert result.solution[0] == pytest.approx(minimize(objective, np.zeros(9), tol=1e-9).x, abs=1e-3)
