"""Node colours that every isomorphism keeps."""

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel
from graphscribe.utils.metrics.orbits import orbit_counts

Array = np.ndarray

BALL_EDGES = 2000  # A node's surroundings end with the first layer that passes this many edges.
ORBIT_WORK = 1e8  # Orbits are counted only up to this sum of cubed degrees.


def colours_of(graph: Graph) -> Array:
    """[nodes] by colour refinement, which alone cannot tell any two regular graphs apart.

    So where it leaves most nodes alike, it starts again from each node's surroundings.
    """
    colours = _refine(graph.indptr, graph.indices, np.zeros(graph.num_nodes, np.uint64))
    if 2 * len(np.unique(colours)) >= graph.num_nodes:
        return colours
    colours += _surroundings(graph.indptr, graph.indices)
    if np.sum(graph.degrees.astype(float) ** 3) <= ORBIT_WORK:  # For strongly regular graphs
        for counts in orbit_counts(graph).T.astype(np.uint64):
            colours = colours * np.uint64(0x9E3779B97F4A7C15) + counts
    return _refine(graph.indptr, graph.indices, colours)


def single_out(graph: Graph, colours: Array, node: int) -> Array:
    """The colours once this node has one of its own."""
    marked = colours.copy()
    marked[node] = ~marked[node]
    return _refine(graph.indptr, graph.indices, marked)


@kernel
def _mix(x: np.uint64) -> np.uint64:
    """SplitMix64's hash."""
    x += np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def _refine(indptr: Array, indices: Array, colours: Array) -> Array:
    """Hash each node with its neighbours' colours until no colour splits any further."""
    classes = 0
    while True:
        refined = np.empty_like(colours)
        for node in range(len(colours)):
            around = _mix(_mix(colours[node]))
            for other in indices[indptr[node] : indptr[node + 1]]:
                around += _mix(colours[other])
            refined[node] = _mix(around)
        colours, before, classes = refined, classes, len(set(refined))
        if classes <= before:
            return colours


@kernel
def _surroundings(indptr: Array, indices: Array) -> Array:
    """For each node, a hash of how its breadth-first layers are linked, which sees long cycles."""
    n = len(indptr) - 1
    hashes, queue = np.zeros(n, np.uint64), np.empty(n, np.int64)
    seen_from, depth = np.full(n, -1), np.zeros(n, np.int64)
    for root in range(n):
        queue[0], seen_from[root], depth[root] = root, root, 0
        head, tail, edges, layer = 0, 1, 0, 0
        while head < tail and (edges < BALL_EDGES or depth[queue[head]] == layer):
            node, head = queue[head], head + 1
            layer, back, level = depth[node], 0, 0
            for other in indices[indptr[node] : indptr[node + 1]]:
                if seen_from[other] != root:
                    queue[tail], seen_from[other], depth[other] = other, root, layer + 1
                    tail += 1
                back += depth[other] < layer
                level += depth[other] == layer
            edges += indptr[node + 1] - indptr[node]
            hashes[root] += _mix(np.uint64((layer << 40) + (back << 20) + level))
    return hashes
