"""The `evaluate` command, its reports, and the same scores in `test` and in validation."""

import csv
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.graph import Graph, disjoint_union, lattice
from graphscribe.utils.metrics import descriptors
from tests.helpers import entries

PLANAR = RANDOM_FAMILIES["planar"]
AGAINST = ["--reference", "test.g6", "--train", "train.g6"]


@pytest.fixture
def save(command):
    def save(name, graphs):
        write_graph6(Path(name), graphs)
        return name

    save("train.g6", PLANAR.graphs(30))
    save("test.g6", PLANAR.graphs(16, seed=1))
    save("new.g6", PLANAR.graphs(20, seed=2))
    return save


def test_digress_scores_as_published(command, shared):
    data = shared / "data"
    words = [data / "samples/digress_planar.g6", "--reference", data / "benchmarks/planar/test.g6"]
    report = command("evaluate", *words, "--valid", "planar", "--json").json
    assert report["valid"] == 34 / 40
    assert [round(value, 4) for value in report["mmd"].values()] == [0.0006, 0.0563, 0.0098, 0.0062]


def test_every_distance_has_its_context(command, save):
    report = command("evaluate", "new.g6", *AGAINST, "--distances", "all", "--json").json
    ours, train, random = report["rows"]
    assert [(row["role"], row["count"]) for row in report["rows"]] == [
        (role, 20) for role in ("samples", "train", "baseline")
    ]
    for name in (name for names in report["distances"].values() for name in names):
        for figure in (row["figures"][name] for row in report["rows"]):
            assert (figure["samples"], figure["reference"]) == (20, 16)
            assert figure["spread"] >= 0 and 0 < figure["p_value"] <= 1
    for name in report["mmd"]:
        assert report["mmd"][name] == ours["figures"][name]["value"]
        assert random["figures"][name]["value"] > 2 * train["figures"][name]["value"]
        assert random["figures"][name]["p_value"] == 1 / 200
    [warning] = report["warnings"]
    assert "too few graphs" in warning
    alone = command("evaluate", "new.g6", *AGAINST, "--json").json["rows"][0]["figures"]
    assert alone.items() <= ours["figures"].items()


def test_copying_and_leaking_are_named(command, save):
    rng = np.random.default_rng(0)
    save("copy.g6", [graph.subgraph(rng.permutation(64)) for graph in PLANAR.graphs(30)])
    save("test.g6", PLANAR.graphs(2) + PLANAR.graphs(9, seed=1))
    report = command("evaluate", "copy.g6", "new.g6", *AGAINST, "--json").json
    assert [row["novel"] for row in report["rows"][:2]] == [0, 1]
    copying, leaking, _, counts = report["warnings"]
    assert copying.startswith("30 of the 30 graphs in copy.g6") and "2 of its 11" in leaking
    assert "a count of 20" in counts
    equal = command("evaluate", "copy.g6", "new.g6", *AGAINST, "--count", 20, "--json").json
    assert {row["count"] for row in equal["rows"]} == {20}
    assert equal["rows"][-1]["num_graphs"] == equal["rows"][0]["num_graphs"]
    assert equal["mmd"] == pytest.approx(report["mmd"])


def test_each_descriptor_is_computed_once(command, save, monkeypatch):
    calls, describe = [], descriptors.describe

    def counted(graphs, source, names):
        calls.extend((source, name) for name in names)
        return describe(graphs, source, names)

    monkeypatch.setattr(descriptors, "describe", counted)
    command("evaluate", "new.g6", *AGAINST, "--distances=rbf,gin", "--count=9", "-o", "a.html")
    assert len(calls) == len(set(calls)) == 4 * 5


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_every_format_keeps_a_name_as_text(command, save):
    names = [save(name, PLANAR.graphs(5, seed=3)) for name in ("<b>&.g6", "=a|b_$x$.g6")]
    outputs = [
        word for kind in ("html", "json", "csv", "md", "tex") for word in ("-o", f"r.{kind}")
    ]
    result = command("evaluate", *names, *AGAINST, *outputs)
    assert all(name in result.out for name in names)
    value = json.loads(Path("r.json").read_text())["mmd"]["degree"]

    page = Page(Path("r.html").read_text("utf-8"))
    assert set(names) <= set(page.texts) and not {"b", "script"} & set(page.tags)
    assert page.tags.count("svg") == 12 + 5 + 5
    assert page.links and all(link.startswith("data:") for link in page.links)

    lines = list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert (lines[0]["name"], float(lines[0]["value"])) == ("<b>&.g6", value)
    assert "'=a|b_$x$.g6" in {line["name"] for line in lines}
    markdown, latex = (Path(f"r.{kind}").read_text("utf-8") for kind in ("md", "tex"))
    assert r"| \<b\>\&.g6 | 5 |" in markdown and r"| =a\|b\_\$x\$.g6 | 5 |" in markdown
    assert r"\textless{}b\textgreater{}\&.g6 & $5$" in latex and latex.isascii()
    assert not re.search(r"\de-\d", latex)


def test_a_users_validity_test(command, save):
    Path("my_tests.py").write_text(
        "def small(g): return g.number_of_edges() < 178\n"
        "def pair(g): return False, None\n"
        "def fails(g): return g.colour\n"
    )
    words = ["evaluate", "new.g6", "--reference", "test.g6", "--bare", "--valid"]
    expected = np.mean([graph.num_edges < 178 for graph in PLANAR.graphs(20, seed=2)])
    assert 0 < command(*words, "my_tests.py:small", "--json").json["valid"] == expected < 1
    command(*words, "my_tests.py:pair").assert_error("new.g6, graph 1", "gave a tuple")
    command(*words, "my_tests.py:fails").assert_error("new.g6, graph 1", "AttributeError")
    command(*words, "my_tests.py:smal").assert_error("did you mean small?")
    command(*words, "planer").assert_error("did you mean planar?")


def test_a_snapshot_cannot_run_a_validity_function(command, tiny):
    Path("loud.py").write_text("open('ran', 'w').close()\ndef yes(g): return True\n")
    run = command("-c", tiny, "test.validity=loud.py:yes").out.strip()
    assert command("test", run, "--json").json["valid"] is None and not Path("ran").exists()
    assert command("test", run, "test.validity=loud.py:yes", "--json").json["valid"] == 1


ODD_SETS = {
    "no edges": [Graph.from_edges(n, []) for n in range(1, 10)],
    "one node": [lattice(1, 1)],
    "one graph": [lattice(3, 3)],
    "isolated nodes": [
        disjoint_union([lattice(2, n), Graph.from_edges(3, [])]) for n in range(2, 11)
    ],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ODD_SETS)
def test_odd_sets(command, save, name):
    save("odd.g6", ODD_SETS[name])
    flags = ["--distances", "all", "--valid", "sbm", "--json"]
    same = command("evaluate", "odd.g6", "--reference", "odd.g6", *flags, "-o", "a.html").json
    assert set(same["mmd"].values()) == {0}
    recall = same["rows"][0]["figures"]["gin_recall"]["value"]
    assert recall == (1 if len(ODD_SETS[name]) > 1 else None)
    one_way, other = (
        command("evaluate", a, "--reference", b, *flags).json["mmd"]
        for a, b in (("odd.g6", "test.g6"), ("test.g6", "odd.g6"))
    )
    assert one_way == pytest.approx(other) and min(one_way.values()) > 0


def test_what_cannot_be_scored_gets_a_message(command, save):
    Path("none.g6").write_text("A_\n?\n")
    command("evaluate", "none.g6", *AGAINST).assert_error("none.g6", "graph 2 has no nodes")
    save("dense.g6", [lattice(2, 2), Graph.from_networkx(nx.complete_graph(900))])
    command("evaluate", "dense.g6", *AGAINST).assert_error("dense.g6", "graph 2", "too dense")
    command("evaluate", "new.g6", *AGAINST, "-o", "a.pdf").assert_error("a.pdf", ".html")
    command("evaluate", "new.g6", *AGAINST, "--distances", "rfb").assert_error("did you mean rbf?")


def test_evaluate_does_not_load_torch(save):
    script = "import sys; from graphscribe.runner.cli import main; "
    script += "sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    words = ["evaluate", "new.g6", *AGAINST, "--distances=all", "--bare"]
    assert (
        subprocess.run([sys.executable, "-c", script, *words], capture_output=True).returncode == 0
    )


def test_test_and_validation_score_as_evaluate_does(command, build, tiny):
    runner = build("run", "train.valid_samples=6", "test.validity=connected")
    folder = runner.train()
    assert command("dataset", "-c", tiny, "-o", "split").status == 0
    flags = ["--train", "split/train.g6", "--valid", "connected", "--seed", 1234, "--json"]

    tested = command("test", folder.path, "test.distances=emd", "test.is_vis=true", "--json").json
    words = [folder.path / "test/samples.g6", "--reference", "split/test.g6", "--distances=emd"]
    evaluated = command("evaluate", *words, *flags).json
    for ours, theirs in zip(tested["rows"], evaluated["rows"], strict=True):
        for name, figure in ours["figures"].items():
            assert figure == pytest.approx(theirs["figures"][name])
    assert {path.suffix for path in folder.path.glob("test/report.*")} == {
        ".csv",
        ".md",
        ".tex",
        ".html",
    }

    write_graph6(Path("six.g6"), runner.sample_now(6)[0])
    evaluated = command("evaluate", "six.g6", "--reference", "split/val.g6", *flags).json
    logged = entries(folder, "val")[-1]
    assert (logged["mmd_orbit"], logged["vun"]) == pytest.approx(
        (evaluated["mmd"]["orbit"], evaluated["vun"])
    )
