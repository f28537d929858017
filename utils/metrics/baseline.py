"""The Erdős-Rényi baseline: what size and density alone achieve."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from graphscribe.utils.graph import Graph


def erdos_renyi(train: Sequence[Graph], count: int, rng: np.random.Generator) -> list[Graph]:
    """Each sample is G(n, p) with the size and density of a training graph drawn at random."""
    samples = []
    for index in rng.integers(len(train), size=count):
        n, edges = train[index].num_nodes, train[index].num_edges
        density = edges / max(n * (n - 1) // 2, 1)
        samples.append(Graph.from_networkx(nx.fast_gnp_random_graph(n, density, seed=rng)))
    return samples
