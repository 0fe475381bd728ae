"""The floors of `scale`. ONLY=scale:tables compares the three signatures."""

import json
import statistics
import tarfile

from measure import Figure
from support import evaluate, light, real, train

SETS = ("scenes", "bsds", "nyu")


def scores(scratch, *options):
    model = train(
        "scale", *(real(f"{name}-train") for name in SETS), *options, output=scratch / "scale.strata"
    )
    return {name: evaluate("scale", real(f"{name}-test"), "-m", model) for name in SETS}


def calibration(title, found):
    within = 100 * found["within_sigma"]
    yield Figure(f"{title}: within one sigma, %, at least", within, 60)
    yield Figure(f"{title}: within one sigma, %, at most", within, 76, lower_is_better=True)


def on_points(scratch):
    """The shipped model, against the geometric mean of each photograph's points."""
    with tarfile.open(real("everyday-test")) as archive:
        archive.extractall(scratch / "everyday")
    for path in (scratch / "everyday").glob("*.json"):
        metres = [point[2] for point in json.loads(path.read_text())["points"] if point[2]]
        path.write_text(json.dumps({"mean_depth": statistics.geometric_mean(metres)} if metres else {}))
    return evaluate("scale", scratch / "everyday")


def neural(scratch):
    found = scores(scratch, "--method", "neural")
    for name, floor, goal in ("scenes", 0.15, 0.1), ("bsds", 0.26, 0.18), ("nyu", 0.04, None):
        yield Figure(f"scale, neural, on {name}: log10", found[name]["log10"], floor, goal, True)
    yield from calibration("scale, neural, on scenes", found["scenes"])
    yield from calibration("scale, shipped, on everyday", on_points(scratch))


def measure(scratch):
    yield from neural(scratch)
    found = scores(scratch, *light("scale"))
    for name, floor in (("scenes", 0.27), ("nyu", 0.07), ("bsds", 0.45)):
        yield Figure(f"scale, fisher, on {name}: log10", found[name]["log10"], floor, lower_is_better=True)
    yield from calibration("scale, fisher, on scenes", found["scenes"])
    yield Figure("scale, fisher, on scenes: sigma_ratio", found["scenes"]["sigma_ratio"], 3)
    error = scores(scratch, "--method", "mixture")["scenes"]["log10"]
    yield Figure("scale, mixture, on scenes: log10", error, 0.41, lower_is_better=True)


def tables(scratch):
    signatures = [
        ("--method", "mixture", "--signature", name) for name in ("global", "correlations", "local")
    ]
    for options in (*signatures, ("--method", "fisher"), ("--method", "neural")):
        found = scores(scratch, *options)
        for name in SETS:
            yield Figure(f"scale, {options[-1]}, on {name}: log10", found[name]["log10"])
        for figure in ("within_sigma", "sigma_ratio", "kind_accuracy"):
            yield Figure(f"scale, {options[-1]}, on scenes: {figure}", found["scenes"][figure])
    for name in SETS:
        yield Figure(f"scale, the training mean, on {name}: log10", found[name]["baseline"]["log10"])
