"""A mixture of Bernoulli distributions: each group of pairs shares one component."""

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from graphscribe.utils.kernels.gather import gather_sum


def log_probability(
    edge: Tensor, mixture: Tensor, group: Tensor, targets: Tensor, weights: Tensor
) -> Tensor:
    """[groups], from logits `edge` [pairs, components] and `mixture` [groups, components].

    `group`, `targets` and `weights` have one entry per pair. A weight of 0 leaves a pair out.
    """
    costs = functional.softplus(edge * (1 - 2 * targets)[:, None]) * weights[:, None]
    pairs = torch.arange(len(group), device=group.device)
    return (mixture.log_softmax(1) - gather_sum(costs, pairs, group, len(mixture))).logsumexp(1)


def draw(
    edge: np.ndarray, mixture: np.ndarray, group: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw a component for each group, and then whether each of its pairs is linked."""
    component = (mixture + rng.gumbel(size=mixture.shape)).argmax(1)
    return rng.random(len(group)) < expit(edge[np.arange(len(group)), component[group]])
