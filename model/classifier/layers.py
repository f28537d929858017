"""Three ways for a node to hear from its neighbours. Each maps [nodes, width] to the same."""

import torch
from easydict import EasyDict
from torch import Tensor, nn
from torch.nn import functional

from graphscribe.model.classifier.batch import GraphBatch
from graphscribe.model.layers import Linear, attend_along_edges
from graphscribe.utils.kernels.gather import gather_sum


def _neighbour_sums(state: Tensor, batch: GraphBatch) -> Tensor:
    return gather_sum(state, batch.senders, batch.receivers, len(state))


class GCN(nn.Module):
    """Kipf and Welling (2017): the symmetrically normalised adjacency matrix, with self-loops."""

    def __init__(self, model: EasyDict) -> None:
        super().__init__()
        self.linear = Linear(model.hidden_dim, model.hidden_dim)

    def forward(self, state: Tensor, batch: GraphBatch) -> Tensor:
        scale = (batch.degrees[:, None] + 1).to(state.dtype).rsqrt()
        scaled = state * scale
        return self.linear((scaled + _neighbour_sums(scaled, batch)) * scale)


class GraphSAGE(nn.Module):
    """Hamilton et al. (2017): a node's own state beside the mean of its neighbours'."""

    def __init__(self, model: EasyDict) -> None:
        super().__init__()
        self.linear = Linear(2 * model.hidden_dim, model.hidden_dim)

    def forward(self, state: Tensor, batch: GraphBatch) -> Tensor:
        mean = _neighbour_sums(state, batch) / batch.degrees[:, None].clamp(min=1)
        return self.linear(torch.cat([state, mean], 1))


class GAT(nn.Module):
    """Veličković et al. (2018): each head weighs the node and its neighbours by attention."""

    def __init__(self, model: EasyDict) -> None:
        super().__init__()
        head_width = model.hidden_dim // model.num_heads
        self.linear = Linear(model.hidden_dim, model.hidden_dim)
        # What a node adds to a score as the sender, and as the receiver
        self.scores = nn.Parameter(torch.randn(2, 1, model.num_heads, head_width) / head_width**0.5)

    def forward(self, state: Tensor, batch: GraphBatch) -> Tensor:
        loops = torch.arange(len(state), device=state.device)
        senders, receivers = torch.cat([batch.senders, loops]), torch.cat([batch.receivers, loops])
        values = self.linear(state).unflatten(1, self.scores.shape[2:])
        sending, receiving = (values * self.scores).sum(3)
        scores = sending.index_select(0, senders) + receiving.index_select(0, receivers)
        return attend_along_edges(
            functional.leaky_relu(scores, 0.2),
            values.index_select(0, senders),
            receivers,
            len(state),
        ).flatten(1)


LAYERS: dict[str, type[nn.Module]] = {"GCN": GCN, "GraphSAGE": GraphSAGE, "GAT": GAT}
