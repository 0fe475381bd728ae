"""Models of several tasks: training them, `strata all`, and which method and model are the default."""

import json
import shutil

import pytest
from PIL import Image
from stored_answers import STORED, description
from support import LIGHT_METHODS, ROOT, TASKS, evaluate, run, train
from tiny_encoder import QUICK


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def tasks_in(names):
    return {name.split(".pred.")[1].split(".")[0] for name in names}


@pytest.fixture
def photo(scenes, tmp_path):
    return shutil.copy(sorted(scenes.glob("*.jpg"))[1], tmp_path / "photo.jpg")


def alone_and_together(photo, tmp_path, *options):
    for task in TASKS:
        run("strata", task, photo, *options, "-o", tmp_path / "alone")
    assert not run("strata", "all", photo, *options, "-o", tmp_path / "together").stderr
    assert tasks_in(files(tmp_path / "together")) == set(TASKS)
    return files(tmp_path / "alone"), files(tmp_path / "together")


@pytest.mark.parametrize("size, bars", [((96, 72), 0), ((1400, 1000), 0), ((160, 120), 24)])
def test_all_writes_what_each_task_does_alone(tiny_all, photo, tmp_path, size, bars):
    frame = Image.new("RGB", (size[0], size[1] + 2 * bars))
    frame.paste(Image.open(photo).resize(size).point(lambda level: max(level, 60)), (0, bars))
    frame.save(photo, quality=95)
    alone, together = alone_and_together(photo, tmp_path, "-m", tiny_all)
    assert alone == together


def test_the_light_models_run_together_too(photo, tmp_path):
    alone, together = alone_and_together(photo, tmp_path, "-m", "light")
    assert alone == together
    run("strata", "depth", photo, "-m", ROOT / "share/depth.strata", "-o", tmp_path / "named")
    assert files(tmp_path / "named").items() <= alone.items()


def test_the_shipped_model_is_neural_for_every_task(shipped_neural, photo, tmp_path):
    alone, together = alone_and_together(photo, tmp_path)
    assert alone == together
    for task in TASKS:
        found = json.loads(run("strata", "info", task, "--json").stdout)
        assert (found["task"], found["method"]) == (task, "neural")
    assert "adapters" not in description(shipped_neural)
    assert (ROOT / "share/neural.adapters").stat().st_size <= 8e6


def test_a_mask_is_for_order_alone(tiny_all, scenes, photo, tmp_path):
    mask = sorted(scenes.glob("*.seg.png"))[1]
    run("strata", "all", photo, "-m", tiny_all, "-o", tmp_path / "without")
    run("strata", "all", photo, "-m", tiny_all, "-o", tmp_path / "with", "--segments", mask)
    run("strata", "order", photo, "-m", tiny_all, "-o", tmp_path / "without", "--segments", mask)
    assert files(tmp_path / "with").items() <= files(tmp_path / "without").items()


@pytest.mark.parametrize(
    "names, written",
    [
        ("depth.npy,stage.json", {"depth.npy", "stage.json"}),
        ("depth.png", {"depth.png", "depth.json"}),
        ("dot", {"order.dot", "order.seg.png"}),
        ("json", {"order.json", "order.seg.png", "depth.json", "scale.json", "stage.json"}),
        ("seg", {"order.seg.png", "edges.seg.png"}),
    ],
)
def test_write_names_outputs_with_or_without_their_task(tiny_all, photo, tmp_path, names, written):
    run("strata", "all", photo, "-m", tiny_all, "-o", tmp_path / "out", "--write", names)
    assert set(files(tmp_path / "out")) == {f"photo.pred.{name}" for name in written}


def test_a_model_answers_only_what_it_had_truth_for(shapes, tiny_all, photo, tmp_path):
    model = tmp_path / "m.strata"
    said = run("strata-train", "all", shapes, "--init", tiny_all, *QUICK, "-o", model).stderr
    assert "order: learns from 12 of 12" in said and "edges: learns from 12 of 12" in said
    assert all(f"{task}: left out" in said for task in ("depth", "scale", "stage"))
    run("strata", "all", photo, "-m", model, "-o", tmp_path / "out")
    assert tasks_in(files(tmp_path / "out")) == {"order", "edges"}
    assert evaluate("order", shapes, "-m", model)["images"] == 12
    for words in (("depth", photo, "-o", tmp_path), ("all", photo, "--write", "npy", "-o", tmp_path)):
        message = run("strata", *words, "-m", model, status=1).stderr
        assert f"{model}: is a model for order, edges, not for depth" in message


def test_tasks_chooses_the_heads_to_train(scenes, tiny_all, photo, tmp_path):
    job = "all", scenes, "--init", tiny_all, "--frozen", "--tasks"
    model = train(*job, "stage,depth", output=tmp_path / "model")
    run("strata", "all", photo, "-m", model, "-o", tmp_path / "out", "--write", "json")
    assert {path.suffixes[-2] for path in (tmp_path / "out").iterdir()} == {".depth", ".stage"}
    assert "no task 'dept'" in run("strata-train", *job, "dept", "-o", model, status=2).stderr


def test_all_takes_a_model_of_one_task(photo, tmp_path):
    run("strata", "all", photo, "-m", STORED / "depth-mean.strata", "-o", tmp_path / "out")
    assert tasks_in(files(tmp_path / "out")) == {"depth"}


def notes_only(scenes, folder, notes):
    folder.mkdir()
    for number, path in enumerate(sorted(scenes.glob("*.jpg"))):
        shutil.copy(path, folder)
        (folder / f"{path.stem}.json").write_text(json.dumps(notes(number)))
    return folder


def test_labels_alone_leave_the_network_as_it_was(scenes, tiny_all, tmp_path):
    data = notes_only(scenes, tmp_path / "set", lambda number: {"odd": number % 2})
    model = train("all", data, "--init", tiny_all, "--label", "odd", output=tmp_path / "m.strata")
    assert set(description(model)) & set(TASKS) == {"stage"}
    assert description(model)["stage"]["label"] == "odd"
    assert description(model)["training"]["held_out"] == description(model)["stage"]["training"]["held_out"]


def test_a_single_class_does_not_cost_the_other_tasks(scenes, tiny_all, tmp_path):
    data = notes_only(scenes, tmp_path / "set", lambda number: {"stage": "box", "mean_depth": 2 + number})
    model = train("all", data, "--init", tiny_all, *QUICK, output=tmp_path / "m.strata")
    assert set(description(model)) & set(TASKS) == {"depth", "scale"}


def test_a_folder_named_light_is_no_model_but_a_file_is(photo, tmp_path):
    (tmp_path / "light").mkdir()
    run("strata", "scale", photo, "-m", "light", "-o", "light", cwd=tmp_path)
    shutil.copy(STORED / "depth-mean.strata", tmp_path / "light/light")
    assert (
        "mean"
        == json.loads(run("strata", "info", "light", "--json", cwd=tmp_path / "light").stdout)["method"]
    )
    found = json.loads(run("strata", "info", "light", "--json", cwd=tmp_path).stdout)
    assert {task: found[task]["method"] for task in TASKS} == LIGHT_METHODS


def choice(task, *options, tmp_path, scenes):
    """What a job says before it stops."""
    job = task, scenes, *options, "--time-limit", 0.001, "-o", tmp_path / f"{task}.strata"
    return run("strata-train", *job, status=75).stderr


@pytest.mark.parametrize(
    "task, options, reason",
    [
        ("depth", ["--no-order"], "--no-order means nothing to neural"),
        ("depth", ["--edges", "none", "--steps", 9], "--edges means nothing to neural"),
        ("order", ["--edges", STORED / "edges-cascade.strata"], "--edges names a light detector"),
        ("order", ["--edges", STORED / "order-shipped.strata", "--C", 1], "--edges names a light detector"),
    ],
)
def test_an_option_of_the_light_method_selects_it(scenes, tmp_path, task, options, reason):
    said = choice(task, *options, tmp_path=tmp_path, scenes=scenes)
    assert f"training the light method, {LIGHT_METHODS[task]}, as {reason}" in said
    assert f"{task}, method {LIGHT_METHODS[task]}:" in said


@pytest.mark.parametrize("task", TASKS)
def test_init_alone_selects_neural(scenes, tiny_all, tmp_path, task):
    assert f"{task}, method neural:" in choice(task, "--init", tiny_all, tmp_path=tmp_path, scenes=scenes)


def test_a_frozen_start_needs_more_than_an_encoder(scenes, tiny_encoder, tmp_path):
    job = "depth", scenes, "--frozen", "--init", tiny_encoder, "-o", tmp_path / "m"
    assert "no trained heads" in run("strata-train", *job, status=1).stderr


def test_options_of_both_methods_are_refused(scenes, tmp_path):
    job = "depth", scenes, "--no-order", "--tokens", 50, "-o", tmp_path / "m"
    assert "--no-order is for --method joint, not neural" in run("strata-train", *job, status=2).stderr


def test_training_starts_from_the_shipped_model(shipped_neural, scenes, tmp_path):
    plain = train("stage", scenes, output=tmp_path / "plain")
    named = train("stage", scenes, "--method", "neural", "--init", shipped_neural, output=tmp_path / "named")
    assert plain.read_bytes() == named.read_bytes()
