from dataclasses import replace

import networkx as nx
import numpy as np
from hypothesis import given

from benchmarks.zoo_families import ZOO
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.counts import counts
from graphscribe.utils.metrics.misfit import Misfit
from tests.helpers import graphs


def histogram(values, bins):
    return [sum(min(value, bins - 1) == at for value in values) for at in range(bins)]


@given(graphs(max_nodes=12))
def test_counts_equal_those_of_networkx(graph):
    plain, cycles = graph.to_networkx(), []
    for u, v in plain.edges:
        rest = nx.restricted_view(plain, [], [(u, v)])
        cycles.append(nx.shortest_path_length(rest, u, v) + 1 if nx.has_path(rest, u, v) else 0)
    degrees, parts = dict(plain.degree), list(nx.connected_components(plain))
    shared = [len(set(plain[u]) & set(plain[v])) for u, v in plain.edges]
    assert counts(graph).tolist() == [
        len(plain),
        len(plain.edges),
        len(parts),
        sum(not nx.is_bipartite(plain.subgraph(part)) for part in parts),
        sum(degree**2 for degree in degrees.values()),
        sum(2 * degrees[u] * degrees[v] for u, v in plain.edges),
        sum(shared),
        *histogram(degrees.values(), 16),
        *histogram(shared, 5),
        *histogram(cycles, 16),
    ]


def test_misfit_rises_with_one_wrong_edge_with_copying_and_with_other_sizes():
    trees = RANDOM_FAMILIES["tree"]
    real, fresh = trees.graphs(130), trees.graphs(60, seed=1)
    misfit = Misfit(real[:100], real[100:])
    base = misfit(fresh)
    assert base < 0.15
    spoilt = [Graph.from_edges(64, graph.edges[1:]) for graph in fresh[:30]]
    assert misfit([*spoilt, *fresh[30:]]) > base + 0.4
    assert misfit([replace(graph) for graph in real[:60]]) > base + 0.4
    assert misfit([trees.draw(np.random.default_rng(i), 50) for i in range(60)]) > base + 0.4


def test_the_zoos_tests_accept_their_own_graphs_and_none_with_two_edges_more():
    for name, family in ZOO.items():
        for graph in family.graphs(2):
            plain = graph.to_networkx()
            far = max((away := nx.shortest_path_length(plain, 0)), key=away.get)
            plain.add_edges_from([(0, far), (next(iter(plain[0])), far)])
            assert family.valid(graph) and not family.valid(Graph.from_networkx(plain)), name
