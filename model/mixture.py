"""A mixture of Bernoulli distributions: each group of pairs shares one component."""

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from torch.nn import functional

from graphscribe.config.errors import Diverged
from graphscribe.utils.kernels.gather import gather_sum


def cost(logits: Tensor, targets: Tensor) -> Tensor:
    """The negative log-probability of each 0 or 1, in the targets' precision or better."""
    return functional.softplus(logits * (1 - 2 * targets))


def log_probability(
    edge: Tensor, mixture: Tensor, group: Tensor, targets: Tensor, weights: Tensor
) -> Tensor:
    """[groups], from logits `edge` [pairs, components] and `mixture` [groups, components].

    `group`, `targets` and `weights` have one entry per pair. A weight of 0 leaves a pair out.
    """
    costs = cost(edge, targets[:, None]) * weights[:, None]
    pairs = torch.arange(len(group), device=group.device)
    prior = mixture.log_softmax(1, dtype=costs.dtype)
    return (prior - gather_sum(costs, pairs, group, len(mixture))).logsumexp(1)


@torch.no_grad()
def prime(edge: nn.Linear, mixture: nn.Linear) -> None:
    """Start the last layers with rare links, and components that differ but are equally likely.

    From torch's defaults one component takes all the weight within a few hundred steps. A row's
    links are then independent, and "exactly one of these nodes" cannot be learned.
    """
    edge.weight.mul_(5)
    edge.bias.fill_(-3)
    mixture.weight.zero_()
    mixture.bias.zero_()


def tempered(logits: Tensor, temperature: float) -> np.ndarray:
    values = logits.cpu().double().numpy()
    if not np.isfinite(values).all():
        raise Diverged("the model's outputs are not finite: its training diverged")
    return values / temperature


def draw(
    edge: np.ndarray, mixture: np.ndarray, group: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw a component for each group, and then whether each of its pairs is linked."""
    component = (mixture + rng.gumbel(size=mixture.shape)).argmax(1)
    return rng.random(len(group)) < expit(edge[np.arange(len(group)), component[group]])
