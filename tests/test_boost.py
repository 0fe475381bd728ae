"""Boosted trees against XGBoost and against closed forms."""

import numpy as np
import pytest
import xgboost
from support import shim

SQUARED, HUBER, LOGISTIC = range(3)


def fit_and_predict(x, y, loss, trees, depth, *, weights=None, rate=0.3, l2=2, share=1):
    x, scores = np.float32(x), np.empty(len(x), np.float32)
    options = np.array([trees, depth, rate, l2, 3, share, share, 0.5], float)
    assert shim("shim_boost_train", x, np.float32(y), weights, *x.shape, loss, options) == trees
    shim("shim_boost_predict", x, len(x), scores)
    return scores


@pytest.mark.parametrize("depth", range(1, 9))
@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_a_tree_is_the_one_that_xgboost_finds_exactly(loss, depth):
    random = np.random.default_rng(depth)
    x = random.integers(-20, 20, size=(3001, 12))  # few enough values for a bin each
    y = np.sin(x[:, 0] / 5) + x[:, 1] * x[:, 2] / 200 + random.normal(size=len(x)) / 4
    y = 1 / (1 + np.exp(-y)) if loss == LOGISTIC else y
    weights = np.float32(random.uniform(0.5, 2, len(x)))
    settings = {"tree_method": "exact", "max_depth": depth, "eta": 0.3, "lambda": 2, "min_child_weight": 3}
    settings |= {"objective": "reg:logistic" if loss == LOGISTIC else "reg:squarederror", "nthread": 1}
    matrix = xgboost.DMatrix(x, y, weight=weights, nthread=1)
    peer = xgboost.train(settings | {"base_score": np.average(y, weights=weights)}, matrix, 1)
    gaps = fit_and_predict(x, y, loss, 1, depth, weights=weights) - peer.predict(matrix, output_margin=True)
    assert np.mean(np.abs(gaps) < 3e-3) > 0.98  # near ties may fall either way


def test_drawing_rows_by_gradient_leaves_probabilities_unbiased():
    random = np.random.default_rng(0)
    x = random.integers(3, size=(150_000, 1))
    y = random.random(len(x)) < np.array([0.01, 0.3, 0.9])[x[:, 0]]
    chances = 1 / (1 + np.exp(-fit_and_predict(x, y, LOGISTIC, 40, 2, share=0.2)))
    for value in range(3):
        assert chances[x[:, 0] == value].mean() == pytest.approx(y[x[:, 0] == value].mean(), rel=0.05)


def test_huber_ignores_outliers():
    random = np.random.default_rng(0)
    x = random.normal(size=(4000, 2))
    y = np.sign(x[:, 0]) + 300 * (random.random(len(x)) < 0.02)
    assert np.median(np.abs(fit_and_predict(x, y, HUBER, 60, 2) - np.sign(x[:, 0]))) < 0.05


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_full_scale_gradients_in_one_bin_do_not_overflow(scale):
    x = (np.arange(300_000) >= 150_000)[:, None]
    y = scale * (2.0 * x[:, 0] + 7)
    assert np.allclose(fit_and_predict(x, y, SQUARED, 2, 1, rate=1), y, rtol=1e-4, atol=0)


def test_features_that_are_not_finite_or_never_vary():
    x = np.tile([[np.nan, 1], [-np.inf, 1], [0, 1], [np.inf, 1]], (50, 1))
    y = np.tile([1, 1, 2, 3], 50)
    assert np.allclose(fit_and_predict(x, y, SQUARED, 30, 2), y, atol=0.01)
    assert np.allclose(fit_and_predict(x[:, 1:].copy(), y, SQUARED, 3, 2), y.mean(), atol=0.01)
