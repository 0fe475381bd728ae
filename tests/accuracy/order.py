"""The floors of `order`. ONLY=order:quick, neural, shipped, light_and_published or tables picks a part."""

import functools
import json
import subprocess
import sys

from measure import Figure
from support import LIGHT_MODEL, SHARED, evaluate, light, real, run, synth, train

SETS = ("shapes", "osd", "bsds", "nyu")
PAPER_METHODS = ("bf", "ja", "pbf", "pjf", "com", "global")
GLOBAL_FLOORS = {"shapes": 99.2, "osd": 86, "bsds": 84, "nyu": 75}
GIVEN = {"shapes": (99.5,), "osd": (90, 95), "bsds": (86.5, 87), "nyu": (79.5, 83)}
AUTOMATIC = {"osd": (80.5, 88), "nyu": (74.5, 76)}
COVERING = {"osd": (0.86, 0.92), "nyu": (0.645, 0.65)}
TRANSFER_FLOORS = {"osd": 78, "nyu": 63}
SHIPPED = {"shapes": (99,), "osd": (85.5, 88), "bsds": (82.3,)}
NEURAL_GIVEN = {"shapes": (99.3, 99.8), "osd": (89, 95), "bsds": (87, 92), "nyu": (86, 91)}
NEURAL_TRANSFER = {"osd": (79, 88), "nyu": (72, 82)}
NEURAL_COVERING = {"osd": (0.85, 0.93), "nyu": (0.64, 0.72)}
NEURAL_SHIPPED = {"shapes": (99, 99.5), "osd": (84, 92), "bsds": (84, 90)}


@functools.cache
def data(scratch, name, part):
    if name != "shapes":
        return real(f"{name}-{part}")
    return synth("shapes", 1000, 1 if part == "train" else 2, scratch / f"order-shapes-{part}.tar")


@functools.cache
def model(scratch, name, *options):
    output = scratch / f"order-{name}-{abs(hash(options))}.strata"
    return train("order", data(scratch, name, "train"), *options, output=output)


def light_model(scratch, name, *options):
    return model(
        scratch, name, *light("order"), *options, *(() if name in AUTOMATIC else ("--edges", "none"))
    )


def paper_model(scratch, name, method, edges="none"):
    return model(scratch, name, "--method", method, "--features", "paper", "--edges", edges)


def figures(scratch, name, path, *options):
    return evaluate("order", data(scratch, name, "test"), "-m", path, *options)


def percent(scratch, name, path, *options):
    return 100 * figures(scratch, name, path, *options)["accuracy"]


def confidence(title, found):
    yield Figure(f"{title}: calibration error", found["calibration_error"], 0.05, lower_is_better=True)
    ratio = found["error_surest_third"] / max(found["error_least_sure_third"], 1e-9)
    yield Figure(f"{title}: errors, surest / least sure third", ratio, 0.5, lower_is_better=True)


def floors(scratch, name):
    path = model(scratch, name, "--method", "global", "--edges", "none")
    yield Figure(f"order, global, {name} (%)", percent(scratch, name, path), GLOBAL_FLOORS[name])
    given = figures(scratch, name, light_model(scratch, name))
    yield Figure(f"order, {name} (%)", 100 * given["accuracy"], *GIVEN[name])
    yield from confidence(f"order, {name}", given)
    if name in AUTOMATIC:
        found, title = figures(scratch, name, light_model(scratch, name), "--auto"), f"order, {name}, auto"
        yield Figure(f"{title} (%)", 100 * found["accuracy"], *AUTOMATIC[name])
        yield Figure(f"{title}: covering", found["covering"], *COVERING[name])
        goal = round(100 * given["accuracy"] - 8, 1)
        yield Figure(f"{title}: transfer (%)", 100 * found["transfer"], TRANSFER_FLOORS[name], goal)
        yield from confidence(title, found)


def against_reference_scorer(scratch, name):
    test, path, distance = data(scratch, name, "test"), light_model(scratch, name), 0
    for options in ((), ("--auto",)):
        out = scratch / f"order-{name}-predictions{len(options)}"
        run("strata", "order", test, "-m", path, "-o", out, "--write", "json", *options)
        printed = subprocess.check_output([sys.executable, SHARED / "tools/score.py", "order", out, test])
        ours = figures(scratch, name, path, *options)
        distance = max(distance, *(abs(ours[key] - value) for key, value in json.loads(printed).items()))
    return Figure(f"order, {name}: distance from score.py", distance, 0.001, lower_is_better=True)


def quick(scratch):
    yield from floors(scratch, "osd")
    yield against_reference_scorer(scratch, "osd")


def neural(scratch):
    for name, targets in NEURAL_GIVEN.items():
        path = model(scratch, name, "--method", "neural", *(() if name in AUTOMATIC else ("--edges", "none")))
        given, title = figures(scratch, name, path), f"order, neural, {name}"
        yield Figure(f"{title} (%)", 100 * given["accuracy"], *targets)
        yield from confidence(title, given)
        if name in AUTOMATIC:
            found = figures(scratch, name, path, "--auto")
            yield Figure(f"{title}, auto (%)", 100 * found["accuracy"])
            yield Figure(f"{title}, auto: covering", found["covering"], *NEURAL_COVERING[name])
            yield Figure(f"{title}, auto: transfer (%)", 100 * found["transfer"], *NEURAL_TRANSFER[name])
            yield from confidence(f"{title}, auto", found)


def shipped(scratch):
    for name, targets in NEURAL_SHIPPED.items():
        found, title = evaluate("order", data(scratch, name, "test")), f"order, shipped model, {name}"
        yield Figure(f"{title} (%)", 100 * found["accuracy"], *targets)
        yield from confidence(title, found)
    for name, targets in SHIPPED.items():
        found = evaluate("order", data(scratch, name, "test"), *LIGHT_MODEL)
        yield Figure(f"order, light model, {name} (%)", 100 * found["accuracy"], *targets)


def light_and_published(scratch):
    for name in SETS:
        yield from floors(scratch, name)
    yield against_reference_scorer(scratch, "osd")
    com, whole = (percent(scratch, "shapes", paper_model(scratch, "shapes", m)) for m in ("com", "global"))
    yield Figure("order, global with the paper's features, shapes (%)", whole, 98.5)
    yield Figure("order, the same less com (points)", whole - com, 0)


def measure(scratch):
    for part in (neural, shipped, light_and_published):
        yield from part(scratch)


def tables(scratch):
    for name in SETS:
        edges = light_model(scratch, name) if name in AUTOMATIC else "none"
        paths = {method: paper_model(scratch, name, method, edges) for method in PAPER_METHODS}
        paths["trees alone"] = light_model(scratch, name, "--no-structure")
        for title, path in paths.items():
            yield Figure(f"order, {title}, {name} (%)", percent(scratch, name, path))
            if name in AUTOMATIC:
                yield Figure(f"order, {title}, {name}, auto (%)", percent(scratch, name, path, "--auto"))
