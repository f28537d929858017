"""Graph prefixes, each with its block of new nodes, packed into one disjoint graph."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphscribe.model.plan import Plan
from graphscribe.model.rows import Rows
from graphscribe.utils.kernels.jit import kernel

Array = np.ndarray


class PrefixBatch(NamedTuple):
    """Sub-problems. Each holds its prefix nodes and then its block nodes.

    A pair is a block node and any node of its sub-problem, itself included, in row-major order.
    """

    node_bounds: Tensor  # [problems + 1] where each sub-problem's nodes start
    edge_bounds: Tensor  # [problems + 1] likewise its edges
    edges: Tensor  # [edges, 3] sender, receiver, and the role that their two tags make
    tokens: Tensor  # [tokens] a node starts as the sum of these rows of the input table
    token_nodes: Tensor  # [tokens] that node
    pair_new: Tensor  # [pairs] the block node
    pair_old: Tensor  # [pairs] the other node
    pair_problem: Tensor  # [pairs] the sub-problem


class PairIndex(NamedTuple):
    """Where each pair stands in its own graph's adjacency matrix."""

    problem: Array  # [pairs]
    row: Array  # [pairs]
    column: Array  # [pairs]


def pack(plan: Plan, rows: Rows, first_rows: Array, steps: Array) -> tuple[PrefixBatch, PairIndex]:
    """Sub-problem p is step `steps[p]` of the graph whose node 0 is row `first_rows[p]`."""
    oldest = np.maximum(steps - plan.window, 0) if plan.window else np.zeros_like(steps)
    nodes = steps - oldest + plan.block
    node_bounds = np.concatenate([[0], np.cumsum(nodes)])
    edges, edge_bounds, tokens, token_nodes = _pack(
        rows, first_rows, oldest, steps, plan.block, plan.row_width, plan.relative
    )
    pairs = plan.block * nodes
    problem = np.repeat(np.arange(len(steps)), pairs)
    within = np.arange(len(problem)) - plan.block * node_bounds[problem]
    new, old = np.divmod(within, nodes[problem])
    pair_new = node_bounds[problem + 1] - plan.block + new
    pair_old = node_bounds[problem] + old
    arrays = node_bounds, edge_bounds, edges, tokens, token_nodes, pair_new, pair_old, problem
    batch = PrefixBatch(*map(torch.from_numpy, arrays))
    return batch, PairIndex(problem, steps[problem] + new, oldest[problem] + old)


@kernel
def _pack(
    rows: Rows, first_rows: Array, oldest: Array, steps: Array,
    block: int, width: int, relative: bool,
) -> Any:  # fmt: skip
    """The edges and tokens. `Network.input_table` has the rows that tokens point to."""
    links = nodes = 0
    for p in range(len(steps)):
        nodes += steps[p] - oldest[p] + block
        for row in range(first_rows[p] + oldest[p], first_rows[p] + steps[p]):
            links += rows.ends[row] - rows.starts[row]
    edges = np.empty((2 * (links + block * nodes), 3), np.int64)
    tokens = np.empty((2, links + 2 * nodes), np.int64)
    edge_bounds = np.zeros(len(steps) + 1, np.int64)
    bias = width
    e = k = start = 0
    for p in range(len(steps)):
        shift, step = start - oldest[p], steps[p]  # shift: from the graph's numbering to ours
        for i in range(oldest[p], step):
            row = first_rows[p] + i
            for j in rows.columns[rows.starts[row] : rows.ends[row]]:
                k = _token(tokens, k, min(i - j, width) - 1 if relative else j, i + shift)
                if j >= oldest[p]:
                    e = _link(edges, e, i + shift, j + shift, 0, 0, block)
            k = _token(tokens, k, bias, i + shift)
            if relative:
                k = _token(tokens, k, bias + min(step - i, width), i + shift)
        for i in range(step, step + block):
            for j in range(oldest[p], i):
                e = _link(edges, e, i + shift, j + shift, i - step + 1, max(j - step + 1, 0), block)
        edge_bounds[p + 1] = e
        start = step + block + shift
    return edges[:e], edge_bounds, tokens[0, :k], tokens[1, :k]


@kernel
def _token(tokens: Array, k: int, token: int, node: int) -> int:
    tokens[0, k], tokens[1, k] = token, node
    return k + 1


@kernel
def _link(edges: Array, e: int, u: int, v: int, tag_u: int, tag_v: int, block: int) -> int:
    """Add both directions. Prefix nodes have tag 0, and block nodes 1, 2, ..."""
    edges[e, 0], edges[e, 1], edges[e, 2] = u, v, tag_u * (block + 1) + tag_v
    edges[e + 1, 0], edges[e + 1, 1], edges[e + 1, 2] = v, u, tag_v * (block + 1) + tag_u
    return e + 2
