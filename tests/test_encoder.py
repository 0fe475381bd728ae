"""The encoder against NumPy, on every instruction set, and the files that it is read from."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from samples import picture
from scipy.special import erf, softmax
from support import BUILD, evaluate, instruction_sets, run, shim, train
from tiny_encoder import CONFIG, QUICK, random_tensors, safetensors, write_encoder

# As this process was started, with any sanitizer's library.
PYTHON_ENVIRONMENT = dict(os.environ)


def standardised(rows):
    return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-6)


def cubic_matrix(side, size):
    centres = (np.arange(size) + 0.5) * side / size - 0.5
    places = np.arange(-3, side + 3)
    x = abs(places - centres[:, None])
    weights = np.select(
        [x <= 1, x < 2], [1.25 * x**3 - 2.25 * x**2 + 1, -0.75 * x**3 + 3.75 * x**2 - 6 * x + 3]
    )
    return weights @ np.eye(side)[places.clip(0, side - 1)]


def expected_features(tensors, rgb):
    """DINOv2 as it is published, with nothing folded."""
    patch, width, heads = (CONFIG[name] for name in ("patch_size", "hidden_size", "num_attention_heads"))
    rows, columns, side = rgb.shape[0] // patch, rgb.shape[1] // patch, CONFIG["image_size"] // patch

    def linear(name, x):
        return x @ tensors[f"{name}.weight"].reshape(-1, x.shape[-1]).T + tensors[f"{name}.bias"]

    def normalised(name, x):
        return standardised(x) * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    pixels = (rgb / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    patches = (
        pixels.reshape(rows, patch, columns, patch, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
    )
    first, grid = np.split(tensors["embeddings.position_embeddings"][0], [1])
    grid = np.einsum(
        "ya,xb,abc->yxc", cubic_matrix(side, rows), cubic_matrix(side, columns), grid.reshape(side, side, -1)
    )
    x = linear("embeddings.patch_embeddings.projection", patches) + grid.reshape(-1, width)
    x, taps = np.vstack([tensors["embeddings.cls_token"][0] + first, x]), []
    for block in (f"encoder.layer.{i}" for i in range(CONFIG["num_hidden_layers"])):
        seen = normalised(f"{block}.norm1", x)
        q, k, v = (
            linear(f"{block}.attention.attention.{name}", seen).reshape(len(x), heads, -1).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        attended = (softmax(q @ k.swapaxes(1, 2) / np.sqrt(width / heads), -1) @ v).swapaxes(0, 1)
        x = x + tensors[f"{block}.layer_scale1.lambda1"] * linear(
            f"{block}.attention.output.dense", attended.reshape(x.shape)
        )
        hidden = linear(f"{block}.mlp.fc1", normalised(f"{block}.norm2", x))
        x = x + tensors[f"{block}.layer_scale2.lambda1"] * linear(
            f"{block}.mlp.fc2", hidden * (1 + erf(hidden / np.sqrt(2))) / 2
        )
        taps.append(standardised(x))
    return np.hstack([*taps, taps[-1]])


def feature_error(path, columns, rows, in_floats=True):
    rgb = picture(columns, 7 * columns, 7 * rows).copy()
    expected = expected_features(random_tensors(), rgb)
    found = np.zeros(expected.shape, "f4")
    assert shim("shim_encoder_features", os.fsencode(path), in_floats, rgb, 7 * columns, 7 * rows, found)
    return np.sqrt(np.mean((found - expected) ** 2))


@pytest.mark.parametrize("columns, rows", [(1, 1), (5, 5), (2, 9), (16, 1), (13, 12)])
def test_tokens_are_those_of_the_published_network(tiny_encoder, columns, rows):
    assert feature_error(tiny_encoder, columns, rows) < 2e-4
    assert feature_error(tiny_encoder, columns, rows, in_floats=False) < 0.01


@pytest.mark.parametrize("dtype, tolerance", [("F16", 0.002), ("BF16", 0.02)])
def test_weights_of_16_bits_are_read(tmp_path, dtype, tolerance):
    assert feature_error(write_encoder(tmp_path, dtype=dtype), 4, 3) < tolerance


def test_an_exported_encoder_gives_those_tokens_in_8_bits(scenes, tiny_encoder, tmp_path):
    options = "--method", "neural", "--init", tiny_encoder, "--tokens", 20, "--steps", 1, "--rate", 1e-9
    assert feature_error(train("depth", scenes, *options, output=tmp_path / "m.strata"), 13, 12) < 0.04


@pytest.mark.parametrize("name", instruction_sets()[1:])
def test_every_instruction_set_trains_and_predicts_alike(
    scenes, tiny_encoder, tiny_model, tmp_path, monkeypatch, name
):
    best = evaluate("depth", scenes, "-m", tiny_model)["log10"]
    monkeypatch.setenv("STRATA_ISA", name)
    assert evaluate("depth", scenes, "-m", tiny_model)["log10"] == pytest.approx(best, abs=1e-3)
    options = "--method", "neural", "--init", tiny_encoder, *QUICK, "-o", tmp_path / "m.strata"
    assert f"a rank, {name}\n" in run("strata-train", "depth", scenes, *options).stderr
    assert evaluate("depth", scenes, "-m", tmp_path / "m.strata")["log10"] == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("name", instruction_sets()[1:])
def test_every_instruction_set_gives_the_light_models_answers(name):
    tests = os.path.dirname(__file__)
    chosen = [f"{tests}/test_stored.py", "-k", "answers_as_it_did and (shipped or global)"]
    words = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *chosen]
    done = subprocess.run(words, env=os.environ | {"STRATA_ISA": name}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_an_instruction_set_that_the_cpu_lacks_is_refused(scenes, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("STRATA_ISA", "avx1024")
    assert "STRATA_ISA is 'avx1024'" in run("strata", "info", tiny_model, status=1).stderr
    job = "depth", scenes, "--method", "mean", "-o", tmp_path / "m.strata"
    assert "plain" in run("strata-train", *job, status=1).stderr


WHOLE = safetensors(random_tensors())
FC1 = "encoder.layer.1.mlp.fc1.weight"


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("model.safetensors", WHOLE[:-5], "the file is cut short"),
        ("model.safetensors", WHOLE[:100], "cut short within its header"),
        ("model.safetensors", b"", "is not a safetensors file"),
        ("model.safetensors", b"PK\3\4" + bytes(99), "is not a safetensors file"),
        ("model.safetensors", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("model.safetensors", safetensors({"bert.pooler": np.zeros(90000, "f4")}), "another architecture"),
        ("model.safetensors", safetensors(random_tensors(), "I32"), "holds I32"),
        (
            "model.safetensors",
            safetensors(random_tensors() | {FC1: np.ones((32, 64), "f4")}),
            f"{FC1}: has another shape",
        ),
        (
            "model.safetensors",
            safetensors(random_tensors() | {FC1: np.full((64, 32), np.nan, "f4")}),
            "not finite",
        ),
        ("model.safetensors", None, "No such file"),
        ("config.json", CONFIG | {"model_type": "vit"}, "its architecture is 'vit'"),
        ("config.json", CONFIG | {"use_swiglu_ffn": True}, "SwiGLU"),
        ("config.json", CONFIG | {"num_attention_heads": 4}, "multiples of 16"),
        ("config.json", CONFIG | {"num_hidden_layers": 10**6}, "past the limits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_encoder_is_refused_by_name(scenes, tmp_path, name, content, cause):
    path = write_encoder(tmp_path / "encoder") / name
    path.unlink()
    if content is not None:
        path.write_bytes(json.dumps(content).encode() if isinstance(content, dict) else content)
    options = "--method", "neural", "--init", path.parent, *QUICK, "-o", tmp_path / "m.strata"
    message = run("strata-train", "depth", scenes, *options, status=1).stderr
    assert f"{path}: " in message and cause in message
    assert not (tmp_path / "m.strata").exists()


def test_a_model_is_a_zip_whose_arrays_lie_aligned(tiny_model):
    whole = tiny_model.read_bytes()
    with np.load(tiny_model) as model:
        description = json.loads(model["model.json"])
        assert description["version"] == 2 and description["encoder"]["width"] == CONFIG["hidden_size"]
        assert model["encoder/qkv/weights"].dtype == np.int8
        for name in ("encoder/qkv/weights", "encoder/positions", "heads/weights"):
            assert whole.index(model[name].tobytes()) % 64 == 0


def test_a_model_is_mapped_and_still_checked(scenes, tiny_model, tmp_path):
    def maps_it(model):
        program = (
            "import ctypes,sys; c=ctypes.CDLL(sys.argv[1]); c.strata_model_open(sys.argv[2].encode(),None)"
        )
        program += "; print(open('/proc/self/maps').read())"
        words = [sys.executable, "-c", program, BUILD / ".libs/libstrata.so", model]
        return str(model) in subprocess.check_output(words, text=True, env=PYTHON_ENVIRONMENT)

    repacked = tmp_path / "repacked.strata"
    with zipfile.ZipFile(tiny_model) as source, zipfile.ZipFile(repacked, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name))
    assert maps_it(tiny_model) and not maps_it(repacked)
    assert evaluate("depth", scenes, "-m", repacked) == evaluate("depth", scenes, "-m", tiny_model)

    whole = bytearray(tiny_model.read_bytes())
    with np.load(tiny_model) as model:
        whole[whole.index(model["encoder/qkv/weights"].tobytes()) + 99] ^= 1
    (tmp_path / "damaged.strata").write_bytes(whole)
    assert "encoder/qkv/weights.npy" in run("strata", "info", tmp_path / "damaged.strata", status=1).stderr
