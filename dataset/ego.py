"""Ego graphs: the surroundings of single nodes, cut from one network."""

from collections.abc import Iterator

import numpy as np

from graphscribe.utils.graph import Graph


def ego_graphs(
    network: Graph, radius: int, sizes: range, rng: np.random.Generator
) -> Iterator[Graph]:
    """Around the nodes of the largest component, in random order; those whose size fits."""
    for centre in rng.permutation(network.components()[0]):
        nodes = rim = np.array([centre])
        for _ in range(radius):
            if len(rim) and len(nodes) < sizes.stop:
                rim = np.setdiff1d(np.concatenate([network.neighbours(v) for v in rim]), nodes)
                nodes = np.concatenate([nodes, rim])
        if len(nodes) in sizes:
            yield network.subgraph(nodes)
