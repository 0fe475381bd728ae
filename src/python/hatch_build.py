"""Adds the library, the model and the notices to a wheel.

`make wheel` names a folder of them in STRATA_BUNDLE. pip does not, and they are built here, against this
machine's libraries.
"""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("lib", "models", "notices")


def build_package(root: Path, build: Path) -> Path:
    if not (root / "configure").exists():
        if not shutil.which("autoreconf"):
            raise RuntimeError(
                "autoreconf was not found. On Debian: apt-get install autoconf automake libtool"
            )
        subprocess.run(["autoreconf", "--install"], cwd=root, check=True)
    configure = ["../configure", "--quiet", "--without-mpi", "--disable-dependency-tracking"]
    subprocess.run(configure, cwd=build, env={"CFLAGS": "-O3", **os.environ}, check=True)
    subprocess.run(["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "python"], cwd=build, check=True)
    return build / "python/strata"


class Hook(BuildHookInterface):  # type: ignore[type-arg, unused-ignore]  # generic in some versions
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError(
                "There is no editable install: `make python`, and put build/python in PYTHONPATH"
            )
        if "STRATA_BUNDLE" in os.environ:
            package = Path(os.environ["STRATA_BUNDLE"])
            system = (package / "platform").read_text()
        else:
            self.build = tempfile.TemporaryDirectory(prefix="build-", dir=self.root)
            package = build_package(Path(self.root), Path(self.build.name))
            system = "linux"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{system}_{platform.machine()}"
        build_data["force_include"].update(
            {str(path): f"strata/{part}/{path.name}" for part in PARTS for path in (package / part).iterdir()}
        )
