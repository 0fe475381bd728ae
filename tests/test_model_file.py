"""Model files against NumPy and zipfile."""

import ctypes
import json
import os
import zipfile

import numpy as np
import pytest
from samples import npy, write_set
from support import shim

HEAD = {"format": "strata", "version": 1}


def copy_model(source, target):
    """Returns the error, if any."""
    message = ctypes.create_string_buffer(1024)
    copied = shim("shim_copy_model", os.fsencode(source), os.fsencode(target), message)
    assert copied or message.value
    return message.value.decode(errors="replace")


def test_a_model_survives_and_numpy_opens_it(tmp_path):
    random = np.random.default_rng(0)
    types = ["u1", "i1", "u2", ">i2", "i4", "f2", ">f4", "f8"]
    arrays = {
        f"part/{kind[-2:]}": random.uniform(0, 99, (2, 3, 4, 5)).astype(kind, order="F") for kind in types
    }
    arrays |= {"empty": np.zeros((0, 3), "f4"), "scalar": np.float64(0.1), "sparse": np.eye(300, dtype="f4")}
    arrays["dense"] = random.normal(size=20000).astype("f4")
    description = HEAD | {"part": {"third": 1 / 3}}
    write_set(
        tmp_path / "a.zip", {"model.json": description} | {f"{k}.npy": npy(v) for k, v in arrays.items()}
    )
    assert copy_model(tmp_path / "a.zip", tmp_path / "b") == copy_model(tmp_path / "b", tmp_path / "c") == ""
    assert (tmp_path / "b").read_bytes() == (tmp_path / "c").read_bytes()
    with np.load(tmp_path / "b") as model:
        assert json.loads(model["model.json"]) == description
        assert all(np.array_equal(model[name], array) for name, array in arrays.items())
        assert {member.date_time for member in model.zip.infolist()} == {(1980, 1, 1, 0, 0, 0)}
        assert model.zip.getinfo("sparse.npy").compress_type == zipfile.ZIP_DEFLATED
        assert model.zip.getinfo("dense.npy").compress_type == zipfile.ZIP_STORED


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"a.npy": npy(np.ones(2))}, "is not a Strata model"),
        ({"model.json": HEAD | {"version": 3}}, "format version 3"),
        ({"model.json": b"{"}, "model.json: malformed JSON"),
        ({"model.json": HEAD, "a.npy": npy(np.ones(2))[:-1]}, "a.npy: the .npy is cut short"),
        *(
            ({"model.json": HEAD, "a.npy": npy(np.array([1, np.inf], t))}, "not finite")
            for t in ("f2", "f4", "f8")
        ),
    ],
)
def test_a_bad_model_is_refused(tmp_path, files, cause):
    error = copy_model(write_set(tmp_path / "a.zip", files), tmp_path / "b")
    assert error.startswith(f"{tmp_path}/a.zip: ") and cause in error


def test_a_large_model_is_read_whole(tmp_path):
    arrays = {f"a{i}.npy": npy(np.full(6_000_000, i, np.uint8)) for i in range(4)}
    assert copy_model(write_set(tmp_path / "a.zip", {"model.json": HEAD} | arrays), tmp_path / "b") == ""
    with np.load(tmp_path / "b") as model:
        assert [model[f"a{i}"].mean() for i in range(4)] == [0, 1, 2, 3]


def test_a_cut_or_a_changed_number_never_passes(tmp_path):
    values = np.random.default_rng(0).integers(0, 256, 2000, dtype=np.uint8)
    write_set(tmp_path / "a.zip", {"model.json": HEAD, "a.npy": npy(values)})
    assert copy_model(tmp_path / "a.zip", tmp_path / "whole") == ""
    whole = (tmp_path / "whole").read_bytes()
    start = whole.index(values.tobytes())
    changed = [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in (start, start + 1999)]
    for damaged in changed + [whole[:size] for size in range(0, len(whole), 97)]:
        (tmp_path / "damaged").write_bytes(damaged)
        assert "cut short" in copy_model(tmp_path / "damaged", tmp_path / "b")
