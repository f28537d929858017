"""EdgeScan with labels, direction and classes."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from graphscribe.config.errors import InputError
from graphscribe.model.scan.batch import ScanCollate
from graphscribe.model.scan.state import Rules
from graphscribe.model.scan.vocabulary import MOST_LABELS, Vocabulary
from graphscribe.runner.trained import log_likelihood
from graphscribe.utils.graph import Graph, LabelNames, Traits, lattice
from tests.helpers import graphs
from tests.scan_helpers import RULES, assert_walks_agree, dressed, small_scan

TRAITS = st.tuples(*[st.booleans()] * 4).map(Traits._make)
EVERYTHING = Traits(True, True, True, True)


def whole_key(graph):
    nx_graph = graph.to_networkx()
    nodes, edges = nx_graph.nodes(data="label"), nx_graph.edges(data="label")
    return graph.label, tuple(nodes), tuple(sorted(edges))


@given(graphs(max_nodes=12), RULES, TRAITS)
def test_the_compiled_walk_equals_the_plain_one_with_labels(graph, rules, traits):
    rng = np.random.default_rng(0)
    graph, other = dressed(graph, traits, rng), dressed(lattice(3, 3), traits, rng)
    assert_walks_agree(graph, rules, Vocabulary.of([other], [graph]))


@given(graphs(), TRAITS)
def test_a_graph_comes_back_from_its_codes(graph, traits):
    graph = replace(dressed(graph, traits, np.random.default_rng(0)), names=LabelNames(*"xyz"))
    words = Vocabulary.of([graph, dressed(lattice(2, 2), traits, np.random.default_rng(1))])
    codes = words.node_codes(graph), words.type_codes(graph), words.class_code(graph.label)
    back = words.graph(graph.indptr, graph.indices, *codes)
    assert back.traits == words.traits == traits
    assert nx.utils.graphs_equal(back.to_networkx(), graph.to_networkx())


def test_labelled_directed_samples_come_as_often_as_their_likelihood_says():
    shapes = [(1, []), (2, []), (2, [(0, 1)]), (2, [(1, 0)]), (2, [(0, 1), (1, 0)])]
    every = [
        Graph.from_edges(n, arcs, np.array(labels), label, directed=True)
        for n, arcs in shapes
        for *labels, label in itertools.product(*["xyz"] * n, "ab")
    ]
    model = small_scan(like=every + every[:1] * 40, max_num_nodes=3, closing=False)
    chances = {whole_key(graph): math.exp(model.log_likelihood(graph)) for graph in every}
    chances["beyond"], count = 1 - sum(chances.values()), 8000
    samples = model.sample(count, np.random.default_rng(0))
    seen = Counter(whole_key(graph) if graph.num_nodes < 3 else "beyond" for graph in samples)
    assert set(seen) <= set(chances) and len(seen) > 50
    pairs = np.array([(seen[each], count * chance) for each, chance in chances.items()])
    assert chisquare(*pairs.T).pvalue > 1e-3


def test_scores_of_graphs_whose_labels_differ_from_the_training_graphs():
    graph = dressed(lattice(3, 3), EVERYTHING, np.random.default_rng(0))
    both = [replace(graph, label=label) for label in "ab"]
    model = small_scan(like=both)
    each = list(map(model.log_likelihood, both))
    assert model.log_likelihood(replace(graph, label=None)) == pytest.approx(np.logaddexp(*each))
    assert model.log_likelihood(replace(graph, label="c")) == -math.inf
    assert model.log_likelihood(replace(graph, node_labels=np.full(9, "Xe"))) == -math.inf
    with pytest.raises(InputError, match="node labels and edge labels and direction"):
        model.log_likelihood(lattice(3, 3))
    assert small_scan().log_likelihood(graph) == small_scan().log_likelihood(lattice(3, 3))


def test_orders_that_differ_only_in_their_labels_both_count():
    pair = Graph.from_edges(2, [(0, 1)], np.array(["x", "y"]))
    model = small_scan(like=[pair])
    both = [model.log_likelihood(each) for each in (pair, pair.subgraph(np.array([1, 0])))]
    assert log_likelihood(model, pair, "breadth", 16) == pytest.approx(np.logaddexp(*both))


def test_labels_too_many_to_be_categories_are_left_out_with_a_warning(caplog):
    count = MOST_LABELS + 1
    graph = Graph.from_edges(count, [(0, 1)], np.arange(count), "a")
    assert Vocabulary.of([graph]).traits == Traits(classes=True)
    assert "node labels, so they are not learned" in caplog.text


def test_the_most_labels_of_every_kind_fit_the_rows():
    every = np.arange(MOST_LABELS)
    ring = Graph.from_edges(MOST_LABELS, np.stack([every, np.roll(every, 1)], 1), every, 0, every)
    words = Vocabulary.of([ring], [replace(ring, label=int(i)) for i in every])
    assert words.traits == Traits(True, True, False, True)
    collate = ScanCollate.of(Rules(2, True, False, True, 9, True), vocabulary=words)
    assert collate.replay(ring).features.min() >= 0
    with pytest.raises(ValueError, match="16 bits"):
        ScanCollate.of(collate.rules, vocabulary=replace(words, node_labels=[(0, 0)] * 999))


def test_a_vocabulary_continues_an_earlier_one_only_if_that_has_its_labels():
    def words(nodes, edge, label):
        return Vocabulary.of(
            [Graph.from_edges(3, [(0, 1)], np.array([*nodes]), label, [edge], True)]
        )

    earlier = replace(words("xxy", "e", "a"), classes=[("b", 5), ("a", 1)])
    continued = words("xyy", "e", "a").continuing(earlier)
    assert (continued.node_labels, continued.classes) == (earlier.node_labels, [("b", 0), ("a", 1)])
    for other in words("xyz", "e", "a"), words("xxy", "f", "a"), words("xxy", "e", "c"):
        assert other.continuing(earlier) is None


def test_a_graph_without_edges_needs_no_edge_labels():
    model = small_scan(like=[dressed(lattice(3, 3), EVERYTHING, np.random.default_rng(0))])
    assert -math.inf < model.log_likelihood(Graph.from_edges(1, [], np.array(["C"]), directed=True))
