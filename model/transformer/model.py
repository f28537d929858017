"""The row transformer as the runner sees it: its loss, its likelihood and its sampler."""

import math

import numpy as np
import torch
from torch import Tensor

from graphscribe.model import mixture
from graphscribe.model.transformer.batch import RowBatch, RowCollate, columns_of_slots, pack
from graphscribe.model.transformer.network import Network
from graphscribe.model.transformer.sampler import grow
from graphscribe.utils.batching import Loss
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.graph import Graph


class RowTransformer(Network):
    def collate(self, training: bool) -> RowCollate:
        return RowCollate(self.plan, self.dataset.num_fwd_pass)

    def forward(self, batch: RowBatch) -> Loss:
        """Nats per node. With several orders, their mean."""
        nll = -self.row_scores(batch).sum() / self.orders
        stats = {"nll_per_graph": torch.stack([nll.detach(), batch.last.sum() / self.orders])}
        return Loss(nll, nll.new_tensor(len(batch.last) / self.orders), stats)

    def row_scores(self, batch: RowBatch) -> Tensor:
        """[tokens] the log-probability of what follows each row: the next row, or the end."""
        logits, tokens = self.logits(self.states(batch)), len(batch.positions)
        targets = batch.last.new_zeros(tokens, self.slots)
        targets[batch.later - 1, batch.slots] = 1
        _, allowed = columns_of_slots(self.plan, batch.positions + 1)
        weights = allowed * (1 - batch.last[:, None])
        group = torch.arange(tokens * self.slots, device=targets.device) // self.slots
        scores = mixture.log_probability(
            logits.edge.flatten(0, 1), logits.mixture, group, targets.flatten(), weights.flatten()
        )
        if logits.stop is None:
            return scores
        asked = batch.positions + 1 < self.plan.max_nodes
        return scores - mixture.cost(logits.stop, batch.last) * asked

    @torch.no_grad()
    def log_likelihood(self, graph: Graph) -> float:
        if not self.can_draw(graph):
            return -math.inf
        batch = to_device(pack(self.plan, [graph]), self.device)
        return float(self.row_scores(batch).double().sum())

    @torch.no_grad()
    def sample(
        self, count: int, rng: np.random.Generator, deadline: float = math.inf
    ) -> list[Graph]:
        return grow(self, self.draw_sizes(count, rng), rng, deadline)
