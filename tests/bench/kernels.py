"""The five hottest kernels on one thread, beside OpenBLAS on the same shapes or a limit of the machine."""

import numpy as np
from measure import Figure, less_a_third, seconds
from support import shim
from threadpoolctl import threadpool_limits


def share(name, ours, peer, unit, recorded):
    detail = f"{ours / 1e9:.3g} of {peer / 1e9:.3g} G{unit}/s"
    return Figure(f"{name} (%)", 100 * ours / peer, less_a_third(recorded), detail=detail)


def measure(_scratch):
    counting = shim("shim_counting_rate")  # also loads OpenMP, so that it can be limited
    with threadpool_limits(1):
        for name, kernel, recorded in (
            ("matrix product", "product", 95),
            ("convolution", "convolution", 260),
            ("normal equations", "gram", 92),
        ):
            ours, peer = shim(f"shim_{kernel}_rate"), shim(f"shim_openblas_{kernel}_rate")
            yield share(f"{name}, of OpenBLAS", ours, peer, "flop", recorded)
        rows = np.ones(1 << 26, np.float32).view(np.int8)
        reading = rows.size / seconds(lambda: rows.view(np.float32) @ rows.view(np.float32))
        scoring = shim("shim_byte_scores_rate", rows, rows.size)
        yield share("SVM scores, of reading memory", scoring, reading, "B", 97)
        yield share("histograms, of bare additions", shim("shim_histogram_rate"), counting, "add", 57)
