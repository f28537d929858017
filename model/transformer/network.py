"""The transformer's layers, from rows to the logits of the rows that follow them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from easydict import EasyDict
from torch import Tensor, nn

from graphscribe.model import mixture
from graphscribe.model.layers import Linear, Mlp
from graphscribe.model.plan import UNBOUNDED
from graphscribe.model.rows import RARE_STOP, RowGenerator
from graphscribe.model.transformer import attention
from graphscribe.model.transformer.attention import Attend, Cache
from graphscribe.model.transformer.batch import RowBatch, row_width
from graphscribe.utils.kernels.gather import gather_sum


class Logits(NamedTuple):
    edge: Tensor  # [tokens, slots, components] of the next node's row
    mixture: Tensor  # [tokens, components]
    stop: Tensor | None  # [tokens] that there is no next node


class Layer(nn.Module):
    """Attention and a feed-forward network, each on a normalised copy of the state."""

    def __init__(self, model: EasyDict) -> None:
        super().__init__()
        width, self.heads = model.hidden_dim, model.num_heads
        self.before_attention = nn.LayerNorm(width)
        self.project = Linear(width, 3 * width)
        self.merge = Linear(width, width)
        self.before_feedforward = nn.LayerNorm(width)
        self.feedforward = Mlp(width, model.feedforward_dim, width)
        self.dropout = nn.Dropout(model.dropout)

    def forward(self, state: Tensor, turns: Tensor, attend: Attend) -> Tensor:
        projected = self.project(self.before_attention(state)).unflatten(1, (3 * self.heads, -1))
        placed, v = projected.split([2 * self.heads, self.heads], 1)
        q, k = attention.rotate(placed, turns).chunk(2, 1)
        state = state + self.dropout(self.merge(attend(q, k, v).flatten(1)))
        return state + self.dropout(self.feedforward(self.before_feedforward(state)))


class Network(RowGenerator):
    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__(config, sizes)
        model, width = config.model, config.model.hidden_dim
        if self.plan.max_nodes == UNBOUNDED and not self.plan.window:  # A row needs a length.
            self.plan = self.plan._replace(max_nodes=max(sizes))
        self.self_loop, self.head_width = model.self_loop, width // model.num_heads
        self.masked = model.attention == "neighbours"
        self.slots = row_width(self.plan)
        self.links = nn.Parameter(0.3 * torch.randn(self.slots, width))
        # Relative rows read alike wherever they stand. An absolute row needs its own number.
        self.places = nn.Parameter(
            0.3 * torch.randn(1 if self.plan.relative else self.plan.max_nodes, width)
        )
        self.layers = nn.ModuleList(Layer(model) for _ in range(model.num_layers))
        self.before_output = nn.LayerNorm(width)
        self.output_theta = Mlp(width, width, self.slots * model.num_mix_component)
        self.output_alpha = Linear(width, model.num_mix_component)
        mixture.prime(self.output_theta.layers[-1], self.output_alpha)
        self.output_stop = Linear(width, 1) if self.plan.learned_stop else None
        if self.output_stop is not None:
            nn.init.constant_(self.output_stop.bias, RARE_STOP)

    def states(self, batch: RowBatch) -> Tensor:
        """[tokens, width] for whole graphs."""
        pattern = attention.to_neighbours if self.masked else attention.to_all_earlier
        attends = [pattern(batch, self.self_loop)] * len(self.layers)
        return self._run(batch.positions, batch.later, batch.slots, attends)

    def next_states(self, rows: Tensor, columns: Tensor, caches: Sequence[Cache]) -> Tensor:
        """[graphs, width] for one more node of each graph, whose predecessors are in `caches`.

        `rows` [graphs, slots] is true at its links, and `columns` [slots] names their other ends.
        """
        node, (graphs, slots) = caches[0].length, rows.nonzero(as_tuple=True)
        if self.masked:
            visible = rows.new_zeros(len(rows), node + 1)
            visible[graphs, columns[slots]] = True
        else:
            visible = rows.new_ones(1, node + 1)
        visible[:, node] = self.self_loop
        attends = [partial(cache.attend, visible=visible) for cache in caches]
        return self._run(slots.new_full((len(rows),), node), graphs, slots, attends)

    def _run(
        self, positions: Tensor, tokens: Tensor, slots: Tensor, attends: Sequence[Attend]
    ) -> Tensor:
        places = self.places if self.plan.relative else self.places.index_select(0, positions)
        state = gather_sum(self.links, slots, tokens, len(positions)) + places
        turns = attention.turns(positions, self.head_width)
        for layer, attend in zip(self.layers, attends, strict=True):
            state = layer(state, turns, attend)
        return self.before_output(state)

    def logits(self, states: Tensor) -> Logits:
        edge = self.output_theta(states).unflatten(1, (self.slots, -1))
        stop = None if self.output_stop is None else self.output_stop(states)[:, 0]
        return Logits(edge, self.output_alpha(states), stop)
