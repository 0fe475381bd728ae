"""Training, running and scoring the published depth methods, through the programs."""

import functools
import json

import numpy as np
import pytest
from PIL import Image
from samples import read_sample
from support import ROOT, evaluate, run, train

METHODS = ["gaussian", "laplacian", "pointwise", "planes"]
SHAPES = [(48, 64), (64, 48), (40, 40)]


def write_sample(folder, key, rgb, depth=None, segments=None, **notes):
    folder.mkdir(exist_ok=True)
    Image.fromarray(np.uint8(rgb)).save(folder / f"{key}.png")
    if depth is not None:
        notes["depth_unit"] = "m"  # which the shipped model could not tell from such pictures
        np.save(folder / f"{key}.depth.npy", np.float32(depth))
    (folder / f"{key}.json").write_text(json.dumps(notes))
    if segments is not None:
        Image.fromarray(np.uint8(segments)).save(folder / f"{key}.seg.png")
    return folder


def hazy_set(folder, count, seed, unit=1):
    """Boxes in front of a wall, paler with distance, in frames of mixed shapes, with holes in the depth."""
    random = np.random.default_rng(seed)
    for index in range(count):
        shape = SHAPES[index % len(SHAPES)]
        depth = np.full(shape, random.uniform(5, 9))
        for top, left in random.integers(0, 30, (3, 2)):
            depth[top : top + 24, left : left + 20] = random.uniform(1.5, 5)
        rgb = 24 * depth[..., None] + random.normal(0, 2, (*shape, 3)) + 12
        depth[random.random(shape) < 0.2] = np.nan
        depth[:3] = 0
        write_sample(folder, f"s{index}", rgb, unit * depth, fx=max(shape), fy=max(shape))
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("depth")
    hazy_set(home / "fit", 12, 1)
    hazy_set(home / "test", 3, 2)
    return home


@functools.cache
def model(home, method, *options):
    options = options or (() if method in ("mean", "gaussian") else ("--scales", "1", "--no-column"))
    return train(
        "depth", home / "fit", "--method", method, *options, output=home / f"{method}{len(options)}.strata"
    )


def predict(photo, model_path, out, *options, **settings):
    run("strata", "depth", photo, "-m", model_path, "-o", out, *options, **settings)
    return lambda suffix, key=photo.stem: out / f"{key}.pred.depth.{suffix}"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_a_cue_that_the_mean_cannot(home, method):
    found = evaluate("depth", home / "test", "-m", model(home, method))
    assert found["baseline"]["log10"] == evaluate("depth", home / "test", "-m", model(home, "mean"))["log10"]
    assert found["log10"] < found["baseline"]["log10"] / 2
    assert 0.4 < found["within_sigma"] < 0.95


@pytest.mark.parametrize("method", METHODS)
def test_flat_and_odd_images_give_finite_positive_depths(home, method, tmp_path):
    shapes = {"dot": (1, 1), "row": (1, 300), "pole": (200, 2), "flat": (30, 40)}
    for key, shape in shapes.items():
        write_sample(tmp_path / "in", key, np.full((*shape, 3), 255 * (key == "flat")))
    written = predict(tmp_path / "in", model(home, method), tmp_path, "--anchor", "0,0,2")
    for key, shape in shapes.items():
        depth = np.load(written("npy", key))
        assert depth.shape == shape and np.isfinite(depth).all() and (depth > 0).all()


@pytest.mark.parametrize("method", ["mean", *METHODS])
def test_anchors_are_met_and_lessen_sigma(home, method, tmp_path):
    photo, wanted = home / "test/s0.png", ("--write", "npy,uncertainty")
    free = predict(photo, model(home, method), tmp_path / "free", *wanted)
    held = predict(
        photo, model(home, method), tmp_path, *wanted, "--anchor", "58,40,20", "--anchor", "5,44,15"
    )
    assert np.load(held("npy"))[[40, 44], [58, 5]] == pytest.approx([20, 15], rel=0.03)
    assert np.load(held("uncertainty.npy"))[40, 58] < np.load(free("uncertainty.npy"))[40, 58] / 2


@pytest.mark.parametrize("method", ["mean", "gaussian", "planes", "shipped"])
@pytest.mark.parametrize("factor", [0.02, 1.3, 300])
def test_one_anchor_multiplies_the_map_and_the_units_of_several_do_not_matter(home, method, factor, tmp_path):
    chosen = ROOT / "tests/stored/depth-shipped.strata" if method == "shipped" else model(home, method)

    def depth(*anchors):
        options = (f"--anchor={x},{y},{metres}" for x, y, metres in anchors)
        return np.load(predict(home / "test/s0.png", chosen, tmp_path, *options)("npy"))

    free = depth()
    np.testing.assert_allclose(depth((30, 33, factor * free[33, 30])), factor * free, rtol=1e-3)
    several = np.array([(58, 40, 6), (5, 44, 4), (30, 33, 5)])
    np.testing.assert_allclose(depth(*several * (1, 1, factor)), factor * depth(*several), rtol=1e-3)


def test_an_anchor_outside_the_photograph_is_refused(home, tmp_path):
    arguments = home / "test/s0.png", "-m", model(home, "mean"), "-o", tmp_path, "--anchor", "64,5,2"
    assert "outside the 64x48" in run("strata", "depth", *arguments, status=1).stderr


def test_the_written_planes_give_the_written_depths(home, tmp_path):
    written = predict(home / "test/s1.png", model(home, "planes"), tmp_path, "--fov", "80")
    camera, planes = (
        json.loads(written("json").read_text())["camera"],
        json.loads(written("planes.json").read_text()),
    )
    ids = np.array(Image.open(written("seg.png")))
    y, x = np.indices(ids.shape)
    rays = np.dstack(
        [(x - camera["cx"]) / camera["fx"], (y - camera["cy"]) / camera["fy"], np.ones(ids.shape)]
    )
    points = rays * np.load(written("npy"))[..., None]
    alpha, normal, distance = (
        np.array([plane[field] for plane in planes["planes"]])[ids]
        for field in ("alpha", "normal", "distance")
    )
    np.testing.assert_allclose((alpha * points).sum(2), 1, atol=1e-3)
    np.testing.assert_allclose((normal * points).sum(2), -distance, rtol=1e-3)


def test_options_change_the_model_and_are_refused_where_they_mean_nothing(home):
    options = "--scales", "2", "--powers", "1", "--no-neighbours", "--no-smoothness"
    with np.load(model(home, "gaussian")) as full, np.load(model(home, "gaussian", *options)) as small:
        assert full["depth_weights"].shape == (30, 647) and full["links/spread_weights"].shape == (3, 30, 171)
        assert full["spread_weights"].min() >= 0 and full["links/spread_weights"].min() >= 0
        assert small["depth_weights"].shape == (30, (2 + 4) * 17 + 1) and "links/spread_weights" not in small
    arguments = home / "fit", "--method", "gaussian", "--no-coplanarity", "-o", home / "no.strata"
    assert "pointwise and planes" in run("strata-train", "depth", *arguments, status=2).stderr


def test_the_priors_of_planes_can_be_switched_off(home):
    options = "--scales", "1", "--no-column", "--no-connection", "--no-coplanarity", "--no-collinearity"
    bare, full = model(home, "planes", *options), model(home, "planes")
    with np.load(bare) as saved:
        assert not any(json.loads(saved["model.json"])["priors"].values())
    assert (
        evaluate("depth", home / "test", "-m", bare)["rel"]
        != evaluate("depth", home / "test", "-m", full)["rel"]
    )


def test_the_validation_score_is_that_of_eval(home, tmp_path):
    options = "--method", "gaussian", "--scales", "1", "--validate", home / "test"
    with np.load(train("depth", home / "fit", *options, output=tmp_path / "m")) as saved:
        summary = json.loads(saved["model.json"])
    score, found = summary["training"]["held_out"], evaluate("depth", home / "test", "-m", tmp_path / "m")
    assert (score["figure"], score["value"]) == ("log10", pytest.approx(found["log10"]))
    figures = "log10", "rel", "delta1", "delta1_aligned", "jump_f1"
    assert summary["validation"] == pytest.approx({name: found[name] for name in figures}, abs=1e-6)


def test_the_png_s_unit_travels_with_it_and_in_it(home, tmp_path):
    photo, mean = home / "test/s0.png", model(home, "mean")
    predict(photo, mean, tmp_path)
    written = predict(photo, mean, tmp_path, "--write", "npy,png", "--anchor", "30,30,900")
    scale = json.loads(written("json").read_text())["depth_scale"]
    assert scale < 1000 and float(Image.open(written("png")).text["depth_scale"]) == scale

    files = {"a.png": photo.read_bytes(), "a.depth.png": written("png").read_bytes()}
    assert read_sample(tmp_path / "alone", files)["depth"] == pytest.approx(
        np.load(written("npy")), abs=1 / scale
    )
    stale = read_sample(tmp_path / "stale", {**files, "a.json": {"depth_scale": 1000}})
    assert f"written with {scale:g} units a metre" in stale["error"]


@pytest.mark.parametrize(("unit", "scale"), [(1, 1000), (1000, 10), (0.001, 1000)])
def test_the_png_holds_near_and_far_depths(unit, scale, tmp_path):
    data = hazy_set(tmp_path / "set", 9, 3, unit)
    written = predict(
        data / "s0.png", train("depth", data, "--method", "mean", output=tmp_path / "m"), tmp_path
    )
    depth, levels = np.load(written("npy")), np.array(Image.open(written("png")))
    recorded = json.loads(written("json").read_text())["depth_scale"]
    assert recorded in (scale, scale / 2) and levels.min() > 0
    np.testing.assert_allclose(levels / recorded, depth, atol=0.51 / recorded)
    assert Image.open(written("preview.png")).height > depth.shape[0]


def test_the_models_default_camera_reaches_the_json_and_the_cloud(home, tmp_path):
    photo = write_sample(tmp_path / "in", "bare", np.zeros((20, 30, 3))) / "bare.png"
    written = predict(photo, model(home, "mean"), tmp_path, "--write", "json,ply,glb")
    camera = json.loads(written("json").read_text())["camera"]
    assert camera["source"] == "model default" and camera["fx"] == pytest.approx(30, rel=1e-3)
    points = np.frombuffer(written("ply").read_bytes().split(b"end_header\n")[1], "3<f4, 3u1")["f0"]
    assert (points[:, 0] / -points[:, 2]).max() == pytest.approx(14.5 / 30, rel=1e-3)
    assert written("glb").read_bytes().startswith(b"glTF")


def errors(guess, truth):
    ratio = guess / truth
    return {
        "rel": np.mean(abs(ratio - 1)),
        "log10": np.mean(abs(np.log10(ratio))),
        "rmse": np.sqrt(np.mean((guess - truth) ** 2)),
        **{f"delta{k}": np.mean(np.maximum(ratio, 1 / ratio) < 1.25**k) for k in (1, 2, 3)},
    }


@pytest.mark.parametrize("protocol", ["whole", "nyu", "make3d-c1", "make3d-c2"])
def test_protocols_score_as_numpy_does(protocol, tmp_path):
    random, laser = np.random.default_rng(4), protocol.startswith("make3d")
    shape, cap = ((460, 345), 80) if laser else ((480, 640), 10 if protocol == "nyu" else 1e4)
    y, x = np.indices(shape)
    stretch = np.sqrt(1 + ((x - 100) / 400) ** 2 + ((y - 200) / 400) ** 2) if laser else 1
    pairs, sigmas, skies = [], [], []
    for key, noise in ("a", 0.3), ("b", 0.9):
        truth = np.float32(random.uniform(1, 70 if laser else 11, shape) * (random.random(shape) > noise))
        sigma = np.float32(random.uniform(0.02, noise / 3, shape))
        guess = np.float32(np.where(truth > 0, truth, 1) * 10 ** random.normal(0.02, sigma))
        guess[50:53] = np.inf
        write_sample(tmp_path / "set", key, np.zeros((*shape, 3)), truth, fx=400, fy=400, cx=100, cy=200)
        np.save(tmp_path / f"{key}.pred.depth.npy", guess)
        np.save(tmp_path / f"{key}.pred.depth.uncertainty.npy", sigma)
        judged = (truth > 0) & (truth * stretch < (70 if protocol == "make3d-c1" else np.inf))
        if protocol == "nyu":
            judged &= (y >= 45) & (y <= 470) & (x >= 41) & (x <= 600)
        pairs.append(np.float64([(guess * stretch).clip(0, cap)[judged], (truth * stretch)[judged]]))
        sigmas.append(sigma[judged])
        skies.append(np.isinf(guess[judged]))

    found = evaluate("depth", tmp_path / "set", "--predictions", tmp_path, "--protocol", protocol)
    assert (found["protocol"], found["cap"]) == (protocol, cap)
    scored = [errors(*pair) for pair in ([np.hstack(pairs)] if laser else pairs)]
    for name in scored[0]:
        assert found[name] == pytest.approx(np.mean([one[name] for one in scored]), rel=1e-4), name
    assert found["scale_invariant"] == pytest.approx(
        np.mean([np.log(g / t).std() for g, t in pairs]), rel=1e-4
    )
    assert found["false_sky"] == pytest.approx(
        np.mean(np.hstack(skies) if laser else [s.mean() for s in skies])
    )
    misses, sigma = abs(np.log10(np.divide(*np.hstack(pairs)))), np.concatenate(sigmas)
    surest, _, least_sure = np.array_split(misses[np.argsort(sigma)], 3)
    assert found["within_sigma"] == pytest.approx(np.mean(misses <= sigma), rel=1e-4)
    assert found["sigma_error_ratio"] == pytest.approx(least_sure.mean() / surest.mean(), rel=5e-3)


def test_without_a_depth_map_the_sky_the_level_and_the_order_are_scored(tmp_path):
    segments = np.repeat([0, 1, 2, 3], 10)[:, None].repeat(20, 1)
    notes = {"sky": [0], "void": 3, "order": [[1, 0], [1, 2]], "mean_depth": 1000}
    data = write_sample(tmp_path / "set", "a", np.zeros((40, 20, 3)), segments=segments, **notes)
    guess = np.float32([np.inf, 100, 1, np.inf])[segments]
    guess[8:10], guess[20:22] = 100, np.inf
    guess[18:20] = 1
    np.save(tmp_path / "a.pred.depth.npy", guess)
    found = evaluate("depth", data, "--predictions", tmp_path)
    assert [found["sky_iou"], found["scale_log10"], found["order"]] == pytest.approx(
        [8 / 12, 2, 0.5], rel=1e-3
    )
    assert "rel" not in found


@pytest.mark.parametrize(
    ("guess", "cause"),
    [
        (np.zeros((6, 8)), "not positive"),
        (np.full((6, 8), np.nan), "not positive"),
    ],
)
def test_a_faulty_prediction_is_named(guess, cause, tmp_path):
    data = write_sample(tmp_path / "set", "odd", np.zeros((6, 8, 3)), np.ones((6, 8)))
    np.save(tmp_path / "odd.pred.depth.npy", np.float32(guess))
    message = run("strata", "eval", "depth", data, "--predictions", tmp_path, status=1).stderr
    assert "odd" in message and cause in message
