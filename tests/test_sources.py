"""No photograph in a folder or an archive is passed over, and no damage to one is."""

import bz2
import gzip
import lzma

import numpy as np
import pytest
from samples import encoded, picture, read_set, write_set
from support import LIGHT_MODEL, run

JPEG, PNG = encoded(picture(), "JPEG"), encoded(picture(1))
PACKINGS = {"tar": bytes, "tar.gz": gzip.compress, "tar.xz": lzma.compress, "tar.bz2": bz2.compress}


@pytest.mark.parametrize("container", ["folder", "set.tar", "set.tar.gz", "set.zip"])
def test_content_decides_what_is_a_photograph(tmp_path, container):
    keys = {
        **{"a.jfif": "a", "b.JPE": "b", "c.webp": "c", "d.dat": "d", "bare": "bare"},
        **{"frame.01": "frame.01", "frame.02": "frame.02", "lion.pred.prey.jpg": "lion.pred.prey"},
    }
    others = {"d.json": {"fx": 70}, "a.jfif~": JPEG, "a.seg.png.bak": PNG, "notes.txt": b"text", "empty": b""}
    found = read_set(write_set(tmp_path / container, dict.fromkeys(keys, PNG) | others))
    assert sorted(found.samples) == sorted(keys.values()) and not found.faults and len(found.strays) == 4
    assert all(np.array_equal(sample["photo"], picture(1)) for sample in found.samples.values())
    assert found.samples["d"]["camera"][0] == 70


def test_a_photograph_named_under_another_suffix(tmp_path):
    write_set(tmp_path, {"a.heic": JPEG, "a.json": {"fx": 70}})
    assert read_set(tmp_path / "a.heic").samples["a"]["camera"][0] == 70


@pytest.mark.parametrize("task", ["order", "edges", "depth", "scale", "stage"])
def test_predictions_are_no_part_of_a_set(tmp_path, task):
    write_set(tmp_path, {"lion.pred.prey.jpg": JPEG})
    run("strata", task, tmp_path, *LIGHT_MODEL, "-o", tmp_path)
    found = read_set(tmp_path)
    assert len(list(tmp_path.iterdir())) > 1
    assert (list(found.samples), found.faults, found.strays) == (["lion.pred.prey"], [], [])


def archives(folder, kind):
    return [write_set(folder / f"{key}.{kind}", {f"{key}.jpg": JPEG}).read_bytes() for key in "ab"]


@pytest.mark.parametrize("kind", PACKINGS)
def test_joined_tars_are_read_whole(tmp_path, kind):
    first, second = archives(tmp_path, "tar")
    pack, path = PACKINGS[kind], tmp_path / f"both.{kind}"
    for joined in (pack(first + second), pack(first) + pack(second), pack(first + second) + bytes(100)):
        path.write_bytes(joined)
        found = read_set(path)
        assert [key for key in found.samples if "photo" in found.samples[key]] == ["a", "b"]
    for broken in (first + second[:1024], first + b"?" + second[1:], first + bytes(512) + second[512:]):
        path.write_bytes(pack(broken))
        assert "cut short" in read_set(path).faults[0]


def test_joined_zips_are_a_fault(tmp_path):
    (tmp_path / "both.zip").write_bytes(b"".join(archives(tmp_path, "zip")))
    assert "joined zips" in read_set(tmp_path / "both.zip").faults[0]


@pytest.mark.parametrize("kind", ["tar.gz", "tar.xz", "tar.bz2"])
def test_no_flipped_bit_changes_a_compressed_tar_unnoticed(tmp_path, kind):
    whole, path = PACKINGS[kind](archives(tmp_path, "tar")[0]), tmp_path / f"set.{kind}"
    clean = read_set(tmp_path / "a.tar").samples["a"]["photo"]
    for bit in np.random.default_rng(0).integers(0, 8 * len(whole), 60):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        found = read_set(path)
        assert found.faults or np.array_equal(found.samples["a"].get("photo"), clean), bit
