"""Plain counts of a graph's structure, in time near linear in its edges."""

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel, lean_kernel

Array = np.ndarray

DEGREES, CYCLES, SHARED = 16, 16, 5  # Bins. The last of each takes all larger values.
REACH = 400  # Edges that the search for an edge's shortest cycle looks at
UNSEEN = -1


def counts(graph: Graph) -> Array:
    """Nodes first. Then edges, components, sums of degrees, and histograms.

    The histograms are of the degrees, of the triangles on each edge, and of the length of each
    edge's shortest cycle (0 if none was found).
    """
    degrees = graph.degrees
    components, odd = _components(graph.indptr, graph.indices)
    cycles, shared = _around_edges(graph.indptr, graph.indices)
    totals = [graph.num_nodes, graph.num_edges, components, odd, degrees @ degrees]
    totals += [degrees[graph.tails] @ degrees[graph.indices], shared.sum()]
    histograms = [
        np.bincount(np.minimum(values, bins - 1), minlength=bins)
        for values, bins in ((degrees, DEGREES), (shared, SHARED), (cycles, CYCLES))
    ]
    return np.concatenate([totals, *histograms]).astype(float)


@kernel
def _components(indptr: Array, indices: Array) -> tuple[int, int]:
    """Their number, and the number that hold an odd cycle."""
    depth, queue = np.full(len(indptr) - 1, UNSEEN), np.empty(len(indptr) - 1, np.int64)
    components = with_odd_cycle = head = tail = 0
    for root in range(len(depth)):
        if depth[root] == UNSEEN:
            depth[root], queue[tail], tail, odd = 0, root, tail + 1, False
            while head < tail:
                node, head = queue[head], head + 1
                for other in indices[indptr[node] : indptr[node + 1]]:
                    odd |= depth[other] == depth[node]
                    if depth[other] == UNSEEN:
                        depth[other], queue[tail], tail = depth[node] + 1, other, tail + 1
            components, with_odd_cycle = components + 1, with_odd_cycle + odd
    return components, with_odd_cycle


@kernel
def _around_edges(indptr: Array, indices: Array) -> tuple[Array, Array]:
    """For each edge, its shortest cycle and its triangles. Each is seen from its lesser end."""
    count, edge = len(indptr) - 1, 0
    cycles, shared = np.zeros(len(indices) // 2, np.int64), np.zeros(len(indices) // 2, np.int64)
    beside, depth, queue = np.full(count, UNSEEN), np.full(count, UNSEEN), np.empty(count, np.int64)
    for end in range(count):
        for other in indices[indptr[end] : indptr[end + 1]]:
            beside[other] = end
        for start in indices[indptr[end] : indptr[end + 1]]:
            if (indptr[start + 1] - indptr[start], start) < (indptr[end + 1] - indptr[end], end):
                for third in indices[indptr[start] : indptr[start + 1]]:
                    shared[edge] += beside[third] == end
                cycles[edge] = _shortest_cycle(indptr, indices, start, end, beside, depth, queue)
                edge += 1
    return cycles, shared


@lean_kernel
def _shortest_cycle(
    indptr: Array, indices: Array, start: int, end: int, beside: Array, depth: Array, queue: Array
) -> int:
    depth[start], queue[0], head, tail, looked, length = 0, start, 0, 1, 0, 0
    while head < tail and looked < REACH and not length:
        node, head = queue[head], head + 1
        for other in indices[indptr[node] : min(indptr[node + 1], indptr[node] + REACH)]:
            looked += 1
            if other != end and depth[other] == UNSEEN:
                depth[other], queue[tail], tail = depth[node] + 1, other, tail + 1
                length = depth[other] + 2 if beside[other] == end else length
    for node in queue[:tail]:
        depth[node] = UNSEEN
    return length
