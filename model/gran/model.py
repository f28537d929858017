"""GRAN as the runner sees it: its two losses, its likelihood and its sampler."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from easydict import EasyDict
from torch import Tensor, nn

from graphscribe.model import mixture
from graphscribe.model.gran.batch import PrefixBatch
from graphscribe.model.gran.collate import GranBatch, GranCollate, Part
from graphscribe.model.gran.network import Logits, Network
from graphscribe.model.gran.sampler import grow
from graphscribe.utils.batching import Loss
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.graph import Graph

SCORING_NODES = 20_000  # Packed nodes per forward pass when scoring, which bounds its memory


class GRANMixtureBernoulli(Network):
    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__(config, sizes)
        self.per_pair = config.model.loss == "per_pair"
        # Holds the edge weight under the name that the original's snapshots give it.
        edge_weight = torch.tensor([config.model.edge_weight])
        self.adj_loss_func = nn.BCEWithLogitsLoss(pos_weight=edge_weight)

    def collate(self, training: bool) -> GranCollate:
        steps = self.dataset.num_subgraph_batch if self.dataset.is_sample_subgraph else None
        if not training:
            steps = self.dataset.num_valid_subgraph or steps
        return GranCollate(self.plan, self.per_pair, steps, self.dataset.num_fwd_pass)

    def forward(self, batch: GranBatch) -> Loss:
        steps = self.step_scores(batch, self.adj_loss_func.pos_weight if self.per_pair else None)
        sums = steps.new_zeros(len(batch.scale) * self.orders).index_add(0, batch.ordering, steps)
        scores = sums.view(-1, self.orders) * batch.scale[:, None]
        if self.per_pair:
            return Loss(-(scores.logsumexp(1) * batch.share).sum(), batch.share.sum(), {})
        # The mean over orders stays unbiased when steps are sampled; a logsumexp would not.
        nll = -scores.mean(1).sum()
        stats = {"nll_per_graph": torch.stack([nll.detach(), batch.share.sum()])}
        return Loss(nll, (batch.num_nodes * batch.share).sum(), stats)

    def step_scores(self, batch: GranBatch, edge_weight: Tensor | None = None) -> Tensor:
        """[problems] the log-probability of each step's answer."""
        logits = self.logits(batch.prefixes)
        weights = batch.scored
        if edge_weight is not None:
            weights = weights * (1 + (edge_weight - 1) * batch.targets)
        scores = mixture.log_probability(
            logits.edge, logits.mixture, batch.prefixes.pair_problem, batch.targets, weights
        )
        if logits.stop is None:
            return scores
        costs = mixture.cost(logits.stop, batch.stop_targets)
        return scores - (costs * batch.stop_scored).sum(1)

    @torch.no_grad()
    def log_likelihood(self, graph: Graph) -> float:
        if not self.can_draw(graph):
            return -math.inf
        collate = GranCollate(self.plan, per_pair=False)
        steps = self.plan.steps(graph.num_nodes)
        nodes = min(self.plan.window or graph.num_nodes, graph.num_nodes) + self.plan.block
        together = max(1, SCORING_NODES // (nodes * self.plan.block))
        total = 0.0
        for first in range(0, len(steps), together):
            batch = collate.batch([Part([graph], steps[first : first + together])])
            total += float(self.step_scores(to_device(batch, self.device)).double().sum())
        return total

    @torch.no_grad()
    def sample(
        self, count: int, rng: np.random.Generator, deadline: float = math.inf
    ) -> list[Graph]:
        def predict(batch: PrefixBatch) -> Logits:
            return self.logits(to_device(batch, self.device))

        sizes = self.draw_sizes(count, rng)
        return grow(predict, self.plan, sizes, self.temperature, rng, deadline)
