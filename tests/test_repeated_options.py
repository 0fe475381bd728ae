"""An option that is given again adds to the first, or is refused."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from support import TASKS, run

ACCUMULATING = {"validate", "anchor", "segments", "write"}
COMMANDS = [("strata-data",)] + [
    (*program, task) for task in TASKS for program in [("strata",), ("strata", "eval"), ("strata-train",)]
]


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_no_option_drops_a_value(words):
    options = re.findall(r"^ +(?:-\w, )?--([\w-]+)=(\S+)", run(*words, "--help").stdout, re.MULTILINE)
    assert options
    for name, form in options:
        if name in ACCUMULATING:
            continue
        answers = (
            run(*words, f"--{name}={value}", f"--{name}=other", status=2).stderr
            for value in (form.split("|")[0], 1, 16, 0.5, 100, "64x48", 0.01)
        )
        assert any(f"--{name} takes one value" in answer for answer in answers), name


@pytest.fixture
def objects(tmp_path):
    """A photograph of a square, a second that overlaps it, and a part of the first."""
    photo = np.full((90, 120, 3), 200, np.uint8)
    masks = np.zeros((3, 90, 120), np.uint8)
    for number, (top, left, side) in enumerate([(10, 10, 50), (40, 40, 40), (15, 15, 12)]):
        masks[number, top : top + side, left : left + side] = 255
        photo[masks[number] > 0] = 60 * number, 90, 250 - 100 * number
        Image.fromarray(masks[number]).save(tmp_path / f"{number + 1}.png")
    Image.fromarray(photo).save(tmp_path / "a.png")
    return masks


def order(folder, *masks, status=0):
    words = [word for mask in masks for word in ("--segments", mask)]
    outputs = "--write", "dot", "--write", "json,preview"
    said = run("strata", "order", "a.png", *words, *outputs, "-o", "out", cwd=folder, status=status).stderr
    return said if status else json.loads((folder / "out/a.pred.order.json").read_text())


def test_each_of_several_masks_is_an_object(objects, tmp_path):
    answer = order(tmp_path, "3.png", "1.png", "2.png")
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".json", ".dot", ".png"}
    ids = np.zeros((90, 120), np.uint8)
    for mask, segment in zip(objects, (2, 3, 1), strict=True):
        ids[mask > 0] = segment
    Image.fromarray(ids).save(tmp_path / "all.png")
    assert answer == order(tmp_path, "all.png")
    assert "all.png: holds several segments" in order(tmp_path, "1.png", "all.png", status=1)


def test_a_mask_that_gives_no_object_is_named(objects, tmp_path):
    Image.fromarray(0 * objects[0]).save(tmp_path / "empty.png")
    Image.fromarray(objects[0]).save(tmp_path / "again.png")
    Image.fromarray(objects[0, :50]).save(tmp_path / "small.png")
    for name, cause in (
        ("empty", "the mask is empty"),
        ("again", "the other masks cover"),
        ("small", "is 120x50"),
    ):
        assert f"{name}.png: {cause}" in order(tmp_path, "1.png", f"{name}.png", status=1)
