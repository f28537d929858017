import numpy as np
import pytest
import torch
from hypothesis import given
from torch.nn import functional

from graphscribe.model.classifier.batch import Example
from graphscribe.model.classifier.layers import LAYERS
from graphscribe.utils.graph import Graph, lattice
from tests.helpers import dense, graphs, key, small_model, visits


def small(labels=None, **model):
    settings = {"name": "GraphClassifier", "hidden_dim": 8, "num_heads": 2} | model
    return small_model(settings, [9], **(labels or {}))[1].eval()


def batch_of(model, *graph_list):
    return model.collate(False).batch([Example(graph, 0) for graph in graph_list])


def plain_layer(name, layer, state, adjacency):
    looped = adjacency + torch.eye(len(state))
    if name == "GCN":
        scale = torch.diag(looped.sum(1) ** -0.5)
        return layer.linear(scale @ looped @ scale @ state)
    if name == "GraphSAGE":
        mean = adjacency @ state / adjacency.sum(1, keepdim=True).clamp(min=1)
        return layer.linear(torch.cat([state, mean], 1))
    heads = []
    for head, values in enumerate(layer.linear(state).chunk(2, 1)):
        sending, receiving = layer.scores[:, 0, head]
        scores = functional.leaky_relu((values @ receiving)[:, None] + values @ sending, 0.2)
        heads.append(scores.masked_fill(looped == 0, -torch.inf).softmax(1) @ values)
    return torch.cat(heads, 1)


@pytest.mark.parametrize("name", LAYERS)
@given(graph=graphs())
def test_layers_equal_their_matrix_forms(name, graph):
    model = small(layer=name)
    state = torch.randn(graph.num_nodes, 8, generator=torch.Generator().manual_seed(0))
    expected = plain_layer(name, model.layers[0], state, dense(graph))
    torch.testing.assert_close(model.layers[0](state, batch_of(model, graph)), expected)


@pytest.mark.parametrize("name", LAYERS)
@given(graph=graphs(), other=graphs())
def test_neither_node_order_nor_company_changes_an_answer(name, graph, other):
    model = small(layer=name)
    shuffled = graph.subgraph(np.random.default_rng(0).permutation(graph.num_nodes))
    together = model.logits(batch_of(model, other, shuffled))
    torch.testing.assert_close(together[1:], model.logits(batch_of(model, graph)))


def test_prefixes_are_proper_and_weigh_as_much_as_their_graph():
    grid = lattice(2, 3)
    whole, *cut = small(num_valid_prefixes=50).collate(False).examples(*visits([grid]))
    assert whole == (grid, 1, 1)
    assert {key(e.graph) for e in cut} == {key(grid.subgraph(np.arange(n))) for n in range(1, 6)}
    assert {e.target for e in cut} == {0} and sum(e.weight for e in cut) == pytest.approx(1)


def test_the_completeness_loss_is_binary_cross_entropy():
    model = small()
    [batch] = model.collate(True)(visits([lattice(2, 3), lattice(1, 1), lattice(3, 3)]))
    expected = functional.binary_cross_entropy_with_logits(
        model.logits(batch)[:, 1], batch.targets.float()
    )
    assert model(batch).means()["loss"] == pytest.approx(expected.item())


def test_top_1_and_top_5_error():
    model = small({"classes": range(7)}, task="graph_label")
    batch = model.collate(False).batch([Example(lattice(1, 2), target) for target in (0, 4, 5, 6)])
    means = model.loss(-torch.arange(7.0).expand(4, 7), batch).means()
    assert [means[name] for name in ("acc", "top1_error", "top5_error")] == [0.25, 0.75, 0.5]


def test_node_labels_count_and_unknown_ones_are_alike():
    model = small({"node_labels": [-3, 70]})
    labelled = [Graph.from_edges(2, [(0, 1)], np.array([x, x])) for x in (-3, 70, 5, 6)]
    logits = model.logits(batch_of(model, *labelled))[:, 1].tolist()
    assert len(set(logits)) == 3 and logits[2] == logits[3]
