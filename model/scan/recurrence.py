"""The nodes' learned states: gated running means along the node order and along the parents.

The gates depend on a node's input alone, so all matrix products run on every node at once.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphscribe.utils.kernels.bridge import array, compiled_for
from graphscribe.utils.kernels.elementwise import sigmoid
from graphscribe.utils.kernels.jit import lean_kernel

Array = np.ndarray
ONE = np.float32(1)


def recur(inputs: Tensor, sources: Tensor) -> Tensor:
    """[states, width], from the gates and values side by side in `inputs`.

    Each state moves from an earlier one towards its value, as far as its gate says. The first half
    of the columns follows `sources[:, 0]`, and the second `sources[:, 1]`. A negative source gives
    the value itself.
    """
    return _Recurrence.apply(inputs, sources) if compiled_for(inputs) else plain(inputs, sources)


def plain(inputs: Tensor, sources: Tensor) -> Tensor:
    """Each round doubles how far back every state has summed."""
    gates, values = inputs.float().chunk(2, 1)
    source = sources.long().repeat_interleave(gates.shape[1] // 2, 1)
    kept = torch.sigmoid(-gates) * (source >= 0)
    states, source = (1 - kept) * values, source.clamp(min=0)
    for _ in range(len(states).bit_length()):
        states = states + kept * states.gather(0, source)
        kept, source = kept * kept.gather(0, source), source.gather(0, source)
    return states


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, sources: Tensor) -> Tensor:
        states = inputs.new_empty(len(inputs), inputs.shape[1] // 2)
        _forward(array(inputs), array(sources), states.numpy())
        ctx.save_for_backward(inputs, sources, states)
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> Any:
        inputs, sources, states = map(array, ctx.saved_tensors)
        d_inputs = np.zeros_like(inputs)
        _backward(inputs, sources, states, array(d_states).copy(), d_inputs)
        return torch.from_numpy(d_inputs), None


@lean_kernel
def advance(inputs: Array, sources: Array | tuple, states: Array, state: int) -> None:
    """Set one state, from its row of `inputs` and of `sources`."""
    width = states.shape[1]
    for side in range(2):
        left, right = side * width // 2, (side + 1) * width // 2
        gates, values = inputs[left:right], inputs[width + left : width + right]
        new, old = states[state, left:right], states[max(sources[side], 0), left:right]
        if sources[side] < 0:
            for j in range(len(new)):
                new[j] = values[j]
        else:
            for j in range(len(new)):
                new[j] = old[j] + sigmoid(gates[j]) * (values[j] - old[j])


@lean_kernel
def _forward(inputs: Array, sources: Array, states: Array) -> None:
    for state in range(len(states)):
        advance(inputs[state], sources[state], states, state)


@lean_kernel
def _backward(
    inputs: Array, sources: Array, states: Array, d_states: Array, d_inputs: Array
) -> None:
    width = states.shape[1]
    for state in range(len(states) - 1, -1, -1):
        for side in range(2):
            left, right = side * width // 2, (side + 1) * width // 2
            source, d_new = sources[state, side], d_states[state, left:right]
            d_values = d_inputs[state, width + left : width + right]
            if source < 0:
                for j in range(len(d_new)):
                    d_values[j] = d_new[j]
                continue
            gates, values = inputs[state, left:right], inputs[state, width + left : width + right]
            old, d_old = states[source, left:right], d_states[source, left:right]
            d_gates = d_inputs[state, left:right]
            for j in range(len(d_new)):
                d_values[j] = d_new[j] * sigmoid(gates[j])
            for j in range(len(d_new)):
                d_gates[j] = d_values[j] * (ONE - sigmoid(gates[j])) * (values[j] - old[j])
            for j in range(len(d_new)):
                d_old[j] += d_new[j] - d_values[j]
