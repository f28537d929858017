"""Families of graphs with exact membership tests: rigid and random, with short cycles and long."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.isomorphism import is_isomorphic

Rng = np.random.Generator


class Family(NamedTuple):
    draw: Callable[[Rng], nx.Graph]
    accepts: Callable[[nx.Graph], bool]  # Of a connected graph

    def graphs(self, count: int, seed: int = 0) -> list[Graph]:
        """With shuffled nodes, so that their order does not give the recipe away."""
        rng = np.random.default_rng(seed)
        drawn = (Graph.from_networkx(self.draw(rng)) for _ in range(count))
        return [graph.subgraph(rng.permutation(graph.num_nodes)) for graph in drawn]

    def valid(self, graph: Graph) -> bool:
        return len(graph.components()) == 1 and bool(self.accepts(graph.to_networkx()))


def _rigid(build: Callable[[int, int], nx.Graph], first: range, second: range) -> Family:
    """A valid graph is `build(a, b)`, for any a and b up to twice the largest that are drawn."""

    @functools.cache
    def shapes() -> dict[tuple[int, int], list[Graph]]:
        found: dict[tuple[int, int], list[Graph]] = {}
        for a, b in itertools.product(range(2, 2 * first.stop), range(2, 2 * second.stop)):
            shape = Graph.from_networkx(build(a, b))
            found.setdefault((shape.num_nodes, shape.num_edges), []).append(shape)
        return found

    def accepts(graph: nx.Graph) -> bool:
        alike = shapes().get((len(graph), graph.number_of_edges()), [])
        return any(is_isomorphic(Graph.from_networkx(graph), shape) for shape in alike)

    return Family(lambda rng: build(int(rng.choice(first)), int(rng.choice(second))), accepts)


def _cylinder(around: int, along: int) -> nx.Graph:
    return nx.cartesian_product(nx.cycle_graph(around), nx.path_graph(along))


def _blocks(graph: nx.Graph) -> Iterator[tuple[int, int]]:
    """The nodes and edges of each biconnected component."""
    for edges in nx.biconnected_component_edges(graph):
        yield len({node for edge in edges for node in edge}), len(edges)


def _glued(rng: Rng, piece: Callable[[], nx.Graph]) -> nx.Graph:
    """Pieces, each of which shares one node with those before."""
    graph, size = nx.empty_graph(1), rng.integers(40, 80)
    while len(graph) < size:
        new = piece()
        names = [int(rng.integers(len(graph))), *range(len(graph), len(graph) + len(new) - 1)]
        graph.add_edges_from((names[u], names[v]) for u, v in new.edges)
    return graph


def _cactus(rng: Rng) -> nx.Graph:
    return _glued(rng, lambda: nx.cycle_graph(rng.integers(5, 13) if rng.random() < 0.5 else 2))


def _is_cactus(graph: nx.Graph) -> bool:
    return all(edges == 1 or 5 <= nodes == edges <= 12 for nodes, edges in _blocks(graph))


def _block_graph(rng: Rng) -> nx.Graph:
    return _glued(rng, lambda: nx.complete_graph(rng.integers(2, 7)))


def _is_block_graph(graph: nx.Graph) -> bool:
    return all(2 * edges == nodes * (nodes - 1) for nodes, edges in _blocks(graph))


def _outerplanar(rng: Rng) -> nx.Graph:
    """A polygon cut into triangles."""
    graph, rim = nx.cycle_graph(3), [0, 1, 2]
    for node in range(3, rng.integers(30, 70)):
        at = rng.integers(len(rim))
        graph.add_edges_from([(node, rim[at - 1]), (node, rim[at])])
        rim.insert(at, node)
    return graph


def _is_outerplanar(graph: nx.Graph) -> bool:
    coned = nx.compose(graph, nx.star_graph(["apex", *graph]))
    return graph.number_of_edges() == 2 * len(graph) - 3 and nx.is_planar(coned)


def _three_tree(rng: Rng) -> nx.Graph:
    graph, triangles = nx.complete_graph(3), [(0, 1, 2)]
    for node in range(3, rng.integers(30, 60)):
        base = triangles[rng.integers(len(triangles))]
        graph.add_edges_from((node, other) for other in base)
        triangles += [(*pair, node) for pair in itertools.combinations(base, 2)]
    return graph


def _is_three_tree(graph: nx.Graph) -> bool:
    fits = graph.number_of_edges() == 3 * len(graph) - 6 and nx.is_chordal(graph)
    return fits and nx.chordal_graph_treewidth(graph) == 3


def _preferential(rng: Rng) -> nx.Graph:
    """Each node after the first three links to two earlier ones, the better linked the likelier."""
    return nx.barabasi_albert_graph(
        rng.integers(30, 70), 2, int(rng.integers(2**31)), nx.cycle_graph(3)
    )


def _is_grown_by_twos(graph: nx.Graph) -> bool:
    return (
        graph.number_of_edges() == 2 * len(graph) - 3 and max(nx.core_number(graph).values()) == 2
    )


def _cubic(rng: Rng) -> nx.Graph:
    size = 2 * int(rng.integers(15, 35))
    while not nx.is_connected(graph := nx.random_regular_graph(3, size, int(rng.integers(2**31)))):
        pass
    return graph


def _bipartite(rng: Rng) -> nx.Graph:
    left, right, seed = *map(int, rng.integers(15, 35, 2)), int(rng.integers(2**31))
    graph = nx.bipartite.random_graph(left, right, 0.12, seed)
    return graph.subgraph(max(nx.connected_components(graph), key=len))


def _necklace(rng: Rng) -> nx.Graph:
    """One long cycle, with trees on it."""
    graph = nx.cycle_graph(rng.integers(10, 31))
    for node in range(len(graph), rng.integers(50, 80)):
        graph.add_edge(node, int(rng.integers(node)))
    return graph


def _subdivided(rng: Rng) -> nx.Graph:
    """A random cubic graph with a node in the middle of each edge."""
    cubic = nx.random_regular_graph(3, 2 * int(rng.integers(6, 15)), int(rng.integers(2**31)))
    if not nx.is_connected(cubic):
        return _subdivided(rng)
    return nx.Graph((end, edge) for edge in cubic.edges for end in edge)


def _is_subdivided(graph: nx.Graph) -> bool:
    return all({graph.degree[u], graph.degree[v]} == {2, 3} for u, v in graph.edges)


ZOO = {
    "honeycomb": _rigid(nx.hexagonal_lattice_graph, range(3, 9), range(3, 9)),
    "triangular": _rigid(nx.triangular_lattice_graph, range(4, 11), range(8, 19)),
    "cylinder": _rigid(_cylinder, range(5, 13), range(4, 11)),
    "clique_ring": _rigid(nx.ring_of_cliques, range(5, 15), range(3, 8)),
    "cactus": Family(_cactus, _is_cactus),
    "necklace": Family(_necklace, lambda graph: graph.number_of_edges() == len(graph)),
    "subdivided": Family(_subdivided, _is_subdivided),
    "cubic": Family(_cubic, lambda graph: all(degree == 3 for _, degree in graph.degree)),
    "bipartite": Family(_bipartite, nx.is_bipartite),
    "block_graph": Family(_block_graph, _is_block_graph),
    "outerplanar": Family(_outerplanar, _is_outerplanar),
    "three_tree": Family(_three_tree, _is_three_tree),
    "preferential": Family(_preferential, _is_grown_by_twos),
}
