"""Who attends to whom: over whole graphs in training, and from a cache in sampling."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from graphscribe.model.layers import attend_along_edges
from graphscribe.model.transformer.batch import RowBatch

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]  # Of q, k and v; all [tokens, heads, width]

SLOWEST_TURN = 200.0  # Rotary positions turn by 1 radian a node, down to 1 in about this many.


def turns(positions: Tensor, width: int) -> Tensor:
    """[tokens, width / 2] unit complex numbers, by which `rotate` encodes the positions."""
    rates = SLOWEST_TURN ** (-torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[:, None] * rates
    return torch.polar(torch.ones_like(angles), angles)


def rotate(values: Tensor, by: Tensor) -> Tensor:
    """Rotary positions: the product of a query and a key then depends on their offset alone."""
    pairs = values.to(torch.promote_types(values.dtype, torch.float32)).unflatten(-1, (-1, 2))
    turned = torch.view_as_complex(pairs) * by[:, None]
    return torch.view_as_real(turned).flatten(-2).to(values.dtype)


def to_all_earlier(batch: RowBatch, self_loop: bool) -> Attend:
    def within_graph(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        if self_loop:
            return functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        shifted = q[:, :, 1:], k[:, :, :-1], v[:, :, :-1]
        rest = functional.scaled_dot_product_attention(*shifted, is_causal=True)
        return functional.pad(rest, (0, 0, 1, 0))

    def attend(*parts: Tensor) -> Tensor:
        graphs = zip(*(part[None].split(batch.lengths, 1) for part in parts), strict=True)
        each = [within_graph(*(part.transpose(1, 2) for part in graph)) for graph in graphs]
        return torch.cat([out.transpose(1, 2) for out in each], 1)[0]

    return attend


def to_neighbours(batch: RowBatch, self_loop: bool) -> Attend:
    tokens = len(batch.positions)
    loops = torch.arange(tokens if self_loop else 0, device=batch.later.device)
    later, earlier = torch.cat([batch.later, loops]), torch.cat([batch.earlier, loops])

    def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        scores = (q.index_select(0, later) * k.index_select(0, earlier)).sum(2)
        scaled = scores / math.sqrt(q.shape[2])
        return attend_along_edges(scaled, v.index_select(0, earlier), later, tokens)

    return attend


class Cache:
    """One layer's keys and values, for graphs that grow together by a node at a time."""

    def __init__(self) -> None:
        self.stored = torch.empty(0)  # [2, graphs, heads, room, width]
        self.length = 0

    def attend(self, q: Tensor, k: Tensor, v: Tensor, visible: Tensor) -> Tensor:
        """Add the newest nodes, and attend where `visible` [graphs or 1, nodes] is true."""
        newest = torch.stack([k, v])[:, :, :, None]
        if not self.length:
            self.stored = newest
        elif self.length == self.stored.shape[3]:
            self.stored = functional.pad(self.stored, (0, 0, 0, self.length))
        self.stored[:, :, :, self.length] = newest[:, :, :, 0]
        self.length += 1
        keys, values = self.stored[:, :, :, : self.length]
        out = functional.scaled_dot_product_attention(
            q[:, :, None], keys, values, visible[:, None, None]
        )
        return torch.where(visible.any(1)[:, None, None], out[:, :, 0], 0)

    def keep(self, graphs: Tensor) -> None:
        self.stored = self.stored.index_select(1, graphs)
