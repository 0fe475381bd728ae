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
        for field in ("collectives", "collective_bytes", "cpu_most", "cpu_total"):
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


@functools.cache
def fine_tuning(scratch, shards):
    """The steps of the default run, from what three more of them cost where each of the most ranks has
    its true load. `depth` has the least work in a step, so its efficiency holds for the other tasks."""
    counts = numbers_from("RANKS", "2 4 8 16 32")
    batch, extra = PICTURES_A_RANK * max(counts), {}
    for ranks in (min(counts), max(counts)):
        jobs = (f"depth --batch {batch} --steps {steps}" for steps in (1, 4))
        short, long = (summaries(scratch, job, shards, ranks)["fine-tuning"] for job in jobs)
        extra[ranks] = {field: (long[field] - short[field]) / 3 for field in long}
    fewest, most = extra[min(counts)], extra[max(counts)]
    picture = (fewest["cpu_total"] - min(counts) * serial_part(fewest, most, counts)) / batch
    serial = most["cpu_most"] - PICTURES_A_RANK * picture
    print(
        f"a step: {1e3 * picture:.1f} ms a picture, {1e3 * serial:.1f} ms serial or uneven, "
        f"{most['collectives']:.0f} collectives of {most['collective_bytes'] / 1e6:.1f} MB"
    )
    step = Phase(PICTURES_A_RANK * RANKS * picture, serial, most["collectives"], most["collective_bytes"])
    return step.times(EPOCHS * IMAGES / PICTURES_A_RANK / RANKS)


def serial_part(fewest, most, counts):
    """What every rank repeats."""
    return max(most["cpu_total"] - fewest["cpu_total"], 0) / (max(counts) - min(counts))


def extend(name, lines, quarter):
    """A phase on a million images. `quarter` is its summary on a quarter of the measured ones."""
    phase, fewest, most = fit(lines), lines[min(lines)], lines[max(lines)]
    is_network = name in MOST_STEPS
    # On a set as small as the quarter, the pair trees do extra work that hides their growth.
    grows = name == "pair trees" or fewest["cpu_total"] > 1.5 * quarter["cpu_total"]
    if grows and not is_network:
        return replace(phase, parallel=phase.parallel * IMAGES / MEASURED_IMAGES)
    # Its work is bounded, and it is taken to gain nothing from more ranks than were measured.
    bounded = replace(phase, parallel=fewest["cpu_total"] - most["cpu_most"], serial=most["cpu_most"])
    return bounded.times(MOST_STEPS.get(name, NETWORK_STEPS) / NETWORK_STEPS)


def efficiency(phases, bandwidth):
    alone = sum(phase.parallel + phase.serial for phase in phases)
    return 100 * alone / RANKS / sum(phase.seconds(bandwidth) for phase in phases)


def project(scratch, job, shards, index):
    measured = measure_phases(scratch, job, shards)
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
