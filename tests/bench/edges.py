"""The speed of `edges`: a photograph, a 12-megapixel one, and training on two workers."""

from measure import Figure, decodes, photographs, seconds
from PIL import Image
from support import run, synth, train


def prediction(scratch):
    yield decodes("edges, 640x480, file to lines and segments", scratch, 50, "edges", "--write", "png,seg")
    photo = Image.open(min(photographs(scratch).glob("*.jpg")))

    def seconds_at(size):
        photo.resize(size).save(scratch / "large.jpg")
        return seconds(
            lambda: run("strata", "edges", scratch / "large.jpg", "-o", scratch / "out", threads=1)
        )

    small, large = seconds_at((2000, 1500)), seconds_at((4000, 3000))
    detail = f"{large * 1e3:.0f} ms, {small * 1e3:.0f} ms"
    yield Figure(
        "edges, time at 12 over 3 megapixels", large / small, goal=4, lower_is_better=True, detail=detail
    )


def training(scratch):
    data = synth("shapes", 60, 1, scratch / "edges-shapes", "--size", "320x240")

    def seconds_on(**workers):
        output = scratch / "edges.strata"
        return seconds(lambda: train("edges", data, "--steps", 400, output=output, **workers), repeats=1)

    alone = seconds_on(ranks=1, threads=1)
    for name, ranks, threads in (("ranks", 2, 1), ("threads", 1, 2)):
        both = seconds_on(ranks=ranks, threads=threads)
        detail = f"{both:.1f} s, alone {alone:.1f} s"
        yield Figure(f"edges, training on two {name}, speed-up", alone / both, goal=1.8, detail=detail)


def measure(scratch):
    yield from prediction(scratch)
    yield from training(scratch)
