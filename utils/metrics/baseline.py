"""The Erdős-Rényi baseline: what size and density alone achieve."""

from collections.abc import Sequence

import numpy as np

from graphscribe.utils.graph import Graph


def erdos_renyi(train: Sequence[Graph], count: int, rng: np.random.Generator) -> list[Graph]:
    """Each sample is G(n, p) with the size and density of a training graph drawn at random."""
    samples = []
    for index in rng.integers(len(train), size=count):
        n, edges = train[index].num_nodes, train[index].num_edges
        pairs = n * (n - 1) // 2
        chosen = rng.choice(pairs, rng.binomial(pairs, edges / max(pairs, 1)), replace=False)
        firsts = np.arange(n) * (np.arange(n) - 1) // 2  # The number of node v's first pair
        later = np.searchsorted(firsts, chosen, side="right") - 1
        samples.append(Graph.from_edges(n, np.stack([later, chosen - firsts[later]], 1)))
    return samples
