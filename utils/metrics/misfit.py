"""One quick number for how unlike a data set some samples are. It knows no validity test."""

from collections.abc import Sequence

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.counts import counts

Array = np.ndarray

COPY_WEIGHT = 0.5
CHECKED_FOR_COPIES = 64


class Misfit:
    """The sum of three parts, each 0 at best.

    - The share of the samples whose counts break a linear rule that all real graphs obey, such as
      "edges = nodes - 1" or "no node has degree 1".
    - The mean Kolmogorov-Smirnov distance between the real counts per node and the samples'.
    - How far the share of copies of training graphs is from the dev graphs' share.
    """

    def __init__(self, train: Sequence[Graph], dev: Sequence[Graph]) -> None:
        real = np.array([counts(graph) for graph in (*train, *dev)])
        self.centre, self.scale = real.mean(0), real.std(0) + 1
        _, spread, directions = np.linalg.svd((real - self.centre) / self.scale, False)
        self.free = directions[spread > 1e-8]
        self.real = _per_node(real)
        self.edges_per_node = float(self.real[:, 1].mean())
        self.known = GraphSet(train)
        self.real_copies = self._copies(dev) if dev else None

    def __call__(self, samples: Sequence[Graph]) -> float:
        drawn = np.array([counts(graph) for graph in samples])
        moved = (drawn - self.centre) / self.scale
        broken = np.abs(moved - moved @ self.free.T @ self.free).max(1) > 1e-6
        columns = zip(self.real.T, _per_node(drawn).T, strict=True)
        gaps = [_largest_gap(real, other) for real, other in columns if np.ptp(real)]
        copying = 0 if self.real_copies is None else abs(self._copies(samples) - self.real_copies)
        return float(broken.mean() + np.mean(gaps or [0]) + COPY_WEIGHT * copying)

    def _copies(self, graphs: Sequence[Graph]) -> float:
        return float(np.mean([graph in self.known for graph in graphs[:CHECKED_FOR_COPIES]]))


def _per_node(rows: Array) -> Array:
    return np.hstack([rows[:, :1], rows[:, 1:] / rows[:, :1]])


def _largest_gap(a: Array, b: Array) -> float:
    points = np.concatenate([a, b])
    below = [np.searchsorted(np.sort(each), points, "right") / len(each) for each in (a, b)]
    return float(np.abs(below[0] - below[1]).max())
