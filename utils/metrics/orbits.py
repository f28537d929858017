"""Per-node counts of the 15 orbits of connected induced subgraphs on 2 to 4 nodes.

Counting copies of a shape, induced or not, needs only degrees, triangles, common neighbours and
4-cliques. Subtracting the copies inside denser shapes then leaves the induced ones.
"""

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel

Array = np.ndarray

# orbit -> {denser orbit: copies of the first role that a node in the second role has}
_CONTAINED_IN = {
    13: {14: 3},  # diamond, on the chord (14: 4-clique)
    12: {14: 3},  # diamond, off the chord
    11: {13: 2, 14: 3},  # tailed triangle, hub
    10: {12: 2, 13: 2, 14: 6},  # tailed triangle, other corner
    9: {12: 2, 14: 3},  # tailed triangle, tail
    8: {12: 1, 13: 1, 14: 3},  # 4-cycle
    7: {11: 1, 13: 1, 14: 1},  # star, centre
    6: {9: 1, 10: 1, 12: 2, 13: 1, 14: 3},  # star, leaf
    5: {8: 2, 10: 1, 11: 2, 12: 2, 13: 4, 14: 6},  # 4-path, inner
    4: {8: 2, 9: 2, 10: 1, 12: 4, 13: 2, 14: 6},  # 4-path, end
    2: {3: 1},  # 3-path, middle (3: triangle)
    1: {3: 2},  # 3-path, end (0: edge)
}


def orbit_counts(graph: Graph, triangles: Array | None = None) -> Array:
    """[nodes, 15], numbered as in Pržulj (2007). `triangles` saves calling `edge_triangles`."""
    triangles = edge_triangles(graph) if triangles is None else triangles
    counts = _copies(graph.indptr, graph.indices, triangles)
    _add_cliques(graph.indptr, graph.indices, counts[:, 14])
    for orbit, denser in _CONTAINED_IN.items():
        for other, copies in denser.items():
            counts[:, orbit] -= copies * counts[:, other]
    return counts


def edge_triangles(graph: Graph) -> Array:
    """The triangles on each entry of `graph.indices`."""
    return _edge_triangles(graph.indptr, graph.indices)


@kernel
def _edge_triangles(indptr: Array, indices: Array) -> Array:
    triangles = np.zeros(len(indices), np.int64)
    beside = np.full(len(indptr) - 1, -1)
    for v in range(len(beside)):
        for at in range(indptr[v], indptr[v + 1]):
            beside[indices[at]] = v
        for at in range(indptr[v], indptr[v + 1]):
            for w in indices[indptr[indices[at]] : indptr[indices[at] + 1]]:
                triangles[at] += beside[w] == v
    return triangles


@kernel
def _copies(indptr: Array, indices: Array, on_edge: Array) -> Array:
    """Copies of orbits 0 to 13, induced or not."""
    n = len(indptr) - 1
    counts = np.zeros((n, 15), np.int64)
    for v in range(n):
        counts[v, 0] = indptr[v + 1] - indptr[v]
        counts[v, 3] = on_edge[indptr[v] : indptr[v + 1]].sum() // 2
        for u in indices[indptr[v] : indptr[v + 1]]:
            counts[v, 1] += indptr[u + 1] - indptr[u] - 1
    beside, reached_from, paths = np.full(n, -1), np.full(n, -1), np.zeros(n, np.int64)
    for v in range(n):
        own, degree, triangles = counts[v], counts[v, 0], counts[v, 3]
        own[2] = degree * (degree - 1) // 2
        own[4] = -2 * triangles
        own[7] = own[2] * (degree - 2) // 3
        own[11] = triangles * (degree - 2)
        for u in indices[indptr[v] : indptr[v + 1]]:
            beside[u] = v
        for at in range(indptr[v], indptr[v + 1]):
            u, shared = indices[at], on_edge[at]
            onward = counts[u, 0] - 1
            own[4] += counts[u, 1] - (degree - 1)
            own[5] += (degree - 1) * onward - shared
            own[6] += onward * (onward - 1) // 2
            own[9] += counts[u, 3] - shared
            own[10] += shared * (onward - 1)
            own[13] += shared * (shared - 1) // 2
            for next_at in range(indptr[u], indptr[u + 1]):
                w = indices[next_at]
                if beside[w] == v and u < w:
                    own[12] += on_edge[next_at] - 1
                if w != v:  # Each earlier 2-path from v to w closes a 4-cycle with this one.
                    paths[w] = paths[w] + 1 if reached_from[w] == v else 0
                    reached_from[w] = v
                    own[8] += paths[w]
    return counts


@kernel
def _add_cliques(indptr: Array, indices: Array, cliques: Array) -> None:
    """Find each 4-clique v < u < w < x once."""
    n = len(indptr) - 1
    beside, in_common, common = np.full(n, -1), np.full(n, -1), np.empty(n, np.int64)
    for v in range(n):
        for u in indices[indptr[v] : indptr[v + 1]]:
            beside[u] = v
        for at in range(indptr[v], indptr[v + 1]):
            u, size = indices[at], 0
            for w in indices[indptr[u] : indptr[u + 1]]:
                if v < u < w and beside[w] == v:
                    in_common[w], common[size], size = at, w, size + 1
            for w in common[:size]:
                for x in indices[indptr[w] : indptr[w + 1]]:
                    if w < x and in_common[x] == at:
                        for node in (v, u, w, x):
                            cliques[node] += 1
