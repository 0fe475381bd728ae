"""Time an image, and memory, as the set grows: `make bench-scale ONLY=growth`.

SIZES and LIGHT_SIZES choose the numbers of images, and MEMORY the megabytes of a rank.
"""

import shutil

from measure import Figure
from support import synth, train
from testbed import log_events, numbers_from
from tiny_encoder import write_encoder

SHARD = 250


def grow(scratch, kind, job, sizes, must_spill, picture="160x120", options_for=lambda size: ()):
    """Each set is the first shards of the largest."""
    (megabytes,) = numbers_from("MEMORY", "400")
    folder, log = scratch / "shards", scratch / "log"
    shard = min(SHARD, sizes[0] // 2)
    synth(kind, sizes[-1], 1, folder, "--size", picture, "--shard-samples", shard)
    shards, (task, *options), smallest = sorted(folder.iterdir()), job.split(), None
    for size in sizes:
        log.unlink(missing_ok=True)
        settings = (*options, *options_for(size), "--memory", f"{megabytes}M", "--log", log)
        train(
            task,
            *shards[: size // shard],
            *settings,
            output=scratch / "model",
            ranks=2,
            threads=1,
            timeout=None,
        )
        (total,) = log_events(log, "total")
        each, name = total["time"] / size, f"{job}, {size:,} images"
        smallest = smallest or each
        yield Figure(f"{name}, time an image", each / smallest, 1.3, None, True, f"{each * 1e3:.3g} ms")
        spilled = total["spilled"] / 2**20
        yield Figure(
            f"{name}, MB a rank", total["memory"] / 2**20, megabytes, None, True, f"{spilled:.0f} MB spilled"
        )
    shutil.rmtree(folder)
    if must_spill:
        yield Figure(f"{name}, MB spilled", spilled, floor=1)


def order(scratch):
    yield from grow(
        scratch,
        "shapes",
        "order --method global --edges none",
        numbers_from("SIZES", "1000 10000 100000"),
        True,
    )


def depth(scratch):
    yield from grow(
        scratch, "scenes", "depth --method gaussian", numbers_from("SIZES", "1000 10000 100000"), True
    )


def neural(scratch):
    """On the tests' tiny encoder, which hides no cost of the job behind its own, for a quarter epoch."""
    start = ("--init", write_encoder(scratch / "encoder"), "--tokens", 16, "--batch", 25)
    sizes = numbers_from("SIZES", "1000 10000 100000")
    yield from grow(
        scratch, "scenes", "depth", sizes, True, "96x72", lambda size: (*start, "--steps", size // 100)
    )


def light(scratch):
    for kind, task in (("shapes", "order --method boosted"), ("scenes", "depth --method joint")):
        yield from grow(scratch, kind, task, numbers_from("LIGHT_SIZES", "500 5000"), False)


def measure(scratch):
    for part in (neural, order, depth, light):
        yield from part(scratch)
