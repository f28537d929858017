"""GRAN as the runner sees it: its two losses, its likelihood and its sampler."""

import logging
import math
from collections.abc import Sequence

import numpy as np
import torch
from easydict import EasyDict
from torch import Tensor, nn
from torch.nn import functional

from graphscribe.config.errors import InputError
from graphscribe.config.schema import NODE_ORDERS
from graphscribe.model import mixture
from graphscribe.model.gran.batch import PrefixBatch, Rows
from graphscribe.model.gran.collate import GranBatch, GranCollate, Part
from graphscribe.model.gran.network import Logits, Network
from graphscribe.model.gran.sampler import grow
from graphscribe.utils.batching import Loss
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.graph import Graph

log = logging.getLogger(__name__)

SCORING_NODES = 20_000  # Packed nodes per forward pass when scoring, which bounds its memory


class GRANMixtureBernoulli(Network):
    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__(config, sizes)
        if max(sizes) > self.plan.max_nodes:
            raise InputError(
                f"model.max_num_nodes is {self.plan.max_nodes}, but training graph "
                f"{int(np.argmax(sizes)) + 1} has {max(sizes)} nodes; raise it, or set it to null"
            )
        self.dataset = config.dataset
        self.orders = len(NODE_ORDERS[config.dataset.node_order])
        self.per_pair = config.model.loss == "per_pair"
        self.temperature = config.model.temperature
        # Holds the edge weight under the name that the original's snapshots give it.
        edge_weight = torch.tensor([config.model.edge_weight])
        self.adj_loss_func = nn.BCEWithLogitsLoss(pos_weight=edge_weight)

    def accepts(self, graph: Graph) -> bool:
        return graph.num_nodes <= self.plan.max_nodes

    def review(self, graphs: Sequence[Graph]) -> None:
        edges = sum(graph.num_edges for graph in graphs)
        if lost := edges - len(Rows.of(graphs, self.plan).columns):
            short_edges = self.dataset.node_order == "cuthill_mckee"
            log.warning(
                "%d of %d training edges (%.2f%%) reach past model.context_window=%d and are left "
                "out; a wider window%s keeps more",
                *(lost, edges, 100 * lost / edges, self.plan.window),
                "" if short_edges else " or dataset.node_order=cuthill_mckee",
            )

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
        costs = functional.softplus(logits.stop * (1 - 2 * batch.stop_targets))
        return scores - (costs * batch.stop_scored).sum(1)

    @torch.no_grad()
    def log_likelihood(self, graph: Graph) -> float:
        if not self.accepts(graph) or len(Rows.of([graph], self.plan).columns) < graph.num_edges:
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

    def size_log_likelihood(self, graph: Graph) -> float:
        if self.plan.learned_stop:
            return 0.0
        count = self.sizes.count(graph.num_nodes)
        return math.log(count / len(self.sizes)) if count else -math.inf

    @torch.no_grad()
    def sample(
        self, count: int, rng: np.random.Generator, deadline: float = math.inf
    ) -> list[Graph]:
        def predict(batch: PrefixBatch) -> Logits:
            return self.logits(to_device(batch, self.device))

        sizes = rng.choice([self.plan.max_nodes] if self.plan.learned_stop else self.sizes, count)
        return grow(predict, self.plan, sizes, self.temperature, rng, deadline)
