"""Each way of saving the masks of a photograph's objects gives the same order."""

import ctypes
import json

import numpy as np
import pytest
from PIL import Image
from samples import encoded, npy, write_set
from scipy import ndimage
from support import BUILD, ROOT, evaluate, run

BOXES = [(10, 10, 50), (40, 40, 40), (15, 15, 12)]  # a square, one that overlaps it, and a part of it
MASKS = np.zeros((3, 90, 120), bool)
PHOTO = np.full((90, 120, 3), 200, np.uint8)
IDS = np.zeros((90, 120), np.uint8)
for number, (top, left, side) in enumerate(BOXES):
    MASKS[number, top : top + side, left : left + side] = True
    PHOTO[MASKS[number]], IDS[MASKS[number]] = (60 * number, 90, 250 - 100 * number), number + 1
POLYGONS = [[[x, y, x + s, y, x + s, y + s, x, y + s]] for y, x, s in BOXES]


def run_lengths(mask):
    changes = np.flatnonzero(np.diff(mask.ravel("F").astype(int), prepend=0))
    return {"size": mask.shape, "counts": np.diff([0, *changes, mask.size]).tolist()}


def png(mask):
    return encoded(mask * np.uint8(255))


def order(folder, files, *paths, options=(), status=0, photo=None):
    write_set(folder, {"im_0042.png": photo or encoded(PHOTO)} | files)
    words = [word for path in paths or files for word in ("--segments", path)]
    done = run("strata", "order", "im_0042.png", *words, *options, "-o", "out", cwd=folder, status=status)
    return done.stderr if status else json.loads((folder / "out/im_0042.pred.order.json").read_text())


def take_names(answer):
    assert not answer.pop("hidden", [])
    return [segment.pop("name", None) for segment in answer["segments"]]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return order(tmp_path_factory.mktemp("labels"), {"m.png": encoded(IDS)})


RESULTS = [{"image_id": 42, "segmentation": run_lengths(mask), "score": 0.9} for mask in MASKS]
STRANGER = {"image_id": 7, "segmentation": POLYGONS[0]}
BY_PLACE = ["background", "m.{}[0]", "m.{}[1]", "m.{}[2]"]
BY_ID = ["background", "m.{}#5", "m.{}#6", "m.{}#7"]
FORMS = {
    "labels": ("npy", npy(IDS.astype(np.int64)), [None] * 4),
    "labels with a channel": ("npy", npy(IDS[None].astype(np.float32)), [None] * 4),
    "stack": ("npy", npy(MASKS), BY_PLACE),
    "pytorch": ("npy", npy(MASKS[:, None].astype(np.float32)), BY_PLACE),
    "masks last": ("npy", npy(np.dstack(MASKS).astype(np.int16)), BY_PLACE),
    "results": ("json", [*RESULTS, STRANGER], BY_PLACE),
    "sa-1b": (
        "json",
        {
            "image": {},
            "annotations": [{"id": 5 + i, "segmentation": run_lengths(m)} for i, m in enumerate(MASKS)],
        },
        BY_ID,
    ),
    "cvat": (
        "json",
        {
            "images": [{"id": 7, "file_name": "b.png"}, {"id": 1, "file_name": "x\\im_0042.jpg"}],
            "annotations": [STRANGER]
            + [{"id": 5 + i, "image_id": 1, "segmentation": shape} for i, shape in enumerate(POLYGONS)],
        },
        BY_ID,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_file(tmp_path, expected, form):
    suffix, content, names = FORMS[form]
    answer = order(tmp_path, {f"m.{suffix}": content})
    assert take_names(answer) == [name and name.format(suffix) for name in names]
    assert answer == expected


def test_several_files_and_a_folder(tmp_path, expected):
    files = {"m/2.png": png(MASKS[0]), "m/9.npy": npy(MASKS[1]), "m/10.png": png(MASKS[2])}
    for paths in (files, ["m"]):
        answer = order(tmp_path, files | {"m/metadata.csv": b"id,area"}, *paths)
        assert take_names(answer) == ["background", *files] and answer == expected


def test_masks_lie_as_a_turned_photograph_is_stored(tmp_path, expected):
    exif = Image.Exif()
    exif[0x112] = 6
    photo, stored = encoded(np.rot90(PHOTO), exif=exif), np.rot90(MASKS, axes=(1, 2))
    for files in ({"m.npy": npy(stored)}, {"m.json": [{"segmentation": run_lengths(m)} for m in stored]}):
        answer = order(tmp_path, files, photo=photo)
        assert take_names(answer) and answer == expected


def test_objects_that_show_nowhere_are_listed(tmp_path, expected):
    answer = order(tmp_path, {"m.npy": npy([*MASKS, MASKS[1], MASKS[0] & False])})
    assert answer["hidden"] == [{"id": 4, "name": "m.npy[3]"}, {"id": 5, "name": "m.npy[4]"}]
    assert answer["relations"] == expected["relations"]
    answer = order(tmp_path, {"m.npy": npy(MASKS)}, options=["--void", 0])
    assert take_names(answer) == ["m.npy[0]", "m.npy[1]", "m.npy[2]"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"1.png": png(MASKS[0]), "all.png": encoded(IDS)}, "all.png: holds several segments"),
        ({"1.png": png(MASKS[0]), "2.png": png(MASKS[1, :50])}, "2.png: is 120x50"),
        ({"m.npy": npy(MASKS * 0.9)}, "m.npy[0]: holds 0.9"),
        ({"m.npy": npy(IDS.astype(int) - 1)}, "m.npy: holds -1"),
        ({"m.npy": npy(MASKS[:0])}, "m.npy: holds no mask"),
        ({"m.npy": npy(MASKS & False)}, "no mask covers any pixel"),
        ({"m.json": [STRANGER, STRANGER | {"image_id": 8}]}, "m.json: holds the masks of several images"),
        ({"m.json": [{"bbox": [1, 2, 3, 4]}]}, "m.json[0]: has no `segmentation`"),
        ({"m.json": [{"segmentation": run_lengths(MASKS[0, :50])}]}, "m.json[0]: is 120x50"),
        ({"m.json": {"shapes": []}}, "m.json: must be a list of annotations"),
    ],
)
def test_a_bad_mask_is_named(tmp_path, files, cause):
    assert cause in order(tmp_path, files, status=1)


def test_a_band_of_void_does_not_part_neighbours(tmp_path):
    ids = np.where(IDS == 3, 1, IDS).repeat(3, 0).repeat(3, 1)
    banded = np.where(ndimage.maximum_filter(ids, 7) != ndimage.minimum_filter(ids, 7), 255, ids)
    photo, mask = encoded(np.uint8([200, 20, 110])[ids]), encoded(banded.astype(np.uint8))
    truth = [[2, 1], [1, 0], [2, 0]]
    answer = order(tmp_path, {"m.png": mask}, options=["--void", 255], photo=photo)
    assert sorted([pair["front"], pair["behind"]] for pair in answer["relations"]) == sorted(truth)
    write_set(tmp_path / "set", {"a.png": photo, "a.seg.png": mask, "a.json": {"void": 255, "order": truth}})
    assert evaluate("order", tmp_path / "set")["accuracy"] == 1


class LibraryImage(ctypes.Structure):
    _fields_ = (("pixels", ctypes.c_char_p), ("sides", ctypes.c_int * 2), ("defaults", ctypes.c_long * 2))


def test_the_library_combines_masks(tmp_path):
    expected = order(tmp_path, {"m.png": encoded(IDS)}, options=["-m", ROOT / "share/order.strata"])
    strata, error = ctypes.CDLL(BUILD / ".libs/libstrata.so"), ctypes.create_string_buffer(1024)

    def handle(function, *arguments):
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    strata.strata_predict_masks.restype = strata.strata_masks_add.restype = ctypes.c_bool
    model = handle(strata.strata_model_open, bytes(ROOT / "share/order.strata"), error)
    result, image = handle(strata.strata_result_new), ctypes.byref(LibraryImage(PHOTO.tobytes(), (120, 90)))
    masks, small = (handle(strata.strata_masks_new, width, 90, error) for width in (120, 60))
    assert not strata.strata_predict_masks(model, image, small, None, result, error)
    assert error.value == b"the masks are 60x90, but the photograph is 120x90"
    assert all(strata.strata_masks_add(masks, mask.tobytes(), None, error) for mask in MASKS)
    assert strata.strata_predict_masks(model, image, masks, None, result, error)
    strata.strata_masks_free(masks), strata.strata_masks_free(small)
    assert [strata.strata_layer(result, i) for i in range(4)] == [s["layer"] for s in expected["segments"]]
    strata.strata_result_free(result), strata.strata_model_free(model)
