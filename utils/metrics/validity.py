"""Whether a graph belongs to a family. Graphs are judged as they are, isolated nodes included."""

import math
from collections.abc import Callable

import networkx as nx
import numpy as np

from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.isomorphism import is_isomorphic


def is_connected(graph: Graph) -> bool:
    return len(graph.components()) == 1


def is_tree(graph: Graph) -> bool:
    return graph.num_edges == graph.num_nodes - 1 and is_connected(graph)


def is_planar(graph: Graph) -> bool:
    return is_connected(graph) and bool(nx.is_planar(graph.to_networkx()))


def is_lobster(graph: Graph) -> bool:
    """A tree that leaves at most a path when its leaves are removed twice."""
    if not is_tree(graph):
        return False
    for _ in range(2):
        graph = graph.subgraph(np.flatnonzero(graph.degrees != 1))
    return bool((graph.degrees <= 2).all())


def is_grid(graph: Graph) -> bool:
    """Isomorphic to an a x b lattice with a, b >= 2."""
    n = graph.num_nodes
    sides = 2 * n - graph.num_edges  # a + b, and n is a * b
    short = (sides - math.isqrt(max(sides**2 - 4 * n, 0))) // 2
    fits = short >= 2 and short * (sides - short) == n
    return fits and is_isomorphic(graph, lattice(short, sides - short))


VALIDITY: dict[str, Callable[[Graph], bool]] = {
    "grid": is_grid,
    "lobster": is_lobster,
    "tree": is_tree,
    "planar": is_planar,
    "connected": is_connected,
}
