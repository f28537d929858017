"""How far a training has come."""

from dataclasses import dataclass


@dataclass
class TrainState:
    """With the seed, this fixes every batch to come. Snapshots keep it as `progress`."""

    epoch: int = 0  # Epochs done
    batch: int = 0  # Batches done in the epoch under way
    updates: int = 0
    seconds: float = 0.0  # Spent in the loop, over all resumes
    best_loss: float | None = None  # On the dev graphs

    def advance(self, batches_per_epoch: int) -> None:
        self.updates += 1
        self.batch += 1
        if self.batch >= batches_per_epoch:
            self.epoch, self.batch = self.epoch + 1, 0

    def ends_period(self, epochs: int) -> bool:
        return self.batch == 0 and self.epoch % epochs == 0
