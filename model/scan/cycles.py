"""Whether a link would close a cycle."""

from graphscribe.model.scan.state import NONE, OUT, Walk
from graphscribe.utils.kernels.jit import lean_kernel


@lean_kernel
def tree_of(walk: Walk, node: int) -> int:
    """The newest node of its component. Only a walk whose rules say `forest` keeps track."""
    nodes = walk.nodes
    while nodes[node].tree != node:
        nodes[node].tree = nodes[nodes[node].tree].tree
        node = nodes[node].tree
    return node


@lean_kernel
def reaches(walk: Walk, source: int, target: int, most: int) -> bool:
    """Whether arcs lead there, as far as a breadth-first search through `most` nodes can tell."""
    now, nodes = walk.now[0], walk.nodes
    now.visit += 1
    nodes[source].visit, nodes[source].pending, last, reached = now.visit, NONE, source, 1
    while source != NONE and reached < most:
        half = nodes[source].newest_edge
        for _ in range(min(nodes[source].degree, most)):
            edge = walk.edges[half]
            if walk.letters[edge.type].heading & OUT and nodes[edge.to].visit != now.visit:
                if edge.to == target:
                    return True
                nodes[edge.to].visit, nodes[edge.to].pending = now.visit, NONE
                nodes[last].pending, last, reached = edge.to, edge.to, reached + 1
            half = edge.next
        source = nodes[source].pending
    return False
