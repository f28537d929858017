"""How long a run lasts, what happens when, and what its meters say."""

import json
import math
import statistics

import pytest
import torch

from graphscribe.config.loader import RECIPES, load_config
from graphscribe.runner.length import Length
from graphscribe.runner.optimizer import Optimizer
from graphscribe.runner.state import TrainState
from graphscribe.utils.meters import Meter
from graphscribe.utils.train_stats import read_stats
from tests.helpers import assert_identical, entries


def steps(folder, split):
    return [entry["step"] for entry in entries(folder, split)]


def numbered(folder):
    return sorted(p.stem.removeprefix("model_snapshot_") for p in folder.path.glob("model_snap*"))


def rates(train, batches_per_epoch, seconds_per_step=0.0):
    """Of every update of a run, without training anything."""
    optimizer, state = Optimizer(torch.nn.Linear(1, 1), train), TrainState()
    length, found = Length(train, batches_per_epoch), []
    while not length.done(state):
        found.append(optimizer.rate(state.updates + 1))
        state.advance(batches_per_epoch)
        state.seconds += seconds_per_step
        optimizer.follow(state.epoch, length.share(state))
    return found


@pytest.mark.parametrize("limit", ["max_epoch=10", "max_steps=40", "max_minutes=1"])
def test_schedules_follow_epochs_steps_and_minutes(tiny, limit):
    def of(*words):
        words = ["train.max_epoch=null", f"train.{limit}", "train.lr=1", *words]
        return rates(load_config(tiny, words).train, 4, seconds_per_step=1.5)

    cosine = [(1 + math.cos(math.pi * step / 40)) / 2 for step in range(40)]
    assert of("train.lr_schedule=cosine") == pytest.approx(cosine)
    late = "train.lr_decay_epoch=[505,980]"
    assert of("train.lr_schedule=fitted", late) == pytest.approx([1] * 21 + [0.1] * 19)
    assert of(late) == [1] * 40


@pytest.mark.parametrize("recipe", sorted(path.stem for path in RECIPES.glob("gran_*.yaml")))
def test_a_whole_recipe_passes_its_milestones_at_their_epochs(recipe):
    fitted, fixed = (
        load_config(recipe, words).train for words in ([], ["train.lr_schedule=epochs"])
    )
    assert fitted.lr_schedule == "fitted" and rates(fitted, 3) == rates(fixed, 3)


@pytest.mark.parametrize("schedule", ["cosine", "fitted"])
def test_a_following_schedule_resumes_exactly(build, schedule):
    words = [
        f"train.lr_schedule={schedule}",
        "train.lr_decay_epoch=[50,90]",
        "train.warmup_steps=1",
    ]
    whole = build("a", *words, "train.snapshot_every=6 steps").train()
    resume = ["train.is_resume=true", f"train.resume_dir={whole.path}"]
    from_6 = "train.resume_model=model_snapshot_0000001_step_000000006.pth"
    assert_identical(whole, build("b", *words, *resume, from_6).train())


def test_each_period_is_its_own(build):
    periods = ["log_every=3 steps", "valid_every=5 steps", "snapshot_every=6 steps"]
    periods += ["sample_every=2 epochs", "num_samples=1", "max_epoch=3"]
    folder = build("run", *(f"train.{period}" for period in periods)).train()
    assert steps(folder, "train") == [1, 3, 6, 9, 12]
    assert steps(folder, "train_epoch") == [4, 8, 12]
    assert steps(folder, "val") == [5, 10, 12]
    assert numbered(folder) == ["0000001_step_000000006", "0000003"]
    assert sorted(p.stem[-2:] for p in folder.path.glob("samples/*")) == ["08", "12"]


def test_a_period_in_minutes(build):
    runner = build("run", "train.max_epoch=3", "train.valid_every=0.05 minutes")
    runner.world.gather = lambda report: [(runner.state.updates + 1.0, 0)]  # A second per step
    assert steps(runner.train(), "val") == [3, 7, 11, 12]


def test_a_cap_on_steps_per_epoch(build):
    folder = build("run", "train.max_steps_per_epoch=3").train()
    assert steps(folder, "train_epoch") == [3, 6]


def test_early_stopping_ends_a_run_and_survives_a_resume(build):
    losses = iter([3.0, 1.0, 2.0, 1.0, 1.5, 0.5])
    words = ["train.patience=3", "train.auto_resume=true"]
    for epochs in (3, 99):
        runner = build("run", *words, f"train.max_epoch={epochs}")
        runner.validate = lambda: {"loss": next(losses)}
        folder = runner.train()
    assert folder.marker()["finished"] and torch.load(folder.last)["step"] == 5
    assert steps(folder, "train")[-1] == 20
    assert build("run", *words, "train.max_epoch=99").done
    assert not build("run", *words, "train.max_epoch=99", "train.patience=4").done


@pytest.mark.parametrize(
    ("setting", "kept"),
    [("keep_snapshots=2", ["0000003", "0000004"]), ("keep_snapshots=0", []), ("clean_up=true", [])],
)
def test_old_snapshots_go(build, setting, kept):
    folder = build("run", "train.max_epoch=4", "train.snapshot_epoch=1", f"train.{setting}").train()
    assert numbered(folder) == kept and folder.last.exists() and folder.best.exists()


def test_meters(build):
    runner = build("run", "train.display_iter=4", "train.max_epoch=3")
    folder = runner.train()
    losses = read_stats(folder.path / "train_stats.p", 99)["train_loss"]
    interval, epoch, val = (entries(folder, split)[-1] for split in ("train", "train_epoch", "val"))
    assert interval["loss_median"] == statistics.median(losses[-4:])
    assert min(losses[-4:]) < interval["loss"] == epoch["loss"] < max(losses[-4:])
    assert val["best_loss"] == min(entry["loss"] for entry in entries(folder, "val"))
    assert interval["eta"] == 0
    events = next(folder.path.glob("events.*")).read_bytes()
    for entry in (interval, epoch, val):
        assert entry["parameters"] == sum(p.numel() for p in runner.model.parameters())
        assert entry["skipped"] == 0
        for name in ("nll_per_graph", "data_time", "net_time", "model_mib", "peak_memory_mib"):
            assert entry[name] > 0 and f"{entry['split']}_{name}".encode() in events


def test_a_stat_averages_over_its_own_count():
    meter = Meter()
    meter.add({"loss": (1, 1), "rare": (6, 2), "never": (0, 0)})
    meter.add({"loss": (27, 9)})
    meter.add({"loss": (0, 4)})
    assert meter.take() == {"loss": 2, "rare": 3, "loss_median": 1}
    assert meter.take() == {}


def test_the_test_split_is_logged_and_selects_nothing(build):
    plain, logged = build("a").train(), build("b", "train.log_test=true").train()
    assert (steps(plain, "test"), steps(logged, "test")) == ([], [4, 8])
    assert entries(logged, "test")[0]["loss"] != entries(logged, "val")[0]["loss"]
    assert (
        torch.load(plain.best)["progress"]["best_loss"] == entries(logged, "val")[-1]["best_loss"]
    )
    assert_identical(plain, logged)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_profile_covers_the_chosen_steps(build, device):
    folder = build("run", "train.profile_steps=[3,4]", f"device={device}").train().path / "profile"
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    ranges = [event["name"] for event in events if event.get("cat") == "user_annotation"]
    assert [ranges.count(name) for name in ("load", "forward", "backward", "update")] == [2] * 4
    assert "aten::" in (folder / "operations.txt").read_text()
