"""The five hottest kernels on one thread, beside what the machine can do."""

import numpy as np
from measure import Figure, seconds
from support import shim
from threadpoolctl import threadpool_limits


def arithmetic_rate(kind, side=1536):
    """OpenBLAS on large matrices, which is close to the peak."""
    matrix = np.ones((side, side), kind)
    other = matrix.copy()
    return 2 * side**3 / seconds(lambda: matrix @ other)


def share(name, ours, limit, unit):
    return Figure(
        f"{name} (%)", 100 * ours / limit, detail=f"{ours / 1e9:.3g} of {limit / 1e9:.3g} G{unit}/s"
    )


def measure(_scratch):
    shim("shim_counting_rate")  # loads OpenMP, so that it can be limited
    with threadpool_limits(1):
        singles, doubles = arithmetic_rate(np.float32), arithmetic_rate(np.float64)
        yield share("matrix product, of OpenBLAS", shim("shim_product_rate"), singles, "flop")
        yield share(
            "convolution, of a plain one at that rate", shim("shim_convolution_rate"), singles, "flop"
        )
        yield share("normal equations, of OpenBLAS", shim("shim_gram_rate"), doubles, "flop")
        rows = np.ones(1 << 26, np.float32).view(np.int8)
        reading = rows.size / seconds(lambda: rows.view(np.float32) @ rows.view(np.float32))
        yield share(
            "SVM scores, of reading memory", shim("shim_byte_scores_rate", rows, rows.size), reading, "B"
        )
        yield share(
            "histograms, of bare additions", shim("shim_histogram_rate"), shim("shim_counting_rate"), "add"
        )
