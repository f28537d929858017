"""Node colours that every isomorphism keeps, if it keeps labels and direction."""

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel
from graphscribe.utils.metrics.orbits import orbit_counts

Array = np.ndarray

BALL_EDGES = 2000  # A node's surroundings end with the first layer that passes this many edges.
ORBIT_WORK = 1e8  # Orbits are counted only up to this sum of cubed degrees.
REFINE_WORK = 25_000_000  # Rounds times nodes. A path needs a round for every second node.
_ODD = np.uint64(0x9E3779B97F4A7C15)


def colours_of(graph: Graph) -> Array:
    """[nodes] by colour refinement, which alone cannot tell any two regular graphs apart.

    So where it leaves most nodes alike, it starts again from each node's surroundings.
    """
    halves = half_codes(graph)
    colours = _refine(graph.indptr, graph.indices, halves, node_codes(graph))
    if 2 * len(np.unique(colours)) >= graph.num_nodes:
        return colours
    colours += _surroundings(graph.indptr, graph.indices)
    if np.sum(graph.degrees.astype(float) ** 3) <= ORBIT_WORK:  # For strongly regular graphs
        for counts in orbit_counts(graph).T.astype(np.uint64):
            colours = colours * _ODD + counts
    return _refine(graph.indptr, graph.indices, halves, colours)


def single_out(graph: Graph, colours: Array, node: int) -> Array:
    """The colours once this node has one of its own."""
    marked = colours.copy()
    marked[node] = ~marked[node]
    return _refine(graph.indptr, graph.indices, half_codes(graph), marked)


def colours_within(graph: Graph, radius: int, start: Array) -> Array:
    """[nodes] after so many rounds. Edge labels and direction play no part."""
    return _rounds(graph.indptr, graph.indices, start, radius)


def node_codes(graph: Graph) -> Array:
    """[nodes] a hash of each label's text."""
    labels = graph.node_labels
    return np.zeros(graph.num_nodes, np.uint64) if labels is None else text_codes(labels)


def half_codes(graph: Graph) -> Array:
    """[2 * edges] a hash of what runs along each half, and against it."""
    labels = graph.edge_labels
    codes = np.zeros(len(graph.indices), np.uint64) if labels is None else text_codes(labels)
    if graph.arcs is None:
        return codes
    codes = (codes + np.uint64(1)) * graph.arcs.astype(np.uint64)
    return codes * _ODD + codes[graph.twins]


def text_codes(labels: Array) -> Array:
    text = np.ascontiguousarray(labels, str)
    return _hash_rows(text.view(np.uint32).reshape(len(text), text.itemsize // 4))


@kernel
def _mix(x: np.uint64) -> np.uint64:
    """SplitMix64's hash."""
    x += np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def _hash_rows(characters: Array) -> Array:
    hashes = np.zeros(len(characters), np.uint64)
    for row in range(len(characters)):
        for character in characters[row]:
            if character:  # The rest is padding, which depends on the longest label.
                hashes[row] = _mix(hashes[row] + np.uint64(character))
    return hashes


@kernel
def _round(indptr: Array, indices: Array, halves: Array, colours: Array) -> Array:
    """Hash each node with its neighbours' colours."""
    refined = np.empty_like(colours)
    for node in range(len(colours)):
        around = _mix(_mix(colours[node]))
        for half in range(indptr[node], indptr[node + 1]):
            around += _mix(colours[indices[half]] + halves[half])
        refined[node] = _mix(around)
    return refined


@kernel
def _rounds(indptr: Array, indices: Array, colours: Array, count: int) -> Array:
    halves = np.zeros(len(indices), np.uint64)
    for _ in range(count):
        colours = _round(indptr, indices, halves, colours)
    return colours


@kernel
def _refine(indptr: Array, indices: Array, halves: Array, colours: Array) -> Array:
    """Until no colour splits any further, or REFINE_WORK is spent."""
    classes = 0
    for _ in range(max(REFINE_WORK // (len(colours) + 1), 10)):
        colours = _round(indptr, indices, halves, colours)
        before, classes = classes, len(set(colours))
        if classes <= before:
            break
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
