"""make install and uninstall, under DESTDIR."""

import json
import os
import subprocess

from support import BUILD, environment


def make(target, destination):
    settings = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("MAKE", "MFLAGS", "LD_PRELOAD"))
    }
    subprocess.run(
        ["make", "-C", BUILD, target, f"DESTDIR={destination}"], env=settings, check=True, capture_output=True
    )


def files_under(folder):
    return {path for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


def test_installed_programs_work_when_moved_and_uninstall_leaves_nothing(tmp_path):
    staged = tmp_path / "staged"
    make("install", staged)
    prefix = next(staged.rglob("bin/strata")).parent.parent
    moved = prefix.rename(tmp_path / "moved")
    names = {path.name for path in files_under(moved)}
    assert {"strata.h", "strata.pc", "libstrata.so", "strata.1", "strata-train.1", "installing.md"} <= names
    assert {path.name for path in BUILD.glob("share/*.strata")} <= names
    assert (moved / "share/bash-completion/completions/strata-data").read_text()

    def installed(program, *arguments):
        command = [moved / "bin" / program, *arguments]
        subprocess.run(command, cwd=tmp_path, env=environment(threads=1), check=True, capture_output=True)

    installed("strata-data", "synth", "scenes", "-n", "3", "--size", "64x48", "-o", "set")
    installed("strata-train", "depth", "set", "--method", "mean", "-o", "mean.strata")
    installed("strata", "depth", "set", "-m", "mean.strata", "-o", "out")
    assert len([json.loads(path.read_text()) for path in tmp_path.glob("out/*.depth.json")]) == 3
    for options in (), ("-m", "light"):
        installed("strata", "all", next(tmp_path.glob("set/*.jpg")), *options, "-o", "shipped")

    moved.rename(prefix)
    make("uninstall", staged)
    assert not files_under(staged)
