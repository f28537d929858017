import pickle
from dataclasses import fields, replace
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.utils import packed
from graphscribe.utils.graph import Graph, LabelNames, lattice
from graphscribe.utils.packed import PackedGraphs
from tests.helpers import graphs

LABELS = [[0, 1], [-3, 200], [40_000], [2**40, -(2**62)], ["1", "", "é ="], ["long " * 9]]


@st.composite
def rich_graphs(draw):
    """Each field is absent, numbers or text, whatever the other graphs have."""
    plain, rng = draw(graphs(0, 5)), np.random.default_rng(draw(st.integers(0, 99)))

    def labels(count):
        return draw(st.none() | st.sampled_from(LABELS).map(lambda x: rng.choice(x, count)))

    n, edges, label = plain.num_nodes, plain.edges, labels(1)
    graph = Graph.from_edges(
        *(n, edges, labels(n), None if label is None else label.item(), labels(len(edges))),
        directed=draw(st.booleans()),
        names=LabelNames(draw(st.sampled_from(["label", "atom"]))),
    )
    extras = {"groups": rng.integers(3, size=n), "held_out": rng.random(n) < 0.5}
    return replace(graph, **extras) if draw(st.booleans()) else graph


def plainly(graph):
    values = (getattr(graph, field.name) for field in fields(graph))
    return [(x.dtype.kind, x.tolist()) if isinstance(x, np.ndarray) else x for x in values]


@given(st.lists(rich_graphs(), max_size=7), st.data())
def test_packed_graphs_read_like_their_list(whole, data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "BLOCK", 3)
        part = data.draw(st.slices(len(whole)))
        listed, ours = whole[part], PackedGraphs.of(iter(whole))[part]
    assert list(map(plainly, ours)) == list(map(plainly, listed))
    assert ours == listed and PackedGraphs.of(ours + listed) == listed + ours
    assert ours != [*listed, lattice(1, 2)] and all(graph in ours for graph in listed)
    assert packed.sizes_of(ours) == packed.sizes_of(listed)
    assert all(packed.traits_of(ours, f) == packed.traits_of(listed, f) for f in (any, all))
    for field in ("node_labels", "edge_labels", "label"):
        assert packed.labels_of(ours, field) == packed.labels_of(listed, field)
    test = packed.by_outline(lambda graph: graph.num_nodes % 2 or graph.label in (1, "", 200))
    assert list(map(plainly, packed.passing(test, ours))) == [plainly(g) for g in listed if test(g)]


def test_only_a_test_that_goes_by_outline_is_spared_graphs():
    ours, seen = PackedGraphs.of([lattice(1, 4), lattice(2, 2)] * 5), []
    assert ours != ours[::-1] and lattice(2, 3) not in ours and ours[-1].num_edges == 4
    assert len(packed.passing(lambda graph: graph.num_edges == 3, ours)) == 5
    packed.passing(packed.by_outline(lambda graph: seen.append(graph)), ours)
    assert len(seen) == 1


def test_a_worker_that_is_not_forked_gets_the_same_memory():
    """multiprocessing hands a new process its arguments through this pickler."""
    labelled = replace(lattice(4, 5), node_labels=np.array(["C", "O"] * 10))
    ours = PackedGraphs.of([labelled] * 1000)
    message = ForkingPickler.dumps(ours)
    theirs = pickle.loads(message)
    assert len(message) < 10_000 < len(pickle.dumps(ours)) and theirs[-3:] == [labelled] * 3
    ours._columns["node_labels", "U"].table.array[0] = "N"
    assert theirs[0].node_labels[:2].tolist() == ["N", "O"]
