import json
import multiprocessing
import os
import pickle
import signal
import time

import pytest
import torch

from graphscribe.config.loader import load_config
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.runner.hooks import Hook
from graphscribe.runner.signals import Interrupted
from graphscribe.utils.train_stats import read_stats

EVERYTHING = [
    "dataset.node_order=cuthill_mckee",
    "dataset.num_fwd_pass=2",
    "train.max_epoch=3",
    "train.lr_decay_epoch=[1,2]",
    "train.warmup_steps=7",
    "train.clip_grad_norm=0.5",
    "train.display_iter=1",
]


@pytest.fixture
def build(tiny, tmp_path):
    def build(name, *overrides):
        return GranRunner(load_config(tiny, [f"run_dir={tmp_path / name}", *overrides]))

    return build


def weights(folder):
    return torch.load(folder.last, weights_only=True)["model"]


def entries(folder, split):
    lines = map(json.loads, (folder.path / "metrics.jsonl").read_text().splitlines())
    return [line for line in lines if line["split"] == split]


def assert_identical(a, b):
    torch.testing.assert_close(weights(a), weights(b), atol=0, rtol=0)


def test_a_run_folder(build):
    folder = build("run", "train.snapshot_epoch=1", "train.num_samples=1").train()
    names = {path.name for path in folder.path.iterdir()}
    assert names >= {"config.yaml", "metrics.jsonl", "train_stats.p", "loss.png", "model_best.pth"}
    assert names >= {"model_snapshot_0000001.pth", "model_snapshot_0000002.pth", "model_last.pth"}
    assert len(list(folder.path.glob("samples/*.png"))) == 2
    [events] = folder.path.glob("events.out.tfevents.*")
    assert b"train_loss" in events.read_bytes() and b"val_loss" in events.read_bytes()
    stats = pickle.loads((folder.path / "train_stats.p").read_bytes())
    assert (stats["train_step"], stats["val_step"]) == (list(range(1, 9)), [4, 8])
    snapshot = torch.load(folder.last, weights_only=True)
    assert (snapshot["step"], snapshot["scheduler"]["last_epoch"]) == (2, 2)
    assert_identical(folder, GranRunner(load_config(folder.path / "config.yaml")).train())


@pytest.mark.parametrize("optimizer", ["SGD", "Adam", "AdamW"])
def test_every_optimizer_learns(build, optimizer):
    runner = build("run", f"train.optimizer={optimizer}", "train.max_epoch=6")
    before = runner.validate()["loss"]
    runner.train()
    assert runner.validate()["loss"] < 0.7 * before


def test_the_rate_warms_up_and_falls_after_its_epoch(build):
    folder = build(
        "run", "train.warmup_steps=2", "train.lr_decay_epoch=[1]", "train.display_iter=1"
    ).train()
    rates = [entry["lr"] for entry in entries(folder, "train")]
    assert rates == pytest.approx([0.005, 0.01, 0.01, 0.01] + [0.001] * 4)


def test_clipping_bounds_the_update(build):
    runner = build("run", "train.optimizer=SGD", "train.clip_grad_norm=0.1", "train.max_steps=1")
    before = torch.nn.utils.parameters_to_vector(runner.model.parameters())
    runner.train()
    moved = torch.nn.utils.parameters_to_vector(runner.model.parameters()) - before
    assert moved.norm().item() == pytest.approx(0.01 * 0.1, rel=1e-3)


def test_the_best_snapshot_has_the_least_validation_loss(build):
    runner = build("run", "train.max_epoch=4")
    losses = iter([3.0, 1.0, float("nan"), 2.0])
    runner.validate = lambda: {"loss": next(losses)}
    assert torch.load(runner.train().best, weights_only=True)["step"] == 2


@pytest.mark.parametrize("steps", [4, 6])
def test_resuming_equals_an_unbroken_run(build, steps):
    unbroken = build("a", *EVERYTHING).train()
    build("b", *EVERYTHING, f"train.max_steps={steps}").train()
    resumed = build("b", *EVERYTHING, "train.auto_resume=true").train()
    assert_identical(unbroken, resumed)
    first, second = ([e["loss"] for e in entries(run, "train")] for run in (unbroken, resumed))
    assert first == second


def test_resuming_an_earlier_snapshot_rewinds_the_records(build, tmp_path):
    folder = build("a", *EVERYTHING, "train.snapshot_epoch=1").train()
    expected = weights(folder)
    resume = ["train.is_resume=true", "train.resume_model=model_snapshot_0000001.pth"]
    build("a", *EVERYTHING, *resume).train()
    torch.testing.assert_close(weights(folder), expected, atol=0, rtol=0)
    assert [entry["step"] for entry in entries(folder, "train")] == list(range(1, 13))
    assert read_stats(folder.path / "train_stats.p", 99)["train_step"] == list(range(1, 13))


def test_going_back_keeps_the_best_and_the_latest_snapshot(build):
    folder = build("a", "train.max_epoch=4", "train.snapshot_epoch=1").train()
    best, last = folder.best.read_bytes(), folder.last.read_bytes()
    resume = ["train.is_resume=true", "train.resume_model=model_snapshot_0000001.pth"]
    build("a", *resume, "train.lr=1e-5").train()
    assert folder.best.read_bytes() == best
    assert (folder.path / "model_abandoned_at_step_16.pth").read_bytes() == last


def test_another_loss_starts_a_new_contest_for_the_best_snapshot(build):
    build("a", "model.loss=per_pair").train()
    folder = build(
        "a", "model.loss=likelihood", "train.auto_resume=true", "train.max_epoch=3"
    ).train()
    assert torch.load(folder.best, weights_only=True)["step"] == 3


@pytest.mark.parametrize("workers", [0, 1])
def test_a_signal_to_every_process_saves_and_stops(build, workers):
    class Terminate(Hook):
        def after_step(self, loss, rate):
            if self.state.updates == 2:
                for process in (
                    *multiprocessing.active_children(),
                    multiprocessing.current_process(),
                ):
                    os.kill(process.pid, signal.SIGTERM)
                time.sleep(0.2)  # Time enough for a worker to die, if it is going to

    runner = build("b", f"train.num_workers={workers}")
    runner.hooks = lambda: [*GranRunner.hooks(runner), Terminate(runner)]
    with pytest.raises(Interrupted, match="stopped after step"):
        runner.train()
    assert not runner.folder.marker()["finished"]
    assert not multiprocessing.active_children()
    assert_identical(build("b", "train.auto_resume=true").train(), build("a").train())


def test_loader_workers_change_nothing(build):
    assert_identical(
        *(build(f"{n}", *EVERYTHING, f"train.num_workers={n}").train() for n in (0, 2))
    )


def test_several_gpus_make_one_whole_batch_and_drop_nothing(build):
    sgd = "train.optimizer=SGD"
    whole = build("a", sgd).train()
    cut = build("b", sgd, "gpus=[0,1]", "train.batch_size=2", "train.chunk_sizes=[3,1]").train()
    torch.testing.assert_close(weights(whole), weights(cut), atol=1e-5, rtol=0)


def test_max_minutes_ends_a_run(build):
    runner = build("run", "train.max_epoch=100000", "train.max_minutes=0.002")
    assert runner.train().marker()["finished"]
    assert runner.state.seconds >= 0.12 and runner.state.epoch < 100000


def test_train_stats_are_never_freely_unpickled(tmp_path):
    class Harmful:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "harm"),)

    (tmp_path / "train_stats.p").write_bytes(pickle.dumps(Harmful()))
    assert not read_stats(tmp_path / "train_stats.p", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["train_stats.unreadable"]


@pytest.mark.gpu
def test_a_run_moves_from_the_gpus_to_the_cpu(build):
    sgd, gpus = "train.optimizer=SGD", list(range(torch.cuda.device_count()))[:2]
    on_gpus = ["device=cuda", f"gpus={gpus}", f"train.batch_size={4 // len(gpus)}"]
    build("b", sgd, *on_gpus, "train.max_epoch=1", "train.num_workers=1").train()
    resumed = build("b", sgd, "train.auto_resume=true").train()
    torch.testing.assert_close(
        weights(resumed), weights(build("a", sgd).train()), atol=1e-3, rtol=0
    )
