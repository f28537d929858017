"""EdgeScan as the training loop sees it."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from easydict import EasyDict
from torch import Tensor

from graphscribe.config.errors import InputError
from graphscribe.model.base import Generator
from graphscribe.model.scan.batch import ScanBatch, ScanCollate
from graphscribe.model.scan.fitting import common_buckets, rules_of
from graphscribe.model.scan.network import ScanNetwork
from graphscribe.model.scan.sampler import Sampler, Sharpness
from graphscribe.model.scan.vocabulary import UnknownLabel, Vocabulary
from graphscribe.utils.batching import Loss
from graphscribe.utils.data_parallel import to_device
from graphscribe.utils.graph import Graph

AVERAGED_SHARE = 0.1  # The average of the weights reaches back about this share of the updates.


class EdgeScan(Generator):
    """In training mode it uses `network`, and otherwise the running `average` of that."""

    orders_to_score = 16
    sharpness: Tensor  # [3] the Sharpness that was chosen at the end of the training

    def __init__(
        self,
        config: EasyDict,
        sizes: Sequence[int],
        buckets: Mapping[str, Any] | None = None,
        vocabulary: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(config, sizes)
        model = self.settings = config.model
        self.node_order = config.dataset.node_order
        self.vocabulary = Vocabulary(**vocabulary or {})
        self.traits, rules = self.vocabulary.traits, rules_of(config, max(sizes))
        walker = ScanCollate.of(rules, model.without, buckets, self.vocabulary)
        self.walker = replace(walker, passes=config.dataset.num_fwd_pass)
        rows = walker.question.size, walker.summary.size
        self.network = ScanNetwork(
            *rows, model.hidden_dim, model.num_layers, model.dropout, walker.rules.kinds
        )
        self.average = _with_buffers_for_weights(self.network)
        self.max_nodes = model.max_num_nodes or 2 * max(sizes)
        self.register_buffer("sharpness", torch.tensor(Sharpness(), dtype=torch.float64))

    @classmethod
    def survey(cls, config: EasyDict, *parts: Sequence[Graph]) -> dict[str, Any]:
        """The training graphs must be in the run's node order."""
        largest = max(graph.num_nodes for part in parts for graph in part)
        return cls.constants(config, parts[0], largest, Vocabulary.of(*parts))

    @staticmethod
    def constants(
        config: EasyDict, ordered: Sequence[Graph], largest: int, vocabulary: Vocabulary
    ) -> dict[str, Any]:
        """`survey`, from a few of the training graphs."""
        collate = ScanCollate.of(rules_of(config, largest), config.model.without, None, vocabulary)
        labels = {"vocabulary": asdict(vocabulary)} if any(vocabulary.traits) else {}
        return {"buckets": common_buckets(collate, ordered), **labels}

    @property
    def active(self) -> ScanNetwork:
        return self.network if self.training else self.average

    @torch.no_grad()
    def after_update(self, updates: int) -> None:
        averages, weights = list(self.average.buffers()), tuple(self.network.parameters())
        torch._foreach_lerp_(averages, weights, min(1.0, 1 / (AVERAGED_SHARE * updates)))

    def collate(self, training: bool) -> ScanCollate:
        return replace(self.walker, training=training)

    def forward(self, batch: ScanBatch) -> Loss:
        """Nats per graph."""
        total, graphs = self.active(batch)[0], batch.shares.sum()
        questions = torch.stack([graphs.new_tensor(len(batch.answers)), graphs])
        return Loss(total, graphs, {"questions": questions})

    def log_likelihood(self, graph: Graph) -> float:
        """Of its class too. For a graph without one, the sum over the classes.

        A graph with a label that the model does not know is impossible.
        """
        vocabulary = self.vocabulary
        if missing := vocabulary.lacking(graph):
            raise InputError(f"the model has {' and '.join(missing)}, which these graphs lack")
        try:
            if not vocabulary.classes:
                return self._of_answers(graph)
            if graph.label is None:
                classed = (replace(graph, label=label) for label, _ in vocabulary.classes)
                return float(np.logaddexp.reduce(list(map(self.log_likelihood, classed))))
            chance = vocabulary.class_chances[vocabulary.class_code(graph.label)]
            return math.log(chance) + self._of_answers(graph) if chance else -math.inf
        except UnknownLabel:
            return -math.inf

    @torch.no_grad()
    def _of_answers(self, graph: Graph) -> float:
        batch = to_device(self.walker.replay(graph).tensors(), self.device)
        margins = self.active(batch)[1].double() * (2 * batch.answers - 1)
        return float(torch.nn.functional.logsigmoid(margins).sum())

    def sharpen(self, sharpness: Sharpness) -> None:
        self.sharpness.copy_(torch.tensor(sharpness, dtype=torch.float64))

    def sampling_settings(self) -> dict[str, float]:
        chosen = Sharpness(*self.sharpness.tolist())._asdict()
        return chosen | {k: self.settings[k] for k in chosen if self.settings[k] is not None}

    def sample(
        self, count: int, rng: np.random.Generator, deadline: float = math.inf
    ) -> list[Graph]:
        return self.sampler().sample(count, rng, deadline)

    def sampler(self) -> Sampler:
        sharpness = Sharpness(**self.sampling_settings())
        return Sampler.of(self.active, self.walker, sharpness, self.max_nodes)


def _with_buffers_for_weights(network: ScanNetwork) -> ScanNetwork:
    """A copy that snapshots keep, and that no optimizer sees."""
    twin = copy.deepcopy(network)
    for module in twin.modules():
        for name, weight in list(module.named_parameters(recurse=False)):
            delattr(module, name)
            module.register_buffer(name, weight.detach())
    return twin
