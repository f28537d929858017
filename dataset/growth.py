"""Random node orders that grow a graph piece by piece, in time near linear in its edges.

Each takes a graph's `indptr` and `indices`, and a random number per node to break ties.
Components come one after another, in the order of their luckiest nodes.
"""

import heapq

import numpy as np

from graphscribe.utils.kernels.jit import kernel, lean_kernel

Array = np.ndarray

BREADTH, SHELL, DENSE = range(3)
UNPLACED = -1
HUB = 24  # The shell order does not look around a node with more neighbours than this.


@kernel
def outward(indptr: Array, indices: Array, chance: Array, style: int) -> Array:
    """Breadth-first from the rim. Children beside the latest nodes come first, then lesser ones.

    In a SHELL, a node waits while it would not extend the placed region smoothly. DENSE takes the
    nodes with the most placed neighbours first.
    """
    count = len(chance)
    parent, latest = np.full(count, UNPLACED), np.full(count, UNPLACED)
    placed, touches = np.zeros(count, np.bool_), np.zeros(count, np.int64)
    stretches, slots = np.zeros(count, np.int64), np.full(count, UNPLACED)
    order, groups, done = np.empty(count, np.int64), np.empty(HUB, np.int64), 0
    for root in _roots(indptr, indices, chance):
        heap: list[tuple] = [(0, 0, 0, 0.0, root)]
        first = done
        while heap:
            _, _, stamp, _, node = heapq.heappop(heap)
            if node != root and -stamp != latest[node]:  # A later entry has replaced this one.
                continue
            placed[node], order[done], done = True, node, done + 1
            around = indices[indptr[node] : indptr[node + 1]]
            for other in around:
                if not placed[other]:
                    parent[other] = done if parent[other] == UNPLACED else parent[other]
                    latest[other], touches[other] = done, touches[other] + 1
                    if style == SHELL:
                        stretches[other] = _stretches(indptr, indices, placed, other, slots, groups)
            for other in around:
                if not placed[other]:
                    wait = -touches[other] if style == DENSE else 0
                    if style == SHELL and (stretches[other] > 1 or touches[other] == 1):
                        wait = 2 if touches[other] == 1 else 3
                    elif style == SHELL:
                        wraps = touches[other] == done - first > 2
                        wait = wraps or _walls_in(indptr, indices, placed, stretches, other, slots)
                    tie = indptr[other + 1] - indptr[other] + chance[other]
                    heapq.heappush(heap, (wait, parent[other], -done, tie, other))
    return order


@lean_kernel
def _stretches(
    indptr: Array, indices: Array, placed: Array, node: int, slots: Array, groups: Array
) -> int:
    """The number of connected pieces that the node's placed neighbours form."""
    around, pieces = indices[indptr[node] : indptr[node + 1]], 0
    if len(around) > HUB:
        return 1
    for slot, other in enumerate(around):
        if placed[other]:
            slots[other], groups[slot], pieces = slot, slot, pieces + 1
    for slot, other in enumerate(around):
        if placed[other] and indptr[other + 1] - indptr[other] <= HUB:
            for third in indices[indptr[other] : indptr[other + 1]]:
                if slots[third] != UNPLACED:
                    a, b = _group_of(groups, slot), _group_of(groups, slots[third])
                    groups[a], pieces = b, pieces - (a != b)
    for other in around:
        slots[other] = UNPLACED
    return pieces


@lean_kernel
def _walls_in(
    indptr: Array, indices: Array, placed: Array, stretches: Array, node: int, slots: Array
) -> bool:
    """Whether a neighbour of lower degree is ready to join on at the same place."""
    around, found = indices[indptr[node] : indptr[node + 1]], False
    if len(around) > HUB:
        return False
    for other in around:
        slots[other] = 0 if placed[other] else UNPLACED
    for other in around:
        lesser = indptr[other + 1] - indptr[other] < len(around)
        if lesser and not placed[other] and stretches[other] == 1:
            shared = 0
            for third in indices[indptr[other] : indptr[other + 1]]:
                shared += slots[third] != UNPLACED
            found |= shared > 1
    for other in around:
        slots[other] = UNPLACED
    return found


@lean_kernel
def _group_of(groups: Array, slot: int) -> int:
    while groups[slot] != slot:
        slot = groups[slot]
    return slot


@kernel
def deep(indptr: Array, indices: Array, chance: Array) -> Array:
    """Depth-first from the rim, with the smallest branches first."""
    count = len(chance)
    roots, parent = _roots(indptr, indices, chance), np.full(count, UNPLACED)
    queue, branch = np.empty(count, np.int64), np.ones(count)
    order, placed, seen = np.empty(count, np.int64), 0, np.zeros(count, np.bool_)
    for root in roots:
        for at in range(_spread(indptr, indices, root, parent, queue)[1] - 1, 0, -1):
            branch[parent[queue[at]]] += branch[queue[at]]
        heap = [(0, 0.0, root)]
        while heap:
            node = heapq.heappop(heap)[2]
            if not seen[node]:
                seen[node], order[placed], placed = True, node, placed + 1
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if not seen[other]:
                        heapq.heappush(heap, (-placed, branch[other] + chance[other], other))
    return order


@kernel
def peeled(indptr: Array, indices: Array, chance: Array) -> Array:
    """The reverse of taking away a node of least degree, again and again."""
    degrees, order = indptr[1:] - indptr[:-1], np.empty(len(chance), np.int64)
    heap, left = [(degrees[node] + chance[node], node) for node in range(len(chance))], len(chance)
    heapq.heapify(heap)
    while left:
        node = heapq.heappop(heap)[1]
        if degrees[node] >= 0:
            degrees[node], left = -1, left - 1
            order[left] = node
            for other in indices[indptr[node] : indptr[node + 1]]:
                if degrees[other] > 0:
                    degrees[other] -= 1
                    heapq.heappush(heap, (degrees[other] + chance[other], other))
    return order


@kernel
def _roots(indptr: Array, indices: Array, chance: Array) -> list[int]:
    """For each component, the least of the nodes that are farthest from its luckiest one."""
    parent, queue = np.full(len(chance), UNPLACED), np.empty(len(chance), np.int64)
    heap, roots = [(chance[node], node) for node in range(len(chance))], []
    heapq.heapify(heap)
    left = len(chance)
    while left:
        root = heapq.heappop(heap)[1]
        if parent[root] == UNPLACED:
            last_level, size = _spread(indptr, indices, root, parent, queue)
            least, left = np.inf, left - size
            for node in queue[last_level:size]:
                key = indptr[node + 1] - indptr[node] + chance[node]
                if key < least:
                    root, least = node, key
            roots.append(root)
    return roots


@lean_kernel
def _spread(
    indptr: Array, indices: Array, root: int, parent: Array, queue: Array
) -> tuple[int, int]:
    """Search breadth-first. Returns where the last level starts and ends in `queue`."""
    parent[root], queue[0], start, end = root, root, 0, 1
    while True:
        tail = end
        for node in queue[start:end]:
            for other in indices[indptr[node] : indptr[node + 1]]:
                if parent[other] == UNPLACED:
                    parent[other], queue[tail], tail = node, other, tail + 1
        if tail == end:
            return start, end
        start, end = end, tail
