"""The floors of `edges`. ONLY=edges:quick scores osd alone; edges:shipped the shipped models."""

import functools
import json
import subprocess
import sys

from measure import Figure
from support import LIGHT_MODEL, SHARED, evaluate, real, run, train

AP = {
    "neural": {"osd": (0.94, 0.98), "bsds": (0.71, 0.78), "nyu": (0.75, 0.82)},
    "cascade": {"osd": (0.94,), "bsds": (0.685,), "nyu": (0.725,)},
}
COVERING = {
    "neural": {"osd": (0.85, 0.93), "bsds": (0.62,), "nyu": (0.64, 0.72)},
    "cascade": {"osd": (0.86,), "bsds": (0.62,), "nyu": (0.645,)},
}
PAPER_AP = {
    "bfeat": {"osd": 0.77, "bsds": 0.54, "nyu": 0.455},
    **{method: {"osd": 0.80, "bsds": 0.56, "nyu": 0.53} for method in ("pfeat", "graph", "loop")},
}
SHIPPED_AP = {"osd": (0.91, 0.96), "bsds": (0.70, 0.77), "nyu": (0.74, 0.80), "outdoor": (0.764,)}
LIGHT_AP = {"osd": 0.91, "bsds": 0.685, "nyu": 0.718, "outdoor": 0.764}


@functools.cache
def model(scratch, name, method):
    output = scratch / f"edges-{name}-{method}.strata"
    return train("edges", real(f"{name}-train"), "--method", method, output=output)


@functools.cache
def figures(scratch, name, method):
    return evaluate("edges", real(f"{name}-test"), "-m", model(scratch, name, method))


def floors(scratch, name):
    for method in AP:
        found = figures(scratch, name, method)
        yield Figure(f"edges, {method}, {name}: AP", found["ap"], *AP[method][name])
        yield Figure(f"edges, {method}, {name}: covering", found["covering"], *COVERING[method][name])
    for method, least in PAPER_AP.items():
        found = figures(scratch, name, method)
        detail = f"covering {found['covering']:.3f}"
        yield Figure(f"edges, {method}, {name}: AP", found["ap"], least[name], detail=detail)


def against_reference_scorer(scratch, name):
    test, out = real(f"{name}-test"), scratch / f"edges-{name}-predictions"
    run("strata", "edges", test, "-m", model(scratch, name, "neural"), "-o", out, "--write", "png")
    printed = subprocess.check_output([sys.executable, SHARED / "tools/score.py", "edges", out, test])
    distance = max(
        abs(figures(scratch, name, "neural")[key] - value) for key, value in json.loads(printed).items()
    )
    return Figure(f"edges, {name}: distance from score.py", distance, 0.001, lower_is_better=True)


def quick(scratch):
    yield from floors(scratch, "osd")
    yield against_reference_scorer(scratch, "osd")


def shipped(_scratch):
    for name, bounds in SHIPPED_AP.items():
        for title, options, least in ("shipped", (), bounds), ("light", LIGHT_MODEL, (LIGHT_AP[name],)):
            found = evaluate("edges", real(f"{name}-test"), *options)
            detail = f"covering {found['covering']:.3f}"
            yield Figure(f"edges, {title} model, {name}: AP", found["ap"], *least, detail=detail)


def measure(scratch):
    yield from quick(scratch)
    yield from floors(scratch, "bsds")
    yield from floors(scratch, "nyu")
    yield from shipped(scratch)
