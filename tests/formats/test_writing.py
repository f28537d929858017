import csv
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.options import SUFFIXES, WRITABLE
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.formats.writer import WRITERS, write_graphs
from graphscribe.utils.graph import Graph, LabelNames, lattice
from graphscribe.utils.molecules import from_smiles, to_smiles

TEXTS = ["=1+1", "'=x", "-a", "@", "'", "-3", "007", 'a "b", c;d', "<&>", "é 名", "x\ny", "#", "NA"]
LABELS = st.sampled_from([[0], [-1, 7, 2**60 // 8], TEXTS, ["0", "x"]])
NAMES = st.sampled_from(["label", "class", "atom", "Kind, é", "type", "weight", "smiles"])


@st.composite
def data_sets(draw):
    rng, directed = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.booleans())
    pools = [draw(st.none() | LABELS) for _ in range(3)]
    names = LabelNames(*(draw(NAMES) if pool else "label" for pool in pools))
    found = []
    for n in draw(st.lists(st.integers(1, 6), min_size=1, max_size=3)):
        edges = rng.integers(n, size=(rng.choice([0, n, 3 * n]), 2))
        sizes = zip(pools, (n, len(edges), 1), strict=True)
        nodes, links, label = (pool and rng.choice(pool, size) for pool, size in sizes)
        label = None if label is None else label.item()
        found.append(Graph.from_edges(n, edges, nodes, label, links, directed, names))
    return found


def content(graph):
    """Labels are the same if their text is."""
    nodes, labels = graph.node_labels, graph.link_labels
    links = zip(
        graph.links.tolist(), graph.links[:, 0] * 0 if labels is None else labels, strict=True
    )
    return (
        (graph.num_nodes, graph.traits, graph.names, str(graph.label)),
        None if nodes is None else list(map(str, nodes)),
        sorted((*link, str(label)) for link, label in links),
    )


def labelled():
    names = LabelNames("kind", "tie", "family")
    return Graph.from_edges(3, [(1, 0)], np.array(["=A1", "+b", "-1"]), "@c", [5], True, names)


def test_every_writer_is_offered():
    assert tuple(WRITERS) == WRITABLE


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv", ".graphml", ".npz", ".tu", ".g6"])
@settings(max_examples=25)
@given(graphs=data_sets(), zipped=st.booleans())
def test_writers_round_trip(tmp_path_factory, suffix, graphs, zipped):
    path = tmp_path_factory.getbasetemp() / f"round trip{suffix}{'.gz' * zipped}"
    notes = write_graphs(path, iter(graphs))
    assert bool(notes) == (suffix == ".g6" and any(graphs[0].traits))
    if suffix == ".g6":
        graphs = [Graph(graph.indptr, graph.indices) for graph in graphs]
    assert list(map(content, read_graphs(path))) == list(map(content, graphs))
    assert suffix == ".tu" or path.read_bytes().startswith(b"\x1f\x8b") == zipped


@given(st.lists(st.sampled_from(["C", "N(C)", "O", "C=C", "c1ccccc1", "[NH2+]"]), min_size=1))
def test_smiles_round_trip(tmp_path_factory, parts):
    path, graph = tmp_path_factory.getbasetemp() / "a.smi", from_smiles("C".join(parts))
    assert write_graphs(path, [graph]) == []
    [found] = read_graphs(path)
    assert (to_smiles(found), found.names) == (to_smiles(graph), graph.names)


def test_invalid_molecules_are_left_out_and_counted(tmp_path):
    good = from_smiles("CC(C)C")
    bad = replace(good, node_labels=np.array(list("COCC")))
    [note] = write_graphs(tmp_path / "a.smi", [good, bad, good])
    assert "1 of 3" in note and (tmp_path / "a.smi").read_text() == "CC(C)C\n" * 2
    with pytest.raises(InputError, match="labelled with elements"):
        write_graphs(tmp_path / "a.smi", [lattice(2, 2)])


def test_other_programs_read_what_is_written(tmp_path):
    for suffix in ("graphml", "jsonl", "npz", "csv"):
        write_graphs(tmp_path / f"a.{suffix}", [labelled()])
    line = json.loads((tmp_path / "a.jsonl").read_text())
    for graph in nx.read_graphml(tmp_path / "a.graphml"), nx.node_link_graph(line, edges="edges"):
        assert [kind for _, kind in graph.nodes(data="kind")] == ["=A1", "+b", "-1"]
        assert [tie for *_, tie in graph.edges(data="tie")] == [5]
        assert graph.is_directed() and graph.graph["family"] == "@c"
    assert np.argwhere(np.load(tmp_path / "a.npz")["arr_0"]).tolist() == [[1, 0]]
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[1:] == [
        ["1", "1", "0", "'+b", "'=A1", "5", "'@c", "Directed"],
        ["1", "2", "", "-1", "", "", "'@c", "Directed"],
    ]


def test_a_name_that_the_format_needs_is_changed_with_a_note(tmp_path):
    graph = replace(labelled(), names=LabelNames(node="id"))
    assert "'id_'" in write_graphs(tmp_path / "a.jsonl", [graph])[0]
    assert read_graphs(tmp_path / "a.jsonl")[0].node_labels.tolist() == ["=A1", "+b", "-1"]


@pytest.mark.parametrize("name", [name for name in WRITABLE if name != "smiles"])
def test_a_failure_leaves_what_was_there(tmp_path, name):
    def failing():
        yield lattice(3, 3)
        raise KeyboardInterrupt

    write_graphs(path := tmp_path / f"a{SUFFIXES[name][0]}", [lattice(2, 2)])
    with pytest.raises(KeyboardInterrupt):
        write_graphs(path, failing())
    assert list(tmp_path.iterdir()) == [path] and read_graphs(path)[0].num_nodes == 4


def test_writers_refuse(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(InputError, match="a folder of its own"):
        write_graphs(tmp_path, [labelled()], "tu")
    with pytest.raises(InputError, match="only one has node labels"):
        write_graphs(tmp_path / "a.csv", [labelled(), lattice(2, 2)])
    for name in ("a.g6", "a.npz"):
        with pytest.raises(InputError, match="too many"):
            write_graphs(tmp_path / name, [Graph.from_edges(200_000, [])])
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
