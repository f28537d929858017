"""One large graph, and the estimates that large graphs need."""

import json
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from graphscribe.runner.network_report import report_on_network
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.metrics import descriptors, paths, spectrum
from graphscribe.utils.metrics.baseline import configuration_model
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.network import compare_network
from graphscribe.utils.metrics.report import as_table, compare, evaluate
from graphscribe.utils.reports.text import as_csv, as_latex, as_markdown, network_table
from tests.helpers import graphs


def social(seed, nodes=300):
    return Graph.from_networkx(nx.powerlaw_cluster_graph(nodes, 2, 0.8, seed))


@pytest.mark.filterwarnings("ignore:invalid value")
@settings(max_examples=15)
@given(graphs(min_nodes=2, max_nodes=12))
def test_values_against_networkx(graph):
    values, theirs = compare_network([graph], graph)["rows"][0]["values"], graph.to_networkx()
    lengths = [d for _, row in nx.shortest_path_length(theirs) for d in row.values() if d]
    counts = paths.path_lengths(graph, np.arange(graph.num_nodes))
    assert Counter(dict(enumerate(counts))) == Counter(lengths)
    assert values["path_length"] == (pytest.approx(np.mean(lengths)) if lengths else None)
    assert values["clustering"] == pytest.approx(nx.average_clustering(theirs))
    assert values["components"] == nx.number_connected_components(theirs)
    if values["assortativity"] is not None:
        assert values["assortativity"] == pytest.approx(nx.degree_assortativity_coefficient(theirs))


def test_a_copy_a_look_alike_and_the_configuration_model():
    original = social(0)
    copy = original.subgraph(np.random.default_rng(0).permutation(300))
    copied = compare_network([copy], original)["rows"][0]
    assert copied["copied"] == {"radius_2": 1, "radius_3": 1}
    assert max(copied["distances"].values()) < 1e-12
    fresh, _, baseline = compare_network([social(1), social(2)], original)["rows"]
    assert fresh["copied"]["radius_3"] < 0.05
    assert fresh["distances"]["clustering"] < 0.1 < 0.4 < baseline["distances"]["clustering"]


def test_distances_are_in_the_units_of_their_figures():
    halves = Graph.from_edges(4, [(0, 1), (2, 3)])
    found = compare_network([halves], lattice(1, 4))["rows"][0]["distances"]
    expected = {"degree": 0.5, "clustering": 0, "components": 0.5, "path_length": 2 / 3}
    assert found == pytest.approx(expected | {"assortativity": None})


def test_the_configuration_model_keeps_the_degrees():
    grid = lattice(30, 30)
    lost = grid.degrees - configuration_model(grid, np.random.default_rng(0)).degrees
    assert lost.min() == 0 and lost.mean() < 0.03


def test_sampled_path_lengths_are_near_and_named(monkeypatch):
    grid = lattice(30, 40)
    exact = compare_network([grid], grid)
    monkeypatch.setattr(paths, "MAX_STEPS", 0)
    sampled = compare_network([grid], grid)
    assert not exact["estimates"] and "estimated" in sampled["estimates"][0]
    a, b = (report["rows"][0]["values"]["path_length"] for report in (exact, sampled))
    assert a != b and b == pytest.approx(a, rel=0.05)


@pytest.mark.parametrize("links", [1, 3])
def test_estimated_spectra_are_near_and_named(monkeypatch, links):
    """With one link a node, it is a tree, nearly half of whose eigenvalues are 1."""
    graph = Graph.from_networkx(nx.powerlaw_cluster_graph(900, links, 0.5, 0))
    exact = descriptors.spectral(graph)
    assert "estimates" not in evaluate([graph], {"test": [lattice(3, 3)]})
    monkeypatch.setattr(descriptors, "MAX_COMPONENT_NODES", 100)
    monkeypatch.setattr(spectrum, "PROBE_ENTRIES", 50_000)
    estimate = descriptors.spectral(graph)
    assert 0 < np.abs((estimate - exact).cumsum()).max() < 0.015
    assert estimate[100] == pytest.approx(exact[100], abs=0.015)
    assert "Chebyshev" in as_table(evaluate([graph], {"test": [lattice(3, 3)]}))


def test_a_reference_of_one_graph_adds_the_network():
    report = compare([Described("mine", [social(1, 50)])], [Described("real", [social(0, 50)])])
    assert [row["role"] for row in report["network"]["rows"]] == ["samples", "original", "baseline"]
    for form in (as_table, as_csv, as_latex, as_markdown):
        assert "configuration model" in form(report)


def test_the_report_and_its_files(tmp_path):
    report = report_on_network([social(1, 50)], social(0, 50), tmp_path, 0, draw=True)
    assert json.loads((tmp_path / "metrics.json").read_text()) == report
    assert "assortativity" in network_table(report)
    assert len(list(tmp_path.glob("*.png"))) == 2
    report_on_network([lattice(1, 1)], social(0, 50), tmp_path, 0, draw=False)
    assert {path.name for path in tmp_path.iterdir()} == {"metrics.json", "samples.g6"}
