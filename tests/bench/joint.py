"""The light depth model: its time, memory and start-up, and one photograph on all cores."""

import os

from measure import Figure, decodes, less_a_third, photographs, seconds, speedup, timed
from support import LIGHT_MODEL, shim


def measure(scratch):
    yield decodes("strata depth", scratch, 39, "depth", *LIGHT_MODEL, "--write", "npy", goal=40)
    photo = min(photographs(scratch).glob("*.jpg"))
    one = "strata", "depth", photo, *LIGHT_MODEL, "-o", scratch / "out", "--write", "npy"
    cores = len(os.sched_getaffinity(0))
    alone, together = (timed(*one, threads=threads, repeats=20) for threads in (1, cores))
    yield Figure("strata depth, MB", alone.megabytes, floor=100, lower_is_better=True)

    data = photo.read_bytes()
    decode = seconds(lambda: shim("shim_jpeg_decode", data, len(data)), 20)
    empty = scratch / "empty.jpg"  # refused after the model has loaded
    empty.touch()
    start, _ = timed("strata", "depth", empty, *LIGHT_MODEL, "-o", scratch / "out", status=1, repeats=20)
    floor = less_a_third(14, lower_is_better=True)
    yield Figure("strata depth, start-up, decodes", start / decode, floor, 10, True, ours=start, peer=decode)
    name = f"strata depth, one photograph, {cores} threads against 1"
    yield speedup(name, together.seconds - start, alone.seconds - start, 1.15, goal=1.2)
