import json
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
import yaml
from hypothesis import settings

from graphscribe.config.loader import load_config
from graphscribe.runner import cli
from graphscribe.runner.registry import RUNNERS
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.graph import lattice
from tests import workers
from tests.helpers import TINY_MODELS

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.

ROOT = Path(__file__).resolve().parent.parent


def pytest_xdist_setupnodes(specs):
    workers.isolate(specs, ROOT)


def pytest_xdist_make_scheduler(config, log):
    return workers.Lanes(config, log)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")


@pytest.fixture(autouse=True)
def two_threads_for_tests_of_threads(request, monkeypatch):
    if "threads" in request.node.name:
        monkeypatch.setenv("OMP_NUM_THREADS", "2")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("needs the golden values and real data sets in ../shared")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def assert_error(self, *words):
        """One line, a non-zero status, and these words in the line."""
        assert self.status != 0
        assert self.out == ""
        [line] = self.err.splitlines()
        assert line.startswith("error: ")
        for word in words:
            assert str(word) in line


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder. One that starts with a flag goes to run_exp.py."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        words = [str(word) for word in words]
        capsys.readouterr()
        try:
            status = (cli.run_exp if words[0].startswith("-") else cli.main)(words)
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def tiny_of(tmp_path):
    """A model's config that trains in a moment: 14 training graphs, 4 updates an epoch."""
    write_graph6(tmp_path / "small.g6", [lattice(a, b) for a in range(2, 6) for b in range(2, 7)])

    def write(model):
        path = tmp_path / ("tiny.yaml" if model == "gran" else f"tiny_{model}.yaml")
        more = {"gran": ", num_subgraph_batch: 5", "scan": ", node_order: breadth"}.get(model, "")
        rate = ", lr_schedule: epochs, warmup_steps: 0" * (model == "scan")  # As the others have
        path.write_text(
            f"""
device: cpu
exp_dir: {tmp_path / "exp"}
dataset: {{name: small, data_path: {tmp_path / "small.g6"}{more}}}
model: {yaml.safe_dump(TINY_MODELS[model], default_flow_style=True, width=200)}
train: {{max_epoch: 2, batch_size: 4, lr: 1e-2, valid_epoch: 1, num_samples: 0{rate}}}
test: {{num_test_gen: 5, batch_size: 2, num_vis: 2, is_vis: false}}
"""
        )
        return path

    return write


@pytest.fixture
def tiny(tiny_of):
    return tiny_of("gran")


@pytest.fixture
def build(tiny_of, tmp_path):
    """A Runner for a tiny config, in the run folder of this name."""

    def build(name, *overrides, model="gran"):
        config = load_config(tiny_of(model), [f"run_dir={tmp_path / name}", *overrides])
        return RUNNERS[config.runner](config)

    return build
