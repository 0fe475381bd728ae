"""The importers, on files that SciPy, h5py, Python's csv and pycocotools write."""

import csv
import io
import json
import os

import numpy as np
import pytest
import scipy.io
from samples import HEIGHT, WIDTH, blocks, encoded, npy, picture, read_set, write_mat73, write_set
from support import run


def imported(folder, kind, *arguments):
    run("strata-data", "import", kind, *arguments, "-o", "out", cwd=folder)
    return read_set(folder / "out").samples


def refusal(folder, kind, *arguments):
    before = sorted(os.listdir(folder))
    message = run("strata-data", "import", kind, *arguments, "-o", "out", cwd=folder, status=1).stderr
    assert sorted(os.listdir(folder)) == before and message.count("\n") == 1
    return message


def write_make3d(folder, **variables):
    write_set(folder, {"photos/img-a.1.jpg": encoded(picture(0, 213, 284), "JPEG")})
    scipy.io.savemat(folder / "depth_sph_corr-a.1.mat", variables, do_compression=True)


def test_make3d_ranges_become_depth_along_the_axis(tmp_path):
    rows, columns = (np.mgrid[:55, :305] + 0.5) / np.array([55, 305])[:, None, None]
    right, down = (columns * 1704 - 833.7) / 2400.2, (rows * 2272 - 1110.7) / 2407.3
    wall = np.where(columns < 0.2, 5.0, 68.0)
    ranges = np.where(rows < 0.2, 81, wall * np.sqrt(1 + right**2 + down**2))
    write_make3d(tmp_path, Position3DGrid=np.dstack([-down * wall, right * wall, wall, ranges]))
    sample = imported(tmp_path, "make3d", ".")["a.1"]
    assert np.allclose(sample["depth"], blocks([[0] * 5] + [[5, 68, 68, 68, 68]] * 4, 345, 460), rtol=0.004)
    assert sample["camera"][:2] == pytest.approx([2400.2 / 8, 2407.3 / 8])


def test_make3d_faults(tmp_path):
    write_make3d(tmp_path, other=np.ones(3))
    assert "depth_sph_corr-a.1.mat: has no variable `Position3DGrid`" in refusal(tmp_path, "make3d", ".")
    assert "img-a.1.jpg: has no depth_sph_corr-a.1.mat" in refusal(tmp_path, "make3d", "photos")
    write_make3d(tmp_path, Position3DGrid=np.random.default_rng(0).uniform(1, 9, (55, 305, 4)))
    os.truncate(tmp_path / "depth_sph_corr-a.1.mat", 400000)
    assert "cut short" in refusal(tmp_path, "make3d", ".")


def test_nyu(tmp_path):
    images = np.stack([picture(frame) for frame in range(3)], -1)
    depths = np.stack([blocks([[1, 2], [3, 4.5 + frame]]) for frame in range(3)], -1).astype("f4")
    labels = np.stack([blocks([[0, 800, 800], [5, 5, 800]])] * 3, -1).astype("u2")
    instances = np.stack([blocks([[0, 1, 2], [1, 1, 1]])] * 3, -1).astype("u1")
    scenes = ["kitchen_0004", "office_0003", "office_0003"]
    write_mat73(
        tmp_path / "nyu.mat", scenes, images=images, depths=depths, labels=labels, instances=instances
    )
    scipy.io.savemat(tmp_path / "splits.mat", {"trainNdxs": [[1], [3]], "testNdxs": np.uint16([[2]])})
    samples = imported(tmp_path, "nyu", "splits.mat", "nyu.mat")
    assert len(samples) == 3
    for frame, key in enumerate(["train/nyu0001", "test/nyu0002", "train/nyu0003"]):
        assert np.array_equal(samples[key]["photo"], images[..., frame])
        assert np.array_equal(samples[key]["depth"], depths[..., frame])
        assert np.array_equal(samples[key]["mask"], blocks([[0, 1, 2], [3, 3, 1]]))
        assert samples[key]["notes"]["scene"] == scenes[frame] and samples[key]["notes"]["void"] == 0
    assert list(imported(tmp_path, "nyu", "nyu.mat", "splits.mat", "--split", "test", "--force")) == [
        "nyu0002"
    ]


def test_nyu_does_not_search_the_file_for_each_cell(tmp_path):
    frames, scenes = 3000, [f"room_{frame}" for frame in range(3000)]
    write_mat73(
        tmp_path / "nyu.mat",
        scenes,
        images=np.ones((3, 4, 3, frames), "u1"),
        depths=np.ones((3, 4, frames), "f4"),
    )
    scipy.io.savemat(tmp_path / "splits.mat", {"trainNdxs": [[2999]]})
    before = os.times().children_user
    samples = imported(tmp_path, "nyu", "nyu.mat", "splits.mat", "--split", "train")
    assert samples["nyu2999"]["notes"]["scene"] == "room_2998" and os.times().children_user - before < 5


def test_nyu_faults(tmp_path):
    write_mat73(tmp_path / "nyu.mat", images=picture())
    assert "nyu.mat: has no variable `depths`" in refusal(tmp_path, "nyu", "nyu.mat")
    os.truncate(tmp_path / "nyu.mat", 2000)
    assert "nyu.mat: is not a MAT file, or is cut short" in refusal(tmp_path, "nyu", "nyu.mat")


CAPTURES = {
    "rgb/day 1/é.png": encoded(picture(0)),
    "rgb/day 2/é.png": encoded(picture(1)),
    "a.npy": npy(np.full((2, 3), 2.0)),
    "m.png": encoded(blocks([[1, 2]]).astype(np.uint8)),
}


@pytest.mark.parametrize(
    "separator, encoding, ending, before, focal",
    [
        (",", "utf-8", "\n", "", "50.5"),
        (",", "utf-8-sig", "\r", "Captures, March\r\r", "5.05E+01"),
        (";", "utf-8-sig", "\r\n", "sep=;\r\n", "50,500"),
        ("\t", "utf-16", "\r\n", "", "50,5"),
        ("|", "utf-8", "\n", "", "5.050,0E-2"),
    ],
)
def test_lists_as_spreadsheets_save_them(tmp_path, separator, encoding, ending, before, focal):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [
            ["Photo ", "depth", "Mask", "fx", "Mean depth", "order", "scene", "remark; free", ""],
            ["rgb/day 1/é.png", "a.npy", "m.png", focal, "3", "[[1, 2]]", "007", 'say "a,b"', ""],
            [""] * 9,
            [" rgb\\day 2\\é.png"],
        ]
    )
    write_set(tmp_path / "in", CAPTURES | {"list.csv": (before + text.getvalue()).encode(encoding)})
    samples = imported(tmp_path, "list", "in/list.csv")
    assert sorted(samples) == ["day 1/é", "day 2/é"]
    first, second = samples["day 1/é"], samples["day 2/é"]
    expected = {"fx": 50.5, "mean_depth": 3, "order": [[1, 2]], "scene": "007", "remark; free": 'say "a,b"'}
    assert first["notes"] == expected and first["depth"].max() == first["mask"].max() == 2
    assert np.array_equal(second["photo"], picture(1)) and "depth" not in second


def test_a_list_from_r(tmp_path):
    write_set(
        tmp_path,
        CAPTURES | {"list.csv": b'"","photo","depth","fx","stage","scene"\n"1","m.png",NA,NA,NA,"NA"\n'},
    )
    sample = imported(tmp_path, "list", "list.csv")["m"]
    assert sample["notes"] == {"scene": "NA"} and "depth" not in sample


def test_a_list_keeps_points_units_and_views(tmp_path):
    text = b'photo,points,Relative,depth unit,view_degrees\nm.png,"[[1,2,3.5],[4,5,null]]",TRUE,mm,61.5\n'
    write_set(tmp_path, CAPTURES | {"list.csv": text})
    expected = {
        "points": [[1, 2, 3.5], [4, 5, None]],
        "relative": True,
        "depth_unit": "mm",
        "view_degrees": 61.5,
    }
    assert imported(tmp_path, "list", "list.csv")["m"]["notes"] == expected


@pytest.mark.parametrize(
    "text, cause",
    [
        ("name,fx\nm.png,50\n", "list.csv: has no header row"),
        ("photo,image\nm.png,m.png\n", "columns 1 and 2"),
        ("photo\r\nm.png\r\n\r\ngone.png\r\n", "row 4: gone.png: No such file"),
        ("photo\nm.png\nm.png\n", 'row 3: has the key "m"'),
        ("photo,key\nm.png,../up\n", "cannot be a key"),
        ("photo,key\nm.png,a.seg\n", "cannot be a key"),
        ('photo,fx\nm.png,"1,250"\n', 'row 2: column fx: "1,250" is ambiguous'),
        ("photo;depth_scale\nm.png;1.000\n", '"1.000" is ambiguous'),
        ("photo,fx\nm.png,50,5\n", "column 3, which has no name"),
        ("photo,fx\nm.png,50 px\n", "is not a plain number"),
        ('photo,scene\nm.png,"open\nm.png,b\n', "row 2: a quote"),
        ("photo,depth\nm.png,m.png\n", "row 2: m.png: is 8-bit grey"),
        ("photo\né.png\n", "line 2: the encoding"),
    ],
)
def test_list_faults(tmp_path, text, cause):
    write_set(tmp_path, CAPTURES | {"list.csv": text.encode("cp1252")})
    assert cause in refusal(tmp_path, "list", "list.csv")


def test_an_import_never_replaces_its_own_source(tmp_path):
    write_set(tmp_path / "out", CAPTURES | {"list.csv": b"photo\nm.png\n"})
    assert "holds the source" in refusal(tmp_path, "list", "out/list.csv", "--force")


def write_coco(folder, *images):
    """Each image is a list of annotations. They are numbered 100 * image + place."""
    listed = [
        {"id": i, "file_name": f"{i}.png", "width": WIDTH, "height": HEIGHT} for i in range(len(images))
    ]
    annotations = [
        {"id": 100 * i + place, "image_id": i, "category_id": 7} | annotation
        for i, image in enumerate(images)
        for place, annotation in enumerate(image)
    ]
    photo = encoded(picture())
    coco = {"info": {"year": 2017}, "annotations": annotations[::-1], "licenses": [], "images": listed}
    write_set(folder, {"coco.json": coco} | {f"photos/{i}.png": photo for i in range(len(images))})


def box(left, right):
    return {"segmentation": [[left, 0, right, 0, right, HEIGHT, left, HEIGHT]]}


def test_coco_masks_are_those_of_pycocotools(tmp_path):
    coco = pytest.importorskip("pycocotools.mask", reason="needs pycocotools, from PyPI")
    random = np.random.default_rng(0)
    forms, expected = [], []
    for number in range(150):
        corners = random.uniform(-6, 54, (1 + number % 2, 2 * random.integers(3, 9))).round(number % 3)
        packed = coco.merge(coco.frPyObjects(corners.tolist(), HEIGHT, WIDTH))
        mask = coco.decode(packed)
        changes = np.flatnonzero(np.diff(mask.T.ravel(), prepend=0))
        lengths = np.diff([0, *changes, mask.size]).tolist()
        forms.append(corners.tolist())
        if number < 15:
            forms += [packed | {"counts": packed["counts"].decode()}, packed | {"counts": lengths}]
        expected += [mask] * (len(forms) - len(expected))
    write_coco(tmp_path, *([{"segmentation": form}] for form in forms))
    samples = imported(tmp_path, "coco", "coco.json", "photos")
    for number, mask in enumerate(expected):
        assert np.array_equal(samples[str(number)].get("mask", 0 * mask), mask), forms[number]


def test_coco_overlaps_crowds_and_instaorder(tmp_path):
    crowd = {"iscrowd": 1, "segmentation": {"size": [HEIGHT, WIDTH], "counts": [30 * HEIGHT, 18 * HEIGHT]}}
    write_coco(tmp_path, [box(0, 16), box(4, 8), box(14, 24), box(24, 36), crowd], [])
    orders = {
        "image_id": "0",
        "instance_ids": ["0", 1, 2, 3],
        "depth": [{"order": "1<0", "overlap": False, "count": 2}, {"order": "2=3"}],
        "occlusion": [{"order": text} for text in ("0<1 & 1<0", "0<2", "3<2", "1<3 & 3<1")],
    }
    write_set(tmp_path, {"orders.json": {"annotations": [orders]}})
    samples = imported(tmp_path, "coco", "orders.json", "photos", "coco.json")
    notes = samples["0"]["notes"]
    annotation = {0: None} | {instance["id"]: instance["annotation"] for instance in notes["instances"]}
    row = [annotation[id] for id in samples["0"]["mask"][5]]
    assert row == [0] * 4 + [1] * 4 + [0] * 8 + [2] * 8 + [3] * 12 + [None] * 12 and notes["void"] == 0
    assert sorted((annotation[front], annotation[behind]) for front, behind in notes["order"]) == [
        (0, 2),
        (1, 0),
    ]
    assert "mask" not in samples["1"]


@pytest.mark.parametrize(
    "overlap, occlusion, order",
    [(True, "1<0", [[2, 1]]), (False, "1<0", [[1, 2]]), (True, None, [[1, 2]]), (True, "0<1 & 1<0", None)],
)
def test_occlusion_decides_where_depths_overlap(tmp_path, overlap, occlusion, order):
    orders = {"instance_ids": [1, 0], "depth": [{"order": "0<1", "overlap": overlap}]}
    write_coco(
        tmp_path, [box(0, 9), box(9, 20), orders | {"occlusion": [{"order": occlusion}] * bool(occlusion)}]
    )
    assert imported(tmp_path, "coco", "coco.json", "photos")["0"]["notes"].get("order") == order


def test_coco_counts_what_it_leaves_out(tmp_path):
    crowd, bare = box(20, 30) | {"iscrowd": 1}, [{}, {"segmentation": []}, {"segmentation": None}]
    write_coco(tmp_path, [crowd, *bare], [box(0, 9), box(0, 9), crowd])
    said = run("strata-data", "import", "coco", "coco.json", "photos", "-o", "a", cwd=tmp_path).stderr
    assert "2 marked `iscrowd`, which --crowds keeps; 3 without a mask; 1 wholly covered" in said
    samples = imported(tmp_path, "coco", "coco.json", "photos", "--crowds")
    assert np.count_nonzero(samples["0"]["mask"]) == 10 * HEIGHT


def test_coco_as_labelling_tools_write_it(tmp_path):
    names = ["..\\..\\tool\\upload\\4\\a.png", "/data/day2/b.png", "c.png"]
    mask = {"size": [32.0, 48.0], "counts": [32.0, 64.0, 1440.0]}
    coco = {
        "info": {"hash": 2**70},
        "images": [
            {"id": i, "file_name": name, "width": 48.0, "height": 32.0} for i, name in enumerate(names)
        ],
        "annotations": [{"id": 1.0, "image_id": 2.0, "area": np.nan, "segmentation": mask}],
    }
    keys = ["a", "day2/b", "deep/c", "day1/b"]
    photos = {f"images/{key}.png": encoded(picture(i)) for i, key in enumerate(keys)}
    write_set(tmp_path, photos | {"coco.json": coco})
    samples = imported(tmp_path, "coco", "coco.json", "images")
    assert list(samples) == keys[:3] and np.flatnonzero(samples["deep/c"]["mask"][0]).tolist() == [1, 2]
    assert all(np.array_equal(samples[key]["photo"], picture(i)) for i, key in enumerate(samples))
    write_set(tmp_path, {"images/other/c.png": photos["images/a.png"]})
    assert "image 2: its photograph, c.png" in refusal(tmp_path, "coco", "coco.json", "images")


@pytest.mark.parametrize(
    "annotation, cause",
    [
        ({}, "would give no segment at all: annotations left out: 1 without a mask"),
        (box(0, 9) | {"iscrowd": 1}, "1 marked `iscrowd`"),
        ({"segmentation": "a.png"}, "image 0: annotation 0: `segmentation` must be"),
        (box(0, 1e9), "far outside"),
        ({"segmentation": {"size": [HEIGHT, WIDTH], "counts": [5, 5]}}, "do not add up"),
        ({"segmentation": {"size": [HEIGHT, WIDTH], "counts": "o" * 20}}, "not valid run-length text"),
        ({"segmentation": {"size": [WIDTH, HEIGHT], "counts": []}}, "its mask is 32x48"),
        (box(0, 9) | {"image_id": 5}, "names image 5"),
        ({"instance_ids": [4]}, "names annotation 4"),
        ({"instance_ids": [], "depth": [{"order": "0<1"}]}, "outside `instance_ids`"),
    ],
)
def test_coco_faults(tmp_path, annotation, cause):
    write_coco(tmp_path, [annotation])
    message = refusal(tmp_path, "coco", "coco.json", "photos")
    assert "coco.json: " in message and cause in message


def test_a_cut_coco_file(tmp_path):
    write_coco(tmp_path, [box(0, 9)])
    text = json.dumps(json.loads((tmp_path / "coco.json").read_text()), indent=1)
    for size in (1, len(text) // 2, len(text) - 1):
        (tmp_path / "coco.json").write_text(text[:size])
        assert "coco.json: malformed JSON at line" in refusal(tmp_path, "coco", "coco.json", "photos")
