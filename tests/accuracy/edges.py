"""The floors of `edges`. ONLY=edges:quick scores osd alone; edges:shipped the shipped model."""

import functools
import json
import subprocess
import sys

from measure import Figure
from support import SHARED, evaluate, real, run, train

AP = {"osd": (0.93, 0.98), "bsds": (0.64, 0.74), "nyu": (0.68, 0.78)}
COVERING = {"osd": (0.85, 0.92), "bsds": (), "nyu": (0.57, 0.65)}
COLOUR_CANNY = {"osd": 0.433, "bsds": 0.495, "nyu": 0.450}
PAPER_METHODS = ("bfeat", "pfeat", "graph", "loop")


@functools.cache
def model(scratch, name, method):
    output = scratch / f"edges-{name}-{method}.strata"
    return train("edges", real(f"{name}-train"), "--method", method, output=output)


@functools.cache
def figures(scratch, name, method="cascade"):
    return evaluate("edges", real(f"{name}-test"), "-m", model(scratch, name, method))


def floors(scratch, name):
    yield Figure(f"edges, {name}: AP", figures(scratch, name)["ap"], *AP[name])
    yield Figure(f"edges, {name}: covering", figures(scratch, name)["covering"], *COVERING[name])
    for method in PAPER_METHODS:
        found = figures(scratch, name, method)
        detail = f"covering {found['covering']:.3f}"
        yield Figure(f"edges, {method}, {name}: AP", found["ap"], COLOUR_CANNY[name], detail=detail)


def against_reference_scorer(scratch, name):
    test, out = real(f"{name}-test"), scratch / f"edges-{name}-predictions"
    run("strata", "edges", test, "-m", model(scratch, name, "cascade"), "-o", out, "--write", "png")
    printed = subprocess.check_output([sys.executable, SHARED / "tools/score.py", "edges", out, test])
    distance = max(abs(figures(scratch, name)[key] - value) for key, value in json.loads(printed).items())
    return Figure(f"edges, {name}: distance from score.py", distance, 0.001, lower_is_better=True)


def quick(scratch):
    yield from floors(scratch, "osd")
    yield against_reference_scorer(scratch, "osd")


def shipped(_scratch):
    for name, floor in {**COLOUR_CANNY, "outdoor": None}.items():
        found = evaluate("edges", real(f"{name}-test"))
        detail = f"covering {found['covering']:.3f}"
        yield Figure(f"edges, shipped model, {name}: AP", found["ap"], floor, detail=detail)


def measure(scratch):
    yield from quick(scratch)
    yield from floors(scratch, "bsds")
    yield from floors(scratch, "nyu")
    yield from shipped(scratch)
