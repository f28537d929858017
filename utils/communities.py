"""Find a graph's communities, in time near linear in its edges."""

import math

import numpy as np
from scipy import sparse

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel

Array = np.ndarray

REFITS = 3


def communities(graph: Graph) -> Array:
    """[nodes] each node's block, numbered from 0. The same graph always gives the same blocks.

    Louvain's method finds a start by modularity, which tends to split a large sparse block. Then
    the same moves raise the likelihood of a planted partition (one density within blocks and one
    between), whose two densities are fitted in turn. An isolated node joins the smallest block.
    """
    linked = np.flatnonzero(graph.degrees)
    blocks = np.zeros(graph.num_nodes, np.int64)
    if not len(linked):
        return blocks
    core = graph.subgraph(linked)
    adjacency, n = core.to_sparse(), core.num_nodes
    found = _louvain(adjacency, core.degrees.astype(float), 1 / len(core.indices), np.arange(n))
    for _ in range(REFITS):
        sizes, inner = np.bincount(found), np.sum(found[core.tails] == found[core.indices])
        pairs = np.sum(sizes * (sizes - 1))
        within = (inner + 1) / (pairs + 2)
        between = (len(core.indices) - inner + 1) / (n * (n - 1) - pairs + 2)
        if len(sizes) == 1 or within <= between:
            break
        # The density at which a pair is as likely within a block as between two
        absent = math.log((1 - between) / (1 - within))
        found = _louvain(
            adjacency, np.ones(n), absent / (absent + math.log(within / between)), found
        )
    blocks[:] = np.bincount(found).argmin()
    blocks[linked] = found
    return blocks


def _louvain(adjacency: sparse.csr_matrix, masses: Array, cost: float, blocks: Array) -> Array:
    """Raise the weight within blocks, less `cost` times the product of each pair's masses."""
    owners = np.arange(len(masses))
    while True:
        arrays = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
        moved = _move_nodes(*arrays, adjacency.data, masses, cost, blocks.astype(np.int64))
        kept, blocks = np.unique(moved, return_inverse=True)
        owners = blocks[owners]
        if len(kept) == len(masses):
            return owners
        merge = sparse.csr_matrix((np.ones(len(blocks)), blocks, np.arange(len(blocks) + 1)))
        adjacency, masses = (merge.T @ adjacency @ merge).tocsr(), np.bincount(blocks, masses)
        blocks = np.arange(len(kept))


@kernel
def _move_nodes(
    indptr: Array, indices: Array, weights: Array, masses: Array, cost: float, blocks: Array
) -> Array:
    """Move each node to the neighbouring block that gains most, until none gains."""
    totals, ties = np.zeros(len(blocks)), np.zeros(len(blocks))
    for node in range(len(blocks)):
        totals[blocks[node]] += masses[node]
    moved = True
    while moved:
        moved = False
        for node in range(len(blocks)):
            edges, best = range(indptr[node], indptr[node + 1]), blocks[node]
            totals[best] -= masses[node]
            for at in edges:
                if indices[at] != node:
                    ties[blocks[indices[at]]] += weights[at]
            gain = ties[best] - cost * masses[node] * totals[best]
            for at in edges:
                block = blocks[indices[at]]
                if ties[block] - cost * masses[node] * totals[block] > gain + 1e-9:
                    best, gain = block, ties[block] - cost * masses[node] * totals[block]
            for at in edges:
                ties[blocks[indices[at]]] = 0
            moved |= best != blocks[node]
            blocks[node] = best
            totals[best] += masses[node]
    return blocks
