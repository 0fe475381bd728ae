"""Every task and method through every interface. Times are for one image, and their peer is the time
that Pillow takes to decode it. ONLY=interfaces:PART runs one of the functions in `measure`."""

import csv
import ctypes
import functools

import numpy as np
from measure import Figure, photographs, seconds, timed
from PIL import Image
from support import BUILD, LIGHT_MODEL, TASKS, methods, synth

BARE = {
    "all": "json,depth.npy",
    "order": "json",
    "edges": "png",
    "depth": "npy",
    "scale": "json",
    "stage": "json",
}
WITH_PREVIEW = ("order", "edges", "depth")
KINDS = (
    ("160x120", "jpg", 16),
    ("640x480", "jpg", 16),
    ("640x480", "png", 16),
    ("4000x3000", "jpg", 4),
    ("4000x3000", "png", 2),
)


@functools.cache
def decoding(folder):
    """The folder's number of photographs, and the seconds to decode one."""
    files = [path for path in folder.iterdir() if path.suffixes in ([".jpg"], [".png"])]
    return len(files), seconds(lambda: [Image.open(path).load() for path in files], 2) / len(files)


def each_image(name, timing, folder, count=None):
    in_folder, decode = decoding(folder)
    ours = timing.seconds / (count or in_folder)
    return Figure(f"{name}, decodes", ours / decode, ours=ours, peer=decode, megabytes=timing.megabytes)


@functools.cache
def resized(scratch, size, suffix, count):
    """With a sensor's grain, without which an enlarged photograph is too easy to decode."""
    folder = scratch / f"{size}-{suffix}"
    folder.mkdir()
    random = np.random.default_rng(0)
    for path in sorted(photographs(scratch).glob("*.jpg"))[::4][:count]:
        pixels = np.asarray(Image.open(path).resize(tuple(map(int, size.split("x")))))
        grainy = np.minimum(pixels, 251) + random.integers(0, 5, (*pixels.shape[:2], 1), np.uint8)
        Image.fromarray(grainy).save(folder / f"{path.stem}.{suffix}", quality=90, compress_level=1)
    return folder


def sizes(scratch, model=(), tasks=("all", *TASKS)):
    """The shipped model, on a folder."""
    for size, suffix, count in KINDS:
        folder = resized(scratch, size, suffix, count)
        for task in tasks:
            name, words = f"{task}, {size} {suffix}", ("strata", task, folder, *model, "-o", scratch / "out")
            bare = timed(*words, "--write", BARE[task], threads=1, repeats=2)
            yield each_image(f"{name}, bare", bare, folder)
            yield each_image(f"{name}, default outputs", timed(*words, threads=1, repeats=2), folder)
            yield each_image(f"{name}, the same on 2 threads", timed(*words, threads=2, repeats=2), folder)
            if task in WITH_PREVIEW:
                both = timed(*words, "--write", f"{BARE[task]},preview", threads=1, repeats=2)
                share = both.seconds / bare.seconds - 1
                yield Figure(f"{name}, preview over prediction", share, goal=1, lower_is_better=True)


def light_sizes(scratch):
    yield from sizes(scratch, LIGHT_MODEL, TASKS)


def scoring(scratch):
    """The shipped model through `strata eval`."""
    for size, count in ("320x240", 24), ("4000x3000", 2):
        folder = synth("scenes", count, 73, scratch / f"scored-{size}", "--size", size)
        for task in TASKS:
            timing = timed("strata", "eval", task, folder, threads=1, repeats=1)
            yield each_image(f"eval {task}, {size}", timing, folder)


class Pixels(ctypes.Structure):
    _fields_ = (
        ("pixels", ctypes.c_void_p),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("stride", ctypes.c_ssize_t),
        ("format", ctypes.c_int),
    )


def library_seconds(path, photo, threads):
    """One warm call of strata_predict."""
    library = ctypes.CDLL(str(BUILD / ".libs/libstrata.so"))
    library.omp_set_num_threads(threads)
    library.strata_model_open.restype = library.strata_result_new.restype = ctypes.c_void_p
    library.strata_predict.restype = ctypes.c_bool
    model = ctypes.c_void_p(library.strata_model_open(bytes(path), None))
    result, rgb = ctypes.c_void_p(library.strata_result_new()), np.array(Image.open(photo))
    image = Pixels(rgb.ctypes.data, rgb.shape[1], rgb.shape[0])

    def predict():
        assert library.strata_predict(model, ctypes.byref(image), None, result, None)

    best = seconds(predict, 5)
    library.strata_result_free(result)
    library.strata_model_free(model)
    return best


def one_method(scratch, task, method, training, test):
    name, model, out = f"{task} {method}", scratch / f"{task}-{method}.strata", scratch / "out"
    reused = ("--edges", scratch / "edges-cascade.strata") if task == "order" and method != "neural" else ()
    words = ("strata-train", task, training, "--method", method, *reused, "-o", model)
    yield each_image(f"{name}, strata-train on 2 threads", timed(*words, threads=2, repeats=1), training)
    photo = min(test.glob("*.jpg"))
    for threads in (1, 2):
        for interface, count, words in (
            ("one photograph", 1, (task, photo, "-o", out)),
            ("a folder", None, (task, test, "-o", out)),
            ("eval", None, ("eval", task, test)),
        ):
            timing = timed("strata", *words, "-m", model, threads=threads, repeats=2)
            yield each_image(f"{name}, {interface} on {threads}", timing, test, count)
        ours, (_, decode) = library_seconds(model, photo, threads), decoding(test)
        yield Figure(f"{name}, library on {threads}, decodes", ours / decode, ours=ours, peer=decode)


def every_method(scratch):
    training = synth("scenes", 48, 71, scratch / "interfaces-train")
    test = synth("scenes", 12, 72, scratch / "interfaces-test", "--size", "640x480")
    for task in sorted(TASKS, key=lambda task: task != "edges"):  # order reuses the detector
        for method in methods(task):
            yield from one_method(scratch, task, method, training, test)


def data_sets(scratch):
    folder, listing = scratch / "interfaces-data", scratch / "list.csv"
    for threads in (1, 2):
        for kind in ("shapes", "scenes"):
            words = ("synth", kind, "-n", 48, "--size", "640x480", "-f", "-o", folder)
            timing = timed("strata-data", *words, threads=threads, repeats=1)
            yield each_image(f"strata-data synth {kind} on {threads}", timing, folder)
            decoding.cache_clear()
        with listing.open("w", newline="") as file:
            rows = [(path, *folder.glob(f"{path.stem}.depth.*")) for path in folder.glob("*.jpg")]
            csv.writer(file).writerows([("photo", "depth"), *rows])
        for words in (("check", folder), ("import", "list", listing, "-f", "-o", scratch / "imported.tar")):
            timing = timed("strata-data", *words, threads=threads)
            yield each_image(f"strata-data {words[0]} on {threads}", timing, folder)
        decoding.cache_clear()


def measure(scratch):
    for part in (sizes, scoring, light_sizes, every_method, data_sets):
        yield from part(scratch)
