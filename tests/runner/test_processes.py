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
def test_two_processes_with_uneven_batches_equal_one(command, tiny_of, device):
    if device == "cuda" and torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    # 14 graphs in batches of 12: the chunks are 11 and 1, and then 2 and none.
    one, two = ["train.batch_size=12"], ["train.batch_size=6", "train.chunk_sizes=[11,1]"]
    shared = ["train.optimizer=SGD", "dataset.num_fwd_pass=2", "train.max_epoch=3"]
    shared += [f"device={device}", "dataset.node_order=cuthill_mckee"]
    train = {
        model: ["train", "-c", tiny_of(model), *shared, *["model.dropout=0"] * (model != "gran")]
        for model in TINY_MODELS
    }
    noisy = ["train", "-c", tiny_of("transformer"), f"device={device}", "train.auto_resume=true"]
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
    assert len(list(Path("exp").iterdir())) == len(TINY_MODELS)  # and only one writes.

    for words, result in zip(train.values(), results, strict=False):
        together = RunFolder(Path(result["run_dir"]))
        alone = RunFolder(Path(command(*words, *one).out.strip()))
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
