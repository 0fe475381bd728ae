"""Folders, archives and shards as other tools and systems make them."""

import os
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import zipfile

import numpy as np
import pytest
from samples import blocks, encoded, npy, picture, read_set, write_set
from support import run

KEYS = ["plain", "v1.2.final", "-dash and space", "deep/er/фото 写真", "deep/plain", "long" * 40]
CONTAINERS = ["folder", "set.tar", "set.tar.gz", "set.zip"]
LITTER = [".DS_Store", "._plain.png", "__MACOSX/deep/plain.png", "deep/Thumbs.db", "plain.pred.depth.png"]
PHOTO = encoded(picture())


def sample_files():
    """Each file says which sample it belongs to. They come in a shuffled order."""
    files = []
    for number, key in enumerate(KEYS):
        files.append((key + [".png", ".PNG", ".jpeg"][number % 3], encoded(picture(number))))
        files.append((key + ".seg.png", encoded(blocks([[number]]).astype(np.uint8))))
        files.append((key + ".json", {"number": number}))
    random.Random(0).shuffle(files)
    return dict(files)


def assert_all_samples(path):
    found = read_set(path)
    assert (found.faults, found.strays) == ([], [])
    assert sorted(found.samples) == sorted(KEYS)
    for number, key in enumerate(KEYS):
        sample = found.samples[key]
        assert np.array_equal(sample["photo"], picture(number))
        assert sample["mask"][0, 0] == sample["notes"]["number"] == number


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("prefix", ["", "./"])
def test_every_container_gives_the_same_samples(tmp_path, container, prefix):
    files = sample_files() | dict.fromkeys(LITTER, b"litter")
    assert_all_samples(write_set(tmp_path / container, {prefix + name: data for name, data in files.items()}))


def test_a_sample_may_span_shards_and_loose_files(tmp_path):
    files = list(sample_files().items())
    for number, container in enumerate([".", "a.tar", "more/b.tar.gz", "c.zip"]):
        write_set(tmp_path / container, dict(files[number::4]))
    assert_all_samples(tmp_path)


def test_a_zip_from_windows(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in ("rooms\\", "rooms\\cafX.png", "rooms\\cafX.json"):
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            archive.writestr(member, PHOTO if name.endswith("png") else b"{}" * name.endswith("json"))
    path = tmp_path / "set.zip"
    path.write_bytes(path.read_bytes().replace(b"cafX", "café".encode("cp437")))
    found = read_set(path)
    assert list(found.samples) == ["rooms/caf\ufffd"] and not found.faults and not found.strays


def test_links_are_followed_and_loops_are_not(tmp_path):
    folder = write_set(tmp_path / "set", {"a.png": PHOTO, "inner/b.png": PHOTO})
    write_set(tmp_path / "elsewhere", {"c.png": PHOTO})
    links = {"d.png": "a.png", "far": "../elsewhere", "up": "..", "inner/back": "..", "again": "inner"}
    for name, target in (links | {"loop.png": "loop.png", "gone.png": "nothing"}).items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.png")
    samples = read_set(folder).samples
    assert sorted(key for key in samples if "photo" in samples[key]) == ["a", "d", "far/c", "inner/b"]
    assert sorted(key for key in samples if "error" in samples[key]) == ["gone", "loop", "pipe"]


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_links_within_a_tar(tmp_path, mode):
    folder = write_set(tmp_path / "set", {"a.png": PHOTO, "inner/notes.txt": b""})
    os.link(folder / "a.png", folder / "hard.png")
    for name, target in {
        "inner/soft.png": "../hard.png",
        "loop.png": "loop.png",
        "out.png": "/a.png",
    }.items():
        (folder / name).symlink_to(target)
    with tarfile.open(tmp_path / "archive", mode) as archive:
        archive.add(folder, ".")
    found = read_set(tmp_path / "archive")
    assert sorted(found.samples) == ["a", "hard", "inner/soft"]
    assert all(np.array_equal(sample["photo"], picture()) for sample in found.samples.values())
    assert [fault.split(": ")[1] for fault in found.faults] == ["loop.png", "out.png"]


@pytest.mark.parametrize("container", ["set.tar", "set.zip"])
def test_no_key_leads_outside(tmp_path, container):
    names = ["../up.png", "x/../../up2.png", "..\\up3.png", "/root.png", "x/../in.png"]
    found = read_set(write_set(tmp_path / container, dict.fromkeys(names, PHOTO)))
    assert sorted(found.samples) == ["in", "root"]
    assert len(found.faults) == 3 and all("leads outside" in fault for fault in found.faults)


def test_what_cannot_be_used_is_named(tmp_path):
    names = ["a.jpg", "a.png", "b.JXL", "c.jpg", "c.CR2", "d.seg.png", "e.jpg", "e.depth.png", "e.depth.npy"]
    found = read_set(write_set(tmp_path, dict.fromkeys(names, b"unread")))
    assert list(found.samples) == ["c"]
    assert [
        message.replace(f"{tmp_path}/", "").split(":")[:2] for message in found.faults + found.strays
    ] == [
        ["a.png", " has the same key as a.jpg"],
        ["b.JXL", " the JXL format is unsupported"],
        ["e.depth.png", " has the same key as e.depth.npy"],
        ["c.CR2", " the CR2 format is unsupported"],
        ["d.seg.png", " belongs to no sample"],
    ]


def test_a_single_photograph_brings_its_notes_but_no_mask(tmp_path):
    write_set(tmp_path, {"in/a.b.png": PHOTO, "in/a.b.json": {"fx": 70}, "in/a.b.seg.png": b"unread"})
    sample = read_set(tmp_path / "in/a.b.png").samples["a.b"]
    assert sample["camera"][0] == 70 and "mask" not in sample and "error" not in sample


@pytest.mark.parametrize("container", CONTAINERS[1:])
def test_an_archive_cut_anywhere_is_a_fault(tmp_path, container):
    path = write_set(tmp_path / container, {"a.png": PHOTO, "b.png": PHOTO})
    whole = path.read_bytes()
    used = len(whole.rstrip(b"\0"))
    for size in [0, 100, used - 30, *range(512, used + 512 * (container == "set.tar"), 512)]:
        path.write_bytes(whole[:size])
        found = read_set(path)
        assert not found.samples and found.faults[0].startswith(f"{path}: "), size


def test_a_damaged_member_does_not_stop_the_others(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name, content in {"a.json": b'{"fx": 71}', "a.png": PHOTO, "b.png": PHOTO}.items():
            archive.writestr(name, content)
    path = tmp_path / "set.zip"
    path.write_bytes(path.read_bytes().replace(b": 71}", b": 72}"))
    samples = read_set(path).samples
    assert "a.json: is damaged" in samples["a"]["error"] and "error" not in samples["b"]


def synth(output, *options, count=5, size="64x48", **how):
    return run("strata-data", "synth", "shapes", "--size", size, "-n", count, "-o", output, *options, **how)


@pytest.mark.parametrize("name", ["set.tar", "set.tar.gz", "set.tar.zst", "set.zip"])
def test_written_archives_are_repeatable_and_hold_the_folders_files(tmp_path, name):
    synth(tmp_path / "folder")
    synth(tmp_path / name, threads=1)
    synth(tmp_path / "again" / name, threads=3)
    assert (tmp_path / name).read_bytes() == (tmp_path / "again" / name).read_bytes()
    assert len(read_set(tmp_path / name).samples) == 5
    if name.endswith(".zst"):
        return
    shutil.unpack_archive(tmp_path / name, tmp_path / "unpacked")
    subprocess.run(["diff", "-r", tmp_path / "folder", tmp_path / "unpacked"], check=True)


def test_shards(tmp_path):
    synth(tmp_path / "counted", "--shard-samples", 2, "--shard-format", "zip")
    assert [len(read_set(shard).samples) for shard in sorted((tmp_path / "counted").iterdir())] == [2, 2, 1]
    synth(tmp_path / "sized", "--shard-size", "6K")
    sizes = []
    for shard in (tmp_path / "sized").iterdir():
        with tarfile.open(shard) as archive:
            sizes.append(sum(member.size for member in archive))
    assert 1 < len(sizes) < 5 and max(sizes) <= 6144 and len(read_set(tmp_path / "sized").samples) == 5


@pytest.mark.parametrize("name", ["set", "set.tar"])
def test_a_set_is_replaced_only_when_asked(tmp_path, name):
    synth(tmp_path / name)
    assert "--force" in synth(tmp_path / name, "--seed", 1, status=1).stderr
    assert "shapes-0-000004" in read_set(tmp_path / name).samples
    synth(tmp_path / name, "--seed", 1, "--force", count=1)
    assert list(read_set(tmp_path / name).samples) == ["shapes-1-000000"]
    assert os.listdir(tmp_path) == [name]


def test_replacing_spares_other_files_and_what_links_lead_to(tmp_path):
    synth(tmp_path / "set")
    write_set(tmp_path, {"set/README": b"mine", "kept/a.png": PHOTO})
    (tmp_path / "set/link").symlink_to("../kept")
    synth(tmp_path / "set", "--force", "--shard-samples", 9)
    assert sorted(os.listdir(tmp_path / "set")) == ["README", "link", "shard-000000.tar"]
    assert (tmp_path / "kept/a.png").exists()


@pytest.mark.parametrize("name", ["set", "set.tar", "set.zip"])
def test_a_failed_write_leaves_nothing(tmp_path, name):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

    done = synth(tmp_path / name, size="400x300", status=1, preexec_fn=limit_file_size)
    assert "cannot write: File too large" in done.stderr
    assert os.listdir(tmp_path) == []


def test_shapes_are_flat_and_fully_ordered(tmp_path):
    run("strata-data", "synth", "shapes", "-n", 12, "--seed", 3, "-o", tmp_path)
    backgrounds = set()
    for sample in read_set(tmp_path).samples.values():
        ids, first = np.unique(sample["mask"], return_index=True)
        assert sample["mask"].shape == (300, 400) and 7 <= len(ids) <= 11
        assert np.array_equal(sample["photo"].reshape(-1, 3)[first][sample["mask"]], sample["photo"])
        hidden = np.bincount([front for front, _ in sample["notes"]["order"]], minlength=len(ids))
        assert sorted(hidden) == list(ids), "one total order"
        assert hidden.argmin() == np.bincount(sample["mask"].ravel()).argmax(), "the background is behind all"
        backgrounds.add(hidden.argmin())
    assert len(backgrounds) > 3, "ids are shuffled"


def test_check_reports_every_fault_and_what_each_task_can_use(tmp_path):
    mask, metres = encoded(blocks([[1, 2]]).astype(np.uint8)), np.full((2, 3), 2.0)
    first = {
        **{
            "good.png": PHOTO,
            "good.seg.png": mask,
            "good.depth.npy": npy(metres),
            "good.json": {"stage": "room"},
        },
        **{"bad.png": PHOTO[:-30], "bad.seg.png": b"", "bad.depth.npy": npy(-metres), "bad.json": b"{"},
        **{"far.png": encoded(picture(1)), "far.depth.npy": npy(1000 * metres), "lost.json": {}},
    }
    write_set(tmp_path / "first", first)
    write_set(tmp_path / "second.zip", {"copy.png": encoded(picture(), compress_level=1)})
    report = run("strata-data", "check", "first", "second.zip", "absent.tar", cwd=tmp_path, status=1).stdout
    named = [tuple(line.split(": ")[:2]) for line in report.splitlines()]
    for name in ("first/bad.png", "first/bad.seg.png", "first/bad.depth.npy", "first/bad.json", "absent.tar"):
        assert ("fault", name) in named
    assert "warning: first/lost.json: belongs to no sample" in report
    assert "warning: first/far.depth.npy: a mean depth of 2e+03 m suggests a wrong unit" in report
    assert "second.zip: copy.png: is the same photograph as first/good.png" in report
    assert "first: 2 sound samples; with truth for order 1, edges 1, depth 2, scale 2, stage 1" in report
    assert ("fault", "first/far.depth.npy") in named and report.endswith("6 faults, 3 warnings\n")
    assert run("strata-data", "check", tmp_path / "second.zip").stdout.endswith("0 faults, 0 warnings\n")
