"""Frames of videos, and what `strata depth` makes of them, for tests and measurements."""

import io
import json
import subprocess
from dataclasses import dataclass

import numpy as np
from PIL import Image
from support import command, environment, run, synth

SHOT_FRAMES = 50


@dataclass
class Flight:
    frames: list  # RGB arrays
    depth: np.ndarray
    moving: np.ndarray  # where the person is


def flight(folder, count, size, seed=1):
    photos = sorted(synth("flight", count, seed, folder, "--size", size).glob("*.jpg"))
    moving = [
        np.array(Image.open(p.with_suffix(".seg.png")))
        == json.loads(p.with_suffix(".json").read_text())["moving"]
        for p in photos
    ]
    depth = [np.load(p.with_suffix(".depth.npy")) for p in photos]
    return Flight([np.array(Image.open(p)) for p in photos], np.array(depth), np.array(moving))


def picture_file(frame, kind="PPM", **options):
    file = io.BytesIO()
    Image.fromarray(frame).save(file, kind, **options)
    return file.getvalue()


def pipe(data, *options, threads=None, status=0):
    """`strata depth -` on these bytes, or on these frames as PPM."""
    data = data if isinstance(data, bytes) else b"".join(map(picture_file, data))
    words = command("strata", "depth", "-", *options)
    done = subprocess.run(
        words, input=data, env=environment(threads=threads), capture_output=True, timeout=600
    )
    assert done.returncode == status and b"Sanitizer" not in done.stderr, done.stderr
    return done


def read_answers(folder):
    maps = [np.load(path) for path in sorted(folder.glob("*.depth.npy"))]
    return maps, [json.loads(path.read_text()) for path in sorted(folder.glob("*.depth.json"))]


def streamed(frames, folder, *options):
    """The depth maps and the JSON of frames that go through the pipe."""
    pipe(frames, "-o", folder, "--write", "npy,json", *options)
    return read_answers(folder)


def each_alone(frames, folder, *options):
    """The same of frames that are taken for photographs."""
    folder.mkdir(parents=True)
    for index, frame in enumerate(frames):
        (folder / f"{index:06}.ppm").write_bytes(picture_file(frame))
    run("strata", "depth", folder, "-o", folder / "out", "--write", "npy,json", *options)
    return read_answers(folder / "out")


def log_ratios(maps, others):
    """NaN where either has no surface."""
    with np.errstate(invalid="ignore"):
        ratios = np.log(maps) - np.log(others)
    return np.where(np.isfinite(ratios), ratios, np.nan)


def scale_changes(maps, truth):
    """From each frame to the next, the relative change in the median of depth over truth."""
    return np.expm1(abs(np.diff(np.nanmedian(log_ratios(maps, truth), axis=(1, 2)))))


def pixel_changes(maps, truth):
    """From each frame to the next, each pixel's change in ln(depth) beyond the truth's own."""
    return np.diff(log_ratios(maps, truth), axis=0)


def pan_and_zoom(photo, count, size, seed=0):
    """Frames that move by 0.3% of the width and zoom by 0.2% each, with a sensor's noise."""
    random, frames = np.random.default_rng(seed), []
    for index in range(count):
        width = 0.85 * min(photo.width, photo.height * size[0] / size[1]) / 1.002**index
        height, left = width * size[1] / size[0], 0.003 * width * index
        box = left, (photo.height - height) / 2, left + width, (photo.height + height) / 2
        frame = np.array(photo.convert("RGB").resize(size, Image.BICUBIC, box))
        frames.append(np.uint8(np.clip(frame + random.normal(0.5, 2, frame.shape), 0, 255)))
    return frames
