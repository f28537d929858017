"""What the models that write adjacency rows share: the window, the size and the learned stop."""

import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.schema import NODE_ORDERS
from graphscribe.model.base import Generator
from graphscribe.model.plan import Plan
from graphscribe.utils.graph import Graph
from graphscribe.utils.packed import by_outline

log = logging.getLogger(__name__)

Array = np.ndarray

RARE_STOP = -4.0  # The first logit of a learned stop


class Rows(NamedTuple):
    """The links of each node to earlier nodes, for several graphs one after another."""

    starts: Array  # [rows] row r links to columns[starts[r]:ends[r]]
    ends: Array  # [rows]
    columns: Array  # [edges] node index within the graph

    @classmethod
    def of(cls, graphs: Sequence[Graph], plan: Plan) -> "Rows":
        """Edges that reach past the window are left out: the sampler could not draw them."""
        counts, columns = [], []
        for graph in graphs:
            tails, heads = graph.tails, graph.indices
            kept = heads < tails
            if plan.window:
                kept &= heads >= plan.step_of(tails) - plan.window
            counts.append(np.bincount(tails[kept], minlength=graph.num_nodes))
            columns.append(heads[kept])
        bounds = np.cumsum(np.concatenate([[0], *counts]))
        return cls(bounds[:-1], bounds[1:], np.concatenate(columns))


class RowGenerator(Generator):
    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__(config, sizes)
        self.plan = Plan.from_config(config.model, sizes)
        if max(sizes) > self.plan.max_nodes:
            raise InputError(
                f"model.max_num_nodes is {self.plan.max_nodes}, but training graph "
                f"{int(np.argmax(sizes)) + 1} has {max(sizes)} nodes; raise it, or set it to null"
            )
        self.dataset = config.dataset
        self.orders = len(NODE_ORDERS[config.dataset.node_order])
        self.temperature = config.model.temperature

    @by_outline
    def accepts(self, graph: Graph) -> bool:
        return graph.num_nodes <= self.plan.max_nodes

    def review(self, graphs: Sequence[Graph]) -> None:
        edges = sum(graph.num_edges for graph in graphs)
        if lost := edges - len(Rows.of(graphs, self.plan).columns):
            short_edges = self.dataset.node_order == "cuthill_mckee"
            log.warning(
                "%d of %d training edges (%.2f%%) reach past model.context_window=%d and are left "
                "out; a wider window%s keeps more",
                *(lost, edges, 100 * lost / edges, self.plan.window),
                "" if short_edges else " or dataset.node_order=cuthill_mckee",
            )

    def can_draw(self, graph: Graph) -> bool:
        return self.accepts(graph) and len(Rows.of([graph], self.plan).columns) == graph.num_edges

    def draw_sizes(self, count: int, rng: np.random.Generator) -> Array:
        """The most nodes that each sample may have. A learned stop ends it sooner."""
        return rng.choice([self.plan.max_nodes] if self.plan.learned_stop else self.sizes, count)

    def size_log_likelihood(self, graph: Graph) -> float:
        if self.plan.learned_stop:
            return 0.0
        count = self.sizes.count(graph.num_nodes)
        return math.log(count / len(self.sizes)) if count else -math.inf
