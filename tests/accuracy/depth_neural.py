"""`depth --method neural`: the shipped model, adapting it, and training from a pretrained encoder.

STRATA_MODEL scores another model in place of the shipped one. ENCODER_SMALL and ENCODER_BASE name the
folders of dinov2-small and dinov2-base, without which those parts are left out.
"""

import functools
import io
import json
import os
import tarfile
import time

import numpy as np
from measure import Figure
from PIL import Image
from support import evaluate, real, shim, train

SHIPPED = ("-m", os.environ["STRATA_MODEL"]) if "STRATA_MODEL" in os.environ else ()
NYU = ("--protocol", "nyu")
LOWER_IS_BETTER = {"rel", "points_log10", "false_sky"}
# For each test set: its options, and each figure's floor and goal.
TARGETS = {
    "everyday": (
        (),
        {"points_order": (0.95, 0.975), "points_log10": (0.16, 0.11), "points_aligned": (0.79, 0.87)},
    ),
    "nyu": (NYU, {"delta1": (0.84, 0.90), "rel": (0.13, 0.10), "false_sky": (0.001, None)}),
    "kitti": ((), {"delta1": (0.65, 0.88)}),
    "osd": ((), {"delta1": (0.65, 0.85), "jump_f1": (0.44, 0.60)}),
    "middlebury": ((), {"delta1_aligned": (0.94, 0.97), "jump_f1": (0.48, 0.65)}),
    "outdoor": ((), {"sky_iou": (0.88, 0.94)}),
    "bsds": ((), {"order": (0.72, 0.82)}),
}


def rows(title, found, targets):
    for name, (floor, goal) in targets.items():
        yield Figure(f"{title}: {name}", found[name], floor, goal, name in LOWER_IS_BETTER)


def sigma_rows(title, found):
    yield Figure(f"{title}: truth within one sigma", found["within_sigma"], 0.60)
    yield Figure(f"{title}: truth within one sigma", found["within_sigma"], 0.76, lower_is_better=True)
    yield Figure(f"{title}: sigma_error_ratio", found["sigma_error_ratio"], 1.4, 2)


def shipped(_scratch):
    for name, (options, targets) in TARGETS.items():
        found = evaluate("depth", real(f"{name}-test"), *options, *SHIPPED)
        yield from rows(f"shipped depth, {name}", found, targets)
        if name == "nyu":
            yield from sigma_rows("shipped depth, nyu", found)


def samples_of(name, step=1):
    """Each sample's files, by suffix."""
    found = {}
    with tarfile.open(real(name)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            key, _, suffix = os.path.basename(member.name).partition(".")
            found.setdefault(key, {})[suffix] = archive.extractfile(member).read()
    return dict(sorted(found.items())[::step])


def middle_half(picture):
    return picture.crop(
        (picture.width // 4, picture.height // 4, 3 * picture.width // 4, 3 * picture.height // 4)
    )


def changed(scratch):
    """The zoom is compared with the same middle of the whole frame's answer."""
    for key, files in samples_of("nyu-test").items():
        photo, depth = (Image.open(io.BytesIO(files[suffix])) for suffix in ("jpg", "depth.png"))
        notes = json.loads(files["json"])
        centre = Image.new(depth.mode, depth.size)
        centre.paste(middle_half(depth), (depth.width // 4, depth.height // 4))
        doubled = {
            "fx": 2 * notes["fx"],
            "fy": 2 * notes["fy"],
            "depth_scale": notes.get("depth_scale", 1000),
        }
        for name, picture, truth, fields in (
            ("colour", photo, depth, notes),
            ("grey", photo.convert("L"), depth, notes),
            ("middle", photo, centre, notes),
            ("zoom", middle_half(photo).resize(photo.size, Image.BICUBIC), middle_half(depth), doubled),
        ):
            (scratch / name).mkdir(exist_ok=True)
            picture.save(scratch / name / f"{key}.jpg", quality=95)
            truth.save(scratch / name / f"{key}.depth.png")
            kept = {field: fields[field] for field in ("fx", "fy", "depth_scale") if field in fields}
            (scratch / name / f"{key}.json").write_text(json.dumps(kept))
    delta1 = {
        name: evaluate("depth", scratch / name, *SHIPPED)["delta1"]
        for name in ("colour", "grey", "middle", "zoom")
    }
    yield Figure(
        "shipped depth, nyu: delta1 lost in grey", delta1["colour"] - delta1["grey"], 0.02, 0.01, True
    )
    yield Figure(
        "shipped depth, nyu: delta1 lost in a 2x zoom",
        delta1["middle"] - delta1["zoom"],
        0.06,
        0.02,
        True,
        "{zoom:.3f}, against {middle:.3f} in the middle and {colour:.3f} in the whole".format(**delta1),
    )


def write_samples(folder, samples):
    folder.mkdir()
    for key, files in samples.items():
        for suffix, content in files.items():
            (folder / f"{key}.{suffix}").write_bytes(content)
    return folder


def adapted(scratch, *data):
    began, start = time.monotonic(), ("--init", SHIPPED[1]) if SHIPPED else ()
    model = train("depth", *data, *start, output=scratch / "adapted.strata")
    return model, f"{time.monotonic() - began:.0f} s"


def adapting(scratch):
    rooms = write_samples(scratch / "rooms", samples_of("nyu-test", 4))
    before = evaluate("depth", rooms, *NYU, *SHIPPED)["delta1"]
    frames = samples_of("osd-train")
    ten = write_samples(scratch / "ten", {key: frames[key] for key in np.array(list(frames))[3::7][:10]})
    photos = {key: {"jpg": files["jpg"]} for key, files in samples_of("everyday-train", 64).items()}
    rehearsal = write_samples(scratch / "rehearsal", photos), "--rehearse"
    for title, data, floor in (
        ("ten frames of osd", [ten], 0.08),
        ("ten frames, rehearsing 20", [ten, *rehearsal], 0.08),
        ("osd", [real("osd-train")], 0.035),
    ):
        model, took = adapted(scratch, *data)
        found = evaluate("depth", real("osd-test"), "-m", model)
        yield Figure(
            f"adapted to {title}: rel",
            found["rel"],
            floor,
            None,
            True,
            f"{took}; jump_f1 {found['jump_f1']:.2f}",
        )
        lost = before - evaluate("depth", rooms, *NYU, "-m", model)["delta1"]
        yield Figure(f"adapted to {title}: delta1 lost on nyu", lost, None, 0.1, True)


def streets(scratch):
    """KITTI has no training part here, so one of its benchmarks adapts and the others score."""
    frames = samples_of("kitti-test")
    first = write_samples(
        scratch / "streets", {key: files for key, files in frames.items() if "object" in key}
    )
    rest = write_samples(
        scratch / "others", {key: files for key, files in frames.items() if "object" not in key}
    )
    model, took = adapted(scratch, first)
    before, after = (evaluate("depth", rest, *options)["rel"] for options in (SHIPPED, ("-m", model)))
    yield Figure("adapted to 23 frames of kitti: rel", after, before, None, True, took)


@functools.cache
def from_encoder(scratch, size, *options):
    arguments = real("nyu-train"), "--init", os.environ[f"ENCODER_{size}"], *options
    output = scratch / f"{size}{''.join(map(str, options))}.strata"
    return train("depth", *arguments, output=output, ranks=2, threads=1)


def lost_to_8_bits(scratch, model):
    frames = samples_of("nyu-test", 4)
    folder = write_samples(scratch / "rounding", frames)
    photos = np.stack([np.array(Image.open(io.BytesIO(files["jpg"]))) for files in frames.values()])
    depths, focal = np.zeros(photos.shape[:3], "f4"), 519.0
    paths = os.fsencode(model), os.fsencode(os.environ["ENCODER_SMALL"])
    assert shim("shim_unrounded_depths", *paths, photos, len(photos), 640, 480, focal, depths)
    (scratch / "floats").mkdir()
    for key, depth in zip(frames, depths, strict=True):
        np.save(scratch / "floats" / f"{key}.pred.depth.npy", depth)
    exact = evaluate("depth", folder, *NYU, "--predictions", scratch / "floats")["delta1"]
    return exact - evaluate("depth", folder, *NYU, "-m", model, "--focal", focal)["delta1"]


def small(scratch):
    model = from_encoder(scratch, "SMALL", "--keep-adapters")
    found = evaluate("depth", real("nyu-test"), *NYU, "-m", model)
    yield from rows("from dinov2-small, nyu", found, {"delta1": (0.87, 0.91), "rel": (0.118, 0.095)})
    yield from sigma_rows("from dinov2-small, nyu", found)
    yield Figure(
        "from dinov2-small, nyu: delta1 lost to 8 bits", lost_to_8_bits(scratch, model), 0.005, None, True
    )


def large_batch(scratch):
    """Sixteen times the default batch, at the default rate and steps."""
    runs = from_encoder(scratch, "SMALL", "--keep-adapters"), from_encoder(scratch, "SMALL", "--batch", 128)
    usual, large = (evaluate("depth", real("nyu-test"), *NYU, "-m", model)["delta1"] for model in runs)
    yield Figure(
        "from dinov2-small, nyu: delta1 lost in a batch of 128",
        usual - large,
        0.02,
        None,
        True,
        f"{large:.3f}",
    )


def base(scratch):
    found = evaluate("depth", real("nyu-test"), *NYU, "-m", from_encoder(scratch, "BASE", "--steps", 500))
    yield from rows("from dinov2-base, nyu", found, {"delta1": (0.89, 0.93)})


def measure(scratch):
    for part in (shipped, changed, adapting, streets):
        yield from part(scratch)
    for size, part in ("SMALL", small), ("SMALL", large_batch), ("BASE", base):
        if f"ENCODER_{size}" in os.environ:
            yield from part(scratch)
