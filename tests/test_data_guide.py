"""Runs the commands of docs/data.md's walk, as they stand there."""

import os
import re
import subprocess

import numpy as np
from samples import encoded, picture, write_set
from support import ROOT, environment, programs_beside, run


def test_from_captures_to_a_scored_model(tiny_all, tmp_path_factory, tmp_path):
    programs = tmp_path_factory.mktemp("programs")
    programs_beside(programs, tiny_all)  # which is quicker to fine-tune than the shipped model
    floor = np.linspace(4000, 1000, 48)[:, None] * np.ones(64)
    for number, place in enumerate(["kitchen", "hall", "stairs", "office"]):
        for frame in range(1, 4):
            files = {
                f"rgb/{frame:04}.jpg": encoded(picture(10 * number + frame, 64, 48), "JPEG"),
                f"depth/{frame:04}.png": encoded((floor + 50 * frame).astype(np.uint16)),
            }
            write_set(tmp_path / "captures" / place, files)
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/data.md").read_text(), re.DOTALL))
    settings = environment(ranks=2, threads=1)
    settings |= {"PATH": f"{programs}:{os.environ['PATH']}", "OMPI_MCA_rmaps_base_oversubscribe": "1"}
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=tmp_path,
        env=settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "train: 9 sound samples" in done.stdout and "test.tar: 3 sound samples" in done.stdout
    assert "0 faults, 0 warnings" in done.stdout and "delta1" in done.stdout

    # A random encoder hardly tells these frames from the replayed scenes, so it learns only roughly.
    run("strata", "depth", tmp_path / "office/rgb/0001.jpg", "-m", tiny_all, "-o", tmp_path / "before")
    before, after = (
        np.median(abs(np.log(np.load(tmp_path / name / "0001.pred.depth.npy") * 1000 / floor)))
        for name in ("before", "out")
    )
    assert after < 0.75 * before
