"""The shape of the source, and what the predictor links."""

import graphlib
import re
import subprocess

import pytest
from support import BUILD, ROOT

FOLDERS = (
    "base kernels image data model regions features solve tasks api world learn cluster train datasets cli"
).split()


def includes(path):
    return re.findall(r'^#include ["<](.+?)[">]', path.read_text(), re.MULTILINE)


def sources(folder):
    return (ROOT / "src" / folder).rglob("*.[ch]")


def folders_used(folder):
    return {name.split("/")[0] for path in sources(folder) for name in includes(path)} & set(FOLDERS)


def test_a_folder_uses_only_those_above_it():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == {*FOLDERS, "python"}
    for place, folder in enumerate(FOLDERS):
        assert folders_used(folder) <= set(FOLDERS[: place + 1]), folder


def object_of(source):
    """Automake puts a library's objects in .libs, and its name before those with flags of their own."""
    folder = BUILD / source.parent.relative_to(ROOT)
    names = f"{source.stem}.o", f"*_la-{source.stem}.o"
    found = [path for place in ("", ".libs/") for name in names for path in folder.glob(place + name)]
    return max(found, key=lambda path: path.stat().st_mtime)


def test_no_files_call_each_other_in_circles():
    objects = {str(object_of(path)): str(path.relative_to(ROOT)) for path in (ROOT / "src").rglob("*.c")}
    listing = subprocess.check_output(["nm", "--portability", "-A", "--extern-only", *objects], text=True)
    entries = [(objects[path], *rest.split()[:2]) for path, rest in re.findall(r"(.+): (.+)", listing)]
    homes = {name: file for file, name, kind in entries if kind in "TiDRB"}
    calls = graphlib.TopologicalSorter()
    for file, name, kind in entries:
        if kind == "U" and name in homes:
            calls.add(file, homes[name])
    assert len(list(calls.static_order())) > len(objects) / 2  # or it raises, naming a circle


def test_no_family_of_methods_includes_another():
    def families(path):
        return {"published", "light", "neural"} & set(str(path).split("/"))

    members = [
        path for top in ("tasks", "train") for path in sources(top) if families(path.relative_to(ROOT))
    ]
    assert members
    for path in members:
        assert set().union(*map(families, includes(path))) <= families(path.relative_to(ROOT)), path


def test_learners_know_no_images():
    assert not folders_used("learn") & {"image", "regions", "features", "tasks"}


def test_only_the_cluster_folder_includes_mpi():
    assert {folder for folder in FOLDERS for path in sources(folder) if "mpi.h" in includes(path)} == {
        "cluster"
    }


@pytest.mark.parametrize("binary", ["strata", ".libs/libstrata.so"])
def test_the_predictor_links_none_of_the_trainer_s_libraries(binary):
    linked = subprocess.check_output(["ldd", BUILD / binary], text=True)
    assert "libjpeg" in linked and not re.search("libmpi|blas|lapack|matio|webp|heif|tiff", linked)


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
