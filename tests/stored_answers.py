"""What a stored model answers, pixel by pixel and pair by pair.

    STRATA_BUILD=BUILD python3 tests/stored_answers.py ANSWERS.npz MODEL...

records the answers of a release's own build, for test_stored.py.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from support import ROOT, run

STORED = ROOT / "tests/stored"
DATA = STORED / "scenes.tar.zst"
# One is smaller than the methods' working size, and one larger.
SAMPLES = {"scenes-11-000006": DATA, "scenes-12-000000": STORED / "large-scene.tar.zst"}


def unpack_samples(folder):
    for key, archive in SAMPLES.items():
        subprocess.run(["tar", "-xf", archive, "-C", folder, "--wildcards", f"{key}.*"], check=True)
    return folder


def read_json(stem):
    return json.loads(Path(f"{stem}.json").read_text())


def segment_outlines(stem):
    """Unlike the ids, these change only where a segment does."""
    ids = np.array(Image.open(f"{stem}.seg.png"))
    return (ids[1:, 1:] != ids[:-1, 1:]) | (ids[1:, 1:] != ids[1:, :-1])


def thinned(plane):
    step = plane.shape[1] // 32
    return plane[step // 2 :: step, step // 2 :: step]


def depth_answers(stem):
    maps = {"metres": f"{stem}.npy", "sigma": f"{stem}.uncertainty.npy"}
    return {name: thinned(np.load(path)) for name, path in maps.items()}


def edges_answers(stem):
    return {"beliefs": np.array(Image.open(f"{stem}.png")), "outlines": segment_outlines(stem)}


def order_answers(stem):
    answer = read_json(stem)
    return {
        "pairs": [(pair["front"], pair["behind"]) for pair in answer["relations"]],
        "confidences": [pair["confidence"] for pair in answer["relations"]],
        "layers": [segment["layer"] for segment in answer["segments"]],
        **({"outlines": segment_outlines(stem)} if answer["auto"] else {}),
    }


def scale_answers(stem):
    return {"numbers": [read_json(stem)[name] for name in ("mean_depth", "sigma", "natural")]}


def stage_answers(stem):
    return {"chances": [chance for _, chance in sorted(read_json(stem)["scores"].items())]}


READERS = {
    "depth": depth_answers,
    "edges": edges_answers,
    "order": order_answers,
    "scale": scale_answers,
    "stage": stage_answers,
}


def description(model):
    with zipfile.ZipFile(model) as archive:
        return json.loads(archive.read("model.json"))


def answers(model, samples):
    """Arrays by the name MODEL/RUN/KEY/PART. In a model of several tasks, MODEL/TASK/RUN/KEY/PART."""
    task = description(model)["task"]
    if task != "all":
        return task_answers(model, task, model.stem, samples)
    # Instruction sets round a neural model's products differently, and every CPU has this one.
    with mock.patch.dict(os.environ, STRATA_ISA="plain"):
        parts = [task_answers(model, task, f"{model.stem}/{task}", samples) for task in READERS]
    return {name: values for part in parts for name, values in part.items()}


def task_answers(model, task, prefix, samples):
    runs = {"plain": ["--write", "npy,uncertainty"] if task == "depth" else []}
    if task == "order" and "edges" in description(model):
        runs["auto"] = ["--auto"]
    found = {}
    for name, options in runs.items():
        with tempfile.TemporaryDirectory() as output:
            run("strata", task, samples, "-m", model, "-o", output, *options)
            for key in SAMPLES:
                for part, values in READERS[task](f"{output}/{key}.pred.{task}").items():
                    found[f"{prefix}/{name}/{key}/{part}"] = np.asarray(values)
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        unpack_samples(scratch)
        recorded = {}
        for path in sys.argv[2:]:
            recorded |= answers(Path(path), scratch)
    np.savez_compressed(sys.argv[1], **recorded)
