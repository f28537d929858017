"""The random families, ego graphs, and the published splits."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from graphscribe.config import schema
from graphscribe.config.errors import InputError
from graphscribe.config.loader import make_config
from graphscribe.dataset.random_families import RANDOM_FAMILIES, tree
from graphscribe.dataset.sources import load_dataset, load_graphs
from graphscribe.dataset.splits import load_split
from graphscribe.utils.communities import communities
from graphscribe.utils.formats.graph6 import read_graph6, write_graph6
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.report import compare
from graphscribe.utils.metrics.validity import VALIDITY, is_sbm
from tests.helpers import key


def dataset(**keys):
    return make_config(
        {"dataset": {k: str(v) if k == "data_path" else v for k, v in keys.items()}}
    ).dataset


@pytest.mark.parametrize("name", RANDOM_FAMILIES)
def test_a_family_follows_its_seed(name):
    few, more, other = (
        list(map(key, load_dataset(dataset(name=name, num_graphs=count, data_seed=seed))))
        for count, seed in ((3, 0), (5, 0), (3, 1))
    )
    assert few == more[:3] != other and len(set(more)) == 5
    assert name in schema.DRAWN_DATA_SETS


@pytest.mark.parametrize(("name", "least"), [("planar", 1), ("tree", 1), ("sbm", 0.8)])
def test_a_family_passes_its_own_test_only(name, least):
    found = RANDOM_FAMILIES[name].graphs(50)
    assert np.mean(list(map(VALIDITY[name], found))) >= least
    assert not any(map(VALIDITY["tree" if name == "sbm" else "sbm"], found))


def test_trees_are_uniform():
    rng = np.random.default_rng(0)
    _, counts = np.unique([str(key(tree(rng, 4))) for _ in range(1600)], return_counts=True)
    assert len(counts) == 16 and counts.min() > 65


@pytest.mark.parametrize("name", ["planar", "sbm", "tree"])
def test_our_families_are_like_the_published_ones(shared, name):
    split = load_split(dataset(split="given", data_path=shared / "data/benchmarks" / name))
    assert list(map(len, split)) == [128, 32, 40]
    ours = Described("ours", RANDOM_FAMILIES[name].graphs(128))
    figures = compare([ours], [Described("theirs", split.train)])["rows"][0]["figures"]
    assert min(figures[name]["p_value"] for name in ("degree", "orbit", "spectral")) > 0.01


def test_sbm_verdicts_agree_with_graph_tools(shared):
    theirs = {
        "benchmarks/sbm/test.g6": "1011111111110001111111111111111111011101",
        "samples/digress_sbm.g6": "1101000101110111100010100111110000011001",
    }
    ours = [is_sbm(graph) for name in theirs for graph in read_graph6(shared / "data" / name)]
    assert sum(a == (b == "1") for a, b in zip(ours, "".join(theirs.values()), strict=True)) >= 72


def test_planted_blocks_are_recovered_in_any_node_order():
    planted = Graph.from_networkx(nx.random_partition_graph([20, 40, 30], 0.4, 0.005, seed=0))
    order = np.random.default_rng(0).permutation(90)
    truth = np.repeat(range(3), [20, 40, 30])[order]
    found = communities(planted.subgraph(order))
    assert len(set(zip(found, truth, strict=True))) == len(set(found)) == 3
    assert communities(Graph.from_edges(3, [])).tolist() == [0, 0, 0]


def test_a_split_without_val_holds_out_training_graphs(tmp_path):
    write_graph6(tmp_path / "train.g6", [lattice(1, n) for n in range(1, 21)])
    write_graph6(tmp_path / "test.g6", [lattice(2, 2)])
    train, dev, _ = load_split(dataset(split="given", data_path=tmp_path))
    assert len(dev) == 2 and sorted(g.num_nodes for g in train + dev) == list(range(1, 21))
    with pytest.raises(InputError, match=r"add dataset\.split=given"):
        load_graphs("planar", tmp_path)


def test_a_users_file_comes_before_a_family_of_its_name(tmp_path):
    write_graph6(tmp_path / "tree.g6", [lattice(1, 3)])
    assert len(load_graphs("tree", tmp_path)) == 1


def test_ego_graphs_equal_networkxs(tmp_path):
    network, path = nx.barabasi_albert_graph(60, 2, seed=0), tmp_path / "net.edges"
    nx.write_edgelist(network, path, data=False)
    keys = {"name": "ego", "data_path": path, "ego_radius": 2}
    found = load_dataset(dataset(**keys, ego_nodes=[12, 25]))
    every = (nx.ego_graph(network, node, 2) for node in network)
    expected = [Graph.from_networkx(graph) for graph in every if 12 <= len(graph) <= 25]
    known = GraphSet(expected)
    assert 0 < len(found) == len(expected) < 60 and all(graph in known for graph in found)
    with pytest.raises(InputError, match="no ego graph of radius 2 has 70 to 80 nodes"):
        load_dataset(dataset(**keys, ego_nodes=[70, 80]))


def test_citeseer_gives_graphrnns_757_ego_graphs(shared):
    found = load_dataset(dataset(name="ego", data_path=shared / "data/networks/citeseer.edges"))
    assert len(found) == 757


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("# from to\n1 2\n\n2\t3 0.5\r\n3,3\n", (3, 2)),
        ('"a";"b"\nb;a\n', (2, 1)),
        ("source,target\n1,2\n", (2, 1)),
        ("1 2\nsum total\n", "line 2: .* stands among numbered nodes"),
        ("1 2\n3\n", "line 2: expected two node names"),
        ("% nothing\n", "holds no edges"),
    ],
)
def test_edge_lists(tmp_path, text, outcome):
    (path := tmp_path / "a.edges").write_text(text)
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=outcome):
            read_graphs(path)
    else:
        assert [(g.num_nodes, g.num_edges) for g in read_graphs(path)] == [outcome]


def test_the_dataset_command_writes_a_split_that_loads(command):
    words = ["dataset", "-o", "trees", "dataset.name=tree", "dataset.num_graphs=10"]
    assert command(*words, "--json").json["train"] == 7
    written = load_split(dataset(split="given", data_path=Path("trees")))
    assert list(map(key, written.test)) == list(
        map(key, load_split(dataset(name="tree", num_graphs=10)).test)
    )
    command(*words).assert_error("train.g6", "would be overwritten")
