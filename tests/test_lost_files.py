"""No command replaces or removes a file that its kind did not write, or leaves drafts behind."""

import json
import os
import resource
import shutil
import signal
import subprocess

import pytest
from samples import encoded, picture, read_set, write_set
from support import ROOT, command, run, synth
from testbed import wait_for

QUICK = ("order", "--method", "global", "--edges", "none", "--C", 1)
PHOTOS = {"a.png": encoded(picture(1)), "in/b.png": encoded(picture(2))}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal(folder, program, *arguments):
    before = contents(folder)
    message = run(program, *arguments, cwd=folder, status=1).stderr
    assert contents(folder) == before
    return message


def writers(data):
    """Commands that still lack the path to write."""
    return {
        "model": ("strata-train", *QUICK, data, "-o"),
        "log": ("strata-train", *QUICK, data, "-o", "m.strata", "--log"),
        "report": ("strata", "eval", "scale", data, "--report"),
        "set": ("strata-data", "synth", "shapes", "-n", 1, "--force", "-o"),
    }


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip"])
def test_an_output_never_replaces_a_users_archive(scenes, tmp_path, name):
    write_set(tmp_path / name, {"model.json": {"format": "other"}} | PHOTOS)
    for words in writers(scenes).values():
        assert f"{name}: cannot write: the file is there" in refusal(tmp_path, *words, name)


def test_an_output_replaces_its_own_kind_or_an_empty_file_and_no_other(scenes, tmp_path):
    commands = writers(scenes)
    for kind, words in commands.items():
        (tmp_path / f"{kind}.zip").touch()
        for _ in range(2):
            run(*words, f"{kind}.zip", cwd=tmp_path)
    for kind, words in commands.items():
        for other in set(commands) - {kind}:
            assert "the file is there" in refusal(tmp_path, *words, f"{other}.zip")
    for shipped in (ROOT / "share").glob("*.strata"):
        run(*commands["model"], shutil.copy(shipped, tmp_path), cwd=tmp_path)
    assert (
        "both"
        in run("strata-train", *QUICK, scenes, "-o", "x", "--log", "./x", cwd=tmp_path, status=1).stderr
    )


@pytest.mark.parametrize("name", ["steps", "lock"])
def test_a_checkpoint_never_takes_a_users_file(shapes, tmp_path, name):
    (tmp_path / name).write_text("mine")
    job = *QUICK, shapes, "-o", "m", "--checkpoint", ".", "--restart"
    assert name in refusal(tmp_path, "strata-train", *job)


def test_a_checkpoint_spares_a_cache_in_its_folder(shapes, tmp_path):
    job = "strata-train", *QUICK, shapes, "-o", "m", "--checkpoint", "X"
    run(*job, "--cache", "X", cwd=tmp_path)
    run(*job, "--restart", cwd=tmp_path)
    assert "12 of 12 images were in X" in run(*job, "--cache", "X", cwd=tmp_path).stderr


def test_a_log_that_fills_the_disk_is_reported_and_stays_whole(shapes, tmp_path):
    job = "strata-train", *QUICK, shapes, "-o", "m", "--log"
    assert run(*job, "/dev/full", cwd=tmp_path).stderr.count("/dev/full: cannot write: No space left") == 1
    line = json.dumps({"event": "start", "phase": "other"}) + "\n"
    (tmp_path / "log").write_text(line * 30000)
    room = len(line) * 30000 + 400
    said = run(
        *job, "log", cwd=tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    ).stderr
    assert "log: cannot write" in said and "wrote m" in said
    assert len([json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]) > 30000


@pytest.fixture
def captures(tmp_path):
    write_set(tmp_path / "captures", PHOTOS)
    (tmp_path / "l.csv").write_text("photo\ncaptures/a.png\ncaptures/in/b.png\n")
    return tmp_path


IMPORT = "strata-data", "import", "list", "l.csv", "--force", "-o"
SYNTH = "strata-data", "synth", "shapes", "-n", 1, "--force", "-o"


def test_force_spares_originals_listed_or_not(captures):
    assert "holds the source" in refusal(captures, *IMPORT, "captures")
    assert "did not write" in refusal(captures, *IMPORT, "captures", "--shard-samples", 1)
    assert "did not write" in refusal(captures, *SYNTH, "captures")
    write_set(captures / "others", {"c.png": PHOTOS["a.png"]})
    assert "did not write c.png" in refusal(captures, *IMPORT, "others")


def test_force_replaces_an_import_unless_it_was_edited_or_is_the_source(captures):
    run(*IMPORT, "set", cwd=captures)
    photo = next((captures / "set").rglob("a.png"))
    (captures / "again.csv").write_text(f"photo\n{photo}\n")
    assert "holds the source" in refusal(captures, *IMPORT[:3], "again.csv", *IMPORT[4:], "set")
    photo.write_bytes(PHOTOS["in/b.png"])
    assert "a.png, or it has changed" in refusal(captures, *IMPORT, "set")
    photo.write_bytes(PHOTOS["a.png"])
    run(*SYNTH, "set", cwd=captures)
    assert {name.split(".")[0] for name in os.listdir(captures / "set")} == {"shapes-0-000000"}


def test_an_import_without_a_manifest_gives_way_only_to_the_same_files(captures):
    run(*IMPORT, "set", cwd=captures)
    whole = contents(captures)
    (captures / "set/.strata-data").unlink()
    assert "did not write" in refusal(captures, *SYNTH, "set")
    run(*IMPORT, "set", cwd=captures)
    assert contents(captures) == whole


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "tar.zst", "zip"])
def test_force_replaces_our_archives_and_shards(captures, kind):
    for output in (f"set.{kind}",), ("shards", "--shard-samples", 1, "--shard-format", kind):
        run(*IMPORT, *output, cwd=captures)
        run(*SYNTH, *output, cwd=captures)
        assert list(read_set(captures / output[0]).samples) == ["shapes-0-000000"]


def test_force_spares_an_archive_that_was_added_to_and_a_set_within(captures):
    run(*SYNTH, "set.tar", cwd=captures)
    subprocess.run(["tar", "-rf", "set.tar", "l.csv"], cwd=captures, check=True)
    assert "the file is there" in refusal(captures, *SYNTH, "set.tar")
    run(*SYNTH, "set/val", cwd=captures)
    assert "did not write val/" in refusal(captures, *SYNTH, "set")


def interrupt(folder, output, number):
    words = command("strata-data", "synth", "shapes", "-n", 10**6, "--seed", 1, "--force", "-o", output)
    with subprocess.Popen(
        words, cwd=folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as job:
        wait_for(
            lambda: any(path.stat().st_size for path in folder.rglob(".pred.*") if path.exists()), "a draft"
        )
        job.send_signal(number)
    assert job.returncode == -number


@pytest.mark.parametrize("output", ["set", "set.tar"])
def test_an_interrupted_run_leaves_the_old_set_and_no_draft(tmp_path, output):
    synth("shapes", 2, 0, tmp_path / output)
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    for number in signal.SIGINT, signal.SIGTERM:
        interrupt(tmp_path, output, number)
        assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before
    interrupt(tmp_path, output, signal.SIGKILL)
    synth("shapes", 2, 0, tmp_path / output, "--force")
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("name", ["INT", "KILL"])
def test_a_signal_during_the_exchange_never_leaves_a_part_that_passes(tmp_path, name):
    folder = synth("shapes", 6, 0, tmp_path / "set")
    calls = "?unlink,unlinkat"
    words = command("strata-data", "synth", "shapes", "-n", 4, "--seed", 1, "--force", "-o", folder)
    tracer = ["strace", "-e", f"trace={calls}", "-e", f"inject={calls}:signal={name}:when=7"]
    subprocess.run(
        [*tracer, *words], capture_output=True, env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    )
    if name == "KILL":
        assert "unfinished" in run("strata-data", "check", folder, status=1).stdout
        subprocess.run(words, check=True)
    assert contents(folder) == contents(synth("shapes", 4, 1, tmp_path / "whole"))
