"""The published depth methods and their kernels, beside OpenCV and HiGHS, on one thread."""

import json

import cv2
import depth_peers as peers
import numpy as np
from measure import Figure, decodes, photographs, seconds, speedup
from PIL import Image
from support import real, train
from threadpoolctl import threadpool_limits


def features(scratch):
    images = [np.array(Image.open(path)) for path in sorted(photographs(scratch).glob("*.jpg"))[::40]]

    def each(work, *settings):
        return seconds(lambda: [work(rgb, *settings) for rgb in images]) / len(images)

    np.testing.assert_allclose(
        peers.our_energies(images[0], 16), peers.opencv_energies(images[0], 16), 5e-3, 0.05
    )
    ours, theirs = each(peers.our_energies, 16), each(peers.opencv_energies, 16)
    yield speedup("filter bank with its sums, against OpenCV", ours, theirs, 6.3)

    settings = 0.8, 100, 100
    counts = [find(images[0], *settings).max() for find in (peers.our_superpixels, peers.opencv_superpixels)]
    assert 0.8 < counts[0] / counts[1] < 1.25, counts
    ours, theirs = each(peers.our_superpixels, *settings), each(peers.opencv_superpixels, *settings)
    yield speedup("superpixels, against OpenCV's graph segmentation", ours, theirs, 8.8)


def fastest_highs(*programme):
    """The optimum, and the time of the quicker of HiGHS's two methods."""
    optima = []
    options = {"highs-ds": {}, "highs-ipm": {"ipm_optimality_tolerance": 1e-3}}
    times = [
        seconds(lambda m=method: optima.append(peers.highs_optimum(*programme, method=m, **options[m])), 1)
        for method in options
    ]
    return optima[0], min(times)


def solvers(_):
    field = peers.Multiscale(2, 30, 40, [4, 0.15, 0.01])
    terms = field.absolute_terms()
    optimum, theirs = fastest_highs(*terms)
    assert peers.l1_objective(*terms, field.ours(1e-3)) < 1.001 * optimum
    yield speedup("Laplacian MAP to 0.1%, against HiGHS", seconds(lambda: field.ours(1e-3)), theirs, 109)

    matrix, targets, bounds = peers.facet_terms(3, 18, 22)
    optimum, theirs = fastest_highs(matrix, targets, bounds)
    assert (
        peers.l1_objective(matrix, targets, peers.our_l1(matrix, targets, bounds, 1e-3), bounds)
        < 1.001 * optimum
    )
    ours = seconds(lambda: peers.our_l1(matrix, targets, bounds, 1e-3))
    yield speedup("planes' MAP to 0.1%, against HiGHS", ours, theirs, 13, goal=10)


def programs(scratch):
    """Of the four methods, `gaussian` trains in the most memory and `planes` in the most time."""
    data = real("nyu-train") if real("nyu-train").exists() else photographs(scratch)
    for method, recorded in ("gaussian", 6), ("planes", 35):
        log, model = scratch / f"{method}.log", scratch / f"{method}.strata"
        train("depth", data, "--method", method, "--log", log, output=model, ranks=2, threads=1)
        total = json.loads(log.read_text().splitlines()[-1])
        name = f"training {method} on {data.stem}, two ranks"
        yield Figure(f"{name}, seconds", total["time"], goal=300, lower_is_better=True)
        yield Figure(f"{name}, GB a rank", total["memory"] / 1e9, goal=2, lower_is_better=True)
        yield decodes(
            f"depth {method}, file to .npy", scratch, recorded, "depth", "-m", model, "--write", "npy"
        )


def measure(scratch):
    cv2.setNumThreads(1)
    peers.our_superpixels(np.zeros((1, 1, 3), np.uint8), 0.8, 1, 1)  # loads OpenMP, so that it can be limited
    with threadpool_limits(1):
        yield from features(scratch)
        yield from solvers(scratch)
    yield from programs(scratch)
