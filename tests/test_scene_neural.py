"""`neural` for `scale` and `stage`, on the tiny encoder and the stripes of test_scale_stage.py."""

import json

import numpy as np
import pytest
from support import evaluate, train
from test_scale_stage import answers, truths, write_set


def noisy_depths(seed):
    """Depth goes with the kind, and the natural ones are four times as uncertain."""
    random = np.random.default_rng(seed)

    def edit(index, notes):
        natural = notes["kind"] == "natural"
        notes["mean_depth"] = 10 ** random.normal(*((2, 0.4) if natural else (0.5, 0.1)))
        notes["guess"] = natural != (random.random() < 0.25)

    return edit


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("seen"), 200, 0, noisy_depths(0))


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("unseen"), 200, 1, noisy_depths(1))


@pytest.fixture(scope="module")
def scale(seen, tiny_model, tmp_path_factory):
    return train("scale", seen, "--init", tiny_model, output=tmp_path_factory.mktemp("scale") / "model")


def test_scale_learns_depth_kind_and_a_calibrated_sigma(scale, unseen):
    found = evaluate("scale", unseen, "-m", scale)
    assert found["log10"] < 0.4 * found["baseline"]["log10"] and found["kind_accuracy"] > 0.95
    assert 0.55 < found["within_sigma"] < 0.82 and found["sigma_ratio"] > 2


def test_the_network_stays_as_it_was(scale, tiny_model):
    before, after = np.load(tiny_model), np.load(scale)
    names = [name for name in before if name.startswith(("encoder/", "heads/"))]
    assert names and all(np.array_equal(before[name], after[name]) for name in names)


def test_mean_depth_goes_with_the_focal_length(scale, unseen, tmp_path):
    def answer(*options):
        return answers("scale", unseen / "004.jpg", scale, tmp_path, "--object-size", 2, *options)[0]

    guessed = answer()
    zoomed = answer("--focal", 50 * guessed["camera"]["fx"])
    assert (guessed["camera"]["source"], zoomed["camera"]["source"]) == ("estimated", "option")
    assert zoomed["mean_depth"] == pytest.approx(50 * guessed["mean_depth"], rel=1e-4)
    assert zoomed["object"]["pixels"] == pytest.approx(guessed["object"]["pixels"], rel=1e-4)


def test_points_teach_scale_unless_they_are_relative(tiny_model, tmp_path):
    def edit(index, notes):
        del notes["mean_depth"]
        notes["points"] = [[5, 5, None], [20, 30, 2], [70, 60, 32]]
        if index % 2:
            notes.update(points=[[5, 5, 900], [9, 9, 700]], mean_depth=500, relative=True)

    model = train(
        "scale", write_set(tmp_path / "data", 12, edit=edit), "--init", tiny_model, output=tmp_path / "m"
    )
    learned = json.loads(np.load(model)["model.json"])["log10_depth"]
    assert learned == pytest.approx(dict.fromkeys(learned, np.log10(8)), abs=0.002)


def test_a_label_s_probabilities_are_calibrated_and_a_sweep_describes_once(
    seen, unseen, tiny_model, tmp_path
):
    def fit(label):
        options = "--init", tiny_model, "--label", label, "--cache", tmp_path / "cache"
        model = train("stage", seen, *options, output=tmp_path / label)
        return answers("stage", unseen, model, tmp_path / "out"), truths(unseen, label)

    def cached():
        return sum(path.stat().st_size for path in (tmp_path / "cache").rglob("*"))

    found, truth = fit("kind")
    assert np.mean([answer["scores"][kind] for answer, kind in zip(found, truth, strict=True)]) > 0.9
    first = cached()
    found, truth = fit("guess")
    assert cached() < 1.3 * first
    right = np.mean(
        [answer["stage"] == json.dumps(guess) for answer, guess in zip(found, truth, strict=True)]
    )
    sure = np.mean([max(answer["scores"].values()) for answer in found])
    assert right > 0.65 and sure == pytest.approx(right, abs=0.08)


@pytest.mark.parametrize("task", ["scale", "stage"])
def test_an_encoder_s_folder_will_do(seen, unseen, tiny_encoder, tmp_path, task):
    options = ("--label", "kind") if task == "stage" else ()
    model = train(task, seen, "--init", tiny_encoder, *options, output=tmp_path / "model")
    assert evaluate(task, unseen, "-m", model)["accuracy" if task == "stage" else "kind_accuracy"] > 0.95
