"""A few rounds of `make soak`."""

import random

import pytest
from soak import JOBS, Trial, cut_link, fill_disk, kill_ranks
from testbed import obstacle

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module", params=["neural", "light"])
def trial(request, scenes, shapes, tmp_path_factory):
    job, data = (
        (JOBS[0], scenes) if request.param == "neural" else ("order --method boosted --edges none", shapes)
    )
    return Trial(job, data, tmp_path_factory.mktemp("soak"))


def test_killed_ranks(trial):
    kill_ranks(trial, 3, random.Random(0))


def test_a_full_disk(trial):
    if reason := obstacle():
        pytest.skip(reason)
    fill_disk(trial, random.Random(0))


def test_a_short_cut_of_the_link(trial):
    if reason := obstacle():
        pytest.skip(reason)
    cut_link(trial, random.Random(0), for_good=False)
