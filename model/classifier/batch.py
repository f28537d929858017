"""Graphs with their classes, packed into one disjoint graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphscribe.utils.batching import Visit, in_passes
from graphscribe.utils.graph import Graph, disjoint_union


class Example(NamedTuple):
    graph: Graph
    target: int  # The index of its class
    weight: float = 1.0


class GraphBatch(NamedTuple):
    senders: Tensor  # [2 * edges] node index
    receivers: Tensor  # [2 * edges] node index
    degrees: Tensor  # [nodes]
    labels: Tensor  # [nodes] from 1; 0 for a node label that no training graph has
    graph_of: Tensor  # [nodes]
    sizes: Tensor  # [graphs] nodes
    targets: Tensor  # [graphs] class index
    weights: Tensor  # [graphs]


@dataclass(frozen=True)
class ClassCollate:
    classes: Mapping[str, int] | None  # Text to index. None: whole graphs and prefixes
    node_labels: Mapping[str, int]  # Text to index
    prefixes: int = 1  # Per graph
    passes: int = 1

    def __call__(self, visits: Sequence[Visit]) -> list[GraphBatch]:
        return [
            self.batch([example for visit in share for example in self.examples(visit)])
            for share in in_passes(visits, self.passes)
        ]

    def examples(self, visit: Visit) -> list[Example]:
        """A graph's prefixes together weigh as much as it does, so accuracy is balanced."""
        whole = visit.orderings[0]
        if self.classes is not None:
            return [Example(whole, self.classes[str(whole.label)])]
        examples = [Example(whole, 1)]
        for _ in range(self.prefixes if whole.num_nodes > 1 else 0):
            ordering = visit.orderings[visit.rng.integers(len(visit.orderings))]
            prefix = ordering.subgraph(np.arange(visit.rng.integers(1, whole.num_nodes)))
            examples.append(Example(prefix, 0, 1 / self.prefixes))
        return examples

    def batch(self, examples: Sequence[Example]) -> GraphBatch:
        graphs, targets, weights = zip(*examples, strict=True)
        sizes = np.array([graph.num_nodes for graph in graphs])
        union = disjoint_union(graphs)
        arrays = (
            union.indices.copy(),  # torch wants an array that it may write to.
            union.tails,
            union.degrees,
            np.concatenate([self._labels(graph) for graph in graphs]),
            np.repeat(np.arange(len(graphs)), sizes),
            sizes,
            np.array(targets),
            np.array(weights, np.float32),
        )
        return GraphBatch(*map(torch.from_numpy, arrays))

    def _labels(self, graph: Graph) -> np.ndarray:
        if graph.node_labels is None or not self.node_labels:
            return np.zeros(graph.num_nodes, np.int64)
        return np.array([self.node_labels.get(str(x), 0) for x in graph.node_labels.tolist()])
