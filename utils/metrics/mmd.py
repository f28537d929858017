"""Estimators of squared maximum mean discrepancy, and GRAN's protocol for them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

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
    points, n, m = kernel.points(rows), left.sum(0), right.sum(0)
    masks = np.hstack([left, right]).astype(np.float64)

    def strip(top: int) -> Array:
        """[widths, 3, comparisons] sums within left, within right and across, from here onward."""
        sums, down = np.zeros((len(kernel.widths), 3, len(n))), slice(top, top + _BLOCK)
        a, b = np.hsplit(masks[down], 2)
        for first in range(top, len(points), _BLOCK):
            across = slice(first, first + _BLOCK)
            share = (
                0.5 if first == top else 1.0
            )  # A tile off the diagonal stands for its mirror too.
            for total, tile in zip(
                sums, kernel.matrices(points[down], points[across]), strict=True
            ):
                to_a, to_b = np.hsplit(share * (tile @ masks[across]), 2)
                total += [
                    2 * (a * to_a).sum(0),
                    2 * (b * to_b).sum(0),
                    (a * to_b + b * to_a).sum(0),
                ]
        return sums

    strips = threaded_map(strip, range(0, len(points), _BLOCK))
    within_left, within_right, between = np.sum(strips, 0).swapaxes(0, 1)
    if unbiased:  # Leave out each row's pair with itself, whose kernel is 1.
        values = (within_left - n) / (n * (n - 1)) + (within_right - m) / (m * (m - 1))
    else:
        values = within_left / n**2 + within_right / m**2
    values = (values - 2 * between / (n * m)).max(0)
    return np.where(np.abs(values) < ROUNDING, 0.0, values)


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
