"""Steered samples, from a model with random weights: the constraints alone must hold them."""

from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
from easydict import EasyDict
from hypothesis import given, settings
from hypothesis import strategies as st

from graphscribe.config.errors import InputError
from graphscribe.runner.steering import Steering, Tally, read_start, steered
from graphscribe.runner.trained import sample
from graphscribe.utils.graph import Graph, Traits, lattice
from tests.helpers import TINY_MODELS, graphs, key, small_model
from tests.scan_helpers import dressed, small_scan

EVERYTHING = Traits(True, True, True, True)


@cache
def model_of(order, closing, far_links, traits):
    like = [dressed(lattice(20, 20), traits, np.random.default_rng(i)) for i in range(4)]
    settings = {"closing": closing, "far_links": far_links, "window": 2, "max_num_nodes": 14}
    model = small_scan(order, like=like, **settings)
    model.average.readout[0, -1] += 2  # Longer graphs
    return model


MODELS = st.builds(
    model_of,
    st.sampled_from(["breadth", "groups"]),
    st.booleans(),
    st.sampled_from(["scan", "jump"]),
    st.sampled_from([Traits(), EVERYTHING]),
)


@settings(max_examples=100)
@given(MODELS, st.none() | st.integers(1, 30), st.none() | st.integers(3, 4), *[st.booleans()] * 2)
def test_every_constraint_holds_in_every_sample(model, nodes, max_degree, connected, acyclic):
    label = "b" if model.traits.classes else None
    steering = Steering(label, nodes, None, max_degree, connected, acyclic)
    for graph in steered(model, 8, 0, 100, steering):
        plain = graph.to_networkx()
        assert graph.label == label and graph.num_nodes == (nodes or graph.num_nodes)
        assert graph.degrees.max() <= (max_degree or 99)
        assert not connected or nx.is_connected(plain.to_undirected())
        free_of_cycles = nx.is_directed_acyclic_graph if graph.directed else nx.is_forest
        assert not acyclic or free_of_cycles(plain)


@given(MODELS, graphs(), st.booleans(), st.none() | st.integers(0, 5))
def test_a_grown_graph_begins_with_the_given_one(model, start, with_labels, more):
    traits = model.traits._replace(classes=False) if with_labels else Traits()
    start = dressed(start, traits, np.random.default_rng(0))
    nodes = None if more is None else start.num_nodes + more
    for graph in steered(model, 5, 0, 100, Steering(start=start, nodes=nodes)):
        beginning = graph.subgraph(np.arange(start.num_nodes)).keeping(traits)
        assert nx.utils.graphs_equal(beginning.to_networkx(), start.to_networkx())
        assert graph.num_nodes == nodes if nodes else graph.num_nodes > start.num_nodes


def test_a_likely_size_is_met_by_chance_and_an_unlikely_one_by_force():
    model, tally = small_scan(closing=False), Tally()
    assert {g.num_nodes for g in steered(model, 9, 0, 4, Steering(nodes=4), tally=tally)} == {4}
    assert tally.forced == 0
    assert {g.num_nodes for g in steered(model, 9, 0, 4, Steering(nodes=40), tally=tally)} == {40}
    assert tally.forced == 9


def test_a_required_test_filters_any_model_and_counts_what_it_rejects():
    model, tally = (
        small_model(TINY_MODELS["transformer"] | {"max_num_nodes": 4}, [4])[1].eval(),
        Tally(),
    )
    kept = list(steered(model, 1, 0, 1, require=lambda g: len(g.edges) == 5, tally=tally))
    plain = list(sample(model, tally.rejected + 1, 0, 1))
    assert [graph.num_edges == 5 for graph in plain] == [False] * tally.rejected + [True]
    assert key(kept[0]) == key(plain[-1]) and tally.rejected
    with pytest.raises(InputError, match="in a row failed"):
        list(steered(small_scan(), 1, 0, 100, require=lambda graph: False))
    with pytest.raises(InputError, match=r"only EdgeScan can be steered \(connected\)"):
        steered(model, 1, 0, 1, Steering(connected=True))


@pytest.mark.parametrize(
    ("steering", "message"),
    [
        (Steering(graph_class="c"), "no class 'c', only"),
        (Steering(nodes=10**9), "1 to 2000000 nodes"),
        (Steering(nodes=3, max_degree=1, connected=True), "loosen them"),
        (Steering(start=lattice(2, 2), nodes=3), "has 4 nodes"),
        (Steering(start=lattice(3, 3), max_degree=3), "degree 4"),
        (Steering(start=lattice(2, 2), acyclic=True), "has a cycle"),
        (Steering(start=Graph.from_edges(2, []), connected=True), "not connected"),
        (Steering(start=Graph.from_edges(1, [], np.array(["Xe"]))), "no node label 'Xe'"),
        (Steering(start=Graph.from_edges(2, [(0, 1)], directed=True)), "lacks .* edge labels"),
    ],
)
def test_what_cannot_be_met_gets_a_message(steering, message):
    with pytest.raises(InputError, match=message):
        list(steered(model_of("breadth", True, "scan", EVERYTHING), 1, 0, 1, steering))


def test_a_class_without_a_training_graph_is_refused():
    model = small_scan(like=[replace(lattice(2, 2), label=name) for name in "ab"])
    model.vocabulary = replace(model.vocabulary, classes=[("a", 2), ("b", 0)])
    with pytest.raises(InputError, match="no training graph was of the class 'b'"):
        steered(model, 1, 0, 1, Steering(graph_class="b"))


def test_a_start_keeps_each_label_that_its_file_has(tmp_path):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: "a", 1: "b"}, "kind")
    nx.write_graphml(graph, tmp_path / "start.graphml")
    start = read_start(tmp_path / "start.graphml", EasyDict(node_label="kind", edge_label="tie"))
    assert (start.node_labels.tolist(), start.edge_labels) == (["a", "b"], None)
