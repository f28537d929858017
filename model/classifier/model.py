"""The classifier as the runner sees it: its classes, its network and its two losses."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from easydict import EasyDict
from torch import Tensor, nn
from torch.nn import functional

from graphscribe.config.errors import InputError
from graphscribe.model.base import Model
from graphscribe.model.classifier.batch import ClassCollate, GraphBatch
from graphscribe.model.classifier.layers import LAYERS
from graphscribe.model.layers import Mlp
from graphscribe.utils.batching import Loss
from graphscribe.utils.graph import Graph, Label, Traits
from graphscribe.utils.kernels.gather import gather_sum
from graphscribe.utils.packed import by_outline, labels_of

MAX_DEGREE = 64  # Higher degrees share one input.
MAX_CLASSES = 1000
MAX_NODE_LABELS = 100_000
TOP = 5


class GraphClassifier(Model):
    def __init__(
        self,
        config: EasyDict,
        sizes: Sequence[int],
        classes: Sequence[Label] = (0, 1),
        node_labels: Sequence[Label] = (),
    ) -> None:
        super().__init__(config, sizes)
        model, width = config.model, config.model.hidden_dim
        self.config, self.classes, self.node_labels = config, list(classes), list(node_labels)
        self.binary = model.task == "complete_graph_label"
        self.traits = Traits(node_labels=bool(node_labels), classes=not self.binary)
        self.class_index = {str(label): i for i, label in enumerate(classes)}
        self.degrees = nn.Embedding(MAX_DEGREE + 1, width)
        self.labels = nn.Embedding(len(node_labels) + 1, width, padding_idx=0)
        self.layers = nn.ModuleList(LAYERS[model.layer](model) for _ in range(model.num_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in self.layers)
        self.dropout = nn.Dropout(model.dropout)
        self.output = Mlp(2 * width + 1, width, 1 if self.binary else len(classes))

    @classmethod
    def survey(cls, config: EasyDict, *parts: Sequence[Graph]) -> dict[str, Any]:
        found = _distinct(
            labels_of(parts[0], "node_labels") if config.model.use_node_labels else ()
        )
        if len(found) > MAX_NODE_LABELS:
            raise InputError(
                f"{config.dataset.name} has {len(found)} node labels, and the limit is "
                f"{MAX_NODE_LABELS}; set model.use_node_labels=false"
            )
        if config.model.task == "complete_graph_label":
            return {"classes": [0, 1], "node_labels": found}
        classes = _distinct(label for part in parts for label in labels_of(part, "label"))
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise InputError(
                f"model.task=graph_label needs 2 to {MAX_CLASSES} classes, but "
                f"{config.dataset.name} has {len(classes)}; a TU folder holds them in "
                "NAME_graph_labels.txt, and dataset.graph_label names them in other formats"
            )
        return {"classes": classes, "node_labels": found}

    @property
    def class_names(self) -> list[str]:
        return ["prefix", "complete"] if self.binary else list(map(str, self.classes))

    @by_outline
    def accepts(self, graph: Graph) -> bool:
        return self.binary or (graph.label is not None and str(graph.label) in self.class_index)

    def collate(self, training: bool) -> ClassCollate:
        return ClassCollate(
            None if self.binary else self.class_index,
            {str(label): i for i, label in enumerate(self.node_labels, 1)},
            1 if training else self.config.model.num_valid_prefixes,
            self.config.dataset.num_fwd_pass,
        )

    def logits(self, batch: GraphBatch) -> Tensor:
        """[graphs, classes]. With one output z, the two logits are 0 and z."""
        state = self.degrees(batch.degrees.clamp(max=MAX_DEGREE)) + self.labels(batch.labels)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            state = state + self.dropout(norm(layer(state, batch)).relu())
        nodes, sizes = torch.arange(len(state), device=state.device), batch.sizes[:, None]
        mean = gather_sum(state, nodes, batch.graph_of, len(sizes)) / sizes
        # The maximum sees one odd node among hundreds, as a prefix that lacks a single node has.
        owners = batch.graph_of[:, None].expand_as(state)
        peak = torch.zeros_like(mean).scatter_reduce(0, owners, state, "amax", include_self=False)
        logits = self.output(torch.cat([mean, peak, sizes.to(state.dtype).log()], 1)).to(
            state.dtype
        )
        return functional.pad(logits, (1, 0)) if self.binary else logits

    def forward(self, batch: GraphBatch) -> Loss:
        return self.loss(self.logits(batch), batch)

    def loss(self, logits: Tensor, batch: GraphBatch) -> Loss:
        """Cross-entropy, which over the logits 0 and z is binary cross-entropy."""
        weight = batch.weights.sum()
        costs = functional.cross_entropy(logits, batch.targets, reduction="none")
        ranks = rank_of_targets(logits.detach(), batch.targets)
        counted = {"acc": ranks == 0, "top1_error": ranks > 0}
        if not self.binary:
            counted[f"top{TOP}_error"] = ranks >= TOP
        stats = {
            name: torch.stack([(flags * batch.weights).sum(), weight])
            for name, flags in counted.items()
        }
        return Loss((costs * batch.weights).sum(), weight, stats)


def _distinct(labels: Iterable[Label]) -> list[Label]:
    """In order, as plain values. If any is text then all are, so that 1 and "1" are one label."""
    found = set(labels)
    if any(isinstance(label, str) for label in found):
        return sorted(set(map(str, found)))
    return sorted(map(int, found))


def rank_of_targets(logits: Tensor, targets: Tensor) -> Tensor:
    """[graphs] how many classes come before the right one. Ties go to the lower class."""
    order = logits.argsort(dim=1, descending=True, stable=True)
    return (order == targets[:, None]).int().argmax(1)
