"""What `order --method neural` adds: depths, and the ways in which it comes by its network."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support import evaluate, run, train
from test_order import check_answer, predict, write_sample, zoomed
from tiny_encoder import QUICK


def train_order(data, output, *options):
    return train("order", data, "--method", "neural", *options, output=output, threads=1)


def arrays(model, *sections):
    with np.load(model) as file:
        return {
            name: file[name].tobytes() for name in file if name.startswith(sections) and name != "model.json"
        }


@pytest.fixture(scope="module")
def frozen(model_of, tiny_model):
    """Its network is that of `tiny_model`."""
    return model_of("order", "--method", "neural", "--init", tiny_model, "--frozen")


def test_a_segment_s_depth_is_the_mean_of_the_depth_map(frozen, tiny_model, scenes, tmp_path):
    answers = predict(scenes, frozen, tmp_path)
    run("strata", "depth", scenes, "-m", tiny_model, "-o", tmp_path, "--write", "npy", threads=1)
    ratios = []
    for key, answer in answers.items():
        mask = np.array(Image.open(scenes / f"{key}.seg.png"))
        depth = np.load(tmp_path / f"{key}.pred.depth.npy")
        for segment in answer["segments"]:
            own = depth[mask == segment["id"]]
            finite = np.isfinite(own)
            if own.size > mask.size / 50 and abs(finite.mean() - 0.5) > 0.2:
                assert (segment["depth"] is None) == (finite.mean() < 0.5)
                ratios += [segment["depth"] / own[finite].mean()] if segment["depth"] else []
    assert len(ratios) > 20 and np.abs(np.log(ratios)).max() < 0.05


def test_depth_follows_the_focal_length(frozen, tmp_path):
    for focal in (100, 200):
        write_sample(tmp_path / "set", f"f{focal}", zoomed([[1, 2], [3, 3]], 30), fx=focal)
    answers = predict(tmp_path / "set", frozen, tmp_path / "out")
    wide, narrow = ([segment["depth"] for segment in answers[key]["segments"]] for key in ("f100", "f200"))
    assert narrow == pytest.approx(2 * np.array(wide), rel=0.01)


def test_depth_orders_the_segments_that_touch_none(frozen, scenes, tmp_path):
    """Two that touch make two layers, between which the rest are dealt."""
    photo = Image.open(min(scenes.glob("*.jpg"))).resize((260, 260))
    cells = np.zeros((13, 13), int)
    cells[::3, ::3] = np.arange(1, 26).reshape(5, 5)
    cells[0, 1] = 26
    data = write_sample(tmp_path / "set", "a", zoomed(cells, 20), void=0)
    photo.save(data / "a.png")
    lone = [s for s in predict(data, frozen, tmp_path / "out")["a"]["segments"] if s["id"] not in (1, 26)]
    near, far = ([s["depth"] or np.inf for s in lone if s["layer"] == layer] for layer in (0, 1))
    assert len(near) > 5 and len(far) > 5 and max(near) <= min(far)


def test_depths_stay_with_their_segments_behind_black_bars(frozen, scenes, tmp_path):
    path = min(scenes.glob("*.seg.png"))
    mask, photo = np.array(Image.open(path)), np.array(Image.open(str(path).replace("seg.png", "jpg")))
    bars = (32, 32), (0, 0)
    write_sample(tmp_path / "set", "plain", mask)
    write_sample(tmp_path / "set", "barred", np.pad(mask, bars, constant_values=900))
    Image.fromarray(photo).save(tmp_path / "set/plain.png")
    Image.fromarray(np.pad(photo, (*bars, (0, 0)))).save(tmp_path / "set/barred.png")
    answers = predict(tmp_path / "set", frozen, tmp_path / "out")
    plain, barred = (
        {s["id"]: s["depth"] for s in answers[key]["segments"] if "depth" in s} for key in ("plain", "barred")
    )
    assert barred == pytest.approx(plain, rel=0.02) and len(plain) == len(np.unique(mask))


def test_it_finds_and_orders_segments_of_its_own(frozen, scenes, tmp_path):
    for key, answer in predict(scenes, frozen, tmp_path, "--auto").items():
        check_answer(answer, np.array(Image.open(tmp_path / f"{key}.pred.order.seg.png")))
        assert answer["auto"] and all("depth" in segment for segment in answer["segments"])
    figures = evaluate("order", scenes, "-m", frozen, "--auto", threads=1)
    assert figures["accuracy"] > figures["baseline"]["accuracy"]


def test_a_neural_detector_brings_its_network(frozen, tiny_model, scenes, tmp_path):
    model = train_order(scenes, tmp_path / "m.strata", "--edges", frozen, "--init", frozen)
    parts = "encoder/", "heads/", "edges/"
    assert arrays(model, *parts) == arrays(frozen, *parts) and arrays(model, "edges/")
    options = "--edges", frozen, "--init", tiny_model
    done = run("strata-train", "order", scenes, *options, "-o", tmp_path / "n.strata", status=2)
    assert "leave out --edges" in done.stderr


def test_a_light_detector_is_embedded_as_it_is(model_of, tiny_model, scenes, tmp_path):
    light = model_of("edges")
    model = train_order(scenes, tmp_path / "m.strata", "--edges", light, "--init", tiny_model, *QUICK)
    assert arrays(model, "edges/") == {f"edges/{name}": data for name, data in arrays(light, "").items()}
    assert evaluate("order", scenes, "-m", model, "--auto", threads=1)["covering"] > 0.4


def test_depths_are_given_only_by_heads_that_have_learned_some(tiny_encoder, tiny_model, tmp_path):
    for i in range(8):
        data = write_sample(tmp_path / "set", f"s{i}", zoomed([[1, 1, 1], [1, 2, 1]], 12 + i), order=[[2, 1]])
    fresh = train_order(data, tmp_path / "fresh.strata", "--init", tiny_encoder, "--edges", "none", *QUICK)
    kept = train_order(data, tmp_path / "kept.strata", "--init", tiny_model, "--edges", "none")
    assert arrays(kept, "encoder/", "heads/") == arrays(tiny_model, "encoder/", "heads/")
    assert "depth" not in json.dumps(predict(data, fresh, tmp_path / "fresh"))
    assert "depth" in json.dumps(predict(data, kept, tmp_path / "kept"))


def test_a_network_that_knows_the_depth_maps_is_given_fewer_tokens(tiny_model, scenes, tmp_path):
    """The truth is the network's own answer, and then ten times that."""
    run("strata", "depth", scenes, "-m", tiny_model, "-o", tmp_path, "--write", "npy", threads=1)
    data = shutil.copytree(scenes, tmp_path / "set", ignore=shutil.ignore_patterns("*.depth.*"))
    options = "--method", "neural", "--init", tiny_model, "--frozen", "--edges", "none", "--no-structure"
    for factor in (1, 10):
        for path in tmp_path.glob("*.pred.depth.npy"):
            np.save(data / path.name.replace(".pred", ""), factor * np.nan_to_num(np.load(path), posinf=0))
        for path in data.glob("*.json"):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"depth_scale": 1}))
        done = run("strata-train", "order", data, *options, "-o", tmp_path / f"{factor}.strata", threads=1)
        assert ("to 0.5 sigma" in done.stderr) == ("of its 20 tokens" in done.stderr) == (factor == 1)


def test_occlusion_keeps_the_segments_of_edges(model_of, tiny_model, scenes, tmp_path):
    edges = model_of("edges", "--method", "neural", "--init", tiny_model, "--frozen")
    order = train_order(scenes, tmp_path / "m.strata", "--edges", edges, "--init", edges, "--occlusion")
    run("strata", "edges", scenes, "-m", edges, "-o", tmp_path, "--write", "seg", threads=1)
    for key in predict(scenes, order, tmp_path, "--auto"):
        ours, theirs = (Image.open(tmp_path / f"{key}.pred.{task}.seg.png") for task in ("order", "edges"))
        assert np.array_equal(ours, theirs)
