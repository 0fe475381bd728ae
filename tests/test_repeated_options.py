"""An option that is given again adds to the first, or is refused."""

import re

import pytest
from support import ROOT, TASKS, run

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
            for value in (form.split("|")[0], 1, 16, 0.5, 100, "64x48", 0.01, "1,2")
        )
        assert any(f"--{name} takes one value" in answer for answer in answers), name


def test_outputs_add_up(tmp_path):
    run(
        "strata",
        "order",
        ROOT / "docs/example.jpg",
        "--write",
        "dot",
        "--write",
        "json,preview",
        "-o",
        tmp_path,
    )
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".dot", ".png"}
