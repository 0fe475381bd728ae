"""The Python binding, against the command and NumPy. tests/python_installs.py installs it."""

import ctypes
import gc
import io
import json
import multiprocessing
import pickle
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from python_package import recipe, strata
from support import ROOT, TASKS, run, synth

pytestmark = pytest.mark.filterwarnings("ignore:Strata uses its light models")
equal = np.testing.assert_array_equal


@pytest.fixture(scope="module")
def photos(scenes):
    return sorted(scenes.glob("*.jpg"))


@pytest.fixture(scope="module")
def pixels(photos):
    return np.array(Image.open(photos[6]))


@pytest.fixture
def png(pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.fixture(scope="module")
def model(tiny_all):
    return strata.Model(tiny_all)


def command_writes(task, photo, *options):
    """What `strata` writes, by the name that follows KEY.pred."""
    run("strata", task, photo, "-o", photo.parent / "out", *options)
    return {path.name.split(".pred.")[1]: path.read_bytes() for path in photo.parent.glob("out/*")}


def array_in(file):
    return np.load(io.BytesIO(file))


def picture_in(file):
    return np.array(Image.open(io.BytesIO(file)))


def test_the_structs_are_those_of_the_header(tmp_path):
    library = sys.modules["strata._library"]
    claims = [f"STRATA_{name} == {getattr(library, name)}" for name in "RGB BGR GREY BGRA_CUTOUT".split()]
    for name, struct in dict(image=library.Image, options=library.Options, error=library.Message).items():
        claims.append(f"sizeof(strata_{name}) == {ctypes.sizeof(struct)}")
        claims += [f"offsetof(strata_{name}, {f}) == {getattr(struct, f).offset}" for f, _ in struct._fields_]
    (tmp_path / "claims.c").write_text("".join(f'_Static_assert({claim}, "");\n' for claim in claims))
    header = ROOT / "src/api/strata.h"
    subprocess.run(["gcc", "-fsyntax-only", "-include", header, tmp_path / "claims.c"], check=True)
    for name, (_, *arguments) in library.SIGNATURES.items():
        declared = re.search(rf"strata_{name}\((.*?)\);", header.read_text(), re.S)[1]
        assert len(arguments) == declared.count(",") + (declared != "void"), name


def test_the_shipped_model_answers_as_the_command_does(png):
    files = command_writes("all", png, "--write", "json,npy,uncertainty,disparity,tiff,glb,edges.png,seg")
    depth, order, edges = strata.depth(png), strata.order(png), strata.edges(png)
    equal(depth.metres, array_in(files["depth.npy"]))
    equal(depth.sigma, array_in(files["depth.uncertainty.npy"]))
    assert depth.camera._asdict() == json.loads(files["depth.json"])["camera"]
    for output, suffix in dict(glb="glb", tiff="tiff", disparity="disparity.png").items():
        assert depth.encode(output) == files[f"depth.{suffix}"]
    assert order.layers == {each["id"]: each["layer"] for each in json.loads(files["order.json"])["segments"]}
    equal(order.segments, picture_in(files["order.seg.png"]))
    equal(edges.edges, picture_in(files["edges.png"]))
    assert strata.scale(png).mean_depth == json.loads(files["scale.json"])["mean_depth"]
    assert strata.stage(png).stage == json.loads(files["stage.json"])["stage"]
    assert strata.all(png).json("order") == order.json()


@pytest.mark.parametrize(
    "keywords, options",
    [
        (dict(focal=150), "--focal 150"),
        (dict(camera=(150, 150, 47.5, 35.5)), "--focal 150"),
        (dict(fov=40, object_size=2), "--fov 40 --object-size 2"),
        (dict(focal_35mm=50, detail=0.8, tokens=40), "--focal-35mm 50 --detail 0.8 --tokens 40"),
        (dict(anchors=[(40, 65, 3), (9, 70, 2)]), "--anchor 40,65,3 --anchor 9,70,2"),
    ],
)
def test_keywords_are_the_command_s_options(model, png, keywords, options):
    files = command_writes("all", png, "-m", model.path, *options.split())
    result = model.all(png, **keywords)
    assert result.tasks == tuple(TASKS)
    equal(result.metres, array_in(files["depth.npy"]))
    for task in "depth", "order", "scale", "stage":
        assert result.json(task) == json.loads(files[f"{task}.json"])


def test_a_range_fixes_the_disparity(model, png):
    result = model.depth(png)
    own = result.encode("disparity")
    files = command_writes("depth", png, "-m", model.path, "--range", "0.5,40")
    assert result.encode("disparity", range=(0.5, 40)) == files["depth.disparity.png"] != own
    assert result.encode("disparity") == own


def test_arrays_of_any_stride_and_order(model, pixels):
    padded = np.zeros((160, 200, 5), np.uint8)
    padded[:144:2, 3:99, 1:4] = pixels
    wide = np.pad(pixels, ((1, 1), (5, 2), (0, 0)))
    bgr = pixels[..., ::-1].copy()
    opaque = np.dstack([bgr, np.full(pixels.shape[:2], 255, np.uint8)])
    expected = model.depth(pixels).metres
    for view in (
        padded[:144:2, 3:99, 1:4],
        wide[1:-1, 5:-2],
        np.asfortranarray(pixels),
        pixels[::-1].copy()[::-1],
        pixels[:, ::-1].copy()[:, ::-1],
        bgr[..., ::-1],
        opaque[..., 2::-1],
    ):
        equal(model.depth(view).metres, expected)
    for view in bgr, opaque, pixels[..., ::-1]:
        equal(model.depth(view, bgr=True).metres, expected)
    grey, row = pixels[..., 1], np.broadcast_to(pixels[40], pixels.shape)
    equal(model.depth(grey).metres, model.depth(np.dstack([grey] * 3)).metres)
    equal(model.depth(row).metres, model.depth(row.copy()).metres)


def test_files_and_pillow_s_images_keep_their_rotation_and_camera(model, pixels, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x8769] = 6, {0xA405: 50}
    path = tmp_path / "phone.jpg"
    Image.fromarray(np.rot90(pixels)).save(path, exif=exif, quality=95, subsampling=0)
    expected = array_in(command_writes("depth", path, "-m", model.path)["depth.npy"])
    for photo in (
        path,
        str(path),
        path.read_bytes(),
        Image.open(path),
        ImageOps.exif_transpose(Image.open(path)),
    ):
        result = model.depth(photo)
        assert result.camera.source == "exif"
        assert result.camera.fx == pytest.approx(50 * np.hypot(96, 72) / np.hypot(36, 24))
        np.testing.assert_allclose(result.metres, expected, rtol=0.01)
    assert model.depth(Image.open(path), focal=99).camera == model.depth(path, focal=99).camera


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "LA"])
def test_pillow_s_modes_give_what_their_files_do(model, pixels, mode, tmp_path):
    alpha = np.full(pixels.shape[:2], 255, np.uint8)
    alpha[20:30, 20:30] = 0
    image = Image.fromarray(np.dstack([pixels, alpha]) if "A" in mode else pixels).convert(mode)
    image.save(tmp_path / "photo.png")
    equal(model.depth(image).metres, model.depth(tmp_path / "photo.png").metres)


def test_points_lie_on_their_pixels_rays_as_in_the_cloud(model, pixels):
    result = model.depth(np.pad(pixels, ((12, 12), (0, 0), (0, 0))), camera=(120, 110, 45, 50))
    rows, columns = np.nonzero(np.isfinite(result.metres))
    assert 0 < len(rows) <= 96 * 72  # the bars have none
    rays = np.stack([(columns - 45) / 120, (50 - rows) / 110, -np.ones(len(rows))], 1)
    np.testing.assert_allclose(result.points(), rays * result.metres[rows, columns, None], rtol=1e-5)
    cloud = np.frombuffer(result.encode("ply").split(b"end_header\n")[1], "3f4, 3u1")
    equal(result.points(), cloud["f0"])


def objects_in(photo):
    ids = np.array(Image.open(photo.with_suffix(".seg.png")))
    return ids, np.stack([ids == id for id in np.unique(ids)[1:]])


def test_masks_as_sam_and_others_give_them(model, photos, png):
    ids, stack = objects_in(photos[6])
    np.save(png.with_suffix(".npy"), stack)
    files = command_writes("order", png, "-m", model.path, "--segments", png.with_suffix(".npy"))
    expected = json.loads(files["order.json"])["relations"]
    assert expected
    sam = [{"segmentation": np.asfortranarray(mask), "area": mask.sum()} for mask in stack]
    for masks in sam, stack, stack[:, None].astype(np.float32), iter(255 * stack.astype(np.uint8)):
        assert model.order(png, masks=masks).json()["relations"] == expected
    assert set(model.order(png, segments=ids.astype(np.int64), void=int(ids[0, 0])).layers) == set(
        np.unique(ids)
    ) - {ids[0, 0]}


def test_results_and_arrays_outlive_later_calls_and_their_model(tiny_all, photos):
    """At 16 pixels a token no map needs resizing, which would otherwise copy it out of the workspace."""
    own, outputs = strata.Model(tiny_all), "npy uncertainty glb order.preview order.seg dot edges.png".split()
    pictures = [Image.open(photo).resize((128, 96)) for photo in photos[4:7]]
    expected = []
    for picture in pictures:
        result = own.all(picture, tokens=48)
        expected.append((result.metres, [result.encode(output) for output in outputs]))
    untouched = [own.all(picture, tokens=48) for picture in pictures]
    own.all(pictures[0], tokens=48)
    del own
    gc.collect()
    for result, (metres, files) in zip(untouched, expected, strict=True):
        equal(result.metres, metres)
        assert [result.encode(output) for output in outputs] == files


def test_threads_and_forked_processes_give_the_same_answers(model, photos):
    expected = [model.all(photo) for photo in photos[:4]]
    with ThreadPoolExecutor(3) as threads:
        threaded = list(threads.map(lambda photo: model.all(photo, threads=1), photos[:4]))
    with multiprocessing.get_context("fork").Pool(2) as processes:
        forked = processes.map_async(model.all, photos[:4]).get(120)
    for result, original in zip(threaded + forked, expected * 2, strict=True):
        equal(result.points(), original.points())
        equal(result.edges, original.edges)
        assert (result.layers, result._repr_png_()) == (original.layers, original._repr_png_())


def test_a_copy_has_what_was_encoded(model, pixels):
    result = model.depth(pixels)
    glb = result.encode("glb")
    copy = pickle.loads(pickle.dumps(result))
    assert copy.encode("glb") == glb and copy.json() == result.json()
    with pytest.raises(strata.Error, match="before pickling"):
        copy.encode("ply")


def test_other_threads_run_during_a_call(model, pixels):
    """With so long an interval, only a call that releases the GIL lets this thread see it under way."""
    state, usual = [], sys.getswitchinterval()
    library = sys.modules["strata._library"]
    predict = library._functions["predict_masks"]

    def watched(*arguments):
        state.append("inside")
        done = predict(*arguments)
        state.pop()
        return done

    worker = threading.Thread(target=lambda: [model.all(pixels, tokens=1000) for _ in range(3)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(library._functions, "predict_masks", watched)
        sys.setswitchinterval(100)
        worker.start()
        while worker.is_alive() and not state:
            worker.join(0.001)
        was_inside = bool(state)
        sys.setswitchinterval(usual)
        worker.join()
    assert was_inside


def test_jupyter_gets_a_picture(model, pixels):
    for result in model.depth(pixels), model.order(pixels), model.edges(pixels):
        assert Image.open(io.BytesIO(result._repr_png_())).format == "PNG"
    assert model.stage(pixels)._repr_png_() is None
    assert repr(model.all(pixels, tasks=["depth", "order"])) == "<strata.Result of order, depth at 96x72>"


BOX = np.pad(np.ones((20, 20), bool), ((26, 26), (38, 38)))


@pytest.mark.parametrize(
    "task, keywords, kind, message",
    [
        ("depth", dict(masks=[BOX]), TypeError, "takes no 'masks'"),
        ("depth", dict(fov=60, focal=100), TypeError, "only one of"),
        ("depth", dict(fov=1.05), strata.Error, "field of view in degrees, 1.05"),
        ("depth", dict(focal=3.5), strata.Error, "photo.png: a focal length of 3.5 pixels"),
        ("depth", dict(tokens=3), strata.Error, "number of tokens"),
        ("depth", dict(anchors=[(500, 5, 1)]), strata.Error, "lies outside"),
        ("depth", dict(anchors=[5, 5]), ValueError, "rows of"),
        ("depth", dict(bgr=True), TypeError, "for arrays"),
        ("order", dict(masks=[BOX.T]), ValueError, r"masks\[0\] has the shape"),
        ("order", dict(masks=[BOX, BOX - 0.5]), ValueError, r"masks\[1\].*threshold"),
        ("order", dict(masks=BOX), ValueError, "single map"),
        ("order", dict(masks=[{"segmentation": {"counts": ""}}]), TypeError, "run lengths"),
        ("order", dict(masks=[]), strata.Error, "no mask covers"),
        ("order", dict(segments=BOX * 2**32), ValueError, "whole numbers"),
        ("order", dict(segments=BOX[1:]), ValueError, "has the shape"),
        ("all", dict(tasks=["dept"]), strata.Error, "no task 'dept'"),
    ],
)
def test_bad_keywords(model, png, task, keywords, kind, message):
    with pytest.raises(kind, match=message):
        getattr(model, task)(png, **keywords)


def test_bad_photographs_and_models(model, pixels, png, tiny_model):
    cut = png.with_name("cut.png")
    cut.write_bytes(png.read_bytes()[:900])
    for photo, kind, message in (
        (png.with_name("absent.jpg"), FileNotFoundError, "absent.jpg"),
        (cut, strata.Error, "cut.png: "),
        (b"", strata.Error, "the photograph: "),
        (None, TypeError, "not None"),
        (pixels / 255, TypeError, "float64"),
        (pixels.transpose(2, 0, 1), ValueError, "HxWx3"),
        (pixels[:0], strata.Error, "no pixels"),
        (Image.new("I;16", (40, 30)), ValueError, "pass its file"),
    ):
        with pytest.raises(kind, match=message):
            model.depth(photo)
    with pytest.raises(strata.Error, match="photo.png: is not a Strata model"):
        strata.Model(png)
    with pytest.raises(strata.Error, match="not for order"):
        strata.Model(tiny_model).order(pixels)
    assert strata.Model(tiny_model).all(pixels).tasks == ("depth",)
    assert not hasattr(model.depth(pixels), "layers") and not hasattr(model.scale(pixels), "metres")


def test_a_stream_keeps_one_camera_until_a_cut(model, pixels):
    stream = strata.Stream(model)
    results = [stream.depth(pixels[:, shift : shift + 90]) for shift in range(3)]
    stream.cut()
    results.append(stream.depth(pixels[:, 3:93]))
    assert [(each.json()["frame"], each.json()["shot"]) for each in results] == [
        (0, 0),
        (1, 0),
        (2, 0),
        (3, 1),
    ]
    assert len({each.camera for each in results[:3]}) == 1


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """follow(heading, **names): runs a recipe of the manual in tmp_path, and gives its variables."""
    monkeypatch.chdir(tmp_path)
    return lambda heading, **names: exec(recipe(heading), names) or names


def test_the_first_example(follow, photos, tmp_path):
    (tmp_path / "photo.jpg").symlink_to(photos[6])
    follow("Python")
    assert (tmp_path / "photo.glb").read_bytes().startswith(b"glTF")


def test_portrait_blur_keeps_the_subject_and_blurs_what_is_behind(follow, tmp_path):
    scenes = synth("scenes", 1, 3, tmp_path / "scenes", "--size", "480x360")
    grain = (
        np.random.default_rng(0).integers(0, 24, (360, 480, 1), np.uint8).repeat(3, 2)
    )  # detail everywhere
    cv2.imwrite("photo.jpg", cv2.add(cv2.imread(str(next(scenes.glob("*.jpg")))), grain))
    defocus = follow("Portrait blur")["defocus"]
    before, after = cv2.imread("photo.jpg"), cv2.imread("portrait.png")
    equal(after[defocus < 0.1], before[defocus < 0.1])
    detail = [np.abs(cv2.Laplacian(each, cv2.CV_32F))[defocus > 0.2].mean() for each in (before, after)]
    assert detail[1] < detail[0] / 4


def test_ordering_sam_s_masks(follow, photos, tmp_path):
    (tmp_path / "photo.jpg").symlink_to(photos[6])
    masks = [{"segmentation": mask, "id": i + 1} for i, mask in enumerate(objects_in(photos[6])[1])]
    found = follow("Ordering SAM's masks", sam_masks=masks)
    places = {mask["id"]: place for place, mask in enumerate(found["near_to_far"])}
    pairs = [(each["front"], each["behind"]) for each in found["result"].json()["relations"]]
    assert len(places) == len(masks) > 1
    assert {places[front] < places[behind] for front, behind in pairs if front and behind} == {True}


def test_the_opencv_loop(follow, pixels):
    writer = cv2.VideoWriter("in.avi", cv2.VideoWriter_fourcc(*"MJPG"), 25, (80, 72))
    for shift in range(4):
        writer.write(pixels[:, shift : shift + 80, ::-1].copy())
    writer.release()
    last = follow("A video or camera, with OpenCV")["grey"]
    written = cv2.VideoCapture("depth.avi")
    frames = [written.read()[1] for _ in range(5)]
    assert frames[4] is None and np.abs(frames[3][..., 0] - last.astype(int)).mean() < 3
