"""A wrong unit stops check, eval and training alike, and a declared one is believed."""

import json

import numpy as np
import pytest
from samples import HEIGHT, WIDTH, encoded, npy, picture, write_set
from support import evaluate, run, synth, train

FLOOR = np.linspace(4, 1.5, HEIGHT, dtype=np.float32)[:, None] * np.ones(WIDTH, np.float32)


def rooms(path, factors, **notes):
    files = {}
    for i, factor in enumerate(factors):
        files |= {f"{i}.png": encoded(picture(i)), f"{i}.depth.npy": npy(FLOOR * factor * (1 + i / 20))}
        files[f"{i}.json"] = {"depth_unit": "m"} if factor == 1 else notes
    return write_set(path, files)


def verdicts(data, *options, status):
    return [
        run("strata-data", "check", data, *options, status=status).stdout,
        run("strata", "eval", "depth", data, *options, status=status).stderr,
        run(
            "strata-train", "depth", data, "--method", "mean", "-o", f"{data}.strata", *options, status=status
        ).stderr,
    ]


def test_two_maps_in_millimetres_among_twelve_stop_everything(tmp_path):
    data = rooms(tmp_path / "set", [1] * 10 + [1000] * 2)
    for text in verdicts(data, status=1):
        assert "11.depth.npy: its depths are about" in text and '"depth_unit": "mm"' in text
    assert not run("strata", "eval", "scale", data, status=1).stdout
    assert not (tmp_path / "set.strata").exists()
    report = verdicts(rooms(tmp_path / "set", [1] * 10 + [1000] * 2, depth_unit="mm"), status=0)[0]
    assert "set: depths from 1.5 to 6.20 m" in report


@pytest.mark.parametrize("name", ["set", "set.tar.gz"])
def test_any_number_of_ranks_gives_the_same_verdict(tmp_path, name):
    data = rooms(tmp_path / name, [1, 1000, 1, 1, 1000, 1, 1])
    arguments = "depth", data, "--method", "mean", "-o", tmp_path / "m"
    said = [run("strata-train", *arguments, ranks=ranks, status=1).stderr for ranks in (None, 3)]
    alone, shared = ([line for line in text.splitlines() if "its depths" in line] for text in said)
    assert len(alone) == 1 and alone == shared


def test_sets_are_not_compared_with_each_other_nor_relative_maps_with_any(tmp_path):
    near, far = rooms(tmp_path / "near", [1] * 3), rooms(tmp_path / "far", [500] * 3, depth_unit="m")
    run("strata-data", "check", near, far)
    run("strata-data", "check", rooms(tmp_path / "mixed", [1, 1, 1, 1000], relative=True))


def test_a_stored_set_takes_its_unit_from_the_option(tmp_path):
    metres, millimetres = rooms(tmp_path / "m", [1] * 6), rooms(tmp_path / "mm.zip", [1000] * 5 + [1])
    expected = evaluate("depth", metres)["rel"]
    assert evaluate("depth", millimetres, "--depth-unit", "mm")["rel"] == pytest.approx(expected, rel=1e-3)
    assert "from 1.5 to 5.00 m" in run("strata-data", "check", millimetres, "--depth-unit", 1000).stdout
    options = "--method", "mean", "--cache", tmp_path / "cache"
    train("depth", millimetres, *options, "--depth-unit", "cm", output=tmp_path / "model")
    model = train("depth", millimetres, *options, "--depth-unit", "mm", output=tmp_path / "model")
    assert evaluate("depth", metres, "-m", model)["rel"] < 0.15
    assert "not m, cm, mm" in run("strata-data", "check", metres, "--depth-unit", "yd", status=2).stderr


def test_check_knows_depth_maps_that_are_taken_for_photographs(tmp_path):
    levels = encoded((FLOOR * 5000).astype(np.uint16))
    write_set(tmp_path, {"rgb/1.png": encoded(picture()), "depth/1.png": levels, "depth/2.png": levels})
    report = run("strata-data", "check", tmp_path).stdout
    assert "depth/1.png: is 16-bit grey (one of 2)" in report and "import frames" in report


@pytest.fixture(scope="module")
def room(shipped_neural, tmp_path_factory):
    """The photograph and depth of a generated room."""
    folder = synth("scenes", 14, 1, tmp_path_factory.mktemp("data") / "scenes")
    for notes in sorted(folder.glob("*.json")):
        if json.loads(notes.read_text())["stage"] == "box":
            camera = {name: json.loads(notes.read_text())[name] for name in ("fx", "fy")}
            return notes.with_suffix(".jpg").read_bytes(), np.load(notes.with_suffix(".depth.npy")), camera
    raise AssertionError("no room was generated")


def levels_png(values):
    return encoded(np.where(values < 65535, values, 0).astype(np.uint16))


@pytest.mark.parametrize(
    ("name", "convert", "notes", "words", "unit"),
    [
        ("a.depth.png", lambda depth: levels_png(depth * 5000), {}, '"depth_scale": 5000', "5000"),
        ("a.depth.png", lambda depth: levels_png(depth * 256), {}, '"depth_scale": 256', "256"),
        ("a.depth.npy", lambda depth: npy(depth * 1000), {"depth_scale": 1000}, '"depth_unit": "mm"', "mm"),
        ("a.depth.png", lambda depth: levels_png(52 * 256 / depth), {"depth_scale": 256}, "inverted", "256"),
    ],
)
def test_the_shipped_model_stops_a_whole_set(tmp_path, room, name, convert, notes, words, unit):
    photo, depth, camera = room
    data = write_set(tmp_path / "set", {"a.jpg": photo, name: convert(depth), "a.json": camera | notes})
    for text in verdicts(data, status=1):
        assert name in text and words in text
    verdicts(data, "--depth-unit", unit, status=0)


def test_the_shipped_model_passes_honest_and_declared_maps(tmp_path, room):
    photo, depth, camera = room
    for name, factor, notes in ("honest", 1, {}), ("microscope", 1e-4, {"depth_unit": "m"}):
        files = {"a.jpg": photo, "a.depth.npy": npy(depth * factor), "a.json": camera | notes}
        verdicts(write_set(tmp_path / name, files), status=0)
