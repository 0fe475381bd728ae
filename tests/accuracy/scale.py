"""The floors of `scale`. ONLY=scale:tables compares the three signatures."""

from measure import Figure
from support import evaluate, light, real, train

SETS = ("scenes", "bsds", "nyu")


def scores(scratch, *options):
    model = train(
        "scale", *(real(f"{name}-train") for name in SETS), *options, output=scratch / "scale.strata"
    )
    return {name: evaluate("scale", real(f"{name}-test"), "-m", model) for name in SETS}


def measure(scratch):
    found = scores(scratch, *light("scale"))
    for name, floor in (("scenes", 0.27), ("nyu", 0.07), ("bsds", 0.45)):
        yield Figure(f"scale on {name}: log10", found[name]["log10"], floor, lower_is_better=True)
    within = 100 * found["scenes"]["within_sigma"]
    yield Figure("scale on scenes: within one sigma, %, at least", within, 60)
    yield Figure("scale on scenes: within one sigma, %, at most", within, 76, lower_is_better=True)
    yield Figure("scale on scenes: error of least over most sure third", found["scenes"]["sigma_ratio"], 3)
    error = scores(scratch, "--method", "mixture")["scenes"]["log10"]
    yield Figure("scale, mixture, on scenes: log10", error, 0.41, lower_is_better=True)


def tables(scratch):
    signatures = [
        ("--method", "mixture", "--signature", name) for name in ("global", "correlations", "local")
    ]
    for options in (*signatures, ("--method", "fisher")):
        found = scores(scratch, *options)
        for name in SETS:
            yield Figure(f"scale, {options[-1]}, on {name}: log10", found[name]["log10"])
        for figure in ("within_sigma", "sigma_ratio", "kind_accuracy"):
            yield Figure(f"scale, {options[-1]}, on scenes: {figure}", found["scenes"][figure])
    for name in SETS:
        yield Figure(f"scale, the training mean, on {name}: log10", found[name]["baseline"]["log10"])
