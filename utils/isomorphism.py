"""Exact isomorphism. Node colours sort graphs into buckets; a search settles what is left."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from graphscribe.utils.colours import colours_of, half_codes, node_codes, single_out
from graphscribe.utils.fingerprints import fingerprint, fingerprints
from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.kernels.jit import kernel
from graphscribe.utils.packed import PackedGraphs, traits_of

Coloured = tuple[Graph, np.ndarray]
Canonical = Callable[[Graph], str | None]


class GraphSet:
    """A set of graphs up to isomorphism, which keeps labels and direction but not classes.

    A graph is compared on the traits that it shares with all members. Graphs to which `canonical`
    gives a name are equal if their names are; those must agree in edges and node labels.
    """

    def __init__(self, graphs: Iterable[Graph] = (), canonical: Canonical | None = None) -> None:
        self._given = graphs if isinstance(graphs, PackedGraphs) else list(graphs)
        self._added: list[Graph] = []
        self._canonical = canonical
        self._traits = Traits(node_labels=True, edge_labels=True, direction=True)
        if self._given:
            self._traits = common(self._traits, traits_of(self._given, all))
        self._indexes: dict[Traits, _Index] = {}

    def __contains__(self, graph: Graph) -> bool:
        return self._index(graph).holds(graph)

    def add(self, graph: Graph) -> bool:
        """Add the graph, and say whether it was new."""
        index = self._index(graph)
        if index.holds(graph):
            return False
        index.insert(graph)
        self._added.append(graph)
        self._traits, self._indexes = index.traits, {index.traits: index}
        return True

    def _index(self, graph: Graph) -> "_Index":
        traits = common(graph.traits, self._traits)
        if traits not in self._indexes:
            self._indexes[traits] = _Index(self._given, traits, self._canonical)
            for added in self._added:
                self._indexes[traits].insert(added)
        return self._indexes[traits]


class _Index:
    """Members wait under their fingerprints. Only those that a query meets get a closer look."""

    def __init__(self, given: Sequence[Graph], traits: Traits, canonical: Canonical | None) -> None:
        self.given, self.traits, self.canonical = given, traits, canonical
        prints = fingerprints(given, traits.node_labels)
        self.order = np.argsort(prints)
        self.prints = prints[self.order]
        self.waiting: dict[np.uint64, list[Graph]] = defaultdict(list)
        self.opened: set[np.uint64] = set()
        self.buckets: dict[bytes | str, list[Coloured]] = defaultdict(list)

    def insert(self, graph: Graph) -> None:
        self.waiting[fingerprint(graph, self.traits.node_labels)].append(graph)

    def holds(self, graph: Graph) -> bool:
        if not self._open(fingerprint(graph, self.traits.node_labels)):
            return False
        key, coloured = self._identify(graph)
        if coloured is None:
            return key in self.buckets
        return any(_match(coloured, other) for other in self.buckets.get(key, []))

    def _open(self, mark: np.uint64) -> bool:
        """Put the members with this fingerprint in buckets, and say whether there are any."""
        members = self.waiting.pop(mark, [])
        if mark not in self.opened:
            span = slice(self.prints.searchsorted(mark), self.prints.searchsorted(mark, "right"))
            members += [self.given[i] for i in self.order[span].tolist()]
        for key, coloured in map(self._identify, members):
            self.buckets[key] += [] if coloured is None else [coloured]
            self.opened.add(mark)
        return mark in self.opened

    def _identify(self, graph: Graph) -> tuple[bytes | str, Coloured | None]:
        graph = graph.keeping(self.traits)
        if self.canonical and (name := self.canonical(graph)) is not None:
            return name, None
        colours = colours_of(graph)
        return _key(colours), (graph, colours)


def common(*traits: Traits) -> Traits:
    return Traits(*map(all, zip(*traits, strict=True)))


def is_isomorphic(a: Graph, b: Graph) -> bool:
    """On the traits that both have."""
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
        graph, labels, halves = b[0], node_codes(b[0]), half_codes(b[0])
        for node in np.flatnonzero(b[1] == colour).tolist():
            own = slice(*graph.indptr[node : node + 2])
            links = zip(graph.indices[own].tolist(), halves[own].tolist(), strict=True)
            twins = labels[node], frozenset(links)  # Nodes that agree in both fare alike.
            if twins not in tried:
                tried.add(twins)
                yield marked, single_out(*b, node)


def _edge_key(graph: Graph, colours: np.ndarray) -> list[object]:
    """The graph with its nodes in `_order`. Equal keys prove an isomorphism."""
    nodes = _order(graph, colours)
    position = np.argsort(nodes)
    pairs = position[graph.tails] * graph.num_nodes + position[graph.indices]
    halves = np.argsort(pairs)
    if graph.arcs is not None:
        halves = halves[graph.arcs[halves]]
    labelled = (graph.node_labels, nodes), (graph.edge_labels, halves)
    texts = [labels[order].astype(str).tolist() for labels, order in labelled if labels is not None]
    return [pairs[halves].tobytes(), *texts]


def _order(graph: Graph, colours: np.ndarray) -> np.ndarray:
    """Breadth first, rarer colours first. Like branches of a tree then pair off with no search."""
    _, kinds, counts = np.unique(colours, return_inverse=True, return_counts=True)
    ranks = counts[kinds] * len(counts) + kinds
    halves = np.lexsort((half_codes(graph), ranks[graph.indices], graph.tails))
    return _breadth_first(graph.indptr, graph.indices[halves], np.argsort(ranks))


@kernel
def _breadth_first(indptr: np.ndarray, indices: np.ndarray, roots: np.ndarray) -> np.ndarray:
    queue, seen, head, tail = np.empty_like(roots), np.zeros(len(roots), np.bool_), 0, 0
    for root in roots:
        if not seen[root]:
            queue[tail], seen[root], tail = root, True, tail + 1
        while head < tail:
            for other in indices[indptr[queue[head]] : indptr[queue[head] + 1]]:
                if not seen[other]:
                    queue[tail], seen[other], tail = other, True, tail + 1
            head += 1
    return queue
