"""Node positions, in units of one edge. Components are laid out alone and then packed."""

import math

import networkx as nx
import numpy as np
from scipy.sparse import csgraph

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import vector_kernel

Array = np.ndarray

MAX_DISTANCES = 5_000_000  # All pairs up to 2,236 nodes; beyond, those to some pivot nodes
MAX_SPRING_NODES = 12_000  # Springs take time n², so a larger component is placed by stress.
START_PIVOTS = 100  # Enough for the starting positions
ITERATIONS = 60


def layout(graph: Graph, method: str = "stress") -> Array:
    """[nodes, 2]. The same graph always gets the same positions."""
    groups, positions = graph.components(), np.zeros((graph.num_nodes, 2))
    if not groups:
        return positions
    order, shapes, first = np.concatenate(groups), [], 0
    grouped, known = graph.subgraph(order), dict[bytes, Array]()
    for size in map(len, groups):  # A large graph may have thousands of equal small components.
        indptr = grouped.indptr[first : first + size + 1]
        part = Graph(indptr - indptr[0], grouped.indices[indptr[0] : indptr[-1]] - first)
        if (name := part.indptr.tobytes() + part.indices.tobytes()) not in known:
            known[name] = _shape(part, method)
        shapes.append(known[name])
        first += size
    positions[order] = np.concatenate(_pack(shapes))
    return positions


def is_estimated(graph: Graph, method: str) -> bool:
    """Whether some component is placed by its distances to pivots alone."""
    exact = MAX_SPRING_NODES if method == "spring" else math.isqrt(MAX_DISTANCES)
    return graph.num_nodes > exact and len(graph.components()[0]) > exact


def _shape(component: Graph, method: str) -> Array:
    if component.num_nodes == 1:
        return np.zeros((1, 2))
    place = {"stress": _stress, "spring": _spring}[method]
    place = place if component.num_nodes <= MAX_SPRING_NODES else _stress
    return _upright(place(component), component)


def _spring(component: Graph) -> Array:
    placed = nx.spring_layout(component.to_networkx(), seed=0)
    positions = np.array([placed[node] for node in range(component.num_nodes)])
    return positions / np.median(np.abs(_edge_vectors(positions, component)))


def _stress(component: Graph) -> Array:
    """Make distances on the page match those in the graph, starting from classical scaling."""
    n, rng = component.num_nodes, np.random.default_rng(0)
    pivots = rng.permutation(n)[: max(MAX_DISTANCES // n, START_PIVOTS)]
    distances = csgraph.dijkstra(component.to_sparse(), indices=pivots, unweighted=True).T.copy()
    squared = distances[:, :START_PIVOTS] ** 2
    centred = squared - squared.mean(0) - squared.mean(1, keepdims=True) + squared.mean()
    positions = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    positions /= np.abs(_edge_vectors(positions, component)).mean()
    positions += rng.normal(0, 0.05, (n, 2))  # Twins start on one spot and would stay there.
    _majorise(positions, component.indptr, component.indices, pivots, distances)
    return positions


@vector_kernel
def _majorise(
    positions: Array, indptr: Array, indices: Array, pivots: Array, distances: Array
) -> None:
    """Move each node to the weighted mean of where its neighbours and the pivots want it."""
    stands_for = len(positions) / len(pivots)
    for _ in range(ITERATIONS):
        for v in range(len(positions)):
            x = y = total = 0.0
            for k in range(indptr[v] - indptr[v + 1], len(pivots)):
                if k < 0:
                    other, wanted, weight = indices[indptr[v + 1] + k], 1.0, 1.0
                elif distances[v, k] > 1:
                    other, wanted = pivots[k], distances[v, k]
                    weight = min(stands_for, wanted - 1) / wanted**2
                else:
                    continue
                dx, dy = (
                    positions[v, 0] - positions[other, 0],
                    positions[v, 1] - positions[other, 1],
                )
                stretch = wanted / max(math.sqrt(dx * dx + dy * dy), 1e-9)
                x += weight * (positions[other, 0] + stretch * dx)
                y += weight * (positions[other, 1] + stretch * dy)
                total += weight
            positions[v, 0], positions[v, 1] = x / total, y / total


def _edge_vectors(positions: Array, graph: Graph) -> Array:
    """As complex numbers."""
    return (positions[graph.tails] - positions[graph.indices]) @ [1, 1j]


def _upright(positions: Array, component: Graph) -> Array:
    """Turn edges onto the axes if they mostly meet at right angles, else lay the shape flat."""
    points = (positions - positions.mean(0)) @ [1, 1j]
    squareness = np.exp(4j * np.angle(_edge_vectors(positions, component))).mean()
    angle = np.angle(squareness) / 4 if abs(squareness) > 0.5 else np.angle((points**2).sum()) / 2
    points = points * np.exp(-1j * angle)
    if np.ptp(points.imag) > np.ptp(points.real):
        points = points * 1j
    return np.stack([points.real, points.imag], 1)


def _pack(shapes: list[Array]) -> list[Array]:
    """Fill shelves from left to right and top to bottom, in a roughly square block."""
    gap = 1.5
    boxes = [np.ptp(shape, axis=0) + gap for shape in shapes]
    limit = max([math.sqrt(sum(w * h for w, h in boxes)), *(w for w, _ in boxes)])
    packed, x, y, shelf = [], 0.0, 0.0, 0.0
    for shape, (width, height) in zip(shapes, boxes, strict=True):
        if x and x + width > limit:
            x, y, shelf = 0.0, y - shelf, 0.0
        packed.append(shape + np.array([x - shape[:, 0].min(), y - shape[:, 1].max()]))
        x, shelf = x + width, max(shelf, height)
    return packed
