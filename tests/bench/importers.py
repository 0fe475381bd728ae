"""Each importer on a small and a large source, on two threads. The peer is the time that Pillow takes to
decode a frame's photograph once."""

import csv
import io
import json

import numpy as np
import scipy.io
from measure import Figure, photographs, seconds, timed
from PIL import Image
from samples import encoded, write_mat73


def frame(scratch, size):
    """A photograph, its depth in metres, and 24 blocks for segments."""
    photo = np.asarray(Image.open(min(photographs(scratch).glob("*.jpg"))).resize(size))
    rows, columns = np.mgrid[: size[1], : size[0]]
    depth = 4 - 3 * rows / size[1] + np.random.default_rng(0).normal(0, 0.003, rows.shape)
    return photo, depth.astype("f4"), 4 * rows // size[1] * 6 + 6 * columns // size[0]


def frames(folder, count, jpeg, depth, _ids):
    png = encoded(np.uint16(1000 * depth))
    for name, file in ("rgb/{}.jpg", jpeg), ("depth/{}.png", png):
        (folder / name).parent.mkdir()
        for index in range(count):
            (folder / name.format(index)).write_bytes(file)
    return "frames", folder / "rgb", folder / "depth", "--depth-unit", "mm"


def listing(folder, count, *parts):
    frames(folder, count, *parts)
    with (folder / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("photo", "depth"), *((f"rgb/{i}.jpg", f"depth/{i}.png") for i in range(count))]
        )
    return "list", folder / "list.csv", "--depth-unit", "mm"


def coco(folder, count, jpeg, depth, _ids):
    (height, width), random, images, annotations = depth.shape, np.random.default_rng(0), [], []
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 40, endpoint=False)) * height / 6
    for index in range(count):
        (folder / f"{index}.jpg").write_bytes(jpeg)
        images.append({"id": index, "file_name": f"{index}.jpg", "width": width, "height": height})
        for x, y in random.uniform(0.2, 0.8, (8, 2)) * (width, height):
            polygon = np.c_[x + circle.real, y + circle.imag].round(2).ravel().tolist()
            annotations.append({"id": len(annotations), "image_id": index, "segmentation": [polygon]})
    (folder / "coco.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    return "coco", folder / "coco.json"


def nyu(folder, count, jpeg, depth, ids):
    parts = np.asarray(Image.open(io.BytesIO(jpeg))), depth, ids.astype("u2"), np.ones_like(ids, "u1")
    names = "images", "depths", "labels", "instances"
    write_mat73(
        folder / "nyu.mat",
        **{name: np.stack([part] * count, -1) for name, part in zip(names, parts, strict=True)},
    )
    return "nyu", folder / "nyu.mat"


def make3d(folder, count, jpeg, _depth, _ids):
    grid = {"Position3DGrid": np.random.default_rng(0).uniform(2, 60, (55, 305, 4))}
    for index in range(count):
        (folder / f"img-{index}.jpg").write_bytes(jpeg)
        scipy.io.savemat(folder / f"depth_sph_corr-{index}.mat", grid, do_compression=True)
    return "make3d", folder


SMALL, LARGE = (640, 480), (4000, 3000)
SOURCES = (
    *(
        (write, size, count)
        for write in (frames, listing, coco)
        for size, count in ((SMALL, 10), (SMALL, 1000), (LARGE, 8))
    ),
    (nyu, SMALL, 10),
    (nyu, SMALL, 100),
    (make3d, (1704, 2272), 4),
    (make3d, (1704, 2272), 100),
)


def measure(scratch):
    for number, (write, size, count) in enumerate(SOURCES):
        (folder := scratch / f"import-{number}").mkdir()
        photo, depth, ids = frame(scratch, size)
        jpeg = encoded(photo, "JPEG", quality=90)
        words = write(folder, count, jpeg, depth, ids)
        timing = timed(
            "strata-data", "import", *words, "-f", "-o", scratch / "imported.tar", threads=2, repeats=2
        )
        ours, decode = timing.seconds / count, seconds(lambda jpeg=jpeg: Image.open(io.BytesIO(jpeg)).load())
        name = f"import {words[0]}, {count:,} of {size[0]}x{size[1]}, decodes"
        yield Figure(name, ours / decode, ours=ours, peer=decode, megabytes=timing.megabytes)
