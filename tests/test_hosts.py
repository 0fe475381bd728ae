"""Two hosts, in network namespaces, that talk over TCP."""

import platform
import shutil

import pytest
from support import BUILD, environment, light, synth, train
from testbed import call, log_events, obstacle, two_hosts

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
