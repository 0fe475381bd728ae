"""Check that the predictor answers alike on x86-64 without AVX and on aarch64, under qemu-user.

    python3 tests/other_cpus.py WORK_FOLDER [MODEL...]

It needs a native build, qemu-user and gcc-aarch64-linux-gnu. Debian's arm64 libraries are unpacked
into WORK_FOLDER, so it needs no root and installs nothing. Without MODELs it takes those in the tree.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image
from support import BUILD, ROOT, synth

HOST = "aarch64-linux-gnu"
LIBRARIES = [
    "libarchive-dev",
    "libjpeg-dev",
    "libpng-dev",
    "libexif-dev",
    "libjansson-dev",
    "libfftw3-dev",
    "libdeflate-dev",
]

# FFTW and libm round differently from one CPU to the next, which now and then tips a threshold.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, SHARE_OUTSIDE = 0.01, 0.002, 0.01


def call(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, **options).stdout


def unpack_sysroot(work):
    sysroot, apt = work / "sysroot", work / "apt"
    if not sysroot.exists():
        for folder in ("lists/partial", "archives/partial"):
            (apt / folder).mkdir(parents=True, exist_ok=True)
        (apt / "status").touch()
        settings = {"Dir::State": apt, "Dir::State::status": apt / "status", "Dir::Cache": apt}
        settings |= {"APT::Architecture": "arm64", "APT::Architectures": "arm64"}
        private = [f"-o{name}={value}" for name, value in settings.items()]
        call("apt-get", *private, "update")
        call(
            "apt-get", *private, "install", "--download-only", "--yes", "--no-install-recommends", *LIBRARIES
        )
        for package in (apt / "archives").glob("*.deb"):
            call("dpkg-deb", "--extract", package, sysroot)
    for link in [path for path in sysroot.rglob("*") if path.is_symlink() and path.readlink().is_absolute()]:
        target = sysroot / link.readlink().relative_to("/")
        link.unlink()
        link.symlink_to(os.path.relpath(target, link.parent))
    return sysroot


def cross_build(work, sysroot):
    build = work / "build"
    if not (build / "Makefile").exists():
        build.mkdir(exist_ok=True)
        settings = {"CC": f"{HOST}-gcc --sysroot={sysroot}", "CFLAGS": "-O3", "PKG_CONFIG": "pkg-config"}
        settings |= {
            "PKG_CONFIG_SYSROOT_DIR": str(sysroot),
            "PKG_CONFIG_LIBDIR": f"{sysroot}/usr/lib/{HOST}/pkgconfig",
        }
        options = [f"--host={HOST}", f"--with-sysroot={sysroot}", "--without-mpi"]
        call(ROOT / "configure", *options, cwd=build, env=os.environ | settings)
    call("make", "-C", build)
    return build


def predictor(build, *emulator):
    """The command that runs the program itself, not libtool's wrapper."""
    program = next(path for path in (build / ".libs/strata", build / "strata") if path.exists())
    return [*emulator, "-E", f"LD_LIBRARY_PATH={build}/.libs", program]


def leaves(value):
    """A JSON value's numbers, with every text as its hash."""
    if isinstance(value, (dict, list)):
        return [
            leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in leaves(item)
        ]
    return [value if isinstance(value, (int, float)) else hash(value)]


def numbers(path):
    if path.suffix == ".json":
        return np.array(leaves(json.loads(path.read_text())), float)
    return np.load(path) if path.suffix == ".npy" else np.asarray(Image.open(path), float)


def compare(expected, found):
    """The largest share of a file's numbers that are outside the tolerance, and whether all bytes agree."""
    worst, identical = 0.0, True
    for path in expected.iterdir():
        if not path.name.endswith("preview.png"):
            ours, theirs = numbers(path), numbers(found / path.name)
            close = ours.shape == theirs.shape and np.isclose(
                theirs, ours, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE
            )
            worst = max(worst, 1 - np.mean(close))
            identical &= np.array_equal(ours, theirs)
    return worst, identical


def main(work, *models):
    work = Path(work).resolve()
    sysroot = unpack_sysroot(work)
    cpus = {
        "x86-64 with SSE2": predictor(BUILD, "qemu-x86_64", "-cpu", "qemu64"),
        "aarch64": predictor(cross_build(work, sysroot), "qemu-aarch64", "-L", sysroot),
    }
    photographs = synth("scenes", 3, 1, work / "photographs", "--force")
    models = [*map(Path, models)] or [*BUILD.glob("share/*.strata"), *ROOT.glob("tests/**/*.strata")]
    failed = not models
    for number, model in enumerate(models):
        with zipfile.ZipFile(model) as archive:
            task = json.loads(archive.read("model.json"))["task"]
        job, outputs = [task, photographs, "-m", model, "-o"], work / "outputs" / f"{number}-{model.stem}"
        call(BUILD / "strata", *job, outputs / "native")
        for cpu, command in cpus.items():
            call(*command, *job, outputs / cpu)
            outside, identical = compare(outputs / "native", outputs / cpu)
            verdict = "identical" if identical else f"{outside:.2%} outside the tolerance"
            print(
                f"{model.name:<28} {cpu:<18} {verdict}", "FAILED" * int(outside > SHARE_OUTSIDE), flush=True
            )
            failed |= outside > SHARE_OUTSIDE
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
