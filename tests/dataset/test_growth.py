"""The random orders that grow a graph piece by piece, against what their descriptions say."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from graphscribe.dataset.orders import order, ordered, prepared
from graphscribe.dataset.random_families import planar, sbm
from graphscribe.utils.graph import Graph, disjoint_union, lattice
from tests.helpers import graphs, key


def renumbered(graph, name, seed=0):
    return ordered(graph, name, np.random.default_rng(seed))[0].to_networkx()


def earlier(graph, node, before=None):
    return [other for other in graph[node] if other < (node if before is None else before)]


@pytest.mark.parametrize("name", ["breadth", "shell", "dense", "depth"])
@given(graphs(max_nodes=12))
def test_components_come_whole_and_stay_connected_as_they_grow(name, graph):
    plain = renumbered(graph, name)
    for nodes in nx.connected_components(plain):
        assert max(nodes) - min(nodes) + 1 == len(nodes)
        assert all(earlier(plain, node) for node in nodes if node != min(nodes))


@given(graphs(max_nodes=12))
def test_breadth_never_goes_back_to_an_older_parent(graph):
    plain = renumbered(graph, "breadth")
    parents = [min([node, *plain[node]]) for node in plain]
    assert parents == sorted(parents)


@given(graphs(max_nodes=12))
def test_depth_goes_on_from_the_latest_node_that_has_a_neighbour_left(graph):
    plain = renumbered(graph, "depth")
    for node in plain:
        unfinished = [u for u in range(node) if max(plain[u], default=0) >= node]
        assert not unfinished or plain.has_edge(max(unfinished), node)


@given(graphs(max_nodes=12))
def test_dense_takes_a_node_with_the_most_placed_neighbours(graph):
    plain = renumbered(graph, "dense")
    for node in plain:
        placed = [len(earlier(plain, other, node)) for other in range(node, len(plain))]
        assert placed[0] == max(placed)


@given(graphs(max_nodes=12))
def test_peel_ends_every_prefix_with_a_node_of_least_degree(graph):
    plain = renumbered(graph, "peel")
    for node in plain:
        degrees = dict(plain.subgraph(range(node + 1)).degree)
        assert degrees[node] == min(degrees.values())


def test_shell_joins_each_node_of_a_mesh_to_a_connected_stretch():
    for seed in range(20):
        plain = renumbered(planar(np.random.default_rng(seed)), "shell", seed)
        for stretch in (earlier(plain, node) for node in range(2, 64)):
            assert len(stretch) > 1 and nx.is_connected(plain.subgraph(stretch))


def test_a_lattice_starts_at_a_corner_and_a_caterpillar_takes_leaves_first():
    assert {renumbered(lattice(4, 9), "breadth", seed).degree[0] for seed in range(10)} == {2}
    edges = [*itertools.pairwise(range(8)), *((spine, spine + 7) for spine in range(1, 6))]
    for seed in range(10):
        plain = renumbered(Graph.from_edges(13, edges), "depth", seed)
        assert max(v - u for u, v in plain.edges) == 2


def test_groups_come_whole_and_each_is_as_likely_to_be_first():
    graph = prepared(sbm(np.random.default_rng(3)), "groups")
    groups = ordered(graph, "groups", np.random.default_rng(0))[0].groups
    assert np.count_nonzero(np.diff(groups)) + 1 == len(set(groups)) > 1
    cliques = disjoint_union([Graph.from_networkx(nx.complete_graph(n)) for n in (3, 20)])
    cliques, rng = prepared(cliques, "groups"), np.random.default_rng(0)
    firsts = Counter(order(cliques, "groups", rng)[0] < 3 for _ in range(400))
    assert 160 < firsts[True] < 240


@pytest.mark.parametrize("name", ["breadth", "shell", "dense", "depth", "peel", "groups"])
def test_each_visit_has_its_own_order_and_a_large_hub_is_no_obstacle(name):
    graph, rng = planar(np.random.default_rng(0)), np.random.default_rng(0)
    assert len({key(ordered(graph, name, rng)[0]) for _ in range(10)}) > 3
    leaves = np.arange(1, 100_000)
    star = Graph.from_edges(100_000, np.stack([0 * leaves, leaves], 1))
    assert len(set(order(star, name, rng).tolist())) == 100_000
