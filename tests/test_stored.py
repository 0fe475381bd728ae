"""Models and a data set from the first release still open, and give the same answers.

The files in stored/ are never made again. A new format version adds files of its own beside them.
TASK-shipped.strata is what that release had in share/. all-neural.strata, on the tiny encoder, is the
neural method of every task.
"""

import json

import numpy as np
import pytest
from stored_answers import DATA, STORED, answers, description, unpack_samples
from support import TASKS, evaluate, methods, run

FIGURES = json.loads((STORED / "figures.json").read_text())


def test_every_method_has_a_stored_model():
    assert {f"{task}-{method}" for task in TASKS for method in methods(task)} <= set(FIGURES)


def test_the_stored_data_set_is_whole():
    assert "8 sound samples" in run("strata-data", "check", DATA).stdout


@pytest.mark.parametrize("name", FIGURES)
def test_a_stored_model_scores_as_it_did(name):
    task, method = name.split("-")
    found = evaluate(task, DATA, "-m", STORED / f"{'all-neural' if method == 'neural' else name}.strata")
    # libm and FFTW round differently on other CPUs.
    assert {figure: found[figure] for figure in FIGURES[name]} == pytest.approx(FIGURES[name], rel=0.02)


def test_a_stored_model_is_as_sure_as_it_was(tmp_path):
    run("strata", "scale", DATA, "-m", STORED / "scale-fisher.strata", "-o", tmp_path)
    sigmas = [json.loads(path.read_text())["sigma"] for path in tmp_path.iterdir()]
    assert sum(sigmas) == pytest.approx(4.711, rel=0.02)


@pytest.mark.parametrize("task", ["depth", "order"])
def test_a_stored_model_holds_a_detector_as_default_training_makes_them(task):
    stored = description(STORED / f"{task}-shipped.strata")
    assert stored["version"] == 1 and "edges" in stored


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return unpack_samples(tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="module")
def recorded():
    return {name: array for path in STORED.glob("answers-*.npz") for name, array in np.load(path).items()}


@pytest.mark.parametrize("model", sorted(STORED.glob("*.strata")), ids=lambda path: path.stem)
def test_a_stored_model_answers_as_it_did(model, samples, recorded):
    found = answers(model, samples)
    assert set(found) == {name for name in recorded if name.startswith(f"{model.stem}/")}
    for name, values in found.items():
        assert values.shape == recorded[name].shape, name
        # Other CPUs' rounding may tip a tree's split at a pixel here and there.
        same = np.isclose(values, recorded[name], rtol=1e-3, atol=2e-4)
        assert np.count_nonzero(~same) <= same.size // 200, name
