"""Node orders. `order[i]` is the node that comes i-th."""

from collections.abc import Callable
from dataclasses import replace

import networkx as nx
import numpy as np

from graphscribe.config.schema import NODE_ORDERS
from graphscribe.dataset import growth
from graphscribe.utils.communities import communities
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel


def ordered(graph: Graph, node_order: str, rng: np.random.Generator | None = None) -> list[Graph]:
    """The graph renumbered in each order that a value of `dataset.node_order` names."""
    graph = prepared(graph, node_order)
    return [graph.subgraph(order(graph, name, rng)) for name in NODE_ORDERS[node_order]]


def order(graph: Graph, name: str, rng: np.random.Generator | None = None) -> np.ndarray:
    """`rng` breaks the ties of the random orders. All other ties keep the stored order."""
    if name in _FIXED:
        return _FIXED[name](graph)
    count = graph.num_nodes
    if not count:
        return np.arange(0)
    return _RANDOM[name](graph, np.arange(count) / count if rng is None else rng.random(count))


def prepared(graph: Graph, node_order: str) -> Graph:
    """With what its order needs and no visit changes."""
    if node_order != "groups" or graph.groups is not None:
        return graph
    return replace(graph, groups=communities(graph))


def is_random(node_order: str) -> bool:
    return any(name not in _FIXED for name in NODE_ORDERS[node_order])


def _cuthill_mckee(graph: Graph, chance: np.ndarray) -> np.ndarray:
    """Breadth-first from a node of least degree, lower degrees first. It keeps edges short."""
    n = graph.num_nodes
    ranked = np.lexsort((chance, graph.degrees))
    rank = np.argsort(ranked)
    indices = graph.indices[np.argsort(graph.tails * n + rank[graph.indices])]
    return _breadth_first(graph.indptr, indices, ranked)


def _by_groups(graph: Graph, chance: np.ndarray) -> np.ndarray:
    """Each community's turn comes from the low digits of one node's chance, whatever its size."""
    groups = np.asarray(prepared(graph, "groups").groups)
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    return np.lexsort((chance, groups, (chance[firsts] * 2**20 % 1)[groups]))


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

# From a graph and a number in [0, 1) for each node
_RANDOM: dict[str, Callable[[Graph, np.ndarray], np.ndarray]] = {
    "cuthill_mckee": _cuthill_mckee,
    "breadth": lambda g, chance: growth.outward(g.indptr, g.indices, chance, growth.BREADTH),
    "shell": lambda g, chance: growth.outward(g.indptr, g.indices, chance, growth.SHELL),
    "dense": lambda g, chance: growth.outward(g.indptr, g.indices, chance, growth.DENSE),
    "depth": lambda g, chance: growth.deep(g.indptr, g.indices, chance),
    "peel": lambda g, chance: growth.peeled(g.indptr, g.indices, chance),
    "groups": _by_groups,
}
