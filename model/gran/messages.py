"""GRAN's gated messages, summed at each receiver.

On the CPU, gather, both networks, gate and scatter run on one tile of edges at a time. No
per-edge tensor is ever stored: the backward pass computes each tile again.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import prange
from torch import Tensor, nn

from graphscribe.utils.kernels.bridge import (
    TILE,
    array,
    compiled_for,
    per_thread,
    shares,
    total,
    transposed,
)
from graphscribe.utils.kernels.elementwise import sigmoid_in_place
from graphscribe.utils.kernels.jit import kernel, parallel_kernel, vector_kernel
from graphscribe.utils.kernels.linear import linear_backward
from graphscribe.utils.kernels.matmul import matmul

Array = np.ndarray
ZERO, ONE = np.float32(0), np.float32(1)


def sum_messages(
    projected: Tensor,
    roles: Tensor,
    edges: Tensor,
    edge_bounds: Tensor,
    message: nn.Linear,
    gate: nn.Linear | None = None,
) -> Tensor:
    """Sum `message(hidden) * sigmoid(gate(hidden))` over each node's incoming edges.

    `edges` has rows (sender, receiver, role), and an edge's `hidden` is
    `relu(projected[sender] - projected[receiver] + roles[role])`: first the columns that the
    linear layer `message` reads, then those of `gate`. No node is shared across `edge_bounds`.
    """
    if compiled_for(projected):
        parameters = [p for layer in (message, gate) if layer for p in (layer.weight, layer.bias)]
        return _SumMessages.apply(edges, edge_bounds, projected, roles, *parameters)
    senders, receivers, role = edges.unbind(1)
    hidden = projected.index_select(0, senders) - projected.index_select(0, receivers)
    hidden = (hidden + roles.index_select(0, role)).relu()
    width = message.in_features
    sent = message(hidden[:, :width])
    if gate is not None:
        sent = sent * gate(hidden[:, width:]).sigmoid()
    return sent.new_zeros(len(projected), sent.shape[1]).index_add(0, receivers, sent)


class Branch(NamedTuple):
    """The message network or the gate network. Without attention, the gate's has no inputs."""

    column: int  # Where its columns start in `projected` and `roles`
    weight: Array  # [out, in]
    transposed: Array  # [in, out]
    bias: Array  # [1, out]


def _branch(column: int, weight: Tensor, bias: Tensor) -> Branch:
    return Branch(column, array(weight), transposed(weight), array(bias)[None])


class _SumMessages(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, edges: Tensor, edge_bounds: Tensor, projected: Tensor, roles: Tensor,
        weight: Tensor, bias: Tensor, *gate: Tensor,
    ) -> Tensor:  # fmt: skip
        # Threads take whole sub-problems, so that no two write to one node.
        bounds = array(edge_bounds)
        ctx.bounds = bounds[np.searchsorted(bounds, shares(len(edges)))]
        ctx.gated = bool(gate)
        gate = gate or (weight[:, :0], bias)
        ctx.message, ctx.gate = _branch(0, weight, bias), _branch(weight.shape[1], *gate)
        ctx.save_for_backward(edges, projected, roles)
        out = projected.new_zeros(len(projected), len(weight))
        inputs = array(edges), array(projected), array(roles)
        _forward(ctx.bounds, *inputs, ctx.message, ctx.gate, out.numpy())
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> Any:
        edges, projected, roles = ctx.saved_tensors
        d_projected = projected.new_zeros(projected.shape)
        d_roles = per_thread(ctx.bounds, *roles.shape)
        d_message = per_thread(ctx.bounds, *ctx.message.weight.shape)
        d_gate = per_thread(ctx.bounds, *ctx.gate.weight.shape)
        d_biases = per_thread(ctx.bounds, 2, 1, d_out.shape[1])
        _backward(
            ctx.bounds, array(edges), array(projected), array(roles), ctx.message, ctx.gate,
            array(d_out), d_projected.numpy(), d_roles, d_message, d_gate, d_biases,
        )  # fmt: skip
        parts = d_roles, d_message, d_biases[:, 0, 0], d_gate, d_biases[:, 1, 0]
        return None, None, d_projected, *map(total, parts if ctx.gated else parts[:3])


@vector_kernel
def _run_branch(edges: Array, projected: Array, roles: Array, branch: Branch) -> Any:
    """The hidden layer and the output of one network, for a tile of edges."""
    width, shift = len(branch.transposed), np.uintp(branch.column)
    hidden = np.empty((len(edges), width), np.float32)
    for e in range(len(edges)):
        sender, receiver, role = edges[e, 0], edges[e, 1], edges[e, 2]
        for c in range(width):
            at = shift + np.uintp(c)  # Unsigned, or the check for a negative index stops SIMD.
            value = projected[sender, at] - projected[receiver, at] + roles[role, at]
            hidden[e, c] = ZERO if value < 0 else value
    out = np.empty((len(edges), len(branch.weight)), np.float32)
    matmul(out, hidden, branch.transposed, branch.bias)
    return hidden, out


@vector_kernel
def _run_tile(edges: Array, projected: Array, roles: Array, message: Branch, gate: Branch) -> Any:
    message_hidden, sent = _run_branch(edges, projected, roles, message)
    gate_hidden, opened = _run_branch(edges, projected, roles, gate)
    if len(gate.transposed):
        sigmoid_in_place(opened)
    else:
        opened.fill(ONE)
    return message_hidden, sent, gate_hidden, opened


@vector_kernel
def _undo_branch(
    edges: Array, branch: Branch, hidden: Array, d_out: Array,
    d_projected: Array, d_roles: Array, d_weight: Array, d_bias: Array,
) -> None:  # fmt: skip
    d_hidden = np.empty_like(hidden)
    linear_backward(hidden, branch.weight, d_out, d_hidden, d_weight, d_bias)
    shift = np.uintp(branch.column)
    for e in range(len(edges)):
        sender, receiver, role = edges[e, 0], edges[e, 1], edges[e, 2]
        for c in range(hidden.shape[1]):
            at = shift + np.uintp(c)
            slope = d_hidden[e, c]
            slope = slope if hidden[e, c] > 0 else ZERO
            d_projected[sender, at] += slope
            d_projected[receiver, at] -= slope
            d_roles[role, at] += slope


@vector_kernel
def _forward_share(
    edges: Array, projected: Array, roles: Array, message: Branch, gate: Branch, out: Array
) -> None:
    for first in range(0, len(edges), TILE):
        tile = edges[first : first + TILE]
        _, sent, _, opened = _run_tile(tile, projected, roles, message, gate)
        for e in range(len(tile)):
            receiver = tile[e, 1]
            for c in range(out.shape[1]):
                out[receiver, c] += sent[e, c] * opened[e, c]


# Free to reorder its product, LLVM rounds it one way when compiling and another from the cache.
@kernel
def _backward_share(
    edges: Array, projected: Array, roles: Array, message: Branch, gate: Branch, d_out: Array,
    d_projected: Array, d_roles: Array, d_message: Array, d_gate: Array, d_biases: Array,
) -> None:  # fmt: skip
    for first in range(0, len(edges), TILE):
        tile = edges[first : first + TILE]
        message_hidden, sent, gate_hidden, opened = _run_tile(tile, projected, roles, message, gate)
        d_sent, d_opened = np.empty_like(sent), np.empty_like(sent)
        for e in range(len(tile)):
            receiver = tile[e, 1]
            for c in range(d_out.shape[1]):
                slope = d_out[receiver, c] * opened[e, c]
                d_sent[e, c] = slope
                d_opened[e, c] = slope * (ONE - opened[e, c]) * sent[e, c]
        _undo_branch(
            tile, message, message_hidden, d_sent, d_projected, d_roles, d_message, d_biases[0]
        )
        _undo_branch(tile, gate, gate_hidden, d_opened, d_projected, d_roles, d_gate, d_biases[1])


@parallel_kernel
def _forward(
    bounds: Array, edges: Array, projected: Array, roles: Array, message: Branch, gate: Branch,
    out: Array,
) -> None:  # fmt: skip
    for part in prange(len(bounds) - 1):
        _forward_share(edges[bounds[part] : bounds[part + 1]], projected, roles, message, gate, out)


@parallel_kernel
def _backward(
    bounds: Array, edges: Array, projected: Array, roles: Array, message: Branch, gate: Branch,
    d_out: Array, d_projected: Array, d_roles: Array, d_message: Array, d_gate: Array,
    d_biases: Array,
) -> None:  # fmt: skip
    for part in prange(len(bounds) - 1):
        _backward_share(
            edges[bounds[part] : bounds[part + 1]], projected, roles, message, gate, d_out,
            d_projected, d_roles[part], d_message[part], d_gate[part], d_biases[part],
        )  # fmt: skip
