"""Boosted trees against XGBoost's `hist`, on one thread each."""

import numpy as np
import xgboost
from measure import seconds, speedup
from support import shim
from threadpoolctl import threadpool_limits

ROWS, DIMS, TREES, DEPTH, RATE = 200_000, 48, 100, 6, 0.15


def problem(seed, classes):
    """Correlated features, and a target with interactions and noise."""
    mixing = np.eye(DIMS) + np.random.default_rng(0).normal(size=(DIMS, DIMS)) * 0.1
    random = np.random.default_rng(seed)
    x = (random.normal(size=(ROWS, DIMS)) @ mixing).astype(np.float32)
    signal = np.sin(2 * x[:, :6]).sum(1) + x[:, 6] * x[:, 7] + np.abs(x[:, 8:16]).sum(1) * (x[:, 16] > 0) / 3
    y = signal + random.normal(size=ROWS) * 0.5
    return x, (y > 2.5 if classes else y).astype(np.float32)


def compare(name, classes, recorded):
    (x, y), (test_x, test_y) = problem(1, classes), problem(2, classes)

    def loss(scores):
        return np.mean(np.logaddexp(0, scores) - scores * test_y if classes else (scores - test_y) ** 2)

    def train_peer(sampling):
        settings = {
            "tree_method": "hist",
            "max_bin": 64,
            "max_depth": DEPTH,
            "eta": RATE,
            "lambda": 5,
            "nthread": 1,
        }
        settings |= {
            "objective": "binary:logistic" if classes else "reg:squarederror",
            "base_score": float(y.mean()),
        }
        settings |= {"subsample": sampling, "colsample_bytree": sampling}
        peers[sampling] = xgboost.train(settings, xgboost.QuantileDMatrix(x, y, max_bin=64, nthread=1), TREES)

    def train_ours(trees):
        options = np.array([trees, DEPTH, RATE, 5, 1, 0.5, 0.5, 1], float)
        assert shim("shim_boost_train", x, y, None, ROWS, DIMS, 2 if classes else 0, options) == trees

    def predict_ours():
        shim("shim_boost_predict", test_x, ROWS, scores)
        return scores

    # The peer runs with and without sampling; we must reach each loss, and the lesser ratio counts.
    peers, scores, figures = {}, np.empty(ROWS, np.float32), []
    for sampling in (1, 0.5):
        peer_time = seconds(lambda sampling=sampling: train_peer(sampling), 1)
        goal = loss(peers[sampling].inplace_predict(test_x, predict_type="margin"))
        for trees in range(TREES, 3 * TREES, TREES // 10):
            our_time = seconds(lambda trees=trees: train_ours(trees), 1)
            if loss(predict_ours()) <= goal:
                break
        assert loss(scores) <= goal
        figures.append(speedup(f"Trees, {name}, training to XGBoost's loss", our_time, peer_time, recorded))
        figures[-1].detail = f"{trees} trees for its {TREES}"
    yield min(figures, key=lambda figure: figure.value)
    peer_time = seconds(lambda: peers[0.5].inplace_predict(test_x, predict_type="margin"), 1)
    yield speedup(f"Trees, {name}, prediction against XGBoost", seconds(predict_ours), peer_time, 14)


def measure(_scratch):
    with threadpool_limits(1):
        yield from compare("classes", True, 8.2)
        yield from compare("regression", False, 7.1)
