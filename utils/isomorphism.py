"""Exact isomorphism. Colour refinement sorts graphs into buckets; VF2++ settles what is left."""

from collections import defaultdict
from collections.abc import Iterable

import networkx as nx
import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel


class GraphSet:
    """A set of graphs up to isomorphism. Labels play no part."""

    def __init__(self, graphs: Iterable[Graph] = ()) -> None:
        self._buckets: dict[bytes, list[tuple[Graph, np.ndarray]]] = defaultdict(list)
        for graph in graphs:
            colours = _colours(graph)
            self._buckets[_key(colours)].append((graph, colours))

    def __contains__(self, graph: Graph) -> bool:
        return self._holds(graph, _colours(graph))

    def add(self, graph: Graph) -> bool:
        """Add the graph, and say whether it was new."""
        colours = _colours(graph)
        if self._holds(graph, colours):
            return False
        self._buckets[_key(colours)].append((graph, colours))
        return True

    def _holds(self, graph: Graph, colours: np.ndarray) -> bool:
        return any(_match(graph, colours, *other) for other in self._buckets.get(_key(colours), []))


def is_isomorphic(a: Graph, b: Graph) -> bool:
    return a in GraphSet([b])


def _key(colours: np.ndarray) -> bytes:
    return np.sort(colours).tobytes()


def _colours(graph: Graph) -> np.ndarray:
    return _refine(graph.indptr, graph.indices, np.zeros(graph.num_nodes, np.uint64))


def _match(a: Graph, colours_a: np.ndarray, b: Graph, colours_b: np.ndarray) -> bool:
    if _greedy_match(a, colours_a, b, colours_b):
        return True
    pair = a.to_networkx(), b.to_networkx()
    for graph, colours in zip(pair, (colours_a, colours_b), strict=True):
        nx.set_node_attributes(graph, dict(enumerate(colours.tolist())), "colour")
    return bool(nx.vf2pp_is_isomorphic(*pair, node_label="colour"))


def _greedy_match(a: Graph, colours_a: np.ndarray, b: Graph, colours_b: np.ndarray) -> bool:
    """Pair off like-coloured nodes without backtracking. True is a proof; False is not."""
    while _key(colours_a) == _key(colours_b):
        order_a, order_b = np.argsort(colours_a), np.argsort(colours_b)
        if _edge_key(a, order_a) == _edge_key(b, order_b):
            return True
        ties = np.flatnonzero(colours_a[order_a[1:]] == colours_a[order_a[:-1]])
        if not len(ties):
            break
        colours_a = _single_out(a, colours_a, order_a[ties[0]])
        colours_b = _single_out(b, colours_b, order_b[ties[0]])
    return False


def _edge_key(graph: Graph, order: np.ndarray) -> bytes:
    position = np.argsort(order)
    return np.sort(position[graph.tails] * graph.num_nodes + position[graph.indices]).tobytes()


def _single_out(graph: Graph, colours: np.ndarray, node: int) -> np.ndarray:
    marked = colours.copy()
    marked[node] = ~marked[node]
    return _refine(graph.indptr, graph.indices, marked)


@kernel
def _mix(x: np.uint64) -> np.uint64:
    """SplitMix64's hash."""
    x += np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def _refine(indptr: np.ndarray, indices: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Hash each node with its neighbours' colours until no colour splits any further."""
    classes = 0
    while True:
        refined = np.empty_like(colours)
        for node in range(len(colours)):
            around = _mix(_mix(colours[node]))
            for other in indices[indptr[node] : indptr[node + 1]]:
                around += _mix(colours[other])
            refined[node] = _mix(around)
        colours, before, classes = refined, classes, len(set(refined))
        if classes <= before:
            return colours
