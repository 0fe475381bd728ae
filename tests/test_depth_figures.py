"""The figures of shape and of points, against NumPy and SciPy."""

import itertools

import numpy as np
import pytest
from samples import blocks
from scipy.spatial import cKDTree
from support import evaluate
from test_depth import write_sample


def scored(folder, guess, *options, **truth):
    write_sample(folder / "set", "a", np.full((*guess.shape, 3), 99), **truth)
    np.save(folder / "a.pred.depth.npy", np.float32(guess))
    return evaluate("depth", folder / "set", "--predictions", folder, *options)


def aligned(ratios):
    return np.mean(abs(np.log(ratios) - np.median(np.log(ratios))) < np.log(1.25))


def jump_places(depth):
    steps = (abs(np.diff(np.log(depth), axis=axis, append=np.nan)) > 0.05 for axis in (0, 1))
    return np.argwhere(np.logical_or(*steps))


@pytest.mark.parametrize(
    ("width", "height", "protocol"), [(37, 23, "whole"), (203, 150, "whole"), (640, 480, "nyu")]
)
def test_the_figures_of_shape(width, height, protocol, tmp_path):
    random = np.random.default_rng(width)
    truth = blocks(random.uniform(1, 4, (5, 6)), width, height)
    guess = 2.5 * np.roll(truth, (1, 3), (0, 1)) * blocks(random.lognormal(0, 0.2, (3, 4)), width, height)
    guess *= random.lognormal(0, 0.005, guess.shape)
    guess[:4, :9] = np.inf
    truth[random.random(truth.shape) < 0.1] = np.nan
    found = scored(tmp_path, guess, "--protocol", protocol, depth=truth)

    crop, cap = (np.s_[45:471, 41:601], 10) if protocol == "nyu" else (np.s_[:], 1e4)
    truth, guess = truth[crop], np.where(np.isnan(truth), np.nan, guess.clip(max=cap))[crop]
    assert found["delta1_aligned"] == pytest.approx(aligned((guess / truth)[truth > 0]), abs=2e-5)
    places = jump_places(truth), jump_places(guess)
    shares = [np.mean(cKDTree(a).query(b, p=np.inf)[0] <= 2) for a, b in (places, places[::-1])]
    assert 0.1 < found["jump_f1"] == pytest.approx(2 * np.prod(shares) / sum(shares), abs=1e-4)


@pytest.mark.parametrize(("true_step", "guessed_step", "f1"), [(1, 1, 1), (2, 1, 0), (1, 2, 0), (2, 3, 1)])
def test_a_map_without_jumps_matches_only_another(true_step, guessed_step, f1, tmp_path):
    assert scored(tmp_path, blocks([[1, guessed_step]]), depth=blocks([[1, true_step]]))["jump_f1"] == f1


@pytest.mark.parametrize("count", [5, 200])
def test_the_figures_of_points(count, tmp_path):
    random = np.random.default_rng(count)
    guess = blocks(random.choice([2, 3, 3.3, 9, 2e4, np.inf], (8, 8)))
    metres = [1.5, None, *random.choice([2, 2.2, 3, 10, 5e4], count - 2)]
    points = [[*random.integers(0, 60, 2) / 2, distance] for distance in metres]
    found = scored(tmp_path, guess, points=points, relative=True)

    pairs = [(min(true or 1e4, 1e4), min(guess[round(y), round(x)], 1e4)) for x, y, true in points]
    orders = [a[1] < b[1] for a, b in itertools.permutations(pairs, 2) if 1.15 * a[0] < b[0]]
    ratios = np.array([guessed / true for true, guessed in pairs if true < 1e4])
    assert found["images"] == 1
    assert found["points_order"] == pytest.approx(np.mean(orders))
    assert found["points_log10"] == pytest.approx(abs(np.log10(ratios)).mean())
    assert found["points_aligned"] == pytest.approx(aligned(ratios))


def test_points_give_only_the_figures_that_they_define(tmp_path):
    def names(**truth):
        return {name for name in scored(tmp_path, blocks([[1, 2]]), **truth) if name.startswith("points")}

    assert names(points=[[1, 1, 3]]) == {"points_log10", "points_aligned"}
    assert not names(points=[[1, 1, None]])
    assert not names(points=[[1, 1, 3]], depth=blocks([[1, 2]]))
