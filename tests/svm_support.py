"""The linear learners, called through tests/shims/svm.c."""

from types import SimpleNamespace

import numpy as np
from support import shim

BINARY, MULTICLASS, RANKING, LOGISTIC, UNCALIBRATED = range(5)
BIAS_FEATURE = 4
FIGURES = (
    "c",
    "objective",
    "gap",
    "iterations",
    "held_out_error",
    "slope",
    "offset",
    "seconds_after_packing",
)


def as_seen(features):
    """Standardised and rounded to bytes, with the constant column."""
    seen = np.empty((len(features), features.shape[1] + 1), np.float32)
    assert shim("shim_svm_features", features, *features.shape, seen)
    return seen


def fit(kind, features, targets, c, *, weights=None, outputs=1, block_rows=30, tolerance=1e-4, predict=True):
    count, dims = features.shape
    weights = np.ones(count, np.float32) if weights is None else np.float32(weights)
    solution, figures = np.empty((outputs, dims + 1)), np.empty(len(FIGURES))
    scores = np.empty((count, outputs), np.float32) if predict else None
    problem = (kind, features, np.float32(targets), weights, count, dims, outputs, block_rows)
    assert shim("shim_svm_train", *problem, float(c), tolerance, solution, scores, figures)
    if kind != LOGISTIC:
        solution[:, -1] /= BIAS_FEATURE
    return SimpleNamespace(solution=solution, scores=scores, **dict(zip(FIGURES, figures, strict=True)))
