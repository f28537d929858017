"""From ordered graphs to sub-problems with their answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphscribe.model.gran.batch import PrefixBatch, Rows, pack
from graphscribe.model.plan import Plan
from graphscribe.utils.batching import Visit
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel

Array = np.ndarray


class GranBatch(NamedTuple):
    prefixes: PrefixBatch
    targets: Tensor  # [pairs] 1 where there is an edge
    scored: Tensor  # [pairs] 1 where the pair counts in the loss
    stop_targets: Tensor  # [problems, block] 1 at the first node that the graph does not have
    stop_scored: Tensor  # [problems, block] 1 where the sampler would ask whether to stop
    ordering: Tensor  # [problems] graph * orders + order
    num_nodes: Tensor  # [graphs]
    share: Tensor  # [graphs] this pass's part of the graph's visit; the passes' parts sum to 1
    scale: Tensor  # [graphs] turns a sum over this pass's steps into its part of the graph's loss


class Part(NamedTuple):
    """The steps of one graph that go into one forward pass."""

    orderings: Sequence[Graph]
    steps: Array
    share: float = 1.0
    scale: float = 1.0


@dataclass(frozen=True)
class GranCollate:
    plan: Plan
    per_pair: bool
    max_steps: int | None = None  # Per graph; None for all of them
    passes: int = 1

    def __call__(self, visits: Sequence[Visit]) -> list[GranBatch]:
        by_pass = zip(*map(self._parts, visits), strict=True)
        filled = ([part for part in parts if len(part.steps)] for parts in by_pass)
        return [self.batch(parts) for parts in filled if parts]

    def _parts(self, visit: Visit) -> list[Part]:
        n = visit.orderings[0].num_nodes
        every = self.plan.whole_blocks(n) if self.per_pair else self.plan.steps(n)
        kept = visit.rng.permutation(every)[: self.max_steps]
        parts = []
        for steps in np.array_split(kept, self.passes):
            if self.per_pair:
                share = self._pairs(steps) / self._pairs(kept)
                scale = 1 / max(self._pairs(steps), 1)
            else:
                share, scale = len(steps) / len(kept), len(every) / len(kept)
            parts.append(Part(visit.orderings, steps, share, scale))
        return parts

    def _pairs(self, steps: Array) -> int:
        prefixes = np.minimum(steps, self.plan.window) if self.plan.window else steps
        return int(self.plan.block * (prefixes + self.plan.block).sum())

    def batch(self, parts: Sequence[Part]) -> GranBatch:
        plan = self.plan
        graphs = [graph for part in parts for graph in part.orderings]
        chosen = [part.steps for part in parts for _ in part.orderings]
        ordering = np.repeat(np.arange(len(graphs)), [len(steps) for steps in chosen])
        steps, counts = np.concatenate(chosen), np.array([graph.num_nodes for graph in graphs])
        first_rows, sizes = (np.cumsum(counts) - counts)[ordering], counts[ordering]
        rows = Rows.of(graphs, plan)
        prefixes, (problem, row, column) = pack(plan, rows, first_rows, steps)

        later, earlier = np.maximum(row, column), np.minimum(row, column)
        present = later < sizes[problem]
        targets = _linked(rows, np.where(present, first_rows[problem] + later, -1), earlier)
        settled = steps + plan.kept_rows(steps)
        scored = (present & (column < row) & (row < settled[problem])) | self.per_pair
        new = steps[:, None] + np.arange(plan.block)
        asked = (new > 0) & (new <= sizes[:, None]) & (new < settled[:, None])
        return GranBatch(
            prefixes,
            _floats(targets),
            _floats(scored),
            _floats(new == sizes[:, None]),
            _floats(asked),
            torch.from_numpy(ordering),
            _floats([part.orderings[0].num_nodes for part in parts]),
            _floats([part.share for part in parts]),
            _floats([part.scale for part in parts]),
        )


def _floats(values: Array | Sequence[float]) -> Tensor:
    return torch.from_numpy(np.asarray(values, np.float32))


@kernel
def _linked(rows: Rows, row: Array, column: Array) -> Array:
    """Whether each row links to each column. Row -1 links to nothing."""
    linked = np.zeros(len(row), np.bool_)
    for k in range(len(row)):
        if row[k] >= 0:
            for at in range(rows.starts[row[k]], rows.ends[row[k]]):
                linked[k] |= rows.columns[at] == column[k]
    return linked
