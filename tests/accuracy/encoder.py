"""The encoder's tokens against Hugging Face's transformers, on the real weights. It needs no data set."""

import os

import numpy as np
import torch
from measure import Figure
from neural_peers import Features, encoder_folder, standard_pixels
from PIL import Image
from support import ROOT, shim, synth, train


def measure(scratch):
    folder, peer = encoder_folder(), Features()
    options = "--method", "neural", "--init", folder, "--steps", 1, "--batch", 1, "--rate", 1e-9
    exported = train(
        "depth", synth("scenes", 12, 1, scratch / "ranges"), *options, output=scratch / "start.strata"
    )
    for width, height in ((280, 210), (154, 518)):
        rgb = np.array(Image.open(ROOT / "docs/astronaut.jpg").resize((width, height)))
        expected = peer(torch.from_numpy(standard_pixels(rgb)))[0].numpy()
        for name, path, in_floats, floor in (
            ("floats", folder, True, 0.003),
            ("training's precision", folder, False, 0.03),
            ("8 bits", exported, False, 0.2),
        ):
            found = np.zeros_like(expected)
            assert shim("shim_encoder_features", os.fsencode(path), in_floats, rgb, width, height, found)
            error = float(np.sqrt(np.mean((found - expected) ** 2)))
            yield Figure(
                f"tokens of {width}x{height} in {name}: RMS error", error, floor, lower_is_better=True
            )
