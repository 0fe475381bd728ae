"""Both ways of installing the Python package, each in a fresh environment outside the checkout.

It needs pip's index, so .ci/run names this file to pytest, and the ordinary tests leave it out.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from support import BUILD, ROOT, run, synth

USER = """
import json, multiprocessing, sys
import numpy, strata

if __name__ == "__main__":
    results = [strata.depth(path) for path in sys.argv[1:]]
    numpy.save("metres.npy", [result.metres for result in results])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert (pool.apply(strata.all, sys.argv[1:2]).points() == results[0].points()).all()
    libraries = {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
    print(json.dumps({"methods": strata.Model().methods, "libraries": sorted(libraries)}))
"""
WITHOUT_US = """
import ctypes, json, multiprocessing.pool, numpy
print(json.dumps([line.split()[-1] for line in open("/proc/self/maps") if ".so" in line]))
"""


def output(*words, **options):
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "MAKE"))}
    done = subprocess.run(words, env=settings, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(requirement, folder):
    output(sys.executable, "-m", "venv", "--without-pip", folder / "environment")
    python = folder / "environment/bin/python"
    output(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=folder
    )
    return python


def use(python, folder):
    """Returns the shared libraries that it loaded."""
    photo = Image.open(next(synth("scenes", 1, 5, folder / "scenes", "--size", "160x120").glob("*.jpg")))
    paths = [folder / f"{suffix}.{suffix}" for suffix in ("jpg", "png", "webp", "tif")]
    for path in paths:
        photo.save(path)
    (folder / "user.py").write_text(USER)
    report = json.loads(output(python, "-W", "error", "user.py", *paths, cwd=folder))
    assert list(report["methods"].values()) == ["neural"] * 5
    run("strata", "depth", *paths, "--write", "npy", "-o", folder)
    expected = [np.load(path.with_suffix(".pred.depth.npy")) for path in paths]
    np.testing.assert_allclose(1 / np.load(folder / "metres.npy"), 1 / np.array(expected), atol=0.01)
    installed = output(sys.executable, "-m", "pip", "--python", python, "list", "--format=json")
    assert {each["name"] for each in json.loads(installed)} == {"numpy", "strata-depth"}
    return report["libraries"]


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """Builds from a repository of the working tree, while the wheel is tested."""
    folder = tmp_path_factory.mktemp("git")
    source = folder / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", "build", "build-*", "stored"))
    author = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    for words in ("init",), ("add", "."), (*author, "commit", "-m", "Test"):
        output("git", "-c", "core.compression=0", *words, cwd=source)
    with ThreadPoolExecutor() as background:
        yield folder, background.submit(install, f"git+file://{source}", folder)


def test_the_wheel_brings_all_that_it_needs(from_git, tmp_path):
    output("make", "-C", BUILD, "wheel", f"PYTHON={sys.executable}")
    wheel = max(BUILD.glob("dist/strata_depth-*-py3-none-manylinux_*.whl"), key=os.path.getmtime)
    assert wheel.stat().st_size < 40e6
    python = install(wheel, tmp_path)
    anyone_s = json.loads(output(python, "-c", WITHOUT_US))
    outside = [path for path in use(python, tmp_path) if not path.startswith(str(tmp_path))]
    assert not [path for path in set(outside) - set(anyone_s) if "lib-dynload" not in path]

    with zipfile.ZipFile(wheel) as archive:
        files = {name.removeprefix("strata/"): archive.read(name) for name in archive.namelist()}
    sources = dict(line.split()[:2] for line in files["notices/BUNDLED"].decode().splitlines())
    bundled = {name.removeprefix("lib/").replace("strata-", "") for name in files if name.startswith("lib/")}
    assert {f"{name}:" for name in bundled - {"libstrata.so"} | {"libarchive.a"}} == set(sources)
    assert all(b"opyright" in files[f"notices/{source}.copyright"] for source in sources.values())
    assert b"Apache License" in files["notices/dinov2.LICENSE"] and "fftw3" in sources.values()
    assert b"GNU GENERAL PUBLIC LICENSE" in files["notices/GPL-2"] and "py.typed" in files


def test_pip_builds_from_git(from_git):
    folder, installing = from_git
    python = installing.result()
    shutil.rmtree(folder / "source")
    use(python, folder)
