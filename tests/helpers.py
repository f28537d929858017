import itertools
import json

import numpy as np
import torch
from hypothesis import strategies as st

from graphscribe.config.loader import make_config
from graphscribe.model.registry import MODELS
from graphscribe.utils.batching import Visit
from graphscribe.utils.graph import Graph


@st.composite
def graphs(draw, min_nodes=1, max_nodes=9):
    """Any density, with neighbours stored in any order."""
    n = draw(st.integers(min_nodes, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    return random_graph(n, draw(st.sampled_from([0, 0.15, 0.3, 0.5, 0.8, 1])), rng)


def random_graph(n, density, rng):
    pairs = [pair for pair in itertools.combinations(range(n), 2) if rng.random() < density]
    return Graph.from_edges(n, rng.permutation(pairs))


def all_graphs(n):
    pairs = list(itertools.combinations(range(n), 2))
    for bits in itertools.product([0, 1], repeat=len(pairs)):
        yield Graph.from_edges(n, list(itertools.compress(pairs, bits)))


def key(graph):
    """Equal for equal adjacency matrices."""
    return graph.num_nodes, tuple(sorted(map(tuple, graph.edges.tolist())))


def dense(graph):
    return torch.from_numpy(graph.to_sparse().toarray()).float()


def from_dense(matrix):
    return Graph.from_edges(len(matrix), np.argwhere(np.asarray(matrix)))


def visits(graph_list):
    return [Visit([graph], np.random.default_rng(i)) for i, graph in enumerate(graph_list)]


def small_gran(sizes=(4,), dataset=None, **model):
    """A config and its model, with weights large enough for the outputs to vary."""
    defaults = {
        "hidden_dim": 8,
        "attention_dim": 5,
        "num_GNN_layers": 2,
        "num_mix_component": 3,
        "max_num_nodes": max(sizes),
    }
    return small_model(defaults | model, sizes, {"is_sample_subgraph": False} | (dataset or {}))


def small_model(model, sizes, dataset=None, **labels):
    config = make_config({"model": model, "dataset": dataset or {}})
    network = MODELS[config.model.name](config, sizes, **labels)
    generator = torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.35, generator=generator)
    return config, network


def gradients(model, loss):
    return torch.autograd.grad(loss, list(model.parameters()))


def weights(folder):
    return torch.load(folder.last, weights_only=True)["model"]


def entries(folder, split):
    lines = map(json.loads, (folder.path / "metrics.jsonl").read_text().splitlines())
    return [line for line in lines if line["split"] == split]


def assert_identical(a, b):
    torch.testing.assert_close(weights(a), weights(b), atol=0, rtol=0)


# The model section of a tiny config, for every model. Those that have dropout use it.
TINY_MODELS = {
    "gran": {
        "hidden_dim": 16,
        "attention_dim": 16,
        "num_GNN_layers": 2,
        "num_mix_component": 2,
        "max_num_nodes": 30,
    },
    "transformer": {
        "name": "RowTransformer",
        "hidden_dim": 16,
        "num_layers": 2,
        "num_mix_component": 2,
        "max_num_nodes": 30,
    },
    "scan": {"name": "EdgeScan", "hidden_dim": 16, "max_num_nodes": 30, "dropout": 0.2},
    "classifier": {"name": "GraphClassifier", "hidden_dim": 16, "layer": "GAT", "dropout": 0.3},
}
