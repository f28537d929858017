"""The one graph type that travels from readers to models, metrics and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph on nodes 0..n-1.

    Neighbours keep the order in which they were given, because BFS and DFS follow it.
    """

    indptr: np.ndarray  # [nodes + 1] the neighbours of v are indices[indptr[v]:indptr[v + 1]]
    indices: np.ndarray  # [2 * edges]
    node_labels: np.ndarray | None = None  # [nodes]
    label: int | None = None  # The graph's class
    groups: np.ndarray | None = None  # [nodes] communities, where a node order has found them

    def __post_init__(self) -> None:
        for name in ("indptr", "indices"):
            values = np.array(getattr(self, name), np.int64)
            values.flags.writeable = False
            object.__setattr__(self, name, values)

    def __reduce__(self) -> tuple[type, tuple]:
        return Graph, (self.indptr, self.indices, self.node_labels, self.label, self.groups)

    def __repr__(self) -> str:
        return f"Graph({self.num_nodes} nodes, {self.num_edges} edges)"

    @classmethod
    def from_edges(
        cls,
        num_nodes: int,
        edges: ArrayLike,
        node_labels: np.ndarray | None = None,
        label: int | None = None,
    ) -> "Graph":
        """Neighbours are stored by first appearance. Self-loops and repeats are left out."""
        pairs = np.asarray(edges, np.int64).reshape(-1, 2)
        if len(pairs) and not 0 <= pairs.min() <= pairs.max() < num_nodes:
            raise ValueError(f"an edge names a node outside 0..{num_nodes - 1}")
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        _, first = np.unique(pairs.min(1) * num_nodes + pairs.max(1), return_index=True)
        pairs = pairs[np.sort(first)]
        tails, heads = pairs.reshape(-1), pairs[:, ::-1].reshape(-1)
        indices = heads[np.argsort(tails, kind="stable")]
        return cls(_offsets(tails, num_nodes), indices, node_labels, label)

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> "Graph":
        """Keeps the node and neighbour order of an undirected graph."""
        index = {node: i for i, node in enumerate(graph)}
        rows = [[index[other] for other in graph[node] if other != node] for node in graph]
        indptr = np.cumsum([0, *map(len, rows)])
        return cls(indptr, np.array([other for row in rows for other in row]))

    def to_networkx(self) -> nx.Graph:
        graph = nx.empty_graph(self.num_nodes)
        graph.add_edges_from(self.edges.tolist())
        if self.node_labels is not None:
            nx.set_node_attributes(graph, dict(enumerate(self.node_labels.tolist())), "label")
        if self.label is not None:
            graph.graph["label"] = self.label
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

    def neighbours(self, node: int) -> np.ndarray:
        return self.indices[self.indptr[node] : self.indptr[node + 1]]

    def subgraph(self, nodes: np.ndarray) -> "Graph":
        """The graph induced by `nodes`, in which `nodes[i]` becomes node i. Reorders, given all."""
        position = np.full(self.num_nodes, -1)
        position[nodes] = np.arange(len(nodes))
        counts = self.indptr[nodes + 1] - self.indptr[nodes]
        tails = np.repeat(np.arange(len(nodes)), counts)
        shift = self.indptr[nodes] - (np.cumsum(counts) - counts)
        heads = position[self.indices[np.arange(len(tails)) + shift[tails]]]
        labels = None if self.node_labels is None else self.node_labels[nodes]
        groups = None if self.groups is None else self.groups[nodes]
        indptr = _offsets(tails[heads >= 0], len(nodes))
        return Graph(indptr, heads[heads >= 0], labels, self.label, groups)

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
