"""GRAN's network. Parameter names and their order are the original's, so its snapshots load."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from easydict import EasyDict
from torch import Tensor, nn

from graphscribe.model import mixture
from graphscribe.model.gran.batch import PrefixBatch
from graphscribe.model.gran.messages import sum_messages
from graphscribe.model.layers import Mlp
from graphscribe.model.rows import RARE_STOP, RowGenerator
from graphscribe.utils.kernels.gather import gather_sum
from graphscribe.utils.kernels.gru import gru
from graphscribe.utils.kernels.linear import linear

MIN_TAGS = 64  # The original's edge feature is two one-hot tags of this length.


class Logits(NamedTuple):
    edge: Tensor  # [pairs, components]
    vote: Tensor  # [pairs, components] each pair's say in the mixture
    mixture: Tensor  # [problems, components] the mean vote
    stop: Tensor | None  # [problems, block] that this node and all later ones do not exist


class Propagation(nn.Module):
    """Layers of gated messages, each followed by a GRU update."""

    def __init__(self, model: EasyDict, width: int) -> None:
        super().__init__()
        self.repeats, self.tags = model.num_GNN_prop, model.block_size + 1
        inputs = width + 2 * max(MIN_TAGS, self.tags)
        layers = range(model.num_GNN_layers)
        gated = layers if model.has_attention else ()
        self.update_func = nn.ModuleList(nn.GRUCell(width, width) for _ in layers)
        self.msg_func = nn.ModuleList(Mlp(inputs, width, width) for _ in layers)
        self.att_head = nn.ModuleList(Mlp(inputs, model.attention_dim, width) for _ in gated)

    def forward(self, state: Tensor, batch: PrefixBatch) -> Tensor:
        kinds = [each for each in (self.msg_func, self.att_head) if len(each)]
        networks = [[mlp.layers for mlp in pair] for pair in zip(*kinds, strict=True)]
        projections, roles = self.first_layers([first for pair in networks for first, _ in pair])
        for index, cell in enumerate(self.update_func):
            second = [layers[1] for layers in networks[index]]
            if index:
                state = state.relu()
            for _ in range(self.repeats):
                projected = linear(state, projections[index])
                summed = sum_messages(
                    projected, roles[index], batch.edges, batch.edge_bounds, *second
                )
                state = gru(cast(nn.GRUCell, cell), summed, state)
        return state

    def first_layers(
        self, layers: Sequence[nn.Linear]
    ) -> tuple[Sequence[Tensor], Sequence[Tensor]]:
        """They are linear: W(a - b) = Wa - Wb. So project each node once instead of each edge,
        and look up what the two one-hot tags add. All at once, because each operation is tiny.
        """
        count, tags = len(self.update_func), 2 * max(MIN_TAGS, self.tags)
        weight = torch.cat([layer.weight for layer in layers]).unflatten(0, (count, -1))
        bias = torch.cat([layer.bias for layer in layers]).view(count, 1, 1, -1)
        projection, one_hots = weight.split([weight.shape[2] - tags, tags], 2)
        sender, receiver = one_hots.mT.unflatten(1, (2, -1))[:, :, : self.tags].unbind(1)
        roles = (sender[:, :, None] + receiver[:, None] + bias).flatten(1, 2)
        return projection.unbind(), roles.unbind()


class Network(RowGenerator):
    """The layers of `GRANMixtureBernoulli`, from a batch of prefixes to logits."""

    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__(config, sizes)
        model, plan = config.model, self.plan
        # Raw rows are padded to the state's width, so the state must be at least as wide.
        width = self.width = max(model.hidden_dim, 0 if model.dimension_reduce else plan.row_width)
        self.output_theta = Mlp(width, width, width, model.num_mix_component)
        self.output_alpha = Mlp(width, width, width, model.num_mix_component)
        self.decoder_input = nn.Sequential()
        if model.dimension_reduce:
            embedding = model.embedding_dim or width
            self.decoder_input.append(nn.Linear(plan.row_width, embedding))
            if embedding != width:
                self.decoder_input.append(nn.Linear(embedding, width, bias=False))
        self.decoder = Propagation(model, width)
        self.distance = self.output_stop = None
        if plan.relative:
            self.distance = nn.Parameter(0.3 * torch.randn(plan.row_width, width))
            self._prime()  # Absolute rows are the original's model, and keep its initialisation.
        if plan.learned_stop:
            self.output_stop = Mlp(width, width, width, 1)
            nn.init.constant_(self.output_stop.layers[-1].bias, RARE_STOP)

    @torch.no_grad()
    def _prime(self) -> None:
        mixture.prime(self.output_theta.layers[-1], self.output_alpha.layers[-1])
        if len(self.decoder_input):  # A row has a few ones, not the dense input that torch assumes.
            self.decoder_input.get_parameter("0.weight").normal_(0, 0.3)

    def input_table(self) -> Tensor:
        """What a node's first state is summed from: a row per link, a bias, a row per distance."""
        if len(self.decoder_input):
            first, *rest = cast(Sequence[nn.Linear], self.decoder_input)
            table = torch.cat([first.weight.T, first.bias[None]])
            for layer in rest:
                table = layer(table)
        else:
            like = self.output_theta.layers[0].weight
            table = like.new_zeros(self.plan.row_width + 1, self.width)
            table.diagonal()[: self.plan.row_width] = 1
        return table if self.distance is None else torch.cat([table, self.distance])

    def logits(self, batch: PrefixBatch) -> Logits:
        block, problems = self.plan.block, len(batch.node_bounds) - 1
        nodes = len(batch.pair_new) // block
        state = gather_sum(self.input_table(), batch.tokens, batch.token_nodes, nodes)
        state = self.decoder(state, batch)

        pairs = torch.arange(len(batch.pair_new), device=state.device)
        new = gather_sum(state, batch.pair_new, pairs, len(pairs))
        # With a block of one node, the pairs' other nodes are all the nodes, in order.
        old = state if block == 1 else gather_sum(state, batch.pair_old, pairs, len(pairs))
        difference = new - old
        vote = self.output_alpha(difference)
        votes = gather_sum(vote, pairs, batch.pair_problem, problems)
        mean_vote = votes / (block * batch.node_bounds.diff()[:, None])
        stop = None
        if self.output_stop is not None:
            block_nodes = batch.node_bounds[1:, None] + torch.arange(-block, 0, device=state.device)
            stop = self.output_stop(state.index_select(0, block_nodes.flatten())).view(-1, block)
        return Logits(self.output_theta(difference), vote, mean_vote, stop)
