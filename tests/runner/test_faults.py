import json
import math
import multiprocessing
import random
import time
from pathlib import Path

import numpy as np
import pytest
import torch

from graphscribe.config.errors import InputError
from graphscribe.runner import cli
from graphscribe.runner.hooks import HOOKS, Hook
from graphscribe.runner.run_folder import RunFolder
from graphscribe.utils.train_stats import read_stats
from tests.helpers import TINY_MODELS, assert_identical, entries

resource = pytest.importorskip("resource", reason="needs POSIX limits and signals")


def spoil(runner, steps, how="loss"):
    """Make the loss, or else only its gradient, not finite at these steps."""

    def hook(model, batch, loss):
        if not model.training or runner.state.updates + 1 not in steps:
            return loss
        extra = math.inf if how == "loss" else (loss.total * 0).sqrt()
        return loss._replace(total=loss.total + extra)

    runner.model.register_forward_hook(hook)
    return runner


@pytest.mark.parametrize("how", ["loss", "gradient"])
def test_a_step_that_is_not_finite_is_skipped_and_counted(build, how):
    assert_identical(
        build("a", "train.max_steps=2").train(),
        spoil(build("b", "train.max_steps=3"), {3}, how).train(),
    )
    folder = spoil(build("c", "train.max_skipped_steps=3"), {2, 3, 5, 6}, how).train()
    assert entries(folder, "train")[-1]["skipped"] == 4
    assert all(math.isfinite(entry["loss"]) for entry in entries(folder, "train_epoch"))
    assert read_stats(folder.path / "train_stats.p", 99)["train_step"] == [1, 4, 7, 8]


def test_many_in_a_row_stop_the_run_and_leave_the_last_good_snapshot(build):
    words = ["train.max_epoch=9", "train.snapshot_every=1 step", "train.max_skipped_steps=5"]
    runner = spoil(build("a", *words), range(4, 99))
    with pytest.raises(InputError, match=r"diverged.* since step 4"):
        runner.train()
    assert runner.state.updates == 8 and not runner.folder.marker()["finished"]
    assert torch.load(runner.folder.last)["progress"]["updates"] == 3
    assert build("a", *words, "train.auto_resume=true").train().marker()["finished"]


@pytest.mark.parametrize("model", TINY_MODELS)
@pytest.mark.parametrize("steps", [3, 4, 8])
def test_ruined_weights_replace_no_snapshot(build, model, steps):
    words = [
        "snapshot_every=1 step",
        "valid_every=1 step",
        "keep_snapshots=1",
        f"max_steps={steps}",
    ]
    runner = build("a", *(f"train.{word}" for word in words), model=model)

    @torch.no_grad()
    def ruin(*_):
        for parameter in runner.model.parameters() if runner.state.updates == 2 else ():
            parameter.mul_(1e30)

    runner.optimizer.torch.register_step_post_hook(ruin)
    with pytest.raises(InputError, match=r"diverged.* since step 4"):
        runner.train()
    assert not runner.folder.marker()["finished"]
    assert max(torch.load(path)["progress"]["updates"] for path in runner.folder.snapshots()) == 2


def test_a_hooks_state_resumes_and_cannot_spoil_a_snapshot(build, monkeypatch, caplog):
    class Counting(Hook):
        count = 0

        def after_step(self, loss, rate):
            self.count += 1

        def state_dict(self):
            return {"count": self.count}

        def load_state_dict(self, state):
            self.count = state["count"]

    class Careless(Hook):
        def state_dict(self):
            return {"mean": np.mean([1, 2])}

    monkeypatch.setitem(HOOKS, "Counting", Counting)
    monkeypatch.setitem(HOOKS, "Careless", Careless)
    words = ["train.hooks=[Counting,Careless]", "train.auto_resume=true"]
    build("a", *words, "train.max_epoch=1").train().last.unlink()  # That leaves the best snapshot.
    assert torch.load(build("a", *words).train().last)["hooks"]["Counting"] == {"count": 8}
    assert "Careless: its state is not saved" in caplog.text


def test_another_batch_size_keeps_the_place_in_the_epoch(build, caplog):
    build("a", "train.max_steps=2", "train.processes=2", "train.batch_size=2").train()
    assert build("a", "train.auto_resume=true", "train.batch_size=2").state.batch == 4
    assert "the whole batch was 4 graphs" in caplog.text


def test_a_snapshot_waits_for_the_next_good_step(build):
    folder = spoil(build("a", "train.snapshot_epoch=1"), {4}).train()
    assert folder.numbered(1, 5).exists() and not folder.numbered(1).exists()


@pytest.mark.filterwarnings("ignore:Error detected in")
def test_anomaly_detection_names_the_operation(build):
    with pytest.raises(InputError, match=r"at step 2: .*Backward0.* nan"):
        spoil(build("a", "train.detect_anomaly=true"), {2}, "gradient").train()
    assert not torch.is_anomaly_enabled()


@pytest.mark.parametrize("room", [300, 3000, 30_000])
def test_a_full_disk_leaves_the_previous_snapshot(command, tiny, room):
    """A limit on file size fails a write as a full disk does: in the records, or in a snapshot."""
    words = ["-c", tiny, "run_dir=run", "train.auto_resume=true", "-l", "ERROR"]
    command(*words)
    before = {path: path.read_bytes() for path in Path("run").glob("*.pth")}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        result = command(*words, "train.max_epoch=4")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    result.assert_error("run", "File too large")
    assert {path: path.read_bytes() for path in before} == before
    assert not list(Path("run").glob(".*"))
    assert command(*words, "train.max_epoch=4", "--json").json["epochs"] == 4


def last_step(folder):
    try:
        return json.loads((folder.path / "metrics.jsonl").read_text().splitlines()[-1])["step"]
    except (OSError, ValueError, IndexError):
        return 0


def test_a_run_killed_at_20_random_moments_ends_as_an_unbroken_one(tiny_of, tmp_path):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.warmed_up"])
    settings = ["max_epoch=35", "snapshot_every=3 steps", "keep_snapshots=2", "display_iter=1"]
    settings += ["lr_schedule=cosine", "auto_resume=true", "patience=1000"]
    words = ["train", "-c", str(tiny_of("transformer")), "-l", "ERROR"]
    words += [f"train.{setting}" for setting in settings]

    def start(folder):
        process = context.Process(target=cli.main, args=([*words, f"run_dir={folder.path}"],))
        process.start()
        return process

    unbroken, killed, rng = RunFolder(tmp_path / "a"), RunFolder(tmp_path / "b"), random.Random(0)
    start(unbroken).join()
    for step in [0, 0, 1, *sorted(rng.sample(range(2, 80), 17))]:
        process = start(killed)
        while process.is_alive() and (last_step(killed) < step or not killed.path.exists()):
            time.sleep(0.001)
        time.sleep(rng.uniform(0, 0.03))
        process.kill()
        process.join()
        assert process.exitcode == -9  # It was running, so it had resumed without complaint.
    start(killed).join()

    assert killed.marker()["finished"]
    assert_identical(unbroken, killed)
    for split in ("train", "train_epoch", "val"):
        a, b = ([(e["step"], e["loss"]) for e in entries(run, split)] for run in (unbroken, killed))
        assert a == b
    best = [torch.load(run.best)["model"] for run in (unbroken, killed)]
    torch.testing.assert_close(*best, atol=0, rtol=0)
    assert [p.name for p in unbroken.snapshots()] == [p.name for p in killed.snapshots()]
    assert not list(killed.path.glob(".*"))
