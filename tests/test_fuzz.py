"""The fuzzer's targets in the ordinary build, on its seeds and on seeded damage to them."""

import random

import pytest
from fuzz.seeds import PARSER_SEEDS
from support import shim


def accepts(target, data):
    return shim("shim_fuzz", target.encode(), data, len(data))


@pytest.mark.parametrize("target", PARSER_SEEDS)
def test_a_parser_takes_its_seeds_and_survives_damage(target):
    chance = random.Random(0)
    for seed in PARSER_SEEDS[target]:
        assert accepts(target, seed)
        assert not accepts(target, seed[:6])
        for _ in range(300):
            at = chance.randrange(len(seed))
            accepts(
                target, seed[:at] + chance.randbytes(chance.randrange(3)) + seed[at + chance.randrange(4) :]
            )
