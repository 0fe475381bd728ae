"""`order` through its programs: answers that hold together, learning, and the scorer's definitions."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import evaluate, light, run, synth, train

METHODS = ("boosted", "bf", "ja", "pbf", "pjf", "com", "global", "neural")


@pytest.fixture(scope="module")
def models(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("order")
    data = synth("shapes", 40, 3, folder / "train", "--size", "200x150")
    return {
        method: train(
            "order",
            data,
            "--method",
            method,
            "--edges",
            "none",
            *(("--init", tiny_model, "--frozen") if method == "neural" else ()),
            output=folder / f"{method}.strata",
            threads=1,
        )
        for method in METHODS
    }


def write_sample(folder, key, mask, depth=None, **notes):
    folder.mkdir(exist_ok=True)
    mask = np.asarray(mask, np.uint16)
    Image.fromarray((mask * 67 % 251).astype(np.uint8)).save(folder / f"{key}.png")
    Image.fromarray(mask).save(folder / f"{key}.seg.png")
    if depth is not None:
        np.save(folder / f"{key}.depth.npy", np.asarray(depth, np.float32))
    (folder / f"{key}.json").write_text(json.dumps(notes))
    return folder


def zoomed(cells, factor=12):
    return np.kron(np.array(cells), np.ones((factor, factor), int))


def predict(data, model, out, *options):
    run("strata", "order", data, "-m", model, "-o", out, *options, threads=1)
    return {path.name.split(".")[0]: json.loads(path.read_text()) for path in out.glob("*.order.json")}


def touching(mask, void=None):
    sides = [(mask[:, 1:], mask[:, :-1]), (mask[1:], mask[:-1])]
    pairs = {frozenset(p) for a, b in sides for p in zip(a[a != b].tolist(), b[a != b].tolist(), strict=True)}
    return {pair for pair in pairs if void not in pair}


def related(answer):
    return [frozenset((relation["front"], relation["behind"])) for relation in answer["relations"]]


def check_answer(answer, mask, void=None):
    layers = {segment["id"]: segment["layer"] for segment in answer["segments"]}
    assert list(layers) == [i for i in np.unique(mask) if i != void]
    assert set(layers.values()) == set(range(len(set(layers.values()))))
    assert len(related(answer)) == len(touching(mask, void)) and set(related(answer)) == touching(mask, void)
    for relation in answer["relations"]:
        assert layers[relation["front"]] < layers[relation["behind"]] and 0 <= relation["confidence"] <= 1


AWKWARD_MASKS = {
    "pixel": np.array([[3]]),
    "row": np.array([[1, 2, 1, 3]]),
    "void": zoomed([[9]]),
    "enclosed": zoomed([[1, 1, 1], [1, 0, 1], [1, 1, 1]]),
    "four": zoomed([[1, 2], [3, 4]]),
    "chequered": zoomed([[1, 2], [2, 1]]),
    "pieces": zoomed([[1, 2, 1], [9, 9, 9], [5, 9, 700]]),
    "noise": np.random.default_rng(1).integers(10, 200, (16, 24)),
}


@pytest.mark.parametrize("method", METHODS)
def test_every_two_that_touch_get_one_relation_that_agrees_with_the_layers(models, method, tmp_path):
    for key, mask in AWKWARD_MASKS.items():
        write_sample(tmp_path / "set", key, mask, void=9)
    answers = predict(tmp_path / "set", models[method], tmp_path / "out")
    for key, mask in AWKWARD_MASKS.items():
        assert answers[key]["auto"] is False
        check_answer(answers[key], mask, void=9)


@pytest.mark.parametrize(
    "method, least", list(zip(METHODS, (0.96, 0.8, 0.8, 0.93, 0.8, 0.93, 0.93, 0.96), strict=True))
)
def test_each_method_learns_to_order_shapes(models, shapes, method, least):
    figures = evaluate("order", shapes, "-m", models[method], threads=1)
    assert figures["accuracy"] >= least > figures["baseline"]["accuracy"]


def test_a_narrow_gap_does_not_part_neighbours(models, tmp_path):
    mask = np.repeat([[1, 0, 2, 0, 3]], [20, 3, 20, 12, 20], axis=1).repeat(40, axis=0)
    answer = predict(write_sample(tmp_path / "set", "a", mask, void=0), models["global"], tmp_path)["a"]
    assert related(answer) == [{1, 2}]


@pytest.mark.parametrize("method", ["boosted", "global"])
def test_ids_and_size_carry_no_meaning(models, shapes, method, tmp_path):
    mask = np.array(Image.open(min(shapes.glob("*.seg.png"))), int)
    for key, other in {"a": mask, "b": 500 - mask, "c": zoomed(mask, 3)}.items():
        write_sample(tmp_path / "set", key, other)
        photo = Image.fromarray((mask * 67 % 251).astype(np.uint8))
        photo.resize(other.shape[::-1], Image.NEAREST).save(tmp_path / f"set/{key}.png")
    answers = predict(tmp_path / "set", models[method], tmp_path / "out")
    pairs = {key: {(r["front"], r["behind"]) for r in answer["relations"]} for key, answer in answers.items()}
    assert {(500 - front, 500 - behind) for front, behind in pairs["b"]} == pairs["a"]
    assert len(pairs["c"] & pairs["a"]) >= 0.8 * len(pairs["a"])


def test_the_preview_and_the_graph_show_the_answer(models, tmp_path):
    mask = zoomed([[1, 1, 1], [1, 2, 3], [1, 1, 3]], 20)
    data = write_sample(tmp_path / "set", "a", mask)
    answer = predict(data, models["boosted"], tmp_path, "--write", "json,preview,dot")["a"]
    preview = np.array(Image.open(tmp_path / "a.pred.order.preview.png").convert("L"))
    graph = (tmp_path / "a.pred.order.dot").read_text()
    assert preview.shape == (60, 120) and graph.count("->") == 3
    grey = {i: np.median(preview[:, 60:][mask == i]) for i in (1, 2, 3)}
    for relation in answer["relations"]:
        assert grey[relation["front"]] < grey[relation["behind"]]
        assert f"{relation['front']} -> {relation['behind']} " in graph
    if shutil.which("dot"):
        subprocess.run(["dot", "-Tsvg"], input=graph, text=True, check=True, capture_output=True)


def test_automatic_segments_are_written_and_ordered(model_of, scenes, tmp_path):
    (tmp_path / "set").mkdir()
    Image.new("RGB", (90, 70), "grey").save(tmp_path / "set/blank.png")
    Image.open(min(scenes.glob("*.jpg"))).resize((700, 400)).save(tmp_path / "set/scene.png")
    answers = predict(tmp_path / "set", model_of("order"), tmp_path)
    for key, shape in {"blank": (70, 90), "scene": (400, 700)}.items():
        mask = np.array(Image.open(tmp_path / f"{key}.pred.order.seg.png"))
        assert answers[key]["auto"] is True and mask.shape == shape
        check_answer(answers[key], mask)
    assert len(answers["blank"]["segments"]) == 1


def test_a_model_without_a_detector_says_what_to_do(models, shapes, tmp_path):
    done = run("strata", "order", shapes, "--auto", "-m", models["ja"], "-o", tmp_path, status=1)
    assert "--segments" in done.stderr and "--edges none" in done.stderr


@pytest.mark.parametrize(
    "options",
    ["--features paper", "--method com --no-structure", "--method ja --C 1", "--method bf --occlusion"],
)
def test_options_that_do_not_go_together_are_refused(shapes, options, tmp_path):
    run("strata-train", "order", shapes, *options.split(), "-o", tmp_path / "m.strata", status=2)


def test_occlusion_learns_from_sky_and_ground_alone(tmp_path):
    for i, (left, top) in enumerate(itertools.product(range(4, 40, 6), range(8, 20, 4))):
        mask = np.repeat([[1], [2]], [22, 26], axis=0).repeat(64, axis=1)
        mask[top : top + 24, left : left + 16] = 3
        data = write_sample(tmp_path / "set", f"s{i}", mask, sky=[1], ground=[2])
    arguments = "order", data, *light("order"), "--edges", "none"
    run("strata-train", *arguments, "-o", tmp_path / "m.strata", status=1)
    model = train(*arguments, "--occlusion", "--no-structure", output=tmp_path / "m.strata", threads=1)
    assert [s["layer"] for s in predict(data, model, tmp_path / "out")["s0"]["segments"]] == [2, 1, 0]


def score(folder, layers, segments=None, relations=(), status=0):
    """What `strata eval` makes of a given answer for the sample "a"."""
    out = folder.parent / "guess"
    out.mkdir(exist_ok=True)
    answer = {
        "auto": segments is not None,
        "segments": [{"id": i, "layer": layer} for i, layer in layers.items()],
        "relations": [dict(zip(("front", "behind", "confidence"), r, strict=True)) for r in relations],
    }
    (out / "a.pred.order.json").write_text(json.dumps(answer))
    if segments is not None:
        Image.fromarray(segments.astype(np.uint8)).save(out / "a.pred.order.seg.png")
    done = run("strata", "eval", "order", folder, "--predictions", out, "--json", status=status)
    return done.stderr if status else json.loads(done.stdout)


def test_only_listed_neighbours_are_scored_and_a_tie_is_wrong(tmp_path):
    mask = zoomed([[1, 2, 3, 4]], 10)
    mask[:3, :3] = 5  # six sides are too few
    data = write_sample(tmp_path / "set", "a", mask, order=[[1, 2], [2, 3], [4, 3], [4, 1], [1, 5]])
    relations = (1, 2, 0.95), (2, 3, 0.55), (4, 3, 0.75)
    figures = score(data, {1: 1, 2: 2, 3: 2, 4: 1, 5: 0}, relations=relations)
    assert figures["accuracy"] == pytest.approx(2 / 3, abs=1e-4)
    assert figures["calibration_error"] == pytest.approx((0.05 + 0.55 + 0.25) / 3, abs=1e-4)
    assert (figures["error_surest_third"], figures["error_least_sure_third"]) == (0, 1)
    assert "segment 5 no layer" in score(data, {1: 0, 2: 1, 3: 2, 4: 1}, status=1)


def test_mean_depth_leaves_out_void_and_unknown_pixels(tmp_path):
    mask = zoomed([[1, 2, 3, 0], [1, 2, 3, 0]], 10)
    data = write_sample(tmp_path / "set", "a", mask, [[2, 3, 1, 9], [2, 0, 6, 9]], void=0)
    assert score(data, {1: 0, 2: 1, 3: 2})["accuracy"] == 1
    assert score(data, {1: 0, 2: 1, 3: 0})["accuracy"] == 0.5


def test_automatic_segments_are_scored_three_ways(tmp_path):
    data = write_sample(tmp_path / "set", "a", zoomed([[1, 1, 2, 2, 3, 3]], 10), [[1, 1, 2, 2, 3, 3]])
    figures = score(data, {0: 0, 1: 2, 2: 1}, zoomed([[0, 0, 0, 1, 1, 2]], 10))
    assert figures["accuracy"] == 0.5
    assert figures["transfer"] == 1  # the medians are 0, 1 and 1.5
    assert figures["covering"] == pytest.approx((2 / 3 + 1 / 3 + 1 / 2) / 3, abs=1e-4)
