"""Time an image, and memory, as the set grows: `make bench-scale ONLY=growth`.

SIZES and DEFAULT_SIZES choose the numbers of images, and MEMORY the megabytes of a rank.
"""

import shutil

from measure import Figure
from support import synth, train
from testbed import log_events, numbers_from

SHARD = 250


def grow(scratch, kind, job, sizes, must_spill):
    """Each set is the first shards of the largest."""
    (megabytes,) = numbers_from("MEMORY", "400")
    folder, log = scratch / "shards", scratch / "log"
    shard = min(SHARD, sizes[0] // 2)
    synth(kind, sizes[-1], 1, folder, "--size", "160x120", "--shard-samples", shard)
    shards, (task, *options), smallest = sorted(folder.iterdir()), job.split(), None
    for size in sizes:
        log.unlink(missing_ok=True)
        settings = (*options, "--memory", f"{megabytes}M", "--log", log)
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


def defaults(scratch):
    for kind, task in (("shapes", "order --method boosted"), ("scenes", "depth --method joint")):
        yield from grow(scratch, kind, task, numbers_from("DEFAULT_SIZES", "500 5000"), False)


def measure(scratch):
    for part in (order, depth, defaults):
        yield from part(scratch)
