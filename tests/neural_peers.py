"""PyTorch, transformers, ONNX Runtime and OpenVINO on the real DINOv2. docs/speed.md says how to get them."""

import functools
import warnings

import numpy as np
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from torch import nn
from torch.nn import functional
from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation, Dinov2Model

MEAN, SPREAD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
TAPS = (3, 6, 9, 12)


@functools.cache
def encoder_folder(size="small"):
    return snapshot_download(f"facebook/dinov2-{size}", allow_patterns=["config.json", "model.safetensors"])


def standard_pixels(rgb):
    return np.ascontiguousarray(((np.asarray(rgb, "f4") / 255 - MEAN) / SPREAD).transpose(2, 0, 1)[None])


class Features(nn.Module):
    """What our encoder gives."""

    def __init__(self):
        super().__init__()
        self.encoder = Dinov2Model.from_pretrained(encoder_folder()).eval().requires_grad_(False)

    def forward(self, pixels):
        states = self.encoder(pixels, output_hidden_states=True).hidden_states
        return torch.cat([functional.layer_norm(states[tap], (384,), eps=1e-6) for tap in TAPS], -1)


class DepthAnything(nn.Module):
    """The architecture of V2 Small, which is transformers' default, with random weights in the head."""

    def __init__(self):
        super().__init__()
        self.model = DepthAnythingForDepthEstimation(DepthAnythingConfig()).eval()
        self.model.backbone.load_state_dict(Features().encoder.state_dict())

    def forward(self, pixels):
        return self.model(pixels).predicted_depth


def export(network, width, height, path):
    """With the positions interpolated once, as a deployment at a fixed size would have them."""
    embeddings = next(module for module in network.modules() if hasattr(module, "interpolate_pos_encoding"))
    tokens = torch.zeros(1, 1 + width * height // 14**2, 384)
    positions = embeddings.interpolate_pos_encoding(tokens, height, width).detach()
    embeddings.interpolate_pos_encoding = lambda *_: positions
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (torch.zeros(1, 3, height, width),), path, dynamo=False, input_names=["x"])
    return path


def runtimes(path, threads):
    """Each runtime's name, and a function from pixels to its answer."""
    import onnxruntime
    import openvino
    from onnxruntime.quantization import QuantType, quantize_dynamic

    bytewise = path.with_suffix(".8.onnx")
    if not bytewise.exists():
        quantize_dynamic(path, bytewise, op_types_to_quantize=["MatMul"], weight_type=QuantType.QInt8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    for name, file in (("ONNX Runtime", path), ("ONNX Runtime, 8 bits", bytewise)):
        session = onnxruntime.InferenceSession(file, options)
        yield name, lambda pixels, session=session: session.run(None, {"x": pixels})[0]
    compiled = openvino.compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": threads})
    yield "OpenVINO", lambda pixels: compiled(pixels)[0]


def file_to_npy(network, size, source, target):
    photo = Image.open(source)
    depth = network(standard_pixels(photo.resize(size, Image.BILINEAR)))[0]
    np.save(target, np.asarray(Image.fromarray(depth).resize(photo.size, Image.BILINEAR)))


class Adapted(nn.Module):
    def __init__(self, frozen):
        super().__init__()
        self.frozen = frozen
        self.down, self.up = (
            nn.Linear(frozen.in_features, 16, False),
            nn.Linear(16, frozen.out_features, False),
        )

    def forward(self, x):
        return self.frozen(x) + self.up(self.down(x))


class Block(nn.Module):
    """With queries, keys and values in one product, and the gains folded away, as ours has them."""

    def __init__(self, adapts):
        super().__init__()
        shapes = (384, 1152), (384, 384), (384, 1536), (1536, 384)
        layers = [nn.Linear(*shape).requires_grad_(False) for shape in shapes]
        self.qkv, self.projection, self.expansion, self.contraction = (
            map(Adapted, layers) if adapts else layers
        )

    def forward(self, x):
        q, k, v = self.qkv(functional.layer_norm(x, (384,))).unflatten(-1, (3, 6, 64)).permute(2, 0, 3, 1, 4)
        x = x + self.projection(functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))
        return x + self.contraction(functional.gelu(self.expansion(functional.layer_norm(x, (384,)))))


class Student(nn.Module):
    """The network of `depth --method neural`, with random weights."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Conv2d(3, 384, 14, 14).requires_grad_(False)
        self.blocks = nn.ModuleList(Block(index >= 4) for index in range(12))
        pointwise = {"mix": (1536, 128), "token": (128, 256), "coarse": (256, 16), "detail": (256, 128)}
        square = {"context": (128, 64), "context_out": (64, 128), "surface": (32, 16), "rising_out": (32, 16)}
        square |= dict.fromkeys(["regions", "joined", "wide", "wide_out", "rising"], (32, 32))
        square |= dict.fromkeys(["pixels", "fine", "outlines"], (16, 16)) | {"halved": (16, 32)}
        layers = {name: nn.Conv2d(*shape, 1) for name, shape in pointwise.items()}
        self.heads = nn.ModuleDict(
            layers | {name: nn.Conv2d(*shape, 3, padding=1) for name, shape in square.items()}
        )

    def forward(self, pixels, cells):
        def rectified(name, x):
            return functional.leaky_relu(self.heads[name](x), 1 / 16)

        def doubled(x, mode="bilinear"):
            return functional.interpolate(x, scale_factor=2, mode=mode)

        x = self.embedding(pixels)
        grid, x, taps = x.shape[2:], functional.pad(x.flatten(2).transpose(1, 2), (0, 0, 1, 0)), []
        for depth, block in enumerate(self.blocks, 1):
            x = block(x)
            taps += [functional.layer_norm(x[:, 1:], (384,))] * (depth in TAPS)
        x = self.heads["mix"](torch.cat(taps, -1).unflatten(1, grid).permute(0, 3, 1, 2))
        tokens = rectified("token", x + self.heads["context_out"](rectified("context", x)))
        regions = rectified("regions", doubled(functional.pixel_shuffle(self.heads["detail"](tokens), 2)))
        surface = doubled(self.heads["surface"](regions) + doubled(doubled(self.heads["coarse"](tokens))))
        fine = rectified("pixels", cells)
        joined = rectified("joined", rectified("halved", functional.avg_pool2d(fine, 2)) + regions)
        wide = rectified("wide_out", rectified("wide", functional.avg_pool2d(joined, 2)))
        risen = self.heads["rising_out"](rectified("rising", joined + doubled(wide, "nearest")))
        return surface + self.heads["outlines"](rectified("fine", fine + doubled(risen, "nearest")))


def training_step(dtype, batch):
    """One step on pictures of 300 tokens that are already in memory, wholly in `dtype`."""
    network = Student().to(dtype, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW([p for p in network.parameters() if p.requires_grad], 1e-6, fused=True)
    pixels, cells = (
        torch.randn(batch, *shape).to(dtype, memory_format=torch.channels_last)
        for shape in ((3, 210, 280), (16, 120, 160))
    )

    def step():
        optimiser.zero_grad()
        network(pixels, cells)[:, :5].abs().mean().backward()
        optimiser.step()

    return step
