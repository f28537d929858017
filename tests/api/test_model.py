"""Training and using a model from Python."""

import io
import logging
import random
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import networkx as nx
import numba
import numpy as np
import pytest
import torch

import graphscribe
from graphscribe import InputError
from graphscribe.runner.hooks import HOOKS, Hook

TINY = {"dataset.node_order": "breadth", "model.hidden_dim": 16, "train.batch_size": 4}
TINY |= {"model.temperature": 1, "model.truncation": 0, "model.link_bias": 0}  # Spares the tuning
TINY |= {"train.num_samples": 0, "device": "cpu"}
CYCLES = [nx.cycle_graph(4 + i % 5) for i in range(20)]


@pytest.fixture(scope="module")
def model():
    return graphscribe.train(CYCLES, steps=60, settings=TINY)


def edges(graphs):
    return [sorted(graph.edges) for graph in graphs]


def test_a_saved_model_samples_and_scores_as_the_command_line_does(model, command):
    model.save("model.pth")
    loaded, mine = graphscribe.load("model.pth"), model.sample(np.int64(9), seed=3)
    command("sample", "model.pth", "-n", 9, "--seed", 3, "-o", "new.g6")
    assert edges(mine) == edges(loaded.sample(9, seed=3)) == edges(graphscribe.read("new.g6"))
    assert edges(model.sample(40)) != edges(model.sample(40))
    theirs = command("score", "model.pth", "new.g6", "--json").json["log_likelihood"]
    assert model.log_likelihood(graphscribe.read("new.g6")) == pytest.approx(theirs)
    assert model.log_likelihood(CYCLES[2]) > model.log_likelihood(nx.complete_graph(6))
    assert repr(loaded) == "<EdgeScan of structure>"
    cold = graphscribe.load("model.pth", settings={"model": {"temperature": 0.5}})
    assert (cold.settings["model.temperature"], cold.settings["train.max_steps"]) == (0.5, 60)


def chain(size, kind):
    """Its class decides its nodes' colour and its arcs' wire."""
    graph = nx.path_graph(size, nx.DiGraph)
    nx.set_node_attributes(graph, {"hot": "red", "cold": "blue"}[kind], "colour")
    nx.set_edge_attributes(graph, len(kind), "wire")
    graph.graph["kind"] = kind
    return graph


def test_labels_keep_their_names_and_steer_the_samples():
    mine = [chain(3 + i % 5, kind) for i in range(15) for kind in ("hot", "cold")]
    names = {"node_label": "colour", "edge_label": "wire", "graph_label": "kind"}
    model = graphscribe.train(mine, steps=60, settings=TINY, **names)
    hot = model.sample(10, seed=0, graph_class="hot", nodes=6, connected=True, acyclic=True)
    for graph in hot:
        assert graph.graph["kind"] == "hot" and len(graph) == 6 and nx.is_tree(graph)
        assert {colour for _, colour in graph.nodes.data("colour")} <= {"red", "blue"}
        assert {wire for *_, wire in graph.edges.data("wire")} <= {3, 4}
    assert graphscribe.evaluate(hot, mine[1::2], bare=True)["labels"]["classes"] == 1
    assert repr(graphscribe.train(hot, steps=1, settings=TINY)) == repr(model)

    mixed = mine[0].copy()
    mixed.nodes[1]["colour"] = "green"
    likely, impossible = model.log_likelihood([mine[0], mixed])
    assert likely > impossible == -np.inf
    with pytest.raises(InputError, match="direction"):
        model.log_likelihood(mine[0].to_undirected())
    for grown in model.sample(5, seed=0, start=mine[1], max_degree=2):
        assert len(grown) > 3 and nx.utils.edges_equal(
            grown.subgraph(range(3)).edges.data(), mine[1].edges.data()
        )
        assert [grown.nodes[node]["colour"] for node in range(3)] == ["blue"] * 3
    odd = model.sample(20, seed=0, require=lambda graph: len(graph) % 2 == 1)
    assert len(odd) == 20 and all(len(graph) % 2 for graph in odd) and odd.rejected > 0
    with pytest.raises(InputError, match="no class 'warm', only"):
        model.sample(graph_class="warm")


def test_one_graph_is_enough():
    model = graphscribe.train(nx.cycle_graph(60), steps=40, settings=TINY)
    assert model.log_likelihood(nx.cycle_graph(60)) > model.log_likelihood(nx.star_graph(59))
    assert len(model.sample(2)) == 2


def test_a_recipe_chooses_another_model_and_a_strangers_file_is_not_overwritten(tmp_path):
    small = {"model.hidden_dim": 16, "model.num_layers": 1, "model.learned_stop": False}
    model = graphscribe.train(CYCLES, steps=2, config="transformer_grid", settings=small)
    assert {len(graph) for graph in model.sample(9)} <= set(range(4, 9))
    seen, unseen_size = model.log_likelihood([CYCLES[0], nx.cycle_graph(3)])
    assert seen > unseen_size == -np.inf
    (tmp_path / "training_graphs.jsonl").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        graphscribe.train(CYCLES, run_dir=tmp_path)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def process_state():
    package, root = logging.getLogger("graphscribe"), logging.getLogger()
    return {
        "random": (random.getstate(), np.random.get_state()[1].tolist()),
        "torch": (torch.get_rng_state().tolist(), torch.get_default_dtype()),
        "logging": [(each.level, each.handlers[:], each.propagate) for each in (package, root)],
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "backend": matplotlib.rcParams._get("backend"),
        "pools": (torch.get_num_threads(), numba.get_num_threads()),
    }


def test_nothing_is_printed_written_or_changed(model, tmp_path, monkeypatch, capfd, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(logging.getLogger(), "handlers", [])  # pytest's would hide a last resort.
    request.addfinalizer(lambda: torch.set_default_dtype(torch.float32))
    torch.set_default_dtype(torch.float64)
    numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)
    before = process_state()
    with torch.no_grad():
        other = graphscribe.train(CYCLES[:2], steps=2, settings=TINY)  # It warns: no dev graphs.
        graphscribe.draw(samples := other.sample(2) + model.sample(2))
        graphscribe.evaluate(samples, CYCLES)
        other.log_likelihood(samples)
    assert process_state() == before
    assert (terminal.getvalue(), *capfd.readouterr()) == ("", "", "")
    assert [path.name for path in tmp_path.iterdir() if "torchinductor" not in path.name] == []
    graphscribe.train(CYCLES[:2], steps=2, settings=TINY, verbose=True)
    assert "warning: no dev graphs" in terminal.getvalue() and "step/s" in terminal.getvalue()


def test_trainings_off_the_main_thread_do_not_disturb_each_other():
    def likelihood(seed):
        return graphscribe.train(CYCLES, steps=5, seed=seed, settings=TINY).log_likelihood(
            CYCLES[0]
        )

    with ThreadPoolExecutor(3) as pool:
        first, other, again = pool.map(likelihood, [1, 2, 1])
    assert first == again != other


def test_ctrl_c_reaches_the_caller_and_the_run_resumes(model, command, monkeypatch):
    class Press(Hook):
        def after_step(self, loss, rate):
            if self.state.updates == 30:
                signal.raise_signal(signal.SIGINT)

    monkeypatch.setitem(HOOKS, "Press", Press)
    with pytest.raises(KeyboardInterrupt):
        graphscribe.train(CYCLES, steps=60, run_dir="run", settings=TINY | {"train.hooks": "Press"})
    with pytest.raises(InputError, match="already holds a run"):
        graphscribe.train(CYCLES[:3], run_dir="run", settings=TINY)
    assert edges(graphscribe.read("run/training_graphs.jsonl")) == edges(CYCLES)
    again = TINY | {"train.auto_resume": True}
    resumed = graphscribe.train(CYCLES, steps=60, run_dir=Path("run"), settings=again)
    assert resumed.log_likelihood(CYCLES[0]) == model.log_likelihood(CYCLES[0])
    further = ["run_dir=run", "train.auto_resume=true", "train.max_steps=61", "--json"]
    done = command("train", "-c", "run/config.yaml", *further)
    assert done.json["steps"] == 61 and "has changed" not in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"minutes": 0}, "^train.max_minutes must be above 0"),
        ({"steps": 2.5}, "whole number"),
        ({"settings": {"train.learning_rate": 1}}, "^unknown key .*did you mean train.lr"),
        ({"settings": ["train.lr=1"]}, "settings must be a dict"),
        ({"settings": {"dataset.data_path": "x"}}, "the graphs are given"),
        ({"settings": {"dataset.split": "given"}}, "is for a folder"),
        ({"config": "classifier_grid"}, "does not generate graphs"),
        ({"config": "gran_gird"}, "did you mean gran_grid"),
        ({"node_label": "colour"}, "graph 1: no node attribute 'colour'"),
        ({"run_dir": 3}, "run_dir must be a path"),
    ],
)
def test_bad_requests_to_train(arguments, message):
    with pytest.raises(InputError, match=message):
        graphscribe.train(CYCLES, **arguments)


def test_bad_requests_to_a_model(model, tmp_path):
    for call, message in [
        (lambda: model.sample(0), "count must be at least 1"),
        (lambda: model.sample(seed=-1), "seed must be at least 0"),
        (lambda: model.sample(start=CYCLES), "one graph to grow, not 20"),
        (lambda: model.sample(require="tre"), "did you mean tree"),
        (lambda: model.sample(graph_class=1), "trained without classes"),
        (lambda: model.save(tmp_path), "is a folder"),
        (lambda: graphscribe.load(tmp_path / "absent"), "no such run folder or snapshot"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
