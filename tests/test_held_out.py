"""What is held out is never fitted, and something always is."""

import json
import shutil

import pytest
from PIL import Image
from support import run, synth

GLOBAL = ("order", "--method", "global", "--edges", "none", "--C", 1)


def set_scenes(folder, scene_of):
    for number, path in enumerate(sorted(folder.glob("*.json"))):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"scene": scene_of(number)}))


def renamed_copy(source, target, name_of):
    """The same pictures under other keys, in files of other bytes."""
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        key, _, suffix = path.name.partition(".")
        copy = shutil.copy(path, target / f"{name_of(int(key[-6:]))}.{suffix}")
        if suffix == "png":
            Image.open(path).save(copy, compress_level=0)
    return target


def trained(tmp_path, *data, **options):
    said = run("strata-train", *GLOBAL, *data, "-o", tmp_path / "m", **options).stderr
    return said, (tmp_path / "m").read_bytes()


@pytest.mark.parametrize("ranks", [None, 3])
def test_validating_on_a_training_photograph_is_an_error(shapes, tmp_path, ranks):
    data = shutil.copytree(shapes, tmp_path / "set")
    inner = synth("shapes", 3, 9, data / "val", "--size", "160x120")
    copy = renamed_copy(inner, tmp_path / "copy", lambda number: f"x{number}")
    for held_out in inner, copy:
        job = *GLOBAL, data, "--validate", held_out, "-o", tmp_path / "m"
        said = run("strata-train", *job, status=1, ranks=ranks).stderr
        assert (
            f"{held_out}: " in said
            and f"same photograph as {data}: val/shapes-9" in said
            and "(3 such" in said
        )


def test_copies_of_a_photograph_share_its_fold(shapes, tmp_path):
    """Two photographs, each twice, are two scenes: so the score is that of the one held out."""
    data = synth("scenes", 2, 2, tmp_path / "set", "--size", "48x36")

    def score(*sets):
        run("strata-train", "depth", "--method", "gaussian", "--scales", 1, *sets, "-o", tmp_path / "m")
        model = json.loads(run("strata", "info", tmp_path / "m", "--json").stdout)
        return model["training"]["held_out"]["value"]

    assert score(data, data) == pytest.approx(score(data), rel=0.01)
    copy = renamed_copy(shapes, tmp_path / "copy", lambda number: f"x{number}")
    assert trained(tmp_path, shapes, copy)[1] == trained(tmp_path, shapes, copy, ranks=3, threads=1)[1]


def test_scenes_that_share_photographs_are_one(shapes, tmp_path):
    first = shutil.copytree(shapes, tmp_path / "first")
    second = renamed_copy(shapes, tmp_path / "second", lambda number: f"x{number}")
    set_scenes(first, lambda number: f"a{number // 2}")
    for number in range(12):
        path = second / f"x{number}.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"scene": f"b{(number + 1) // 2}"}))
    assert "one scene" not in trained(tmp_path, first)[0]
    assert "the last 3, from shapes-1-000009 on" in trained(tmp_path, first, second, ranks=2, threads=1)[0]


def test_a_lone_scene_holds_out_its_last_frames(shapes, tmp_path):
    data = renamed_copy(shapes, tmp_path / "set", lambda number: f"frame{number}")
    set_scenes(data, lambda number: "kitchen")
    said, model = trained(tmp_path, data)
    assert "the last 3, from frame9 on" in said and "\nheld-out " in said
    assert trained(tmp_path, data, ranks=3, threads=1)[1] == model
