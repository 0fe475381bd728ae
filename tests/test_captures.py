"""`import frames`, and the conversions that it shares with `import list`."""

import io
import json
import os

import numpy as np
import pytest
from PIL import Image
from samples import HEIGHT, WIDTH, encoded, npy, picture, read_set, write_set
from support import run
from test_import import imported, refusal

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
import cv2
import tifffile

MILLIMETRES = np.random.default_rng(0).integers(500, 9000, (HEIGHT, WIDTH)).astype(np.uint16)
METRES = np.float32(MILLIMETRES / 1000)
PHOTO = encoded(picture())


def notes_of(folder, key):
    return json.loads((folder / "out" / f"{key}.json").read_text())


def one_frame(folder, content, *options, name="1.png", photo=PHOTO):
    write_set(folder, {"rgb/1.png": photo, f"depth/{name}": content})
    return imported(folder, "frames", "rgb", "depth", *options)["1"]["depth"]


def numbered_map(number):
    return encoded(np.full((HEIGHT, WIDTH), 1000 * number, np.uint16))


@pytest.mark.parametrize(
    ("photos", "maps", "expected", "said"),
    [
        (
            "a_rgb b_rgb c_rgb",
            "b_depth A_depth",
            {"a_rgb": 2, "b_rgb": 1},
            "by name; left 1 photograph unpaired",
        ),
        ("left9 left10", "z009 z010 z011", {"left9": 1, "left10": 2}, "by number; left 1 depth map unpaired"),
        ("9 10", "09 10", {"9": 1, "10": 2}, "by number"),
        ("a_1 b_2", "a_1 c_2", {"a_1": 1}, "by name"),
        ("x/1 y/1", "y/1 x/1", {"x/1": 2, "y/1": 1}, "by name"),
        ("0000000005 0000000006", "0000000006 0000000007", {"0000000006": 1}, "left 1 depth map"),
        ("9.010 9.040 9.200", "9.023 9.035 9.100", {"9.010": 1, "9.040": 2}, "2 by time; left 1 photograph"),
        ("9.000 9.015", "9.010", {"9.015": 1}, "by time"),
        (
            "1700000000033000000",
            "1700000000000000000 1700000000034000000",
            {"1700000000033000000": 2},
            "time",
        ),
        ("10-01-59.10 10-02-59.11", "10-02-59.10", {"10-02-59.11": 1}, "by time"),
    ],
)
def test_files_pair_by_name_number_or_time(tmp_path, photos, maps, expected, said):
    write_set(tmp_path / "rgb", {f"{name}.png": PHOTO for name in photos.split()} | {"notes.txt": b""})
    write_set(tmp_path / "depth", {f"{name}.png": numbered_map(i + 1) for i, name in enumerate(maps.split())})
    assert said in run("strata-data", "import", "frames", "rgb", "depth", "-o", "out", cwd=tmp_path).stderr
    assert {
        key: sample["depth"][0, 0] for key, sample in read_set(tmp_path / "out").samples.items()
    } == expected


def test_time_stamps_pair_as_a_search_of_all_pairs_does(tmp_path):
    ticks = np.random.default_rng(1).choice(2_000_000, 100, replace=False) + 5_000_000
    photos, maps = ticks[:50], ticks[50:]
    write_set(tmp_path / "rgb", {f"{tick / 1e6:.6f}.png": PHOTO for tick in photos})
    write_set(
        tmp_path / "depth", {f"{tick / 1e6:.6f}.png": numbered_map(i + 1) for i, tick in enumerate(maps)}
    )
    gaps = abs(photos[:, None] - maps)
    expected = {
        f"{photos[i] / 1e6:.6f}": j + 1
        for i, j in enumerate(gaps.argmin(1))
        if gaps[:, j].argmin() == i and gaps[i, j] <= 20_000
    }
    found = imported(tmp_path, "frames", "rgb", "depth")
    assert len(expected) > 10 and {key: sample["depth"][0, 0] for key, sample in found.items()} == expected


def test_frames_that_cannot_be_paired_are_refused(tmp_path):
    write_set(tmp_path, {"rgb/1.0.png": PHOTO, "depth/1.1.png": numbered_map(1)})
    assert "--max-gap" in refusal(tmp_path, "frames", "rgb", "depth")
    assert imported(tmp_path, "frames", "rgb", "depth", "--max-gap", 0.2)


def test_one_folder_of_many_places_keeps_them_apart(tmp_path):
    for number, place in enumerate(["hall", "office"], 1):
        write_set(tmp_path / "all" / place, {"rgb/1.png": PHOTO, "depth/1.png": numbered_map(number)})
    samples = imported(tmp_path, "frames", "all")
    assert {key: sample["depth"][0, 0] for key, sample in samples.items()} == {
        "hall/rgb/1": 1,
        "office/rgb/1": 2,
    }
    assert len({notes_of(tmp_path, key)["scene"] for key in samples}) == 2


@pytest.mark.parametrize(
    ("preset", "size", "level", "camera"),
    [
        ("tum", (320, 240), 10000, [262.5, 262.5, 159.5, 119.5]),
        ("7scenes", (640, 480), 2000, [585, 585, 320, 240]),
        ("kitti", (1224, 370), 512, [707.0493, 707.0493, 604.0814, 180.5066]),
        ("scannet", (648, 484), 2000, [585.094, 585.094, 323.625, 241.625]),
        ("realsense", (64, 48), 2000, [None] * 4),
    ],
)
def test_presets(tmp_path, preset, size, level, camera):
    levels = np.full(size[::-1], level, np.uint16)
    levels[0, :2] = 0, 65535
    depth = one_frame(tmp_path, encoded(levels), "--preset", preset, photo=encoded(picture(0, *size), "JPEG"))
    notes = notes_of(tmp_path, 1)
    assert list(depth[0, :3]) == [0, 0, 2] and notes["depth_scale"] == level / 2
    assert [notes.get(name) for name in ("fx", "fy", "cx", "cy")] == pytest.approx(camera)


def test_a_cropped_frame_needs_its_own_camera(tmp_path):
    write_set(tmp_path, {"rgb/1.png": PHOTO, "depth/1.png": numbered_map(5)})
    assert "--camera" in refusal(tmp_path, "frames", "rgb", "depth", "--preset", "tum")
    assert one_frame(tmp_path, numbered_map(5), "--preset", "tum", "--camera", "40,41,23,15")[0, 0] == 1
    assert notes_of(tmp_path, 1)["fy"] == 41


def test_sun_s_own_layout_and_rotated_bits(tmp_path):
    rotated = encoded(MILLIMETRES << 3 | MILLIMETRES >> 13)
    files = {"image/a17.jpg": PHOTO, "depth/b20.png": rotated, "depth_bfx/b20.png": numbered_map(1)}
    write_set(tmp_path / "sun/frame", files | {"intrinsics.txt": b"50 0 23\n0 51 15\n0 0 1\n"})
    assert np.allclose(imported(tmp_path, "frames", "sun", "--preset", "sun")["a17"]["depth"], METRES)
    assert notes_of(tmp_path, "a17")["fy"] == 51


def saved(save, *arrays, **options):
    file = io.BytesIO()
    save(file, *arrays, **options)
    return file.getvalue()


def by_opencv(suffix, array, *options):
    return cv2.imencode(suffix, array, options)[1].tobytes()


COLOUR = np.dstack([METRES] * 3)
HALF = cv2.IMWRITE_EXR_TYPE, cv2.IMWRITE_EXR_TYPE_HALF
FORMATS = {
    "u2.npy": lambda: npy(MILLIMETRES),
    "i8.npy": lambda: npy(MILLIMETRES.astype(">i8")[None]),
    "one.npz": lambda: saved(np.savez, METRES),
    "named.npz": lambda: saved(np.savez_compressed, pose=np.eye(4), depth=METRES),
    "grey.pfm": lambda: by_opencv(".pfm", METRES),
    "colour.pfm": lambda: by_opencv(".pfm", COLOUR),
    "big.pfm": lambda: f"Pf\r\n{WIDTH} {HEIGHT}\r\n1.0\r\n".encode() + METRES[::-1].astype(">f4").tobytes(),
    "float.tiff": lambda: encoded(METRES, "TIFF", compression="tiff_lzw"),
    "tiled.tif": lambda: saved(tifffile.imwrite, METRES.astype(">f8"), tile=(32, 32), byteorder=">"),
    "u2.tif": lambda: saved(tifffile.imwrite, MILLIMETRES, rowsperstrip=5),
    "planes.tif": lambda: saved(
        tifffile.imwrite, np.stack([METRES] * 3), photometric="rgb", planarconfig="separate"
    ),
    "grey.exr": lambda: by_opencv(".exr", METRES),
    "colour.exr": lambda: by_opencv(".exr", COLOUR),
    "half.exr": lambda: by_opencv(".exr", np.dstack([COLOUR, METRES * 0 + 1]), *HALF),
    "piz.exr": lambda: by_opencv(
        ".exr", COLOUR, cv2.IMWRITE_EXR_COMPRESSION, cv2.IMWRITE_EXR_COMPRESSION_PIZ
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_depths_or_if_cut_short_an_error(tmp_path, name):
    content, file = FORMATS[name](), "1." + name.split(".")[1]
    write_set(tmp_path, {"rgb/1.png": PHOTO, f"depth/{file}": content[: len(content) // 2]})
    assert f"depth/{file}: " in refusal(tmp_path, "frames", "rgb", "depth")
    assert np.allclose(one_frame(tmp_path, content, name=file), METRES, rtol=1e-3 if "half" in name else 1e-6)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (saved(np.savez, a=METRES, b=METRES), [], "holds 2 arrays"),
        (npy(np.dstack([METRES, METRES, 2 * METRES])), [], "has colours"),
        (npy(MILLIMETRES.astype(np.uint8)), [], "8 bits"),
        (npy(METRES), ["--holds", "range"], "--camera"),
        (npy(METRES), ["--holds", "disparity", "--camera", 40], "--baseline"),
        (npy(MILLIMETRES), ["--holds", "disparity", "--camera", 40, "--baseline", 1], "--depth-unit"),
    ],
    ids=range(6),
)
def test_what_cannot_be_converted_is_refused(tmp_path, content, options, cause):
    write_set(tmp_path, {"rgb/1.png": PHOTO, "depth/1.npy": content})
    assert cause in refusal(tmp_path, "frames", "rgb", "depth", *options)


@pytest.mark.parametrize(
    ("values", "unit"), [(METRES / 0.3048, "ft"), (METRES * 100, "cm"), (np.int32(MILLIMETRES) * 1000, "um")]
)
def test_any_unit_is_converted_and_declared(tmp_path, values, unit):
    assert np.allclose(one_frame(tmp_path, npy(values), "--depth-unit", unit, name="1.npy"), METRES)
    assert "depth_unit" in notes_of(tmp_path, 1)


def listed(folder, table, files, *options):
    write_set(folder, {"a.png": PHOTO, "list.csv": table.encode()} | files)
    return imported(folder, "list", "list.csv", *options)


def test_range_along_the_ray_at_half_the_photograph_s_size(tmp_path):
    y, x = 2 * np.mgrid[: HEIGHT // 2, : WIDTH // 2] + 0.5
    ranges = 3 * np.sqrt(1 + ((x - 22) / 30) ** 2 + ((y - 15) / 35) ** 2)
    table = "photo,depth,holds,fx,fy,cx,cy\na.png,r.npy,range,30,35,22,15\n"
    assert np.allclose(listed(tmp_path, table, {"r.npy": npy(ranges)})["a"]["depth"], 3)


def test_disparity_in_the_map_s_own_pixels(tmp_path):
    metres = METRES[::2, ::2]
    files = {"d.png": encoded(np.uint16(np.round(256 * (0.5 * 100 / metres - 2)))), "d.npy": npy(7 / metres)}
    table = "key,photo,depth,fx,baseline,disparity_offset,depth_scale,relative\n"
    table += "metric,a.png,d.png,200,0.5,2,256,\nrelative,a.png,d.npy,,,,,yes\n"
    samples = listed(tmp_path, table, files, "--holds", "disparity")
    assert np.allclose(samples["metric"]["depth"], metres, rtol=1e-3)
    assert (
        np.allclose(samples["relative"]["depth"], metres / 7) and notes_of(tmp_path, "relative")["relative"]
    )


@pytest.mark.parametrize("frame", ["stored", "upright"])
def test_a_converted_map_lies_on_a_rotated_photograph_as_before(tmp_path, frame):
    exif = Image.Exif()
    exif[274] = 6
    upright = np.rot90(METRES, -1)
    files = {
        "b.jpg": encoded(picture(), "JPEG", exif=exif),
        "d.npy": npy((METRES if frame == "stored" else upright) * 5),
    }
    samples = listed(tmp_path, f"photo,depth,depth_unit,frame\nb.jpg,d.npy,5,{frame}\n", files)
    assert np.allclose(samples["b"]["depth"], upright)


def test_validity_masks(tmp_path):
    valid = METRES > 2
    files = {"d.npy": npy(METRES[..., None]), "v.npy": npy(valid)}
    depth = listed(tmp_path / "a", "photo,depth,depth_mask\na.png,d.npy,v.npy\n", files)["a"]["depth"]
    assert np.array_equal(depth, METRES * valid)
    write_set(tmp_path, {"valid/1.png": encoded(np.uint8(255 * valid))})
    assert np.allclose(one_frame(tmp_path, encoded(MILLIMETRES), "--depth-masks", "valid"), METRES * valid)
    assert "depth_scale" not in notes_of(tmp_path, 1)
    assert b"depth_scale" not in (tmp_path / "out/1.depth.png").read_bytes()


def test_a_table_of_points(tmp_path):
    table = "Photo;X;Y;Depth;scene;what\na.png;1;2;150,5;s;door\nb.png;5;6;sky;;\n"
    table += "a.png;3;4;200;;wall\na.png;7;8;;;\n"
    write_set(tmp_path, {"a.png": PHOTO, "b.png": PHOTO, "list.csv": table.encode()})
    assert "no unit" in refusal(tmp_path, "list", "list.csv")
    assert list(imported(tmp_path, "list", "list.csv", "--depth-unit", "cm")) == ["a", "b"]
    assert notes_of(tmp_path, "a")["points"] == [[1, 2, 1.505], [3, 4, 2]]
    assert notes_of(tmp_path, "b")["points"] == [[5, 6, None]]


def test_a_rangefinder_s_points_become_depths(tmp_path):
    listed(tmp_path, "photo,x,y,metres\na.png,44,15,5\n", {}, "--holds", "range", "--camera", "28,28,23,15")
    assert notes_of(tmp_path, "a")["points"] == [[44, 15, 4]]


def test_a_list_of_maps_keeps_its_own_x_and_y(tmp_path):
    listed(tmp_path, "photo,depth,x,y,baseline\na.png,d.npy,1,2,old\n", {"d.npy": npy(METRES)})
    assert notes_of(tmp_path, "a") == {"x": 1, "y": 2, "baseline": "old"}
