"""A Slurm cluster and a pair of hosts, each in network namespaces that are made and removed here."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from support import BUILD, environment

SLURM_CONF = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
KillOnBadExit=1
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def obstacle(*programs):
    """Why namespaces and these programs cannot be used here, or None."""
    if os.geteuid() != 0:
        return "needs root, to make namespaces"
    if missing := [name for name in ("ip", "nsenter", "unshare", *programs) if not shutil.which(name)]:
        return f"needs {', '.join(missing)}"
    if subprocess.run(["unshare", "--net", "--mount", "--uts", "true"], capture_output=True).returncode:
        return "needs the right to make namespaces, which this container's root lacks"
    return None


def call(*words, **options):
    done = subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, f"{done.args} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout.strip()


def wait_for(condition, what, timeout=120):
    deadline = time.monotonic() + timeout
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.03)
    return answer


def text_of(path):
    return path.read_text(errors="replace") if path.exists() else ""


def end_processes_in(namespace):
    """Everything in one of our namespaces was started by us."""
    for pid in call("ip", "netns", "pids", namespace).split():
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(pid), signal.SIGKILL)


@contextlib.contextmanager
def network_namespace(role):
    name = f"strata-{role}-{os.getpid()}"
    call("ip", "netns", "add", name)
    try:
        call("ip", "-n", name, "link", "set", "lo", "up")
        yield name
    finally:
        end_processes_in(name)
        call("ip", "netns", "delete", name)


class Slurm:
    def __init__(self, namespace, folder):
        self.namespace = namespace
        self.enter = ["nsenter", f"--net=/run/netns/{namespace}"]
        self.environment = environment(ranks=2, threads=1) | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "OMPI_MCA_oob_tcp_if_include": "lo",
            # Under srun with an older PMIx, Open MPI 5 does not see that the ranks share a host.
            "OMPI_MCA_btl": "self,vader,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "PATH": f"{BUILD}:{os.environ['PATH']}",
        }

    def __call__(self, *words, cwd=None, **variables):
        return call(*self.enter, *words, cwd=cwd, env=self.environment | variables)

    def field(self, job, name):
        words = self("scontrol", "--oneliner", "show", "job", job).split()
        return next(word.partition("=")[2] for word in words if word.startswith(f"{name}="))

    def drain(self):
        wait_for(lambda: not self("squeue", "--noheader"), lambda: "the end of\n" + self("squeue"))


@contextlib.contextmanager
def slurm_cluster():
    """Munge, a controller and one node, which can reach nothing but each other."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        folder.chmod(0o755)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder))
        namespace = stack.enter_context(network_namespace("slurm"))
        call("ip", "-n", namespace, "addr", "add", "127.0.0.2/8", "dev", "lo")  # or Slurm resolves no name
        slurm = Slurm(namespace, folder)
        call("mungekey", "--create", "--keyfile", folder / "munge.key")
        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed"))
        slurm("munged", "--force", f"--socket={folder}/munge.sock", *files)
        slurm("slurmctld", "-L", folder / "slurmctld.log")
        slurm("slurmd", "-N", "localhost", "-L", folder / "slurmd.log")
        wait_for(
            lambda: slurm("sinfo", "--noheader", "--format=%t") == "idle",
            lambda: text_of(folder / "slurmd.log"),
        )
        yield slurm


class Hosts:
    """Two hosts with names of their own, joined by one link."""

    SUBNET, ADDRESSES = "10.77.0.0/24", ("10.77.0.1", "10.77.0.2")

    def __init__(self, namespaces, folder):
        self.namespaces, self.agent = namespaces, folder / "agent"
        call(
            "ip",
            "-n",
            namespaces[0],
            "link",
            "add",
            "wire",
            "type",
            "veth",
            "peer",
            "wire",
            "netns",
            namespaces[1],
        )
        cases = ""
        for namespace, address in zip(namespaces, self.ADDRESSES, strict=True):
            call("ip", "-n", namespace, "addr", "add", f"{address}/24", "dev", "wire")
            call("ip", "-n", namespace, "link", "set", "wire", "up")
            cases += f"{address}) host={namespace};; "
        self.agent.write_text(
            f"#!/bin/sh\ncase $1 in {cases}*) exit 1;; esac\nshift\n"
            'exec nsenter --net=/run/netns/$host unshare --uts sh -c "hostname $host; $*"\n'
        )
        self.agent.chmod(0o755)

    def mpirun(self, *arguments):
        settings = {"plm_rsh_agent": self.agent, "btl": "self,vader,tcp"}
        settings |= {"oob_tcp_if_include": self.SUBNET, "btl_tcp_if_include": self.SUBNET}
        words = ["mpirun", "--bind-to", "none", "--host", ",".join(self.ADDRESSES)]
        words += [word for item in settings.items() for word in ("--mca", *item)]
        return [self.agent, self.ADDRESSES[0], "exec " + shlex.join(map(str, [*words, *arguments]))]

    def set_link(self, state):
        call("ip", "-n", self.namespaces[1], "link", "set", "wire", state)

    def end_processes(self):
        for namespace in self.namespaces:
            end_processes_in(namespace)


@contextlib.contextmanager
def two_hosts():
    with (
        network_namespace("a") as one,
        network_namespace("b") as other,
        tempfile.TemporaryDirectory() as folder,
    ):
        yield Hosts((one, other), Path(folder))


def process_field(pid, name):
    """A line of /proc/PID/status, or "" once the process is gone."""
    with contextlib.suppress(OSError):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return next(line.split()[1] for line in lines if line.startswith(f"{name}:"))
    return ""


def ranks_among(pids):
    return [int(pid) for pid in pids if process_field(pid, "Name") == "strata-train"]


def ranks_in(namespace):
    return ranks_among(call("ip", "netns", "pids", namespace).split())


def log_events(path, kind):
    """The whole lines of a --log file that tell of one kind of event."""
    lines = map(json.loads, text_of(path).split("\n")[:-1])
    return [line for line in lines if line["event"] == kind]


def numbers_from(variable, usual):
    """As `make bench-scale SIZES="100 1000"` sets them."""
    return [int(number) for number in (os.environ.get(variable) or usual).split()]
