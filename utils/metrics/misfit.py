"""One quick number for how unlike a data set some samples are. It knows no validity test."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csgraph

from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.counts import CYCLES, DEGREES, SHARED, counts
from graphscribe.utils.metrics.labels import label_distances

Array = np.ndarray

COPY_WEIGHT = 0.5
CHECKED_FOR_COPIES = 64


class Misfit:
    """The sum of these parts, each 0 at best.

    - The share of the samples whose counts break a linear rule that all real graphs obey, such as
      "edges = nodes - 1" or "no node has degree 1".
    - The mean Kolmogorov-Smirnov distance between the real counts per node and the samples'.
    - How far the share of copies of training graphs is from the dev graphs' share.
    - The mean total variation between the frequencies of labels, classes and directions.
    """

    def __init__(self, train: Sequence[Graph], dev: Sequence[Graph]) -> None:
        self.train, real = train, np.array([_counts(graph) for graph in (*train, *dev)])
        self.centre, self.scale = real.mean(0), real.std(0) + 1
        _, spread, directions = np.linalg.svd((real - self.centre) / self.scale, False)
        self.free = directions[spread > 1e-8]
        self.real = _per_node(real)
        self.edges_per_node = float(self.real[:, 1].mean())
        self.known = GraphSet(train)
        self.real_copies = self._copies(dev) if dev else None

    def __call__(self, samples: Sequence[Graph]) -> float:
        drawn = np.array([_counts(graph) for graph in samples])
        moved = (drawn - self.centre) / self.scale
        broken = np.abs(moved - moved @ self.free.T @ self.free).max(1) > 1e-6
        columns = zip(self.real.T, _per_node(drawn).T, strict=True)
        gaps = [_largest_gap(real, other) for real, other in columns if np.ptp(real)]
        copying = 0 if self.real_copies is None else abs(self._copies(samples) - self.real_copies)
        labels = _label_gap(samples, self.train)
        return float(broken.mean() + np.mean(gaps or [0]) + COPY_WEIGHT * copying + labels)

    def _copies(self, graphs: Sequence[Graph]) -> float:
        return float(np.mean([graph in self.known for graph in graphs[:CHECKED_FOR_COPIES]]))


class NetworkMisfit:
    """For one large graph, which has no spread to compare with. A mean over the samples of:

    - the total variation between its histograms and theirs;
    - the logarithm of the ratio of their sizes, densities and components per node;
    - the gap between the shares of nodes in the largest component.
    """

    def __init__(self, original: Graph) -> None:
        self.original, self.real = original, self._measure(original)
        self.edges_per_node = original.num_edges / original.num_nodes

    def __call__(self, samples: Sequence[Graph]) -> float:
        gaps = [np.abs(self._measure(graph) - self.real).sum() for graph in samples]
        return float(np.mean(gaps) + _label_gap(samples, [self.original]))

    @staticmethod
    def _measure(graph: Graph) -> Array:
        totals, *histograms = np.split(counts(graph), -np.cumsum([CYCLES, SHARED, DEGREES])[::-1])
        nodes, edges, components = totals[:3]
        sizes = np.log([nodes, (edges + 1) / nodes, 1 + 100 * components / nodes]) * [0.5, 1, 0.25]
        _, owners = csgraph.connected_components(graph.to_sparse(), directed=False)
        shares = [each / max(2 * each.sum(), 1) for each in histograms]
        return np.concatenate([sizes, [np.bincount(owners).max() / nodes], *shares])


def _counts(graph: Graph) -> Array:
    """Of a directed graph also its arcs, strong components, sources and sinks."""
    if not graph.directed:
        return counts(graph)
    arcs = graph.to_sparse()
    arcs.data *= graph.arcs
    arcs.eliminate_zeros()
    strong = csgraph.connected_components(arcs, connection="strong", return_labels=False)
    ends = [np.count_nonzero(arcs.getnnz(axis) == 0) for axis in (0, 1)]
    return np.append(counts(graph), [arcs.nnz, strong, *ends])


def _label_gap(samples: Sequence[Graph], real: Sequence[Graph]) -> float:
    """The model draws classes as often as they occur, so their gap is only noise."""
    traits = Traits.shared([samples[0], real[0]])._replace(classes=False)
    return float(np.mean([*label_distances(samples, real, traits).values()])) if any(traits) else 0


def _per_node(rows: Array) -> Array:
    return np.hstack([rows[:, :1], rows[:, 1:] / rows[:, :1]])


def _largest_gap(a: Array, b: Array) -> float:
    points = np.concatenate([a, b])
    below = [np.searchsorted(np.sort(each), points, "right") / len(each) for each in (a, b)]
    return float(np.abs(below[0] - below[1]).max())
