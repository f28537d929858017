import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import Delaunay

from benchmarks import plain_metrics
from graphscribe.config.errors import InputError
from graphscribe.config.schema import VALIDITY_TESTS
from graphscribe.dataset.families import lobsters
from graphscribe.utils.formats.graph6 import decode, read_graph6
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.metrics import descriptors, mmd
from graphscribe.utils.metrics.baseline import erdos_renyi
from graphscribe.utils.metrics.orbits import orbit_counts
from graphscribe.utils.metrics.report import evaluate
from graphscribe.utils.metrics.validity import VALIDITY, is_grid, is_lobster, is_planar
from tests.helpers import graphs


def four_mmds(a, b):
    return mmd.four_mmds(descriptors.describe(a, "a"), descriptors.describe(b, "b"))


@given(graphs(max_nodes=11))
def test_orbits_equal_brute_force(graph):
    assert (orbit_counts(graph) == plain_metrics.orbit_counts(graph.to_networkx())).all()


@given(st.lists(graphs(), min_size=1, max_size=4), st.lists(graphs(), min_size=1, max_size=4))
def test_mmds_equal_the_plain_version(a, b):
    expected = plain_metrics.four_mmds(*([g.to_networkx() for g in side] for side in (a, b)))
    assert four_mmds(a, b) == pytest.approx(expected, abs=1e-12)


@given(st.integers(0, 10**6), st.integers(4, 40), st.integers(0, 2))
def test_planarity_against_networkx(seed, nodes, added):
    """Triangulations that lose some edges and gain a few are planar about half of the time."""
    rng = np.random.default_rng(seed)
    triangles = Delaunay(rng.random((nodes, 2))).simplices
    edges = Graph.from_edges(nodes, triangles[:, [0, 1, 1, 2, 2, 0]]).edges
    edges = [
        *edges[rng.random(len(edges)) < rng.uniform(0.5, 1)],
        *rng.integers(nodes, size=(added, 2)),
    ]
    graph = Graph.from_edges(nodes, rng.permutation(edges))
    theirs = graph.to_networkx()
    assert is_planar(graph) == (nx.is_connected(theirs) and nx.is_planar(theirs))


def test_the_connected_planar_graphs_of_the_atlas():
    found = [g.num_nodes for g in map(Graph.from_networkx, nx.graph_atlas_g()) if is_planar(g)]
    assert np.bincount(found).tolist() == [0, 1, 1, 2, 6, 20, 99, 646]


@given(graphs(min_nodes=24, max_nodes=40))
def test_counted_eigenvalues_fall_in_the_bins_of_computed_ones(graph):
    values = np.linalg.eigvalsh(nx.normalized_laplacian_matrix(graph.to_networkx()).toarray())
    expected = np.histogram(values.clip(0, 2), 200, (-1e-5, 2))[0] / graph.num_nodes
    assert (descriptors.spectral(graph) == expected).all()


def test_kernel_blocks_change_nothing(monkeypatch):
    x, y = np.random.default_rng(0).random((2, 11, 5))
    whole = mmd.mmd(x, y, 1)
    monkeypatch.setattr(mmd, "_BLOCK", 3)
    assert mmd.mmd(x, y, 1) == pytest.approx(whole)


@given(*[st.lists(st.integers(0, 50), min_size=1)] * 2)
def test_size_distance_is_the_earth_movers(a, b):
    assert mmd.size_distance(a, b) == pytest.approx(stats.wasserstein_distance(a, b), abs=1e-9)


def test_golden_orbits(shared):
    for case in json.loads((shared / "reference/metrics/orbits.json").read_text()):
        assert orbit_counts(decode(case["graph6"])).tolist() == case["counts"]


def test_golden_mmds_and_lobster_verdicts(shared):
    folder = shared / "reference/metrics"
    expected = json.loads((folder / "expected.json").read_text())
    for pair in expected["pairs"]:
        a, b = read_graph6(folder / pair["a"]), read_graph6(folder / pair["b"])
        if pair["drop_isolated_nodes_of_b"]:
            b = [graph.without_isolated_nodes() for graph in b]
        distance = mmd.size_distance(*([g.num_nodes for g in side] for side in (a, b)))
        assert mmd.size_mmd(distance) == pytest.approx(pair["num_nodes"], abs=1e-5)
        pair["spectral"] = pair["spectral_clipped"]
        for name, value in four_mmds(a, [graph for graph in b if graph.num_nodes]).items():
            assert value == pytest.approx(pair[name], abs=1e-9, rel=0)
    for name, verdicts in expected["is_lobster"].items():
        assert list(map(is_lobster, read_graph6(folder / name))) == verdicts


def test_a_graph_that_cannot_be_scored_is_an_error():
    with pytest.raises(InputError, match="mine: graph 2 cannot be scored: it has no nodes"):
        descriptors.describe([lattice(2, 2), Graph.from_edges(0, [])], "mine")


def test_grids_among_all_graphs_of_up_to_seven_nodes():
    found = [g for g in map(Graph.from_networkx, nx.graph_atlas_g()) if is_grid(g)]
    assert [(g.num_nodes, g.num_edges) for g in found] == [(4, 4), (6, 7)]


def test_near_grids_are_not_grids():
    grid = lattice(12, 15)
    assert is_grid(grid.subgraph(np.random.default_rng(0).permutation(180)))
    assert not is_grid(Graph.from_edges(181, grid.edges))  # with an isolated node
    swapped = grid.to_networkx()
    nx.double_edge_swap(swapped, seed=0)  # The same degrees
    assert not is_grid(Graph.from_networkx(swapped))


def test_other_validity_tests():
    assert tuple(VALIDITY) == VALIDITY_TESTS
    spider = Graph.from_edges(10, [(max(0, v - 3), v) for v in range(1, 10)])  # Legs of three
    clique, apart = Graph.from_networkx(nx.complete_graph(5)), Graph.from_edges(2, [])
    passed = [
        {name for name, test in VALIDITY.items() if test(graph)}
        for graph in (lobsters()[0], spider, clique, apart)
    ]
    trees = {"tree", "planar", "connected", "acyclic"}
    assert passed == [trees | {"lobster"}, trees, {"connected"}, {"acyclic"}]


def test_valid_unique_and_novel():
    samples = [lattice(2, 3), lattice(3, 3), lattice(3, 4), lattice(4, 3), lattice(1, 5)]
    report = evaluate(samples, {"test": samples}, [lattice(3, 2), lattice(3, 3)], "grid")
    assert [report[name] for name in ("valid", "unique", "novel", "vun")] == [0.8, 0.8, 0.6, 0.2]
    assert evaluate(samples, {"test": samples})["vun"] is None


def test_the_baseline_has_the_training_sizes_and_densities():
    train = [lattice(5, 5), lattice(10, 10)]
    samples = erdos_renyi(train, 200, np.random.default_rng(0))
    for graph in train:
        edges = [s.num_edges for s in samples if s.num_nodes == graph.num_nodes]
        assert np.mean(edges) == pytest.approx(graph.num_edges, rel=0.05)
