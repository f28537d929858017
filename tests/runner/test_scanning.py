"""EdgeScan from the command line, and the settings that it chooses itself."""

import signal
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch
import yaml

from graphscribe.config.loader import make_config
from graphscribe.dataset.random_families import tree
from graphscribe.model.scan.sampler import Sharpness
from graphscribe.model.scan.tuning import tune
from graphscribe.runner import trials
from graphscribe.runner.run_folder import RunFolder
from graphscribe.runner.signals import Interrupted
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.graph import Graph, disjoint_union
from graphscribe.utils.metrics.validity import is_tree
from tests.helpers import assert_identical, random_graph

SMALL = ["device=cpu", "train.num_samples=0", "model.hidden_dim=32", "test.is_vis=false"]


def trees(count=40):
    return [tree(np.random.default_rng(i), 10 + i % 5) for i in range(count)]


def test_a_file_alone_gives_a_model_a_report_and_pictures(command):
    write_graph6(Path("my trees.g6"), trees())
    words = ["train.max_steps=200", "train.batch_size=16", "test.num_vis=2", "train.num_samples=1"]
    done = command("train", "my trees.g6", *words, "--json")
    run, report = Path(done.json["run_dir"]), done.json["test"]
    config = yaml.safe_load((run / "config.yaml").read_text())
    assert f"chosen from the data: dataset.node_order={config['dataset']['node_order']}" in done.err
    assert done.err.count("misfit in trials") == 2 and done.err.count("no GPU") <= 2
    assert None not in [config["model"][name] for name in ("window", "closing", "scan_from")]
    assert np.mean([is_tree(graph) for graph in read_graphs(run / "test/samples.g6")]) > 0.9
    assert report["mmd"]["degree"] < 0.01 and report["valid"] is None
    assert (run / "test/comparison.png").exists() and list(run.glob("samples/*.png"))
    named = f"temperature {report['temperature']:g}, truncation {report['truncation']:g}"
    assert all(named in (run / f"test/report.{end}").read_text() for end in ("md", "html", "tex"))

    again = command("test", run, "model.truncation=0.2", "test.is_vis=false", "--json").json
    assert (again["truncation"], again["temperature"]) == (0.2, report["temperature"])
    one, many = (
        command("score", run, "my trees.g6", "--orders", n, "--json").json["log_likelihood"]
        for n in (1, 8)
    )
    assert (np.array(many) >= one).all() and sum(one) + 10 < sum(many) < 0


@pytest.mark.parametrize("kind", ["pieces", "edgeless", "dense", "one node"])
def test_disconnected_edgeless_and_dense_graphs_are_learned(command, kind):
    rng, triangle = np.random.default_rng(0), Graph.from_networkx(nx.cycle_graph(3))
    draw = {
        "pieces": lambda: disjoint_union([triangle] * 3 + [Graph.from_edges(2, [])]),
        "edgeless": lambda: Graph.from_edges(rng.integers(5, 9), []),
        "dense": lambda: random_graph(14, 0.9, rng),
        "one node": lambda: Graph.from_edges(1, []),
    }[kind]
    write_graph6(Path("data.g6"), real := [draw() for _ in range(30)])
    words = ["dataset.node_order=breadth", "train.max_steps=150", "train.batch_size=4", *SMALL]
    assert command("train", "data.g6", "run_dir=run", *words).status == 0
    samples = read_graphs(Path("run/test/samples.g6"))
    for count in lambda g: g.num_nodes, lambda g: g.num_edges, lambda g: len(g.components()):
        assert np.median([*map(count, samples)]) == pytest.approx(
            np.mean([*map(count, real)]), 0.25
        )


def test_a_resumed_run_keeps_its_choices_and_test_finds_it(command, monkeypatch):
    write_graph6(Path("trees.g6"), trees())
    Path("open.yaml").write_text(
        "dataset: {name: t, data_path: trees.g6}\nmodel: {name: EdgeScan}\n"
        "train: {max_steps: 4, lr_schedule: epochs}"
    )
    monkeypatch.setattr(trials, "TRIALS", trials.TRIALS[:2])
    train = ["train", "-c", "open.yaml", *SMALL, "train.auto_resume=true"]
    assert "trying 2 node orders" in command(*train, "run_dir=exp/EdgeScan/a").err
    command(*train, "run_dir=b", "train.max_steps=3")
    assert "trying" not in command(*train, "run_dir=b").err
    assert_identical(RunFolder(Path("exp/EdgeScan/a")), RunFolder(Path("b")))
    found = command("-c", "open.yaml", "--test", *SMALL, "--json")
    assert "EdgeScan/a" in found.json["model"] and "trained with" not in found.err


def test_trials_count_towards_the_minutes(command, monkeypatch):
    write_graph6(Path("trees.g6"), trees(2))
    monkeypatch.setattr(trials, "TRIALS", trials.TRIALS[:1])
    done = command("train", "trees.g6", "train.max_minutes=0.02", "run_dir=run", *SMALL, "--json")
    first = yaml.safe_load(Path("run/metrics.jsonl").read_text().splitlines()[0])
    assert first["seconds"] >= 0.27 * 1.2 and done.json["seconds"] >= 1.2
    assert "no report" in done.err


def test_tuning_truncates_unless_it_hurts_and_matches_the_density():
    def draw(sharpness):  # 10,000 edges at a bias of 0, and 10,120 at the right one
        edges = round(10_000 + 1000 * sharpness.link_bias)
        return [SimpleNamespace(num_nodes=1000, num_edges=edges, sharpness=sharpness)]

    def misfit(samples):
        temperature, truncation, bias = samples[0].sharpness
        of_truncation = {0.0: 0.1, 0.001: 0.099, 0.004: 0.102}.get(truncation, 0.5)
        return of_truncation + abs(bias - 0.12) + abs(temperature - wanted)

    misfit.edges_per_node = 10.12
    for wanted in 1.0, 0.9:
        assert tune(draw, misfit, dict.fromkeys(Sharpness._fields)) == (wanted, 0.004, 0.12)
    assert tune(draw, misfit, Sharpness(2.0, 0.3, -1.0)._asdict()) == (2, 0.3, -1)


def test_both_snapshots_keep_what_tuning_chose(build):
    runner = build("run", model="scan")
    runner.tune = lambda updates: Sharpness(0.5, 0.25, 0.125)
    folder = runner.train()
    for path in folder.best, folder.last:
        assert torch.load(path)["model"]["sharpness"].tolist() == [0.5, 0.25, 0.125]


def test_five_minutes_is_the_length_unless_another_is_given():
    def length(*words):
        train = make_config({"model": {"name": "EdgeScan"}}, words).train
        return train.max_minutes, train.max_steps, train.max_epoch

    assert length() == (5, None, None)
    assert length("train.max_steps=9") == (None, 9, None)
    assert length("train.max_epoch=2", "train.max_minutes=1") == (1, None, 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a file or folder"),
        (["absent.g6"], "absent.g6: no such file"),
        (["*.gml"], "none matches"),
        (["tiny.yaml"], "put -c before it"),
        (["small.g6", "model.hidden_dim=20"], "multiple of 16"),
        (["small.g6", "dataset.node_order=all"], "EdgeScan takes one"),
        (["small.g6", "train.chunk_sizes=[1]"], "needs train.batch_size"),
        (["small.g6", "runner=GranRunner"], "needs ScanRunner"),
        (["-c", "tiny.yaml", "dataset.node_order=auto"], "auto is for EdgeScan"),
    ],
)
def test_bad_requests_get_one_message(command, tiny, words, message):
    command("train", *words).assert_error(message)


def test_open_settings_follow_a_snapshot_in_sampling_scoring_and_fine_tuning(command, build):
    run = build("run", "dataset.node_order=groups", "model.window=1", model="scan").train().path
    left_open = ["dataset.node_order=auto", "model.window=null", "model.closing=null"]
    results = []
    for words in [], left_open:
        command("sample", run, "-n", 20, "-o", "new.g6", *words)
        scores = command("score", run, "new.g6", "--orders", 2, "--json", *words).json
        results.append((Path("new.g6").read_text(), scores))
    assert results[0] == results[1]
    config = build("next", *left_open, f"train.pretrained={run}", model="scan").config
    assert (config.dataset.node_order, config.model.window) == ("groups", 1)


def test_data_with_a_config_keeps_its_split_and_its_validity_test(command, tiny_of):
    Path("mine.py").write_text("def never(graph):\n    return False\n")
    text = tiny_of("scan").read_text().replace("name: small,", "split: ordered, train_ratio: 0.5,")
    Path("own.yaml").write_text(text.replace("num_vis: 2", "validity: 'mine.py:never'"))
    report = command("train", "small.g6", "-c", "own.yaml", "--json").json["test"]
    assert (report["valid"], report["split"], report["num_reference"]) == (0, "ordered", 10)


def test_a_signal_in_the_last_validation_stops_before_tuning_and_resuming_finishes(build):
    runner = build("run", "train.max_epoch=1", model="scan")
    validate = runner.validate
    runner.validate = lambda: signal.raise_signal(signal.SIGTERM) or validate()
    with pytest.raises(Interrupted, match="before tuning"):
        runner.train()
    resumed = build("run", "train.max_epoch=1", "train.auto_resume=true", model="scan").train()
    assert resumed.marker()["finished"]
    assert_identical(resumed, build("whole", "train.max_epoch=1", model="scan").train())
