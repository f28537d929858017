"""The network's two embedding sums as CPU kernels. `network.py` has their twins in torch."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import prange
from torch import Tensor

from graphscribe.utils.kernels.bridge import TILE, array, shares
from graphscribe.utils.kernels.elementwise import sigmoid
from graphscribe.utils.kernels.jit import lean_kernel, parallel_kernel
from graphscribe.utils.kernels.matmul import matmul
from graphscribe.utils.kernels.rows import add_rows, add_to_rows

Array = np.ndarray
ZERO = np.float32(0)

# Gradients start here. At zero, Adam's moments for rare buckets would decay into subnormal numbers,
# on which some CPUs are many times slower.
NEARLY_ZERO = 1e-13


class Head(NamedTuple):
    """What turns a question into a logit, or the gradients of that."""

    embedding: Any  # [rows, width]
    states: Any  # [ROLES * states, width]
    weight: Any  # [width in, width out]
    bias: Any  # [1, width]
    readout: Any  # [kinds, width + 1] the last column is a bias


class Questions(NamedTuple):
    features: Array
    states: Array
    kinds: Array
    answers: Array


class SumOfRows(torch.autograd.Function):
    """`table[rows].sum(1)`"""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor) -> Tensor:
        ctx.rows, ctx.shape, out = array(rows), table.shape, torch.zeros(len(rows), table.shape[1])
        _sum_rows(out.numpy(), array(table), ctx.rows)
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> Any:
        d_table = torch.full(ctx.shape, NEARLY_ZERO)
        _spread_rows(array(d_out), d_table.numpy(), ctx.rows)
        return d_table, None


@lean_kernel
def _sum_rows(out: Array, table: Array, rows: Array) -> None:
    for i in range(len(out)):
        add_rows(out[i], table, rows[i])


@lean_kernel
def _spread_rows(d_out: Array, d_table: Array, rows: Array) -> None:
    for i in range(len(d_out)):
        add_to_rows(d_out[i], d_table, rows[i])


class LossAndLogits(torch.autograd.Function):
    """The summed cross-entropy. Its gradient is found on the way, while each tile is in cache."""

    @staticmethod
    def forward(ctx: Any, questions: Questions, learning: bool, *head: Tensor) -> Any:
        bounds, weights = shares(len(questions.answers)), Head(*map(array, head))
        parts, logits = len(bounds) - 1, torch.empty(len(questions.answers))
        ctx.parts = [torch.full((parts * learning, *w.shape), NEARLY_ZERO) for w in head]
        scratch = torch.empty(parts, 3, TILE, len(weights.weight)).numpy()
        gradients, back = Head(*(part.numpy() for part in ctx.parts)), array(head[2].T)
        _all_shares(bounds, *questions, *weights, back, *gradients, scratch, logits.numpy())
        ctx.mark_non_differentiable(logits)
        signs = 1 - 2 * torch.from_numpy(questions.answers)
        return torch.nn.functional.softplus(logits * signs).sum(), logits

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor, _: Tensor) -> Any:
        sums = [part[0] if len(part) == 1 else part.sum(0) for part in ctx.parts]
        return None, None, *(sums if d_loss == 1 else [each * d_loss for each in sums])


@lean_kernel
def rectify(values: Array) -> None:
    for j in range(len(values)):
        values[j] = ZERO if values[j] < 0 else values[j]


@lean_kernel
def first_layer(head: Head, features: Array, states: Array, out: Array) -> None:
    for j in range(len(out)):
        out[j] = ZERO
    add_rows(out, head.embedding, features)
    add_rows(out, head.states, states)
    rectify(out)


@lean_kernel
def read_out(readout: Array, second: Array) -> np.float32:
    """The logit. It rectifies `second` in place."""
    rectify(second)
    logit = readout[len(second)]
    for j in range(len(second)):
        logit += readout[j] * second[j]
    return logit


@lean_kernel
def _forward(asked: Questions, rows: range, head: Head, layers: Array, logits: Array) -> None:
    first, second = layers[0, : len(rows)], layers[1, : len(rows)]
    for i, row in enumerate(rows):
        first_layer(head, asked.features[row], asked.states[row], first[i])
    matmul(second, first, head.weight, head.bias)
    for i, row in enumerate(rows):
        logits[row] = read_out(head.readout[asked.kinds[row]], second[i])


@lean_kernel
def _backward(
    asked: Questions, rows: range, head: Head, back: Array, layers: Array, logits: Array, d: Head
) -> None:
    first, second, d_first = layers[0, : len(rows)], layers[1, : len(rows)], layers[2, : len(rows)]
    width = first.shape[1]
    for i, row in enumerate(rows):  # `second` becomes its own gradient.
        error = sigmoid(logits[row]) - asked.answers[row]
        readout, d_readout = head.readout[asked.kinds[row]], d.readout[asked.kinds[row]]
        d_readout[width] += error
        for j in range(width):
            d_readout[j] += error * second[i, j]
        for j in range(width):
            second[i, j] = error * readout[j] * np.float32(second[i, j] > 0)
        for j in range(width):
            d.bias[0, j] += second[i, j]
            d_first[i, j] = ZERO
    matmul(d.weight, first.T, second, d.weight)
    matmul(d_first, second, back, d_first)
    for i, row in enumerate(rows):
        for j in range(width):
            d_first[i, j] *= np.float32(first[i, j] > 0)
        add_to_rows(d_first[i], d.embedding, asked.features[row])
        add_to_rows(d_first[i], d.states, asked.states[row])


@parallel_kernel
def _all_shares(
    bounds: Array,
    features: Array, states: Array, kinds: Array, answers: Array,
    embedding: Array, projected: Array, weight: Array, bias: Array, readout: Array, back: Array,
    d_embedding: Array, d_projected: Array, d_weight: Array, d_bias: Array, d_readout: Array,
    scratch: Array, logits: Array,
) -> None:  # fmt: skip
    for part in prange(len(bounds) - 1):
        asked = Questions(features, states, kinds, answers)
        head = Head(embedding, projected, weight, bias, readout)
        for top in range(bounds[part], bounds[part + 1], TILE):
            rows = range(top, min(top + TILE, bounds[part + 1]))
            _forward(asked, rows, head, scratch[part], logits)
            if len(d_bias):
                d = Head(
                    d_embedding[part], d_projected[part], d_weight[part], d_bias[part],
                    d_readout[part],
                )  # fmt: skip
                _backward(asked, rows, head, back, scratch[part], logits, d)
