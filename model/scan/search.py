"""Which open node the new node is asked about next: the nearest, and then by age."""

from graphscribe.model.scan.state import NONE, RECENT, Walk
from graphscribe.utils.kernels.jit import inlined_kernel, lean_kernel

REACH = 128  # The search adds no level once it has reached this many nodes.
MOST_WAYS = 255


@inlined_kernel
def restart_search(walk: Walk) -> None:
    now = walk.now[0]
    now.search += 1
    now.level_start, now.level_end, walk.queue[0] = 0, 1, now.node
    start = walk.nodes[now.node]
    start.search, start.ways = now.search, 1


@inlined_kernel
def is_candidate(walk: Walk, node: int) -> bool:
    now, it = walk.now[0], walk.nodes[node]
    return (it.open != 0) & (it.asked_by != now.node) & (node >= now.floor)


@inlined_kernel
def next_candidate(walk: Walk) -> int:
    """There must be one. The search goes only as far as the questions do."""
    now, nodes = walk.now[0], walk.nodes
    now.rivals = now.rim_rivals = now.strong_rivals = 0
    while now.level_start < now.level_end:
        best = NONE
        for other in walk.queue[now.level_start : now.level_end]:
            if is_candidate(walk, other):
                first = best == NONE or (nodes[other].wear, other) < (nodes[best].wear, best)
                best = other if first else best
        if best != NONE:
            for other in walk.queue[now.level_start : now.level_end]:
                if other != best and is_candidate(walk, other):
                    now.rivals += 1
                    now.rim_rivals += nodes[other].most_rings < 2
                    now.strong_rivals += nodes[other].ways >= nodes[best].ways
            return best
        if now.level_end < REACH:
            _add_level(walk)
        else:
            now.level_start = now.level_end
    while nodes[now.cursor].asked_by == now.node:
        now.cursor = nodes[now.cursor].newer if walk.rules.oldest_first else nodes[now.cursor].older
    return now.cursor


@lean_kernel
def _add_level(walk: Walk) -> None:
    """Of the shortest paths to a node, the best is the least worn, then that from the oldest."""
    now, nodes, edges = walk.now[0], walk.nodes, walk.edges
    end = now.level_end
    for place in range(now.level_start, now.level_end):
        source = walk.queue[place]
        near = nodes[source]
        half = near.newest_edge
        for _ in range(min(near.degree, RECENT)):
            edge = edges[half]
            far, wear, better = nodes[edge.to], near.wear + min(edge.rings, 3) ** 2, False
            if far.search != now.search:
                far.search, far.distance, far.ways = now.search, near.distance + 1, near.ways
                walk.queue[end], end, better = edge.to, end + 1, True
            elif far.distance > near.distance:
                far.ways = min(far.ways + near.ways, MOST_WAYS)
                better = (wear, source) < (far.wear, edges[far.via ^ 1].to)
            if better:
                far.via, far.wear = half, wear
                far.most_rings = max(near.most_rings, edge.rings)
                far.bridges = near.bridges + (edge.rings == 0)
                far.open_on_path = near.open_on_path + near.open
            half = edge.next
    now.level_start, now.level_end = now.level_end, end
