"""What happens between updates. Hooks run in the order in which the Runner lists them."""

import logging
import math
import sys
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from graphscribe.config.rules import period_of
from graphscribe.runner.length import ENDLESS
from graphscribe.utils.batching import Loss
from graphscribe.utils.meters import Meter, memory, model_size

if TYPE_CHECKING:
    from graphscribe.runner.base import Runner

log = logging.getLogger(__name__)

CURVE_SECONDS = 10  # loss.png takes a while to draw, so it is not redrawn sooner than this.


class Hook:
    """Under torchrun every process runs it, and only `runner.world.first` should write."""

    def __init__(self, runner: "Runner") -> None:
        self.runner, self.state, self.train = runner, runner.state, runner.config.train

    def before_step(self) -> None:
        pass

    def after_step(self, loss: Loss, rate: float) -> None:
        """Also after a skipped step, when `state.skipped_last` is true."""

    def after_validation(self, values: dict[str, float]) -> None:
        pass

    def close(self) -> None:
        """Called however the training ends."""

    def state_dict(self) -> dict[str, Any]:
        """Tensors and plain values for snapshots. A resumed run gets them back."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass

    def due(self, epochs: int) -> bool:
        """After every so many epochs, and after the last update."""
        return self.state.ends_period(epochs) or self.runner.done


HOOKS: dict[str, type[Hook]] = {}  # From plugins, by the names that `train.hooks` lists


class Timer:
    """One of the config's periods. Ask it once per step."""

    def __init__(self, runner: "Runner", key: str, waits: bool = True) -> None:
        """If it `waits`, it is not due while steps are being skipped or the weights are bad."""
        self.state, self.health, self.waits = runner.state, runner.health, waits
        self.period = period_of(runner.config.train, key)
        self.since: float | None = self.state.seconds
        self.owed = False

    def due(self) -> bool:
        state, (length, unit) = self.state, self.period
        if unit == "epoch":
            self.owed |= state.ends_period(int(length))
        elif unit == "step":
            self.owed |= state.updates % length == 0
        elif self.since is None:  # Counted from the end of the work that was due
            self.since = state.seconds
        else:
            self.owed |= state.seconds - self.since >= 60 * length
        if not self.owed or (self.waits and (state.failures or not self.health.weights_work())):
            return False
        self.owed, self.since = False, None
        return True


def _describe(values: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in values.items())


def _in_mib(sizes: dict[str, float]) -> str:
    shown = {name.removesuffix("_mib"): x for name, x in sizes.items() if name.endswith("_mib")}
    return ", ".join(f"{name.replace('_', ' ')} {size:.1f} MiB" for name, size in shown.items())


class Progress(Hook):
    """The progress bar, and the training meters of each interval and each epoch."""

    def __init__(self, runner: "Runner") -> None:
        super().__init__(runner)
        self.meters = {"train": Meter(), "train_epoch": Meter()}
        self.timer = Timer(runner, "log_every", waits=False)
        self.first_update = self.state.updates + 1
        self.timed_from = self.rate = 0.0
        self.total = runner.last_update if runner.last_update < ENDLESS else None
        wanted = runner.progress_bar and runner.world.first
        self.bar = tqdm(
            total=self.total,
            initial=self.state.updates,
            unit="step",
            smoothing=0.02,
            dynamic_ncols=True,
            disable=None if wanted else True,  # None: shown on a terminal only
        )

    def after_step(self, loss: Loss, rate: float) -> None:
        runner, state, self.rate = self.runner, self.state, rate
        sums = {} if state.skipped_last else loss.sums()
        if sums:
            runner.recorder.add_loss("train", state, sums["loss"][0] / sums["loss"][1])
        sums |= {name: (seconds, 1) for name, seconds in runner.timing._asdict().items()}
        for meter in self.meters.values():
            meter.add(sums)
        self.bar.update()
        if state.updates == self.first_update:
            self.timed_from = state.seconds  # The first step may have compiled the kernels.
            sizes = model_size(runner.model) | memory(runner.model.device)
            log.info("memory after the first step: %s", _in_mib(sizes))
        if self.timer.due() or state.updates == 1 or runner.done:
            self.report()
        if state.batch == 0:
            self.record("train_epoch")

    def after_validation(self, values: dict[str, float]) -> None:
        if self.runner.done and self.meters["train"].sums:  # It has just run out of patience.
            self.report()

    def record(self, split: str) -> dict[str, float]:
        values = self.meters[split].take() | {"lr": self.rate}
        left = self.seconds_left()
        eta = {} if left is None else {"eta": round(left, 1)}
        self.runner.recorder.write(split, self.state, values | eta | self.runner.gauges())
        return values

    def report(self) -> None:
        state, values, left = self.state, self.record("train"), self.seconds_left()
        loss = values.get("loss", math.nan)
        self.bar.set_postfix(epoch=state.epoch, loss=f"{loss:.4g}", refresh=False)
        shown = {k: v for k, v in values.items() if not k.endswith(("_time", "_median"))}
        log.info(
            "epoch %d, step %d%s: %s%s%s",
            *(state.epoch, state.updates, f"/{self.total}" if self.total else ""),
            _describe(shown),
            f", {state.skipped} steps skipped" if state.skipped else "",
            "" if left is None else f", ETA {tqdm.format_interval(left)}",
        )

    def seconds_left(self) -> float | None:
        if not (timed := self.state.updates - self.first_update):
            return None
        pace = (self.state.seconds - self.timed_from) / timed
        left = pace * (self.runner.last_update - self.state.updates)
        return max(0.0, min(left, self.runner.length.seconds - self.state.seconds))

    def state_dict(self) -> dict[str, Any]:
        return {split: asdict(meter) for split, meter in self.meters.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.meters = {split: Meter(**fields) for split, fields in state.items()}

    def close(self) -> None:
        self.bar.close()


class Validation(Hook):
    """The scores on the dev graphs, and by them the best snapshot and early stopping."""

    def __init__(self, runner: "Runner") -> None:
        super().__init__(runner)
        self.timer = Timer(runner, "valid_every")

    def after_step(self, loss: Loss, rate: float) -> None:
        runner, state = self.runner, self.state
        periodic = self.timer.due()
        if not (periodic or runner.done or runner.validates_now):
            return
        if runner.test_data:
            self.record("test", runner.measure(runner.test_data))
        if not runner.dev_data:
            return
        values = runner.validate()
        score = values[runner.criterion] if math.isfinite(values["loss"]) else math.nan
        # A tie goes to the later snapshot: an error rate ties often, at zero above all.
        best = score <= (sys.float_info.max if state.best_loss is None else state.best_loss)
        if best:
            state.best_loss = score
        if periodic:  # So that stopping and going on again does not use up patience
            state.note_validation(score)
        runner.recorder.add_loss("val", state, values["loss"])
        self.record("val", values, " (best)" * best)
        if runner.length.out_of_patience(state):
            log.info("stopping early: no gain in %d validations", state.stale)
        for hook in runner.active_hooks:
            hook.after_validation(values)
        if best:
            runner.recorder.save()
            runner.save(runner.folder.best)

    def record(self, split: str, values: dict[str, float], note: str = "") -> None:
        runner, name = self.runner, {"val": "validation"}.get(split, split)
        runner.recorder.write(split, self.state, runner.eval_meters | values | runner.gauges())
        log.info("epoch %d, %s: %s%s", self.state.epoch, name, _describe(values), note)


class Snapshots(Hook):
    def __init__(self, runner: "Runner") -> None:
        super().__init__(runner)
        self.timer = Timer(runner, "snapshot_every")
        self.drawn = -math.inf

    def after_step(self, loss: Loss, rate: float) -> None:
        runner, state, folder = self.runner, self.state, self.runner.folder
        periodic, stopping = self.timer.due(), runner.done or runner.interrupted
        if not (periodic or stopping) or not runner.world.first:
            return
        runner.recorder.save()  # First, so that no snapshot is ahead of the records.
        if stopping or time.monotonic() - self.drawn > CURVE_SECONDS:
            runner.recorder.draw()
            self.drawn = time.monotonic()
        numbered = folder.numbered(state.epoch, state.updates if state.batch else None)
        if periodic:
            runner.save(numbered)
        runner.save(folder.last)  # Last, so that a run killed before this does all of it again.
        if self.train.keep_snapshots is not None:
            folder.prune(self.train.keep_snapshots, numbered)
