"""From the features to a logit for every question."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphscribe.model.scan import fused
from graphscribe.model.scan.batch import ScanBatch
from graphscribe.model.scan.fused import Head
from graphscribe.model.scan.observe import ROLES
from graphscribe.model.scan.recurrence import recur
from graphscribe.model.scan.state import KINDS
from graphscribe.utils.kernels.bridge import array, compiled_for
from graphscribe.utils.kernels.linear import linear

EMBEDDING_SCALE = 0.05


class ScanNetwork(nn.Module):
    def __init__(
        self,
        question_rows: int,
        summary_rows: int,
        width: int,
        layers: int,
        dropout: float,
        kinds: int = len(KINDS),
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.summary = nn.Parameter(2 * EMBEDDING_SCALE * torch.randn(summary_rows, width))
        self.recurrent: Any = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(layers))
        self.project = nn.Linear(width, ROLES * width, bias=False)
        rows = kinds * question_rows
        self.embedding = nn.Parameter(EMBEDDING_SCALE * torch.randn(rows, width))
        self.weight = nn.Parameter(torch.randn(width, width) / width**0.5)
        self.bias = nn.Parameter(torch.zeros(1, width))
        self.readout = nn.Parameter(torch.randn(kinds, width + 1) / width)

    def forward(self, batch: ScanBatch) -> tuple[Tensor, Tensor]:
        """The summed cross-entropy of the answers, and the logits, which have no gradient."""
        head = self.head(self.states(batch))
        if not compiled_for(self.embedding):
            return plain_loss(batch, head)
        questions = fused.Questions(*map(array, batch[:4]))
        return fused.LossAndLogits.apply(questions, torch.is_grad_enabled(), *head)

    def head(self, states: Tensor) -> Head:
        return Head(self.embedding, states, self.weight, self.bias, self.readout)

    def states(self, batch: ScanBatch) -> Tensor:
        """[ROLES * states, width] what each node adds to a question's first layer, in each role."""
        if compiled_for(self.summary):
            x = fused.SumOfRows.apply(self.summary, batch.summaries).relu()
        else:
            x = _sum_of_rows(self.summary, batch.summaries).relu()
        for layer in self.recurrent:
            x = x + recur(linear(x, layer.weight, layer.bias), batch.sources)
        x = functional.dropout(x, self.dropout, self.training)
        return linear(x, self.project.weight).reshape(-1, x.shape[1])


def _sum_of_rows(table: Tensor, rows: Tensor) -> Tensor:
    at_least_single = torch.promote_types(table.dtype, torch.float32)
    return functional.embedding_bag(rows.long(), table.to(at_least_single), mode="sum")


def plain_loss(batch: ScanBatch, head: Head) -> tuple[Tensor, Tensor]:
    first = _sum_of_rows(head.embedding, batch.features) + _sum_of_rows(head.states, batch.states)
    second = (first.relu() @ head.weight + head.bias).relu()
    every = functional.linear(second, head.readout[:, :-1], head.readout[:, -1])
    logits = every.gather(1, batch.kinds.long()[:, None])[:, 0].float()
    loss = functional.binary_cross_entropy_with_logits(logits, batch.answers, reduction="sum")
    return loss, logits.detach()
