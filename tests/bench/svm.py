"""The cutting-plane SVM against dlib's, to the same objective on the same features and one thread."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
from measure import speedup
from svm_support import BIAS_FEATURE, UNCALIBRATED, as_seen, fit
from threadpoolctl import threadpool_limits

ROWS, DIMS, BLOCK_ROWS, TOLERANCE = 40_000, 300, 200, 0.005


def problem():
    """Like descriptors: non-negative and strongly correlated, with classes that overlap."""
    random = np.random.default_rng(0)
    causes = random.standard_normal((ROWS, DIMS), np.float32)
    mixing = random.normal(size=(DIMS, DIMS)) / np.arange(1, DIMS + 1)[:, None] ** 0.7
    signal = causes[:, :100] @ random.normal(size=100)
    signs = np.sign(signal / signal.std() + 0.5 * random.normal(size=ROWS))
    return np.maximum(causes @ np.float32(mixing), 0), np.float32(signs)


def build_peer(scratch):
    library, compiled = scratch / "dlib_svm.so", scratch / "dlib_svm.o"
    fastest = ["-O3", "-march=native", "-ffast-math", "-DNDEBUG"]
    subprocess.run(
        ["g++", *fastest, "-fPIC", "-c", Path(__file__).parent / "dlib_svm.cpp", "-o", compiled], check=True
    )
    # Linked apart, or -ffast-math would change the rounding mode of the whole process.
    subprocess.run(["g++", "-shared", compiled, "-o", library, "-ldlib", "-lblas", "-llapack"], check=True)
    return library


def peer_seconds(library, seen, signs, c, target):
    """The faster of dlib in floats and in doubles, among those that reach `target`."""
    solve = ctypes.CDLL(str(library)).dlib_svm
    solve.restype = ctypes.c_double
    array = np.ctypeslib.ndpointer(flags="C")
    solve.argtypes = [
        ctypes.c_int,
        array,
        array,
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_double,
        ctypes.c_double,
        array,
    ]
    # dlib appends a constant of -1. With this one the two act as our single constant does.
    rows = seen.copy()
    rows[:, -1] = np.sqrt(BIAS_FEATURE**2 - 1)
    times, weights = [], np.empty(DIMS + 2)
    for in_doubles in (0, 1):
        taken = solve(in_doubles, rows, signs, ROWS, DIMS + 1, c, target, weights)
        hinges = np.maximum(1 - signs * (rows @ weights[:-1] - weights[-1]), 0)
        if weights @ weights / 2 + c * hinges.mean() <= target * (1 + 1e-4):
            times.append(taken)
    return min(times)


def measure(scratch):
    library = build_peer(scratch)
    features, signs = problem()
    seen = as_seen(features)
    with threadpool_limits(1):
        for c, recorded in ((4, 13), (1024, 32)):
            options = {"block_rows": BLOCK_ROWS, "tolerance": TOLERANCE, "predict": False}
            ours = min(
                (fit(UNCALIBRATED, features, signs, c, **options) for _ in range(3)),
                key=lambda run: run.seconds_after_packing,
            )
            weights = ours.solution[0]
            objective = weights @ weights / 2 + c * np.maximum(1 - signs * (seen @ weights), 0).mean()
            assert abs(objective / ours.objective - 1) < 1e-4
            peer = peer_seconds(library, seen, signs, c, objective)
            yield speedup(
                f"SVM at C = {c}, to the same objective, x dlib", ours.seconds_after_packing, peer, recorded
            )
