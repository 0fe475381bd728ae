"""GIST beside scipy.fft, and `scale` and `stage` from file to JSON."""

import gist_peer
import numpy as np
from measure import Figure, decodes, photographs, seconds, speedup
from PIL import Image
from support import LIGHT_MODEL


def gist(scratch):
    paths = sorted(photographs(scratch).glob("*.jpg"))[:50]
    side = gist_peer.SIDE
    greys = np.array(
        [np.asarray(Image.open(path).convert("L").resize((side, side), Image.BOX)) for path in paths],
        np.float32,
    )
    theirs = np.array([gist_peer.gist(grey) for grey in greys])
    runs = [gist_peer.our_gists(greys) for _ in range(5)]
    peer = seconds(lambda: [gist_peer.gist(grey) for grey in greys])
    yield speedup(
        "GIST, against scipy.fft", min(time for _, time in runs) / len(greys), peer / len(greys), 8.6
    )
    worst = 100 * gist_peer.difference(runs[0][0], theirs).max()
    yield Figure("GIST, largest difference from scipy.fft, %", worst, floor=1, lower_is_better=True)


def measure(scratch):
    yield from gist(scratch)
    for task in ("scale", "stage"):
        yield decodes(f"strata {task}", scratch, 2.9, task, *LIGHT_MODEL)
