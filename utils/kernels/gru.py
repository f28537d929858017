"""torch's GRUCell as one CPU kernel. The backward pass recomputes the gates, and so stores none."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import prange
from torch import Tensor, nn

from graphscribe.utils.kernels.bridge import TILE, array, compiled_for, per_thread, shares, total
from graphscribe.utils.kernels.elementwise import sigmoid, sigmoid_in_place
from graphscribe.utils.kernels.jit import parallel_kernel, vector_kernel
from graphscribe.utils.kernels.linear import linear_backward
from graphscribe.utils.kernels.matmul import matmul

Array = np.ndarray
ONE, TWO = np.float32(1), np.float32(2)


def gru(cell: nn.GRUCell, x: Tensor, state: Tensor) -> Tensor:
    """`cell(x, state)`, for an input as wide as the state."""
    if not compiled_for(x):
        return cell(x, state)
    return _Gru.apply(x, state, cell.weight_ih, cell.weight_hh, cell.bias_ih, cell.bias_hh)


class Weights(NamedTuple):
    input: Array  # [3 gates, in, out]
    hidden: Array  # [3 gates, in, out]
    bias: Array  # [4, 1, out] reset, update, and the candidate's input and hidden halves


class _Gru(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, state: Tensor, *parameters: Tensor) -> Tensor:
        width = state.shape[1]
        w_input, w_hidden, b_input, b_hidden = (
            array(p).reshape(3, width, -1).transpose(0, 2, 1).copy() for p in parameters
        )
        bias = np.concatenate([b_input[:2] + b_hidden[:2], b_input[2:], b_hidden[2:]])
        ctx.weights = Weights(w_input, w_hidden, bias)
        ctx.save_for_backward(x, state, *parameters[:2])
        out = state.new_empty(state.shape)
        _forward(shares(len(x)), array(x), array(state), ctx.weights, out.numpy())
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> Any:
        x, state, w_input, w_hidden = map(array, ctx.saved_tensors)
        bounds = shares(len(x))
        d_inputs = np.empty((2, *x.shape), np.float32)
        d_weights = per_thread(bounds, 2, *w_input.shape)
        d_biases = per_thread(bounds, 2, 1, len(w_input))
        _backward(
            bounds, x, state, ctx.weights, w_input, w_hidden, array(d_out),
            d_inputs, d_weights, d_biases,
        )  # fmt: skip
        parts = (each[:, side] for each in (d_weights, d_biases[:, :, 0]) for side in range(2))
        return *map(torch.from_numpy, d_inputs), *map(total, parts)


@vector_kernel
def _gates(x: Array, state: Array, weights: Weights, scratch: Array) -> Any:
    """The reset and update gates, the candidate, and the state's part in it before the reset."""
    reset, update = scratch[0, : len(x)], scratch[1, : len(x)]
    candidate, recalled = scratch[2, : len(x)], scratch[3, : len(x)]
    for index, gate in enumerate((reset, update)):
        matmul(gate, x, weights.input[index], weights.bias[index])
        matmul(gate, state, weights.hidden[index], gate)
        sigmoid_in_place(gate)
    matmul(candidate, x, weights.input[2], weights.bias[2])
    matmul(recalled, state, weights.hidden[2], weights.bias[3])
    new, kept, old = candidate.reshape(-1), reset.reshape(-1), recalled.reshape(-1)
    for i in range(len(new)):
        new[i] = TWO * sigmoid(TWO * (new[i] + kept[i] * old[i])) - ONE  # tanh
    return reset, update, candidate, recalled


@vector_kernel
def _forward_share(x: Array, state: Array, weights: Weights, out: Array) -> None:
    width = x.shape[1]
    scratch = np.empty((4, TILE, width), np.float32)
    for first in range(0, len(x), TILE):
        tile = slice(first, first + TILE)
        old, new = state[tile], out[tile]
        _, update, candidate, _ = _gates(x[tile], old, weights, scratch)
        for i in range(len(old)):
            for c in range(width):
                new[i, c] = candidate[i, c] + update[i, c] * (old[i, c] - candidate[i, c])


@vector_kernel
def _backward_share(
    x: Array, state: Array, weights: Weights, w_input: Array, w_hidden: Array, d_out: Array,
    d_x: Array, d_state: Array, d_weights: Array, d_biases: Array,
) -> None:  # fmt: skip
    width = x.shape[1]
    scratch = np.empty((4, TILE, width), np.float32)
    d_gates = np.empty((TILE, 3, width), np.float32)
    for first in range(0, len(x), TILE):
        tile = slice(first, first + TILE)
        old, d_new, d_old = state[tile], d_out[tile], d_state[tile]
        reset, update, candidate, recalled = _gates(x[tile], old, weights, scratch)
        for i in range(len(old)):
            for c in range(width):
                d_gates[i, 2, c] = d_new[i, c] * (ONE - update[i, c]) * (ONE - candidate[i, c] ** 2)
            for c in range(width):
                slope = update[i, c] * (ONE - update[i, c])
                d_gates[i, 1, c] = d_new[i, c] * (old[i, c] - candidate[i, c]) * slope
            for c in range(width):
                slope = reset[i, c] * (ONE - reset[i, c])
                d_gates[i, 0, c] = d_gates[i, 2, c] * recalled[i, c] * slope
        joined = d_gates[: len(old)].reshape(len(old), 3 * width)
        linear_backward(x[tile], w_input, joined, d_x[tile], d_weights[0], d_biases[0])
        for i in range(len(old)):
            for c in range(width):
                d_gates[i, 2, c] *= reset[i, c]
        linear_backward(old, w_hidden, joined, d_old, d_weights[1], d_biases[1])
        for i in range(len(old)):
            for c in range(width):
                d_old[i, c] += d_new[i, c] * update[i, c]


@parallel_kernel
def _forward(bounds: Array, x: Array, state: Array, weights: Weights, out: Array) -> None:
    for part in prange(len(bounds) - 1):
        rows = slice(bounds[part], bounds[part + 1])
        _forward_share(x[rows], state[rows], weights, out[rows])


@parallel_kernel
def _backward(
    bounds: Array, x: Array, state: Array, weights: Weights, w_input: Array, w_hidden: Array,
    d_out: Array, d_inputs: Array, d_weights: Array, d_biases: Array,
) -> None:  # fmt: skip
    for part in prange(len(bounds) - 1):
        rows = slice(bounds[part], bounds[part + 1])
        _backward_share(
            x[rows], state[rows], weights, w_input, w_hidden, d_out[rows],
            d_inputs[0][rows], d_inputs[1][rows], d_weights[part], d_biases[part],
        )  # fmt: skip
