"""Runs each cmocka program."""

from pathlib import Path

import pytest
from support import run


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("test_*.c")))
def test_unit(name):
    assert "PASSED" in run(f"tests/unit/{name}").stderr
