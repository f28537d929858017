"""What passes between the DataLoader, a model and the training loop."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphscribe.utils.graph import Graph

Sums = dict[str, tuple[float, float]]  # name -> a sum and its count


class Visit(NamedTuple):
    """One graph, once in one epoch."""

    orderings: list[Graph]  # The graph in each of the configured node orders
    rng: np.random.Generator  # For all of this visit's random choices


def in_passes(visits: Sequence[Visit], passes: int) -> list[Sequence[Visit]]:
    """For a model that takes whole graphs: each forward pass's share of them."""
    return [visits[first::passes] for first in range(min(passes, len(visits)))]


class Loss(NamedTuple):
    """Sums rather than means, so that chunks and passes add up exactly."""

    total: Tensor  # []
    weight: Tensor  # [] the count that `total` is a sum over
    stats: dict[str, Tensor]  # name -> [2] a sum and its own count

    def sums(self) -> Sums:
        stats = {name: tuple(pair.tolist()) for name, pair in self.stats.items()}
        return {"loss": (self.total.item(), self.weight.item()), **stats}

    @classmethod
    def of(cls, sums: Sums) -> "Loss":
        stats = {name: torch.tensor(pair) for name, pair in sums.items()}
        total, weight = stats.pop("loss")
        return cls(total, weight, stats)

    def means(self) -> dict[str, float]:
        return means_of(self.sums())

    def is_finite(self) -> bool:
        return math.isfinite(self.total.item())

    def detach(self) -> "Loss":
        return self._replace(total=self.total.detach())


def means_of(sums: Sums) -> dict[str, float]:
    """A stat whose count is zero is absent."""
    return {name: total / count for name, (total, count) in sums.items() if count}


def add_losses(losses: Sequence[Loss]) -> Loss:
    """Their sum, on the first one's device."""
    total, weight, stats = losses[0].total, losses[0].weight, dict(losses[0].stats)
    for loss in losses[1:]:
        total = total + loss.total.to(total.device)
        weight = weight + loss.weight.to(total.device)
        for name, pair in loss.stats.items():
            stats[name] = pair.to(total.device) + stats.get(name, 0)
    return Loss(total, weight, stats)
