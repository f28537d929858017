"""EdgeScan from the command line, on labelled graphs and on one large graph."""

import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import torch

from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.formats.writer import write_graphs
from graphscribe.utils.graph import Graph, LabelNames, lattice
from graphscribe.utils.metrics.misfit import LargeMisfit, Misfit
from tests.helpers import random_graph

QUICK = ["device=cpu", "train.num_samples=0", "model.hidden_dim=32", "test.is_vis=false"]
QUICK += ["dataset.node_order=breadth", "run_dir=run", "test.num_test_gen=5"]
NAMES = LabelNames("role", "flow", "shape")


def hub(spokes, shape):
    """Arcs leave a source's hub, and enter a sink's."""
    arcs = [(0, i)[:: 1 if shape == "source" else -1] for i in range(1, spokes + 1)]
    labels = np.array(["hub"] + ["=leaf é"] * spokes)
    return Graph.from_edges(spokes + 1, arcs, labels, shape, [shape] * spokes, True, NAMES)


def test_labels_direction_and_classes_are_learned_and_can_be_steered(command):
    write_graphs(
        Path("hubs.csv"), [hub(3 + i % 5, s) for i in range(20) for s in ("source", "sink")]
    )
    assert (
        "node_labels"
        in command(
            "train", "hubs.csv", "train.max_steps=200", "train.batch_size=14", *QUICK, "--json"
        ).json["test"]["labels"]
    )

    def sample(*flags):
        said = command("sample", "run", "-n", 40, "-o", "new.graphml", *flags, "--json").json
        return said, read_graphs(Path("new.graphml"))

    def is_hub(graph, shape):
        wanted, same = hub(graph.num_nodes - 1, shape).to_networkx(), lambda a, b: a == b
        return graph.label == shape and nx.is_isomorphic(graph.to_networkx(), wanted, same, same)

    for shape in "source", "sink":
        assert np.mean([is_hub(graph, shape) for graph in sample("--class", shape)[1]]) > 0.85
    said, graphs = sample("--nodes", 12, "--max-degree", 4, "--connected", "--acyclic")
    assert said["forced"] == 40 and {(g.num_nodes, g.degrees.max() <= 4) for g in graphs} == {
        (12, True)
    }
    write_graphs(Path("start.jsonl"), [hub(2, "sink")])
    Path("mine.py").write_text("def odd(graph): return len(graph) % 2 == 1")
    said, graphs = sample("--from", "start.jsonl", "--class", "sink", "--require", "mine.py:odd")
    assert said["rejected"] > 0 and all(graph.num_nodes % 2 for graph in graphs)
    assert all(is_hub(graph.subgraph(np.arange(3)), "sink") for graph in graphs)
    words = ["sample", "run", "-n", 1, "-o", "other.csv", "-l", "ERROR"]
    command(*words, "--class", "Sink").assert_error("no class 'Sink'", "source")
    command(*words, "--from", "hubs.csv").assert_error("hubs.csv", "one graph to grow")
    assert not Path("other.csv").exists()

    write_graphs(
        Path("pairs.csv"), [replace(hub(2, "sink"), node_labels=np.array(["hub"] * 3))] * 5
    )
    words = ["train.pretrained=run", "train.max_steps=1", "train.lr=1e-9", *QUICK, "run_dir=tuned"]
    assert command("train", "pairs.csv", *words).status == 0
    before, after = (
        torch.load(f"{run}/model_last.pth")["labels"]["vocabulary"] for run in ("run", "tuned")
    )
    assert all(before[key] == after[key] for key in ("node_labels", "edge_labels", "link_types"))


def test_one_graph_is_validated_on_held_out_nodes_and_compared_with_its_samples(command):
    nx.write_edgelist(nx.connected_caveman_graph(15, 4), "caves.edges", data=False)
    done = command("train", "caves.edges", "train.max_steps=120", *QUICK, "--json")
    ours, _, random = (row.get("distances") for row in done.json["test"]["network"]["rows"])
    assert done.json["best_loss"] is not None and "not validated" not in done.err
    assert ours["clustering"] < random["clustering"] / 2
    assert "configuration model" in command("test", "run").out
    records = map(json.loads, Path("run/metrics.jsonl").read_text().splitlines())
    steps = [record["step"] for record in records if record["split"] == "val"]
    assert steps == [32, 40, 48, 56, 64, 80, 96, 112, 120]


def test_the_misfits_see_wrong_labels_directed_cycles_and_wrong_structure():
    path = [(i, i + 1) for i in range(5)]
    labels = np.array([0, 1] * 3)
    acyclic, cyclic = (
        Graph.from_edges(6, [*path, arc], labels, directed=True) for arc in [(0, 5), (5, 0)]
    )
    misfit = Misfit([acyclic] * 3, [])
    assert misfit([acyclic]) == 0 < misfit([replace(acyclic, node_labels=labels * 0)]) < 1
    assert misfit([cyclic]) >= 1
    large, random = (
        LargeMisfit([lattice(20, 20), lattice(40, 40)]),
        random_graph(400, 0.01, np.random.default_rng(0)),
    )
    assert large([lattice(40, 40)]) == 0 < large([lattice(15, 25)]) < 0.2 < large([random])
