"""The manual pages and the bash completion, against --help."""

import re
import shutil
import subprocess

import pytest
from support import BUILD, ROOT, run

TASKS = {"order", "edges", "depth", "scale", "stage"}
TOPICS = {
    "strata": TASKS | {"all", "eval", "info"},
    "strata-train": TASKS | {"all"},
    "strata-data": {"synth", "import", "check"},
}


def options_in_help(program, *topic):
    return set(re.findall(r"^  (?:-., |    )(--[\w-]+)", run(program, *topic, "--help").stdout, re.MULTILINE))


def complete(program, *words):
    script = (
        'source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _strata "$1"; echo "${COMPREPLY[@]}"'
    )
    command = ["bash", "-c", script, "bash", ROOT / "share/completion/strata", BUILD / program, *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not done.stderr
    return set(done.stdout.split())


@pytest.mark.parametrize("program", TOPICS)
def test_page_and_completion_have_every_task_and_option(program):
    page = (BUILD / f"{program}.1").read_text().replace("\\-", "-")
    terms = set(re.findall(r"^\.TP\n\\fB(?:-., )?(--[\w-]+)", page, re.MULTILINE))
    options = {topic: options_in_help(program, topic) for topic in TOPICS[program]}
    assert terms == set().union(*options.values())
    assert complete(program, "") == TOPICS[program]
    assert complete(program, min(options), "-") == options[min(options)]


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
@pytest.mark.parametrize("program", TOPICS)
def test_page_is_clean_roff(program):
    done = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbu", BUILD / f"{program}.1"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    headings = re.findall(r"^[A-Z][A-Z ]+$", done.stdout, re.MULTILINE)
    assert headings[:5] == ["NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXAMPLES"]


def test_completion_of_values():
    assert complete("strata", "eval", "") == TASKS
    assert complete("strata", "eval", "depth", "--protocol", "=", "m") == {"make3d-c1", "make3d-c2"}
    assert complete("strata-train", "stage", "--method", "=") >= {"svm", "knn"}
    assert complete("strata-train", "depth", "set.tar", "--method", "ga") == {"gaussian"}
    assert complete("strata-data", "synth", "") == {
        "shapes",
        "scenes",
        "clutter",
        "streets",
        "blocks",
        "flight",
    }
    for before_a_file in (["depth"], ["depth", "-o"], ["depth", "--model"], ["depth", "a.jpg"], ["info"]):
        assert complete("strata", *before_a_file, "") == set()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("depth --scales 2", "--scales is for --method gaussian, laplacian, pointwise and planes, not"),
        ("stage --neighbours 3 --method svm", "--neighbours is for --method knn, not svm"),
        ("stage --neighbours 0 --method knn", "--neighbours: 0 is not from 1 to"),
    ],
)
def test_an_option_belongs_to_its_methods(words, message, tmp_path):
    assert message in run("strata-train", *words.split(), tmp_path, "-o", tmp_path / "m", status=2).stderr


def test_help_names_the_methods_that_take_an_option():
    text = " ".join(run("strata-train", "stage", "--help").stdout.split())
    for entry in "--label=FIELD the field", "--components=N svm and knn: ", "--neighbours=K knn: ":
        assert entry in text


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, *link.partition("#")[::2])
        for page in pages
        for link in re.findall(r"]\(([^) ]+)\)", page.read_text())
    ]
    assert len(links) > 50
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (
            f"{page.name}: {path}#{anchor}"
        )
