"""The maps that other tools read, and -o FILE and -o -."""

import ctypes
import os
import pty
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import picture
from support import BUILD, ROOT, command, run, synth
from test_object_masks import LibraryImage

MODEL = ROOT / "share/depth.strata"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A photograph in which the model sees sky, and one in which it sees none."""
    folder = tmp_path_factory.mktemp("photos")
    data = synth("scenes", 8, 1, folder / "data", "--size", "160x120")
    run("strata", "depth", data, "-m", MODEL, "-o", folder, "--write", "npy")
    return {
        "sky" if np.isinf(np.load(path)).any() else "room": data / path.name.replace("pred.depth.npy", "jpg")
        for path in sorted(folder.glob("*.npy"))
    }


@pytest.fixture
def photo(photos, tmp_path):
    return shutil.copy(photos["sky"], tmp_path / "a.jpg")


def depth(photo, output, *options, **settings):
    return run("strata", "depth", photo, "-m", MODEL, "-o", output, *options, **settings)


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def disparity_of(metres, near, far):
    return (65535 * (1 / metres.astype(float) - 1 / far) / (1 / near - 1 / far)).clip(0, 65535)


@pytest.mark.parametrize("kind", ["sky", "room"])
@pytest.mark.parametrize("given", [None, "2,6.5", "1.5,inf"])
def test_disparity_is_even_in_inverse_depth(photos, tmp_path, kind, given):
    depth(photos[kind], tmp_path, *(("--range", given) if given else ()))
    metres, [path] = np.load(next(tmp_path.glob("*.npy"))), tmp_path.glob("*.pred.depth.disparity.png")
    ends = map(float, given.split(",")) if given else (metres.min(), metres.max())
    recorded = map(float, Image.open(path).info["disparity_range"].split(","))
    assert read(path).dtype == np.uint16
    for near, far in ends, recorded:
        assert abs(read(path) - disparity_of(metres, near, far)).max() < 0.6


def test_black_bars_leave_the_disparity_its_range(photos, tmp_path):
    pixels = np.asarray(Image.open(photos["room"]))
    for name, rows in ("plain", 0), ("barred", 24):
        Image.fromarray(np.pad(pixels, ((rows, rows), (0, 0), (0, 0)))).save(tmp_path / f"{name}.png")
        depth(tmp_path / f"{name}.png", tmp_path / f"{name}-depth.png")
    assert np.array_equal(
        read(tmp_path / "barred-depth.png"), np.pad(read(tmp_path / "plain-depth.png"), ((24, 24), (0, 0)))
    )


def test_tiff_holds_the_metres(photo, tmp_path):
    depth(photo, tmp_path, "--write", "tiff,npy")
    metres, path = np.load(tmp_path / "a.pred.depth.npy"), tmp_path / "a.pred.depth.tiff"
    assert np.array_equal(read(path), metres) and np.array_equal(Image.open(path), metres)


def test_threads_change_no_byte(tiny_model, tmp_path):
    Image.fromarray(picture(0, 1200, 900)).save(tmp_path / "a.jpg")
    for threads in 1, 3:
        run(
            "strata",
            "depth",
            tmp_path / "a.jpg",
            "-m",
            tiny_model,
            "-o",
            tmp_path / f"{threads}",
            threads=threads,
        )
    for path in (tmp_path / "1").iterdir():
        assert path.read_bytes() == (tmp_path / "3" / path.name).read_bytes()


@pytest.mark.parametrize(
    "task, name, write, suffix",
    [
        ("depth", "x.png", None, "disparity.png"),
        ("depth", "new/x.PNG", "png", "png"),
        ("depth", "x.png", "preview", "preview.png"),
        ("depth", "x.tif", None, "tiff"),
        ("depth", "x.npy", None, "npy"),
        ("depth", "x.npy", "uncertainty", "uncertainty.npy"),
        ("depth", "x.ply", None, "ply"),
        ("depth", "x.glb", None, "glb"),
        ("edges", "x.png", None, "png"),
        ("order", "x.json", None, "json"),
        ("order", "x.png", "preview", "preview.png"),
        ("order", "x.dot", None, "dot"),
        ("depth", "x.json", None, "json"),
        ("scale", "x.json", None, "json"),
        ("stage", "x.json", None, "json"),
    ],
)
def test_one_file_is_the_folder_s_and_may_be_made_again(photo, tmp_path, task, name, write, suffix):
    words = "strata", task, photo, "-m", ROOT / f"share/{task}.strata"
    output, chosen = write or suffix.split(".")[0], ("--write", write) if write else ()
    run(*words, "-o", tmp_path / "all", "--write", output)
    expected = (tmp_path / f"all/a.pred.{task}.{suffix}").read_bytes()
    for _ in range(2):
        run(*words, "-o", tmp_path / "one" / name, *chosen)
    assert [path.read_bytes() for path in (tmp_path / "one").rglob("*.*")] == [expected]
    printed = subprocess.check_output(command(*words, "-o", "-", "--write", output), cwd=tmp_path)
    assert printed == expected and not (tmp_path / "-").exists()


def test_a_folder_may_have_a_file_s_name(photo, tmp_path):
    (tmp_path / "old.png").mkdir()
    for name in "old.png", "new.png/", "v1.2":
        depth(photo, f"{tmp_path}/{name}")
        assert (tmp_path / name / "a.pred.depth.npy").exists()


def test_nothing_of_the_user_s_is_replaced(photo, tmp_path):
    depth(photo, tmp_path / "ours.png", "--write", "preview")
    (tmp_path / "link.png").symlink_to("ours.png")
    (tmp_path / "a.json").write_text("{}")
    for name in "theirs.png", "theirs.tiff":
        Image.open(photo).save(tmp_path / name)
    for name in "theirs.ply", "theirs.glb", "tiny.png", "theirs.text.npy":
        (tmp_path / name).write_text("ply\n")
    np.save(tmp_path / "theirs.npy", np.ones((120, 160), np.float32))
    (tmp_path / "theirs.json").write_text('{"method": "laser", "width": 160, "height": 120}')
    generated = min(synth("shapes", 1, 1, tmp_path / "shapes", "--size", "96x72").glob("*.png"))
    truth = min(synth("scenes", 1, 1, tmp_path / "scenes", "--size", "96x72").glob("*.npy"))
    foreign = [generated, truth, tmp_path / "tiny.png", *tmp_path.glob("theirs.*")]
    for source, name, cause in (
        ("ours.png", "ours.png", "it is an input"),
        ("ours.png", "link.png", "it is an input"),
        ("a.jpg", "a.json", "it is an input"),
        *(("a.jpg", path, "not one of Strata's") for path in foreign),
    ):
        before = (tmp_path / name).read_bytes()
        assert cause in depth(tmp_path / source, tmp_path / name, status=1).stderr
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    "options, message",
    [
        ("-o x.png --write npy", "is a .npy file"),
        ("-o x.png --write png,preview", "takes one file"),
        ("-o - --write npy,json", "takes one file"),
        ("b.jpg -o x.png", "there are 2"),
        ("-o x.png --range 3", "is not NEAR,FAR"),
        ("-o x.png --range 1,2m", "is not NEAR,FAR"),
        *((f"-o x.png --range {ends}", "is no range") for ends in ("5,1", "0,9", "2,2", "nan,3", "inf,inf")),
        ("-o x.npy --range 1,5", "is for the disparity"),
    ],
)
def test_a_refusal_names_its_cause(photo, tmp_path, options, message):
    shutil.copy(photo, tmp_path / "b.jpg")
    done = run("strata", "depth", photo, "-m", MODEL, *options.split(), cwd=tmp_path, status=2)
    assert message in done.stderr and sorted(os.listdir(tmp_path)) == ["a.jpg", "b.jpg"]


def test_standard_output_s_faults_are_reported(photo):
    words, terminal = command("strata", "depth", photo, "-m", MODEL, "-o", "-"), pty.openpty()
    with open("/dev/full", "wb") as full:
        for output, cause in (full, b"No space left"), (terminal[1], b"is a terminal"):
            done = subprocess.run(words, stdout=output, stderr=subprocess.PIPE)
            assert done.returncode == 1 and cause in done.stderr
    for end in terminal:
        os.close(end)


def test_the_library_s_range_holds_before_and_after_a_prediction():
    strata, error = ctypes.CDLL(BUILD / ".libs/libstrata.so"), ctypes.create_string_buffer(1024)
    for name in "model_open", "result_new", "encode", "depth":
        getattr(strata, f"strata_{name}").restype = ctypes.c_void_p
    strata.strata_result_set_range.restype = ctypes.c_bool
    model = ctypes.c_void_p(strata.strata_model_open(bytes(MODEL), error))
    result, size = ctypes.c_void_p(strata.strata_result_new()), ctypes.c_size_t()
    image = ctypes.byref(LibraryImage(picture(0, 64, 48).tobytes(), (64, 48)))

    def set_range(*ends):
        return strata.strata_result_set_range(result, *map(ctypes.c_double, ends), error)

    def miss(*ends):
        file = ctypes.string_at(
            strata.strata_encode(result, b"disparity", ctypes.byref(size), error), size.value
        )
        metres = np.frombuffer(ctypes.string_at(strata.strata_depth(result), 4 * 64 * 48), np.float32)
        return abs(
            cv2.imdecode(np.frombuffer(file, np.uint8), -1).ravel() - disparity_of(metres, *ends)
        ).max()

    assert set_range(0.5, 90)
    strata.strata_predict(model, image, None, result, error)
    assert miss(0.5, 90) < 0.6
    assert set_range(0.2, np.inf) and not set_range(3, 1) and b"is no range" in error.value
    assert miss(0.2, np.inf) < 0.6
    strata.strata_result_free(result), strata.strata_model_free(model)
