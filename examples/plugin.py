"""A plugin with one of each: a data set, a model, a runner and a hook.

python run_exp.py -c examples/plugin.yaml
python run_exp.py -c examples/plugin.yaml --test
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import torch
from easydict import EasyDict
from torch import Tensor, nn
from torch.nn import functional

from graphscribe.config.field import Field
from graphscribe.model.base import Generator
from graphscribe.runner import plugins
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.runner.hooks import Hook
from graphscribe.utils.batching import Loss, Visit
from graphscribe.utils.graph import Graph


@plugins.register_dataset
def strips() -> list[nx.Graph]:
    """Each node is linked to the two that follow it."""
    return [nx.power(nx.path_graph(size), 2) for size in range(8, 38)]


class Counts(NamedTuple):
    pairs: Tensor  # [reach] node pairs at each offset; the last entry counts all farther ones too
    links: Tensor  # [reach] those that are edges


@dataclass
class Count:
    """The collate. It is a class so that loader workers can be sent a copy."""

    reach: int

    def __call__(self, visits: Sequence[Visit]) -> list[Counts]:
        return [self.of([visit.orderings[0] for visit in visits])]

    def slots(self, pairs: np.ndarray) -> np.ndarray:
        return np.minimum(pairs[:, 1] - pairs[:, 0], self.reach) - 1

    def of(self, graphs: Sequence[Graph]) -> Counts:
        def count(pairs: list[np.ndarray]) -> Tensor:
            slots = self.slots(np.concatenate(pairs))
            return torch.from_numpy(np.bincount(slots, minlength=self.reach)).float()

        every = [_all_pairs(graph.num_nodes) for graph in graphs]
        return Counts(count(every), count([graph.edges for graph in graphs]))


def _all_pairs(size: int) -> np.ndarray:
    return np.transpose(np.triu_indices(size, 1))


@plugins.register_model(
    reach=Field(int, 8, "Offsets that have a probability of their own", least=1)
)
class Banded(Generator):
    """Links two nodes with a probability that depends on how far apart their numbers are."""

    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__(config, sizes)
        self.count = Count(config.model.reach)
        self.logits = nn.Parameter(torch.zeros(config.model.reach))

    def collate(self, training: bool) -> Count:
        return self.count

    def forward(self, batch: Counts) -> Loss:
        nll = batch.pairs * functional.softplus(self.logits) - batch.links * self.logits
        return Loss(nll.sum(), batch.pairs.sum(), {})

    def sample(
        self, count: int, rng: np.random.Generator, deadline: float = math.inf
    ) -> list[Graph]:
        chances, graphs = self.logits.detach().sigmoid().cpu().numpy(), []
        for size in rng.choice(self.sizes, count):
            pairs = _all_pairs(size)
            linked = rng.random(len(pairs)) < chances[self.count.slots(pairs)]
            graphs.append(Graph.from_edges(size, pairs[linked]))
        return graphs

    def log_likelihood(self, graph: Graph) -> float:
        counts = Counts(*(part.to(self.device) for part in self.count.of([graph])))
        return -self(counts).total.item()

    def size_log_likelihood(self, graph: Graph) -> float:
        share = self.sizes.count(graph.num_nodes) / len(self.sizes)
        return math.log(share) if share else -math.inf


@plugins.register_hook
class WeightNorm(Hook):
    """Adds a curve of its own to metrics.jsonl and TensorBoard."""

    def after_step(self, loss: Loss, rate: float) -> None:
        if self.due(epochs=10):
            norm = nn.utils.get_total_norm(list(self.runner.model.parameters()))
            self.runner.recorder.write("weights", self.state, {"norm": norm.item()})


@plugins.register_runner
class BriefRunner(GranRunner):
    """Prints one line after a test."""

    @staticmethod
    def describe(report: dict[str, Any]) -> str:
        return f"degree MMD {report['mmd']['degree']:.2g}; the rest is in {report['folder']}"
