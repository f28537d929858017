"""Samples of a given class or size, grown from a given graph, or kept within constraints."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.model.base import Steering
from graphscribe.model.scan.features import LIMIT, SUMMARY
from graphscribe.model.scan.limits import UNLIMITED, Limits
from graphscribe.model.scan.model import EdgeScan
from graphscribe.model.scan.state import OUT
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.validity import is_acyclic, is_connected

Order = Callable[[Graph, np.random.Generator], np.ndarray]

MOST_NODES = 2_000_000  # A sample takes about 1.5 kB a node at the default width.
# Free draws for each sample of a given size, and their nodes, before the size is enforced
FREE_DRAWS, FREE_NODES = 400, 200_000
FORCED_DRAWS = 50


class Steered:
    """`order` numbers a graph's nodes as the model's training did."""

    def __init__(self, model: EdgeScan, steering: Steering, order: Order) -> None:
        self.model, self.steering, self.order = model, steering, order
        self.forced = 0  # Samples that were made to reach their size
        _check(model, steering)
        sampler, directed = model.sampler(), model.traits.direction
        rules = sampler.collate.rules._replace(forest=steering.acyclic and not directed)
        given = steering.start.num_nodes if steering.start else 0
        limits = Limits(
            least_nodes=min(given + 1, steering.nodes or UNLIMITED),
            max_degree=min(steering.max_degree or UNLIMITED, UNLIMITED),
            connected=bool(steering.connected),
            in_one_piece=bool(steering.connected) or _learned_one_piece(model),
            no_directed_cycle=bool(steering.acyclic and directed),
        )
        named = steering.graph_class is not None
        self.free = replace(
            sampler,
            collate=replace(sampler.collate, rules=rules),
            limits=limits,
            graph_class=model.vocabulary.class_code(steering.graph_class) if named else None,
            max_nodes=steering.nodes + 1 if steering.nodes else given + sampler.max_nodes,
        )
        self.free_draws = FREE_DRAWS
        if nodes := steering.nodes:
            # The features that tell its progress read as in the training graph nearest in size.
            like = min(set(model.sizes), key=lambda size: (abs(size - nodes), size))
            rules = rules._replace(largest=rules.largest - like + nodes, pace=like / nodes)
            self.forcing = replace(
                self.free,
                collate=replace(sampler.collate, rules=rules),
                limits=limits._replace(least_nodes=nodes),
                max_nodes=nodes,
            )
            likely = min(model.sizes) <= nodes <= max(model.sizes)
            self.free_draws = min(FREE_DRAWS, FREE_NODES // nodes) * likely

    def sample(self, count: int, rng: np.random.Generator) -> list[Graph]:
        """Free draws that happen to have the size follow the model exactly, so they come first."""
        if not self.steering.nodes:
            return self._draw(False, count, rng)
        graphs = self._of_the_size(False, count, rng, self.free_draws)
        forced = self._of_the_size(True, count - len(graphs), rng, FORCED_DRAWS)
        if len(graphs) + len(forced) < count:
            raise InputError(
                f"{FORCED_DRAWS} draws found no graph of {self.steering.nodes} nodes within "
                "these constraints; loosen them"
            )
        self.forced += len(forced)
        return graphs + forced

    def _of_the_size(
        self, force: bool, count: int, rng: np.random.Generator, patience: int
    ) -> list[Graph]:
        graphs, tried = list[Graph](), 0
        while len(graphs) < count and tried < patience * (len(graphs) + 1):
            size = min(count - len(graphs) if force else 64, patience)
            drawn, tried = self._draw(force, size, rng), tried + size
            graphs += [graph for graph in drawn if graph.num_nodes == self.steering.nodes]
        return graphs[:count]

    def _draw(self, force: bool, count: int, rng: np.random.Generator) -> list[Graph]:
        sampler, start = self.forcing if force else self.free, self.steering.start
        if start is None:
            return sampler.sample(count, rng, math.inf)
        orders = [self.order(start, rng) for _ in range(count)]
        graphs = sampler.sample(count, rng, math.inf, [start.subgraph(each) for each in orders])
        # The given nodes get their own numbers back.
        return [
            graph.subgraph(np.append(np.argsort(order), np.arange(len(order), graph.num_nodes)))
            for graph, order in zip(graphs, orders, strict=True)
        ]


def _learned_one_piece(model: EdgeScan) -> bool:
    """Whether a second node without a parent was too rare in training to get a row."""
    coding, roots = model.walker.summary, [feature.name for feature in SUMMARY].index("roots")
    return bool(coding.limits[0, roots, 1] <= coding.rows[roots, LIMIT + 1])


def _check(model: EdgeScan, steering: Steering) -> None:
    nodes, start, vocabulary = steering.nodes, steering.start, model.vocabulary
    if steering.graph_class is not None and not vocabulary.classes:
        raise InputError("the model was trained without classes; dataset.graph_label names them")
    code = vocabulary.class_code(steering.graph_class)
    if steering.graph_class is not None and not vocabulary.class_chances[code]:
        raise InputError(f"no training graph was of the class {steering.graph_class!r}")
    if nodes is not None and not 1 <= nodes <= MOST_NODES:
        raise InputError(f"a sample may have 1 to {MOST_NODES} nodes, not {nodes}")
    if steering.max_degree is not None and steering.max_degree < 1:
        raise InputError(f"the greatest degree must be at least 1, not {steering.max_degree}")
    if steering.acyclic and vocabulary.directed and OUT not in vocabulary.letters["heading"]:
        raise InputError("the model knows only arcs that run both ways, and those are cycles")
    if start is None:
        return
    vocabulary.node_codes(start)
    vocabulary.type_codes(start)
    needed = [
        name for name in vocabulary.lacking(start) if name != "node labels" and start.num_edges
    ]
    if needed and (start.directed or start.traits.edge_labels):  # With neither, both are drawn.
        raise InputError(f"the graph to grow lacks the model's {needed[0]}")
    if nodes and nodes < start.num_nodes:
        raise InputError(f"the graph to grow has {start.num_nodes} nodes, more than {nodes}")
    if start.degrees.max() > (steering.max_degree or UNLIMITED):
        raise InputError(f"the graph to grow has a node of degree {start.degrees.max()} already")
    if steering.connected and not is_connected(start):
        raise InputError("the graph to grow is not connected, so its samples may not be")
    if steering.acyclic and not is_acyclic(start.keeping(model.traits)):
        raise InputError("the graph to grow has a cycle already")
