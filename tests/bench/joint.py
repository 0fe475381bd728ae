"""The shipped depth model: its time, memory and start-up, and one photograph on all cores."""

import os
import subprocess

from measure import Figure, decodes, photographs, seconds, speedup
from support import command, environment, run, shim


def peak_megabytes(*arguments):
    """Python's own memory would count in a child's ru_maxrss, so GNU time starts the program."""
    timed = ["/usr/bin/time", "-f", "%M", *command("strata", *arguments)]
    done = subprocess.run(timed, env=environment(threads=1), capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def measure(scratch):
    yield decodes("strata depth", scratch, 40, "depth", "--write", "npy", floor=100)
    photo = min(photographs(scratch).glob("*.jpg"))
    one = "depth", photo, "-o", scratch / "out", "--write", "npy"
    yield Figure("strata depth, MB", peak_megabytes(*one), floor=100, lower_is_better=True)

    data = photo.read_bytes()
    decode = seconds(lambda: shim("shim_jpeg_decode", data, len(data)), 20)
    empty = scratch / "empty.jpg"  # refused after the model has loaded
    empty.touch()
    start = seconds(lambda: run("strata", "depth", empty, "-o", scratch / "out", status=1), 10)
    yield Figure("strata depth, start-up, decodes", start / decode, goal=10, lower_is_better=True)

    cores = len(os.sched_getaffinity(0))
    alone, together = (seconds(lambda n=n: run("strata", *one, threads=n), 10) - start for n in (1, cores))
    yield speedup(f"strata depth, one photograph, {cores} threads against 1", together, alone, 1.2)
