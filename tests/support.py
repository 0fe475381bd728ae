"""Running the built programs and calling the built kernels, for tests and measurements."""

import ctypes
import functools
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("STRATA_BUILD", ROOT / "build"))
SHARED = Path(os.environ.get("STRATA_SHARED", ROOT.parent / "shared"))

MPI_ON_ONE_HOST = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def command(program, *arguments, ranks=None):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks] if ranks else []
    return [str(word) for word in (*launcher, BUILD / program, *arguments)]


def environment(ranks=None, threads=None):
    settings = {**os.environ, **MPI_ON_ONE_HOST}
    if threads:
        settings["OMP_NUM_THREADS"] = str(threads)
    if ranks:  # Open MPI leaks; runs without it are checked
        settings["ASAN_OPTIONS"] = "detect_leaks=0"
    return settings


def run(program, *arguments, ranks=None, threads=None, status=0, timeout=3600, **options):
    """Run one of our programs, under mpirun if `ranks` is given, and check its exit status."""
    done = subprocess.run(
        command(program, *arguments, ranks=ranks),
        env=environment(ranks, threads),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        **options,
    )
    assert done.returncode == status, f"{done.args} exited with {done.returncode}:\n{done.stderr}"
    assert "Sanitizer" not in done.stderr, done.stderr
    return done


def train(task, *arguments, output, **options):
    run("strata-train", task, *arguments, "-o", output, **options)
    return output


def evaluate(task, *arguments, **options):
    return json.loads(run("strata", "eval", task, *arguments, "--json", **options).stdout)


def synth(kind, count, seed, output, *arguments):
    run("strata-data", "synth", kind, "-n", count, "--seed", seed, "-o", output, *arguments)
    return output


def real(name):
    """A set of real photographs, such as "nyu-train". Only measurements use these."""
    return SHARED / "data" / f"{name}.tar"


@functools.cache
def _shims():
    return ctypes.CDLL(str(BUILD / "tests/.libs/libshims.so"))


def shim(name, *arguments):
    """Call a function of tests/shims. Arrays pass as pointers, ints as int and floats as double.

    Every shim returns a double.
    """

    def convert(value):
        if isinstance(value, np.ndarray):
            assert value.flags.c_contiguous
            return ctypes.c_void_p(value.ctypes.data)
        if isinstance(value, (int, np.integer)):
            return ctypes.c_int(int(value))
        return ctypes.c_double(value) if isinstance(value, float) else value

    function = getattr(_shims(), name)
    function.restype = ctypes.c_double
    return function(*map(convert, arguments))


TASKS = ["order", "edges", "depth", "scale", "stage"]
LIGHT_METHODS = dict(zip(TASKS, ["boosted", "cascade", "joint", "fisher", "fisher"], strict=True))
LIGHT_MODEL = ("-m", "light")


def light(task):
    """The options that train a task by its light method."""
    return "--method", LIGHT_METHODS[task]


@functools.cache
def methods(task):
    """The task's methods, neural first, as --help lists them."""
    listing = run("strata-train", task, "--help").stdout.split("Methods:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


@functools.cache
def instruction_sets():
    """The values of STRATA_ISA that this CPU runs, the best first."""
    listing = subprocess.run(
        command("strata", "info", ROOT / "tests/stored/depth-mean.strata"),
        env=environment() | {"STRATA_ISA": "?"},
        capture_output=True,
        text=True,
    )
    return listing.stderr.split("runs only: ")[1].strip().split(", ")


def programs_beside(folder, neural=None):
    """Copies of the programs, with the light models and that one."""
    (folder / "share").mkdir()
    for task in TASKS:
        (folder / f"share/{task}.strata").symlink_to(ROOT / f"share/{task}.strata")
    if neural:
        (folder / "share/neural.strata").symlink_to(neural)
    return [shutil.copy(BUILD / name, folder) for name in ("strata", "strata-train", "strata-data")]
