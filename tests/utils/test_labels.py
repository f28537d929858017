"""Labels, classes and direction in isomorphism and in reports."""

from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphscribe.utils import fingerprints, isomorphism
from graphscribe.utils.graph import Graph, Traits, lattice
from graphscribe.utils.isomorphism import GraphSet, is_isomorphic
from graphscribe.utils.metrics import descriptors
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.labels import label_distances, reciprocity
from graphscribe.utils.metrics.report import as_table, compare, evaluate
from graphscribe.utils.metrics.validity import is_acyclic, is_grid
from graphscribe.utils.molecules import MOLECULE, from_smiles
from graphscribe.utils.packed import PackedGraphs
from graphscribe.utils.reports.files import write_samples

EVERY = Traits(True, True, True, True)
TRAITS, SEEDS = st.builds(Traits, *[st.booleans()] * 4), st.integers(0, 10**6)


def dressed(plain, traits, rng, odds=0.3):
    """Few kinds of label, one of them rare, so that isomorphic pairs and near misses are common."""
    arcs = []
    for u, v in plain.edges:
        ways = [(u, v)], [(v, u)], [(u, v), (v, u)]
        arcs += ways[rng.choice(3, p=[odds / 2, odds / 2, 1 - odds])]
    nodes = rng.choice(["a", "bb"], plain.num_nodes, p=[odds, 1 - odds])
    links = (rng.random(len(arcs)) < odds).astype(int)
    graph = Graph.from_edges(plain.num_nodes, arcs, nodes, int(rng.integers(2)), links, True)
    return graph.keeping(traits).subgraph(rng.permutation(plain.num_nodes))


def some(count, traits, rng):
    shapes = rng.integers(1, 4, (count, 2))
    return [dressed(lattice(*shape), traits, rng) for shape in shapes]


@pytest.mark.parametrize("colours", ["with colours", "by search alone"])
@settings(max_examples=25)
@given(TRAITS, SEEDS, st.sampled_from([nx.cycle_graph(4), nx.star_graph(3), nx.complete_graph(3)]))
def test_isomorphism_against_networkx(colours, traits, seed, shape):
    rng, plain = np.random.default_rng(seed), Graph.from_networkx(shape)
    graphs = [dressed(plain, traits, rng, odds=0.15) for _ in range(6)]
    theirs = [graph.to_networkx() for graph in graphs]
    expected = [
        not any(nx.is_isomorphic(graph, other, dict.__eq__, dict.__eq__) for other in theirs[:i])
        for i, graph in enumerate(theirs)
    ]
    with pytest.MonkeyPatch.context() as patch:
        if colours == "by search alone":
            patch.setattr(fingerprints, "node_codes", lambda g: np.zeros(g.num_nodes, np.uint64))
            patch.setattr(isomorphism, "colours_of", lambda g: g.degrees.astype(np.uint64))
        known = GraphSet()
        assert [known.add(graph) for graph in graphs] == expected
        assert all(graph.subgraph(rng.permutation(graph.num_nodes)) in known for graph in graphs)


def test_labels_go_by_their_text_and_by_what_both_have():
    grid = lattice(2, 2)
    numbers = replace(grid, node_labels=np.array([1, 1, 1, 20]))
    assert is_isomorphic(numbers, replace(grid, node_labels=np.array(["20", "1", "1", "1"])))
    assert is_isomorphic(numbers, grid) and is_isomorphic(grid, numbers) and is_grid(numbers)
    known = GraphSet([numbers])
    assert known.add(replace(grid, node_labels=np.array([1, 1, 1, 2])))
    assert not known.add(grid)
    assert known.add(replace(grid, node_labels=np.array([3, 3, 3, 3])))


@given(TRAITS, SEEDS)
def test_packed_graphs_have_the_same_fingerprints(traits, seed):
    rng = np.random.default_rng(seed)
    packed = PackedGraphs.of(some(9, traits, rng)).take(rng.permutation(9)[:7])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fingerprints, "BLOCK", 3)
        for labels in {False, traits.node_labels}:
            expected = [fingerprints.fingerprint(graph, labels) for graph in packed]
            assert fingerprints.fingerprints(packed, labels).tolist() == expected


def plain_counts(graphs):
    found = {}
    for graph in map(Graph.to_networkx, graphs):
        nodes, order = (
            nx.get_node_attributes(graph, "label"),
            tuple if graph.is_directed() else frozenset,
        )
        things = {
            "node_labels": nodes.values(),
            "label_pairs": [order((nodes.get(u), nodes.get(v))) for u, v in graph.edges],
            "edge_labels": nx.get_edge_attributes(graph, "label").values(),
            "classes": [graph.graph.get("label")],
        }
        if graph.is_directed():
            things["in_degree"] = dict(graph.in_degree).values()
            things["out_degree"] = dict(graph.out_degree).values()
            things["reciprocity"] = [graph.has_edge(v, u) for u, v in graph.edges]
        for name, values in things.items():
            found.setdefault(name, Counter()).update(values)
    return found


@given(TRAITS, SEEDS)
def test_label_distances_equal_the_plain_version(traits, seed):
    rng = np.random.default_rng(seed)
    a, b = ([*some(3, traits, rng), dressed(lattice(2, 2), traits, rng)] for _ in range(2))
    found, x, y = label_distances(a, b), plain_counts(a), plain_counts(b)
    assert len(found) == np.dot(traits, [2, 1, 3, 1])
    for name, value in found.items():
        p, q = x[name], y[name]
        assert value == pytest.approx(
            sum(abs(p[k] / p.total() - q[k] / q.total()) for k in p | q) / 2
        )
    if traits.direction:
        assert reciprocity(a[-1:]) == pytest.approx(nx.reciprocity(a[-1].to_networkx()))


@given(TRAITS, SEEDS)
def test_acyclic_against_networkx(traits, seed):
    rng = np.random.default_rng(seed)
    graph = dressed(lattice(*rng.integers(1, 4, 2)), traits, rng, odds=0.95)
    test = nx.is_directed_acyclic_graph if graph.directed else nx.is_forest
    assert is_acyclic(graph) == test(graph.to_networkx())


def test_wrong_labels_are_noticed():
    rng = np.random.default_rng(0)
    real = some(40, EVERY, rng)
    wrong = [replace(g, node_labels=np.full(g.num_nodes, "a")) for g in real]
    report = compare([Described("wrong", wrong)], [Described("real", real)])
    figures = report["rows"][0]["figures"]
    assert figures["node_labels"]["p_value"] < 0.01 and figures["edge_labels"]["p_value"] == 1
    assert report["labels"]["node_labels"] == figures["node_labels"]["value"] > 0.5
    assert "label pairs" in as_table(report)


def test_sets_are_compared_on_the_traits_that_they_share():
    rng = np.random.default_rng(0)
    labelled = [some(12, EVERY, rng) for _ in range(3)]
    plain = [[graph.keeping(Traits()) for graph in graphs] for graphs in labelled]
    mixed, expected = (
        compare([Described("new", plain[0])], [Described("test", test)], Described("train", train))
        for _, test, train in (labelled, plain)
    )
    warning = mixed["warnings"].pop(0)
    assert warning.endswith("node labels, edge labels, direction, classes: missing from new")
    assert mixed == expected


def ring(bonds):
    """Two neighbours on it have a methyl group, so its Kekulé forms differ as graphs."""
    edges = [*((i, (i + 1) % 6) for i in range(6)), (0, 6), (1, 7)]
    bonds = [*bonds * 3, "single", "single"]
    return Graph.from_edges(8, edges, np.full(8, "C"), edge_labels=bonds, names=MOLECULE)


def test_molecules_go_by_their_smiles():
    forms, invalid = [ring(["single", "double"]), ring(["double", "single"])], ring(["triple"] * 2)
    assert not is_isomorphic(*forms)
    samples = [*forms, invalid, invalid.subgraph(np.arange(8)[::-1]), from_smiles("CCO")]
    report = evaluate(samples, {"test": forms}, [from_smiles("Cc1ccccc1C")])
    assert report["validity_test"] == "molecule"
    assert [report[name] for name in ("valid", "unique", "novel", "vun")] == [0.6, 0.6, 0.6, 0.2]


def test_large_real_sets_are_thinned_but_novelty_is_exact(monkeypatch):
    monkeypatch.setattr(descriptors, "MAX_REFERENCE", 5)
    paths = [lattice(1, n) for n in range(2, 22)]
    report = evaluate([*paths, lattice(2, 2)], {"test": paths}, PackedGraphs.of(paths))
    assert (report["num_reference"], report["novel"]) == (5, 1 / 21)
    assert "5 of the 20 graphs of test" in as_table(report)


def test_samples_are_written_in_the_formats_that_hold_them(tmp_path):
    write_samples(tmp_path, [from_smiles("OCC"), ring(["triple"] * 2)])
    assert (tmp_path / "samples.smi").read_text() == "CCO\n"
    assert [
        len((tmp_path / f"samples.{end}").read_text().splitlines()) for end in ("g6", "jsonl")
    ] == [2, 2]
    write_samples(tmp_path, [lattice(2, 2)])
    assert [path.name for path in tmp_path.iterdir()] == ["samples.g6"]
