"""The neural method on dinov2-small, against ONNX Runtime, OpenVINO and PyTorch on equal threads."""

import functools
import json
import os

import neural_peers as peers
import numpy as np
import torch
from measure import Figure, photographs, seconds, timed
from support import shim, synth, train

PHOTOGRAPHS = 60


def ratio(name, ours, peer, floor, goal, detail=""):
    return Figure(name, peer / ours, floor, goal, detail=detail, ours=ours, peer=peer)


@functools.cache
def training_set(scratch):
    return synth("scenes", 24, 1, scratch / "neural-set", "--size", "640x480")


@functools.cache
def model(scratch):
    """STRATA_MODEL, or else a short run's, whose time is the same."""
    options = "--method", "neural", "--init", peers.encoder_folder(), "--steps", 4
    return os.environ.get("STRATA_MODEL") or train(
        "depth", training_set(scratch), *options, output=scratch / "neural.strata"
    )


def fastest(path, threads, work, repeats):
    runtimes = peers.runtimes(path, threads)
    return min((seconds(functools.partial(work, network), repeats), name) for name, network in runtimes)


def encoder(scratch):
    limit = max(shim("shim_multiply_rate", True, 12, 512, 64, False) for _ in range(3))
    for width, height, repeats in ((280, 210, 12), (560, 420, 4)):
        rgb = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
        pixels, tokens = peers.standard_pixels(rgb), width * height // 14**2
        path = peers.export(peers.Features(), width, height, scratch / f"encoder-{tokens}.onnx")
        operations = 12 * (tokens + 1) * 384 * (24 * 384 + 4 * (tokens + 1))
        for threads in (1, 2):
            ours = shim(
                "shim_encoder_seconds", os.fsencode(model(scratch)), rgb, width, height, threads, 3 * repeats
            )
            peer, name = fastest(path, threads, lambda network: network(pixels), repeats)  # noqa: B023
            detail = f"{name}; {operations / ours / threads / limit:.0%} of a product in the cache"
            yield ratio(f"encoder, {tokens} tokens, {threads} thread(s)", ours, peer, 1.2, 2, detail)


def prediction(scratch):
    files = sorted(photographs(scratch).glob("*.jpg"))[:PHOTOGRAPHS]
    options = "-m", model(scratch), "-o", scratch / "out", "--write", "npy"
    one = {
        threads: timed("strata", "depth", files[0], *options, threads=threads, repeats=9)
        for threads in (1, 2)
    }
    steady = (timed("strata", "depth", *files, *options, threads=1).seconds - one[1].seconds) / (
        len(files) - 1
    )
    for size, floor, goal, repeats in (((686, 518), 10, 15, 3), ((280, 210), 1.3, 2, 10)):
        path = peers.export(peers.DepthAnything(), *size, scratch / f"depth-anything-{size[0]}.onnx")
        work = functools.partial(peers.file_to_npy, size=size, source=files[0], target=scratch / "peer.npy")
        peer, name = fastest(path, 1, work, repeats)
        yield ratio(
            f"640x480 to .npy, Depth Anything at {size[0]}x{size[1]}", steady, peer, floor, goal, name
        )
    data = files[0].read_bytes()
    alone, paired = (
        shim("shim_depth_seconds", os.fsencode(model(scratch)), data, len(data), n, 30) for n in (1, 2)
    )
    yield ratio("one photograph, two threads", paired, alone, 1.5, 1.8)
    for threads, timing in one.items():
        name = f"a whole process on {threads} thread(s), in steady photographs"
        yield Figure(name, timing.seconds / steady, 2.5, 1.5, True, ours=timing.seconds, peer=steady)
    yield Figure("predicting, MB", one[2].megabytes, 120, 60, True)
    every = timed("strata", "all", *files, "-o", scratch / "out", "--write", "npy,json", threads=1).seconds
    only = timed("strata", "depth", *files, "-o", scratch / "out", "--write", "npy,json", threads=1).seconds
    yield Figure("all five tasks, over depth alone", every / only, 1.5, None, True)


def fine_tuning(scratch, steps, **layout):
    """Seconds a picture, and the peak of the largest process in megabytes. Tokens average 294 a picture."""
    log = scratch / "neural.log"
    log.unlink(missing_ok=True)
    options = "--init", peers.encoder_folder(), "--steps", steps, "--batch", 8, "--log", log
    job = "strata-train", "depth", training_set(scratch), *options, "-o", scratch / "timed.strata"
    timing = timed(*job, repeats=1, **layout)
    events = [json.loads(line) for line in log.read_text().splitlines()]
    phase = next(e for e in events if e["event"] == "summary" and e["phase"] == "fine-tuning")
    return phase["seconds"] / steps / 8, timing.megabytes


def training(scratch):
    torch.set_num_threads(1)
    rates = {
        dtype: seconds(peers.training_step(dtype, 4), 3) / 4 for dtype in (torch.bfloat16, torch.float32)
    }
    dtype = min(rates, key=rates.get)
    alone, megabytes = fine_tuning(scratch, 20, threads=1)
    yield ratio("training, a picture, against PyTorch", alone, rates[dtype], 1.5, 2.5, str(dtype))
    yield ratio("training, two ranks", fine_tuning(scratch, 20, ranks=2, threads=1)[0], alone, 1.8, 1.95)
    yield Figure("a training rank, MB", megabytes, 1500, lower_is_better=True)
    for depth, columns in ((384, 1536), (1536, 384)):
        left, right = torch.randn(301, depth, dtype=dtype), torch.randn(columns, depth, dtype=dtype)
        peer = seconds(lambda: torch.nn.functional.linear(left, right), 50)  # noqa: B023
        ours = 2 * 301 * depth * columns / shim("shim_multiply_rate", False, 301, depth, columns, True)
        yield ratio(f"its product of 301x{depth}x{columns}, against PyTorch's library", ours, peer, 0.8, None)


def measure(scratch):
    for part in (encoder, prediction, training):
        yield from part(scratch)
