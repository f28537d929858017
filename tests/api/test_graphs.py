"""Graphs going in and out of the Python API."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import graphscribe
from graphscribe import InputError
from graphscribe.api.graphs import give, take, take_sets
from graphscribe.utils.formats.options import ReadOptions
from tests.helpers import graphs

NAMES = {"node_label": "colour", "edge_label": "kind", "graph_label": "family"}


def coloured(size, kind=nx.Graph):
    graph = nx.path_graph(size, kind)
    nx.set_node_attributes(graph, {v: ["red", "blue"][v % 2] for v in graph}, "colour")
    nx.set_edge_attributes(graph, {edge: min(edge) for edge in graph.edges}, "kind")
    graph.graph["family"] = "path"
    return graph


def content(graph):
    own = {k: v for k, v in graph.graph.items() if not k.startswith("graphscribe_")}
    return type(graph), dict(graph.nodes.data()), nx.to_dict_of_dicts(graph), own


def through(graphs, **options):
    return [give(graph) for graph in take(graphs, "graphs", ReadOptions(**options))]


def test_importing_loads_nothing_and_reading_does_not_load_torch(tmp_path):
    script = """
import sys, graphscribe
assert {"read", "train", "Model"} <= set(dir(graphscribe)) and "numpy" not in sys.modules
graphscribe.read, graphscribe.write, graphscribe.evaluate
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not hasattr(graphscribe, "absent")


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_labels_need_naming_only_once(tmp_path, kind):
    mine = [coloured(size, kind) for size in (1, 3, 4)]
    assert graphscribe.write(tmp_path / "a.jsonl", mine, **NAMES) == []
    found = [graph.copy() for graph in graphscribe.read(str(tmp_path / "a.jsonl"))]
    nx.set_node_attributes(found[1], 0.5, "weight")
    graphscribe.write(tmp_path / "b.jsonl", iter(found))
    assert list(map(content, graphscribe.read(tmp_path / "b.jsonl"))) == list(map(content, mine))
    [note] = graphscribe.write(tmp_path / "c.g6", found)
    assert "cannot hold node labels" in note
    assert not graphscribe.read(tmp_path / "a.jsonl", node_label="none")[1].nodes[0]
    assert content(mine[1]) == content(coloured(3, kind)) and len(mine[1].graph) == 1


def test_plain_graphs_beside_samples_use_their_names():
    sets = {"real": [coloured(3)], "new": through(coloured(4), **NAMES), "bare": nx.path_graph(2)}
    found = take_sets(sets, ReadOptions())
    assert content(give(found["real"][0])) == content(coloured(3))
    assert not any(found["bare"][0].traits)


def data(edges, **attributes):
    """What PyTorch Geometric's Data looks like from outside."""
    index = torch.tensor(edges, dtype=torch.long).reshape(-1, 2).T
    return SimpleNamespace(edge_index=index, **attributes)


@given(graphs(), st.booleans(), st.booleans())
def test_geometric_data_keeps_its_labels(graph, one_hot, directed):
    expected = nx.empty_graph(graph.num_nodes, nx.DiGraph if directed else nx.Graph)
    expected.add_edges_from((u, v, {"edge_attr": (u + v) % 2}) for u, v in graph.edges.tolist())
    nx.set_node_attributes(expected, {v: v % 3 for v in expected}, "x")
    expected.graph["y"] = 7
    arcs = list(expected.to_directed().edges)
    x, types = torch.arange(len(expected)) % 3, torch.tensor([sum(arc) % 2 for arc in arcs]).long()
    if one_hot:
        x, types = torch.eye(3)[x], torch.eye(2)[types]
    item = data(arcs, x=x, edge_attr=types, y=torch.tensor([7]), num_nodes=len(x))
    [found] = through(item, directed=directed if not arcs else None)
    assert content(found) == content(expected)


def test_a_geometric_data_set_or_batch_is_many_graphs():
    items = [data([(0, 1), (1, 0)]), data([(0, 2)])]

    class InMemory(list):
        edge_index, len = items[0].edge_index, list.__len__

    batch = SimpleNamespace(edge_index=items[0].edge_index, to_data_list=lambda: items)
    for many in InMemory(items), batch, iter([batch]):
        assert [list(graph.edges) for graph in through(many)] == [[(0, 1), (1, 0)], [(0, 2)]]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ([], {}, "graphs: holds no graphs"),
        ("mine.g6", {}, r"not a path; graphscribe\.read"),
        (7, {}, "expected networkx graphs.* found int"),
        ([nx.path_graph(2), np.eye(2)], {}, "graph 2: .* found ndarray"),
        ([nx.path_graph(2), nx.Graph()], {}, "graph 2 has no nodes"),
        (coloured(2), {"node_label": "color"}, "did you mean colour.* add node_label='none'$"),
        (coloured(2), {"directed": "yes"}, "directed must be true or false"),
        (data([(0, 1)], x=torch.rand(2, 3)), {}, 'x is neither one-hot.* node_label="none"'),
        (data([(0, 1)], y=torch.tensor([0.5])), {}, 'y is neither .* graph_label="none"'),
        (data([(0, 1)], y=torch.tensor([0, 1])), {}, "y has 2 rows, not one per graph"),
        (data([(0, 5)], num_nodes=2), {}, "outside 0..1"),
        (data([(0, 10**10)]), {}, "more than the limit"),
        (data([(0, 1)]), {"node_label": "z"}, "graph 1: has no z"),
    ],
)
def test_bad_graphs_get_one_message_and_write_nothing(tmp_path, given, options, message):
    with pytest.raises(InputError, match=message):
        graphscribe.write(tmp_path / "a.jsonl", given, **options)
    assert not list(tmp_path.iterdir())


def test_evaluate_agrees_with_the_command(command):
    sets = {"new": range(3, 9), "real": range(5, 12), "known": range(3, 5)}
    sets = {name: [nx.wheel_graph(n + 1) for n in sizes] for name, sizes in sets.items()}
    for name, each in sets.items():
        graphscribe.write(f"{name}.g6", each)
    words = ["new.g6", "--reference", "real.g6", "--train", "known.g6", "--valid", "planar"]
    theirs = command("evaluate", *words, "--json").json
    new, real, known = sets.values()
    ours = graphscribe.evaluate(new, real, train=known, valid=nx.is_planar, path="report.json")
    assert (ours["mmd"], ours["vun"]) == (theirs["mmd"], pytest.approx(4 / 6))
    assert json.loads(Path("report.json").read_text())["mmd"] == ours["mmd"]
    assert "Erdős-Rényi" in repr(ours)
    for bad, message in ({"valid": "plnar"}, "planar"), ({"path": "a.pdf"}, "html"):
        with pytest.raises(InputError, match=message):
            graphscribe.evaluate(new, real, **bad)


def test_a_picture_shows_in_a_notebook_and_is_written_only_if_asked(command):
    picture = graphscribe.draw([nx.cycle_graph(4)] * 3, most=2)
    png, shown = picture._repr_png_()
    assert png.startswith(b"\x89PNG") and 200 < shown["width"] < 600 and not list(Path().iterdir())
    graphscribe.draw({"Real": nx.path_graph(3), "New": nx.cycle_graph(3)}, "both.svg")
    assert "<svg" in Path("both.svg").read_text()
    with pytest.raises(InputError, match="most must be at least 1"):
        graphscribe.draw(nx.path_graph(3), most=0)
