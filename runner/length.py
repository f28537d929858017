"""When a training ends, and how much of it is done."""

import math
from dataclasses import dataclass

from easydict import EasyDict

from graphscribe.runner.state import TrainState

ENDLESS = 2**62  # The last update of a run that only minutes bound


@dataclass(frozen=True)
class Length:
    train: EasyDict
    batches_per_epoch: int

    @property
    def seconds(self) -> float:
        return 60 * (self.train.max_minutes or math.inf)

    def last_update(self, state: TrainState) -> int:
        last = self.train.max_steps or ENDLESS
        if self.train.max_epoch:
            left = (self.train.max_epoch - state.epoch) * self.batches_per_epoch - state.batch
            last = min(last, state.updates + left)
        return last

    def out_of_patience(self, state: TrainState) -> bool:
        return state.stale >= (self.train.patience or math.inf)

    def done(self, state: TrainState) -> bool:
        return (
            state.updates >= self.last_update(state)
            or state.seconds >= self.seconds
            or self.out_of_patience(state)
        )

    def share(self, state: TrainState) -> float:
        """From 0 in the warm-up to 1 at the end, by the limit that is nearest."""
        warm = self.train.warmup_steps
        if state.updates <= warm:
            return 0.0
        by_steps = (state.updates - warm) / max(self.last_update(state) - warm, 1)
        return min(1.0, max(by_steps, state.seconds / self.seconds))
