"""The shape of the source, and what the predictor links."""

import re
import subprocess

import pytest
from support import BUILD, ROOT

FOLDERS = (
    "base kernels image data model regions features solve tasks api learn cluster train datasets cli".split()
)


def includes(path):
    return re.findall(r'^#include ["<](.+?)[">]', path.read_text(), re.MULTILINE)


def sources(folder):
    return (ROOT / "src" / folder).rglob("*.[ch]")


def folders_used(folder):
    return {name.split("/")[0] for path in sources(folder) for name in includes(path)} & set(FOLDERS)


def test_a_folder_uses_only_those_above_it():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(FOLDERS)
    for place, folder in enumerate(FOLDERS):
        assert folders_used(folder) <= set(FOLDERS[: place + 1]), folder


def test_learners_know_no_images():
    assert not folders_used("learn") & {"image", "regions", "features", "tasks"}


def test_only_the_cluster_folder_includes_mpi():
    assert {folder for folder in FOLDERS for path in sources(folder) if "mpi.h" in includes(path)} == {
        "cluster"
    }


@pytest.mark.parametrize("binary", ["strata", ".libs/libstrata.so"])
def test_the_predictor_links_none_of_the_trainer_s_libraries(binary):
    linked = subprocess.check_output(["ldd", BUILD / binary], text=True)
    assert "libjpeg" in linked and not re.search("libmpi|blas|lapack|matio", linked)


def symbols(*options):
    listing = subprocess.check_output(["nm", "-D", *options, BUILD / ".libs/libstrata.so"], text=True)
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def test_the_library_exports_its_header_and_nothing_else():
    declared = set(re.findall(r"(strata_\w+)\(", (ROOT / "src/api/strata.h").read_text()))
    assert symbols("--defined-only") == declared


def test_the_library_cannot_print_or_exit():
    assert not symbols("--undefined-only") & {"exit", "_exit", "printf", "puts", "perror", "stdout", "stderr"}


def test_strata_predicts_only_through_the_library():
    assert not [path for path in sources("cli") if re.search(r"->(predict|load|encode)\(", path.read_text())]


def test_no_two_kernels_share_a_name():
    """clang 14 exports the resolver of a static kernel, so they would not link."""
    text = "\n".join(path.read_text() for folder in FOLDERS for path in sources(folder))
    names = re.findall(r"^KERNEL static [^(]*?(\w+)\(", text, re.MULTILINE)
    assert names and not {name for name in names if names.count(name) > 1}
