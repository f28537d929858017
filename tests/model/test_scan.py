"""EdgeScan's walk, network and sampler."""

import itertools
import math
import time
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chisquare

from graphscribe.config.model_keys import FEATURE_GROUPS
from graphscribe.dataset.random_families import planar
from graphscribe.model.scan import network, recurrence, sampler
from graphscribe.model.scan.batch import ScanCollate
from graphscribe.model.scan.features import QUESTION, SUMMARY
from graphscribe.model.scan.fitting import common_buckets
from graphscribe.model.scan.state import KINDS, Rules
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.graph import Graph, lattice
from tests.helpers import all_graphs, gradients, graphs, key, random_graph
from tests.scan_helpers import RULES, assert_walks_agree, small_scan

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


@given(graphs(max_nodes=16), RULES)
def test_the_compiled_walk_equals_the_plain_one(graph, rules):
    assert_walks_agree(graph, rules)


@pytest.mark.parametrize("closing", [True, False])
def test_the_walks_agree_past_their_limits_on_hubs_and_long_searches(closing):
    shapes = [nx.wheel_graph(90), nx.cycle_graph(200), nx.barabasi_albert_graph(170, 2, seed=0)]
    for graph in [*map(Graph.from_networkx, shapes), planar(np.random.default_rng(0), 30)]:
        assert_walks_agree(graph, Rules(3, closing, False, closing, 100))
    assert_walks_agree(Graph.from_networkx(shapes[2]), Rules(2, closing, False, closing, 100, True))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"window": 1, "scan_from": "newest", "num_layers": 2},
        {"window": 1, "closing": False, "hidden_dim": 80},
        {"window": 1, "far_links": "jump"},
        {"order": "groups", "num_layers": 0},
    ],
    ids=str,
)
def test_probabilities_up_to_four_nodes_and_beyond_sum_to_one_and_match_the_sampler(settings):
    model, chances = small_scan(**settings), Counter()
    grouped = model.walker.rules.grouped
    for graph in (graph for n in range(1, 5) for graph in all_graphs(n)):
        for starts in itertools.product(range(1 + grouped), repeat=graph.num_nodes - 1):
            with_groups = replace(graph, groups=np.cumsum([0, *starts]))
            chances[key(graph)] += math.exp(model.log_likelihood(with_groups))
    chances["beyond"] = chance_of_a_fifth_node(model)
    assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
    assert 0.01 < chances["beyond"] < 0.95

    count = 6000
    samples = model.sample(count, np.random.default_rng(0))
    seen = Counter(key(graph) if graph.num_nodes < 5 else "beyond" for graph in samples)
    assert set(seen) <= set(chances)
    pairs = np.array([(seen[each], count * chance) for each, chance in chances.items()])
    rare = pairs[:, 1] < 5
    pairs = np.vstack([pairs[~rare], pairs[rare].sum(0, keepdims=True)[: rare.any() + 0]])
    assert chisquare(pairs[:, 0], pairs[:, 1] * count / pairs[:, 1].sum()).pvalue > 1e-3


@torch.no_grad()
def chance_of_a_fifth_node(model):
    """Over every way to begin: four nodes, their groups, and which of them are left open."""
    rules, total = model.walker.rules, 0.0
    for graph in all_graphs(4):
        for links in itertools.product(range(1 + rules.closing), repeat=4):
            edges = [*graph.edges.tolist(), *([node, 4] for node in range(4) if links[node])]
            for starts in itertools.product(range(1 + rules.grouped), repeat=3):
                longer = replace(Graph.from_edges(5, edges), groups=np.cumsum([0, *starts, 0]))
                batch = model.walker.replay(longer)
                margins = model.active(batch.tensors())[1].numpy() * (2 * batch.answers - 1)
                new = batch.states[:, 0] // 3
                total += expit(margins[(new < 4) | (new == 4) & (batch.kinds == 0)]).prod()
    return total


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("width", [16, 80])
def test_the_kernels_give_the_loss_and_gradients_of_torch(device, width, monkeypatch):
    model, rng = (
        small_scan(hidden_dim=width, num_layers=2, scale=0.1).train(),
        np.random.default_rng(0),
    )
    batch = model.walker.batch([random_graph(n, 0.3, rng) for n in (1, 20, 9)]).tensors()
    loss, logits = model.network(batch)
    fast = gradients(model, 0.5 * loss)
    for module in network, recurrence:
        monkeypatch.setattr(module, "compiled_for", lambda tensor: False)
    plain_loss, plain_logits = model.to(device).network(to_device(batch, device))
    close = {"rtol": 1e-3, "atol": 1e-3, "check_device": False}
    torch.testing.assert_close((loss, logits), (plain_loss, plain_logits), **close)
    for a, b in zip(fast, gradients(model, 0.5 * plain_loss), strict=True):
        assert (a - b.cpu()).abs().max() < 1e-4 * b.abs().max().item()


def test_a_state_is_a_running_mean_along_the_order_and_along_the_parents():
    inputs = torch.randn(4, 8, generator=torch.Generator().manual_seed(0))
    sources = torch.tensor([[-1, -1], [0, 0], [1, 0], [2, 1]], dtype=torch.int32)
    expected = [inputs[0, 4:]]
    for row, (previous, parent) in zip(inputs[1:], sources[1:], strict=True):
        earlier = torch.cat([expected[previous][:2], expected[parent][2:]])
        expected.append(torch.lerp(earlier, row[4:], row[:4].sigmoid()))
    for recur in recurrence.recur, recurrence.plain:
        torch.testing.assert_close(recur(inputs, sources), torch.stack(expected))


@given(st.lists(graphs(), min_size=1, max_size=4))
def test_company_in_a_batch_changes_no_likelihood(company):
    model = small_scan()
    loss = model(model.walker.batch(company).tensors())
    assert loss.weight == len(company)
    assert -loss.total.item() == pytest.approx(sum(map(model.log_likelihood, company)), rel=1e-4)


def test_a_graph_far_wider_than_the_window_has_a_finite_likelihood():
    graph = random_graph(150, 0.05, np.random.default_rng(0))
    assert -math.inf < small_scan(window=1).log_likelihood(graph) < 0


def test_questions_grow_linearly_with_a_grid():
    collate = ScanCollate.of(Rules(2, True, False, True, 100))
    small, large = (len(collate.replay(lattice(side, side)).answers) for side in (20, 200))
    assert large < 110 * small


def test_samples_depend_on_the_seed_but_not_on_threads_or_pauses(monkeypatch):
    model = small_scan(max_num_nodes=30, closing=False)
    model.average.readout[:, -1] += 3  # Large and dense, so that the edges outgrow their array

    def draw(seed):
        return list(map(key, model.sample(40, np.random.default_rng(seed))))

    expected = draw(0)
    assert max(len(edges) for _, edges in expected) > sampler.FIRST_EDGES * 30
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(sampler, "FIRST_EDGES", 40)
    assert draw(0) == expected != draw(1)


def test_a_deadline_ends_a_sample_that_would_take_hours():
    model = small_scan(max_num_nodes=100_000, closing=False)
    model.average.readout[:, -1] += 50
    [graph] = model.sample(1, np.random.default_rng(0), time.monotonic())
    assert 10 < graph.num_nodes < 1000


def test_truncation_and_temperature_act_on_each_answer():
    def single_nodes(**settings):
        model = small_scan(closing=False, **settings)
        model.average.readout[:] = 0
        model.average.readout[:, -1] = math.log(4)  # Each answer is yes with probability 0.8.
        return np.mean([g.num_nodes == 1 for g in model.sample(3000, np.random.default_rng(0))])

    assert single_nodes(truncation=0.19) == pytest.approx(0.2, abs=0.025)
    assert single_nodes(truncation=0.21) == 0
    assert single_nodes(temperature=2) == pytest.approx(1 / 3, abs=0.025)


def test_the_link_bias_leaves_first_links_alone():
    model = small_scan(closing=False, link_bias=-20.0)
    model.average.readout[:] = 0
    model.average.readout[:, -1] = 2
    samples = model.sample(200, np.random.default_rng(0))
    assert all(nx.is_forest(graph.to_networkx()) for graph in samples)
    assert max(graph.num_edges for graph in samples) == 4


def test_rare_values_share_the_last_common_bucket():
    rules, stars = (
        Rules(2, True, False, True, 50),
        [Graph.from_networkx(nx.star_graph(n)) for n in (4, 9)],
    )
    limits = common_buckets(ScanCollate.of(rules), [stars[0]] * 39 + [stars[1]])
    degree = [each.name for each in QUESTION].index("degree")

    def degrees_seen(collate):
        batch = collate.replay(stars[1])
        return len(set(batch.features[batch.kinds == KINDS.index("first_link"), degree]))

    # Degrees 0 to 8 occur, and those from 5 on are the four largest of forty graphs.
    assert (
        degrees_seen(ScanCollate.of(rules)),
        degrees_seen(ScanCollate.of(rules, (), limits)),
    ) == (9, 6)


def test_every_feature_group_can_be_left_out():
    assert {each.group for each in (*QUESTION, *SUMMARY)} == set(FEATURE_GROUPS)
    batch = small_scan(without=list(FEATURE_GROUPS)).walker.replay(lattice(3, 4))
    assert len(np.unique(batch.features, axis=0)) == len(set(batch.kinds))
    assert len(np.unique(batch.summaries, axis=0)) == 1
