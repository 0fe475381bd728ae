"""`edges --method neural`, on a tiny random encoder."""

import numpy as np
import pytest
from PIL import Image
from support import evaluate, run, synth, train
from test_edges import detect
from tiny_encoder import QUICK


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("neural-edges")
    synth("shapes", 16, 1, made / "train", "--size", "128x96")
    synth("shapes", 4, 2, made / "test", "--size", "128x96")
    return made


@pytest.fixture(scope="module")
def model(folder, tiny_encoder):
    options = "--init", tiny_encoder, "--tokens", 48, "--steps", 60, "--batch", 2, "--rate", 0.01
    return train("edges", folder / "train", *options, output=folder / "edges.strata")


def test_it_finds_the_outlines_of_new_shapes(folder, model):
    found = evaluate("edges", folder / "test", "-m", model)
    assert found["ap"] > 0.7
    assert found["covering"] > 0.75


@pytest.mark.parametrize("tokens", [16, 200])
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (301, 1), (3, 2), (17, 1501), (333, 517)])
def test_outputs_have_the_photographs_size_and_no_id_is_skipped(model, tmp_path, shape, tokens):
    noise = np.random.default_rng(2).integers(0, 256, (*shape, 3), np.uint8)
    lines, segments = detect(model, noise, tmp_path, "--tokens", tokens)
    assert lines.shape == segments.shape == shape
    assert np.array_equal(np.unique(segments), np.arange(segments.max() + 1))


def test_a_light_model_that_borrows_the_detector_finds_the_same_segments(folder, model, tmp_path):
    options = "--method", "bf", "--edges", model
    borrower = train("order", folder / "train", *options, output=tmp_path / "order.strata")
    run("strata", "order", folder / "test", "-m", borrower, "--auto", "-o", tmp_path)
    run("strata", "edges", folder / "test", "-m", model, "-o", tmp_path)
    own = sorted(tmp_path.glob("*.pred.edges.seg.png"))
    assert len(own) == 4
    for path in own:
        borrowed = path.with_name(path.name.replace(".edges.", ".order."))
        assert np.array_equal(Image.open(path), Image.open(borrowed))


def test_masks_of_one_segment_train_a_model_that_finds_one(tiny_encoder, tmp_path):
    """No pair of tokens lies in two segments, and no arc is a boundary."""
    random, data = np.random.default_rng(4), tmp_path / "data"
    data.mkdir()
    for key in range(5):
        noise = random.integers(0, 256, (48, 64, 3), np.uint8)
        Image.fromarray(noise).save(data / f"{key}.png")
        Image.new("L", (64, 48), 1).save(data / f"{key}.seg.png")
    model = train("edges", data, "--init", tiny_encoder, *QUICK, output=tmp_path / "m.strata")
    assert not detect(model, noise, tmp_path)[1].any()
