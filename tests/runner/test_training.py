import multiprocessing
import os
import pickle
import signal
import time

import pytest
import torch

from graphscribe.config.errors import InputError
from graphscribe.config.loader import load_config
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.runner.hooks import Hook
from graphscribe.runner.signals import Interrupted, deferred_signals
from graphscribe.utils.train_stats import read_stats
from tests.helpers import TINY_MODELS, assert_identical, entries, weights

EVERYTHING = [
    "dataset.node_order=cuthill_mckee",
    "dataset.num_fwd_pass=2",
    "train.max_epoch=3",
    "train.lr_decay_epoch=[1,2]",
    "train.warmup_steps=7",
    "train.clip_grad_norm=0.5",
    "train.display_iter=1",
]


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


@pytest.mark.parametrize("model", TINY_MODELS)
@pytest.mark.parametrize("steps", [4, 6])
def test_resuming_equals_an_unbroken_run(build, steps, model):
    unbroken = build("a", *EVERYTHING, model=model).train()
    build("b", *EVERYTHING, f"train.max_steps={steps}", model=model).train()
    torch.rand(3)  # The state of torch's generator must not matter.
    resumed = build("b", *EVERYTHING, "train.auto_resume=true", model=model).train()
    assert_identical(unbroken, resumed)
    for split in ("train", "train_epoch"):
        first, second = ([e["loss"] for e in entries(run, split)] for run in (unbroken, resumed))
        assert first == second


def test_the_rate_can_change_on_resume(build):
    build("a", "train.lr_decay_epoch=[1]").train()
    again = ["train.auto_resume=true", "train.max_epoch=3", "train.lr_decay_epoch=[1]"]
    assert entries(build("a", *again, "train.lr=0.5").train(), "train")[-1]["lr"] == 0.05


def test_pretrained_weights_are_taken_where_they_fit(build, caplog):
    old = weights(folder := build("a", model="transformer").train())
    other = [f"train.pretrained={folder.last}", "model.num_layers=1", "model.num_mix_component=3"]
    runner = build("b", *other, model="transformer")
    assert runner.state.updates == 0
    assert torch.equal(runner.model.links, old["links"])
    assert "output_alpha.bias is (2,) in the snapshot and (3,) in the model" in caplog.text
    assert "layers.1.merge.bias is (16,) in the snapshot and absent" in caplog.text
    with pytest.raises(InputError, match="none of its weights fits"):
        build("c", f"train.pretrained={folder.path}", model="classifier")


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


@pytest.mark.parametrize("model", TINY_MODELS)
def test_loader_workers_change_nothing(build, model):
    runs = [build(f"{n}", *EVERYTHING, f"train.num_workers={n}", model=model) for n in (0, 2)]
    assert_identical(*(runner.train() for runner in runs))


def test_under_torchrun_a_repeated_signal_is_still_deferred(monkeypatch):
    for name, value in {
        "RANK": 0,
        "LOCAL_RANK": 0,
        "WORLD_SIZE": 2,
        "MASTER_ADDR": "unused",
    }.items():
        monkeypatch.setenv(name, str(value))
    heard = []
    with deferred_signals(heard.append):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
    assert heard == [signal.SIGINT] * 2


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


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
@pytest.mark.parametrize("model", TINY_MODELS)
def test_mixed_precision_stays_near_float32(build, model, precision, device):
    full, mixed = (
        build(kind, f"device={device}", f"train.precision={kind}", "train.lr=1e-3", model=model)
        for kind in ("float32", precision)
    )
    before = mixed.validate()["loss"]
    assert before != full.validate()["loss"] == pytest.approx(before, rel=0.02)
    mixed.train()
    assert mixed.state.skipped < 8 and mixed.validate()["loss"] != before
    assert all(p.dtype == torch.float32 for p in mixed.model.parameters())


@pytest.mark.gpu
@pytest.mark.parametrize("model", TINY_MODELS)
def test_a_run_moves_from_the_gpus_to_the_cpu_and_back(build, model):
    plain = ["train.optimizer=SGD", "train.max_epoch=3", *["model.dropout=0"] * (model != "gran")]
    gpus = list(range(torch.cuda.device_count()))[:2]
    on_gpus = ["device=cuda", f"gpus={gpus}", f"train.batch_size={4 // len(gpus)}"]
    for epochs, where in enumerate([[*on_gpus, "train.num_workers=1"], [], on_gpus], 1):
        words = [*plain, *where, f"train.max_epoch={epochs}", "train.auto_resume=true"]
        moved = build("b", *words, model=model).train()
    expected = weights(build("a", *plain, model=model).train())
    torch.testing.assert_close(weights(moved), expected, atol=1e-3, rtol=0, check_device=False)
    last = entries(moved, "train")[-1]
    assert 0 < last["cuda_allocated_mib"] <= last["cuda_reserved_mib"] <= last["cuda_used_mib"]
