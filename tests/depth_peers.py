"""The depth kernels, and the same work done with OpenCV, SciPy and HiGHS, for tests and benchmarks."""

import functools

import cv2
import numpy as np
from scipy import optimize, sparse
from support import shim

LAWS_TAPS = np.float32([[1, 2, 1], [-1, 0, 1], [-1, 2, -1]])


def our_energies(rgb, cell, histograms=None):
    height, width, _ = rgb.shape
    energies = np.empty((34, height // cell, width // cell), np.float32)
    shim("shim_filter_bank", rgb, width, height, cell, energies, histograms)
    return energies


@functools.cache
def step_mask(degrees, fine=200):
    """Each cell's area on one side of a line through the centre, less its area on the other."""
    y, x = (np.mgrid[: 5 * fine, : 5 * fine] + 0.5) / fine - 2.5
    side = np.sign(y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees)))
    return np.float32(side.reshape(5, fine, 5, fine).mean((1, 3)))


def opencv_responses(rgb):
    luma, red, blue = cv2.split(cv2.cvtColor(np.float32(rgb), cv2.COLOR_RGB2YCrCb))
    border = {"borderType": cv2.BORDER_REPLICATE}
    for down in LAWS_TAPS:
        for across in LAWS_TAPS:
            yield cv2.sepFilter2D(luma, -1, across, down, **border)
    for chroma in (blue, red):  # OpenCV's neutral for floats is 0.5, and JPEG's 128
        yield cv2.sepFilter2D(chroma, -1, LAWS_TAPS[0], LAWS_TAPS[0], delta=16 * 127.5, **border)
    for degrees in range(0, 180, 30):
        yield cv2.filter2D(luma, -1, step_mask(degrees), **border)


def opencv_energies(rgb, cell):
    size = rgb.shape[1] // cell, rgb.shape[0] // cell
    means = [
        [
            cv2.resize(power, size, interpolation=cv2.INTER_AREA)
            for power in (np.abs(response), response * response)
        ]
        for response in opencv_responses(rgb)
    ]
    return np.concatenate(np.swapaxes(means, 0, 1))


def our_superpixels(rgb, sigma, coarseness, least_area):
    ids = np.empty(rgb.shape[:2], np.int32)
    count = shim(
        "shim_superpixels", rgb, rgb.shape[1], rgb.shape[0], sigma, float(coarseness), least_area, ids
    )
    assert count == ids.max() + 1
    return ids


def opencv_superpixels(rgb, sigma, coarseness, least_area):
    return cv2.ximgproc.segmentation.createGraphSegmentation(sigma, coarseness, least_area).processImage(rgb)


def overlap(ours, theirs):
    """Each of their regions' best intersection over union with one of ours, weighted by area."""
    shared = sparse.coo_matrix((np.ones(ours.size), (theirs.ravel(), ours.ravel()))).toarray()
    areas = shared.sum(1)
    return areas @ (shared / (areas[:, None] + shared.sum(0) - shared)).max(1) / ours.size


def windows(length, side):
    """The means of every run of `side` values."""
    return sparse.diags([1 / side] * side, range(side), (length - side + 1, length), "csr")


class Multiscale:
    """A random field of solve/multiscale.h, with weights like those of a trained model."""

    def __init__(self, seed, height, width, strengths):
        random = np.random.default_rng(seed)
        self.shape = height, width
        smooth = cv2.resize(random.normal(1, 0.3, (4, 5)), (width, height), interpolation=cv2.INTER_CUBIC)
        self.target = np.float32(smooth + random.normal(0, 0.08, self.shape))
        self.trust = np.float32(random.uniform(3, 6, self.shape))
        self.links = np.float32([random.lognormal(np.log(s), 0.6, (2, *self.shape)) for s in strengths])

    def ours(self, tolerance=0.0):
        solution = np.empty(self.target.size, np.float32)
        shim(
            "shim_multiscale",
            *(self.target, self.trust, self.links, *self.shape[::-1], len(self.links), tolerance, solution),
        )
        return solution

    def scales(self):
        """For each scale: the matrix of its means, that of their differences, and the weights of those."""
        height, width = self.shape
        for scale, (across, down) in enumerate(self.links):
            side, reach = 3**scale, 3**scale // 2
            if side > min(self.shape):
                return
            index = np.arange((height - side + 1) * (width - side + 1)).reshape(height - side + 1, -1)
            inside = np.s_[reach : height - reach, reach : width - reach]
            first = np.append(index[:, :-side], index[:-side])
            second = np.append(index[:, side:], index[side:])
            pick = sparse.identity(index.size, format="csr")
            weights = np.append(across[inside][:, :-side], down[inside][:-side])
            yield (
                sparse.kron(windows(height, side), windows(width, side), "csr"),
                pick[first] - pick[second],
                weights,
            )

    def normal_equations(self):
        matrix = sparse.diags(np.float64(self.trust.ravel()))
        for means, differences, weights in self.scales():
            matrix = matrix + means.T @ differences.T @ sparse.diags(weights) @ differences @ means
        return matrix.tocsc(), np.float64(self.trust.ravel()) * self.target.ravel()

    def absolute_terms(self):
        """A and b such that the Laplacian field's objective is |A x - b|."""
        links = [sparse.diags(weights) @ differences @ means for means, differences, weights in self.scales()]
        matrix = sparse.vstack([sparse.diags(self.trust.ravel()), *links], "csr")
        return matrix, np.pad((self.trust * self.target).ravel(), (0, matrix.shape[0] - self.target.size))


def l1_objective(matrix, targets, x, bounds=0):
    residuals = targets - matrix @ np.float64(x)
    split = len(targets) - bounds
    return np.abs(residuals[:split]).sum() + residuals[split:].clip(0).sum()


def highs_optimum(matrix, targets, bounds=0, method="highs", **options):
    """The least l1_objective, from the dual programme, which HiGHS solves far faster than the primal."""
    limits = [(-1, 1)] * (len(targets) - bounds) + [(0, 1)] * bounds
    zeros = np.zeros(matrix.shape[1])
    result = optimize.linprog(
        -targets, A_eq=matrix.T, b_eq=zeros, bounds=limits, method=method, options=options
    )
    assert result.success, result.message
    return -result.fun


def our_l1(matrix, targets, bounds, tolerance):
    solution = np.empty(matrix.shape[1])
    arrays = matrix.indptr, matrix.indices, np.float32(matrix.data), np.float32(targets)
    shim("shim_l1", *arrays, len(targets), bounds, len(solution), tolerance, solution)
    return solution


def facet_terms(seed, rows, columns):
    """A programme like that of `planes`, on a grid of square facets: its matrix, targets and bounds."""
    random = np.random.default_rng(seed)
    entries, targets = [], []

    def term(target, *parts):
        for (row, column), (y, x), factor in parts:
            first = 3 * (row * columns + column)
            entries.extend(
                (len(targets), first + k, factor * v) for k, v in enumerate((x - column, y - row, 1))
            )
        targets.append(target)

    for facet in np.ndindex(rows, columns):
        for point in facet + random.uniform(-0.5, 0.5, (7, 2)):
            depth = np.exp(1 + np.sin(point[0] / 5) * np.cos(point[1] / 4) / 2 + random.normal(0, 0.15))
            term(1, (facet, point, depth))
        for step in np.array([(0, 1), (1, 0), (1, 1)]):
            if (facet + step < (rows, columns)).all():
                meeting = facet + step / 2 + np.outer((-0.25, 0.25), (step[1], -step[0]))
                for point in (*meeting, facet, facet + step):
                    weight = random.uniform(0, 2.5)
                    term(0, (facet, point, weight), (facet + step, point, -weight))
    for facet in np.ndindex(rows, columns):
        for corner in np.ndindex(2, 2):
            term(25, (facet, np.add(facet, corner) - 0.5, 100))
    which, unknowns, factors = zip(*entries, strict=True)
    return sparse.csr_matrix((factors, (which, unknowns))), np.array(targets, float), 4 * rows * columns
