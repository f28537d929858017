"""What happens between updates. Hooks run in the order in which the Runner lists them."""

import logging
from typing import TYPE_CHECKING

from tqdm import tqdm

from graphscribe.utils.batching import Loss, add_losses

if TYPE_CHECKING:
    from graphscribe.runner.base import Runner

log = logging.getLogger(__name__)


class Hook:
    def __init__(self, runner: "Runner") -> None:
        self.runner, self.state, self.train = runner, runner.state, runner.config.train

    def after_step(self, loss: Loss, rate: float) -> None:
        pass

    def close(self) -> None:
        """Called however the training ends."""

    def due(self, epochs: int) -> bool:
        """After every so many epochs, and after the last update."""
        return self.state.ends_period(epochs) or self.runner.done


def _describe(values: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in values.items())


class Progress(Hook):
    """The progress bar, and a log entry with the mean loss since the last one."""

    def __init__(self, runner: "Runner") -> None:
        super().__init__(runner)
        self.recent: list[Loss] = []
        self.first_update = self.state.updates + 1
        self.timed_from = 0.0
        self.bar = tqdm(
            total=runner.last_update,
            initial=self.state.updates,
            unit="step",
            smoothing=0.02,
            dynamic_ncols=True,
            disable=None,  # Off unless standard error is a terminal
        )

    def after_step(self, loss: Loss, rate: float) -> None:
        state = self.state
        self.runner.recorder.add_loss("train", state, float(loss.total / loss.weight))
        self.recent.append(loss)
        self.bar.update()
        first = state.updates == self.first_update
        if first:
            self.timed_from = state.seconds  # The first step may have compiled the kernels.
        if first or state.updates % self.train.display_iter == 0 or self.runner.done:
            values = add_losses(self.recent).means() | {"lr": rate}
            self.recent.clear()
            self.runner.recorder.write("train", state, values)
            self.bar.set_postfix(epoch=state.epoch, loss=f"{values['loss']:.4g}", refresh=False)
            eta = "" if first else f", ETA {tqdm.format_interval(self.seconds_left())}"
            position = f"epoch {state.epoch}, step {state.updates}/{self.runner.last_update}"
            log.info("%s: %s%s", position, _describe(values), eta)

    def seconds_left(self) -> float:
        pace = (self.state.seconds - self.timed_from) / (self.state.updates - self.first_update)
        left = pace * (self.runner.last_update - self.state.updates)
        if self.train.max_minutes:
            left = min(left, 60 * self.train.max_minutes - self.state.seconds)
        return max(left, 0.0)

    def close(self) -> None:
        self.bar.close()


class Validation(Hook):
    """The loss on the dev graphs, and the best snapshot by it."""

    def after_step(self, loss: Loss, rate: float) -> None:
        if not self.runner.dev_data or not self.due(self.train.valid_epoch):
            return
        state, values = self.state, self.runner.validate()
        self.runner.recorder.add_loss("val", state, values["loss"])
        self.runner.recorder.write("val", state, values)
        best = values["loss"] < (float("inf") if state.best_loss is None else state.best_loss)
        log.info("epoch %d, validation: %s%s", state.epoch, _describe(values), " (best)" * best)
        if best:
            state.best_loss = values["loss"]
            self.runner.save(self.runner.folder.best)


class Snapshots(Hook):
    def after_step(self, loss: Loss, rate: float) -> None:
        runner = self.runner
        if self.due(self.train.snapshot_epoch) or runner.interrupted:
            runner.recorder.save()  # First, so that no snapshot is ahead of the records.
            runner.save(runner.folder.last)
            if self.state.ends_period(self.train.snapshot_epoch):
                runner.save(runner.folder.numbered(self.state.epoch))
            runner.recorder.draw()
