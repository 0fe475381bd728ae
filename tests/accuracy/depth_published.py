"""The published depth methods: their floors on `nyu`, and the tables of docs/papers.md.

`ONLY=depth_published:ablation`, `:generated` and `:anchors` give the other tables.
"""

import functools
import tarfile

import numpy as np
from measure import Figure
from PIL import Image
from support import LIGHT_MODEL, evaluate, real, run, synth, train

FLOORS = {
    "mean": (0.36, 0.425),
    "gaussian": (0.286, 0.524),
    "laplacian": (0.292, 0.535),
    "pointwise": (0.273, 0.496),
    "planes": (0.272, 0.5),
}
ABLATIONS = [
    "gaussian --no-neighbours --no-column",
    "gaussian --scales 1 --no-column",
    "gaussian --scales 2 --no-column",
    "gaussian --no-column",
    "gaussian --powers 1",
    "gaussian --no-smoothness",
    "pointwise --no-connection --no-coplanarity --no-collinearity",
    "planes --no-connection --no-coplanarity --no-collinearity",
    "planes --no-connection --no-collinearity",
]


@functools.cache
def trained(scratch, data, recipe):
    model = scratch / f"{data.stem}-{recipe.replace(' ', '')}.strata"
    return train("depth", data, "--method", *recipe.split(), output=model)


def figures(name, found, rel_floor=None, delta1_floor=None):
    detail = " ".join(f"{figure} {found[figure]:.3f}" for figure in ("log10", "rmse", "scale_invariant"))
    yield Figure(f"{name}: rel", found["rel"], rel_floor, lower_is_better=True, detail=detail)
    yield Figure(f"{name}: delta1", found["delta1"], delta1_floor)


def on_nyu(scratch, recipe):
    model = trained(scratch, real("nyu-train"), recipe)
    found = evaluate("depth", real("nyu-test"), "-m", model, "--protocol", "nyu")
    return figures(f"nyu, {recipe}", found, *FLOORS.get(recipe, ()))


@functools.cache
def generated_sets(scratch):
    return synth("scenes", 600, 1, scratch / "depth-fit"), synth("scenes", 120, 2, scratch / "depth-test")


def on_generated(scratch, recipe):
    fit, test = generated_sets(scratch)
    return figures(f"generated, {recipe}", evaluate("depth", test, "-m", trained(scratch, fit, recipe)))


def measure(scratch):
    for method in FLOORS:
        yield from on_nyu(scratch, method)


def ablation(scratch):
    for recipe in ABLATIONS:
        yield from on_nyu(scratch, recipe)


def generated(scratch):
    for recipe in [*FLOORS, *ABLATIONS]:
        yield from on_generated(scratch, recipe)


def random_anchors(depth_file, random):
    """Ten true depths within NYU's crop. The map has half the photograph's size."""
    metres, anchors = np.array(Image.open(depth_file)) / 1000, []
    while len(anchors) < 10:
        pixels = random.integers((41, 45), (601, 471), (10, 2))
        anchors += [f"--anchor={x},{y},{metres[y // 2, x // 2]}" for x, y in pixels if metres[y // 2, x // 2]]
    return anchors


def anchor_gain(scratch, data, step, name, *model):
    """Every `step`th test frame, given its true depth at 0, 1 and 10 random pixels."""
    folder, out, random = scratch / f"anchored-{data}", scratch / "anchored-out", np.random.default_rng(0)
    with tarfile.open(real(f"{data}-test")) as archive:
        keys = sorted({member.split(".")[0] for member in archive.getnames()})[::step]
        archive.extractall(folder, [member for member in archive if member.name.split(".")[0] in keys])
    options = {key: random_anchors(folder / f"{key}.depth.png", random) for key in keys}
    for count in 0, 1, 10:
        for key in keys:
            photo = folder / f"{key}.jpg"
            run("strata", "depth", photo, *model, "-o", out, "--write", "npy", *options[key][:count])
        found = evaluate("depth", folder, "--predictions", out, "--protocol", "nyu")
        yield from figures(f"{data}, {name}, {count} anchors", found)


def anchors(scratch):
    gaussian = trained(scratch, real("nyu-train"), "gaussian")
    yield from anchor_gain(scratch, "nyu", 4, "gaussian", "-m", gaussian)
    yield from anchor_gain(scratch, "nyu", 4, "the light model", *LIGHT_MODEL)
    yield from anchor_gain(scratch, "osd", 1, "the light model", *LIGHT_MODEL)
