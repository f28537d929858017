"""The lengths of shortest paths: from every node, or in a large graph from a sample of them."""

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel

Array = np.ndarray

MAX_STEPS = 3e8  # Sources times nodes and halves of edges: about a second
MIN_SOURCES = 100


def sources_for(graph: Graph, rng: np.random.Generator) -> Array:
    affordable = int(MAX_STEPS / (graph.num_nodes + len(graph.indices)))
    return rng.permutation(graph.num_nodes)[: max(affordable, MIN_SOURCES)]


def path_lengths(graph: Graph, sources: Array) -> Array:
    """[longest + 1] the pairs of a source and another node at each distance."""
    counts = _count_layers(graph.indptr, graph.indices, sources)
    return counts[: np.flatnonzero(counts).max(initial=0) + 1]


@kernel
def _count_layers(indptr: Array, indices: Array, sources: Array) -> Array:
    n = len(indptr) - 1
    counts, queue, seen_from = np.zeros(n + 1, np.int64), np.empty(n, np.int64), np.full(n, -1)
    for source in sources:
        queue[0], seen_from[source], head, tail, depth = source, source, 0, 1, 0
        while head < tail:
            layer, head, depth = range(head, tail), tail, depth + 1
            for place in layer:
                for half in range(indptr[queue[place]], indptr[queue[place] + 1]):
                    if seen_from[indices[half]] != source:
                        queue[tail], seen_from[indices[half]] = indices[half], source
                        tail += 1
            counts[depth] += tail - head
    return counts
