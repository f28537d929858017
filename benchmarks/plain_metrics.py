"""The four MMDs by networkx and Python loops: the tests' oracle and the benchmarks' baseline."""

import itertools
import math
from collections.abc import Sequence

import networkx as nx
import numpy as np

# The sorted degrees of a connected graph on up to 4 nodes -> a node's degree -> its orbit
ORBITS: dict[tuple[int, ...], dict[int, int]] = {
    (1, 1): {1: 0},
    (1, 1, 2): {1: 1, 2: 2},
    (2, 2, 2): {2: 3},
    (1, 1, 2, 2): {1: 4, 2: 5},
    (1, 1, 1, 3): {1: 6, 3: 7},
    (2, 2, 2, 2): {2: 8},
    (1, 2, 2, 3): {1: 9, 2: 10, 3: 11},
    (2, 2, 3, 3): {2: 12, 3: 13},
    (3, 3, 3, 3): {3: 14},
}


def orbit_counts(graph: nx.Graph) -> np.ndarray:
    """Visit every connected set of 2, 3 and 4 nodes."""
    around = {node: set(graph[node]) for node in graph}
    counts = [[0] * 15 for _ in graph]
    sets = {frozenset([node]) for node in graph}
    for _ in range(3):
        sets = {nodes | {new} for nodes in sets for v in nodes for new in around[v] - nodes}
        for nodes in sets:
            degrees = {v: len(around[v] & nodes) for v in nodes}
            roles = ORBITS[tuple(sorted(degrees.values()))]
            for v, degree in degrees.items():
                counts[v][roles[degree]] += 1
    return np.array(counts)


def describe(graph: nx.Graph) -> dict[str, np.ndarray]:
    spectrum = np.linalg.eigvalsh(nx.normalized_laplacian_matrix(graph).toarray()).clip(0, 2)
    counts = {
        "degree": np.array(nx.degree_histogram(graph)),
        "clustering": np.histogram(list(nx.clustering(graph).values()), 100, (0, 1))[0],
        "orbit": orbit_counts(graph).sum(0),
        "spectral": np.histogram(spectrum, 200, (-1e-5, 2))[0],
    }
    return {name: vector / len(graph) for name, vector in counts.items()}


def mean_kernel(xs: Sequence[np.ndarray], ys: Sequence[np.ndarray], width: float) -> float:
    total = 0.0
    for x, y in itertools.product(xs, ys):
        shared = min(len(x), len(y))
        gap = np.abs(x[:shared] - y[:shared]).sum() + x[shared:].sum() + y[shared:].sum()
        total += math.exp(-((gap / 2) ** 2) / (2 * width**2))
    return total / (len(xs) * len(ys))


def four_mmds(a: Sequence[nx.Graph], b: Sequence[nx.Graph]) -> dict[str, float]:
    described = [describe(graph) for graph in a], [describe(graph) for graph in b]
    scores = {}
    for name, width in {"degree": 1, "clustering": 0.1, "orbit": 30, "spectral": 1}.items():
        x, y = ([vectors[name] for vectors in side] for side in described)
        within = mean_kernel(x, x, width) + mean_kernel(y, y, width)
        scores[name] = within - 2 * mean_kernel(x, y, width)
    return scores
