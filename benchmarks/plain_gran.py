"""GRAN written the plain way: the tests' oracle and the benchmarks' baseline.

It concatenates features on every edge and samples all `max_num_nodes` rows. It is not slowed on
purpose: sub-problems share one batch, and gather and scatter use torch's quickest operators.
It shares no code with the package, only the names of the weights.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from easydict import EasyDict
from torch import Tensor
from torch.nn import functional

Problem = tuple[Tensor, int]  # A dense symmetric adjacency matrix, and the step t


class Output(NamedTuple):
    theta: Tensor  # [block, nodes, components]
    alpha: Tensor  # [block, nodes, components]
    stop: Tensor | None  # [block]
    oldest: int  # The first node of the sub-problem


class PlainGran:
    def __init__(self, weights: Mapping[str, Tensor], model: EasyDict) -> None:
        """`model` is the config's section, with `max_num_nodes` set."""
        self.w = {name: value.detach().clone().requires_grad_() for name, value in weights.items()}
        self.model, self.dtype = model, weights["output_theta.0.weight"].dtype

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.w[f"{name}.weight"], self.w.get(f"{name}.bias"))

    def mlp(self, name: str, x: Tensor, layers: int) -> Tensor:
        for i in range(layers):
            x = self.linear(f"{name}.{2 * i}", x.relu_() if i else x)
        return x

    def first_states(self, adjacency: Tensor, oldest: int, t: int) -> Tensor:
        model, width = self.model, self.w["output_theta.0.weight"].shape[1]
        lower = adjacency[:t, :t].tril(-1)[oldest:].to(self.dtype)
        if model.relative_rows:
            rows = lower.new_zeros(len(lower), len(self.w["distance"]))
            for i, j in lower.nonzero().tolist():
                rows[i, min(oldest + i - j, rows.shape[1]) - 1] += 1
        else:
            rows = functional.pad(lower, (0, model.max_num_nodes - t))
        if not model.dimension_reduce:
            prefix = functional.pad(rows, (0, width - rows.shape[1]))
        else:
            prefix = self.linear("decoder_input.0", rows)
            if "decoder_input.1.weight" in self.w:
                prefix = self.linear("decoder_input.1", prefix)
        if model.relative_rows:
            distances = (t - torch.arange(oldest, t)).clamp(max=rows.shape[1])
            prefix = prefix + self.w["distance"][distances - 1]
        return torch.cat([prefix, prefix.new_zeros(model.block_size, width)])

    def outputs(self, problems: Sequence[Problem]) -> list[Output]:
        k, window = self.model.block_size, self.model.context_window
        states, edges, tags, pairs, oldests, start = [], [], [], [], [], 0
        for adjacency, t in problems:
            oldest = max(0, t - window) if window else 0
            size = t - oldest + k
            graph = functional.pad(adjacency[oldest:t, oldest:t], (0, k, 0, k), value=1)
            edges.append(graph.fill_diagonal_(0).nonzero() + start)
            states.append(self.first_states(adjacency, oldest, t))
            tags.append((torch.arange(size) - (size - k) + 1).clamp(min=0))
            pairs.append(torch.cartesian_prod(torch.arange(size - k, size), torch.arange(size)))
            pairs[-1] += start
            oldests.append(oldest)
            start += size
        h = self.propagate(torch.cat(states), torch.cat(edges), torch.cat(tags))
        new, old = torch.cat(pairs).T
        difference = h.index_select(0, new) - h.index_select(0, old)
        counts = [len(each) for each in pairs]
        thetas = self.mlp("output_theta", difference, 3).split(counts)
        alphas = self.mlp("output_alpha", difference, 3).split(counts)
        return [
            Output(
                theta.unflatten(0, (k, -1)),
                alpha.unflatten(0, (k, -1)),
                self.mlp("output_stop", own[-k:], 3)[:, 0] if self.model.learned_stop else None,
                oldest,
            )
            for theta, alpha, own, oldest in zip(
                thetas, alphas, h.split([len(s) for s in states]), oldests, strict=True
            )
        ]

    def propagate(self, h: Tensor, edges: Tensor, tags: Tensor) -> Tensor:
        senders, receivers = edges.T.contiguous()
        half = max(64, self.model.block_size + 1)
        features = h.new_zeros(len(edges), 2 * half)
        features.scatter_(1, torch.stack([tags[senders], half + tags[receivers]], 1), 1)
        for r in range(self.model.num_GNN_layers):
            h = h.relu() if r else h
            for _ in range(self.model.num_GNN_prop):
                difference = h.index_select(0, senders) - h.index_select(0, receivers)
                z = torch.cat([difference, features], 1)
                message = self.mlp(f"decoder.msg_func.{r}", z, 2)
                if self.model.has_attention:
                    message = message * self.mlp(f"decoder.att_head.{r}", z, 2).sigmoid_()
                summed = torch.zeros_like(h).index_add_(0, receivers, message)
                names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
                h = torch.gru_cell(
                    summed, h, *(self.w[f"decoder.update_func.{r}.{n}"] for n in names)
                )
        return h

    def per_pair_loss(self, orderings: Sequence[Tensor], steps: Sequence[int]) -> Tensor:
        """The original's loss of one graph."""
        k, values = self.model.block_size, []
        for adjacency in orderings:
            total, pairs = torch.zeros(()), 0
            for t, out in zip(steps, self.outputs([(adjacency, t) for t in steps]), strict=True):
                y = adjacency[t : t + k, out.oldest : t + k, None].to(self.dtype)
                costs = functional.binary_cross_entropy_with_logits(
                    out.theta,
                    y.expand_as(out.theta),
                    pos_weight=self.w["adj_loss_func.pos_weight"].detach(),
                    reduction="none",
                )
                log_alpha = out.alpha.mean((0, 1)).log_softmax(0)
                total = total + (log_alpha - costs.sum((0, 1))).logsumexp(0)
                pairs += y.numel()
            values.append(total / pairs)
        return -torch.stack(values).logsumexp(0)

    def sampler_steps(self) -> list[tuple[int, range]]:
        """Each step with the rows that it settles. The last one reaches the final row."""
        k, stride, most = self.model.block_size, self.model.sample_stride, self.model.max_num_nodes
        steps, t = [], 0
        while t + k < most:
            steps.append((t, range(t, t + stride)))
            t += stride
        return [*steps, (t, range(t, most))]

    def log_likelihood(self, adjacency: Tensor) -> Tensor:
        n, total = len(adjacency), torch.zeros((), dtype=self.dtype)
        for t, rows in self.sampler_steps():
            if t > n:
                break
            out = self.outputs([(adjacency, t)])[0]
            by_component = out.alpha.mean((0, 1)).log_softmax(0)
            for i in rows:
                if out.stop is not None and 0 < i <= n:
                    total = total + functional.logsigmoid(out.stop[i - t] * (1 if i == n else -1))
                for j in range(i if i < n else 0):
                    if j >= out.oldest:
                        logit = out.theta[i - t, j - out.oldest] * (2 * adjacency[i, j] - 1)
                        by_component = by_component + functional.logsigmoid(logit)
                    elif adjacency[i, j]:
                        return total - torch.inf
            total = total + by_component.logsumexp(0)
        return total

    @torch.no_grad()
    def sample(self, count: int, sizes: Sequence[int], rng: np.random.Generator) -> list[Tensor]:
        """The original's sampler: grow every graph to full size, then cut it to a drawn size."""
        k, most = self.model.block_size, self.model.max_num_nodes
        graphs = torch.zeros(count, most + 2 * k, most + 2 * k)
        for t, _ in self.sampler_steps():
            for graph, out in zip(graphs, self.outputs([(g, t) for g in graphs]), strict=True):
                weights = out.alpha.mean((0, 1)).double().softmax(0).numpy()
                chances = out.theta[:, :, rng.choice(len(weights), p=weights)].sigmoid()
                drawn = (torch.from_numpy(rng.random(chances.shape)) < chances).tril(t - 1)
                graph[t : t + k, : t + k] = drawn
                graph[:t, t : t + k] = drawn[:, :t].T
                graph[t : t + k, t : t + k] += drawn[:, t:].T
        return [graph[:n, :n] for graph, n in zip(graphs, rng.choice(sizes, count), strict=True)]
