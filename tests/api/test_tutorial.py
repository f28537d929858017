"""The docs' own code, with a few steps in place of each minute of training."""

import re
import shlex
from pathlib import Path

import networkx as nx
import pytest

import graphscribe

DOCS = Path(__file__).resolve().parents[2] / "docs"
BRIEF = {"dataset.node_order": "breadth", "model.hidden_dim": 16, "train.batch_size": 16}
BRIEF |= {"model.temperature": 1, "model.truncation": 0.01, "model.link_bias": 0}
BRIEF |= {"train.num_samples": 0, "test.num_test_gen": 4, "test.num_vis": 1}


@pytest.fixture
def follow(command):
    def follow(page, steps):
        words = " ".join(f"{key}={value}" for key, value in BRIEF.items())
        text = (DOCS / page).read_text("utf-8")
        text = text.replace("train.max_minutes=1\n", f"train.max_steps=20 {words}\n")
        text = text.replace("minutes=1)", f"steps={steps}, settings={BRIEF})")
        names = {}
        for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
            assert "minutes" not in code
            if language == "python":
                exec(code, names)
                continue
            for program, *arguments in map(shlex.split, code.splitlines()):
                done = command(*arguments)
                assert (program, done.status) == ("graphscribe", 0), done.err
        return names

    return follow


def test_the_tutorial(follow):
    names = follow("tutorial.md", steps=100)
    [shown] = re.findall(r"```csv\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL)
    assert Path("offices.csv").read_text().startswith(shown)
    assert all(Path(name).exists() for name in ("run/test/report.html", "new.png", "both.png"))
    for name, count in ("new.csv", 100), ("new.graphml", 100), ("rings.graphml", 10):
        graphs = graphscribe.read(name)
        assert len(graphs) == count
        whole = nx.disjoint_union_all(graphs)
        assert {cable for *_, cable in whole.edges.data("cable")} == {"fibre", "copper"}
        assert {"switch", "pc"} <= {role for _, role in whole.nodes.data("role")}
    assert {(graph.graph["layout"], len(graph)) for graph in graphs} == {("ring", 20)}
    assert names["report"]["valid"] > 0 and all(map(names["is_wired_right"], names["usable"]))


def test_the_references_example(follow):
    assert len(follow("python.md", steps=10)["new"]) == 100 and Path("new.png").exists()
