"""`edges` from end to end: every method, the outputs, odd photographs, and the scoring."""

import functools
import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import thin
from support import evaluate, run, synth, train


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("edges")
    synth("shapes", 16, 1, made / "train", "--size", "128x96")
    synth("shapes", 4, 2, made / "test", "--size", "128x96")
    return made


@functools.cache
def model(folder, method="cascade"):
    options = ("--steps", 60) if method == "cascade" else ()
    return train("edges", folder / "train", "--method", method, *options, output=folder / f"{method}.strata")


def detect(path, pixels, scratch, *options):
    Image.fromarray(pixels).save(scratch / "photo.png", compress_level=1)
    run("strata", "edges", scratch / "photo.png", "-m", path, "-o", scratch, *options)
    return [np.array(Image.open(scratch / f"photo.pred.edges.{suffix}")) for suffix in ("png", "seg.png")]


def first_photo(folder):
    return Image.open(min(p for p in (folder / "test").iterdir() if p.suffixes in ([".png"], [".jpg"])))


@pytest.mark.parametrize("method", ["cascade", "bfeat", "pfeat", "graph", "loop"])
def test_every_method_finds_the_outlines_of_new_shapes(folder, method):
    found = evaluate("edges", folder / "test", "-m", model(folder, method))
    assert found["ap"] > 0.7
    assert found["covering"] > 0.75


def test_lines_are_thin_and_finer_segments_nest_in_coarser_ones(folder, tmp_path):
    photo = np.array(first_photo(folder).resize((700, 525)))
    lines, fine = detect(model(folder), photo, tmp_path, "--detail", 1)
    _, coarse = detect(model(folder), photo[::5, ::5].copy(), tmp_path, "--detail", -1)
    _, nested = detect(model(folder), photo[::5, ::5].copy(), tmp_path, "--detail", 1)
    assert lines.dtype == np.uint8
    assert lines.shape == fine.shape == (525, 700)
    assert lines.any()
    assert np.array_equal(thin(lines > 0), lines > 0)
    assert np.array_equal(np.unique(fine), np.arange(fine.max() + 1))
    assert nested.max() > coarse.max()
    assert len(set(zip(nested.flat, coarse.flat, strict=True))) == nested.max() + 1
    assert Image.open(tmp_path / "photo.pred.edges.preview.png").size == (280, 105)


@pytest.mark.parametrize("method", ["cascade", "loop"])
def test_a_blank_image_is_one_segment_and_noise_a_bounded_number(folder, tmp_path, method):
    lines, segments = detect(model(folder, method), np.full((90, 70, 3), 200, np.uint8), tmp_path)
    assert not lines.any()
    assert not segments.any()
    noise = np.random.default_rng(1).integers(0, 256, (240, 320, 3), np.uint8)
    assert detect(model(folder, method), noise, tmp_path)[1].max() < 900


@pytest.mark.parametrize("method", ["cascade", "graph", "loop"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (301, 1), (3, 2), (17, 1501)])
def test_outputs_have_the_size_of_any_photograph(folder, tmp_path, method, shape):
    noise = np.random.default_rng(2).integers(0, 256, (*shape, 3), np.uint8)
    assert [output.shape for output in detect(model(folder, method), noise, tmp_path)] == [shape, shape]


def expected_figures(mask, belief, void):
    """By nearest neighbours at each threshold, where the product uses discs and histograms."""
    reach = 0.0075 * np.hypot(*mask.shape)
    judged = ndimage.distance_transform_cdt(mask != void, "chessboard") > int(reach)
    edge = (np.diff(mask, axis=0, append=mask[-1:]) != 0) | (np.diff(mask, axis=1, append=mask[:, -1:]) != 0)
    truth, lines = np.argwhere(edge & judged), belief * (thin(belief > 0, max_num_iter=3) & judged)
    curve = []
    for level in np.unique(lines)[:0:-1]:
        claimed = np.argwhere(lines >= level)
        curve.append(
            [np.mean(KDTree(a).query(b)[0] <= reach) for a, b in ((truth, claimed), (claimed, truth))]
        )
    precision, recall = np.transpose(curve)
    return precision @ np.diff(recall, prepend=0), np.max(2 * precision * recall / (precision + recall))


@pytest.fixture
def scored(tmp_path):
    """A sample with void, and thick, partly wrong lines as another program might predict them."""
    random = np.random.default_rng(3)
    fields = ndimage.gaussian_filter(random.normal(size=(6, 250, 330)), (0, 14, 14))
    mask, guess = fields.argmax(0).astype(np.uint8), (fields + 0.008 * np.roll(fields > 0, 1, 0)).argmax(0)
    belief = (ndimage.morphological_gradient(guess, 4) * 50).astype(np.uint8)
    Image.new("RGB", (330, 250)).save(tmp_path / "a.png")
    Image.fromarray(mask).save(tmp_path / "a.seg.png")
    (tmp_path / "a.json").write_text(json.dumps({"void": 0}))
    Image.fromarray(belief).save(tmp_path / "a.pred.edges.png")
    return mask, belief


def test_scores_agree_with_an_independent_computation(tmp_path, scored):
    found = evaluate("edges", tmp_path, "--predictions", tmp_path)
    assert 0.2 < found["ap"] < 0.98
    assert (found["ap"], found["f"]) == pytest.approx(expected_figures(*scored, void=0), abs=1e-4)
    assert "covering" not in found
    Image.fromarray(scored[0]).save(tmp_path / "a.pred.edges.seg.png")
    assert evaluate("edges", tmp_path, "--predictions", tmp_path)["covering"] == 1


def test_a_prediction_of_the_wrong_size_is_refused(tmp_path, scored):
    Image.fromarray(scored[1][:100]).save(tmp_path / "a.pred.edges.png")
    assert "330x100" in run("strata", "eval", "edges", tmp_path, "--predictions", tmp_path, status=1).stderr


def test_steps_are_refused_for_a_method_without_a_network(folder):
    arguments = ("edges", folder / "train", "--method", "loop", "--steps", 5, "-o", folder / "none.strata")
    assert "--steps" in run("strata-train", *arguments, status=2).stderr
