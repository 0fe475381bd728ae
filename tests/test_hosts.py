"""Two hosts, in network namespaces, that talk over TCP."""

import platform
import shutil

import pytest
from support import BUILD, environment, evaluate, instruction_sets, light, synth, train
from testbed import call, log_events, obstacle, two_hosts
from tiny_encoder import QUICK

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def hosts():
    if reason := obstacle():
        pytest.skip(reason)
    with two_hosts() as pair:
        yield pair


def test_two_hosts_give_the_same_bytes_as_one(hosts, scenes, tmp_path):
    alone = train("scale", scenes, *light("scale"), output=tmp_path / "alone", threads=1)
    job = ("scale", scenes, *light("scale"), "-o", tmp_path / "model", "--log", tmp_path / "log")
    call(*hosts.mpirun(BUILD / "strata-train", *job), env=environment(ranks=2, threads=1))
    assert [(start["ranks"], start["hosts"]) for start in log_events(tmp_path / "log", "start")] == [(2, 2)]
    assert (tmp_path / "model").read_bytes() == alone.read_bytes()


def test_two_hosts_fine_tune_all_tasks_to_the_same_bytes(hosts, scenes, tiny_encoder, tiny_all, tmp_path):
    job = ("all", scenes, "--init", tiny_encoder, *QUICK, "-o", tmp_path / "model")
    call(*hosts.mpirun(BUILD / "strata-train", *job), env=environment(ranks=2, threads=1))
    assert (tmp_path / "model").read_bytes() == tiny_all.read_bytes()


def test_hosts_of_two_instruction_sets_stay_in_step_and_score_alike(hosts, scenes, tiny_encoder, tmp_path):
    """The job itself fails if its ranks end with different weights."""
    if len(instruction_sets()) < 2:
        pytest.skip("this CPU runs one instruction set")
    job = ("all", scenes, "--init", tiny_encoder, "--tokens", 20, "--steps", 120, "--batch", 4)
    alone = train(*job, output=tmp_path / "alone")
    rank = (BUILD / "strata-train", *job, "-o", tmp_path / "mixed", "--log", tmp_path / "log")
    other = ("env", "STRATA_ISA=plain")
    call(*hosts.mpirun("-np", 1, *rank, ":", "-np", 1, *other, *rank), env=environment(ranks=2, threads=1))
    assert [start["hosts"] for start in log_events(tmp_path / "log", "start")] == [2]
    assert (tmp_path / "mixed").read_bytes() != alone.read_bytes()
    for task, figure in ("depth", "log10"), ("edges", "ap"), ("order", "accuracy"):
        mixed, same = (evaluate(task, scenes, "-m", model)[figure] for model in (tmp_path / "mixed", alone))
        assert mixed == pytest.approx(same, abs=0.05), task


def test_a_host_without_avx_gives_the_same_bytes(hosts, tmp_path):
    program = BUILD / "strata-train"
    if (
        platform.machine() != "x86_64"
        or not shutil.which("qemu-x86_64")
        or b"__asan_init" in program.read_bytes()
    ):
        pytest.skip("needs qemu-user on x86-64, and a build without ASan")
    job = (
        "order",
        synth("shapes", 6, 1, tmp_path / "data", "--size", "96x72"),
        *light("order"),
        "--edges",
        "none",
    )
    alone = train(*job, output=tmp_path / "alone", threads=1)
    rank = (program, *job, "-o", tmp_path / "model")
    emulator = ("qemu-x86_64", "-cpu", "Nehalem", "-U", "OPENBLAS_CORETYPE")
    launch = hosts.mpirun("-np", 1, *rank, ":", "-np", 1, *emulator, *rank)
    call(*launch, env=environment(ranks=2, threads=1))
    assert (tmp_path / "model").read_bytes() == alone.read_bytes()
