"""`make accuracy` and `make bench`: one table of figures beside their targets.

Each file of tests/accuracy and tests/bench has `measure(scratch)`, which yields Figures.
"""

import functools
import importlib
import io
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from support import command, environment, real, shim, synth


@dataclass
class Figure:
    name: str
    value: float
    floor: float | None = None  # must be met
    goal: float | None = None
    lower_is_better: bool = False
    detail: str = ""
    ours: float | None = None  # for a ratio: the two times, in seconds
    peer: float | None = None
    megabytes: float | None = None  # the peak of the largest process

    def meets(self, target):
        return target is None or (self.value <= target if self.lower_is_better else self.value >= target)

    def __str__(self):
        sign = "<=" if self.lower_is_better else ">="
        floor, goal = ("" if t is None else f"{sign} {t:g}" for t in (self.floor, self.goal))
        verdict = "FAILED" if not self.meets(self.floor) else "" if self.meets(self.goal) else "open"
        ours, peer = ("" if t is None else f"{t * 1e3:.4g}" for t in (self.ours, self.peer))
        memory = "" if self.megabytes is None else f"{self.megabytes:.0f}"
        return row(
            self.name, ours, peer, f"{self.value:.4g}", floor, goal, memory, f"{verdict:<6} {self.detail}"
        )


def row(name, *cells):
    return " ".join([f"{name:<62}", *(f"{cell:>9}" for cell in cells[:-1]), cells[-1]]).rstrip()


def seconds(work, repeats=3):
    """The best wall time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def timed(program, *arguments, ranks=None, threads=None, status=0, repeats=3):
    """The best wall time of one of our programs, and its peak memory."""
    words, settings = command(program, *arguments, ranks=ranks), environment(ranks, threads)
    printed = []

    def once(*prefix):
        done = subprocess.run([*prefix, *words], env=settings, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        printed.append(done.stderr)

    # Python's own memory would count in a child's ru_maxrss, so GNU time starts the first run.
    times = [seconds(lambda: once("/usr/bin/time", "-f", "%M"), 1)]
    times += [seconds(once, 1) for _ in range(repeats - 1)]
    return Timing(min(times), int(printed[0].split()[-1]) * 1024 / 1e6)


def less_a_third(recorded, lower_is_better=False):
    """The floor for a figure of docs/speed.md: a third of the speed is left for noise."""
    return round(recorded * (3 / 2 if lower_is_better else 2 / 3), 2)


def speedup(name, ours, peer, recorded, goal=None):
    return Figure(name, peer / ours, less_a_third(recorded), goal, ours=ours, peer=peer)


@functools.cache
def photographs(scratch, count=200):
    """A folder of 640x480 JPEGs with masks: NYU's test frames if they are here, else generated."""
    folder = scratch / "photographs"
    if not real("nyu-test").exists():
        return synth("scenes", count, 9, folder, "--size", "640x480")
    with tarfile.open(real("nyu-test")) as archive:
        keys = set(sorted({name.split(".")[0] for name in archive.getnames()})[:count])
        archive.extractall(folder, [m for m in archive if m.name.split(".")[0] in keys])
    return folder


def decodes(name, scratch, recorded, *arguments, goal=None):
    """`strata ARGUMENTS photographs` on one thread, in units of libjpeg-turbo's decoding time."""
    folder = photographs(scratch)
    files = [path.read_bytes() for path in folder.glob("*.jpg")]
    assert Image.open(io.BytesIO(files[0])).size == (640, 480)
    decode = seconds(lambda: [shim("shim_jpeg_decode", data, len(data)) for data in files]) / len(files)
    total, megabytes = timed("strata", *arguments, folder, "-o", scratch / "out", threads=1)
    ours = total / len(files)
    floor = less_a_third(recorded, lower_is_better=True)
    return Figure(f"{name}, decodes", ours / decode, floor, goal, True, "", ours, decode, megabytes)


def main(kind, *only):
    names = only or sorted(path.stem for path in (Path(__file__).parent / kind).glob("*.py"))
    print(row("", "ours, ms", "peer, ms", "measured", "floor", "goal", "MB", ""))
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            # NAME:PART runs the file's function PART in place of `measure`.
            module, _, part = name.partition(":")
            figures = getattr(importlib.import_module(f"{kind}.{module}"), part or "measure")
            for figure in figures(Path(scratch)):
                print(figure, flush=True)
                failed += not figure.meets(figure.floor)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
