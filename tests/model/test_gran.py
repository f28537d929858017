import math
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.plain_gran import PlainGran
from graphscribe.model.gran import model as gran
from graphscribe.runner import trained
from graphscribe.utils.batching import Visit, add_losses
from graphscribe.utils.graph import Graph, lattice
from tests.helpers import (
    all_graphs,
    dense,
    from_dense,
    gradients,
    graphs,
    key,
    random_graph,
    small_gran,
    visits,
)

FAST = {"context_window": 2, "relative_rows": True, "learned_stop": True}
VARIANTS = [
    {},
    {"block_size": 2},
    {"block_size": 3, "sample_stride": 2},
    {"block_size": 5, "sample_stride": 5},
    {"context_window": 1, "block_size": 2, "sample_stride": 2},
    {"learned_stop": True, "block_size": 3, "sample_stride": 2},
    {"learned_stop": True, "block_size": 2, "sample_stride": 2, "relative_rows": True},
    FAST,
]


@st.composite
def architectures(draw):
    block = draw(st.integers(1, 3))
    return {
        "block_size": block,
        "sample_stride": draw(st.integers(1, block)),
        "hidden_dim": draw(st.sampled_from([5, 16])),
        "embedding_dim": draw(st.sampled_from([None, 7])),
        "num_GNN_prop": draw(st.integers(1, 2)),
        "has_attention": draw(st.booleans()),
        "dimension_reduce": draw(st.booleans()),
        "context_window": draw(st.sampled_from([None, 3, 8])),
        "relative_rows": draw(st.booleans()),
        "learned_stop": draw(st.booleans()),
    }


def within_window(graph, model):
    edges = graph.edges
    reach = edges[:, 1] - edges[:, 0] <= (model.plan.window or graph.num_nodes)
    return Graph.from_edges(graph.num_nodes, edges[reach])


def mean_loss(model, chosen):
    loss = add_losses([model(batch) for batch in model.collate(training=True)(chosen)])
    return loss.total / loss.weight


def assert_same_gradients(model, loss, plain, plain_loss):
    names = [name for name, _ in model.named_parameters()]
    expected = torch.autograd.grad(plain_loss, [plain.w[n] for n in names], materialize_grads=True)
    torch.testing.assert_close(gradients(model, loss), expected, atol=1e-7, rtol=1e-5)


@given(architectures(), graphs(max_nodes=7))
def test_likelihood_and_its_gradient_equal_the_plain_version(architecture, graph):
    config, model = small_gran([7], **architecture)
    graph = within_window(graph, model)
    compiled = model.log_likelihood(graph)
    plain = PlainGran(model.double().state_dict(), config.model)
    expected = plain.log_likelihood(dense(graph))
    assert compiled == pytest.approx(expected.item(), rel=2e-3, abs=1e-4)
    loss = mean_loss(model, visits([graph]))
    assert loss.item() * graph.num_nodes == pytest.approx(-expected.item(), abs=1e-7)
    assert_same_gradients(model, loss, plain, -expected / graph.num_nodes)


@settings(max_examples=20)
@given(architectures(), graphs(min_nodes=3, max_nodes=7))
def test_per_pair_loss_equals_the_plain_version(architecture, graph):
    architecture |= {"learned_stop": False, "loss": "per_pair", "edge_weight": 2}
    config, model = small_gran([7], {"node_order": "DFS+BFS"}, **architecture)
    flipped = graph.subgraph(np.arange(graph.num_nodes)[::-1])
    orderings = [within_window(each, model) for each in (graph, flipped)]
    plain = PlainGran(model.double().state_dict(), config.model)
    steps = range(0, graph.num_nodes - config.model.block_size + 1, config.model.sample_stride)
    expected = plain.per_pair_loss(list(map(dense, orderings)), steps)
    loss = mean_loss(model, [Visit(orderings, np.random.default_rng(0))])
    assert loss.item() == pytest.approx(expected.item(), rel=1e-6, abs=1e-7)
    assert_same_gradients(model, loss, plain, expected)


def probabilities(model):
    """Of every graph that the model can draw."""
    sizes = range(1, 5) if model.plan.learned_stop else [4]
    return {key(g): math.exp(model.log_likelihood(g)) for n in sizes for g in all_graphs(n)}


def assert_frequencies(samples, chances):
    counts = Counter(map(key, samples))
    assert all(chances[graph] > 0 for graph in counts)
    observed = np.array([counts[graph] for graph in chances])
    expected = len(samples) * np.array(list(chances.values()))
    common = expected >= 5
    assert common.sum() >= 8  # Or the test could not tell two distributions apart
    gaps = (observed - expected)[common] ** 2 / expected[common]
    assert stats.chi2.sf(gaps.sum(), common.sum()) > 1e-3


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_probabilities_on_four_nodes_sum_to_one_and_match_the_sampler(variant):
    _, model = small_gran([4], **variant)
    chances = probabilities(model)
    assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
    assert_frequencies(model.sample(8000, np.random.default_rng(0)), chances)


def test_the_size_term_completes_the_distribution():
    _, model = small_gran([2, 3, 3, 4], block_size=2)
    chances = {
        key(graph): math.exp(model.log_likelihood(graph) + model.size_log_likelihood(graph))
        for n in range(1, 6)
        for graph in all_graphs(n)
    }
    assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
    assert_frequencies(model.sample(8000, np.random.default_rng(0)), chances)


def test_the_baseline_sampler_draws_from_the_same_distribution():
    config, model = small_gran([4], block_size=2)
    matrices = PlainGran(model.state_dict(), config.model).sample(
        2000, [4], np.random.default_rng(0)
    )
    assert_frequencies(list(map(from_dense, matrices)), probabilities(model))


def test_a_deadline_returns_the_graphs_as_they_stand():
    _, model = small_gran([9], block_size=3, sample_stride=3)
    whole = model.sample(5, np.random.default_rng(0))
    cut = model.sample(5, np.random.default_rng(0), deadline=0)
    assert list(map(key, cut)) == [key(graph.subgraph(np.arange(3))) for graph in whole]


def test_temperature_divides_every_logit():
    _, cooled = small_gran([4], temperature=0.5, **FAST)
    _, doubled = small_gran([4], **FAST)
    for head in (doubled.output_theta, doubled.output_alpha, doubled.output_stop):
        for parameter in head[-1].parameters():
            parameter.data *= 2
    first, second = (m.sample(200, np.random.default_rng(0)) for m in (cooled, doubled))
    assert list(map(key, first)) == list(map(key, second))


def test_sampled_steps_estimate_the_likelihood_without_bias():
    _, model = small_gran([6], {"is_sample_subgraph": True, "num_subgraph_batch": 2})
    graph = lattice(2, 3)
    with torch.no_grad():
        estimate = 6 * mean_loss(model, visits([graph] * 2000)).item()
    assert estimate == pytest.approx(-model.log_likelihood(graph), rel=0.03)


@pytest.mark.parametrize("loss", ["likelihood", "per_pair"])
@pytest.mark.parametrize("passes", [2, 20])
def test_forward_passes_do_not_change_the_gradient(loss, passes):
    found = []
    for count in (1, passes):
        dataset = {"num_fwd_pass": count, "is_sample_subgraph": True, "num_subgraph_batch": 5}
        _, model = small_gran([9], dataset, loss=loss)
        found.append(gradients(model, mean_loss(model, visits([lattice(3, 3), lattice(1, 3)]))))
    torch.testing.assert_close(*found, atol=1e-5, rtol=1e-4)


def test_scoring_in_pieces_changes_nothing(monkeypatch):
    _, model = small_gran([20])
    whole = model.log_likelihood(lattice(4, 5))
    monkeypatch.setattr(gran, "SCORING_NODES", 70)
    assert model.log_likelihood(lattice(4, 5)) == pytest.approx(whole, rel=1e-6)


def test_several_orders_count_each_adjacency_matrix_once():
    _, model = small_gran([4])
    clique = random_graph(4, 1, np.random.default_rng(0))
    assert trained.log_likelihood(model, clique, "all") == pytest.approx(
        model.log_likelihood(clique)
    )
    cycle = lattice(2, 2)
    separate = [trained.log_likelihood(model, cycle, order) for order in ("DFS", "BFS")]
    assert trained.log_likelihood(model, cycle, "DFS+BFS") == pytest.approx(np.logaddexp(*separate))


def test_relative_rows_need_no_size_limit():
    _, model = small_gran([4], max_num_nodes=None, relative_rows=True, context_window=3)
    assert math.isfinite(model.log_likelihood(lattice(200, 2)))


def test_edges_past_the_window_are_reported(caplog):
    _, model = small_gran([9], context_window=2)
    model.review([lattice(3, 3)])
    assert "6 of 12 training edges" in caplog.text
    assert model.log_likelihood(lattice(3, 3)) == -math.inf


@pytest.mark.parametrize("loss", ["likelihood", "per_pair"])
def test_a_block_may_be_larger_than_64_nodes_and_than_the_graph(loss):
    _, model = small_gran([6], block_size=70, sample_stride=70, loss=loss)
    assert mean_loss(model, visits([lattice(2, 3)])).isfinite()
    assert [g.num_nodes for g in model.sample(2, np.random.default_rng(0))] == [6, 6]


@pytest.mark.gpu
@pytest.mark.parametrize("variant", [{}, FAST], ids=str)
def test_the_gpu_agrees_with_the_cpu(variant):
    _, model = small_gran([4], **variant)
    chances = probabilities(model)
    assert probabilities(model.cuda()) == pytest.approx(chances, abs=1e-4)
    assert_frequencies(model.sample(8000, np.random.default_rng(0)), chances)
