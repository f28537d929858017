"""EdgeScan on long graphs: jumps, segments and held-out nodes."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from graphscribe.config.loader import make_config
from graphscribe.dataset.orders import ordered
from graphscribe.model.scan import batch as batches
from graphscribe.model.scan.batch import ScanCollate
from graphscribe.model.scan.fitting import fit_scan
from graphscribe.model.scan.state import Rules
from graphscribe.utils.graph import Graph, lattice
from tests.helpers import random_graph
from tests.scan_helpers import small_scan


def attached(nodes):
    return ordered(Graph.from_networkx(nx.barabasi_albert_graph(nodes, 2, seed=0)), "breadth")[0]


def test_with_jumps_questions_grow_near_linearly_though_links_are_far():
    def growth(jumps):
        collate = ScanCollate.of(Rules(8, True, False, True, 100, jumps, patience=4))
        small, large = (len(collate.replay(attached(n)).answers) for n in (400, 4000))
        return large / small

    assert growth(jumps=True) < 16 and growth(jumps=False) > 50


def test_jumps_are_chosen_for_long_graphs_with_far_links():
    config = make_config({"model": {"name": "EdgeScan"}, "dataset": {"node_order": "breadth"}})
    assert fit_scan(config, [attached(3000)])["far_links"] == "jump"
    for graph in attached(300), *ordered(lattice(50, 60), "breadth"):
        assert fit_scan(config, [graph])["far_links"] == "scan"


class Turn:
    def __init__(self, turn):
        self.integers = lambda count: turn


@torch.no_grad()
def test_the_segments_of_a_graph_add_up_to_the_whole(monkeypatch):
    model, graph = small_scan(), random_graph(50, 0.08, np.random.default_rng(0))
    collate = replace(model.walker, segment=12)

    def summed():
        losses = [model(collate.visit(graph, Turn(turn)).tensors()) for turn in range(5)]
        return [sum(float(loss[part]) for loss in losses) for part in (0, 1)]

    whole = [-model.log_likelihood(graph), 1]
    assert summed() == pytest.approx(whole, rel=0.01)
    monkeypatch.setattr(batches, "HISTORY", 50)
    assert summed() == pytest.approx(whole, rel=1e-5)


def test_a_segments_size_does_not_depend_on_the_graphs():
    collate = replace(ScanCollate.of(Rules(2, True, False, True, 100)), segment=300)
    short, long = (collate.visit(lattice(rows, 10), Turn(rows // 30 - 1)) for rows in (90, 3000))
    assert len(long.answers) <= 1.01 * len(short.answers)
    assert len(long.sources) <= 1.01 * len(short.sources) < 450


@torch.no_grad()
def test_held_out_nodes_have_no_part_in_the_training_loss():
    model, graph = small_scan(), random_graph(30, 0.2, np.random.default_rng(0))
    marked = replace(graph, held_out=np.arange(30) % 5 == 2)
    train, dev = (model.collate(training).visit(marked, None) for training in (True, False))
    held = set(np.flatnonzero(marked.held_out))
    asked = [[{new, it - 1} & held for new, it, _ in part.states // 3] for part in (train, dev)]
    assert not any(asked[0]) and all(asked[1]) and asked[1]
    total = model(train.tensors()).total + model(dev.tensors()).total
    assert float(total) == pytest.approx(-model.log_likelihood(graph), rel=1e-5)
