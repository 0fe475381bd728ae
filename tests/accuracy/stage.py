"""The floors of `stage`. ONLY=stage:tables compares the three feature sets under both classifiers."""

import json

import numpy as np
from measure import Figure
from support import evaluate, light, real, train

SETS = ("scenes", "bsds", "nyu")


def assess(title, scratch, sets, options, floor=None, goal=None):
    model = train(
        "stage", *(real(f"{name}-train") for name in sets), *options, output=scratch / "stage.strata"
    )
    found = evaluate("stage", *(real(f"{name}-test") for name in sets), "-m", model)
    detail = ", ".join(
        f"{name} {found[name]:.3f}" for name in ("mean_recall", "log_loss", "calibration_error")
    )
    yield Figure(f"{title}: accuracy, %", 100 * found["accuracy"], floor, goal, detail=detail)
    for name, share in (
        json.loads(np.load(model)["model.json"])["training"].get("accuracy_across_folds", {}).items()
    ):
        yield Figure(f"{title}: across folds, {name}, %", 100 * share)


def neural(scratch):
    options = "--method", "neural", "--cache", scratch / "descriptors"
    yield from assess("stage, neural", scratch, SETS, options, 65, 74)
    for label, floor in ("category", 94), ("kind", 98):
        title = f"stage, neural, --label {label}"
        yield from assess(title, scratch, ("scenes",), (*options, "--label", label), floor)


def measure(scratch):
    yield from neural(scratch)
    for method, floor in (("svm", 49), ("knn", 47)):
        yield from assess(f"stage, {method} on GIST", scratch, SETS, ("--method", method), floor)
    yield from assess("stage, fisher", scratch, SETS, light("stage"), 59.5, 63)
    for label, floor in (("category", 92), ("kind", 97.5)):
        yield from assess(
            f"stage, fisher, --label {label}",
            scratch,
            ("scenes",),
            (*light("stage"), "--label", label),
            floor,
        )


def tables(scratch):
    for features in ("weibull", "pyramid", "gist"):
        for method in ("svm", "knn"):
            options = "--method", method, "--features", features, "--cache", scratch / "signatures"
            yield from assess(f"stage, {method} on {features}", scratch, SETS, options)
