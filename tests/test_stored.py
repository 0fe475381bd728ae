"""Models and a data set from the first release still open, and give the same answers.

The files in stored/ are never made again. A new format version adds files of its own beside them.
"""

import json

import pytest
from support import ROOT, TASKS, evaluate, methods, run

STORED = ROOT / "tests/stored"
DATA = STORED / "scenes.tar.zst"
FIGURES = json.loads((STORED / "figures.json").read_text())


def test_every_method_has_a_stored_model():
    assert {f"{task}-{method}" for task in TASKS for method in methods(task)} <= set(FIGURES)


def test_the_stored_data_set_is_whole():
    assert "8 sound samples" in run("strata-data", "check", DATA).stdout


@pytest.mark.parametrize("name", FIGURES)
def test_a_stored_model_scores_as_it_did(name):
    found = evaluate(name.split("-")[0], DATA, "-m", STORED / f"{name}.strata")
    # libm and FFTW round differently on other CPUs.
    assert {figure: found[figure] for figure in FIGURES[name]} == pytest.approx(FIGURES[name], rel=0.02)


def test_a_stored_model_is_as_sure_as_it_was(tmp_path):
    run("strata", "scale", DATA, "-m", STORED / "scale-fisher.strata", "-o", tmp_path)
    sigmas = [json.loads(path.read_text())["sigma"] for path in tmp_path.iterdir()]
    assert sum(sigmas) == pytest.approx(4.711, rel=0.02)
