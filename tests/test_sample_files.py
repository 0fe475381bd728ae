"""Each ordinary file gives what a clean one gives, or a message that names it and the cause."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from PIL.PngImagePlugin import PngInfo
from PIL.TiffImagePlugin import IFDRational
from samples import (
    HEIGHT,
    WIDTH,
    blocks,
    encoded,
    npy,
    picture,
    png_from_rows,
    read_sample,
    read_set,
    write_set,
)
from support import run

PHOTO = picture()
JPEG, PNG = encoded(PHOTO, "JPEG"), encoded(PHOTO)
MASK = blocks([[0, 1, 2], [3, 4, 5]]).astype(np.uint8)
DEPTH = (1 + MASK[::2, ::2] / 4).astype(np.float32)
ORIENTATION, EXIF_DIRECTORY = 0x112, 0x8769
# 5 mm before a sensor of 2,000 pixels a centimetre, and a picture taken 960 pixels wide
SENSOR = {0x920A: IFDRational(5), 0xA20E: IFDRational(2000), 0xA210: 3, 0xA002: 960}
MATRIX = [[40, 0, 23], [0, 41, 16], [0, 0, 1]]


def as_pillow_shows(file):
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA")
    return np.asarray(Image.alpha_composite(Image.new("RGBA", upright.size, "grey"), upright))[..., :3]


def tagged(pixels, kind, tags):
    exif = Image.Exif()
    exif.update(tags)
    return encoded(pixels, kind, exif=exif.tobytes())


def interlaced(pixels):
    passes = [
        (0, 0, 8, 8),
        (0, 4, 8, 8),
        (4, 0, 8, 4),
        (0, 2, 4, 4),
        (2, 0, 4, 2),
        (0, 1, 2, 2),
        (1, 0, 2, 1),
    ]
    rows = [row.tobytes() for top, left, down, across in passes for row in pixels[top::down, left::across]]
    return png_from_rows(rows, WIDTH, HEIGHT, 8, 2, interlaced=True)


PHOTOGRAPHS = {
    "progressive": encoded(PHOTO, "JPEG", progressive=True),
    "grey JPEG": encoded(PHOTO[..., 0], "JPEG"),
    "CMYK": encoded(Image.fromarray(PHOTO).convert("CMYK"), "JPEG"),
    "trailing bytes": JPEG + b"a phone's motion clip",
    "palette": encoded(Image.fromarray(PHOTO).quantize(16), bits=4, transparency=3),
    "alpha": encoded(Image.fromarray(PHOTO).convert("RGBA")),
    "translucent": encoded(np.dstack([PHOTO, picture(5)[..., 0]])),
    "grey and alpha": encoded(Image.fromarray(PHOTO).convert("LA")),
    "1-bit": encoded(PHOTO[..., 0] > 128),
    "16-bit": png_from_rows(
        [(row * np.uint16(257)).astype(">u2").tobytes() for row in PHOTO], WIDTH, HEIGHT, 16, 2
    ),
    "interlaced": interlaced(PHOTO),
    "1x1 JPEG": encoded(PHOTO[:1, :1], "JPEG"),
    "1x1 PNG": encoded(PHOTO[:1, :1]),
    **{
        f"{kind} turned {n}": tagged(PHOTO, kind, {ORIENTATION: n})
        for kind in ("JPEG", "PNG")
        for n in range(10)
    },
}


@pytest.mark.parametrize("kind", PHOTOGRAPHS)
def test_a_photograph_is_read_as_pillow_shows_it(tmp_path, kind):
    file = PHOTOGRAPHS[kind]
    assert np.array_equal(read_sample(tmp_path, {"a.JPG": file})["photo"], as_pillow_shows(file))


NOISY = np.clip(picture(0, 320, 240) + np.random.default_rng(0).normal(0, 12, (240, 320, 3)), 0, 255).astype(
    "u1"
)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"optimize": True}])
def test_a_jpeg_needs_its_pixels_but_not_its_end_marker_and_may_be_padded(tmp_path, options):
    file = encoded(PHOTO, "JPEG", **options)
    body, end = file[:-2], file[-2:]
    tables = file.index(b"\xff\xdb")
    forms = [
        body,
        file[:-1],
        body + b"\x13\x37" * 4 + end,
        body + bytes(900) + end,
        file[:tables] + b"junk" * 9 + file[tables:],
    ]
    for form in forms:
        assert np.array_equal(read_sample(tmp_path, {"a.jpg": form})["photo"], as_pillow_shows(file))
    cuts = {f"{size}.jpg": file[:size] for size in range(3, len(body))}
    assert all(
        "cut short" in sample["error"]
        for sample in read_set(write_set(tmp_path / "cut.tar", cuts)).samples.values()
    )


@pytest.mark.parametrize("fill", ["zeros", "noise", "unfinished"])
def test_a_jpeg_with_an_overwritten_block_is_a_fault(tmp_path, fill):
    file, random = encoded(NOISY, "JPEG", quality=92), np.random.default_rng(0)
    files = {}
    for at in range(1024, len(file) - 4096, 1024):
        block = {"zeros": bytes(4096), "noise": random.bytes(4096), "unfinished": bytes(len(file) - at)}[fill]
        files[f"{at}.jpg"] = file[:at] + block + file[at + len(block) :]
    samples = read_set(write_set(tmp_path, files)).samples
    assert len(samples) > 20 and not [key for key in samples if "error" not in samples[key]]


@pytest.mark.parametrize("bits, dimming", [(8, 1), (10, 1), (12, 1), (14, 1), (16, 1), (16, 8)])
def test_few_bits_in_a_16_bit_png(tmp_path, bits, dimming):
    grey = PHOTO[..., 0] // dimming
    file = encoded(np.round(grey / 255 * (2**bits - 1)).astype(np.uint16))
    assert np.array_equal(read_sample(tmp_path, {"a.png": file})["photo"], np.dstack([grey] * 3))


def test_exif_after_a_png_s_pixels(tmp_path):
    file = tagged(PHOTO, "PNG", {ORIENTATION: 6, EXIF_DIRECTORY: {0xA405: 27}})
    start = file.index(b"eXIf") - 4
    end = start + 12 + struct.unpack_from(">I", file, start)[0]
    sample = read_sample(tmp_path, {"a.png": file[:start] + file[end:-12] + file[start:end] + file[-12:]})
    assert np.array_equal(sample["photo"], np.rot90(PHOTO, -1)) and sample["camera"][0] == pytest.approx(36)


@pytest.mark.parametrize(
    "tags, focal",
    [
        (SENSOR | {0xA003: 640}, 50),
        (SENSOR | {0xA002: WIDTH, 0xA003: HEIGHT}, 0),
        (SENSOR | {0xA434: "a lens for a large sensor"}, 0),
        ({0xA405: 27, 0xA002: 640, 0xA003: 960}, 36),
        ({0xA405: 27, 0xA002: 96, 0xA003: HEIGHT}, 0),
    ],
)
def test_exif_is_believed_only_where_it_fits_the_picture(tmp_path, tags, focal):
    file = tagged(PHOTO, "JPEG", {EXIF_DIRECTORY: tags})
    assert read_sample(tmp_path, {"a.jpg": file})["camera"][0] == pytest.approx(focal)


@pytest.mark.parametrize(
    "files, camera",
    [
        ({"a.jpg": JPEG}, [0, 0, 23.5, 15.5]),
        ({"a.jpg": JPEG, "a.json": {"fx": 40, "cy": 12, "cx": None, "fy": np.nan}}, [40, 40, 23.5, 12]),
        *(
            ({"a.jpg": JPEG, "a.json": notes}, [40, 41, 23, 16])
            for notes in (
                {"K": MATRIX},
                {"intrinsic_matrix": np.ravel(MATRIX, "F").tolist()},
                {"camera_matrix": {"rows": 3, "cols": 3, "data": np.ravel(MATRIX).tolist()}, "K": 5},
                {"K": np.eye(3).tolist(), "fx": 40, "fy": 41, "cx": 23, "cy": 16},
            )
        ),
        (
            {"a.jpg": JPEG, "a.json": {"fx": 40, "cx": 60, "cy": 30, "width": 48, "height": 32}},
            [40, 40, 60, 30],
        ),
        (
            {"a.jpg": tagged(PHOTO, "JPEG", {ORIENTATION: 6, EXIF_DIRECTORY: {0xA405: 27}})},
            [36, 36, 15.5, 23.5],
        ),
        (
            {"a.jpg": tagged(PHOTO, "JPEG", {EXIF_DIRECTORY: SENSOR})},
            [50, 50, 23.5, 15.5],
        ),
    ],
)
def test_the_camera_comes_from_the_notes_else_exif(tmp_path, files, camera):
    assert read_sample(tmp_path, files)["camera"] == pytest.approx(camera)


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("frame", ["upright", "stored"])
def test_maps_beside_a_rotated_photograph(tmp_path, orientation, frame):
    upright = as_pillow_shows(tagged(MASK, "PNG", {ORIENTATION: orientation}))[..., 0]
    mask = upright if frame == "upright" else MASK
    files = {
        "a.jpg": tagged(PHOTO, "JPEG", {ORIENTATION: orientation}),
        "a.seg.png": encoded(mask),
        "a.depth.npy": npy(mask[::2, ::2] + 1.0),
    }
    sample = read_sample(tmp_path, files)
    if orientation < 5:
        assert f"a.seg.png: the photograph is rotated by EXIF orientation {orientation}" in sample["error"]
        sample = read_sample(tmp_path, {"a.json": {"frame": frame}})
    assert np.array_equal(sample["mask"], upright)
    assert np.array_equal(sample["depth"], upright[::2, ::2] + 1)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
def test_grey_masks_keep_their_ids(tmp_path, bits):
    ids = (2**bits - 1 - MASK.astype(int)) % 2**bits
    rows = [np.packbits(row[:, None] >> np.arange(bits)[::-1] & 1).tobytes() for row in ids]
    files = {"a.jpg": JPEG, "a.seg.png": png_from_rows(rows, WIDTH, HEIGHT, bits, 0)}
    assert np.array_equal(read_sample(tmp_path, files)["mask"], ids)


def test_palette_and_colour_masks(tmp_path):
    paletted = Image.fromarray(MASK).convert("P")
    paletted.putpalette([9, 9, 9] * 8)
    files = {"a.jpg": JPEG, "a.seg.png": encoded(paletted, bits=4, transparency=0)}
    assert np.array_equal(read_sample(tmp_path, files)["mask"], MASK)
    colours = np.dstack([MASK, MASK * 0, 7 - MASK, MASK * 0 + 255])
    expected = MASK.astype(int) * 65536 + 7 - MASK
    assert np.array_equal(read_sample(tmp_path, {"a.seg.png": encoded(colours)})["mask"], expected)


def test_masks_held_in_alpha(tmp_path):
    def read(*channels):
        return read_sample(tmp_path, {"a.jpg": JPEG, "a.seg.png": encoded(np.dstack(channels).astype("u1"))})[
            "mask"
        ]

    shown = 255 * (MASK > 1)
    assert np.array_equal(read(0 * MASK, MASK), MASK)
    assert np.array_equal(read(0 * PHOTO + 255, shown), shown)
    assert np.array_equal(read(PHOTO, shown), shown)
    assert np.array_equal(read(MASK, shown), MASK)
    black_and_grey_strokes = 9 * (MASK > 3)
    assert np.array_equal(read(black_and_grey_strokes, shown), np.where(shown, black_and_grey_strokes, 1))


def drawn(shape, *others):
    mask = Image.new("L", (320, 240))
    getattr(ImageDraw.Draw(mask), shape)((61, 53, 202, 171), 255)
    for place, grey in enumerate(others):
        ImageDraw.Draw(mask).ellipse((220, 20 + 50 * place, 260, 60 + 50 * place), grey)
    return mask


def through_jpeg(folder, mask, quality):
    file = encoded(Image.open(io.BytesIO(encoded(mask, "JPEG", quality=quality))))
    return read_sample(folder, {"a.png": encoded(mask), "a.seg.png": file})


@pytest.mark.parametrize("quality", [30, 50, 75, 90, 95, 100])
@pytest.mark.parametrize("shape, mode", [("ellipse", "L"), ("ellipse", "RGB"), ("rectangle", "L")])
def test_a_black_and_white_mask_survives_jpeg(tmp_path, shape, mode, quality):
    ids = through_jpeg(tmp_path, drawn(shape).convert(mode), quality)["mask"]
    assert len(np.unique(ids)) == 2 and np.array_equal(ids > 0, np.array(drawn(shape)) > 0)


@pytest.mark.parametrize("others", [[128], [40], [1, 2, 254]])
@pytest.mark.parametrize("quality", [75, 95])
def test_more_segments_are_not_merged_into_black_and_white(tmp_path, others, quality):
    mask = drawn("ellipse", *others)
    assert "JPEG" in through_jpeg(tmp_path, mask, quality)["error"]
    assert np.array_equal(read_sample(tmp_path, {"a.seg.png": encoded(mask)})["mask"], mask)


@pytest.mark.parametrize("mode, fill", [("L", 255), ("RGB", (200, 30, 90))])
@pytest.mark.parametrize("smoothing", [Image.BOX, Image.BILINEAR, Image.LANCZOS])
def test_an_anti_aliased_mask_is_named(tmp_path, mode, fill, smoothing):
    large = Image.new(mode, (8 * WIDTH, 8 * HEIGHT))
    ImageDraw.Draw(large).ellipse((50, 40, 300, 220), fill)
    files = {"a.jpg": JPEG, "a.seg.png": encoded(large.resize((WIDTH, HEIGHT), smoothing))}
    assert "a.seg.png: has anti-aliased edges" in read_sample(tmp_path, files)["error"]


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", "CF")
def test_depth_as_floats(tmp_path, dtype, order):
    stored, expected = np.array(DEPTH, dtype, order=order), DEPTH.copy()
    holes = [0, np.nan, np.inf, 65504] + [65535, 65.535, 1e10] * (stored.itemsize > 2)
    stored[0, : len(holes)], expected[0, : len(holes)] = holes, 0
    sample = read_sample(tmp_path, {"a.jpg": JPEG, "a.depth.npy": npy(stored)})
    assert np.array_equal(sample["depth"], expected)
    assert sample["mean_depth"] == pytest.approx(np.exp(np.log(expected[expected > 0]).mean()))


@pytest.mark.parametrize(
    "notes, scale", [({}, 1000), ({"depth_scale": 5000}, 5000), ({"depth_unit": "cm"}, 100)]
)
def test_depth_as_levels(tmp_path, notes, scale):
    files = {"a.jpg": JPEG, "a.depth.png": encoded((DEPTH * scale).astype(np.uint16)), "a.json": notes}
    assert np.array_equal(read_sample(tmp_path, files)["depth"], DEPTH)


def test_the_largest_level_is_a_hole(tmp_path):
    levels = blocks([[65534, 65535]]).astype(np.uint16)
    depth = read_sample(tmp_path, {"a.jpg": JPEG, "a.depth.png": encoded(levels)})["depth"]
    assert np.allclose(depth, blocks([[65.534, 0]]))


def test_fields_of_other_programs_may_hold_whatever_python_writes(tmp_path):
    notes = {
        "loss": [np.nan, -np.inf],
        "hash": 2**63,
        "most": 2**63 - 1,
        "say": 'a "NaN',
        "frame": 7,
        "fx": 40,
    }
    sample = read_sample(tmp_path, {"a.jpg": JPEG, "a.json": notes})
    assert sample["notes"] == notes | {"loss": ["NaN", "-Infinity"], "hash": str(2**63)}


@pytest.mark.parametrize(
    "text, related",
    [
        (b"", False),
        (b'[{"label": "cat"}]', False),
        (b'{"a": 1}\n{"sfx": 2}', False),
        ('{"title": "Küche"}'.encode("cp1252"), False),
        (b'{"frame": 12, "depth_scale": "auto", "kind": "cat"}', False),
        (b"{'fx': 40}", True),
        (b'[{"K" : 1}]', True),
        ('{"fx": 40}'.encode("utf-16-le"), True),
    ],
)
def test_only_a_json_that_may_hold_a_camera_stops_prediction(tmp_path, text, related):
    write_set(tmp_path, {"a.jpg": JPEG, "a.json": text})
    done = run("strata", "scale", "a.jpg", "-o", "out", cwd=tmp_path, status=int(related))
    assert ("a.json: " in done.stderr) == related != (tmp_path / "out/a.pred.scale.json").exists()


@pytest.mark.parametrize(
    "kind, xmp",
    [
        ("JPEG", b'<a GPano:ProjectionType="equirectangular"/>'),
        ("PNG", b"<GPano:ProjectionType>cylindrical</"),
    ],
)
def test_a_panorama_needs_a_camera(tmp_path, kind, xmp):
    if kind == "JPEG":
        file, marker = (
            tagged(PHOTO, kind, {EXIF_DIRECTORY: {0xA405: 27}}),
            b"http://ns.adobe.com/xap/1.0/\0" + xmp,
        )
        file = file[:2] + b"\xff\xe1" + struct.pack(">H", len(marker) + 2) + marker + file[2:]
    else:
        chunks = PngInfo()
        chunks.add_itxt("XML:com.adobe.xmp", xmp)
        file = encoded(PHOTO, pnginfo=chunks)
    write_set(tmp_path, {"a.jpg": file})
    assert "a.jpg: is a panorama" in run("strata", "scale", "a.jpg", "-o", ".", cwd=tmp_path, status=1).stderr
    run("strata", "scale", "a.jpg", "-o", ".", "--fov", 90, cwd=tmp_path)
    run("strata", "edges", "a.jpg", "-o", ".", cwd=tmp_path)


def test_a_declared_unit_applies_to_floats_and_may_not_contradict_a_scale(tmp_path):
    notes = {"depth_unit": "mm", "depth_scale": 256}
    files = {"a.jpg": JPEG, "a.json": notes}
    assert np.array_equal(
        read_sample(tmp_path / "npy", {**files, "a.depth.npy": npy(DEPTH * 1000)})["depth"], DEPTH
    )
    levels = encoded(DEPTH.astype(np.uint16))
    assert (
        "a.json: `depth_unit` means 1000" in read_sample(tmp_path, {**files, "a.depth.png": levels})["error"]
    )


def test_points_lie_in_the_upright_photograph(tmp_path):
    notes = {"points": [[0, 47.25, 2], [31, 0, None]], "relative": True, "view_degrees": 60}
    files = {"a.jpg": tagged(PHOTO, "JPEG", {ORIENTATION: 6}), "a.json": notes}
    assert read_sample(tmp_path, files)["inverse_points"].tolist() == [[0, 47.25, 0.5], [31, 0, 0]]


@pytest.mark.parametrize(
    "encoding, mark", [("utf-8", ""), *((e, "\ufeff") for e in ("utf-8", "utf-16-le", "utf-16-be"))]
)
def test_json_encodings(tmp_path, encoding, mark):
    notes = {"scene": "Küche 台所 🏠"}
    file = (mark + json.dumps(notes, ensure_ascii=False)).encode(encoding)
    assert read_sample(tmp_path, {"a.jpg": JPEG, "a.json": file})["notes"] == notes


def spoiled(file):
    middle = len(file) - 40
    return file[:middle] + bytes([file[middle] ^ 1]) + file[middle + 1 :]


BAD_FILES = [
    ("a.jpg", b"", "is empty"),
    ("a.jpg", b"<html>", "is not a JPEG, PNG, WebP"),
    ("a.jpg", JPEG[:200], "cut short"),
    ("a.jpg", JPEG[:-40], "cut short"),
    ("a.jpg", PHOTOGRAPHS["progressive"][:-40], "cut short"),
    ("a.jpg", JPEG[:-80] + b"\xff\xd9", "premature end"),
    ("a.jpg", PNG[:-40], "cut short"),
    ("a.jpg", spoiled(PNG), "cannot decode the PNG"),
    ("a.jpg", encoded(PHOTO, "GIF"), "GIF, which is unsupported"),
    ("a.jpg", b"\0\0\0\x18ftypisom", "is a video"),
    ("a.seg.png", JPEG, "is JPEG"),
    ("a.seg.png", encoded(MASK[1:]), "is 48x31, but the photograph is 48x32"),
    ("a.depth.png", encoded(MASK), "8-bit grey"),
    ("a.depth.png", PNG, "8-bit colour"),
    ("a.depth.png", encoded(np.zeros((HEIGHT, WIDTH), np.uint16)), "no known depth"),
    ("a.depth.npy", npy(np.ones((100, 154))), "aspect ratio"),
    ("a.depth.npy", npy(DEPTH - 1.1), "negative"),
    ("a.depth.npy", npy(DEPTH)[:-1], "cut short"),
    ("a.depth.npy", npy(DEPTH.astype(np.uint16)), "integers"),
    ("a.depth.npy", npy(DEPTH.astype(object)), "unsupported type"),
    ("a.depth.npy", npy(DEPTH.ravel()), "dimensions"),
    ("a.json", b'{"fx": 50,\n}', "malformed JSON at line 2"),
    ("a.json", b'{"fx": 50, "fx": 60}', "duplicate"),
    ("a.json", b"[]", "object"),
    ("a.json", '{"scene": "Küche"}'.encode("cp1252"), "encoding"),
    ("a.json", "{}".encode("utf-16-le"), "encoding"),
    ("a.json", "{}".encode("utf-32"), "encoding"),
    ("a.json", {"order": [[1, 9]]}, "`order` names segment 9"),
    ("a.json", {"order": [[1, 1]]}, "itself"),
    ("a.json", {"order": [1, 2]}, "pairs"),
    ("a.json", {"sky": [77]}, "`sky` names segment 77"),
    ("a.json", {"void": -1}, "whole number"),
    ("a.json", {"fx": "50"}, "`fx` must be a number"),
    ("a.json", {"fx": 0.8}, "not in pixels"),
    ("a.json", {"fx": np.inf}, "`fx` must be a number"),
    ("a.json", {"K": [[40, 0, 23], [0, 41, 16], [1, 1, 1]]}, "`K` must be [[fx"),
    ("a.json", {"fx": 80, "cx": 35.5, "cy": 23.5}, "a photograph of about 72x48"),
    ("a.json", {"fx": 20, "cx": 11.5, "cy": 7.5}, "a photograph of about 24x16"),
    ("a.json", {"fx": 40, "cx": 15.5, "cy": 23.5}, "a photograph of about 32x48"),
    ("a.json", {"cx": 50}, "principal point"),
    ("a.json", {"depth_scale": 0}, "above 0"),
    ("a.json", {"points": [[1, 1, 1], [47.5, 3, 1]]}, "point 2 of `points`, at (47.5, 3), lies outside"),
    ("a.json", {"points": [[1, 1]]}, "[x, y, metres]"),
    ("a.json", {"points": [[1, 1, 0]]}, "null for sky"),
    ("a.json", {"relative": "yes"}, "true or false"),
    ("a.json", {"view_degrees": 180}, "under 180"),
    ("a.json", {"depth_unit": "feet"}, "`depth_unit` must be"),
    ("a.json", {"kind": "urban"}, "man-made"),
]


@pytest.mark.parametrize("name, content, cause", BAD_FILES, ids=[cause for _, _, cause in BAD_FILES])
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    error = read_sample(tmp_path, {"a.jpg": JPEG, "a.seg.png": encoded(MASK), name: content})["error"]
    place, _, rest = error.partition(": ")
    assert place == str(tmp_path / name) and cause in rest


def test_far_objects_of_a_pixel_each_are_not_the_specks_of_a_jpeg(tmp_path):
    mask = np.repeat(np.uint8([[1], [2]]), 24, axis=0).repeat(64, axis=1)
    mask[24, 4:60:7] = range(3, 11)
    write_set(tmp_path, {"a.png": encoded(picture(0, 64, 48)), "a.seg.png": encoded(mask)})
    assert "1 sound sample" in run("strata-data", "check", tmp_path).stdout
