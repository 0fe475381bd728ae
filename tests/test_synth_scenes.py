"""Generated scenes, checked against the geometry that their own notes state."""

import json

import numpy as np
import pytest
from PIL import Image
from support import run, synth


def samples(folder):
    for path in sorted(folder.glob("*.json")):
        segments = np.array(Image.open(path.with_suffix(".seg.png")))
        yield json.loads(path.read_text()), np.load(path.with_suffix(".depth.npy")), segments


def test_every_stage_appears_from_a_room_to_a_landscape(scenes):
    notes = [sample[0] for sample in samples(scenes)]
    assert len({note["stage"] for note in notes}) == 12
    assert {note["kind"] for note in notes} == {"man-made", "natural"}
    depths = [note["mean_depth"] for note in notes]
    assert min(depths) < 4 and max(depths) > 40
    run("strata-data", "check", scenes)


def test_the_sky_and_the_mean_depth_agree_with_the_depth_map(scenes):
    for notes, depth, segments in samples(scenes):
        sky = np.isin(segments, notes["sky"])
        assert np.array_equal(sky, np.isinf(depth))
        assert np.exp(np.log(depth[~sky]).mean()) == pytest.approx(notes["mean_depth"], rel=1e-4)


def test_the_ground_is_a_plane_that_vanishes_at_the_horizon(scenes):
    checked = 0
    for notes, depth, segments in samples(scenes):
        for ground in notes["ground"]:
            rows, columns = np.nonzero(segments == ground)
            heights = depth[rows, columns] * (rows - notes["horizon"]) / notes["fy"]
            if len(rows) > 200:  # a pavement's kerb is not level
                assert np.mean(np.isclose(heights, np.median(heights), rtol=1e-3)) > 0.8
                checked += 1
    assert checked >= 8


def test_the_files_depend_on_the_seed_and_not_on_the_threads(tmp_path):
    def files(seed, threads):
        folder = tmp_path / f"{seed}-{threads}"
        run(
            "strata-data",
            "synth",
            "scenes",
            "-n",
            3,
            "--seed",
            seed,
            "--size",
            "48x64",
            "-o",
            folder,
            threads=threads,
        )
        return [path.read_bytes() for path in sorted(folder.iterdir())]

    assert files(1, 1) == files(1, 2) != files(2, 1)


@pytest.mark.parametrize("width, height", [(200, 32), (32, 200)])
def test_panoramas_and_portraits_are_sound(width, height, tmp_path):
    folder = synth("scenes", 12, 5, tmp_path / "set", "--size", f"{width}x{height}")
    run("strata-data", "check", folder)
    assert all(depth.shape == (height, width) and (depth > 0).all() for _, depth, _ in samples(folder))


@pytest.mark.parametrize(("kind", "nearest", "farthest"), [("streets", 5, 40), ("blocks", 1.2, 8)])
def test_streets_and_bare_rooms_are_seen_from_a_person_s_height(kind, nearest, farthest, tmp_path):
    folder, heights = synth(kind, 8, 1, tmp_path / "set", "--size", "128x72"), []
    for notes, depth, segments in samples(folder):
        assert nearest < notes["mean_depth"] < farthest
        rows, columns = np.nonzero(np.isin(segments, notes["ground"]))
        heights += list(depth[rows, columns] * (rows - notes["horizon"]) / notes["fy"])
    assert len(heights) > 1000 and 1 < min(heights) < max(heights) < 2.3
    synth(kind, 1, 2, folder, "--size", "32x32", "--force")
