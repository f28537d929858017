import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.utils.graph import Graph, Traits, lattice
from graphscribe.utils.isomorphism import GraphSet, is_isomorphic
from tests.helpers import all_graphs, graphs, key


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6))))
def test_neighbours_are_stored_as_networkx_stores_them(edges):
    expected = nx.empty_graph(7)
    expected.add_edges_from((u, v) for u, v in edges if u != v)
    for graph in (Graph.from_edges(7, edges), Graph.from_networkx(expected)):
        assert [graph.neighbours(v).tolist() for v in range(7)] == [
            list(expected[v]) for v in range(7)
        ]


@given(graphs(), st.data())
def test_subgraph_equals_slicing_the_matrix(graph, data):
    nodes = np.array(data.draw(st.lists(st.integers(0, graph.num_nodes - 1), unique=True)), int)
    expected = graph.to_sparse().toarray()[nodes][:, nodes]
    assert (graph.subgraph(nodes).to_sparse().toarray() == expected).all()


def test_a_graph_stays_immutable_through_pickling():
    graph = pickle.loads(pickle.dumps(lattice(2, 2)))
    assert key(graph) == key(lattice(2, 2))
    with pytest.raises(ValueError, match="read-only"):
        graph.indices[0] = 3


@given(graphs(max_nodes=30), st.integers(0, 99))
def test_relabelling_keeps_a_graph_isomorphic(graph, seed):
    assert is_isomorphic(
        graph, graph.subgraph(np.random.default_rng(seed).permutation(graph.num_nodes))
    )


def test_there_are_34_graphs_on_five_nodes():
    seen = GraphSet()
    assert sum(map(seen.add, all_graphs(5))) == 34


def test_there_are_six_cubic_graphs_on_eight_nodes():
    """Colour refinement alone cannot tell any two of them apart."""
    cubic = [nx.random_regular_graph(3, 8, seed) for seed in range(100)]
    cubic.append(nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4)))
    seen = GraphSet()
    assert sum(seen.add(Graph.from_networkx(graph)) for graph in cubic) == 6


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.sampled_from("abc"))),
    st.booleans(),
    st.permutations(range(6)),
)
def test_labels_and_direction_follow_their_edges(rows, directed, order):
    expected = nx.empty_graph(6, nx.DiGraph if directed else nx.Graph)
    for tail, head, label in rows:
        if tail != head and not expected.has_edge(tail, head):
            expected.add_edge(tail, head, label=label)
    pairs, labels = [row[:2] for row in rows], [row[2] for row in rows]
    graph = Graph.from_edges(6, pairs, edge_labels=labels, directed=directed)
    assert nx.utils.graphs_equal(graph.to_networkx(), expected)
    assert np.array_equal(graph.indices[graph.twins], graph.tails)
    assert np.array_equal(graph.tails[graph.twins], graph.indices)
    part = nx.relabel_nodes(expected.subgraph(order[:4]), {v: i for i, v in enumerate(order)})
    assert nx.utils.graphs_equal(graph.subgraph(np.array(order[:4])).to_networkx(), part)
    plain = graph.keeping(Traits(edge_labels=True))
    assert np.array_equal(plain.edge_labels, plain.edge_labels[plain.twins])
