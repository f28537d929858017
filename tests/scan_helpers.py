from dataclasses import asdict, replace

import numpy as np
import torch
from hypothesis import strategies as st

from graphscribe.model.scan.batch import ScanCollate
from graphscribe.model.scan.features import LIMIT, tables
from graphscribe.model.scan.state import ALL_KINDS, Rules
from graphscribe.model.scan.vocabulary import Vocabulary
from graphscribe.utils.graph import Graph
from tests.helpers import small_model
from tests.plain_scan import PlainWalk

RULES = st.tuples(
    st.integers(1, 5), *[st.booleans()] * 3, st.integers(1, 20), st.booleans(), st.integers(0, 2)
).map(lambda values: Rules(*values))


def small_scan(order="breadth", scale=0.3, like=(), **settings):
    """With random weights, and the labels of the graphs in `like`. Any jumps come at once."""
    settings = {"name": "EdgeScan", "hidden_dim": 16, "dropout": 0, "max_num_nodes": 5} | settings
    labels = {"vocabulary": asdict(Vocabulary.of(like))} if like else {}
    model = small_model(settings, [4], {"node_order": order}, **labels)[1]
    model.walker = replace(model.walker, rules=model.walker.rules._replace(patience=0))
    with torch.no_grad():
        model.network.embedding *= scale  # A question sums many rows.
        model.network.summary *= scale
        model.network.readout *= (4 / len(model.network.weight)) ** 1.5
        model.network.readout[:, -1] = 0.4
    model.after_update(1)
    return model.eval()


def dressed(graph, traits, rng):
    """With random labels, directions and class."""
    links = rng.permuted(np.repeat(graph.edges, rng.choice([1, 1, 2], graph.num_edges), 0), axis=1)
    nodes = rng.choice(["C", "N", "O", "é"], graph.num_nodes, p=[0.6, 0.2, 0.1, 0.1])
    edges = rng.choice([7, 8, 9], len(links))
    label = str(rng.choice(["a", "b"]))
    return Graph.from_edges(graph.num_nodes, links, nodes, label, edges, True).keeping(traits)


def assert_walks_agree(graph, rules, vocabulary=None):
    groups = np.random.default_rng(0).integers(3, size=graph.num_nodes)
    collate = ScanCollate.of(rules, vocabulary=vocabulary)
    plain = PlainWalk(graph, rules, groups, vocabulary=vocabulary)
    batch, (of_question, of_node) = (
        collate.replay(replace(graph, groups=groups)),
        tables(collate.rules),
    )

    def rows_of(coding, table, values):
        return [coding.rows[i, values[each.name] + LIMIT] for i, each in enumerate(table)]

    assert [ALL_KINDS[kind] for kind in batch.kinds] == [each[0] for each in plain.questions]
    for i, (kind, answer, values, nodes) in enumerate(plain.questions):
        found = batch.features[i] - ALL_KINDS.index(kind) * collate.question.size
        wrong = np.flatnonzero(found != rows_of(collate.question, of_question, values))
        assert not len(wrong), (i, kind, [of_question[at].name for at in wrong])
        assert (batch.answers[i], list(batch.states[i] // 3 - 1)) == (answer, nodes)
    expected = [rows_of(collate.summary, of_node, values) for values in plain.summaries]
    assert batch.summaries[1:].tolist() == expected
    parents = [plain.parent[v] + 1 if plain.parent[v] < v else 0 for v in range(graph.num_nodes)]
    assert batch.sources[1:].tolist() == [list(pair) for pair in enumerate(parents)]
