"""How far a training has come."""

import math
from dataclasses import dataclass


@dataclass
class TrainState:
    """With the seed, this fixes every batch to come. Snapshots keep it as `progress`."""

    epoch: int = 0  # Epochs done
    batch: int = 0  # Batches done in the epoch under way
    updates: int = 0  # Skipped steps too
    seconds: float = 0.0  # Spent in the loop, over all resumes
    best_loss: float | None = None  # The best snapshot's dev score, by the Runner's criterion
    skipped: int = 0
    skipped_last: bool = False
    failures: int = 0  # Steps skipped since the last good one, but for float16's own overflows
    lowest: float | None = None  # Of the periodic validations, for early stopping
    stale: int = 0  # Periodic validations since that one

    def advance(self, batches_per_epoch: int) -> None:
        self.updates += 1
        self.batch += 1
        if self.batch >= batches_per_epoch:
            self.epoch, self.batch = self.epoch + 1, 0

    def note_step(self, applied: bool, expected: bool) -> None:
        self.skipped_last = not applied
        self.skipped += not applied
        self.failures = 0 if applied else self.failures + (not expected)

    def note_validation(self, score: float) -> None:
        self.stale += 1
        if score < (math.inf if self.lowest is None else self.lowest):
            self.lowest, self.stale = score, 0

    def ends_period(self, epochs: int) -> bool:
        return self.batch == 0 and self.epoch % epochs == 0
