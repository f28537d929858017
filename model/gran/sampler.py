"""Grow a batch of graphs step by step. A finished graph leaves the batch."""

import time
from collections.abc import Callable

import numpy as np
from scipy.special import expit
from torch import Tensor

from graphscribe.model import mixture
from graphscribe.model.gran.batch import PrefixBatch, Rows, pack
from graphscribe.model.gran.network import Logits
from graphscribe.model.plan import Plan
from graphscribe.utils.graph import Graph


def grow(
    predict: Callable[[PrefixBatch], Logits],
    plan: Plan,
    max_sizes: np.ndarray,
    temperature: float,
    rng: np.random.Generator,
    deadline: float,
) -> list[Graph]:
    """One graph per entry of `max_sizes`. A learned stop or the deadline ends it sooner."""

    def tempered(logits: Tensor) -> np.ndarray:
        return mixture.tempered(logits, temperature)

    sizes = max_sizes.copy()
    first_rows = np.cumsum(sizes) - sizes
    starts, ends = np.zeros((2, sizes.sum()), np.int64)
    columns = np.zeros(0, np.int64)
    for step in range(0, plan.last_step + 1, plan.stride):
        if step and time.monotonic() > deadline:
            sizes = np.minimum(sizes, step)
        live = np.flatnonzero(sizes > step)
        if not len(live):
            break
        steps = np.full(len(live), step)
        batch, pairs = pack(plan, Rows(starts, ends, columns), first_rows[live], steps)
        logits = predict(batch)
        settled = step + int(plan.kept_rows(steps)[0])
        if logits.stop is not None:
            new = np.arange(step, settled)
            stops = rng.random((len(live), len(new))) < expit(tempered(logits.stop)[:, : len(new)])
            stopped_at = np.where(stops & (new > 0), new, plan.max_nodes).min(1)
            sizes[live] = np.minimum(sizes[live], stopped_at)

        linked = mixture.draw(tempered(logits.edge), tempered(logits.mixture), pairs.problem, rng)
        graph = live[pairs.problem]
        linked &= (pairs.column < pairs.row) & (pairs.row < np.minimum(sizes[graph], settled))
        rows, at, counts = np.unique(
            (first_rows[graph] + pairs.row)[linked], return_index=True, return_counts=True
        )
        starts[rows] = len(columns) + at
        ends[rows] = starts[rows] + counts
        columns = np.concatenate([columns, pairs.column[linked]])
    done = Rows(starts, ends, columns)
    return [_graph(done, first, size) for first, size in zip(first_rows, sizes, strict=True)]


def _graph(rows: Rows, first: int, size: int) -> Graph:
    starts, ends = rows.starts[first : first + size], rows.ends[first : first + size]
    earlier = np.concatenate([rows.columns[a:b] for a, b in zip(starts, ends, strict=True)])
    return Graph.from_edges(size, np.stack([np.repeat(np.arange(size), ends - starts), earlier], 1))
