"""libstrata, as a program that embeds it sees it."""

import re
import shlex
import subprocess

import numpy as np
import pytest
from PIL import Image
from stored_answers import STORED
from support import BUILD, LIGHT_MODEL, ROOT, TASKS, run
from test_install import make

SHIPPED = [ROOT / f"share/{task}.strata" for task in TASKS]


def test_threads_share_every_shipped_model():
    assert run("tests/share_model", *SHIPPED).stdout.split() == TASKS


def test_threads_share_a_model_of_several_tasks(tiny_all):
    assert run("tests/share_model", tiny_all).stdout.split() == ["all"]


def test_the_shipped_neural_model_fits_a_small_stack(shipped_neural):
    survives("stack", [shipped_neural])


def survives(habit, models):
    assert run("tests/host_program", habit, *models).stdout.split() == list(map(str, models))


def test_the_child_of_a_fork_predicts_with_threads_of_its_own(tiny_all):
    survives("fork", [*SHIPPED, tiny_all])


def test_a_host_may_plan_with_fftw_meanwhile():
    survives("fftw", [STORED / "scale-mixture.strata"])


def test_every_method_fits_a_stack_of_128_kb():
    survives("stack", [*SHIPPED, *sorted(STORED.glob("*.strata"))])


def test_a_host_s_decimal_commas_change_no_file(tmp_path, monkeypatch):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "de_DE")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # glibc keeps a copy of LOCPATH
    survives("locale", [*SHIPPED, STORED / "depth-mean.strata"])


def test_the_docs_example_builds_against_the_installed_library(scenes, tmp_path):
    make("install", tmp_path)
    (package,) = tmp_path.rglob("strata.pc")
    prefix = f"--define-variable=prefix={package.parents[2]}"  # private: the loader knows nothing of it
    flags = subprocess.check_output(["pkg-config", prefix, "--cflags", "--libs", package], text=True)
    makefile = (BUILD / "Makefile").read_text()
    compiler = " ".join(re.search(rf"^{name} = (.*)", makefile, re.MULTILINE)[1] for name in ("CC", "CFLAGS"))
    (tmp_path / "example.c").write_text((ROOT / "docs/library.md").read_text().split("```")[1][1:])
    words = f"{compiler} -std=c99 -Wall -Wextra -Werror example.c -o example {flags}"
    subprocess.run(shlex.split(words), cwd=tmp_path, check=True)

    photo = Image.open(sorted(scenes.glob("*.jpg"))[6])
    photo.save(tmp_path / "photo.ppm")
    photo.save(tmp_path / "photo.png")

    def example(model):
        pixels = (tmp_path / "photo.ppm").read_bytes()
        return subprocess.run([tmp_path / "example", model], input=pixels, capture_output=True)

    done = example(next(tmp_path.rglob("depth.strata")))
    run("strata", "depth", tmp_path / "photo.png", *LIGHT_MODEL, "-o", tmp_path, "--write", "npy,glb")
    assert done.stdout == (tmp_path / "photo.pred.depth.glb").read_bytes()
    centre = np.load(tmp_path / "photo.pred.depth.npy")[photo.height // 2, photo.width // 2]
    assert float(done.stderr.split()[0]) == pytest.approx(centre, rel=1e-4)
    failed = example("absent.strata")
    assert failed.returncode == 1 and b"absent.strata" in failed.stderr
