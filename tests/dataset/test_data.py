import json
import logging
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.config.errors import InputError
from graphscribe.config.loader import make_config
from graphscribe.dataset.families import grids, lobsters
from graphscribe.dataset.loader import Epochs
from graphscribe.dataset.splits import describe_split, load_split, save_split, split_indices
from graphscribe.utils.formats.graph6 import read_graph6, write_graph6
from graphscribe.utils.graph import Traits, lattice
from tests.helpers import key


def dataset(**settings):
    return make_config({"dataset": {k: str(v) for k, v in settings.items()}}).dataset


def test_grids():
    graphs = grids()
    assert [graphs[i].num_nodes for i in (0, 1, 10, 99)] == [100, 110, 110, 361]
    assert graphs[1].neighbours(12).tolist() == [1, 23, 11, 13]  # up, down, left, right


def test_lobsters_do_not_depend_on_networkx():
    assert sum(graph.num_nodes for graph in lobsters()) == 5022
    assert max(graph.degrees.max() for graph in lobsters()) == 3


def test_lobsters_are_the_originals(shared):
    expected = read_graph6(shared / "reference/data/lobster.g6")
    assert [g.indices.tolist() for g in lobsters()] == [g.indices.tolist() for g in expected]


@given(st.integers(3, 300), st.sampled_from(["shuffled", "ordered"]))
def test_splits_are_disjoint_and_complete(count, kind):
    parts = split_indices(count, dataset(split=kind))
    assert sorted(i for part in parts for i in part) == list(range(count))
    assert len(parts[0]) and len(parts[2])


def test_split_sizes_and_defaults():
    def parts(**settings):
        return [part.tolist() for part in split_indices(100, dataset(**settings))]

    assert parts(name="grid") == [list(range(80)), list(range(20)), list(range(80, 100))]
    assert list(map(len, parts(name="mine"))) == [70, 10, 20]
    assert parts(name="mine") == parts(name="mine") != parts(name="mine", split_seed=1)
    assert list(map(len, parts(split="ordered"))) == [72, 8, 20]
    assert parts(split="ordered")[2] == list(range(80, 100))


def test_the_log_counts_leaked_test_graphs(caplog):
    caplog.set_level(logging.INFO)
    describe_split(load_split(dataset(name="grid")), dataset(name="grid"))
    assert "16 of 20 test graphs are isomorphic to a training graph" in caplog.text
    assert "dev graphs from the training set" in caplog.text


def test_a_data_path_that_goes_unused_is_reported(caplog):
    load_split(dataset(name="grid"))
    assert not caplog.text
    load_split(dataset(name="grid", data_path="mistyped/MINE"))
    assert "built-in grid set is used" in caplog.text


def test_given_split_and_saving_it(tmp_path):
    settings = dataset(name="grid", split="given", data_path=tmp_path)
    write_graph6(tmp_path / "train.g6", [lattice(2, 2), lattice(2, 3)])
    write_graph6(tmp_path / "Val.g6", [lattice(2, 4)])
    with pytest.raises(InputError, match=r"needs one test\.g6, found none"):
        load_split(settings)
    write_graph6(tmp_path / "test.g6", [lattice(2, 5)])
    split = load_split(settings)
    assert [[g.num_nodes for g in part] for part in split] == [[4, 6], [8], [10]]
    save_split(split, settings)
    [saved] = pickle.loads((tmp_path / "save_split/grid_dev.p").read_bytes())
    assert tuple(sorted(saved.edges)) == key(lattice(2, 4))[1]


def test_a_given_split_is_read_with_the_options_and_leaks_go_by_traits(tmp_path, caplog):
    for part, colour in ("train", "red"), ("val", "red"), ("test", "blue"):
        nodes = [{"id": i, "colour": colour, "shape": "round"} for i in range(2)]
        graph = {"nodes": nodes, "edges": [{"source": 0, "target": 1}]}
        (tmp_path / f"{part}.jsonl").write_text(json.dumps(graph))
    settings = dataset(split="given", data_path=tmp_path, node_label="colour")
    split = load_split(settings)
    assert [part[0].node_labels[0] for part in split] == ["red", "red", "blue"]
    caplog.set_level(logging.INFO)
    for traits, leaked in (Traits(), 1), (Traits(node_labels=True), 0):
        describe_split(split, settings, traits)
        assert f"{leaked} of 1 test graphs" in caplog.messages[-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "DD"}, r"Download https://\S+/DD.zip and unpack it in nowhere"),
        ({"name": "gird"}, r"did you mean grid\?"),
        ({"name": "grid", "data_path": "mine.g6"}, r"mine.g6: no such file"),
        ({"name": "grid", "train_ratio": 0.001}, r"leaves no training graph out of 100"),
    ],
)
def test_missing_data(settings, message):
    with pytest.raises(InputError, match=message):
        load_split(dataset(**{"data_path": "nowhere"} | settings))


@pytest.mark.parametrize(
    ("name", "counts", "largest"),
    [("DD", [734, 183, 184], 500), ("FIRSTMM_DB", [32, 8, 9], 3529)],
)
def test_real_benchmarks(shared, name, counts, largest):
    split = load_split(dataset(name=name, data_path=shared / "data/tu"))
    assert list(map(len, split)) == counts
    assert max(graph.num_nodes for graph in split.train) <= largest
    assert len({graph.label for graph in split.train}) > 1


def test_each_epoch_visits_every_graph_once_in_a_new_order():
    epochs = Epochs(size=10, batch_size=4, shuffle=True)
    first, second = (list(epochs.batches(epoch)) for epoch in (0, 1))
    assert list(map(len, first)) == [4, 4, 2]
    orders = [[index for batch in epoch for _, index in batch] for epoch in (first, second)]
    assert orders[0] != orders[1]
    assert sorted(orders[0]) == sorted(orders[1]) == list(range(10))
    onward = epochs.onward(epoch=0, batch=2)
    assert [next(onward), next(onward)] == [first[2], second[0]]
