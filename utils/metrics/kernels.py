"""Kernels between descriptors. Each is a Gaussian of some distance, at one width or at several."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graphscribe.utils.kernels.jit import vector_kernel

Array = np.ndarray

# Thompson et al. (2022). They multiply the root mean square distance between the two sets.
RBF_WIDTHS = (0.01, 0.1, 0.25, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0)
LANES = (
    16  # Rows are padded to a multiple, since a vector loop's remainder costs more than the loop.
)


class Kernel(NamedTuple):
    """`exp(-d² / 2s²)` for each width s, where d is the L1 or L2 distance between embedded rows."""

    widths: Sequence[float]
    norm: int = 2
    embed: Callable[[Array], Array] = np.asarray

    def points(self, rows: Array) -> Array:
        points = self.embed(rows)
        varying = (points != points[0]).any(0)  # The other columns add nothing to a distance.
        padded = np.pad(points[:, varying], ((0, 0), (0, -int(varying.sum()) % LANES)))
        return np.ascontiguousarray(padded, np.float64)

    def matrices(self, a: Array, b: Array) -> Iterator[Array]:
        """Between two sets of `points`, for each width in turn."""
        squared = squared_distances(a, b, self.norm)
        for width in self.widths:
            # Beyond the floor, exp would spend long on numbers too small to matter.
            yield np.exp(np.maximum(squared * (-0.5 / width**2), -200))


def total_variation(width: float) -> Kernel:
    """GRAN's. It is not positive definite."""
    return Kernel([width], 1, lambda rows: rows / 2)


def earth_movers(width: float, bin_width: float = 1.0) -> Kernel:
    """GraphRNN's. On a line, the cost of moving earth is the area between the cumulative sums."""
    return Kernel([width], 1, lambda rows: rows.cumsum(1) * bin_width)


def rbf(x: Array, y: Array) -> Kernel:
    """At all of RBF_WIDTHS, for the distance between these two sets of rows."""
    mean_square = x.var(0).sum() + y.var(0).sum() + np.sum((x.mean(0) - y.mean(0)) ** 2)
    scale = mean_square**0.5 if mean_square > 1e-16 else 1.0  # Below that it is rounding alone.
    return Kernel([scale * width for width in RBF_WIDTHS])


@vector_kernel
def squared_distances(a: Array, b: Array, norm: int) -> Array:
    out = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            total = 0.0
            if norm == 1:
                for k in range(a.shape[1]):
                    total += abs(a[i, k] - b[j, k])
                total *= total
            else:
                for k in range(a.shape[1]):
                    total += (a[i, k] - b[j, k]) ** 2
            out[i, j] = total
    return out
