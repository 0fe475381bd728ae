"""The training job: shares, splits, failures, the cache, spilling and the log."""

import json
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from samples import write_set
from support import BUILD, ROOT, TASKS, command, environment, light, run, synth, train
from testbed import call, obstacle
from tiny_encoder import QUICK

GLOBAL = ("--method", "global", "--edges", "none")


@pytest.fixture(scope="module")
def reference(shapes, tmp_path_factory):
    output = tmp_path_factory.mktemp("job") / "m.strata"
    return train("order", shapes, *GLOBAL, output=output, threads=1).read_bytes()


@pytest.fixture
def copy(shapes, tmp_path):
    return shutil.copytree(shapes, tmp_path / "copy")


def trained(tmp_path, *arguments, **options):
    return train("order", *arguments, *GLOBAL, output=tmp_path / "m.strata", **options).read_bytes()


def refusal(tmp_path, *arguments, status=1, **options):
    """Our one message from a failed job, which leaves an earlier model and nothing else."""
    folder = tmp_path / "output"
    folder.mkdir(exist_ok=True)
    earlier = (ROOT / "share/edges.strata").read_bytes()
    (folder / "m.strata").write_bytes(earlier)
    done = run(
        "strata-train", "order", *arguments, *GLOBAL, "-o", folder / "m.strata", status=status, **options
    )
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"m.strata": earlier}
    (message,) = [line for line in done.stderr.splitlines() if line.startswith("strata-train:")]
    return message


def pack(files, path, mode="w"):
    with tarfile.open(path, mode) as archive:
        for file in files:
            archive.add(file, file.name)
    return path


def photographs(folder):
    return sorted(path for path in folder.iterdir() if len(path.suffixes) == 1 and path.suffix != ".json")


@pytest.mark.parametrize("ranks, threads", [(None, 2), (1, 1), (2, 1), (2, 2), (3, 1), (5, 2)])
def test_ranks_and_threads_give_the_same_bytes(shapes, reference, tmp_path, ranks, threads):
    assert trained(tmp_path, shapes, ranks=ranks, threads=threads) == reference
    assert os.listdir(tmp_path) == ["m.strata"]


def test_the_pthread_build_of_openblas_gives_the_same_bytes(scenes, model_of, tmp_path, monkeypatch):
    """Debian prefers it once it is installed, so it is only unpacked."""
    fetch = "timeout 30 apt-get download libopenblas0-pthread && dpkg -x *.deb ."
    if subprocess.run(fetch, shell=True, cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("needs apt-get, to fetch libopenblas0-pthread")
    expected = model_of("scale").read_bytes()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(next(tmp_path.glob("usr/lib/*/openblas-pthread"))))
    assert train("scale", scenes, *light("scale"), output=tmp_path / "m", threads=2).read_bytes() == expected


def test_more_ranks_than_samples(tmp_path):
    few = synth("shapes", 3, 5, tmp_path / "few", "--size", "160x120")
    assert trained(tmp_path, few, ranks=5, threads=1) == trained(tmp_path, few)


def test_every_container_gives_the_same_bytes(shapes, reference, tmp_path):
    files = sorted(shapes.iterdir())
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)
    (tmp_path / "shards").mkdir()
    for shard in range(4):
        pack(files[9 * shard : 9 * shard + 9], tmp_path / f"shards/{shard}.tar.gz", "w:gz")
    (tmp_path / "mixed").mkdir()  # each sample has a file in both shards
    for shard in range(2):
        pack(files[shard::2], tmp_path / f"mixed/{shard}.tar")
    containers = [
        (pack(files[::-1], tmp_path / "set.tar"), 2),
        (pack(sorted(files, key=lambda file: file.suffixes), tmp_path / "set.tar.gz", "w:gz"), 2),
        (tmp_path / "set.zip", 2),
        (tmp_path / "shards", 2),
        (tmp_path / "shards", 3),
        (tmp_path / "mixed", 2),
    ]
    for container, ranks in containers:
        assert trained(tmp_path, container, ranks=ranks, threads=1) == reference, container


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_rank_opens_only_its_own_shards(tmp_path):
    shards = synth("shapes", 24, 2, tmp_path / "shards", "--size", "160x120", "--shard-samples", 6)
    words = command("strata-train", "order", shards, *GLOBAL, "-o", tmp_path / "m.strata", ranks=2)
    at = words.index(str(BUILD / "strata-train"))
    words[at:at] = ["strace", "-ff", "-e", "trace=openat", "-o", str(tmp_path / "trace")]
    subprocess.run(words, env=environment(2, 1), check=True, capture_output=True)
    traces = [trace.read_text() for trace in tmp_path.glob("trace.*")]
    readers = [sum(shard.name in trace for trace in traces) for shard in shards.iterdir()]
    assert readers == [1, 1, 1, 1]


@pytest.mark.parametrize("shard", [0, 1])
def test_a_fault_in_any_ranks_shard_is_reported_once(tmp_path, shard):
    shards = synth("shapes", 12, 2, tmp_path / "shards", "--size", "160x120", "--shard-samples", 6)
    (tmp_path / "phone.heic").write_bytes(b"x")
    pack([tmp_path / "phone.heic"], sorted(shards.iterdir())[shard], "a")
    assert "phone.heic" in refusal(tmp_path, shards, ranks=2)
    said = run("strata-train", "order", shards, *GLOBAL, "--skip-bad", "-o", tmp_path / "m", ranks=2).stderr
    assert said.count("phone.heic") == 1 and "12 samples to train on; 1 bad" in said


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def spoil_photograph(folder):
    return cut(photographs(folder)[3]), ""


def spoil_json(folder):
    return cut(sorted(folder.glob("*.json"))[5]), "JSON"


def name_missing_segment(folder):
    path = sorted(folder.glob("*.json"))[7]
    path.write_text('{"order": [[0, 999]]}')
    return path, "999"


def shrink_mask(folder):
    from PIL import Image

    path = sorted(folder.glob("*.seg.png"))[2]
    Image.open(path).crop((0, 0, 100, 100)).save(path)
    return path, "100x100"


FAULTS = [spoil_photograph, spoil_json, name_missing_segment, shrink_mask]


@pytest.mark.parametrize("spoil", FAULTS)
def test_a_bad_sample_ends_every_rank_with_one_message(copy, tmp_path, spoil):
    path, cause = spoil(copy)
    message = refusal(tmp_path, copy, ranks=3, threads=1)
    assert path.name in message and cause in message


def test_skip_bad_lists_each_and_trains_as_without_them(copy, tmp_path):
    spoiled = [spoil(copy)[0] for spoil in FAULTS]
    done = run("strata-train", "order", copy, *GLOBAL, "--skip-bad", "-o", tmp_path / "a.strata", ranks=2)
    for path in spoiled:
        assert path.name in done.stderr
        for file in copy.glob(path.name.split(".")[0] + ".*"):
            file.unlink()
    assert trained(tmp_path, copy) == (tmp_path / "a.strata").read_bytes()


def test_a_cut_archive_is_named(shapes, tmp_path):
    for name, mode in ("set.tar", "w"), ("set.tar.gz", "w:gz"):
        archive = pack(sorted(shapes.iterdir()), tmp_path / name, mode)
        os.truncate(archive, archive.stat().st_size // 2 + 100)
        assert name in refusal(tmp_path, archive, ranks=2, threads=1)


def test_samples_without_truth_are_counted_and_none_is_an_error(copy, tmp_path):
    masks = sorted(copy.glob("*.seg.png"))
    masks[0].unlink()
    done = run("strata-train", "order", copy, *GLOBAL, "-o", tmp_path / "m.strata")
    assert "11 samples to train on; 1 skipped" in done.stderr
    for mask in masks[1:]:
        mask.unlink()
    assert f"{copy}: no usable sample" in refusal(tmp_path, copy, ranks=2, threads=1)


def test_an_output_that_cannot_be_written_is_found_first(shapes, tmp_path):
    for output in tmp_path / "missing/m.strata", tmp_path:
        done = run("strata-train", "order", shapes, "-o", output, status=1)
        assert f"{output}: cannot write" in done.stderr and "samples" not in done.stderr
    archive = pack(sorted(shapes.iterdir()), tmp_path / "set.tar")
    assert "is not a model" in run("strata-train", "order", archive, "-o", archive, status=1).stderr


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--memory", "lots"], "not a size"),
        (["--time-limit", "2h30"], "not a time"),
        (["--seed", "1.5"], "whole number"),
        (["--colour"], "unknown"),
    ],
)
def test_wrong_usage_exits_2(shapes, tmp_path, options, cause):
    assert cause in refusal(tmp_path, shapes, *options, status=2)


def test_validation_data_is_never_fitted(shapes, tmp_path):
    def arrays(seed):
        held_out = synth("shapes", 4, seed, tmp_path / str(seed), "--size", "160x120")
        trained(tmp_path, shapes, "--validate", held_out, "--C", 1)
        with zipfile.ZipFile(tmp_path / "m.strata") as model:
            assert json.loads(model.read("model.json"))["training"]["samples"] == 12
            return [model.read(name) for name in model.namelist() if "weights" in name]

    first = arrays(7)
    assert first and first == arrays(8)


def test_the_cache_serves_any_rank_count_and_follows_content(copy, reference, tmp_path):
    def train_cached(**options):
        arguments = copy, *GLOBAL, "--cache", tmp_path / "cache", "-o", tmp_path / "m.strata"
        return run("strata-train", "order", *arguments, **options).stderr

    assert "were in" not in train_cached(ranks=2, threads=1)
    assert "12 of 12 images were in" in train_cached(ranks=3, threads=1)
    assert (tmp_path / "m.strata").read_bytes() == reference

    for file in (tmp_path / "cache").iterdir():
        data = bytearray(file.read_bytes())
        data[-5] ^= 1
        file.write_bytes(data)
    assert "damaged" in train_cached()
    assert (tmp_path / "m.strata").read_bytes() == reference

    train_cached()
    shutil.copy(*photographs(copy)[:2])
    assert "11 of 12 images were in" in train_cached()


def test_spilling_gives_the_same_bytes(shapes, reference, tmp_path):
    done = run("strata-train", "order", shapes, *GLOBAL, "--memory", "1M", "-o", tmp_path / "m.strata")
    assert "spilled to disk" in done.stderr
    assert (tmp_path / "m.strata").read_bytes() == reference
    assert os.listdir(tmp_path) == ["m.strata"]


@pytest.mark.parametrize("task", TASKS)
def test_every_task_spills_on_several_ranks(scenes, model_of, tmp_path, task):
    spilled = train(task, scenes, *light(task), "--memory", "1M", output=tmp_path / "m", ranks=2, threads=1)
    assert spilled.read_bytes() == model_of(task).read_bytes()


def test_the_neural_method_spills_on_several_ranks(scenes, tiny_encoder, tiny_all, tmp_path):
    options = "--init", tiny_encoder, *QUICK, "--memory", "1M"
    spilled = train("all", scenes, *options, output=tmp_path / "m", ranks=2, threads=1)
    assert spilled.read_bytes() == tiny_all.read_bytes()


def test_the_cache_serves_only_the_program_that_filled_it(shapes, tmp_path):
    def finds_features(program):
        job = "order", shapes, *GLOBAL, "--cache", tmp_path / "cache", "-o", tmp_path / "m"
        return "were in" in run(program, *job).stderr

    other = shutil.copy(BUILD / "strata-train", tmp_path)
    assert not finds_features("strata-train") and finds_features(other)
    with open(other, "ab") as file:
        file.write(b"changed")
    assert not finds_features(other)


def test_the_log_is_json_lines(shapes, tmp_path):
    trained(tmp_path, shapes, "--log", tmp_path / "log", ranks=2, threads=1)
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert lines[0]["event"] == "start" and lines[0]["ranks"] == 2 and lines[-1]["event"] == "total"
    assert all({"phase", "time", "memory", "waiting"} <= set(line) for line in lines)
    assert {"objective", "gap", "held_out"} <= {field for line in lines for field in line}


def test_ranks_divide_the_cores(shapes, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "2")
    arguments = "order", shapes, *GLOBAL, "-o", tmp_path / "m.strata"
    assert "2 ranks on 1 host, 1 thread a rank" in run("strata-train", *arguments, ranks=2).stderr
    if len(os.sched_getaffinity(0)) >= 2:
        assert "1 rank on 1 host, 2 threads a rank" in run("strata-train", *arguments).stderr
        bound = ["mpirun", "-np", "1", "--bind-to", "hwthread", *command("strata-train", *arguments)]
        done = subprocess.run(bound, env=environment(1), capture_output=True, text=True, check=True)
        assert "--bind-to none" in done.stderr


@pytest.mark.parametrize("size", ["SLURM_STEP_NUM_TASKS", "PMI_SIZE"])
def test_separate_copies_are_refused_but_may_ask_for_help(shapes, tmp_path, monkeypatch, size):
    monkeypatch.setenv(size, "4")
    assert "4 separate copies" in refusal(tmp_path, shapes)
    assert "Usage" in run("strata-train", "--help").stdout


@pytest.mark.cluster
@pytest.mark.parametrize("quota, threads", [(100000, 1), (-1, 2)])
def test_a_version_1_control_group_limits_the_threads(shapes, tmp_path, monkeypatch, quota, threads):
    if reason := obstacle() or (len(os.sched_getaffinity(0)) < 2 and "needs two cores"):
        pytest.skip(reason)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "2")
    limits = {"cpu/job/cpu.cfs_quota_us": b"%d" % quota, "cpu/job/cpu.cfs_period_us": b"100000"}
    write_set(tmp_path, limits | {"own": b"5:cpuset:/other\n4:cpu,cpuacct:/job/step\n"})
    script = 'mount --bind . /sys/fs/cgroup && mount --bind own /proc/$$/cgroup && exec "$@" 2>&1'
    job = command("strata-train", "order", shapes, *GLOBAL, "-o", "m")
    assert f"1 host, {threads} thread" in call(
        "unshare", "--mount", "sh", "-c", script, "-", *job, cwd=tmp_path
    )


def test_ranks_that_see_different_data_stop(shapes, copy, reference, tmp_path):
    def train_on_both():
        second = command("strata-train", "order", copy, *GLOBAL, "-o", tmp_path / "m.strata")
        first = command("strata-train", "order", shapes, *GLOBAL, "-o", tmp_path / "m.strata", ranks=1)
        words = [*first, ":", "-np", "1", *second]
        return subprocess.run(words, env=environment(2, 1), capture_output=True, text=True, timeout=600)

    assert train_on_both().returncode == 0
    assert (tmp_path / "m.strata").read_bytes() == reference
    photographs(copy)[0].unlink()
    done = train_on_both()
    assert done.returncode == 1 and "different data" in done.stderr
