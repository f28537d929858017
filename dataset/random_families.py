"""The random families of the generation benchmarks. Each function draws one graph."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay

from graphscribe.utils.graph import Graph
from graphscribe.utils.seeding import Stream, stream

Rng = np.random.Generator


def planar(rng: Rng, nodes: int = 64) -> Graph:
    """The Delaunay triangulation of uniform points in a square (Martinkus et al., 2022)."""
    triangles = Delaunay(rng.random((nodes, 2))).simplices
    sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), 1)
    return Graph.from_edges(nodes, np.unique(sides, axis=0))


def tree(rng: Rng, nodes: int = 64) -> Graph:
    """Uniform among labelled trees (Bergmeister et al., 2024)."""
    edges = nx.from_prufer_sequence(rng.integers(nodes, size=nodes - 2).tolist()).edges
    return Graph.from_edges(nodes, sorted(edges))


def sbm(rng: Rng) -> Graph:
    """2 to 5 blocks of 20 to 40 nodes (Martinkus et al., 2022)."""
    sizes = rng.integers(20, 41, size=rng.integers(2, 6))
    return Graph.from_edges(sizes.sum(), _block_edges(rng, list(sizes), 0.3, 0.005))


def community(rng: Rng, smallest: int = 30, largest: int = 80, density: float = 0.3) -> Graph:
    """Two equal random blocks, joined by an edge for every 20 nodes (You et al., 2018)."""
    half = int(rng.integers(smallest, largest + 1))
    bridges = rng.choice(half * half, math.ceil(half / 10), replace=False)
    between = np.stack([bridges // half, half + bridges % half], 1)
    return Graph.from_edges(
        2 * half, np.vstack([_block_edges(rng, [half] * 2, density, 0), between])
    )


def _block_edges(rng: Rng, sizes: Sequence[int], within: float, between: float) -> np.ndarray:
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    u, v = np.triu_indices(len(blocks), 1)
    linked = rng.random(len(u)) < np.where(blocks[u] == blocks[v], within, between)
    return np.stack([u[linked], v[linked]], 1)


class Family(NamedTuple):
    draw: Callable[[Rng], Graph]
    published: int  # Graphs in the published data set

    def graphs(self, count: int | None = None, seed: int = 0) -> list[Graph]:
        """A longer list starts with the shorter one."""
        return [self.draw(stream(seed, Stream.FAMILY, i)) for i in range(count or self.published)]


RANDOM_FAMILIES = {
    "planar": Family(planar, 200),
    "sbm": Family(sbm, 200),
    "tree": Family(tree, 200),
    "community": Family(community, 500),
    "community_small": Family(partial(community, smallest=6, largest=10, density=0.7), 100),
}
