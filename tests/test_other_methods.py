"""Scoring the files that other people's methods write."""

import numpy as np
import pytest
from PIL import Image
from samples import blocks, encoded, npy, picture, write_set
from support import evaluate, run


def depth_set(folder, truth, guess):
    height, width = truth.shape
    files = {
        "a.png": encoded(picture(0, width, height)),
        "a.depth.npy": npy(truth),
        "a.json": {"depth_unit": "m"},
    }
    write_set(folder, {"a.pred.depth.npy": npy(np.float32(guess))})
    return write_set(folder / "set", files), "--predictions", folder


def rel(guess, truth):
    return np.mean(abs(guess - truth) / truth)


RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.uniform(2, 6, (30, 40)).astype(np.float32)
NOISY = TRUTH * RANDOM.uniform(0.9, 1.1, TRUTH.shape)


def test_a_map_of_another_size_and_shape_is_interpolated(tmp_path):
    guess = TRUTH[:12, :12].copy()
    expected = rel(np.array(Image.fromarray(guess).resize((40, 30), Image.BILINEAR)), TRUTH)
    assert evaluate("depth", *depth_set(tmp_path, TRUTH, guess))["rel"] == pytest.approx(expected, rel=1e-3)
    guess[:4] = np.inf
    assert evaluate("depth", *depth_set(tmp_path, TRUTH, guess))["false_sky"] == pytest.approx(
        1 / 3, abs=1e-3
    )


def fitted(guess, target):
    return np.polyval(np.polyfit(guess.ravel(), target.ravel(), 1), guess)


@pytest.mark.parametrize(
    ("alignment", "guess", "aligned"),
    [
        ("median", NOISY * 40, NOISY * np.median(TRUTH) / np.median(NOISY)),
        ("affine", NOISY * 3 - 10, fitted(NOISY, TRUTH)),
        ("inverse", 100 / NOISY - 20, np.minimum(1 / fitted(1 / NOISY, 1 / TRUTH), TRUTH.max())),
        ("inverse", 100 / TRUTH, TRUTH),
        ("affine", -TRUTH, TRUTH.mean()),
    ],
)
def test_relative_maps_are_aligned_as_numpy_does(tmp_path, alignment, guess, aligned):
    figures = evaluate(
        "depth", *depth_set(tmp_path, TRUTH, guess), "--align", alignment, "--report", tmp_path / "r.html"
    )
    assert (
        figures["rel"] == pytest.approx(rel(aligned, TRUTH), abs=2e-4) and figures["alignment"] == alignment
    )


def test_relative_maps_that_are_not_aligned_get_a_hint(tmp_path):
    assert "--align" in run("strata", "eval", "depth", *depth_set(tmp_path, TRUTH, 100 / TRUTH)).stderr
    assert not run("strata", "eval", "depth", *depth_set(tmp_path, TRUTH, NOISY)).stderr


def test_a_model_is_aligned_as_its_stored_maps_are(scenes, tmp_path):
    run("strata", "depth", scenes, "-o", tmp_path, "--write", "npy")
    for path in tmp_path.glob("*.npy"):
        np.save(path, 1 / np.load(path))
    stored = evaluate("depth", scenes, "--align", "inverse", "--predictions", tmp_path)
    assert evaluate("depth", scenes, "--align", "inverse")["rel"] == pytest.approx(stored["rel"], rel=1e-3)


@pytest.mark.parametrize("alignment", ["none", "median"])
def test_kitti_s_protocol(tmp_path, alignment):
    random = np.random.default_rng(1)
    truth = np.float32(random.uniform(3, 100, (75, 248)) * (random.random((75, 248)) < 0.3))
    guess = random.uniform(3, 120, truth.shape)
    top, bottom, left, right = np.int32(
        [0.40810811 * 75, 0.99189189 * 75, 0.03594771 * 248, 0.96405229 * 248]
    )
    t, g = truth[top:bottom, left:right], guess[top:bottom, left:right]
    t, g = t[(t > 0) & (t < 80)], g[(t > 0) & (t < 80)]
    g = np.minimum(g * (np.median(t) / np.median(g) if alignment == "median" else 1), 80)
    figures = evaluate(
        "depth", *depth_set(tmp_path, truth, guess), "--protocol", "kitti", "--align", alignment
    )
    assert (figures["rel"], figures["rmse"]) == pytest.approx(
        (rel(g, t), np.mean((g - t) ** 2) ** 0.5), rel=2e-4
    )


def order_set(folder, answers):
    mask, notes = np.uint8(blocks([[1, 2], [3, 3]])), {"order": [[1, 2], [3, 1], [3, 2]]}
    data = write_set(
        folder / "set", {"a.png": encoded(picture()), "a.seg.png": encoded(mask), "a.json": notes}
    )
    return data, "--predictions", write_set(folder / "theirs", answers)


def layers(*values):
    return {"segments": [{"id": i + 1, "layer": value} for i, value in enumerate(values)]}


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ([[1, 2], [3, 1], [3, 2]], 3),
        ({"order": [[1, 2], [2, 3], [3, 1]]}, 2),  # a cycle is scored pair by pair
        ({"relations": [{"front": 3, "behind": 1.0}]}, 1),
        ([[1, 2], [2, 1]], 0),
        (layers(0.25, 0.26, -1.5), 3),
        (layers(0.5, 0.5, 0.1), 2),
    ],
)
def test_pairs_alone_and_real_layers(tmp_path, answer, right):
    figures = evaluate(
        "order", *order_set(tmp_path, {"a.pred.order.json": answer}), "--report", tmp_path / "r.html"
    )
    assert figures["accuracy"] == pytest.approx(right / 3, abs=1e-4)


def test_a_depth_map_orders_segments_by_its_medians(tmp_path):
    depth = blocks([[2, np.inf], [1, 1]], 12, 12)
    depth[-1] = 900
    arguments = order_set(tmp_path, {"a.pred.depth.npy": npy(depth)})
    assert evaluate("order", *arguments, "--report", tmp_path / "r.html")["accuracy"] == 1
    assert evaluate("order", *arguments, "--align", "inverse")["accuracy"] == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("order.json", b"{", "JSON"),
        ("order.json", {}, "needs a list"),
        ("order.json", [[1, 7]], "segment 7"),
        ("order.json", [[1, 2, 3]], "pair 1"),
        ("order.json", layers(1, 2), "segment 3 no layer"),
        ("order.json", layers(1, 2, "far"), "must be a number"),
        ("depth.npy", npy(np.full((4, 4), np.nan)), "not a number"),
    ],
)
def test_an_error_names_the_file_once(tmp_path, name, content, cause):
    message = run(
        "strata", "eval", "order", *order_set(tmp_path, {f"a.pred.{name}": content}), status=1
    ).stderr
    assert cause in message and message.count(f"a.pred.{name}") == message.count(str(tmp_path)) == 1
