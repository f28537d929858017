"""One vector per graph, as GRAN's protocol defines them."""

from collections.abc import Callable, Sequence

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.orbits import edge_triangles, orbit_counts

MAX_COMPONENT_NODES = 12_000  # A spectrum needs a dense matrix: 1.2 GB at this size.


def degree(graph: Graph) -> np.ndarray:
    return np.bincount(graph.degrees) / graph.num_nodes


def clustering(graph: Graph) -> np.ndarray:
    closed = np.bincount(graph.tails, edge_triangles(graph), graph.num_nodes)
    coefficients = closed / np.maximum(graph.degrees * (graph.degrees - 1), 1)
    return np.histogram(coefficients, 100, (0.0, 1.0))[0] / graph.num_nodes


def orbit(graph: Graph) -> np.ndarray:
    return orbit_counts(graph).sum(0) / graph.num_nodes


def spectral(graph: Graph) -> np.ndarray:
    values = np.concatenate([_spectrum(graph.subgraph(nodes)) for nodes in graph.components()])
    # Unclipped, a bipartite component's eigenvalue of 2 is lost whenever it rounds upward.
    return np.histogram(values.clip(0, 2), 200, (-1e-5, 2.0))[0] / graph.num_nodes


def _spectrum(component: Graph) -> np.ndarray:
    """Of the normalised Laplacian."""
    n = component.num_nodes
    if n == 1:
        return np.zeros(1)
    if n > MAX_COMPONENT_NODES:
        raise ValueError(f"a component has {n} nodes, and the limit is {MAX_COMPONENT_NODES}")
    tails, heads, degrees = component.tails, component.indices, component.degrees
    laplacian = np.eye(n)
    laplacian[tails, heads] = -1 / np.sqrt(degrees[tails] * degrees[heads])
    return np.linalg.eigvalsh(laplacian)


DESCRIPTORS: dict[str, Callable[[Graph], np.ndarray]] = {
    "degree": degree,
    "clustering": clustering,
    "orbit": orbit,
    "spectral": spectral,
}


def describe(graphs: Sequence[Graph], source: str) -> dict[str, np.ndarray]:
    """Each descriptor as a [graphs, length] matrix, padded with zeros. `source` is for messages."""
    if not graphs:
        raise InputError(f"{source}: no graphs to score")
    vectors: dict[str, list[np.ndarray]] = {name: [] for name in DESCRIPTORS}
    for number, graph in enumerate(graphs, 1):
        try:
            if not graph.num_nodes:
                raise ValueError("it has no nodes")
            for name, descriptor in DESCRIPTORS.items():
                vectors[name].append(descriptor(graph))
        except ValueError as error:  # numpy's LinAlgError is one too.
            raise InputError(f"{source}: graph {number} cannot be scored: {error}") from None
    return {name: _stack(rows) for name, rows in vectors.items()}


def _stack(rows: Sequence[np.ndarray]) -> np.ndarray:
    matrix = np.zeros((len(rows), max(map(len, rows))))
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return matrix
