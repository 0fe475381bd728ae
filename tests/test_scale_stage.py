"""`scale` and `stage` from the command line, on small photographs whose truth is plain to see.

Each is a field of stripes: their direction is the class, their colour and sharpness the kind, and
their period falls with the depth.
"""

import io
import json
import zipfile
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from support import evaluate, light, run, train

ANGLES = {"level": 90, "upright": 0, "rising": 45, "falling": 135}
METHODS = {"scale": ("fisher", "mixture"), "stage": ("fisher", "svm", "knn")}
EVERY_METHOD = [(task, method) for task, methods in METHODS.items() for method in methods]


def write_set(folder, count, seed=0, edit=lambda index, notes: None):
    random = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    y, x = np.mgrid[:96, :96]
    for index in range(count):
        stage, natural, level = list(ANGLES)[index % 4], index // 4 % 2, random.uniform(0, 2)
        angle = np.radians(ANGLES[stage] + random.normal(0, 3))
        wave = np.sin((x * np.cos(angle) + y * np.sin(angle)) * 0.4 * 1.7**level + random.uniform(0, 7))
        grey = 128 + (50 * wave + random.normal(0, 25, wave.shape) if natural else 70 * wave)
        rgb = grey[..., None] * ([0.6, 1, 0.5] if natural else [1, 1, 1])
        Image.fromarray(rgb.clip(0, 255).astype(np.uint8)).save(folder / f"{index:03}.jpg", quality=92)
        notes = {"stage": stage, "kind": ("man-made", "natural")[natural], "mean_depth": 10**level}
        edit(index, notes)
        (folder / f"{index:03}.json").write_text(json.dumps(notes))
    return folder


def answers(task, photos, model, out, *options):
    run("strata", task, photos, "-m", model, "-o", out, *options)
    return [json.loads(path.read_text()) for path in sorted(out.glob(f"*.pred.{task}.json"))]


def truths(folder, field):
    return [json.loads(path.read_text())[field] for path in sorted(folder.glob("*.json"))]


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("unseen"), 24, seed=1)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Every method, with its default sizes, on 70 samples of which one is alone in its class."""
    folder = tmp_path_factory.mktemp("models")
    data = write_set(folder / "data", 70, edit=lambda index, notes: index or notes.update(stage="lone"))
    return {
        (task, method): train(task, data, "--method", method, output=folder / f"{task}-{method}", threads=1)
        for task, method in EVERY_METHOD
    }


@pytest.mark.parametrize("method", METHODS["scale"])
def test_scale_learns_depth_and_kind(models, unseen, method):
    found = evaluate("scale", unseen, "-m", models["scale", method])
    assert found["log10"] < 0.5 * found["baseline"]["log10"]
    assert found["kind_accuracy"] > 0.9
    assert found["within_sigma"] > 0.4


@pytest.mark.parametrize("method", METHODS["stage"])
def test_stage_learns_classes_and_tells_left_from_right(models, unseen, tmp_path, method):
    found = answers("stage", unseen, models["stage", method], tmp_path)
    assert (
        np.mean(
            [answer["stage"] == truth for answer, truth in zip(found, truths(unseen, "stage"), strict=True)]
        )
        > 0.85
    )
    for answer in found:
        scores = answer["scores"]
        assert set(scores) == {*ANGLES, "lone"}
        assert min(scores.values()) >= 0 and sum(scores.values()) == pytest.approx(1, abs=1e-5)
        assert scores[answer["stage"]] == max(scores.values())


@pytest.fixture(scope="module")
def odd_photos(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("odd"), np.random.default_rng(0)
    for shape in ((1, 1, 3), (3, 2, 3), (300, 20, 3), (8, 3000, 3), (50, 50)):
        Image.fromarray(random.integers(0, 256, shape, np.uint8)).save(folder / f"{shape[0]}.png")
    for colour in ("black", "white", "red"):
        Image.new("RGB", (64, 48), colour).save(folder / f"{colour}.png")
    return folder


@pytest.mark.parametrize(("task", "method"), EVERY_METHOD)
def test_odd_photographs_get_finite_answers(models, odd_photos, tmp_path, task, method):
    found = answers(task, odd_photos, models[task, method], tmp_path)
    assert len(found) == 8
    for answer in found:
        if task == "scale":
            assert 0.9 < answer["mean_depth"] < 110 and 0 < answer["sigma"] < 10
        else:
            assert sum(answer["scores"].values()) == pytest.approx(1, abs=1e-5)


def test_object_size_follows_the_pinhole_camera(models, unseen, tmp_path):
    options = "--object-size", 1.8, "--focal", 500
    [answer] = answers("scale", unseen / "000.jpg", models["scale", "fisher"], tmp_path, *options)
    pixels, spread = 500 * 1.8 / answer["mean_depth"], 10 ** answer["sigma"]
    assert answer["object"]["pixels"] == pytest.approx(pixels, rel=1e-5)
    assert answer["object"]["range"] == pytest.approx([pixels / spread, pixels * spread], rel=1e-5)


def score_files(task, guesses, data, folder):
    for index, guess in enumerate(guesses):
        (folder / f"{index:03}.pred.{task}.json").write_text(json.dumps(guess))
    return evaluate(task, data, "--predictions", folder, "--report", folder / "report.html")


def test_scale_figures_follow_their_definitions(unseen, tmp_path):
    sigmas = np.geomspace(0.02, 1, 24)
    errors = np.random.default_rng(3).normal(0, sigmas)
    depths = truths(unseen, "mean_depth") * 10**errors
    guesses = [
        {"mean_depth": depth, "sigma": sigma, "kind": "natural"}
        for depth, sigma in zip(depths, sigmas, strict=True)
    ]
    misses = abs(errors)
    expected = {
        "log10": misses.mean(),
        "within_2x": np.mean(misses < np.log10(2)),
        "within_sigma": np.mean(misses < sigmas),
        "sigma_ratio": misses[16:].mean() / misses[:8].mean(),
        "kind_accuracy": 0.5,
    }
    found = score_files("scale", guesses, unseen, tmp_path)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert "Calibration of sigma" in (tmp_path / "report.html").read_text()


def test_stage_figures_follow_their_definitions(tmp_path):
    data = write_set(tmp_path / "data", 10)
    guesses = [
        "level",
        "level",
        "rising",
        "other",
        "level",
        "upright",
        "falling",
        "level",
        "other",
        "upright",
    ]
    found = score_files("stage", [{"stage": guess} for guess in guesses], data, tmp_path)
    pairs = {(truth, guess): n for truth, row in found["confusion"].items() for guess, n in row.items()}
    assert pairs == Counter(zip(truths(data, "stage"), guesses, strict=True))
    recalls = {"level": 2 / 3, "upright": 2 / 3, "rising": 1 / 2, "falling": 0}
    assert found["recall"] == pytest.approx(recalls)
    assert found["mean_recall"] == pytest.approx(np.mean(list(recalls.values())))
    assert (found["accuracy"], found["chance"], found["majority"]) == (0.5, 0.25, 0.3)
    assert "Confusion" in (tmp_path / "report.html").read_text()


def test_label_learns_any_field_and_reports_what_depth_adds(tmp_path):
    data = write_set(tmp_path / "data", 32, edit=lambda _, notes: notes.update(far=notes["mean_depth"] > 10))
    log = run(
        "strata-train", "stage", data, *light("stage"), "--label", "far", "-o", tmp_path / "model"
    ).stderr
    assert "without the estimated depth" in log
    summary = json.loads(np.load(tmp_path / "model")["model.json"])["training"]["accuracy_across_folds"]
    assert summary["depth_alone"] > 0.7
    assert evaluate("stage", data, "-m", tmp_path / "model")["recall"].keys() == {"true", "false"}


def test_depth_is_fitted_to_rank_within_each_kind(tmp_path):
    levels = []

    def rank(index, notes):
        levels.append(np.log10(notes["mean_depth"]))
        notes["depth_rank"] = 100 * levels[-1] if notes["kind"] == "natural" else 500 + 7 * levels[-1]
        if index >= 8:
            del notes["mean_depth"]

    data = write_set(tmp_path / "data", 20, edit=rank)
    model = train("scale", data, "--method", "mixture", "--signature", "global", output=tmp_path / "model")
    learned = json.loads(np.load(model)["model.json"])["log10_depth"]
    assert learned == pytest.approx(
        {"mean": np.mean(levels), "least": min(levels), "most": max(levels)}, abs=0.005
    )


@pytest.mark.parametrize("with_kind", [0, 16])
def test_samples_without_a_kind_still_count(tmp_path, with_kind):
    def forget(index, notes):
        if index >= with_kind:
            del notes["kind"]
            notes["mean_depth"] = 5000

    data = write_set(tmp_path / "data", 32, edit=forget)
    model = np.load(train("scale", data, "--method", "mixture", output=tmp_path / "model"))
    kinds = json.loads(model["model.json"])["kinds"]
    assert sum(kind["share"] for kind in kinds.values()) == pytest.approx(1)
    assert all(model[f"kinds/{kind}/gaussian/means"][0, -1] > 1.8 for kind in kinds)


@pytest.mark.parametrize(
    ("task", "options", "changes", "status", "message"),
    [
        ("stage", "--method fisher", {"stage": "box"}, 1, "only one class"),
        ("stage", "--method knn", {"stage": "box"}, 1, "only one class"),
        ("stage", "--method fisher --label colour", {}, 1, "--label"),
        ("stage", "--method svm --components 30", {}, 1, "needs at least 31 samples"),
        ("stage", "--method knn --features pyramid --neighbours 9", {}, 1, "--neighbours 9"),
        ("stage", "--features gist", {}, 2, "svm and knn"),
        ("scale", "--method mixture --signature correlations --clusters 5", {}, 1, "--clusters 5"),
        ("scale", "--method mixture --signature global --components 33", {}, 2, "32 values"),
        ("scale", "--method fisher", {"mean_depth": 0}, 1, "mean_depth"),
        ("scale", "--method fisher", {"mean_depth": -3}, 1, "mean_depth"),
        ("scale", "--method mixture", {"mean_depth": None, "depth_rank": 1}, 1, "needs two samples"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, task, options, changes, status, message):
    data = write_set(tmp_path / "data", 6, edit=lambda _, notes: notes.update(changes))
    done = run("strata-train", task, data, *options.split(), "-o", tmp_path / "model", status=status)
    assert message in done.stderr
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("task", "method", "array", "damage"),
    [
        ("scale", "fisher", "scene/vocabulary/spreads", np.zeros_like),
        ("scale", "fisher", "scene/readout/bands", np.negative),
        ("scale", "fisher", "scene/machine/landmarks", lambda values: values[1:]),
        ("scale", "mixture", "kinds/natural/regressions/factors", np.zeros_like),
        ("stage", "fisher", "scene/outline/odd/directions", lambda values: values[1:]),
        ("stage", "svm", "features/directions", lambda values: values[1:]),
        ("stage", "knn", "classifier/labels", lambda values: values + 1),
    ],
)
def test_a_damaged_model_is_refused(models, unseen, tmp_path, task, method, array, damage):
    changed = io.BytesIO()
    np.save(changed, damage(np.load(models[task, method])[array]))
    with zipfile.ZipFile(models[task, method]) as whole, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        for name in whole.namelist():
            bad.writestr(name, changed.getvalue() if name == f"{array}.npy" else whole.read(name))
    done = run("strata", task, unseen / "000.jpg", "-m", tmp_path / "bad", "-o", tmp_path, status=1)
    assert f"{tmp_path / 'bad'}: " in done.stderr
    assert not list(tmp_path.glob("*.pred.*"))
