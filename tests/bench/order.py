"""The speed and memory of `order`. ONLY=order:full times the default job on nyu, in minutes."""

import numpy as np
from measure import Figure, decodes, less_a_third, photographs, speedup, timed
from PIL import Image
from support import LIGHT_MODEL, light, real, train

GLOBAL = ("--method", "global", "--edges", "none")


def training_set(scratch):
    return real("nyu-train") if real("nyu-train").exists() else photographs(scratch)


def scaling(scratch, title, data, options, most_megabytes, repeats=1):
    words = ("strata-train", "order", data, *options, "-o", scratch / "order-timed.strata")
    alone, memory = timed(*words, ranks=1, threads=1, repeats=repeats)
    yield Figure(f"order, {title}: MB a rank", memory, most_megabytes, lower_is_better=True)
    for name, ranks, threads, recorded in (("ranks", 2, 1, 1.9), ("threads", 1, 2, 2.0)):
        both, _ = timed(*words, ranks=ranks, threads=threads, repeats=repeats)
        yield speedup(f"order, {title}: two {name} against one", both, alone, recorded, goal=1.8)
    return both


def prediction(scratch):
    paper = train("order", photographs(scratch), *GLOBAL, output=scratch / "order-global.strata")
    yield decodes("order, global, with a mask", scratch, 6.1, "order", "--write", "json", "-m", paper)
    bare = decodes("order, light, with a mask", scratch, 5.6, "order", *LIGHT_MODEL, "--write", "json")
    yield bare
    yield decodes(
        "order, the same and its preview", scratch, 10.4, "order", *LIGHT_MODEL, goal=round(2 * bare.value, 1)
    )
    yield decodes(
        "order, light, without a mask", scratch, 24, "order", *LIGHT_MODEL, "--write", "json", "--auto"
    )


def cost_of(scratch, size, cells):
    """Seconds to order a photograph of `size` whose mask is a warped grid of `cells`."""
    photo, mask = scratch / "order-large.jpg", scratch / "order-large.png"
    Image.open(min(photographs(scratch).glob("*.jpg"))).resize(size).save(photo)
    y, x = np.ogrid[0 : cells[1] : size[1] * 1j, 0 : cells[0] : size[0] * 1j]
    column = np.clip(x + 0.4 * np.sin(3 * y), 0, cells[0] - 1).astype(np.uint16)
    row = np.clip(y + 0.4 * np.sin(2 * x), 0, cells[1] - 1).astype(np.uint16)
    Image.fromarray(row * np.uint16(cells[0]) + column).save(mask, compress_level=1)
    words = (
        "strata",
        "order",
        photo,
        *LIGHT_MODEL,
        "--segments",
        mask,
        "-o",
        scratch / "out",
        "--write",
        "json",
    )
    return timed(*words, threads=1).seconds


def growth(scratch):
    for title, floor, small, large in (
        ("12 over 3 megapixels", 6, ((2000, 1500), (8, 6)), ((4000, 3000), (8, 6))),
        (
            "5,000 over 1,250 segments",
            less_a_third(2.5, lower_is_better=True),
            ((1000, 750), (50, 25)),
            ((1000, 750), (100, 50)),
        ),
    ):
        less, more = cost_of(scratch, *small), cost_of(scratch, *large)
        yield Figure(f"order, time at {title}", more / less, floor, 4, True, ours=more, peer=less)


def full(scratch):
    time = yield from scaling(scratch, "light training", training_set(scratch), light("order"), 2000)
    yield Figure("order, light training: seconds on two workers", time, goal=300, lower_is_better=True)


def measure(scratch):
    yield from prediction(scratch)
    yield from growth(scratch)
    yield from scaling(scratch, "training global", training_set(scratch), GLOBAL, 500, repeats=2)
