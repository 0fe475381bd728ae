"""The default depth method, through the programs."""

import io
import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from PIL import Image
from samples import npy, write_set
from support import command, environment, evaluate, light, run, train
from test_depth import hazy_set, predict


def description(model):
    with zipfile.ZipFile(model) as archive:
        return json.loads(archive.read("model.json"))


def test_dense_depth_alone_teaches_a_cue_that_the_mean_cannot_learn(tmp_path):
    fit, test = hazy_set(tmp_path / "fit", 12, 1), hazy_set(tmp_path / "test", 4, 2)
    model = train(
        "depth",
        fit,
        *light("depth"),
        "--steps",
        36,
        "--validate",
        test,
        output=tmp_path / "m.strata",
        threads=1,
    )
    found = evaluate("depth", test, "-m", model, threads=1)
    assert found["log10"] < 0.7 * found["baseline"]["log10"]
    assert found["false_sky"] == 0
    assert not {"edges", "order"} & set(description(model))
    assert description(model)["held_out"]["room_log10"]["solved"] < found["baseline"]["log10"]


def test_masks_bring_in_boundaries_and_order(model_of):
    assert {"scene", "edges", "order", "heads"} <= set(description(model_of("depth")))


def test_samples_without_depth_teach_what_they_have(scenes, model_of, tmp_path):
    mixed = shutil.copytree(scenes, tmp_path / "mixed")
    for path in sorted(mixed.glob("*.depth.npy"))[::2]:
        path.unlink()
    for path in sorted(mixed.glob("*.seg.png"))[::4]:
        path.unlink()
        path.with_suffix("").with_suffix(".json").write_text('{"mean_depth": 30}')
    options = "--edges", model_of("depth"), "--no-order", "--steps", 2
    model = train("depth", mixed, *options, output=tmp_path / "m.strata", threads=1)
    assert description(model)["training"]["samples"] == 14
    assert "edges" in description(model) and "order" not in description(model)


def test_its_options_are_refused_for_other_methods(scenes, tmp_path):
    done = run(
        "strata-train", "depth", scenes, "--method", "mean", "--steps", 5, "-o", tmp_path / "m", status=2
    )
    assert "--steps is for --method neural and joint, not mean" in done.stderr


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (200, 2), (30, 40)])
@pytest.mark.parametrize("level", [0, 255])
def test_flat_and_odd_images_give_positive_depths_and_sigmas(model_of, shape, level, tmp_path):
    Image.fromarray(np.full(shape, level, np.uint8)).save(tmp_path / "a.png")
    output = predict(tmp_path / "a.png", model_of("depth"), tmp_path, "--write", "npy,uncertainty", threads=1)
    depth, sigma = np.load(output("npy")), np.load(output("uncertainty.npy"))
    assert depth.shape == sigma.shape == shape
    assert (depth > 0).all() and np.isfinite(depth).all()
    assert (sigma > 0).all() and np.isfinite(sigma).all()


def test_threads_do_not_change_the_prediction(scenes, model_of, tmp_path):
    photo = min(scenes.glob("*.jpg"))
    one, two = (
        predict(photo, model_of("depth"), tmp_path / str(n), threads=n)("npy").read_bytes() for n in (1, 2)
    )
    assert one == two


def altered(model, name, change, path):
    with zipfile.ZipFile(model) as archive:
        files = {member: archive.read(member) for member in archive.namelist()}
    files[name] = npy(change(np.load(io.BytesIO(files[name]))))
    return write_set(path, files)


def test_a_damaged_network_is_refused_or_gives_depths(scenes, model_of, tmp_path):
    photo, name = min(scenes.glob("*.jpg")), "heads/second/room_sketch/weights.npy"
    short = altered(model_of("depth"), name, lambda weights: weights[:-1], tmp_path / "short.zip")
    assert "room_sketch" in run("strata", "depth", photo, "-m", short, "-o", tmp_path, status=1).stderr
    huge = altered(model_of("depth"), name, lambda weights: weights * np.float32(1e30), tmp_path / "huge.zip")
    assert (np.load(predict(photo, huge, tmp_path, threads=1)("npy")) > 0).all()


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_single_photograph_starts_its_threads_once(scenes, tmp_path):
    words = command("strata", "depth", min(scenes.glob("*.jpg")), "-o", tmp_path)
    settings = environment(threads=3) | {"ASAN_OPTIONS": "detect_leaks=0"}
    trace = ["strace", "-f", "-e", "trace=clone,clone3", "-o", tmp_path / "trace"]
    subprocess.run([*trace, *words], env=settings, check=True)
    assert (tmp_path / "trace").read_text().count("CLONE_THREAD") == 2 + 1  # which awaits Ctrl-C
