"""`strata`: its outputs, its options, and how it fails."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import LIGHT_MODEL, SHARED, TASKS, evaluate, run

OUTPUTS = {
    "order": {"json", "seg.png", "preview.png"},
    "edges": {"png", "seg.png", "preview.png"},
    "depth": {"disparity.png", "npy", "png", "json", "preview.png"},
    "scale": {"json"},
    "stage": {"json"},
}


@pytest.fixture
def photo(scenes, tmp_path):
    return shutil.copy(sorted(scenes.glob("*.jpg"))[0], tmp_path / "photo.jpg")


@pytest.fixture(params=["light", "neural"])
def model(request):
    return "-m", "light" if request.param == "light" else request.getfixturevalue("tiny_all")


def written(folder, task, key="photo"):
    return {path.name.removeprefix(f"{key}.pred.{task}.") for path in folder.iterdir()}


@pytest.mark.parametrize("task", TASKS)
def test_the_shipped_model_writes_the_contract_s_files(photo, tmp_path, task):
    done = run("strata", task, photo, "-o", tmp_path / "new/out")
    assert written(tmp_path / "new/out", task) == OUTPUTS[task]
    assert done.stdout == ""


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("size", [(1, 1), (2, 300), (900, 5), (61, 97)])
def test_odd_shapes_give_answers_of_their_size(model, tmp_path, task, size):
    noise = np.random.default_rng(1).integers(0, 256, (*size[::-1], 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    Image.new("L", size, 200).save(tmp_path / "flat.jpg")
    run("strata", task, tmp_path, *model, "-o", tmp_path)
    outputs = list(tmp_path.glob("*.pred.*"))
    assert len(outputs) == 2 * len(OUTPUTS[task])
    for path in outputs:
        if path.suffix == ".npy":
            assert np.load(path).shape == size[::-1] and (np.load(path) > 0).all()
        elif path.suffix == ".json":
            assert "null" not in path.read_text() and json.loads(path.read_text())
        elif "preview" not in path.name:
            assert Image.open(path).size == size


@pytest.mark.parametrize("task", TASKS)
def test_threads_do_not_change_a_prediction(model, photo, tmp_path, task):
    for threads in 1, 2:
        run("strata", task, photo, *model, "-o", tmp_path / str(threads), threads=threads)
    for path in (tmp_path / "1").iterdir():
        assert path.read_bytes() == (tmp_path / "2" / path.name).read_bytes()


@pytest.mark.parametrize("task", TASKS)
def test_stored_predictions_score_as_the_model_and_as_the_scorer_does(model, scenes, tmp_path, task):
    run("strata", task, scenes, *model, "-o", tmp_path)
    stored, direct = evaluate(task, scenes, "--predictions", tmp_path), evaluate(task, scenes, *model)
    numbers = {name: value for name, value in stored.items() if isinstance(value, (int, float))}
    assert numbers["images"] == 14
    assert numbers == pytest.approx({name: direct[name] for name in numbers}, abs=1e-3)
    if (SHARED / "tools/score.py").exists():
        words = [sys.executable, SHARED / "tools/score.py", task, tmp_path, scenes]
        peer = json.loads(subprocess.check_output(words).splitlines()[-1])
        assert {name: stored[name] for name in peer} == pytest.approx(peer, abs=1e-3, rel=1e-3)


def test_prediction_never_reads_the_truth(model, scenes, tmp_path):
    blind = shutil.copytree(scenes, tmp_path / "blind")
    for path in blind.glob("*.json"):
        notes = json.loads(path.read_text())
        kept = {name: notes[name] for name in ("fx", "fy", "cx", "cy", "void") if name in notes}
        path.write_text(json.dumps({**kept, "order": "nonsense", "mean_depth": -1}))
    for path in blind.glob("*.depth.*"):
        path.write_text("nonsense")
    for task in "order", "depth":
        run("strata", task, scenes, *model, "-o", tmp_path / "a")
        run("strata", task, blind, *model, "-o", tmp_path / "b")
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()


def test_a_single_photograph_takes_a_mask_only_when_told(scenes, photo, tmp_path):
    mask = shutil.copy(sorted(scenes.glob("*.seg.png"))[0], tmp_path / "photo.seg.png")

    def is_auto(*arguments):
        run("strata", "order", *arguments, *LIGHT_MODEL, "-o", tmp_path / "out", "--write", "json")
        return json.loads((tmp_path / "out/photo.pred.order.json").read_text())["auto"]

    assert not is_auto(photo, "--segments", mask)
    assert written(tmp_path / "out", "order") == {"json"}
    assert is_auto(photo)
    assert written(tmp_path / "out", "order") == {"json", "seg.png"}
    assert not is_auto(tmp_path) and is_auto(tmp_path, "--auto")


def test_one_bad_file_does_not_stop_the_others(photo, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(photo.read_bytes()[:-400])
    inputs = tmp_path / "cut.jpg", tmp_path / "absent.jpg", photo
    done = run("strata", "scale", *inputs, "-o", tmp_path / "out", status=1)
    assert "cut.jpg" in done.stderr and "absent.jpg" in done.stderr and "2 of 3" in done.stderr
    assert os.listdir(tmp_path / "out") == ["photo.pred.scale.json"]


def test_two_inputs_with_one_key_do_not_share_an_output(scenes, photo, tmp_path):
    (tmp_path / "other").mkdir()
    other = shutil.copy(sorted(scenes.glob("*.jpg"))[1], tmp_path / "other/photo.jpg")
    run("strata", "scale", photo, "-o", tmp_path / "alone")
    assert str(other) in run("strata", "scale", photo, other, "-o", tmp_path / "both", status=1).stderr
    name = "photo.pred.scale.json"
    assert (tmp_path / "both" / name).read_text() == (tmp_path / "alone" / name).read_text()


def test_a_wrong_or_cut_model_is_named(model_of, photo, tmp_path):
    model = model_of("scale")
    message = run("strata", "order", photo, "-m", model, "-o", tmp_path / "out", status=1).stderr
    assert f"{model}: is a model for scale, not for order" in message
    (tmp_path / "cut.strata").write_bytes(model.read_bytes()[:2000])
    assert "cut.strata" in run("strata", "info", tmp_path / "cut.strata", status=1).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "option, focal", [("--focal=100", 100), ("--fov=90", 48), ("--focal-35mm=43.267", 120)]
)
def test_an_option_sets_the_focal_length(photo, tmp_path, option, focal):
    (tmp_path / "photo.json").write_text('{"fx": 70}')
    run("strata", "depth", photo, option, "-o", tmp_path, "--write", "json")
    camera = json.loads((tmp_path / "photo.pred.depth.json").read_text())["camera"]
    assert camera["fx"] == pytest.approx(focal, rel=1e-3) and camera["source"] == "option"


@pytest.mark.parametrize(
    "options, status, cause",
    [
        (["--focal", "4.2"], 1, "another unit"),
        (["--fov", "1.05"], 2, "--fov"),
        (["--focal-35mm", "3000"], 2, "--focal-35mm"),
        (["--fov", "60", "--focal", "90"], 2, "only one"),
        (["--anchor", "5,5"], 2, "X,Y,METRES"),
        (["--anchor", "500,5,2"], 1, "outside"),
        (["--write", "npy,mesh"], 2, "glb"),
        (["--auto"], 2, "unknown"),
    ],
)
def test_options_that_make_no_sense_are_refused(photo, tmp_path, options, status, cause):
    assert cause in run("strata", "depth", photo, *options, "-o", tmp_path / "out", status=status).stderr
    assert not list(tmp_path.glob("out/*"))


def test_eval_gives_rows_a_baseline_and_a_report(scenes, tmp_path):
    figures = evaluate("depth", scenes, *LIGHT_MODEL, "--per-sample", "--report", tmp_path / "r.html")
    assert [row["key"] for row in figures["samples"]] == sorted(path.stem for path in scenes.glob("*.jpg"))
    assert np.mean([row["rel"] for row in figures["samples"]]) == pytest.approx(figures["rel"], rel=1e-4)
    assert figures["baseline"]["name"] == "mean"
    worst = max(figures["samples"], key=lambda row: row["rel"])["key"]
    assert worst in (tmp_path / "r.html").read_text().split("Worst")[-1]


def test_eval_needs_the_truth_and_every_prediction(scenes, photo, tmp_path):
    assert "no sample has the truth" in run("strata", "eval", "stage", photo, status=1).stderr
    run("strata", "scale", scenes, *LIGHT_MODEL, "-o", tmp_path / "out")
    missing = sorted((tmp_path / "out").iterdir())[0]
    missing.unlink()
    done = run("strata", "eval", "scale", scenes, "--predictions", tmp_path / "out", status=1)
    assert missing.name in done.stderr


def test_info_agrees_with_numpy(model_of):
    model = model_of("scale")
    assert (
        json.loads(np.load(model)["model.json"]).keys()
        == json.loads(run("strata", "info", model, "--json").stdout).keys()
    )
    assert ["task", "scale"] in [line.split() for line in run("strata", "info", model).stdout.splitlines()]


@pytest.mark.parametrize("program", ["strata", "strata-train", "strata-data"])
def test_help_version_and_wrong_usage(program):
    assert "Example" in run(program, "--help").stdout
    assert run(program, "--version").stdout.startswith(f"{program} ")
    assert "--help" in run(program, status=2).stderr
    assert "--help" in run(program, "nonsense", status=2).stderr
