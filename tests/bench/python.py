"""The Python binding: a call against the library's own time, and the time to a first answer."""

import ctypes
import os
import subprocess
import sys

import numpy as np
from measure import Figure, photographs, seconds
from PIL import Image
from python_package import PYTHONPATH, strata


def bare_call(pixels, threads):
    """strata_predict on one result, with everything prepared: what a loop in C does."""
    c = sys.modules["strata._library"]
    model = c.Handle("model", os.fsencode(f"{c.FOLDER}/models"), b"depth", made_by="shipped")
    result, predict = c.Handle("result"), ctypes.CDLL(f"{c.FOLDER}/lib/libstrata.so").strata_predict
    image = ctypes.byref(c.Image(pixels.ctypes.data, pixels.shape[1], pixels.shape[0]))
    options = ctypes.byref(c.Options(uncertainty=True, threads=threads))
    predict.restype = ctypes.c_bool
    assert predict(model, image, options, result, None)
    return lambda: predict(model, image, options, result, None)


def overhead(pixels, threads):
    """The two take turns, so that a change in the machine's speed touches both."""
    calls = lambda: strata.depth(pixels, threads=threads).metres, bare_call(pixels, threads)
    ours, peer = np.median([[seconds(call, 5) for call in calls] for _ in range(20)], axis=0)
    name = f"python: depth and its metres over the call in C, {threads} thread(s)"
    return Figure(name, ours / peer, floor=1.05, lower_is_better=True, ours=ours, peer=peer)


def measure(scratch):
    photo = min(photographs(scratch).glob("*.jpg"))
    for threads in (1, 2):
        yield overhead(np.array(Image.open(photo)), threads)
    words = [sys.executable, "-c", "import strata, sys; strata.depth(sys.argv[1]).metres", photo]
    first = seconds(lambda: subprocess.run(words, env={**os.environ, "PYTHONPATH": PYTHONPATH}, check=True))
    yield Figure("python: start, import and first answer, seconds", first, floor=0.5, lower_is_better=True)
