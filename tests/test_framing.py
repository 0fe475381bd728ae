"""Black bars and transparency, which are no part of the picture, in every task."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from samples import encoded, picture, png_from_rows, write_set
from stored_answers import STORED
from support import LIGHT_MODEL, TASKS, run, synth, train

WIDTH, HEIGHT = 160, 120
BARS = {
    "letterbox": ((20, 20), (0, 0)),
    "pillarbox": ((0, 0), (90, 90)),
    "all round, off centre": ((9, 30), (120, 101)),
}
DISC = np.hypot(*(np.mgrid[:HEIGHT, :WIDTH] - [[[70]], [[80]]])) < 40


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("framing") / "rooms"
    return synth("scenes", 10, 3, folder, "--size", f"{WIDTH}x{HEIGHT}")


@pytest.fixture(scope="module")
def photo(rooms):
    return np.array(Image.open(sorted(rooms.glob("*.jpg"))[1])).clip(40)


def barred(pixels, bars, value=0):
    return np.pad(pixels, [*bars, *[(0, 0)] * (pixels.ndim - 2)], constant_values=value)


def predict(task, folder, file, *options, status=0):
    """The outputs by suffix, or the message."""
    write_set(folder, {"a.png": file if isinstance(file, bytes) else encoded(file)})
    model = () if "-m" in options else LIGHT_MODEL
    done = run("strata", task, folder / "a.png", *model, "-o", folder / "out", *options, status=status)
    if status:
        return done.stderr
    return {path.name.split(".", 3)[3]: path.read_bytes() for path in (folder / "out").iterdir()}


def array(file):
    return np.load(io.BytesIO(file)) if file.startswith(b"\x93") else np.array(Image.open(io.BytesIO(file)))


@pytest.mark.parametrize("bars", BARS.values(), ids=BARS)
@pytest.mark.parametrize("model", ["shipped", "planes"])
def test_bars_change_no_depth_and_are_in_no_cloud(photo, bars, model, tmp_path):
    (top, _), (left, _) = bars
    written = "npy,uncertainty,json,ply,glb" + ",seg" * (model == "planes")
    options = "-m", STORED / f"depth-{model}.strata", "--write", written, "--fov", 70
    plain = predict("depth", tmp_path / "a", photo, *options, "--anchor=80,110,2")
    anchor = f"--anchor={80 + left},{110 + top},2"
    framed = predict("depth", tmp_path / "b", barred(photo, bars), *options, anchor)
    for name in "npy", "uncertainty.npy":
        np.testing.assert_array_equal(array(framed[name]), barred(array(plain[name]), bars, np.inf))
    assert framed["ply"] == plain["ply"]
    if model == "planes":
        ids = array(plain["seg.png"])
        np.testing.assert_array_equal(array(framed["seg.png"]), barred(ids, bars, ids.max() + 1))
    answer = json.loads(framed["json"])
    assert (answer["height"], answer["width"]) == array(framed["npy"]).shape
    assert (answer["camera"]["cx"], answer["camera"]["cy"]) == (left + 79.5, top + 59.5)


@pytest.mark.parametrize("task", ["order", "edges", "scale", "stage"])
def test_bars_change_no_other_answer(photo, task, tmp_path):
    bars = BARS["all round, off centre"]
    plain, framed = predict(task, tmp_path / "a", photo), predict(task, tmp_path / "b", barred(photo, bars))
    if task in ("scale", "stage"):
        assert framed == plain
        return
    outside = int(array(plain["seg.png"]).max()) + 1
    np.testing.assert_array_equal(array(framed["seg.png"]), barred(array(plain["seg.png"]), bars, outside))
    if task == "edges":
        np.testing.assert_array_equal(array(framed["png"]), barred(array(plain["png"]), bars))
        return
    before, after = json.loads(plain["json"]), json.loads(framed["json"])
    last = max(segment["layer"] for segment in before["segments"]) + 1
    assert after["segments"] == [*before["segments"], {"id": outside, "layer": last}]
    assert [pair for pair in after["relations"] if pair["behind"] != outside] == before["relations"]


def surface(folder, file):
    """Where there is a depth, by a model that knows no sky."""
    options = "-m", STORED / "depth-mean.strata", "--write", "npy"
    return np.isfinite(array(predict("depth", folder, file, *options)["npy"]))


@pytest.mark.parametrize(("zoom", "bar", "black"), [(1, 13, 0), (2, 37, 16), (9, 141, 0), (9, 138, 16)])
def test_bars_are_found_through_jpeg(photo, zoom, bar, black, tmp_path):
    large = np.array(Image.fromarray(photo).resize((zoom * WIDTH, zoom * HEIGHT)))
    for bars in ((bar, bar), (0, 0)), ((0, 0), (bar, bar)):
        found = surface(tmp_path, encoded(barred(large, bars, black), "JPEG", quality=75))
        np.testing.assert_array_equal(found, barred(np.ones(large.shape[:2], bool), bars))


def test_a_bar_is_found_beside_a_dark_picture_and_under_subtitles(photo, tmp_path):
    bars = BARS["letterbox"]
    night, subtitled = barred(photo, bars), barred(photo, bars)
    night[:60, :130] = 0
    subtitled[-14:-6, 30:130:2] = 255
    for frame in night, subtitled:
        np.testing.assert_array_equal(surface(tmp_path, frame), barred(np.ones_like(DISC), bars))


def test_darkness_in_a_scene_is_no_bar(photo, tmp_path):
    random, rows = np.random.default_rng(0), np.arange(HEIGHT)[:, None, None]
    walls = barred(photo, BARS["pillarbox"])
    scenes = {
        "night sky over the sea": photo * (rows > 40),
        "sea between night sky and rocks": photo
        * (rows > 40)
        * (rows < random.integers(85, 115, (WIDTH, 1))),
        "moon": photo * DISC[..., None],
        "vignette": photo * np.sin(np.pi * (rows - 15).clip(0, 90) / 90) ** 2,
        "noisy walls": np.where(walls, walls, random.normal(3, 3, walls.shape).clip(0)),
        "smooth grey walls": barred(photo, BARS["pillarbox"], 9),
        "black": 0 * photo,
    }
    for name, scene in scenes.items():
        assert surface(tmp_path, np.uint8(scene)).all(), name


def cut_out(photo, hidden):
    return np.dstack([np.where(DISC[..., None], photo, hidden), 255 * DISC]).astype(np.uint8)


@pytest.mark.parametrize("task", TASKS)
def test_hidden_colours_change_nothing(photo, task, tmp_path):
    options = ("--write", "npy,png,preview,ply,glb") if task == "depth" else ()
    found = predict(task, tmp_path / "a", cut_out(photo, 0), *options)
    assert found == predict(task, tmp_path / "b", cut_out(photo, picture(1, WIDTH, HEIGHT)), *options)
    if task == "depth":
        solid = np.isfinite(array(found["npy"]))
        assert solid[DISC].mean() > 0.9 and not solid[~DISC].any()
        assert f"element vertex {solid.sum()}\n".encode() in found["ply"]
    if task in ("order", "edges"):
        ids = array(found["seg.png"])
        np.testing.assert_array_equal(ids == ids.max(), ~DISC)
    if task == "order":
        layers = {segment["id"]: segment["layer"] for segment in json.loads(found["json"])["segments"]}
        assert set(layers) == set(ids.flat) and set(layers.values()) == set(range(layers[ids.max()] + 1))


def test_every_kind_of_transparency_is_obeyed(photo, tmp_path):
    rgba, turned = cut_out(photo, 0), Image.Exif()
    turned[0x0112] = 6
    deep = (257 * rgba.astype(int)).astype(">u2")
    files = [
        encoded(Image.fromarray(rgba).convert("LA")),
        encoded(np.ascontiguousarray(rgba[..., :3]), transparency=(0, 0, 0)),
        encoded(Image.fromarray(np.uint8(DISC)).convert("P"), transparency=0),
        encoded(np.rot90(rgba), exif=turned),
        png_from_rows([row.tobytes() for row in deep], WIDTH, HEIGHT, 16, 6),
    ]
    for file in files:
        np.testing.assert_array_equal(surface(tmp_path, file), DISC)


def test_transparent_padding_is_a_bar_and_opaque_alpha_is_nothing(photo, tmp_path):
    opaque, bars = np.dstack([photo, np.full_like(photo[..., 0], 255)]), ((3, 0), (0, 50))
    plain = predict("depth", tmp_path / "a", photo)
    assert predict("depth", tmp_path / "b", opaque) == plain
    padded = array(predict("depth", tmp_path / "c", barred(opaque, bars))["npy"])
    np.testing.assert_array_equal(padded, barred(array(plain["npy"]), bars, np.inf))


def test_what_cannot_be_seen_is_refused(photo, tmp_path):
    assert "black bar" in predict(
        "depth", tmp_path, barred(photo, BARS["letterbox"]), "--anchor=5,5,2", status=1
    )
    assert "transparent" in predict("depth", tmp_path, cut_out(photo, 0), "--anchor=5,5,2", status=1)
    assert "a.png: every pixel is transparent" in predict("scale", tmp_path, 0 * cut_out(photo, 0), status=1)


def set_of(rooms, folder, bars):
    files = {}
    for path in rooms.glob("*.jpg"):
        key, notes = path.stem, json.loads(path.with_suffix(".json").read_text())
        for name, shift in ("cx", bars[1][0]), ("cy", bars[0][0]), ("horizon", bars[0][0]):
            if name in notes:
                notes[name] += shift
        files[f"{key}.json"] = notes | {"depth_unit": "mm"}
        files[f"{key}.png"] = encoded(barred(np.array(Image.open(path)).clip(40), bars))
        files[f"{key}.seg.png"] = encoded(barred(np.array(Image.open(rooms / f"{key}.seg.png")), bars, 250))
        depth = np.load(rooms / f"{key}.depth.npy")
        files[f"{key}.depth.png"] = encoded(
            barred(np.uint16(1000 * np.nan_to_num(depth, posinf=0).clip(max=60)), bars, 7)
        )
    return write_set(folder, files)


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("depth", "gaussian --scales 1"),
        ("order", "bf --edges none"),
        ("edges", "bfeat"),
        ("scale", "mixture"),
    ],
)
def test_bars_change_no_trained_model(rooms, task, options, tmp_path):
    def model(name, bars):
        data = set_of(rooms, tmp_path / name, bars)
        return train(
            task, data, "--method", *options.split(), output=tmp_path / f"{name}.strata"
        ).read_bytes()

    assert model("plain", ((0, 0), (0, 0))) == model("framed", BARS["all round, off centre"])


def test_the_truth_under_transparent_pixels_is_not_learned(photo, tmp_path):
    def model(hidden):
        files = {}
        for key in range(6):
            files[f"{key}.png"] = encoded(cut_out(np.roll(photo, 9 * key, 1), hidden))
            files[f"{key}.depth.png"] = encoded(np.uint16(np.where(DISC, 2000 + key, 50 * hidden)))
        data = write_set(tmp_path / f"set{hidden}", files)
        options = "--method", "mean", "--depth-unit", "mm"
        return train("depth", data, *options, output=tmp_path / f"{hidden}.strata").read_bytes()

    assert model(0) == model(200)


def test_a_given_segment_that_lies_in_the_bars_is_farthest(rooms, tmp_path):
    data = set_of(rooms, tmp_path / "set", BARS["letterbox"])
    run("strata", "order", data, *LIGHT_MODEL, "-o", tmp_path / "out")
    for path in (tmp_path / "out").glob("*.json"):
        layers = {segment["id"]: segment["layer"] for segment in json.loads(path.read_text())["segments"]}
        assert layers.pop(250) > max(layers.values())
