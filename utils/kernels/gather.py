"""Gather rows and add them up in one pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphscribe.utils.kernels.bridge import array, compiled_for
from graphscribe.utils.kernels.jit import vector_kernel


def gather_sum(table: Tensor, source: Tensor, target: Tensor, rows: int) -> Tensor:
    """A matrix of `rows` rows, in which row `target[k]` receives `table[source[k]]` for each k."""
    if compiled_for(table):
        return _GatherSum.apply(table, source, target, rows)
    return table.new_zeros(rows, table.shape[1]).index_add(0, target, table.index_select(0, source))


class _GatherSum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, source: Tensor, target: Tensor, rows: int) -> Tensor:
        ctx.reverse = target, source, len(table)
        out = table.new_zeros(rows, table.shape[1])
        _add_rows(array(table), array(source), array(target), out.numpy())
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> Any:
        return gather_sum(d_out, *ctx.reverse), None, None, None


@vector_kernel
def _add_rows(table: np.ndarray, source: np.ndarray, target: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(source)):
        i, j = target[k], source[k]
        for c in range(table.shape[1]):
            out[i, c] += table[j, c]
