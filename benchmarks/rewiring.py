"""Damage of a known size, which a distance should notice."""

import numpy as np

from graphscribe.utils.graph import Graph


def rewired(graph: Graph, share: float, rng: np.random.Generator) -> Graph:
    """Each edge, with this probability, moves to a random pair of nodes that has none."""
    edges = graph.edges
    kept = edges[rng.random(len(edges)) >= share]
    free = np.argwhere(np.triu(graph.to_sparse().toarray() == 0, 1))
    added = rng.choice(free, len(edges) - len(kept), replace=False)
    return Graph.from_edges(graph.num_nodes, np.vstack([kept, added]))
