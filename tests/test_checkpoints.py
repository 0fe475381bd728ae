"""Every method gives the same bytes however its job is divided, stopped and resumed."""

import fcntl
import os
import signal
import subprocess

import pytest
from support import LIGHT_METHODS, TASKS, command, environment, methods, run, synth
from tiny_encoder import method_options

STOPPED = 75
GLOBAL = ("order", "--method", "global", "--edges", "none")


def attempt(*arguments, ranks=None, threads=1):
    words = command("strata-train", *arguments, ranks=ranks)
    return subprocess.run(
        words, env=environment(ranks, threads), capture_output=True, text=True, timeout=1200
    )


METHODS = [(task, method) for task in (*TASKS, "all") for method in methods(task)]


@pytest.fixture
def options(task, method, model_of, tiny_model):
    """The published order methods share one detector, whose own chain is tested under `edges`."""
    shared = task == "order" and method not in ("neural", LIGHT_METHODS[task])
    return *method_options(task, method, tiny_model), *(("--edges", model_of("edges")) if shared else ())


@pytest.mark.parametrize("task, method", METHODS)
def test_a_chain_of_short_jobs_gives_the_unbroken_model(scenes, model_of, tmp_path, task, options):
    output = tmp_path / "m.strata"
    layouts = [(None, 1), (None, 2), (2, 1), (None, 1), (3, 1)]
    for turn in range(40):
        ranks, threads = layouts[turn % len(layouts)]
        limit = f"{0.01 * 2**turn:.2f}"
        done = attempt(
            task, scenes, *options, "-o", output, "--time-limit", limit, ranks=ranks, threads=threads
        )
        assert "does not fit" not in done.stderr
        if done.returncode != STOPPED:
            break
        assert not output.exists()
    assert done.returncode == 0, done.stderr
    assert output.read_bytes() == model_of(task, *options).read_bytes()
    assert os.listdir(tmp_path) == ["m.strata"]


@pytest.mark.parametrize("task, method", [row for row in METHODS if row not in LIGHT_METHODS.items()])
def test_three_ranks_give_the_same_bytes(scenes, model_of, tmp_path, task, options):
    run("strata-train", task, scenes, *options, "-o", tmp_path / "m.strata", ranks=3, threads=1)
    assert (tmp_path / "m.strata").read_bytes() == model_of(task, *options).read_bytes()


def test_jobs_with_no_time_at_all_still_finish(tmp_path):
    few = synth("shapes", 3, 4, tmp_path / "few", "--size", "96x72")
    job = ("order", few, "--method", "bf", "--edges", "none", "--C", "0.1", "-o", tmp_path / "m.strata")
    statuses = []
    while len(statuses) < 500 and 0 not in statuses:
        statuses.append(attempt(*job, "--time-limit", "0.001").returncode)
    assert set(statuses[:-1]) == {STOPPED} and statuses[-1] == 0


@pytest.fixture
def stopped(shapes, tmp_path):
    """The arguments of a job that has left a checkpoint."""
    job = (*GLOBAL, shapes, "-o", tmp_path / "m.strata")
    assert attempt(*job, "--time-limit", "0.001").returncode == STOPPED
    return job


def test_usr1_stops_every_rank(tmp_path):
    many = synth("shapes", 300, 3, tmp_path / "many.tar", "--size", "160x120")
    words = command("strata-train", *GLOBAL, many, "-o", tmp_path / "m.strata", ranks=2)
    with subprocess.Popen(words, env=environment(2, 1), stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if "samples to train on" in line)
        job.send_signal(signal.SIGUSR1)
        assert "stopped at a checkpoint" in job.stderr.read()
    assert job.returncode == STOPPED
    assert not (tmp_path / "m.strata").exists() and (tmp_path / "m.strata.checkpoint/steps").exists()


def test_other_settings_or_data_are_refused_until_restart(stopped, scenes, tmp_path):
    assert "other settings" in run("strata-train", *stopped, "--C", 3, status=1).stderr
    assert "other data" in run("strata-train", *stopped, scenes, status=1).stderr
    assert "resuming" not in run("strata-train", *stopped, "--C", 3, "--restart").stderr
    assert os.listdir(tmp_path) == ["m.strata"]


def test_steps_are_not_reused_when_a_borrowed_detector_changes(scenes, model_of, tmp_path):
    detector = tmp_path / "edges.strata"
    job = ("order", scenes, "--method", "bf", "--edges", detector, "-o", tmp_path / "m.strata")
    detector.write_bytes(model_of("edges").read_bytes())
    (tmp_path / "log").touch()
    while "SVM" not in (tmp_path / "log").read_text():
        assert attempt(*job, "--time-limit", "0.001", "--log", tmp_path / "log").returncode == STOPPED
    detector.write_bytes(model_of("edges", "--method", "bfeat").read_bytes())
    run("strata-train", *job)
    resumed = (tmp_path / "m.strata").read_bytes()
    run("strata-train", *job)
    assert (tmp_path / "m.strata").read_bytes() == resumed


def test_settings_that_leave_the_model_alone_may_differ(stopped, tmp_path):
    others = "--memory", "1G", "--log", tmp_path / "log", "--cache", tmp_path / "cache"
    assert "resuming" in run("strata-train", *stopped, *others).stderr


def test_a_damaged_checkpoint_is_reported_and_not_used(stopped, tmp_path):
    for file in (tmp_path / "m.strata.checkpoint").iterdir():
        file.write_bytes(file.read_bytes()[:-1] + b"\xa5")
    assert "damaged" in run("strata-train", *stopped).stderr
    resumed = (tmp_path / "m.strata").read_bytes()
    run("strata-train", *stopped)
    assert (tmp_path / "m.strata").read_bytes() == resumed


def test_a_second_job_with_the_same_output_is_refused(stopped, tmp_path):
    folder = tmp_path / "m.strata.checkpoint"
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = sorted(folder.iterdir())
        assert "another job" in run("strata-train", *stopped, "--restart", status=1).stderr
        assert sorted(folder.iterdir()) == before


def test_only_our_files_leave_a_named_checkpoint_folder(shapes, tmp_path):
    (tmp_path / "notes.features").write_text("mine")
    job = (*GLOBAL, shapes, "-o", tmp_path / "m.strata", "--checkpoint", tmp_path)
    assert attempt(*job, "--time-limit", "0.001").returncode == STOPPED
    run("strata-train", *job)
    assert sorted(os.listdir(tmp_path)) == ["m.strata", "notes.features"]
