import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.utils import isomorphism
from graphscribe.utils.formats.graph6 import read_graph6
from graphscribe.utils.graph import Graph, disjoint_union, lattice
from graphscribe.utils.isomorphism import GraphSet, is_isomorphic


def shuffled(graph, seed=0):
    return graph.subgraph(np.random.default_rng(seed).permutation(graph.num_nodes))


def regular(degree, nodes, seed):
    return Graph.from_networkx(nx.random_regular_graph(degree, nodes, seed))


def on_a_torus(steps):
    pairs = [
        (4 * x + y, 4 * ((x + a) % 4) + (y + b) % 4) for x, y in np.ndindex(4, 4) for a, b in steps
    ]
    return Graph.from_edges(16, pairs)


# Two strongly regular graphs with the same parameters
ROOK = on_a_torus([(1, 0), (2, 0), (0, 1), (0, 2)])
SHRIKHANDE = on_a_torus([(1, 0), (0, 1), (1, 1)])


@pytest.fixture(params=["with colours", "by search alone"])
def either_way(request, monkeypatch):
    """Colours settle nearly every case, which would leave the search untested."""
    if request.param == "by search alone":
        monkeypatch.setattr(isomorphism, "colours_of", lambda g: g.degrees.astype(np.uint64))


def test_the_atlas_holds_each_graph_once(either_way):
    atlas = [Graph.from_networkx(graph) for graph in nx.graph_atlas_g()[1:209]]
    known = GraphSet()
    assert all(known.add(graph) for graph in atlas)
    assert all(shuffled(graph) in known for graph in atlas)


@given(st.integers(0, 99), st.integers(100, 199), st.sampled_from([(2, 9), (3, 8), (4, 8)]))
def test_regular_graphs_against_networkx(first, second, shape):
    a, b = regular(*shape, first), regular(*shape, second)
    assert is_isomorphic(a, b) == nx.is_isomorphic(a.to_networkx(), b.to_networkx())


def test_many_equal_components(either_way):
    mixed = disjoint_union([ROOK] * 11 + [SHRIKHANDE])
    assert is_isomorphic(mixed, shuffled(mixed))
    assert not is_isomorphic(mixed, shuffled(disjoint_union([ROOK] * 12)))


def test_strongly_regular_graphs(shared, either_way):
    found, known = read_graph6(shared / "data/formats/sr251256.g6"), GraphSet()
    assert sum(map(known.add, found)) == 15
    assert all(shuffled(graph) in known for graph in found[::4])


def test_regular_graphs_need_no_search(monkeypatch):
    monkeypatch.setattr(isomorphism, "_match", None)
    known = GraphSet()
    assert all(known.add(regular(3, 100, seed)) for seed in range(100))


@pytest.mark.parametrize("make", [nx.star_graph, nx.cycle_graph, nx.empty_graph])
def test_large_symmetric_graphs(make):
    for graph in (Graph.from_networkx(make(1000)), lattice(50, 60)):
        assert is_isomorphic(graph, shuffled(graph))


def test_forests_need_no_search(monkeypatch):
    monkeypatch.setattr(isomorphism, "_search", None)
    tree = Graph.from_networkx(nx.barabasi_albert_graph(500, 1, 0))
    forest = disjoint_union([tree, tree, lattice(1, 9)])
    assert is_isomorphic(forest, shuffled(forest))
