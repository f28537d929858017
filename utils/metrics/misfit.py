"""One quick number for how unlike a data set some samples are. It knows no validity test."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csgraph

from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.counts import CYCLES, DEGREES, SHARED, counts
from graphscribe.utils.metrics.labels import label_distances
from graphscribe.utils.metrics.paths import path_lengths

Array = np.ndarray

COPY_WEIGHT = 0.5
CHECKED_FOR_COPIES = 64
PATH_SOURCES = 16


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


class LargeMisfit:
    """For large graphs, of which a few must do, and which all break a rule somewhere.

    It is the mean distance from a sample to the nearest real graph, as the sum of:

    - the total variation between their histograms;
    - the logarithm of the ratio of their sizes, densities, components per node and path lengths;
    - the gap between their shares of nodes in the largest component.
    """

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.graphs, self.real = graphs, np.array([self._measure(graph) for graph in graphs])
        self.edges_per_node = float(np.mean([g.num_edges / g.num_nodes for g in graphs]))

    def __call__(self, samples: Sequence[Graph]) -> float:
        gaps = [np.abs(self._measure(graph) - self.real).sum(1).min() for graph in samples]
        return float(np.mean(gaps) + _label_gap(samples, self.graphs))

    @staticmethod
    def _measure(graph: Graph) -> Array:
        totals, *histograms = np.split(counts(graph), -np.cumsum([CYCLES, SHARED, DEGREES])[::-1])
        nodes, edges, components = totals[:3]
        paths = path_lengths(graph, np.linspace(0, nodes - 1, PATH_SOURCES).astype(np.int64))
        length = paths @ np.arange(len(paths)) / max(paths.sum(), 1)
        amounts = [nodes, (edges + 1) / nodes, 1 + 100 * components / nodes, 1 + length]
        sizes = np.log(amounts) * [0.5, 1, 0.25, 0.5]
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
