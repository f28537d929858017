from pathlib import Path

import networkx as nx
import pytest
import yaml

from graphscribe.config.errors import InputError
from graphscribe.dataset.sources import load_graphs
from graphscribe.utils.formats.reader import read_graphs
from tests.format_samples import FILES


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for size in range(3, 9):
        graph = nx.path_graph(size, nx.DiGraph)
        nx.set_node_attributes(graph, {node: "ab"[node % 2] for node in graph}, "kind")
        nx.write_graphml(graph, folder / f"{size}.graphml")
    return folder


def test_inspect(command, folder):
    plain = command("inspect", "mine", "--json").json
    assert [plain[key] for key in ("graphs", "nodes", "edges", "arcs")] == [6, 33, 27, 27]
    assert (plain["node_labels"], plain["ignored_attributes"]["node"]) == (None, ["kind"])
    assert "--node-label kind" in command("inspect", "mine").out
    found = command("inspect", "mine/[34].*", "--node-label=kind", "--undirected", "--json").json
    assert found["node_labels"] == {"name": "kind", "counts": {"a": 4, "b": 3}}
    assert not found["directed"]
    command("inspect", "mine/3.graphml", "mine/4.graphml").assert_error("glob in quotes")


def test_convert_and_draw(command, folder):
    assert command("convert", "mine", "out", "--to", "tu", "--node-label", "kind").status == 0
    lossy = command("convert", "out", "a.g6", "--json")
    assert "node labels, direction" in lossy.json["notes"][0] and "warning" in lossy.err
    assert command("draw", "out", "-o", "a.svg", "-n", 2, "--json").json["graphs"] == 2
    assert "<svg" in Path("a.svg").read_text()
    command("convert", "a.g6", "a.g6").assert_error("would be overwritten")
    command("convert", "a.g6", "a.gml").assert_error("a.gml", ".jsonl")


def test_the_dataset_command_keeps_labels(command, folder):
    words = ["dataset.name=mine", "dataset.data_path=mine", "dataset.node_label=kind"]
    assert command("dataset", "-o", "split", *words, "--json").json["train"] == 4
    assert read_graphs(Path("split/test.jsonl"))[0].node_labels.tolist()[:2] == ["a", "b"]
    command("dataset", "-o", "split", "--to", "csv", *words).assert_error("would be overwritten")


def test_a_run_finds_its_glob_from_elsewhere(command, folder, tiny, monkeypatch):
    words = ["--node-label", "kind", "--undirected", "run_dir=run", "train.max_steps=1"]
    assert command("train", "-c", tiny, "dataset.data_path=mine/*.graphml", *words).status == 0
    stored = yaml.safe_load(Path("run/config.yaml").read_text())["dataset"]
    assert (stored["node_label"], stored["directed"]) == ("kind", False)
    monkeypatch.chdir(folder)
    assert len(load_graphs("small", Path(stored["data_path"]))) == 6
    assert command("sample", "../run", "-n", 3, "-o", "../new.csv.gz").status == 0
    assert len(command("score", "../run", "../new.csv.gz", "--json").json["log_likelihood"]) == 3


def test_a_name_picks_its_file_from_the_data_folder(tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "roads.net").write_bytes(FILES["a.net"])
    (data / "other.g6").write_bytes(FILES["a.g6"])
    assert len(load_graphs("roads", data)) == 1
    with pytest.raises(InputError, match="no data set 'raods'"):
        load_graphs("raods", data)
