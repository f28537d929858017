"""The one graph type that travels from readers to models, metrics and pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

Label = int | str  # Labels with the same text are the same label.


class LabelNames(NamedTuple):
    """What the user's data calls its labels, so that samples can call them the same."""

    node: str = "label"
    edge: str = "label"
    graph: str = "label"


DEFAULT_NAMES = LabelNames()


class Traits(NamedTuple):
    """What a graph has besides its structure."""

    node_labels: bool = False
    edge_labels: bool = False
    direction: bool = False
    classes: bool = False

    @classmethod
    def shared(cls, graphs: Iterable["Graph"]) -> "Traits":
        """Those that all of the graphs have."""
        return cls(*map(all, zip(*{graph.traits for graph in graphs}, strict=True)))

    def beyond(self, other: "Traits") -> list[str]:
        """In words, those that `other` lacks."""
        pairs = zip(self._fields, self, other, strict=True)
        return [name.replace("_", " ") for name, ours, theirs in pairs if ours and not theirs]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple graph on nodes 0..n-1, with optional labels and direction.

    Every edge stands at both its ends, as two halves, so code that wants only the undirected
    structure can ignore the rest. Neighbours keep the order in which they were given, because BFS
    and DFS follow it. Arrays of labels hold integers or text.
    """

    indptr: np.ndarray  # [nodes + 1] the neighbours of v are indices[indptr[v]:indptr[v + 1]]
    indices: np.ndarray  # [2 * edges]
    node_labels: np.ndarray | None = None  # [nodes]
    label: Label | None = None  # The graph's class
    groups: np.ndarray | None = None  # [nodes] communities, where a node order has found them
    edge_labels: np.ndarray | None = None  # [2 * edges] halves differ only for opposite arcs
    arcs: np.ndarray | None = None  # [2 * edges] if directed: whether an arc runs along this half
    names: LabelNames = DEFAULT_NAMES
    held_out: np.ndarray | None = None  # [nodes] the validation part, if it is the only graph

    def __post_init__(self) -> None:
        for name in ("indptr", "indices"):
            values = np.array(getattr(self, name), np.int64)
            values.flags.writeable = False
            object.__setattr__(self, name, values)

    def __reduce__(self) -> tuple[type, tuple]:
        return Graph, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        return f"Graph({self.num_nodes} nodes, {self.num_edges} edges)"

    @classmethod
    def from_edges(
        cls,
        num_nodes: int,
        edges: ArrayLike,
        node_labels: np.ndarray | None = None,
        label: Label | None = None,
        edge_labels: ArrayLike | None = None,
        directed: bool = False,
        names: LabelNames = DEFAULT_NAMES,
    ) -> "Graph":
        """Neighbours are stored by first appearance. Self-loops and repeats are left out.

        `edge_labels` has one for each of `edges`. Opposite arcs are not repeats.
        """
        pairs = np.asarray(edges, np.int64).reshape(-1, 2)
        if len(pairs) and not 0 <= pairs.min() <= pairs.max() < num_nodes:
            raise ValueError(f"an edge names a node outside 0..{num_nodes - 1}")
        rows = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
        keys = pairs.min(1) * num_nodes + pairs.max(1)
        rows = np.sort(rows[np.unique(keys[rows], return_index=True)[1]])
        tails, heads = pairs[rows].reshape(-1), pairs[rows, ::-1].reshape(-1)
        by_tail = np.argsort(tails, kind="stable")
        tails, heads, rows, arcs = tails[by_tail], heads[by_tail], rows[by_tail // 2], None
        if directed:
            given, firsts = np.unique(pairs @ [num_nodes, 1], return_index=True)
            at = np.searchsorted(given, tails * num_nodes + heads).clip(max=len(given) - 1)
            arcs = given[at] == tails * num_nodes + heads
            rows = np.where(arcs, firsts[at], rows)
        labels = None if edge_labels is None else np.asarray(edge_labels)[rows]
        return cls(_offsets(tails, num_nodes), heads, node_labels, label, None, labels, arcs, names)

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> "Graph":
        """Keeps the node and neighbour order of an undirected graph, and no attributes."""
        index = {node: i for i, node in enumerate(graph)}
        if graph.is_directed():
            arcs = [(index[tail], index[head]) for tail, head in graph.edges()]
            return cls.from_edges(len(index), arcs, directed=True)
        rows = [[index[other] for other in graph[node] if other != node] for node in graph]
        indptr = np.cumsum([0, *map(len, rows)])
        return cls(indptr, np.array([other for row in rows for other in row]))

    def to_networkx(self) -> nx.Graph:
        """A DiGraph if it is directed. Labels become attributes, under their `names`."""
        graph = nx.empty_graph(self.num_nodes, nx.DiGraph if self.directed else nx.Graph)
        graph.add_edges_from(links := list(map(tuple, self.links.tolist())))
        if self.node_labels is not None:
            by_node = dict(enumerate(self.node_labels.tolist()))
            nx.set_node_attributes(graph, by_node, self.names.node)
        if (labels := self.link_labels) is not None:
            by_link = dict(zip(links, labels.tolist(), strict=True))
            nx.set_edge_attributes(graph, by_link, self.names.edge)
        if self.label is not None:
            graph.graph[self.names.graph] = self.label
        return graph

    def to_sparse(self) -> sparse.csr_matrix:
        parts = np.ones(len(self.indices)), self.indices, self.indptr
        return sparse.csr_matrix(parts, shape=(self.num_nodes,) * 2, copy=True)

    @property
    def num_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def num_edges(self) -> int:
        return len(self.indices) // 2

    @property
    def degrees(self) -> np.ndarray:
        return self.indptr[1:] - self.indptr[:-1]

    @property
    def tails(self) -> np.ndarray:
        """The node that each entry of `indices` is a neighbour of."""
        return np.repeat(np.arange(self.num_nodes), self.degrees)

    @property
    def edges(self) -> np.ndarray:
        """[edges, 2], each once, with the smaller node first."""
        pairs = np.stack([self.tails, self.indices], 1)
        return pairs[pairs[:, 0] < pairs[:, 1]]

    @property
    def directed(self) -> bool:
        return self.arcs is not None

    @property
    def links(self) -> np.ndarray:
        """[links, 2] the arcs of a directed graph, and otherwise the edges."""
        return np.stack([self.tails, self.indices], 1)[self._forward]

    @property
    def link_labels(self) -> np.ndarray | None:
        return None if self.edge_labels is None else self.edge_labels[self._forward]

    @property
    def _forward(self) -> np.ndarray:
        return self.tails < self.indices if self.arcs is None else self.arcs

    @property
    def twins(self) -> np.ndarray:
        """[2 * edges] where the other half of each edge stands."""
        tails, twins = self.tails, np.empty(len(self.indices), np.int64)
        backward = np.argsort(self.indices * self.num_nodes + tails)
        twins[np.argsort(tails * self.num_nodes + self.indices)] = backward
        return twins

    @property
    def traits(self) -> Traits:
        parts = self.node_labels, self.edge_labels, self.arcs, self.label
        return Traits(*(part is not None for part in parts))

    def keeping(self, traits: Traits) -> "Graph":
        """Without the others. Opposite arcs that become one edge keep the lower node's label."""
        if not self.traits.beyond(traits):
            return self
        labels = self.edge_labels if traits.edge_labels else None
        if labels is not None and self.directed and not traits.direction:
            labels = np.where(self.tails < self.indices, labels, labels[self.twins])
        return replace(
            self,
            node_labels=self.node_labels if traits.node_labels else None,
            label=self.label if traits.classes else None,
            edge_labels=labels,
            arcs=self.arcs if traits.direction else None,
        )

    def neighbours(self, node: int) -> np.ndarray:
        return self.indices[self.indptr[node] : self.indptr[node + 1]]

    def subgraph(self, nodes: np.ndarray) -> "Graph":
        """The graph induced by `nodes`, in which `nodes[i]` becomes node i. Reorders, given all."""
        position = np.full(self.num_nodes, -1)
        position[nodes] = np.arange(len(nodes))
        counts = self.indptr[nodes + 1] - self.indptr[nodes]
        tails = np.repeat(np.arange(len(nodes)), counts)
        shift = self.indptr[nodes] - (np.cumsum(counts) - counts)
        halves = np.arange(len(tails)) + shift[tails]
        heads = position[self.indices[halves]]
        kept = heads >= 0
        return Graph(
            _offsets(tails[kept], len(nodes)),
            heads[kept],
            None if self.node_labels is None else self.node_labels[nodes],
            self.label,
            None if self.groups is None else self.groups[nodes],
            None if self.edge_labels is None else self.edge_labels[halves[kept]],
            None if self.arcs is None else self.arcs[halves[kept]],
            self.names,
            None if self.held_out is None else self.held_out[nodes],
        )

    def without_isolated_nodes(self) -> "Graph":
        return self.subgraph(np.flatnonzero(self.degrees))

    def components(self) -> list[np.ndarray]:
        """Each component's nodes, ascending. Largest first; ties go to the earlier node."""
        if not self.num_nodes:
            return []
        _, labels = csgraph.connected_components(self.to_sparse(), directed=False)
        groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        return sorted(groups, key=lambda nodes: (-len(nodes), nodes[0]))


def _offsets(tails: np.ndarray, num_nodes: int) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=num_nodes))])


def disjoint_union(graphs: Sequence[Graph]) -> Graph:
    """Their nodes one after another, without labels."""
    firsts = np.cumsum([0, *(graph.num_nodes for graph in graphs)])
    indptr = np.cumsum(np.concatenate([[0], *(graph.degrees for graph in graphs)]))
    shifted = [graph.indices + first for graph, first in zip(graphs, firsts, strict=False)]
    return Graph(indptr, np.concatenate(shifted))


def lattice(rows: int, columns: int) -> Graph:
    """A grid in row-major order, with neighbours stored as up, down, left, right."""
    nodes = np.arange(rows * columns).reshape(rows, columns)
    vertical = np.stack([nodes[:-1].ravel(), nodes[1:].ravel()], 1)
    horizontal = np.stack([nodes[:, :-1].ravel(), nodes[:, 1:].ravel()], 1)
    return Graph.from_edges(rows * columns, np.concatenate([vertical, horizontal]))
