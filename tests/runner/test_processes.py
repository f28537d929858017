"""Two processes under torchrun, against one."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from graphscribe.runner.run_folder import RunFolder
from tests.helpers import TINY_MODELS, assert_identical, entries, weights

SCRIPT = """
import json, sys
from graphscribe.runner import cli
sys.exit(any(cli.main(words) for words in json.loads(sys.argv[1])))
"""
OTHERS = [model for model in TINY_MODELS if model != "scan"]  # They go in the other lane.


def torchrun(*commands):
    """Runs them one after another in one launch, because each launch imports torch three times."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    launch += ["--master-addr=127.0.0.1", f"--master-port={port}", sys.executable, "-c", SCRIPT]
    listed = json.dumps([[*map(str, words), "--json"] for words in commands])
    result = subprocess.run([*launch, listed], capture_output=True, text=True, timeout=280)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("models", [["scan"], OTHERS], ids="+".join)
def test_two_processes_with_uneven_batches_equal_one(command, tiny_of, models, device):
    if device == "cuda" and torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    # 14 graphs in batches of 12: the chunks are 11 and 1, and then 2 and none.
    one, two = ["train.batch_size=12"], ["train.batch_size=6", "train.chunk_sizes=[11,1]"]
    shared = ["train.optimizer=SGD", "dataset.num_fwd_pass=2", "train.max_epoch=3"]
    shared += [f"device={device}", "dataset.node_order=cuthill_mckee"]
    train = {
        model: ["train", "-c", tiny_of(model), *shared, *["model.dropout=0"] * (model != "gran")]
        for model in models
    }
    # First, so that the two processes find the kernels compiled, and do not both write the cache.
    for model, words in train.items():
        assert command(*words, *one, f"run_dir={model}").status == 0
        assert command("test", model).status == 0

    drawer = "transformer" if "transformer" in models else models[0]
    noisy = ["train", "-c", tiny_of(drawer), f"device={device}", "train.auto_resume=true"]
    commands = [[*words, *two] for words in train.values()]
    commands += [
        [*noisy, "run_dir=whole", "train.num_samples=3"],
        [*noisy, "run_dir=resumed", "train.max_steps=3"],
        [*noisy, "run_dir=resumed"],
        ["sample", "whole", "-n", 7, "-o", "two.g6"],
        ["test", "whole"],
    ]
    results = torchrun(*commands)
    assert len(results) == len(commands)  # Only one process prints,
    assert len(list(Path("exp").iterdir())) == len(models)  # and only one writes.

    for model, result in zip(models, results, strict=False):
        together = RunFolder(Path(result["run_dir"]))
        alone = RunFolder(Path(model))
        torch.testing.assert_close(weights(together), weights(alone), atol=1e-5, rtol=0)
        for split in ("train_epoch", "val"):
            a, b = ([entry["loss"] for entry in entries(run, split)] for run in (together, alone))
            assert a == pytest.approx(b, rel=1e-4)
        assert [len(list(together.path.glob(each))) for each in ("log_*", "events.*")] == [1, 1]
        assert command("test", together.path).status == 0
    if device == "cpu":
        assert_identical(RunFolder(Path("whole")), RunFolder(Path("resumed")))
    command("sample", "whole", "-n", 7, "-o", "one.g6")
    assert Path("one.g6").read_text() == Path("two.g6").read_text()
    assert results[-1]["mmd"] == pytest.approx(command("test", "whole", "--json").json["mmd"])
    assert list(Path("whole/samples").iterdir())
