"""A linear layer, with an optional relu, that is quick on narrow matrices."""

from typing import Any

import numpy as np
import torch
from numba import prange
from torch import Tensor
from torch.nn import functional

from graphscribe.utils.kernels.bridge import (
    TILE,
    array,
    compiled_for,
    per_thread,
    shares,
    total,
    transposed,
)
from graphscribe.utils.kernels.elementwise import add_column_sums
from graphscribe.utils.kernels.jit import parallel_kernel, vector_kernel
from graphscribe.utils.kernels.matmul import LANES, matmul

Array = np.ndarray

FEW_ROWS = 128  # Below this, as in sampling, transposing the weight costs more than it saves.


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    """`x @ weight.T + bias` for a matrix `x`."""
    if not compiled_for(x) or (len(x) < FEW_ROWS and not torch.is_grad_enabled()):
        out = functional.linear(x, weight, bias)
        return out.relu() if relu else out
    width = len(weight)
    bias = weight.new_zeros(width) if bias is None else bias
    spare = -width % LANES  # Whole registers are quicker than a remainder, even with padding.
    if not spare:
        return _Linear.apply(x, weight, bias, relu)
    weight, bias = functional.pad(weight, (0, 0, 0, spare)), functional.pad(bias, (0, spare))
    return _Linear.apply(x, weight, bias, relu)[:, :width]


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, relu: bool) -> Tensor:
        out = x.new_empty(len(x), len(weight))
        _forward(shares(len(x)), array(x), transposed(weight), array(bias)[None], relu, out.numpy())
        ctx.save_for_backward(x, weight, out if relu else None)
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> Any:
        x, weight, out = ctx.saved_tensors
        if out is not None:
            d_out = torch.ops.aten.threshold_backward(d_out, out, 0)
        bounds = shares(len(x))
        d_x = x.new_empty(x.shape)
        d_weight, d_bias = per_thread(bounds, *weight.shape), per_thread(bounds, 1, len(weight))
        _backward(bounds, array(x), array(weight), array(d_out), d_x.numpy(), d_weight, d_bias)
        return d_x, total(d_weight), total(d_bias[:, 0]), None


@vector_kernel
def linear_backward(
    x: Array, weight: Array, d_out: Array, d_x: Array, d_weight: Array, d_bias: Array
) -> None:
    """Set `d_x`, and add to `d_weight` and `d_bias`."""
    zeros = np.zeros((1, x.shape[1]), np.float32)
    for first in range(0, len(x), TILE):
        tile = slice(first, first + TILE)
        matmul(d_x[tile], d_out[tile], weight, zeros)
        matmul(d_weight, d_out[tile].T, x[tile], d_weight)
        add_column_sums(d_bias, d_out[tile])


@vector_kernel
def linear_forward(x: Array, transposed: Array, bias: Array, relu: bool, out: Array) -> None:
    for first in range(0, len(x), TILE):
        tile = slice(first, first + TILE)
        matmul(out[tile], x[tile], transposed, bias)
        if relu:
            flat = out[tile].reshape(-1)
            for i in range(len(flat)):
                flat[i] = np.float32(0) if flat[i] < 0 else flat[i]


@parallel_kernel
def _forward(bounds: Array, x: Array, weight: Array, bias: Array, relu: bool, out: Array) -> None:
    for part in prange(len(bounds) - 1):
        rows = slice(bounds[part], bounds[part + 1])
        linear_forward(x[rows], weight, bias, relu, out[rows])


@parallel_kernel
def _backward(
    bounds: Array, x: Array, weight: Array, d_out: Array, d_x: Array, d_weight: Array, d_bias: Array
) -> None:
    for part in prange(len(bounds) - 1):
        rows = slice(bounds[part], bounds[part + 1])
        linear_backward(x[rows], weight, d_out[rows], d_x[rows], d_weight[part], d_bias[part])
