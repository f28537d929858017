"""Find a far link by halving a range of nodes, in time logarithmic in their number.

A jump lands on the oldest of the new node's remaining links, and so rules out all older nodes.
"""

from graphscribe.model.scan.state import NONE, Walk
from graphscribe.utils.kernels.jit import lean_kernel


@lean_kernel
def count_in(walk: Walk, node: int, sign: int) -> None:
    """Add the node to the Fenwick trees, or take it out."""
    mass, at = sign * walk.nodes[node].degree, node
    while at < len(walk.nodes):
        walk.nodes[at].candidates += sign
        walk.nodes[at].mass += mass
        at |= at + 1


@lean_kernel
def between(walk: Walk, low: int, high: int) -> tuple[int, int]:
    """The candidates in this range, and the sum of their degrees."""
    count = mass = 0
    for end, sign in (high, 1), (low, -1):
        at = end - 1
        while at >= 0:
            count += sign * walk.nodes[at].candidates
            mass += sign * walk.nodes[at].mass
            at = (at & (at + 1)) - 1
    return count, mass


@lean_kernel
def set_aside(walk: Walk, node: int) -> None:
    count_in(walk, node, -1)
    walk.nodes[node].asked_before, walk.now[0].last_asked = walk.now[0].last_asked, node


@lean_kernel
def reopen(walk: Walk) -> None:
    """The new node, and those that it has set aside, are candidates for the next."""
    now = walk.now[0]
    count_in(walk, now.node, 1)
    while now.last_asked != NONE:
        count_in(walk, now.last_asked, 1)
        now.last_asked = walk.nodes[now.last_asked].asked_before
    now.floor = 0


@lean_kernel
def narrow(walk: Walk) -> bool:
    """Halve until both halves hold a candidate. True if only one is left, which is the subject."""
    now = walk.now[0]
    while now.high - now.low > 1:
        now.subject = now.middle = (now.low + now.high) // 2
        if not between(walk, now.low, now.middle)[0]:
            now.low = now.middle
        elif not between(walk, now.middle, now.high)[0]:
            now.high = now.middle
        else:
            return False
    now.subject = now.floor = now.low
    now.unasked = between(walk, now.low, now.node)[0]
    if walk.rules.oldest_first:
        now.cursor = now.subject
    return True
