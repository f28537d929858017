"""Maximum mean discrepancy in GRAN's protocol, so that figures compare with the papers'."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist

KERNEL_WIDTHS = {"degree": 1.0, "clustering": 0.1, "orbit": 30.0, "spectral": 1.0}
_BLOCK = 512  # Rows of the kernel matrix held at once


def total_variation_kernel(x: np.ndarray, y: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((cdist(x, y, "cityblock") / 2) ** 2) / (2 * width**2))


def mmd(x: np.ndarray, y: np.ndarray, width: float) -> float:
    """The biased estimate of squared MMD. This kernel can make it negative."""
    length = max(x.shape[1], y.shape[1])
    x, y = (np.pad(rows, ((0, 0), (0, length - rows.shape[1]))) for rows in (x, y))

    def mean_kernel(a: np.ndarray, b: np.ndarray) -> float:
        blocks = (a[first : first + _BLOCK] for first in range(0, len(a), _BLOCK))
        total = sum(total_variation_kernel(block, b, width).sum() for block in blocks)
        return float(total / (len(a) * len(b)))

    return mean_kernel(x, x) + mean_kernel(y, y) - 2 * mean_kernel(x, y)


def four_mmds(x: Mapping[str, np.ndarray], y: Mapping[str, np.ndarray]) -> dict[str, float]:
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
