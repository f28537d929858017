"""Whole graphs as sequences of rows, packed end to end without padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphscribe.model.plan import Plan
from graphscribe.model.rows import Rows
from graphscribe.utils.batching import Visit, in_passes
from graphscribe.utils.graph import Graph


class RowBatch(NamedTuple):
    """Token t of a graph holds the row of node t, and predicts that of node t + 1."""

    lengths: list[int]  # [graphs] nodes
    positions: Tensor  # [tokens] the node's number in its graph
    last: Tensor  # [tokens] 1 for a graph's last node
    later: Tensor  # [edges] the token whose row holds the edge
    earlier: Tensor  # [edges] the token at its other end
    slots: Tensor  # [edges] its place in that row


def row_width(plan: Plan) -> int:
    """A row has a slot for every link that the sampler can draw."""
    farthest = max(plan.max_nodes - 1, 1)
    return min(plan.window or farthest, farthest) if plan.relative else farthest


def columns_of_slots(plan: Plan, nodes: Tensor) -> tuple[Tensor, Tensor]:
    """[nodes, slots] the earlier node that each slot of these nodes' rows names, and if it may."""
    slots, rows = torch.arange(row_width(plan), device=nodes.device), nodes[:, None]
    columns = rows - 1 - slots if plan.relative else slots.expand(len(nodes), -1)
    oldest = (rows - (plan.window or plan.max_nodes)).clamp(min=0)
    return columns, (oldest <= columns) & (columns < rows)


def pack(plan: Plan, graphs: Sequence[Graph]) -> RowBatch:
    lengths = [graph.num_nodes for graph in graphs]
    rows = Rows.of(graphs, plan)
    positions = np.concatenate([np.arange(length) for length in lengths])
    last = (positions == np.repeat(lengths, lengths) - 1).astype(np.float32)
    later = np.repeat(np.arange(len(positions)), rows.ends - rows.starts)
    offsets = positions[later] - rows.columns
    slots = offsets - 1 if plan.relative else rows.columns
    arrays = positions, last, later, later - offsets, slots
    return RowBatch(lengths, *map(torch.from_numpy, arrays))


@dataclass(frozen=True)
class RowCollate:
    plan: Plan
    passes: int = 1

    def __call__(self, visits: Sequence[Visit]) -> list[RowBatch]:
        return [
            pack(self.plan, [graph for visit in share for graph in visit.orderings])
            for share in in_passes(visits, self.passes)
        ]
