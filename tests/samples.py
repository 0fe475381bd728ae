"""Making users' files with other software, and seeing what Strata reads from them."""

import io
import json
import os
import struct
import tarfile
import tempfile
import zipfile
import zlib
from types import SimpleNamespace

import h5py
import numpy as np
from PIL import Image
from support import shim

WIDTH, HEIGHT = 48, 32


def picture(seed=0, width=WIDTH, height=HEIGHT):
    """Smooth, and unlike itself under any turn or mirror."""
    corners = np.random.default_rng(seed).integers(0, 256, (3, 4, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(corners).resize((width, height), Image.BILINEAR))


def blocks(ids, width=WIDTH, height=HEIGHT):
    """A mask with a block for each item of a small array."""
    ids = np.asarray(ids)
    return ids[np.arange(height) * len(ids) // height][:, np.arange(width) * ids.shape[1] // width]


def encoded(pixels, kind="PNG", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def png_from_rows(rows, width, height, depth, colour_type, interlaced=False):
    """For the kinds of PNG that Pillow does not write."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def write_set(path, files):
    """Write names and their bytes or JSON, in order, as a folder or as the archive that `path` names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, as_bytes(content))
    elif ".tar" in path.suffixes:
        with tarfile.open(path, "w:" + path.suffix[1:].replace("tar", "")) as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(as_bytes(content))
                archive.addfile(member, io.BytesIO(as_bytes(content)))
    else:
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(as_bytes(content))
    return path


def read_set(path):
    """What Strata reads: `faults`, `strays`, and `samples` by key, each with its arrays or an `error`."""
    with tempfile.TemporaryDirectory() as scratch:
        assert shim("shim_read_samples", os.fsencode(path), os.fsencode(f"{scratch}/read"))
        with np.load(f"{scratch}/read") as arrays:
            summary = json.loads(arrays["model.json"])
            for name in arrays.files[1:]:
                _, entry, part = name.split("/")
                summary["samples"][entry][part] = arrays[name]
    summary["samples"] = {sample["key"]: sample for sample in summary["samples"].values()}
    return SimpleNamespace(**summary)


def read_sample(folder, files):
    """Write the files of one sample, whose key is "a", and read it."""
    return read_set(write_set(folder, files)).samples["a"]


def write_mat73(path, scenes=(), **arrays):
    """MATLAB's HDF5: a header in the user block, the axes reversed, and each class named."""
    with h5py.File(path, "w", userblock_size=512) as file:

        def put(name, data, kind):
            dataset = file.create_dataset(name, data=data.T, compression="gzip")
            # MATLAB ends this text with a NUL, and h5py by default does not. Both must work.
            dataset.attrs.create("MATLAB_class", kind, dtype=f"S{len(kind) + (name != 'depths')}")
            return dataset

        for name, array in arrays.items():
            put(name, array, {"float32": "single"}.get(array.dtype.name, array.dtype.name))
        texts = [
            put(f"#refs#/{i}", np.array([list(map(ord, s))], "u2"), "char") for i, s in enumerate(scenes)
        ]
        for text in texts:
            text.attrs["MATLAB_int_decode"] = np.int32(2)
        if texts:
            put("scenes", np.array([[text.ref] for text in texts], h5py.ref_dtype), "cell")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
