"""A DINOv2 encoder with a few random weights, as the Hugging Face hub would give it."""

import json
import struct

import numpy as np

CONFIG = {
    **{"model_type": "dinov2", "hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3},
    **{"mlp_ratio": 2, "patch_size": 7, "image_size": 35, "layer_norm_eps": 1e-6, "hidden_act": "gelu"},
}
# Training options under which a test takes a fraction of a second.
QUICK = ("--tokens", 20, "--steps", 12, "--batch", 3)


def method_options(task, method, start):
    """The options that train by a method: if it is neural, quickly and from the model `start`."""
    if method != "neural":
        return "--method", method
    return "--init", start, *(() if task in ("scale", "stage") else QUICK)


def random_tensors(config=CONFIG, seed=0):
    random = np.random.default_rng(seed)
    width, patch = config["hidden_size"], config["patch_size"]
    hidden, places = width * config["mlp_ratio"], (config["image_size"] // patch) ** 2

    def linear(name, *shape):
        weights = random.normal(0, np.prod(shape[1:]) ** -0.5, shape)
        return {f"{name}.weight": weights, f"{name}.bias": random.normal(0, 0.1, shape[0])}

    tensors = {
        "embeddings.cls_token": random.normal(0, 1, (1, 1, width)),
        "embeddings.position_embeddings": random.normal(0, 0.5, (1, 1 + places, width)),
        **linear("embeddings.patch_embeddings.projection", width, 3, patch, patch),
    }
    for index in range(config["num_hidden_layers"]):
        block = linear("mlp.fc1", hidden, width) | linear("mlp.fc2", width, hidden)
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            block |= linear(f"attention.{name}", width, width)
        for n in (1, 2):
            block[f"norm{n}.weight"] = random.uniform(0.5, 1.5, width)
            block[f"norm{n}.bias"] = random.normal(0, 0.2, width)
            block[f"layer_scale{n}.lambda1"] = random.uniform(0.2, 1, width)
        tensors |= {f"encoder.layer.{index}.{name}": values for name, values in block.items()}
    return {name: values.astype("f4") for name, values in tensors.items()}


def safetensors(tensors, dtype="F32"):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        stored = {"F16": values.astype("<f2"), "BF16": (values.view("u4") >> 16).astype("<u2")}
        raw = stored.get(dtype, values).tobytes()
        header[name] = {
            "dtype": dtype,
            "shape": values.shape,
            "data_offsets": [len(data), len(data) + len(raw)],
        }
        data += raw
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def write_encoder(folder, config=CONFIG, tensors=None, dtype="F32"):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes(safetensors(tensors or random_tensors(config), dtype))
    return folder
