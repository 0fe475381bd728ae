"""WebP, HEIC, AVIF, TIFF and PNM, as other programs write them."""

import io
import json
import struct
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from samples import encoded, picture, read_sample, read_set, write_set
from support import run, shim

PHOTO = picture(0, 96, 64)
ALPHA = np.tile(np.repeat(np.uint8([0, 120, 255]), 32), (64, 1))
CUTOUT = np.dstack([PHOTO, ALPHA])
TWELVE_BITS = PHOTO.astype(np.uint16) * 16 + 5


def converted(command, source, suffix):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"a{suffix}").write_bytes(source)
        subprocess.run([*command, f"a{suffix}", "-o", "b"], cwd=folder, check=True, capture_output=True)
        return Path(folder, "b").read_bytes()


def heif(source, *options, suffix=".png"):
    return converted(["heif-enc", "-q", "90", *options], source, suffix)


def avif(source, *options, suffix=".png"):
    return converted(["avifenc", "-s", "10", "--min", "0", "--max", "8", *options], source, suffix)


def turned(heic, quarters):
    """Only a recent heif-enc writes a turn, so one replaces a property that decoders can do without."""
    at = heic.index(b"pixi")
    return heic if b"irot" in heic else heic[:at] + b"irot" + bytes([quarters]) + heic[at + 5 :]


def turn_listed_first(heic):
    """As Sony's cameras write it."""
    start = heic.index(b"ipma") + 15
    end = start + heic[start - 1]
    return heic[:start] + heic[start:end][::-1] + heic[end:]


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def camera_exif(orientation):
    exif = Image.Exif()
    exif[0x112], exif[0x8769] = orientation, {0xA405: 28}
    return exif.tobytes()


def tiff_with_exif(orientation):
    exif = Image.Exif()
    exif.load(camera_exif(orientation))
    return encoded(PHOTO, "TIFF", tiffinfo=exif)


def read(tmp_path, file):
    return read_sample(tmp_path, {"a.jpg": file})


def difference(photo, expected):
    return np.abs(photo.astype(int) - expected).mean()


def test_lossless_files_give_their_pixels(tmp_path):
    grey, image = PHOTO[..., 0], Image.fromarray(PHOTO)
    bits, palette = image.convert("1"), image.quantize(50)
    cases = {
        "webp": (encoded(PHOTO, "WEBP", lossless=True), image),
        "animation": (encoded(PHOTO, "WEBP", lossless=True, save_all=True, append_images=[palette]), image),
        "lzw": (encoded(PHOTO, "TIFF", compression="tiff_lzw"), image),
        "tiles": (tiff(PHOTO, tile=(48, 80), compression="zlib"), image),
        "planes": (tiff(PHOTO.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"), image),
        "strips": (tiff(TWELVE_BITS, rowsperstrip=7, byteorder=">", bigtiff=True), image),
        "grey tiff": (tiff(grey.astype(np.uint16) * 257), Image.fromarray(grey)),
        "white is 0": (tiff(255 - grey, photometric="miniswhite"), Image.fromarray(grey)),
        "palette": (encoded(palette, "TIFF"), palette),
        "cmyk": (encoded(image.convert("CMYK"), "TIFF"), image),
        "fax": (encoded(bits, "TIFF", compression="group4"), bits),
        "ppm": (encoded(PHOTO, "PPM"), image),
        "pgm": (encoded(grey, "PPM"), Image.fromarray(grey)),
        "pbm": (encoded(bits.crop((0, 0, 93, 64)), "PPM"), bits.crop((0, 0, 93, 64))),
        "unscaled": (b"P6 96 64 65535\n" + TWELVE_BITS.astype(">u2").tobytes(), image),
        "scaled": (b"P6 96 64 1020\n" + (PHOTO.astype(int) * 4).astype(">u2").tobytes(), image),
        "plain": (b"P3\r\n# a note\r\n96 64\r\n255\r\n" + " ".join(map(str, PHOTO.ravel())).encode(), image),
    }
    found = read_set(write_set(tmp_path, {f"{name}.png": file for name, (file, _) in cases.items()}))
    for name, (_, expected) in cases.items():
        assert np.array_equal(found.samples[name].get("photo"), expected.convert("RGB")), name


def test_alpha_is_as_in_a_png(tmp_path):
    expected = read(tmp_path, encoded(CUTOUT))["photo"]
    premultiplied = np.dstack([np.uint8(PHOTO * (ALPHA[..., None] / 255) + 0.5), ALPHA])
    for file, tolerance in [
        (encoded(CUTOUT, "WEBP", lossless=True), 0),
        (encoded(CUTOUT, "TIFF"), 0),
        (tiff(CUTOUT.astype(np.uint16) * 257, extrasamples=["unassalpha"]), 0),
        (tiff(premultiplied, extrasamples=["assocalpha"]), 0.5),
        (heif(encoded(CUTOUT)), 3),
        (avif(encoded(CUTOUT)), 3),
    ]:
        assert difference(read(tmp_path, file)["photo"], expected) <= tolerance


@pytest.mark.parametrize(("write", "option"), [(heif, "-b"), (avif, "-d")])
def test_ten_bits(tmp_path, write, option):

    source = cv2.imencode(".png", PHOTO[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
    assert difference(read(tmp_path, write(source, option, "10"))["photo"], PHOTO) < 3


@pytest.mark.parametrize(("orientation", "quarters"), [(1, 0), (3, 2), (6, 3), (8, 1)])
def test_rotation_and_focal_length(tmp_path, orientation, quarters):
    jpeg = encoded(PHOTO, "JPEG", quality=98, exif=camera_exif(orientation))
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg))))
    for name, file in {
        "webp": encoded(PHOTO, "WEBP", quality=95, exif=camera_exif(orientation)),
        "tiff": tiff_with_exif(orientation),
        "heic": turned(heif(jpeg, suffix=".jpg"), quarters),
        "hif": turn_listed_first(turned(heif(jpeg, suffix=".jpg"), quarters)),
        "avif": avif(jpeg, "--irot", str(quarters), suffix=".jpg"),
    }.items():
        sample = read(tmp_path, file)
        assert difference(sample["photo"], upright) < 3, name
        assert sample["camera"][0] == pytest.approx(28 * 96 / 36), name


def test_a_webp_is_decoded_no_larger_than_needed():
    webp = encoded(picture(0, 256, 192), "WEBP")
    assert [shim("shim_photo_width", webp, len(webp), least) for least in (0, 3072, 3073)] == [256, 64, 128]


def with_size(file, offset, layout, *size):
    return file[:offset] + struct.pack(layout, *size) + file[offset + struct.calcsize(layout) :]


def test_bad_files_are_named(tmp_path):
    webp, heic, plain = encoded(PHOTO, "WEBP"), heif(encoded(PHOTO)), tiff(PHOTO)
    wide = with_size(with_size(plain, 18, "<I", 60000), 30, "<I", 60000)
    cases = [
        (webp[:-20], "cut short"),
        (heic[:-20], "cannot decode the HEIC"),
        (plain[:-20], "cannot decode the TIFF"),
        (encoded(PHOTO, "PPM")[:-1], "cut short"),
        (b"P2 1 1 9 10\n", "past its own largest value"),
        (b"P5 1 1 0\nx", "largest value"),
        (b"P6 60000 60000 255\n", "past the limit"),
        (wide, "past the limit"),
        (with_size(heic, heic.index(b"ispe") + 8, ">II", 30000, 30000), "past the limit"),
        (tiff(PHOTO.astype(np.float32), photometric="rgb"), "floating-point"),
        (tiff(PHOTO, subfiletype=1), "is camera raw"),
        (tiff(PHOTO, extratags=[(50706, "B", 4, (1, 4, 0, 0))]), "is camera raw"),
    ]
    for file, cause in cases:
        assert cause in read(tmp_path, file)["error"] and "a.jpg" in read(tmp_path, file)["error"]


def test_a_jpeg_goes_before_its_twin_and_raw_files_are_no_photographs(tmp_path):
    files = {
        "a.jpg": encoded(PHOTO),
        "a.HEIC": b"unread",
        "b.webp": encoded(PHOTO, "WEBP"),
        "b.dng": tiff(PHOTO),
    }
    found = read_set(write_set(tmp_path, files | {"notes.txt": b"P1 is the left camera"}))
    assert sorted(found.samples) == ["a", "b"] and not found.faults and len(found.strays) == 3


def test_a_pnm_says_where_the_next_begins():
    for first in (encoded(PHOTO, "PPM"), b"P5\n#\n2 1\n999\nabcd", b"P4 9 2\nabcd", b"P2 2 1 99 3 45"):
        stream = first + b"\nP6"
        answers = [shim("shim_pnm_bytes", stream, size) for size in range(min(len(stream), 30) + 1)]
        assert set(answers) == {0, len(first)} and answers == sorted(answers)
    assert shim("shim_pnm_bytes", b"P6 x", 4) == -1


def test_every_program_reads_them(tmp_path):
    photos = {"a.webp": encoded(PHOTO, "WEBP"), "b.heic": heif(encoded(picture(1, 96, 64)))}
    photos |= {"c.tif": tiff(picture(2, 96, 64)), "d.pnm": encoded(picture(3, 96, 64), "PPM")}
    table = "photo,mean_depth\n" + "".join(f"{name},{2 + i}\n" for i, name in enumerate(photos))
    write_set(tmp_path / "in", photos | {"list.csv": table.encode()})
    run("strata-data", "import", "list", "in/list.csv", "-o", "set", cwd=tmp_path)
    assert all((tmp_path / "set" / name).read_bytes() == file for name, file in photos.items())
    run("strata", "scale", "set", "-o", "out", cwd=tmp_path)
    assert len([json.loads(path.read_text()) for path in tmp_path.glob("out/*.json")]) == 4
