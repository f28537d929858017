"""Synthetic data sets. Each is always the same graphs, whatever the library versions."""

import itertools
import random
from collections.abc import Callable

from graphscribe.utils.graph import Graph, lattice


def grids() -> list[Graph]:
    """GRAN's 100 grids, with sides of 10 to 19 nodes."""
    return [lattice(rows, columns) for rows in range(10, 20) for columns in range(10, 20)]


def lobsters() -> list[Graph]:
    """GRAN's 100 lobsters of 10 to 100 nodes. Today's `networkx.random_lobster` gives others."""
    candidates = (_lobster(random.Random(seed)) for seed in itertools.count(1234))
    return list(itertools.islice((g for g in candidates if 10 <= g.num_nodes <= 100), 100))


def _lobster(rng: random.Random) -> Graph:
    size = spine = int(160 * rng.random() + 0.5)
    edges = list(itertools.pairwise(range(spine)))
    for node in range(spine):
        tip = node
        for _ in range(2):
            if rng.random() >= 0.7:
                break
            edges.append((tip, size))
            tip, size = size, size + 1
    return Graph.from_edges(size, edges)


FAMILIES: dict[str, Callable[[], list[Graph]]] = {"grid": grids, "lobster": lobsters}
