"""The Python binding of this build, which `make python` lays out, and the recipes of its manual."""

import importlib
import re
import sys

from support import BUILD, ROOT

PYTHONPATH = str(BUILD / "python")
sys.path.insert(0, PYTHONPATH)
strata = importlib.import_module("strata")


def recipe(heading):
    """The first block of Python under a heading of docs/python.md."""
    manual = (ROOT / "docs/python.md").read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n.*?```python\n(.*?)```", manual, re.M | re.S)[1]
