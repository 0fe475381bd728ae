"""The speed of `edges`: a photograph, a 12-megapixel one, and training on two workers."""

from measure import Figure, decodes, photographs, seconds, speedup, timed
from PIL import Image
from support import LIGHT_MODEL, light, synth, train


def prediction(scratch):
    yield decodes(
        "edges, 640x480, file to lines and segments", scratch, 24, "edges", *LIGHT_MODEL, "--write", "png,seg"
    )
    photo = Image.open(min(photographs(scratch).glob("*.jpg")))

    def seconds_at(size):
        photo.resize(size).save(scratch / "large.jpg")
        return timed(
            "strata", "edges", scratch / "large.jpg", *LIGHT_MODEL, "-o", scratch / "out", threads=1
        ).seconds

    small, large = seconds_at((2000, 1500)), seconds_at((4000, 3000))
    yield Figure("edges, time at 12 over 3 megapixels", large / small, 6, 4, True, ours=large, peer=small)


def training(scratch):
    data = synth("shapes", 60, 1, scratch / "edges-shapes", "--size", "320x240")

    def seconds_on(**workers):
        output = scratch / "edges.strata"
        return seconds(
            lambda: train("edges", data, *light("edges"), "--steps", 400, output=output, **workers), repeats=1
        )

    alone = seconds_on(ranks=1, threads=1)
    for name, ranks, threads, recorded in (("ranks", 2, 1, 1.9), ("threads", 1, 2, 2.0)):
        both = seconds_on(ranks=ranks, threads=threads)
        yield speedup(f"edges, training on two {name}, against one", both, alone, recorded, goal=1.8)


def measure(scratch):
    yield from prediction(scratch)
    yield from training(scratch)
