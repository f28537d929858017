import json

import networkx as nx
import numpy as np
from hypothesis import given

from graphscribe.config.schema import NODE_ORDERS
from graphscribe.dataset.orders import order, ordered
from graphscribe.utils.graph import Graph, lattice
from tests.helpers import graphs, key


def stored_order_networkx(graph):
    """A DiGraph can keep each node's own neighbour order."""
    return nx.DiGraph({v: graph.neighbours(v).tolist() for v in range(graph.num_nodes)})


def test_golden_orders(shared):
    for case in json.loads((shared / "reference/data/node_orders.json").read_text()):
        rows = case["neighbours"]
        graph = Graph(np.cumsum([0, *map(len, rows)]), np.concatenate(rows))
        assert {name: order(graph, name).tolist() for name in case["orders"]} == case["orders"]


@given(graphs(max_nodes=14))
def test_searches_equal_networkx(graph):
    plain = stored_order_networkx(graph)
    components = sorted(nx.weakly_connected_components(plain), key=len, reverse=True)
    hubs = [max(sorted(nodes), key=plain.degree) for nodes in components]
    assert order(graph, "BFS").tolist() == [v for h in hubs for v in nx.bfs_tree(plain, h)]
    assert order(graph, "DFS").tolist() == [
        v for h in hubs for v in nx.dfs_preorder_nodes(plain, h)
    ]

    def by_degree(nodes):
        return sorted(nodes, key=lambda v: (plain.degree[v], v))

    expected = []
    for root in by_degree(plain):
        if root not in expected:
            expected += nx.bfs_tree(plain, root, sort_neighbors=by_degree)
    assert order(graph, "cuthill_mckee").tolist() == expected


@given(graphs())
def test_every_order_is_a_permutation(graph):
    for name in {name for names in NODE_ORDERS.values() for name in names}:
        assert sorted(order(graph, name, np.random.default_rng(0))) == list(range(graph.num_nodes))


def test_cuthill_mckee_sweeps_a_grid_either_way_with_short_edges():
    rng = np.random.default_rng(0)
    sweeps = [ordered(lattice(5, 30), "cuthill_mckee", rng)[0] for _ in range(20)]
    assert len(set(map(key, sweeps))) == 2
    assert max(np.ptp(graph.edges, axis=1).max() for graph in sweeps) == 6
