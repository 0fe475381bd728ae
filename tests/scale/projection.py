"""Each phase's collectives and serial work at 2 to 32 ranks, and from them the efficiency that 1,024
ranks would have on a million images: `make bench-scale ONLY=projection`. docs/cluster.md has the model.

JOBS chooses the commands, with commas between them, and RANKS the numbers of ranks.
"""

import functools
import math
import os
from dataclasses import dataclass, replace

import numpy as np
from measure import Figure
from support import synth, train
from testbed import log_events, numbers_from

NETWORK_STEPS = 16
MOST_STEPS = {"contour network": 4000, "network for open scenes": 10000, "network for rooms": 10000}
# A rank's pictures in a step, and the steps, are those that `neural` takes by default on IMAGES.
PICTURES_A_RANK, EPOCHS = 4, 4
NEURAL_JOBS = (*(f"{task} --steps 1" for task in ("all", "depth", "edges", "order")), "scale", "stage")
JOBS = (
    *NEURAL_JOBS,
    "order --method global --edges none",
    "order --method boosted --edges none",
    f"edges --method cascade --steps {NETWORK_STEPS}",
    "edges --method loop",
    "depth --method gaussian",
    f"depth --method joint --steps {NETWORK_STEPS} --edges none",
    "scale --method fisher",
    "scale --method mixture",
    "stage --method fisher",
)
# What a quarter of the images cannot show: order does extra work on small sets, and bounds lie higher.
GROWING = {"pair cues", "pair trees"}
BOUNDED = {*MOST_STEPS, "fine-tuning", "pairs of tokens", "tokens", "errors of depth", "other", "export"}
MEASURED_IMAGES, INDEXED_IMAGES, SHARDS = 256, 16384, 64
IMAGES, RANKS = 1e6, 1024
LATENCY, BANDWIDTH, SLOW_BANDWIDTH = 2e-6, 5e9, 1e9  # seconds a hop; bytes a second for each rank
IMBALANCE = 1.03


@dataclass
class Phase:
    parallel: float  # CPU seconds that the ranks share
    serial: float  # CPU seconds that some rank spends however many there are
    collectives: float
    bytes: float

    def seconds(self, bandwidth):
        network = 2 * math.log2(RANKS) * LATENCY * self.collectives + 2 * self.bytes / bandwidth
        return IMBALANCE * self.parallel / RANKS + self.serial + network

    def times(self, factor):
        return Phase(*(factor * value for value in vars(self).values()))


def summaries(scratch, job, shards, ranks, status=0):
    """Phases that differ only after a comma, such as the folds of one learner, are added up."""
    task, *options = job.split()
    log, phases = scratch / "log", {}
    log.unlink(missing_ok=True)
    train(
        task,
        *shards,
        *options,
        "--log",
        log,
        "--restart",
        output=scratch / "model",
        ranks=ranks,
        threads=1,
        status=status,
    )
    for line in log_events(log, "summary"):
        sums = phases.setdefault(line["phase"].partition(",")[0], {})
        for field in ("collectives", "collective_bytes", "cpu_rank_0", "cpu_most", "cpu_total"):
            sums[field] = sums.get(field, 0) + line[field]
    return phases


def fit(lines):
    """The busiest rank's CPU time is serial + parallel / ranks. Runs on more ranks weigh more."""
    ranks = np.array(list(lines), float)
    parallel, serial = np.polyfit(1 / ranks, [line["cpu_most"] for line in lines.values()], 1, w=ranks)
    last = lines[max(lines)]
    return Phase(max(parallel, 0), max(serial, 0), last["collectives"], last["collective_bytes"])


def measure_phases(scratch, job, shards, status=0):
    runs = {
        ranks: summaries(scratch, job, shards, ranks, status)
        for ranks in numbers_from("RANKS", "2 4 8 16 32")
    }
    return {name: {ranks: phases[name] for ranks, phases in runs.items()} for name in runs[max(runs)]}


def index_phase(scratch):
    """Every rank sorts a hash of every key. That shows only on more images than the rest can afford."""
    size = ("--size", "32x32", "--shard-samples", INDEXED_IMAGES // SHARDS)
    shards = [synth("shapes", INDEXED_IMAGES, 1, scratch / "index", *size)]
    stopped_at_once = "order --method global --edges none --time-limit 0.001"
    measured = fit(measure_phases(scratch, stopped_at_once, shards, status=75)["listing"])
    return replace(measured.times(IMAGES / INDEXED_IMAGES), collectives=measured.collectives)


def one_step(scratch, shards, ranks, batch, steps):
    """The mean of that many steps after the first, which also sets things up."""
    jobs = (f"depth --batch {batch} --steps {count}" for count in (1, 1 + steps))
    short, long = (summaries(scratch, job, shards, ranks)["fine-tuning"] for job in jobs)
    return {field: (long[field] - short[field]) / steps for field in long}


@functools.cache
def fine_tuning(scratch, shards):
    """All steps of the default run. `depth` has the least work in one, so it speaks for the other tasks."""
    ranks = max(numbers_from("RANKS", "2 4 8 16 32"))
    idle = one_step(scratch, shards, ranks, 1, 18)  # only rank 0 gets a picture
    repeated = (idle["cpu_total"] - idle["cpu_rank_0"]) / (ranks - 1)
    loaded = one_step(scratch, shards, ranks, PICTURES_A_RANK * ranks, 3)
    pictures = loaded["cpu_total"] / ranks - repeated
    uneven = max(loaded["cpu_most"] - loaded["cpu_total"] / ranks, 0)  # a busy host blurs it
    print(
        f"a rank's step: {1e3 * pictures:.0f} ms of pictures, {1e3 * repeated:.1f} ms that all repeat, "
        f"{1e3 * uneven:.1f} ms more on the busiest; {loaded['collective_bytes'] / 1e6:.1f} MB exchanged"
    )
    step = Phase(RANKS * pictures, repeated + uneven, loaded["collectives"], loaded["collective_bytes"])
    return step.times(EPOCHS * IMAGES / PICTURES_A_RANK / RANKS)


def extend(name, lines, quarter):
    """A phase on a million images. `quarter` is its summary on a quarter of the measured ones."""
    phase, fewest, most = fit(lines), lines[min(lines)], lines[max(lines)]
    grows = name in GROWING or fewest["cpu_total"] > 1.5 * quarter["cpu_total"]
    if grows and name not in BOUNDED:
        return replace(phase, parallel=phase.parallel * IMAGES / MEASURED_IMAGES)
    # Its work is bounded, and it is taken to gain nothing from more ranks than were measured.
    bounded = replace(phase, parallel=fewest["cpu_total"] - most["cpu_most"], serial=most["cpu_most"])
    return bounded.times(MOST_STEPS.get(name, NETWORK_STEPS) / NETWORK_STEPS)


def efficiency(phases, bandwidth):
    alone = sum(phase.parallel + phase.serial for phase in phases)
    return 100 * alone / RANKS / sum(phase.seconds(bandwidth) for phase in phases)


def project(scratch, job, shards, index):
    measured = measure_phases(scratch, job, shards)
    measured.pop("scenes to replay", None)  # only small sets have them
    quarter = summaries(scratch, job, shards[: SHARDS // 4], min(measured["listing"]))
    print(f"{job:<34} {'collectives':>15} {'MB':>17} {'parallel s':>10} {'serial s':>9} {'projected s':>11}")
    phases = []
    for name, lines in measured.items():
        phases.append(
            index if name == "listing" else extend(name, lines, quarter.get(name, {"cpu_total": 0}))
        )
        found, first = fit(lines), lines[min(lines)]
        counts = f"{first['collectives']} to {found.collectives}"
        sizes = f"{first['collective_bytes'] / 1e6:.2f} to {found.bytes / 1e6:.2f}"
        work = f"{found.parallel:>10.3f} {found.serial:>9.3f} {phases[-1].seconds(BANDWIDTH):>11.2f}"
        print(f"  {name:<32} {counts:>15} {sizes:>17} {work}")
    if "fine-tuning" in measured:
        phases.append(fine_tuning(scratch, tuple(shards)))
    seconds = sum(phase.seconds(BANDWIDTH) for phase in phases)
    detail = f"{seconds:.3g} s; {efficiency(phases, SLOW_BANDWIDTH):.0f}% on the slow network"
    goal = 90 if job in NEURAL_JOBS else 80
    return Figure(f"{job}, projected efficiency (%)", efficiency(phases, BANDWIDTH), goal=goal, detail=detail)


def measure(scratch):
    size = ("--size", "320x240", "--shard-samples", MEASURED_IMAGES // SHARDS)
    shards = sorted(synth("scenes", MEASURED_IMAGES, 1, scratch / "scenes", *size).iterdir())
    index = index_phase(scratch)
    for job in os.environ["JOBS"].split(",") if os.environ.get("JOBS") else JOBS:
        yield project(scratch, job, shards, index)
