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
    place, parent = np.full(count, UNPLACED), np.full(count, UNPLACED)
    latest, scratch = np.full(count, UNPLACED), np.full((2, count), UNPLACED)
    order, placed, wait = np.empty(count, np.int64), 0, np.zeros(count, np.int64)
    for root in _roots(indptr, indices, chance):
        heap: list[tuple] = [(0, 0, 0, 0.0, root)]
        first = placed
        while heap:
            _, _, stamp, _, node = heapq.heappop(heap)
            if node != root and -stamp != latest[node]:  # A later entry has replaced this one.
                continue
            place[node], order[placed], size = placed, node, placed + 1 - first
            for other in indices[indptr[node] : indptr[node + 1]]:
                if place[other] == UNPLACED:
                    parent[other] = placed if parent[other] == UNPLACED else parent[other]
                    latest[other] = placed
                    wait[other] -= style == DENSE
                    if style == SHELL:
                        wait[other] = _roughness(indptr, indices, place, size, other, scratch)
                    tie = indptr[other + 1] - indptr[other] + chance[other]
                    heapq.heappush(heap, (wait[other], parent[other], -placed, tie, other))
            placed += 1
    return order


@lean_kernel
def _roughness(
    indptr: Array, indices: Array, place: Array, placed: int, node: int, scratch: Array
) -> int:
    """From 0 to 3. It is 0 if the node joins on along one stretch of the placed nodes' rim.

    Then its placed neighbours are several and connected, and it neither wraps the whole rim nor
    walls in a lesser neighbour that is ready itself.
    """
    around, slots, groups = indices[indptr[node] : indptr[node + 1]], scratch[0], scratch[1]
    if len(around) > HUB:
        return 0
    inside = 0
    for slot, other in enumerate(around):
        slots[other], groups[slot] = slot, slot
        inside += place[other] != UNPLACED
    pieces, walls_in = inside, False
    for slot, other in enumerate(around):
        is_inside, degree = place[other] != UNPLACED, indptr[other + 1] - indptr[other]
        shared = ready = 0
        for at in range(indptr[other], indptr[other] + degree * (degree <= HUB)):
            third = indices[at]
            shared += slots[third] != UNPLACED
            ready += place[third] != UNPLACED
            if slots[third] != UNPLACED and place[third] != UNPLACED and is_inside:
                a, b = _group_of(groups, slot), _group_of(groups, slots[third])
                groups[a] = b
                pieces -= a != b
        walls_in |= not is_inside and ready > 1 and shared + 1 == degree < len(around)
    for other in around:
        slots[other] = UNPLACED
    if pieces > 1 or inside == 1:
        return 2 + (inside > 1)
    return int(walls_in or inside == placed > 2)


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
