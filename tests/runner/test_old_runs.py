"""Run folders that earlier releases wrote must open for ever."""

import json
import shutil
from pathlib import Path

import pytest

from graphscribe.runner.run_folder import RunFolder
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.graph import lattice
from tests.helpers import entries

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"


def test_format_1_scores_tests_and_resumes_as_it_did(command):
    """The expected values are those of the code that wrote the folder, commit e977a7d."""
    run = RunFolder(Path(shutil.copytree(FIXTURES / "format_1", "run")))
    write_graph6(Path("path.g6"), [lattice(1, 12)])
    scores = command("score", "run", "path.g6", "--order", "given", "--json").json
    assert scores["log_likelihood"] == pytest.approx([-42.51508], rel=1e-5)
    assert command("test", "run", "test.num_test_gen=2", "test.is_vis=false").status == 0

    again = ["run_dir=run", "train.auto_resume=true", "train.max_steps=6"]
    assert command("-c", "run/config.yaml", *again).status == 0
    assert [entry["step"] for entry in entries(run, "val")] == [3, 6]
    assert entries(run, "val")[-1]["loss"] == pytest.approx(3.575687, rel=1e-5)


@pytest.fixture
def expected(command, name):
    """What commit aa8d15a, which wrote the folder, computed from it. The folder is now `run`."""
    shutil.copytree(FIXTURES / "rings", "rings")
    shutil.copytree(FIXTURES / f"format_1_{name}", "run")
    return json.loads(Path("run/expected.json").read_text())


@pytest.mark.parametrize("name", ["scan", "scan_groups", "transformer"])
def test_old_generators_score_as_they_did_and_can_be_tested(command, expected):
    for key, flags in ("log_likelihood", ["--order", "given"]), ("in_own_order", ["--orders", 1]):
        scores = command("score", "run", "rings", *flags, "--json").json["log_likelihood"]
        assert scores == pytest.approx(expected[key], rel=1e-4)
    report = command("test", "run", "test.num_test_gen=3", "test.is_vis=false", "--json").json
    assert report["num_samples"] == 3


@pytest.mark.parametrize("name", ["scan", "scan_groups"])
def test_old_edgescan_draws_the_samples_that_it_did(command, expected):
    """The seed is one whose samples hold when the logits move by 0.2%, far above a CPU's noise."""
    assert command("sample", "run", "-n", 8, "--seed", expected["seed"], "-o", "new.g6").status == 0
    assert Path("new.g6").read_text().split() == expected["samples"]


@pytest.mark.parametrize("name", ["classifier"])
def test_the_old_classifier_predicts_as_it_did(command, expected):
    report = command("test", "run", "test.is_vis=false", "--json").json
    assert report["confusion"] == expected["confusion"]
    assert report["loss"] == pytest.approx(expected["test_loss"], rel=1e-4)


@pytest.mark.parametrize("name", ["scan", "scan_groups", "transformer", "classifier"])
def test_old_runs_resume_as_they_did(command, expected):
    again = ["run_dir=run", "train.auto_resume=true", f"train.max_steps={expected['resumed_to']}"]
    assert command("-c", "run/config.yaml", *again).status == 0
    last = entries(RunFolder(Path("run")), "val")[-1]
    assert last["step"] == expected["resumed_to"]
    assert last["loss"] == pytest.approx(expected["resumed_loss"], rel=1e-3)
