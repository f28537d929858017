"""The left-right planarity test (de Fraysseix and Rosenstiehl), without the embedding.

networkx has it too, but that took most of the time of scoring planar graphs. A depth-first search
directs each edge, which then goes by the number of that half. A graph is planar if its back edges
can be put left or right of the tree so that none cross.
"""

from typing import NamedTuple

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel, lean_kernel

Array = np.ndarray

NONE = -1
LEFT, RIGHT = 0, 1
LOW, HIGH = 0, 1


class Search(NamedTuple):
    height: Array  # [nodes] in the tree
    parent: Array  # [nodes]
    entry: Array  # [nodes] the half that leads here from the parent
    low: Array  # [halves] the least height that back edges reach from this half onward
    nesting: Array  # [halves] the order in which to walk a node's halves; NONE against the search


class Conflicts(NamedTuple):
    """A stack of pairs of runs of back edges. The two runs of a pair must lie on opposite sides."""

    pairs: Array  # [halves + 1, LEFT or RIGHT, LOW or HIGH] the ends of each run; the last is spare
    below: Array  # [halves] the next lower back edge of the same run


def is_planar(graph: Graph) -> bool:
    """And connected."""
    if not graph.num_nodes or graph.num_edges > max(3 * graph.num_nodes - 6, 1):
        return False
    halves = len(graph.indices)
    search = Search(*np.full((3, graph.num_nodes), NONE), *np.full((2, halves), NONE))
    _direct(graph.indptr, graph.indices, search)
    if search.height.min() == NONE:
        return False
    order = np.argsort(graph.tails * (2 * graph.num_nodes + 1) + search.nesting)
    conflicts = Conflicts(np.empty((halves + 1, 2, 2), np.int64), np.full(halves, NONE))
    return _sides_exist(graph.indptr, graph.indices, order, search, conflicts)


@kernel
def _direct(indptr: Array, indices: Array, search: Search) -> None:
    height, parent, entry, low, nesting = search
    second, cursor = np.empty_like(low), indptr.copy()  # `second` is the next height above `low`.
    node = height[0] = 0
    while node or cursor[0] < indptr[1]:
        if cursor[node] == indptr[node + 1]:
            half, node = entry[node], parent[node]
        else:
            half, other = cursor[node], indices[cursor[node]]
            cursor[node] += 1
            low[half] = second[half] = height[node]
            if height[other] == NONE:
                height[other], parent[other], entry[other] = height[node] + 1, node, half
                node = other
                continue
            if other == parent[node] or height[other] > height[node]:
                continue
            low[half] = height[other]
        nesting[half] = 2 * low[half] + (second[half] < height[node])
        if node:
            up, least = entry[node], min(low[entry[node]], low[half])
            ours = second[half] if low[half] == least else low[half]
            low[up], second[up] = least, min(ours, second[up] if low[up] == least else low[up])


@kernel
def _sides_exist(
    indptr: Array, indices: Array, order: Array, search: Search, conflicts: Conflicts
) -> bool:
    """Walk the tree again, each node's halves from the outermost inward."""
    cursor, bottom, returns = indptr.copy(), np.zeros_like(indices), np.zeros_like(indptr)
    node = top = 0
    while node or cursor[0] < indptr[1]:
        if cursor[node] == indptr[node + 1]:
            half, node = search.entry[node], search.parent[node]
            top = _drop_ended(conflicts, top, search.low, search.height[node])
        else:
            half = order[cursor[node]]
            cursor[node] += 1
            bottom[half] = top
            if search.nesting[half] == NONE:
                continue
            if search.entry[indices[half]] == half:
                node = indices[half]
                continue
            conflicts.pairs[top, LEFT], conflicts.pairs[top, RIGHT] = NONE, half
            top += 1
        if search.low[half] < search.height[node]:
            returns[node] += 1
            if returns[node] > 1:
                top = _merge(conflicts, top, bottom[half], search.low, half, search.entry[node])
                if top == NONE:
                    return False
    return True


@lean_kernel
def _merge(conflicts: Conflicts, top: int, bottom: int, low: Array, half: int, entry: int) -> int:
    """Put the back edges of `half` on one side, and those that they would cross on the other.

    Returns the new top of the stack, or NONE if that cannot be done.
    """
    pairs, merged = conflicts.pairs, conflicts.pairs[-1]
    merged[:] = NONE
    while top > bottom:
        top -= 1
        used = RIGHT if pairs[top, LEFT, HIGH] == NONE else LEFT
        if pairs[top, 1 - used, HIGH] != NONE:
            return NONE
        if low[pairs[top, used, LOW]] > low[entry]:
            _extend(merged[RIGHT], pairs[top, used], conflicts.below)
    while (
        top
        and max(_reach(pairs[top - 1, LEFT], low), _reach(pairs[top - 1, RIGHT], low)) > low[half]
    ):
        top -= 1
        crossed = RIGHT if _reach(pairs[top, RIGHT], low) > low[half] else LEFT
        if _reach(pairs[top, 1 - crossed], low) > low[half]:
            return NONE
        _extend(merged[RIGHT], pairs[top, 1 - crossed], conflicts.below)
        _extend(merged[LEFT], pairs[top, crossed], conflicts.below)
    for side in (LEFT, RIGHT):
        pairs[top, side, LOW], pairs[top, side, HIGH] = merged[side, LOW], merged[side, HIGH]
    return top + (merged[LEFT, HIGH] != NONE or merged[RIGHT, HIGH] != NONE)


@lean_kernel
def _drop_ended(conflicts: Conflicts, top: int, low: Array, height: int) -> int:
    """Remove the back edges that end at this height, and return the new top of the stack."""
    while top:
        pair = conflicts.pairs[top - 1]
        for side in (LEFT, RIGHT):
            while _reach(pair[side], low) == height:
                pair[side, HIGH] = conflicts.below[pair[side, HIGH]]
        if pair[LEFT, HIGH] != NONE or pair[RIGHT, HIGH] != NONE:
            break
        top -= 1
    return top


@lean_kernel
def _reach(run: Array, low: Array) -> int:
    """The greatest height at which a back edge of the run ends."""
    return NONE if run[HIGH] == NONE else low[run[HIGH]]


@lean_kernel
def _extend(run: Array, lower: Array, below: Array) -> None:
    if lower[HIGH] != NONE:
        if run[HIGH] == NONE:
            run[HIGH] = lower[HIGH]
        else:
            below[run[LOW]] = lower[HIGH]
        run[LOW] = lower[LOW]
