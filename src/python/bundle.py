"""bundle.py FOLDER STATIC LATE...: makes FOLDER/lib/libstrata.so independent of this machine's packages.

It copies the libraries that it links, and those named LATE, which it loads when it needs them. Each one's
notice, and that of the archive STATIC that is linked into it, comes from Debian's package.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from pathlib import Path

# Every Linux that runs NumPy's wheels has these.
SYSTEM = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|mvec|gcc_s|stdc\+\+)\.so")
COMMON_LICENCES = Path("/usr/share/common-licenses")


def output(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def linked(library: Path) -> dict[str, Path]:
    found = re.findall(r"(\S+) => (.+) \(0x", output("ldd", library))
    return {name: Path(path) for name, path in found if not SYSTEM.match(name)}


def private(soname: str) -> str:
    """The loader goes by name, and would give us an older libgomp that PyTorch had loaded, or the reverse."""
    return soname.replace("lib", "libstrata-", 1)


def relink(library: Path, bundled: dict[str, Path]) -> None:
    for name in output("patchelf", "--print-needed", library).split():
        if name in bundled:
            output("patchelf", "--replace-needed", name, private(name), library)
    output("patchelf", "--set-rpath", "$ORIGIN", library)


def add_notice(library: Path, notices: Path) -> str:
    """Returns its line of the index. dpkg may know a file by its path from before /usr was merged."""
    owners = output("dpkg-query", "--search", "*/{1}/{0}".format(*reversed(library.resolve().parts)))
    package = owners.split(": ")[0]
    source, version = output("dpkg-query", "-Wf", "${source:Package} ${source:Version}", package).split()
    notice = Path("/usr/share/doc", package.split(":")[0], "copyright").read_bytes()
    (notices / f"{source}.copyright").write_bytes(notice)
    for licence in COMMON_LICENCES.iterdir():
        if f"{COMMON_LICENCES.name}/{licence.name}".encode() in notice:
            shutil.copyfile(licence, notices / licence.name)
    return f"{library.name}: {source} {version}\n"


def least_glibc(libraries: list[Path]) -> int:
    return max(map(int, re.findall(r"GLIBC_2\.(\d+)", output("objdump", "-p", *libraries))))


def main(folder: Path, static: Path, late: list[Path]) -> None:
    own = folder / "lib/libstrata.so"
    bundled = {name: path for library in (own, *late) for name, path in linked(library).items()}
    copies = {private(name): path for name, path in bundled.items()} | {path.name: path for path in late}
    relink(own, bundled)
    for name, path in copies.items():
        copy = shutil.copyfile(path, own.parent / name)
        output("patchelf", "--set-soname", private(path.name), copy)
        relink(copy, bundled)
    lines = sorted(add_notice(path, folder / "notices") for path in (static, *copies.values()))
    (folder / "notices/BUNDLED").write_text("".join(lines))
    (folder / "platform").write_text(f"manylinux_2_{least_glibc(list(own.parent.iterdir()))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(path) for path in sys.argv[3:]])
