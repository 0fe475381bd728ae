"""The scripts of jobs/ under a real Slurm, and the PBS script under a stand-in for qsub."""

import json
import os
import signal
import subprocess
import time

import pytest
from support import BUILD, ROOT, environment, run, synth, train
from testbed import log_events, obstacle, process_field, ranks_in, slurm_cluster, text_of, wait_for

pytestmark = pytest.mark.cluster
METHOD = ("--method", "global", "--edges", "none")


@pytest.fixture(scope="module")
def slurm():
    if reason := obstacle("munged", "mungekey", "slurmctld", "slurmd", "sbatch"):
        pytest.skip(reason)
    with slurm_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return synth("shapes", 60, 1, tmp_path_factory.mktemp("slurm") / "data", "--size", "160x120")


@pytest.fixture(scope="module")
def expected(data):
    return train("order", data, *METHOD, output=data.parent / "alone.strata", threads=1).read_bytes()


def warn_in_mid_job(slurm, job, log, phase):
    """The ranks are held until the warning has reached them, since Slurm is slower than they are."""
    ranks = wait_for(lambda: len(found := ranks_in(slurm.namespace)) == 2 and found, "two ranks")
    wait_for(lambda: any(phase in line["phase"] for line in log_events(log, "checkpoint")), "a checkpoint")
    for pid in ranks:
        os.kill(pid, signal.SIGSTOP)
    slurm("scancel", "--batch", "--signal=USR1", job)
    for pid in ranks:
        wait_for(lambda pid=pid: int(process_field(pid, "ShdPnd"), 16) >> (signal.SIGUSR1 - 1) & 1, "USR1")
    for pid in ranks:
        os.kill(pid, signal.SIGCONT)


@pytest.fixture(scope="module")
def commands(data, expected, scenes, tiny_encoder):
    """A job's arguments, and the model that it gives alone."""
    neural = ("all", scenes, "--init", tiny_encoder, "--tokens", 20, "--steps", 60, "--batch", 3)
    alone = train(*neural, output=data.parent / "neural.strata").read_bytes()
    return {"published": (("order", data, *METHOD), expected), "neural": (neural, alone)}


@pytest.mark.parametrize(
    ("launcher", "family"), [("srun", "neural"), ("mpirun", "neural"), ("srun", "published")]
)
def test_a_warned_job_requeues_and_gives_the_same_model(slurm, commands, tmp_path, launcher, family):
    model, log, output = tmp_path / "the model.strata", tmp_path / "log", tmp_path / "output"
    submit = ("sbatch", "--parsable", "--ntasks=2", "--cpus-per-task=1", "--output", output)
    command, expected = commands[family]
    arguments = (
        *command,
        "-o",
        model,
        "--log",
        log,
        "--checkpoint-every",
        0.1 if family == "neural" else 0.01,
    )
    job = slurm(*submit, ROOT / "jobs/train.slurm", *arguments, cwd=tmp_path, STRATA_LAUNCHER=launcher)
    warn_in_mid_job(slurm, job, log, "fine-tuning" if family == "neural" else "")
    wait_for(lambda: slurm.field(job, "JobState") == "PENDING", lambda: "a requeue after\n" + text_of(output))
    assert "stopped at a checkpoint" in text_of(output)
    assert not model.exists()
    time.sleep(2)  # Slurm refuses a start in the second of the requeue
    slurm("scontrol", "update", f"jobid={job}", "StartTime=now")
    slurm.drain()
    assert (slurm.field(job, "JobState"), slurm.field(job, "Restarts")) == ("COMPLETED", "1"), text_of(output)
    assert "resuming from the checkpoint" in text_of(output)
    assert [start["ranks"] for start in log_events(log, "start")] == [2, 2]
    assert model.read_bytes() == expected


def test_a_failed_job_is_not_requeued(slurm, tmp_path):
    script = (ROOT / "jobs/train.slurm", "order", "absent.tar", "-o", "model")
    job = slurm("sbatch", "--parsable", "--ntasks=2", "--output=output", *script, cwd=tmp_path)
    slurm.drain()
    assert (slurm.field(job, "JobState"), slurm.field(job, "ExitCode")) == ("FAILED", "1:0")
    assert text_of(tmp_path / "output").count("absent.tar") == 1


def test_separate_copies_of_rank_0_are_refused(slurm, data, tmp_path):
    with pytest.raises(AssertionError, match="2 separate copies"):
        slurm("srun", "--mpi=none", "--ntasks=2", "strata-train", "order", data, "-o", tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_a_job_typed_in_sruns_shell_runs_alone(slurm, data, expected, tmp_path, mpi):
    job = f"strata-train order {data} {' '.join(METHOD)} -o model"
    (tmp_path / "typed").write_text(f"tty -s && {job}\ntrue\n")
    slurm("script", "-qec", f"srun --mpi={mpi} --ntasks=2 --pty bash typed", "/dev/null", cwd=tmp_path)
    assert (tmp_path / "model").read_bytes() == expected


def test_a_sweep_extracts_once_and_exports_the_best(slurm, data, tmp_path):
    (tmp_path / "settings").write_text("# options\n--C 1e-6\n\n--C 1\n--C 1e-4\n")
    slurm(ROOT / "jobs/sweep.slurm", "settings", "sweep", "order", data, *METHOD, cwd=tmp_path)
    slurm.drain()
    models = [tmp_path / f"sweep/{line}.strata" for line in (1, 2, 3)]
    scores = [
        json.loads(run("strata", "info", model, "--json").stdout)["training"]["held_out"] for model in models
    ]
    values = [score["value"] for score in scores]
    assert len(set(values)) > 1
    best = values.index(min(values) if scores[0]["lower_is_better"] else max(values))
    assert (tmp_path / "sweep/best.strata").read_bytes() == models[best].read_bytes()
    assert "60 of 60 images were in sweep/cache" in text_of(next(tmp_path.glob("slurm-*_2.out")))


def test_a_sweep_on_a_frozen_network_runs_it_once(slurm, scenes, tiny_all, tmp_path):
    (tmp_path / "settings").write_text("--C 1\n--C 100\n")
    job = ("order", scenes, "--init", tiny_all, "--frozen")
    slurm(ROOT / "jobs/sweep.slurm", "settings", "sweep", *job, cwd=tmp_path)
    slurm.drain()
    said = text_of(next(tmp_path.glob("slurm-*_2.out")))
    for name in ("pairs of tokens", "small regions", "tokens", "pair cues"):
        assert f"{name}: 14 of 14 images were in sweep/cache" in said, said
    alone = train(*job, "--C", 100, output=tmp_path / "alone")
    assert (tmp_path / "sweep/2.strata").read_bytes() == alone.read_bytes()


def test_the_pbs_script_submits_itself_until_it_is_done(data, expected, tmp_path):
    script = ROOT / "jobs/train.pbs"
    (tmp_path / "nodes").write_text("localhost\nlocalhost\n")
    (tmp_path / "qsub").write_text('#!/bin/sh\necho "$@" >submitted\n')
    (tmp_path / "qsub").chmod(0o755)
    settings = environment(ranks=2, threads=1) | {
        "PBS_O_WORKDIR": str(tmp_path),
        "PBS_O_PATH": f"{tmp_path}:{BUILD}:{os.environ['PATH']}",
        "PBS_NODEFILE": str(tmp_path / "nodes"),
        "ARGUMENTS": f"order {data} {' '.join(METHOD)} -o model",
    }
    assert subprocess.run([script], env=settings | {"TIME_LIMIT": "0.01"}, timeout=120).returncode == 75
    assert text_of(tmp_path / "submitted") == f"-v ARGUMENTS,TIME_LIMIT {script}\n"
    (tmp_path / "submitted").unlink()
    subprocess.run([script], env=settings, timeout=120, check=True)
    assert not (tmp_path / "submitted").exists()
    assert (tmp_path / "model").read_bytes() == expected
