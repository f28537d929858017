"""Layers that several models use."""

import torch
from torch import Tensor, nn

from graphscribe.utils.kernels.linear import linear


class Linear(nn.Linear):
    """For matrices, with the CPU kernel."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class Mlp(nn.Sequential):
    """Linear layers with a relu between each two."""

    def __init__(self, *widths: int) -> None:
        layers: list[nn.Module] = []
        for i in range(len(widths) - 1):
            layers += [nn.Linear(widths[i], widths[i + 1]), nn.ReLU()]
        super().__init__(*layers[:-1])

    @property
    def layers(self) -> list[nn.Linear]:
        return [layer for layer in self if isinstance(layer, nn.Linear)]

    def forward(self, input: Tensor) -> Tensor:
        *hidden, last = self.layers
        for layer in hidden:
            input = linear(input, layer.weight, layer.bias, relu=True)
        return linear(input, last.weight, last.bias)


def attend_along_edges(scores: Tensor, values: Tensor, receivers: Tensor, nodes: int) -> Tensor:
    """[nodes, heads, width]: each node's mean of `values` [edges, heads, width] over its edges.

    The weights are the softmax of `scores` [edges, heads]. A node without edges gets zeros.
    """
    zeros = scores.new_zeros(nodes, scores.shape[1])
    index = receivers[:, None].expand_as(scores)
    peaks = zeros.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
    weights = (scores - peaks.index_select(0, receivers)).exp()
    totals = torch.zeros_like(zeros, dtype=weights.dtype).index_add(0, receivers, weights)
    shares = values * (weights / totals.index_select(0, receivers))[:, :, None]
    return shares.new_zeros(nodes, *values.shape[1:]).index_add(0, receivers, shares)
