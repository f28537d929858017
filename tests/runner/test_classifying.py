from pathlib import Path

import numpy as np
import pytest
import torch

from graphscribe.config.loader import load_config
from graphscribe.dataset.splits import Split
from graphscribe.runner.classifier_runner import ClassifierRunner
from graphscribe.runner.run_folder import RunFolder
from graphscribe.utils.graph import Graph
from tests.helpers import entries


@pytest.fixture
def coloured(tmp_path):
    """A TU folder of 60 single edges, whose class (-1, 4 or 9) only a node label tells."""
    folder, classes = tmp_path / "C", [-1, -1, 4, 9] * 15
    folder.mkdir()
    tables = {
        "A": [f"{2 * i + 1}, {2 * i + 2}" for i in range(60)],
        "graph_indicator": np.repeat(range(1, 61), 2),
        "graph_labels": classes,
        "node_labels": np.repeat(classes, 2) + 10,
    }
    for name, rows in tables.items():
        (folder / f"C_{name}.txt").write_text("\n".join(map(str, rows)))
    return ["dataset.name=C", f"dataset.data_path={folder}", "train.max_epoch=20"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_classes_are_learned_from_node_labels(command, coloured, device):
    words = ["-c", "classifier_PROTEINS", *coloured, f"device={device}"]
    run = RunFolder(Path(command(*words).out.strip()))
    assert entries(run, "train")[-1]["acc"] > 0.5
    assert b"train_acc" in next(run.path.glob("events.*")).read_bytes()
    report = command(*words, "--test", "--json").json
    confusion = np.array(report["confusion"])
    assert report["classes"] == ["-1", "4", "9"] and confusion.trace() == confusion.sum() == 12
    assert (report["acc"], report["top1_error"], report["top5_error"]) == (1, 0, 0)
    assert report["majority_acc"] == confusion[0].sum() / 12
    assert (run.path / "test/confusion.png").read_bytes().startswith(b"\x89PNG")


def test_labels_and_classes_go_by_their_text(tiny_of, caplog):
    def edge(label):
        return Graph.from_edges(2, [(0, 1)], np.array([label] * 2), label, ["-"], directed=True)

    settings = ["model.task=graph_label", "model.dropout=0", "train.max_epoch=8"]
    split = Split([edge(x) for x in (7, np.str_("é $"), "7", "b")] * 3, [edge(7), edge("b")], [])
    runner = ClassifierRunner(load_config(tiny_of("classifier"), settings), split=split)
    labels = torch.load(runner.train().last, weights_only=True)["labels"]
    assert labels["classes"] == labels["node_labels"] == ["7", "b", "é $"]
    assert runner.validate()["acc"] == 1
    assert caplog.text.count("small has edge labels and direction, which this GraphClass") == 1


def test_without_the_labels_it_can_only_guess(command, coloured):
    run = command("-c", "classifier_PROTEINS", *coloured, "model.use_node_labels=false").out.strip()
    assert command("test", run, "--json").json["balanced_acc"] == pytest.approx(1 / 3)


def test_completeness_is_scored_on_balanced_classes(command):
    run = command("-c", "classifier_grid", "train.max_steps=2").out.strip()
    report = command("test", run, "--json").json
    assert np.sum(report["confusion"], 1).tolist() == [400, 20]
    assert report["acc"] == pytest.approx(report["balanced_acc"], abs=1e-5)
    assert report["majority_acc"] == pytest.approx(0.5)
    assert "balanced" in command("test", run).out


def test_the_best_snapshot_has_the_best_accuracy(build):
    runner = build("run", "train.max_epoch=3", model="classifier")
    scores = iter([(1.0, 0.4), (9.0, 0.1), (0.5, 0.2)])
    runner.validate = lambda: dict(zip(("loss", "top1_error"), next(scores), strict=True))
    assert torch.load(runner.train().best, weights_only=True)["step"] == 2


def test_a_classifier_cannot_resume_on_other_classes(command, coloured, tmp_path):
    words = ["-c", "classifier_PROTEINS", *coloured, "run_dir=run", "train.auto_resume=true"]
    command(*words, "train.max_steps=1")
    (tmp_path / "C/C_graph_labels.txt").write_text("5\n" * 60)
    command(*words, "-l", "ERROR").assert_error("cannot take 42 training graphs")


def test_data_without_classes(command, tiny_of):
    result = command("-c", tiny_of("classifier"), "model.task=graph_label", "-l", "ERROR")
    result.assert_error("graph_label needs 2", "small has 0")
