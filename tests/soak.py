"""`make soak`: training through killed ranks, a full disk and a cut link.

Every failure must come with a message and leave no bad model, and the same command must then end
with the bytes of an unbroken run.
"""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from support import command, environment, synth
from testbed import log_events, obstacle, ranks_among, text_of, two_hosts, wait_for
from tiny_encoder import write_encoder

JOBS = (
    "all --init ENCODER --tokens 20 --steps 40 --batch 3",
    "depth --init ENCODER --tokens 20 --steps 100 --batch 3",
    "order --method boosted --edges none",
    "order --method global --edges none",
    "edges --method cascade",
    "edges --method pfeat",
    "depth --method joint --steps 20 --edges none",
    "depth --method gaussian",
    "depth --method planes",
    "scale --method fisher",
    "scale --method mixture",
    "stage --method fisher",
)
PATIENCE = 120  # seconds, after which a run counts as hung


class Trial:
    """One training command, and what it gives when nothing goes wrong."""

    def __init__(self, job, data, folder):
        folder.mkdir(parents=True, exist_ok=True)
        encoder = write_encoder(folder / ".encoder")
        task, *options = (encoder if word == "ENCODER" else word for word in job.split())
        self.job, self.arguments = job, (task, data, *options, "--checkpoint-every", 0.05)
        self.model, self.log, self.output = folder / "model", folder / "log", folder / "output"
        self.expected, self.resumed = None, 0
        assert self.finish(self.start(2)) == 0, text_of(self.output)
        self.seconds = log_events(self.log, "total")[0]["time"]

    def start(self, ranks, hosts=None):
        """Returns once training has begun."""
        self.log.unlink(missing_ok=True)
        arguments = (*self.arguments, "-o", self.model, "--log", self.log)
        words = command("strata-train", *arguments, ranks=None if hosts else ranks)
        with self.output.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            launcher = subprocess.Popen(
                hosts.mpirun(*words) if hosts else words, env=environment(ranks, 1), **streams
            )
        wait_for(lambda: log_events(self.log, "start") or launcher.poll() is not None, "the start")
        return launcher

    def finish(self, launcher):
        """Waits for the run, checks and removes any model, and returns the exit status."""
        try:
            status = launcher.wait(PATIENCE)
        finally:
            launcher.terminate()
        said = text_of(self.output)
        assert "damaged" not in said and "does not fit" not in said and "Sanitizer" not in said, said
        self.resumed += "resuming" in said or "images were in" in said
        if status == 0 or self.model.exists():
            self.expected = self.expected or self.model.read_bytes()
            assert self.model.read_bytes() == self.expected, f"{self.job}: another model after\n{said}"
            self.model.unlink()
        return status

    def recover(self, ranks):
        assert self.finish(self.start(ranks)) == 0, text_of(self.output)
        # A kill while the model is being written may leave its hidden draft.
        left = {path.name for path in self.model.parent.glob("[!.]*")} - {"log", "output"}
        assert not left, f"{self.job} left {left} behind"


def children(pid):
    with contextlib.suppress(OSError):
        return [
            child
            for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()
        ]
    return []


def kill_ranks(trial, kills, chance):
    """A chain of runs on 1 to 3 ranks. A kill that comes too late does not count."""
    window = trial.seconds
    while kills:
        launcher = trial.start(chance.randint(1, 3))
        with contextlib.suppress(subprocess.TimeoutExpired):
            launcher.wait(chance.uniform(0, window))
        ranks = ranks_among(children(launcher.pid)) if launcher.poll() is None else []
        if ranks:
            with contextlib.suppress(ProcessLookupError):
                os.kill(chance.choice(ranks), signal.SIGKILL)
        if trial.finish(launcher):
            assert ranks and "signal 9" in text_of(trial.output), text_of(trial.output)
            kills, window = kills - 1, trial.seconds
        else:  # the first run may have been slowed by other work
            window /= 2
    trial.recover(chance.randint(1, 3))


@contextlib.contextmanager
def small_disk(folder, size):
    """A file system in a mount namespace that lasts as long as the shell that holds it."""
    folder.mkdir(exist_ok=True)
    hold = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        f'mount -t tmpfs -o size={size} soak "$0" && echo && cat',
        folder,
    ]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "cannot mount a tmpfs"
        yield Path(f"/proc/{holder.pid}/root{folder}")


def fill_disk(trial, chance):
    """Leaves too little room for the model, then makes room."""
    size, usual = 1 << 28, trial.model
    with small_disk(usual.parent / "disk", size) as disk:
        trial.model = disk / "model"
        with (disk / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, size - chance.randrange(len(trial.expected)))
        assert trial.finish(trial.start(2)) == 1, text_of(trial.output)
        assert "No space left on device" in text_of(trial.output), text_of(trial.output)
        (disk / "ballast").unlink()
        trial.recover(2)
    (usual.parent / "disk").rmdir()
    trial.model = usual


def cut_link(trial, chance, for_good):
    """A short cut only delays the job. After a lasting one it must say so, and resume elsewhere."""
    with two_hosts() as hosts:
        for delay in (chance.uniform(0, trial.seconds / 2), 0, 0, 0):
            launcher = trial.start(2, hosts)
            time.sleep(delay)
            hosts.set_link("down")
            time.sleep(0.3)
            if not log_events(trial.log, "total"):
                break
            hosts.set_link("up")
            trial.finish(launcher)
        else:
            raise AssertionError("the job was always over before the cut")
        if not for_good:
            hosts.set_link("up")
            assert trial.finish(launcher) == 0, text_of(trial.output)
            return
        wait_for(lambda: "a link may be down" in text_of(trial.output), lambda: text_of(trial.output))
        hosts.end_processes()
        assert trial.finish(launcher) != 0
    trial.recover(3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", nargs="+", default=JOBS, help='as "depth --method planes"')
    settings = parser.parse_args()
    chance, reason = random.Random(settings.seed), obstacle()
    with tempfile.TemporaryDirectory() as scratch:
        data = synth("scenes", 16, 1, Path(scratch) / "data", "--size", "96x72")
        trials = []
        for number, job in enumerate(settings.jobs):
            trials.append(trial := Trial(job, data, Path(scratch) / str(number)))
            kills = len(range(number, settings.kills, len(settings.jobs)))
            kill_ranks(trial, kills, chance)
            if not reason:
                fill_disk(trial, chance)
            faults = f"{kills} kills" + ("" if reason else " and a full disk")
            print(f"{job:<36} {faults}: same bytes; {trial.resumed} runs took up saved work", flush=True)
        if reason:
            print(f"skipped the full disk and the cut link: {reason}")
            return
        longest = max(trials, key=lambda trial: trial.seconds)
        for for_good in (False, True):
            cut_link(longest, chance, for_good)
        print(f"{longest.job:<36} a short and a lasting cut of the link: same bytes")


if __name__ == "__main__":
    main()
