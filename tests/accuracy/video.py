"""How steady depth is from frame to frame. STRATA_MODEL names another model than the shipped one."""

import os
import tarfile

import numpy as np
from measure import Figure
from PIL import Image
from support import real
from video_support import (
    SHOT_FRAMES,
    each_alone,
    flight,
    log_ratios,
    pan_and_zoom,
    pixel_changes,
    scale_changes,
    streamed,
)

MODEL = ["-m", os.environ["STRATA_MODEL"]] if "STRATA_MODEL" in os.environ else []
SHOTS, PAN_FRAMES = 4, 20


def change(name, changes, floor=None, goal=None):
    detail = f"mean {100 * np.mean(changes):.2f}"
    return Figure(f"{name}, %", 100 * np.max(changes), floor, goal, True, detail)


def median_changes(maps, truth=None):
    """In median depth, from each frame to the next, beyond the truth's own."""

    def steps(depths):
        return np.diff([np.log(np.median(depth[np.isfinite(depth)])) for depth in depths])

    return np.expm1(abs(steps(maps) - (0 if truth is None else steps(truth))))


def misplaced_cuts(answers, shot_frames):
    begins = np.diff([answer["shot"] for answer in answers]) > 0
    return np.sum(begins != (np.arange(1, len(answers)) % shot_frames == 0))


def fly_through(scratch):
    video = flight(scratch / "flight", SHOTS * SHOT_FRAMES, "320x240")
    within = np.arange(1, len(video.frames)) % SHOT_FRAMES > 0
    steady, answers = streamed(video.frames, scratch / "flight-stream", *MODEL)
    alone, _ = each_alone(video.frames, scratch / "flight-alone", *MODEL)
    yield change(
        "fly-through, stream: largest change of scale", scale_changes(steady, video.depth)[within], 2
    )
    yield change("fly-through, alone: largest change of scale", scale_changes(alone, video.depth)[within])
    yield change(
        "fly-through, alone: largest change in median depth",
        median_changes(alone, video.depth)[within],
        10,
        3,
    )
    yield Figure("fly-through: cuts missed or made up", misplaced_cuts(answers, SHOT_FRAMES), 0, None, True)

    uncovered = video.moving[:-1] & ~video.moving[1:] & within[:, None, None]
    figures = []
    for maps in steady, alone:
        errors = log_ratios(maps, video.depth)
        errors = abs(errors - np.nanmedian(errors, axis=(1, 2), keepdims=True))[1:]
        flicker = pixel_changes(maps, video.depth)
        figures.append(
            [np.nanmean(errors[uncovered]), np.nanmean(errors), np.nanmedian(abs(flicker[within]))]
        )
    names = "error where the person just was", "error of shape", "median flicker of a pixel"
    for name, floor, ours, single in zip(names, (1.1, 1.05, 0.4), *figures, strict=True):
        detail = f"{ours:.4f} against {single:.4f}, in ln(depth)"
        yield Figure(f"fly-through, stream over alone: {name}", ours / single, floor, None, True, detail)


def some_photographs(name, count):
    with tarfile.open(real(name)) as archive:
        members = sorted((member for member in archive if member.name.endswith(".jpg")), key=lambda m: m.name)
        return [Image.open(archive.extractfile(m)).copy() for m in members[:: len(members) // count][:count]]


def pans(scratch):
    photos = [
        photo for name in ("everyday", "nyu", "outdoor") for photo in some_photographs(f"{name}-train", 2)
    ]
    frames = [frame for photo in photos for frame in pan_and_zoom(photo, PAN_FRAMES, (480, 360))]
    within = np.arange(1, len(frames)) % PAN_FRAMES > 0
    steady, answers = streamed(frames, scratch / "pan-stream", *MODEL)
    alone, _ = each_alone(frames, scratch / "pan-alone", *MODEL)
    yield change("pans, alone: largest change in median depth", median_changes(alone)[within], 10, 3)
    yield change("pans, stream: largest change in median depth", median_changes(steady)[within])
    yield Figure("pans: cuts missed or made up", misplaced_cuts(answers, PAN_FRAMES), 0, None, True)


def measure(scratch):
    yield from fly_through(scratch)
    yield from pans(scratch)
