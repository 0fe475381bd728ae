"""`depth --method neural`, on a tiny random encoder."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from samples import encoded, npy, picture, write_set
from support import evaluate, run, synth, train
from tiny_encoder import QUICK


@pytest.fixture
def fit(tiny_encoder, tmp_path):
    """fit(data, *options) trains m.strata, and returns what the job said."""

    def fitted(data, *options, init=tiny_encoder, **settings):
        words = "depth", data, "--method", "neural", "--init", init, *options, "-o", tmp_path / "m.strata"
        return run("strata-train", *words, **settings).stderr

    return fitted


def predict(photo, model, folder, *options, **settings):
    run(
        "strata",
        "depth",
        photo,
        "-m",
        model,
        "-o",
        folder,
        "--write",
        "npy,json,uncertainty",
        *options,
        **settings,
    )
    stem = folder / f"{photo.stem}.pred.depth"
    return np.load(f"{stem}.npy"), json.loads(stem.with_suffix(".depth.json").read_text())


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(picture(1, 90, 60)).save(tmp_path / "a.png")
    return tmp_path / "a.png"


def held_out_scores(said):
    return [tuple(map(float, pair)) for pair in re.findall(r"log10 ([\d.]+) \(at the start ([\d.]+)", said)]


# Red pictures are near and blue ones far, with a floor that recedes and a white sky above.
HEIGHT, WIDTH, SKY_ROWS = 48, 64, 12


def toy_scene(seed):
    random = np.random.default_rng(seed)
    blue = random.uniform()
    depth = 2 * 4**blue * np.linspace(2, 1, HEIGHT)[:, None] * np.ones(WIDTH)
    shade = np.linspace(0.4, 1, HEIGHT)[:, None, None]
    rgb = np.array([230 * (1 - blue), 60, 230 * blue]) * shade + random.normal(0, 4, (HEIGHT, WIDTH, 3))
    rgb[:SKY_ROWS], depth[:SKY_ROWS] = 250, np.inf
    return rgb.clip(0, 255).astype(np.uint8), depth.astype("f4")


def toy_set(path, truth, seeds=range(24), unit=1):
    files = {}
    for seed in seeds:
        rgb, depth = toy_scene(seed)
        depth, random = depth * unit, np.random.default_rng(seed)
        notes = {"fx": 60, "fy": 60, "depth_unit": "m"}
        if truth in ("map", "sparse", "relative"):
            known = random.uniform(size=depth.shape) < (0.06 if truth == "sparse" else 1)
            factor = 10 ** random.uniform(-1, 1) if truth == "relative" else 1
            files[f"{seed}.depth.npy"] = npy(np.where(known, depth * factor, 0).astype("f4"))
            notes["relative"] = truth == "relative"
        elif truth == "points":
            places = random.integers(0, [WIDTH, HEIGHT], (14, 2)).tolist()
            points = [[x, y, None if y < SKY_ROWS else float(depth[y, x])] for x, y in places]
            notes = {"points": points, "view_degrees": 30}
        elif truth == "mean":
            files[f"{seed}.seg.png"] = encoded(np.isinf(depth).astype(np.uint8))
            notes |= {"mean_depth": float(np.exp(np.log(depth[SKY_ROWS:]).mean())), "sky": [1]}
        files |= {f"{seed}.png": encoded(rgb), f"{seed}.json": notes}
    return write_set(path, files)


@pytest.mark.parametrize("truth", ["map", "sparse", "relative", "points", "mean"])
def test_it_learns_from_each_kind_of_truth(fit, tmp_path, truth):
    fit(toy_set(tmp_path / "set", truth), "--tokens", 16, "--steps", 120, "--batch", 3)
    rgb, depth = toy_scene(99)
    Image.fromarray(rgb).save(tmp_path / "a.png")
    found, answer = predict(tmp_path / "a.png", tmp_path / "m.strata", tmp_path / "out")
    inside = slice(SKY_ROWS + 4, None)
    errors = np.log(found[inside] / depth[inside])
    if truth != "mean":
        assert np.std(errors) < 0.09, "a flat map has 0.16"
    if truth in ("points", "mean"):
        assert np.isinf(found[: SKY_ROWS - 4]).all()
    if truth != "relative":
        figures = evaluate(
            "depth",
            toy_set(tmp_path / "test", "map", range(50, 58)),
            "-m",
            tmp_path / "m.strata",
            "--focal",
            answer["camera"]["fx"],
        )
        assert figures["log10"] < (0.1 if truth == "mean" else 0.08), "the mean depth has 0.15"
    view = 2 * np.degrees(np.arctan(WIDTH / 2 / answer["camera"]["fx"]))
    assert view == pytest.approx(30 if truth == "points" else 56, rel=0.25)


def test_it_learns_at_a_microscope_s_scale_with_sigma_to_match(fit, tmp_path):
    data = toy_set(tmp_path / "set", "map", range(60), 1e-3)
    said = fit(data, "--tokens", 16, "--steps", 250, "--batch", 3, "--seed", 2)
    scores = held_out_scores(said)
    assert len(scores) > 3 and scores[-1][0] < scores[-1][1] / 2
    figures = evaluate(
        "depth", toy_set(tmp_path / "test", "map", range(70, 100), 1e-3), "-m", tmp_path / "m.strata"
    )
    assert figures["log10"] < 0.08 and 0.5 < figures["within_sigma"] < 0.85


def test_a_focal_length_sets_the_scale_and_an_unknown_one_is_estimated(photo, tiny_model, tmp_path):
    guessed, answer = predict(photo, tiny_model, tmp_path / "guessed")
    assert answer["camera"]["source"] == "estimated" and answer["method"] == "neural"
    told, answer = predict(photo, tiny_model, tmp_path / "told", "--focal", 3 * answer["camera"]["fx"])
    assert answer["camera"]["source"] == "option"
    solid = np.isfinite(guessed)
    assert np.log(told[solid] / guessed[solid]).mean() == pytest.approx(np.log(3), abs=0.05)
    assert np.log(told[solid]).std() < np.log(guessed[solid]).std(), "a longer lens flattens"
    wide, _ = predict(photo, tiny_model, tmp_path / "wide", "--focal", answer["camera"]["fx"] / 6)
    assert wide == pytest.approx(guessed / 2, rel=1e-3)


def test_an_anchor_and_every_output_work(photo, tiny_model, tmp_path):
    depth, _ = predict(photo, tiny_model, tmp_path, "--anchor", "40,50,123", "--write", "png,preview,ply,glb")
    assert depth[50, 40] == pytest.approx(123, rel=0.02)
    sigma = np.load(tmp_path / "a.pred.depth.uncertainty.npy")
    assert sigma.shape == depth.shape and (sigma > 0).all()
    assert all(
        (tmp_path / f"a.pred.depth.{suffix}").stat().st_size
        for suffix in ("png", "preview.png", "ply", "glb")
    )


@pytest.mark.parametrize("width, height", [(1, 1), (2, 700), (3000, 1), (33, 47)])
def test_a_photograph_of_any_shape_has_a_depth(tiny_model, tmp_path, width, height):
    Image.fromarray(picture(2, width, height)).save(tmp_path / "a.png")
    depth, _ = predict(tmp_path / "a.png", tiny_model, tmp_path / "out")
    assert depth.shape == (height, width) and (depth > 0).all()


def test_tokens_change_the_answer_and_threads_do_not(photo, tiny_model, tmp_path):
    maps = [predict(photo, tiny_model, tmp_path / str(n), "--tokens", 400, threads=n)[0] for n in (1, 2, 5)]
    assert all(np.array_equal(maps[0], other) for other in maps)
    assert not np.array_equal(maps[0], predict(photo, tiny_model, tmp_path / "usual")[0])
    message = run(
        "strata", "depth", photo, "-m", tiny_model, "-o", tmp_path, "--tokens", 5000, status=2
    ).stderr
    assert "--tokens" in message and "4096" in message


@pytest.mark.parametrize("ranks, threads", [(None, 3), (2, 2), (5, 1)])
def test_a_batch_of_several_rounds_has_the_same_bytes_however_it_is_spread(
    fit, scenes, model_of, tiny_encoder, tmp_path, ranks, threads
):
    options = "--tokens", 16, "--steps", 2, "--batch", 19
    fit(scenes, *options, ranks=ranks, threads=threads)
    expected = model_of("depth", "--method", "neural", "--init", tiny_encoder, *options)
    assert (tmp_path / "m.strata").read_bytes() == expected.read_bytes()


def test_a_model_goes_on_from_where_it_was_and_never_gets_worse(fit, tmp_path):
    data = toy_set(tmp_path / "set", "map")
    first = held_out_scores(fit(data, "--tokens", 16, "--steps", 40, "--batch", 3))[-1][0]
    start = shutil.move(tmp_path / "m.strata", tmp_path / "start.strata")
    said = fit(data, "--steps", 3, "--rate", 2, init=start)
    assert held_out_scores(said)[-1][1] == pytest.approx(first, abs=0.003)
    assert "keeps the weights that it started with" in said
    before, after = (
        evaluate("depth", data, "-m", model)["log10"] for model in (start, tmp_path / "m.strata")
    )
    assert after == pytest.approx(before, abs=0.003)


@pytest.fixture
def adapt_to_close_ups(fit, tiny_model, tmp_path):
    """adapt(photos, *words): how far ln(depth) moved on the close-ups and on the photos; what was said."""
    near = toy_set(tmp_path / "near", "map", range(8), 0.01)
    held_out = toy_set(tmp_path / "held-out", "map", range(8, 11), 0.01)

    def change(photos):
        maps = []
        for model in tiny_model, tmp_path / "m.strata":
            out = tmp_path / f"{photos.name}-{model.stem}"
            run("strata", "depth", photos, "-m", model, "-o", out, "--write", "npy")
            maps.append(np.log([np.load(path).clip(max=1e3) for path in sorted(out.iterdir())]))
        return np.median(abs(maps[1] - maps[0]))

    def adapt(photos, *words):
        said = fit(near, *words, "--validate", held_out, "--steps", 120, "--batch", 3, init=tiny_model)
        assert "keeps the weights" not in said
        return change(held_out), change(photos), said

    return adapt


def test_a_small_set_moves_other_kinds_of_scene_less_than_its_own(adapt_to_close_ups, scenes):
    learned, forgotten, _ = adapt_to_close_ups(scenes)
    assert forgotten < 0.6 * learned


def test_rehearsing_keeps_the_answers_for_other_photographs(adapt_to_close_ups, fit, tiny_encoder, tmp_path):
    files = {f"upturned-{seed}.png": encoded(toy_scene(seed)[0][::-1]) for seed in range(20, 28)}
    photos = write_set(tmp_path / "photos", files)
    _, usual, said = adapt_to_close_ups(photos, photos)
    assert "8 samples to train on" in said
    _, rehearsed, said = adapt_to_close_ups(photos, photos, "--rehearse")
    assert "16 samples to train on" in said and rehearsed < usual / 2
    assert "no answers for --rehearse" in fit(photos, "--rehearse", init=tiny_encoder, status=2)


@pytest.fixture(scope="module")
def teacher(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    options = "--init", tiny_encoder, "--tokens", 16, "--steps", 250, "--batch", 3
    return train("depth", toy_set(folder / "set", "map"), *options, output=folder / "m.strata")


@pytest.mark.parametrize("truth, unit", [("none", 1), ("mean", 5), ("points", 5)])
def test_a_teacher_gives_the_shape_and_the_truth_gives_the_scale(fit, teacher, tmp_path, truth, unit):
    data = toy_set(tmp_path / "set", truth, unit=unit)
    fit(data, "--teacher", teacher, "--tokens", 16, "--steps", 250, "--batch", 3)
    unseen = toy_set(tmp_path / "unseen", "map", range(100, 110), unit)
    found = evaluate(
        "depth", unseen, "-m", tmp_path / "m.strata", *(("--fov", 30) if truth == "points" else ())
    )
    assert found["log10"] < 0.11 and found["delta1_aligned"] > 0.9, "the mean depth has 0.15"


def test_a_teacher_must_be_a_neural_model_of_depth(fit, scenes, model_of, tiny_model):
    mean = model_of("depth", "--method", "mean")
    assert f"{mean}: is not a neural model" in fit(scenes, *QUICK, "--teacher", mean, status=1)
    stage = model_of("stage", "--init", tiny_model)
    assert f"{stage}: was not trained for depth" in fit(scenes, *QUICK, "--teacher", stage, status=1)


def test_a_loss_that_diverges_leaves_no_model(fit, scenes, tmp_path):
    assert "the loss diverged" in fit(scenes, *QUICK, "--rate", 1000, status=1)
    assert not (tmp_path / "m.strata").exists()


def test_a_point_outside_the_photograph_leaves_no_model(fit, tmp_path):
    data = write_set(tmp_path / "set", {"a.png": encoded(picture()), "a.json": {"points": [[3, 900, 2.0]]}})
    said = fit(data, *QUICK, status=1)
    assert "a.json" in said and "outside" in said and not (tmp_path / "m.strata").exists()


def test_a_start_that_is_not_neural_is_refused(fit, scenes, model_of):
    mean = model_of("depth", "--method", "mean")
    assert f"{mean}: is not a neural model" in fit(scenes, *QUICK, init=mean, status=1)


def test_the_batch_and_the_rate_grow_with_the_set(tiny_encoder, tmp_path):
    plans = []
    for count in (10, 6200):
        files = {f"{i}.png": encoded(np.uint8([[[i % 256, i // 256, 99]]])) for i in range(count)}
        data = write_set(
            tmp_path / f"{count}.tar", files | {f"{i}.json": {"mean_depth": 2} for i in range(count)}
        )
        options = "--method", "neural", "--init", tiny_encoder, "--tokens", 16, "--steps", 1
        with np.load(train("depth", data, *options, output=tmp_path / f"{count}.strata")) as model:
            plans.append(json.loads(model["model.json"])["training"])
    assert [plan["batch"] for plan in plans] == [4, 16]
    assert plans[1]["rate"] == pytest.approx(2 * plans[0]["rate"])


def test_generated_close_ups_are_near_and_full_of_jumps(tmp_path):
    folder = synth("clutter", 6, 1, tmp_path / "set", "--size", "96x72")
    maps = [np.load(path) for path in folder.glob("*.depth.npy")]
    assert len(maps) == 6 and all(0.2 < np.median(depth) < 4 for depth in maps)
    assert np.mean([abs(np.diff(np.log(depth))) > 0.1 for depth in maps]) > 0.01
    synth("clutter", 2, 2, folder, "--size", "96x72", "--force")
    assert "2 sound samples" in run("strata-data", "check", folder).stdout
