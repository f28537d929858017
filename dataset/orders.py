"""Node orders. `order[i]` is the node that comes i-th."""

from collections.abc import Callable

import networkx as nx
import numpy as np

from graphscribe.config.schema import NODE_ORDERS
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel


def ordered(graph: Graph, node_order: str, rng: np.random.Generator | None = None) -> list[Graph]:
    """The graph renumbered in each order that a value of `dataset.node_order` names."""
    return [graph.subgraph(order(graph, name, rng)) for name in NODE_ORDERS[node_order]]


def order(graph: Graph, name: str, rng: np.random.Generator | None = None) -> np.ndarray:
    """Ties keep the stored order, except that `rng` breaks those of `cuthill_mckee`."""
    return _cuthill_mckee(graph, rng) if name == "cuthill_mckee" else _FIXED[name](graph)


def is_random(node_order: str) -> bool:
    return any(name not in _FIXED for name in NODE_ORDERS[node_order])


def _cuthill_mckee(graph: Graph, rng: np.random.Generator | None) -> np.ndarray:
    """Breadth-first from a node of least degree, lower degrees first. It keeps edges short."""
    n = graph.num_nodes
    ranked = np.lexsort((np.arange(n) if rng is None else rng.random(n), graph.degrees))
    rank = np.argsort(ranked)
    indices = graph.indices[np.argsort(graph.tails * n + rank[graph.indices])]
    return _breadth_first(graph.indptr, indices, ranked)


def _hubs(graph: Graph) -> np.ndarray:
    """The first node of highest degree in each component, from the largest component down."""
    degrees = graph.degrees
    return np.array([nodes[degrees[nodes].argmax()] for nodes in graph.components()], np.int64)


def _k_core(graph: Graph) -> np.ndarray:
    cores = nx.core_number(graph.to_networkx())
    return np.lexsort((-graph.degrees, [-cores[node] for node in range(graph.num_nodes)]))


@kernel
def _breadth_first(indptr: np.ndarray, indices: np.ndarray, roots: np.ndarray) -> np.ndarray:
    seen = np.zeros(len(indptr) - 1, np.bool_)
    queue = np.empty(len(seen), np.int64)
    head = tail = 0
    for root in roots:
        if not seen[root]:
            seen[root], queue[tail], tail = True, root, tail + 1
        while head < tail:
            node, head = queue[head], head + 1
            for other in indices[indptr[node] : indptr[node + 1]]:
                if not seen[other]:
                    seen[other], queue[tail], tail = True, other, tail + 1
    return queue


@kernel
def _depth_first(indptr: np.ndarray, indices: np.ndarray, roots: np.ndarray) -> np.ndarray:
    seen = np.zeros(len(indptr) - 1, np.bool_)
    visited = np.empty(len(seen), np.int64)
    count = 0
    for root in roots:
        stack = [root]
        while stack:
            node = stack.pop()
            if not seen[node]:
                seen[node], visited[count], count = True, node, count + 1
                for at in range(indptr[node + 1] - 1, indptr[node] - 1, -1):
                    stack.append(indices[at])
    return visited


_FIXED: dict[str, Callable[[Graph], np.ndarray]] = {
    "stored": lambda graph: np.arange(graph.num_nodes),
    "degree_decent": lambda graph: np.argsort(-graph.degrees, kind="stable"),
    "degree_accent": lambda graph: np.argsort(graph.degrees, kind="stable"),
    "BFS": lambda graph: _breadth_first(graph.indptr, graph.indices, _hubs(graph)),
    "DFS": lambda graph: _depth_first(graph.indptr, graph.indices, _hubs(graph)),
    "k_core": _k_core,
}
