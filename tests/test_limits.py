"""Input past a limit is refused before memory or time is spent on it."""

import gzip
import os
import resource
import struct
import tarfile
import zipfile

import numpy as np
import pytest
from samples import encoded, npy, picture, png_from_rows, write_set
from support import BUILD, run

PNG, JPEG = encoded(picture()), encoded(picture(), "JPEG")
MEGABYTE = 1 << 20


def capped(megabytes):
    """Options for `run` that cap memory and CPU time. AddressSanitizer cannot start under a cap."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (1 if megabytes <= 100 else 20,) * 2)

    sanitized = b"__asan_init" in (BUILD / "strata-data").read_bytes()
    return {"threads": 1, "preexec_fn": None if sanitized else cap}


def jpeg_claiming(width, height):
    start = JPEG.index(b"\xff\xc0") + 5
    return JPEG[:start] + struct.pack(">HH", height, width) + JPEG[start + 4 :]


def jpeg_of_many_scans():
    """A grey progressive file, with the scan that first sends the mean of each block sent again and again."""
    file = encoded(picture()[..., 0], "JPEG", progressive=True)
    start = file.index(b"\xff\xda")
    end = file.index(b"\xff\xc4", start)
    scan = file[start : start + 9] + b"\0" + file[start + 10 : end]  # at full precision
    return file[:start] + scan * 300 + b"\xff\xd9"


def many_segments():
    ids = np.random.default_rng(0).permutation(300 * 300).astype("<u4").reshape(300, 300, 1)
    return encoded(ids.view(np.uint8)[..., :3].copy())


PAST_A_LIMIT = {
    "PNG pixels": lambda: {"a.png": png_from_rows([], 20000, 20000, 8, 2)},
    "PNG side": lambda: {"a.png": png_from_rows([], 2**31 - 1, 1, 8, 2)},
    "JPEG pixels": lambda: {"a.png": jpeg_claiming(20000, 20000)},
    "JPEG side": lambda: {"a.png": jpeg_claiming(65535, 8)},
    "JPEG scans": lambda: {"a.png": jpeg_of_many_scans()},
    "mask pixels": lambda: {"a.seg.png": png_from_rows([], 20000, 20000, 8, 0)},
    "depth shape": lambda: {
        "a.depth.npy": npy(np.ones((2, 3))).replace(b"(2, 3), }" + b" " * 11, b"(2, 333333333333), }")
    },
    "segments": lambda: {"a.png": many_segments(), "a.seg.png": many_segments()},
    "JSON size": lambda: {"a.json": b" " * (17 * MEGABYTE)},
    "JSON depth": lambda: {"a.json": b'{"a":' + b"[" * 64 + b"]" * 64 + b"}"},
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_sample_past_a_limit(tmp_path, limit):
    write_set(tmp_path, {"a.png": PNG} | PAST_A_LIMIT[limit]())
    fault = run("strata-data", "check", tmp_path, status=1, **capped(100)).stdout.splitlines()[0]
    assert fault.startswith(f"fault: {tmp_path}/a.") and "past the limit" in fault


def tar_header(name, size):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


def test_a_huge_member_is_not_read(tmp_path):
    write_set(tmp_path, {"a.png": PNG, "b.tar.gz": gzip.compress(tar_header("b.png", 1 << 32) + bytes(9999))})
    os.truncate(tmp_path / "a.png", 1 << 31)
    report = run("strata-data", "check", tmp_path, status=1, **capped(100)).stdout
    assert "a.png: has 2147483648 bytes, past the limit" in report
    assert "b.tar.gz: b.png: has 4294967296 bytes, past the limit" in report


def test_a_huge_model_is_not_read(tmp_path):
    path = tmp_path / "model.strata"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a.npy", "b.npy"):
            archive.writestr(name, bytes(12345))
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 12345), struct.pack("<I", 600 * MEGABYTE)))
    assert "past the limit" in run("strata", "info", path, status=1, **capped(100)).stderr
    os.truncate(path, 1 << 31)
    assert "past the limit" in run("strata", "info", path, status=1, **capped(100)).stderr


def test_memory_is_bounded_when_all_photographs_come_before_all_notes(tmp_path):
    count, size = 48, 4 * MEGABYTE
    photo, notes = gzip.compress(PNG.ljust(size, b"\0")), gzip.compress(b'{"stage": "room"}'.ljust(512))
    with open(tmp_path / "set.tar.gz", "wb") as archive:
        for suffix, length, content in (("png", size, photo), ("json", 512, notes)):
            for key in range(count):
                archive.write(gzip.compress(tar_header(f"{key}.{suffix}", length)) + content)
        archive.write(gzip.compress(bytes(1024)))
    # The cap is on address space, and each block of 4 MB takes 6 for its alignment: 288 if all were held.
    assert f"stage {count}\n0 faults" in run("strata-data", "check", tmp_path, **capped(260)).stdout
