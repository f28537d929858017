"""The answers that a steered sample may not choose for itself."""

from typing import NamedTuple

from graphscribe.model.scan.cycles import reaches
from graphscribe.model.scan.state import (
    CLOSE,
    FAR_LINK,
    FIRST_LINK,
    GO_ON,
    IN,
    LINK,
    LINK_TYPE,
    NODE_LABEL,
    OUT,
    Walk,
)
from graphscribe.model.scan.truth import Truth, true_answer
from graphscribe.model.scan.walk import close
from graphscribe.utils.kernels.jit import inlined_kernel, lean_kernel

NO, YES, FREE = range(3)
UNLIMITED = 2**31 - 1


class Limits(NamedTuple):
    least_nodes: int = 0
    max_degree: int = UNLIMITED
    connected: bool = False
    in_one_piece: bool = False  # Until `least_nodes`, some node stays open.
    no_directed_cycle: bool = False


@inlined_kernel
def forced_answer(walk: Walk, limits: Limits, given: Truth) -> int:
    """NO, YES or FREE. The nodes of the `given` graph come first."""
    now = walk.now[0]
    kind, degree = now.kind, walk.nodes[now.node].degree
    if now.node < len(given.groups):
        untold = (kind == NODE_LABEL and not len(given.labels)) or (
            kind == LINK_TYPE and not len(given.types)
        )
        # A node that has all its given links may still get more.
        if not untold and not (kind == CLOSE and true_answer(walk, given)):
            return YES if true_answer(walk, given) else NO
    if kind == GO_ON:
        if limits.connected and not now.open:
            return NO
        return YES if now.node < limits.least_nodes else FREE
    if kind == CLOSE:
        if walk.nodes[now.subject].degree >= limits.max_degree:
            return YES
        needed = limits.in_one_piece and now.open == 1 and now.node + 1 < limits.least_nodes
        return NO if needed else FREE
    if kind == LINK_TYPE and limits.no_directed_cycle:
        return _keep_acyclic(walk)
    if kind in (FIRST_LINK, LINK, FAR_LINK):
        if degree >= limits.max_degree:
            return NO
        if limits.connected and not degree and (kind == FAR_LINK or now.unasked == 1):
            return YES
    return FREE


@lean_kernel
def _keep_acyclic(walk: Walk) -> int:
    """A range of types is open if it holds a single arc that runs with the paths there are."""
    now, linked = walk.now[0], walk.nodes[walk.now[0].node].degree > 0
    outward = not (linked and reaches(walk, now.subject, now.node, UNLIMITED))
    inward = not (linked and outward and reaches(walk, now.node, now.subject, UNLIMITED))
    lower = upper = False
    for code in range(now.low, now.high):
        heading = walk.letters[code].heading
        if (heading == OUT and outward) or (heading == IN and inward):
            lower, upper = lower or code < now.middle, upper or code >= now.middle
    return FREE if lower and upper else YES if upper else NO


@lean_kernel
def close_full_nodes(walk: Walk, limits: Limits) -> None:
    """After a node's questions, so that no candidate is ever at the greatest degree."""
    now = walk.now[0]
    half = walk.nodes[now.node].newest_edge
    for left in range(walk.nodes[now.node].degree, -1, -1):
        node = walk.edges[half].to if left else now.node
        if walk.nodes[node].open and walk.nodes[node].degree >= limits.max_degree:
            close(walk, node)
        half = walk.edges[half].next if left else half
