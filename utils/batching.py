"""What passes between the DataLoader, a model and the training loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from graphscribe.utils.graph import Graph


class Visit(NamedTuple):
    """One graph, once in one epoch."""

    orderings: list[Graph]  # The graph in each of the configured node orders
    rng: np.random.Generator  # For all of this visit's random choices


class Loss(NamedTuple):
    """Sums rather than means, so that chunks and passes add up exactly."""

    total: Tensor  # []
    weight: Tensor  # [] the count that `total` is a sum over
    stats: dict[str, Tensor]  # name -> [2] a sum and its own count

    def means(self) -> dict[str, float]:
        sums = {"loss": (self.total, self.weight)} | self.stats
        return {name: float(pair[0] / pair[1]) for name, pair in sums.items()}

    def detach(self) -> "Loss":
        return self._replace(total=self.total.detach())


def add_losses(losses: Sequence[Loss]) -> Loss:
    """Their sum, on the first one's device."""
    total, weight, stats = losses[0].total, losses[0].weight, dict(losses[0].stats)
    for loss in losses[1:]:
        total = total + loss.total.to(total.device)
        weight = weight + loss.weight.to(total.device)
        for name, pair in loss.stats.items():
            stats[name] = pair.to(total.device) + stats.get(name, 0)
    return Loss(total, weight, stats)
