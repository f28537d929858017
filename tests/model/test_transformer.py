import math
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.config.loader import make_config
from graphscribe.model.transformer import attention
from graphscribe.model.transformer.attention import Cache
from graphscribe.model.transformer.batch import columns_of_slots, pack
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.graph import Graph
from tests.helpers import all_graphs, dense, graphs, key, random_graph, small_model, visits

VARIANTS = [
    {},
    {"self_loop": False},
    {"attention": "neighbours"},
    {"attention": "neighbours", "self_loop": False, "relative_rows": False},
    {"relative_rows": False, "context_window": 2},
    {"context_window": 2, "learned_stop": False},
]


def small(sizes, **model):
    shape = {"hidden_dim": 8, "num_heads": 2, "num_layers": 2, "num_mix_component": 3}
    settings = {"name": "RowTransformer", "max_num_nodes": max(sizes)} | shape | model
    return small_model(settings, sizes)[1].eval()


def probability(model, graph):
    return math.exp(model.log_likelihood(graph) + model.size_log_likelihood(graph))


def test_the_defaults():
    model = make_config({"model": {"name": "RowTransformer"}}).model
    keys = ("num_layers", "hidden_dim", "feedforward_dim", "dropout", "num_mix_component")
    assert [model[name] for name in keys] == [7, 64, 64, 0.4, 20]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_probabilities_sum_to_one_and_samples_follow_them(variant):
    model, draws = small([2, 4, 4], **variant), 6000
    expected = {key(g): probability(model, g) for n in range(1, 5) for g in all_graphs(n)}
    assert sum(expected.values()) == pytest.approx(1, abs=1e-5)
    counts = Counter(map(key, model.sample(draws, np.random.default_rng(0))))
    for matrix, chance in expected.items():
        spread = math.sqrt(draws * chance * (1 - chance))
        assert abs(counts[matrix] - draws * chance) <= 4.5 * spread + (chance > 0)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
@torch.no_grad()
def test_the_cache_gives_the_logits_of_whole_graphs(variant, device):
    model, rng = small([11], **variant).to(device), np.random.default_rng(0)
    batch = to_device(pack(model.plan, [random_graph(11, p, rng) for p in (0.2, 0.6)]), device)
    rows = torch.zeros(22, model.slots, dtype=torch.bool, device=device)
    rows[batch.later, batch.slots] = True
    columns, _ = columns_of_slots(model.plan, torch.arange(11, device=device))
    caches = [Cache() for _ in model.layers]
    states = [model.next_states(rows[node::11], columns[node], caches) for node in range(11)]
    cached = model.logits(torch.stack(states, 1).flatten(0, 1))
    torch.testing.assert_close(cached, model.logits(model.states(batch)), atol=1e-5, rtol=1e-4)


def test_dropping_finished_graphs_changes_no_sample(monkeypatch):
    model = small([3, 9, 20, 30], learned_stop=False, attention="neighbours")
    dropping = model.sample(12, np.random.default_rng(0))
    monkeypatch.setattr("graphscribe.model.transformer.sampler.KEEP_SHARE", 0)
    assert list(map(key, dropping)) == list(map(key, model.sample(12, np.random.default_rng(0))))


@given(st.lists(graphs(), min_size=1, max_size=3), st.booleans(), st.booleans())
def test_attention_equals_a_masked_softmax(graph_list, masked, self_loop):
    batch = pack(small([9]).plan, graph_list)
    q, k, v = torch.randn(3, len(batch.last), 2, 4, generator=torch.Generator().manual_seed(0))
    blocks = [dense(g) if masked else torch.ones(g.num_nodes, g.num_nodes) for g in graph_list]
    visible = torch.block_diag(*blocks).tril(-1) + self_loop * torch.eye(len(q)) > 0
    scores = (torch.einsum("ihw,jhw->hij", q, k) / 2).masked_fill(~visible, -math.inf)
    expected = torch.einsum("hij,jhw->ihw", scores.softmax(2).nan_to_num(), v)
    pattern = attention.to_neighbours if masked else attention.to_all_earlier
    torch.testing.assert_close(pattern(batch, self_loop)(q, k, v), expected)


@pytest.mark.parametrize("variant", VARIANTS[:4], ids=str)
def test_the_loss_is_the_likelihood_and_has_finite_gradients(variant):
    rng, model = np.random.default_rng(0), small([9], **variant)
    graph_list = [random_graph(n, 0.4, rng) for n in (9, 1, 5)]
    [batch] = model.collate(True)(visits(graph_list))
    loss = model(batch)
    assert loss.total.item() == pytest.approx(-sum(map(model.log_likelihood, graph_list)), rel=1e-5)
    assert loss.weight == 15
    loss.total.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_without_a_limit_a_row_is_as_long_as_the_largest_graph():
    model = small([6], max_num_nodes=None, learned_stop=False)
    assert model.log_likelihood(Graph.from_edges(6, [(0, 5)])) > -math.inf
    assert model.log_likelihood(Graph.from_edges(7, [(0, 6)])) == -math.inf
