"""Estimators of squared maximum mean discrepancy, and GRAN's protocol for them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from graphscribe.utils.metrics.descriptors import stack
from graphscribe.utils.metrics.kernels import Kernel, total_variation
from graphscribe.utils.threads import threaded_map

Array = np.ndarray

KERNEL_WIDTHS = {"degree": 1.0, "clustering": 0.1, "orbit": 30.0, "spectral": 1.0}
ROUNDING = 1e-14  # An estimate nearer to zero than this is zero.
_BLOCK = 256  # The side of the tiles in which a kernel matrix is made, used and dropped


def estimates(kernel: Kernel, rows: Array, left: Array, right: Array, unbiased: bool) -> Array:
    """[comparisons] the largest estimate over the kernel's widths.

    Column c of the masks `left` and `right` [rows, comparisons] marks the two sets of comparison c.
    So one pass over the kernel matrix serves every draw or permutation.
    """
    n, m = left.sum(0), right.sum(0)
    points, counts = _merged(kernel.points(rows), np.hstack([left, right]))
    a, b = np.hsplit(counts / np.hstack([n, m]), 2)
    if unbiased:  # Leave out each row's pair with itself, whose kernel is 1.
        within_a, within_b, between = _forms(kernel, points, [a, b], [(0, 0), (1, 1), (0, 1)])
        values = (n * within_a - 1) / (n - 1) + (m * within_b - 1) / (m - 1) - 2 * between
    else:
        (values,) = _forms(kernel, points, [a - b], [(0, 0)])
    values = values.max(0)
    return np.where(np.abs(values) < ROUNDING, 0.0, values)


def _merged(points: Array, weights: Array) -> tuple[Array, Array]:
    """Equal points as one, with the sum of their weights. Small graphs have few distinct ones."""
    firsts: dict[bytes, int] = {}
    first = [firsts.setdefault(point.tobytes(), row) for row, point in enumerate(points)]
    kept, groups = np.unique(first, return_inverse=True)
    members = sparse.csr_matrix((np.ones(len(points)), (groups, np.arange(len(points)))))
    return points[kept], members @ weights


def _forms(
    kernel: Kernel, points: Array, weights: Sequence[Array], pairs: Sequence[tuple[int, int]]
) -> Array:
    """[pairs, widths, columns] uᵀKv, for the columns u and v of each pair of `weights`."""

    def strip(top: int) -> Array:
        sums = np.zeros((len(pairs), len(kernel.widths), weights[0].shape[1]))
        down = slice(top, top + _BLOCK)
        for first in range(top, len(points), _BLOCK):
            across = slice(first, first + _BLOCK)
            share = 0.5 if first == top else 1.0  # Other tiles stand for their mirrors too.
            for width, tile in enumerate(kernel.matrices(points[down], points[across])):
                products = [tile @ each[across] for each in weights]
                for total, (u, v) in zip(sums, pairs, strict=True):
                    there = np.einsum("ij,ij->j", weights[u][down], products[v])
                    back = there if u == v else np.einsum("ij,ij->j", weights[v][down], products[u])
                    total[width] += share * (there + back)
        return sums

    return np.sum(threaded_map(strip, range(0, len(points), _BLOCK)), 0)


def total_variation_kernel(x: Array, y: Array, width: float) -> Array:
    kernel = total_variation(width)
    points = kernel.points(stack([x, y]))
    return next(kernel.matrices(points[: len(x)], points[len(x) :]))


def mmd(x: Array, y: Array, width: float) -> float:
    """GRAN's: the biased estimate with the total-variation kernel, which can make it negative."""
    left = np.arange(len(x) + len(y))[:, None] < len(x)
    return float(estimates(total_variation(width), stack([x, y]), left, ~left, unbiased=False)[0])


def four_mmds(x: Mapping[str, Array], y: Mapping[str, Array]) -> dict[str, float]:
    """Between two results of `describe`."""
    return {name: mmd(x[name], y[name], width) for name, width in KERNEL_WIDTHS.items()}


def size_distance(x: Sequence[int], y: Sequence[int]) -> float:
    """The earth mover's distance between two lists of graph sizes, in nodes."""
    length = max(*x, *y) + 1
    gap = np.bincount(x, minlength=length) / len(x) - np.bincount(y, minlength=length) / len(y)
    return float(np.abs(gap.cumsum()).sum())


def size_mmd(distance: float) -> float:
    """GRAN's node-count score. It passes 1.97 of 2 at three nodes, so read `distance` too."""
    return 2 - 2 * math.exp(-(distance**2) / 2)
