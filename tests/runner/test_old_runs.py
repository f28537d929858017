"""Run folders that earlier releases wrote must open for ever."""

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
