"""Exact isomorphism. Node colours sort graphs into buckets; a search settles what is left."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from graphscribe.utils.colours import colours_of, single_out
from graphscribe.utils.graph import Graph

Coloured = tuple[Graph, np.ndarray]


class GraphSet:
    """A set of graphs up to isomorphism. Labels play no part."""

    def __init__(self, graphs: Iterable[Graph] = ()) -> None:
        self._buckets: dict[bytes, list[Coloured]] = defaultdict(list)
        for graph in graphs:
            colours = colours_of(graph)
            self._buckets[_key(colours)].append((graph, colours))

    def __contains__(self, graph: Graph) -> bool:
        return self._holds(graph, colours_of(graph))

    def add(self, graph: Graph) -> bool:
        """Add the graph, and say whether it was new."""
        colours = colours_of(graph)
        if self._holds(graph, colours):
            return False
        self._buckets[_key(colours)].append((graph, colours))
        return True

    def _holds(self, graph: Graph, colours: np.ndarray) -> bool:
        bucket = self._buckets.get(_key(colours), [])
        return any(_match((graph, colours), other) for other in bucket)


def is_isomorphic(a: Graph, b: Graph) -> bool:
    return a in GraphSet([b])


def _key(colours: np.ndarray) -> bytes:
    return np.sort(colours).tobytes()


def _match(a: Coloured, b: Coloured) -> bool:
    """Component by component, so that the search never tries to permute equal components."""
    if _edge_key(*a) == _edge_key(*b):
        return True
    unmatched: dict[bytes, list[Coloured]] = defaultdict(list)
    for part in _components(*b):
        unmatched[_key(part[1])].append(part)
    for part in _components(*a):
        alike = unmatched[_key(part[1])]
        partner = next((i for i, other in enumerate(alike) if _search(part, other)), None)
        if partner is None:
            return False
        del alike[partner]
    return True


def _components(graph: Graph, colours: np.ndarray) -> list[Coloured]:
    return [(graph.subgraph(nodes), colours[nodes]) for nodes in graph.components()]


def _search(a: Coloured, b: Coloured) -> bool:
    """Pair off like-coloured nodes and refine, depth first, until the edges agree."""
    stack = [iter([(a[1], b[1])])]
    while stack:
        if (pair := next(stack[-1], None)) is None:
            stack.pop()
        elif _key(pair[0]) == _key(pair[1]):
            if _edge_key(a[0], pair[0]) == _edge_key(b[0], pair[1]):
                return True
            stack.append(_pairings((a[0], pair[0]), (b[0], pair[1])))
    return False


def _pairings(a: Coloured, b: Coloured) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """One node of the commonest colour in `a`, against each node of that colour in `b`."""
    values, counts = np.unique(a[1], return_counts=True)
    if counts.max() > 1:
        colour = values[counts.argmax()]
        marked, tried = single_out(*a, int(np.argmax(a[1] == colour))), set()
        for node in np.flatnonzero(b[1] == colour).tolist():
            twins = _key(b[0].neighbours(node))  # Nodes with the same neighbours fare alike.
            if twins not in tried:
                tried.add(twins)
                yield marked, single_out(*b, node)


def _edge_key(graph: Graph, colours: np.ndarray) -> bytes:
    """The edges once the nodes are sorted by colour. Equal keys prove an isomorphism."""
    position = np.argsort(np.argsort(colours))
    return _key(position[graph.tails] * graph.num_nodes + position[graph.indices])
