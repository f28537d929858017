"""The walk: which question follows which answer. Training and sampling both drive this code.

    start(walk)
    while walk.now[0].kind != ENDED:
        answer(walk, yes_or_no)

Every finite list of answers gives another ordered graph, so a graph's probability is the product
of its answers'.
"""

from graphscribe.model.scan.search import next_candidate, restart_search
from graphscribe.model.scan.state import (
    CLOSE,
    ENDED,
    FAR_LINK,
    FIRST_LINK,
    GO_ON,
    LINK,
    NEW_GROUP,
    NONE,
    RECENT,
    Walk,
)
from graphscribe.utils.kernels.jit import lean_kernel

NODE_DONE = 7  # Not a question: the driver takes note of the node, and answers anything.


@lean_kernel
def start(walk: Walk) -> None:
    now = walk.now[0]
    now.oldest = now.newest = NONE
    _arrive(walk)
    _ask_links(walk)


@lean_kernel
def answer(walk: Walk, yes: bool) -> None:
    """It adds at most two edges, for which `walk.edges` must have room."""
    now = walk.now[0]
    kind = now.kind
    if kind == CLOSE:
        _answer_close(walk, yes)
    elif kind == NODE_DONE:
        _next_node(walk)
    elif kind == GO_ON and yes:
        _ask_group_or_links(walk)
    elif kind == GO_ON:
        now.kind = ENDED
    elif kind == FAR_LINK and not yes:
        _end_links(walk)
    else:
        if kind == FAR_LINK:
            now.promised = True
        elif kind == NEW_GROUP:
            now.group += yes
            now.group_size *= not yes
            walk.nodes[now.node].group = now.group
        elif yes:
            _link(walk)
        else:
            walk.nodes[now.subject].asked_by = now.node
            now.refused += 1
            now.unasked -= 1
        _ask_links(walk)


@lean_kernel
def _next_node(walk: Walk) -> None:
    now = walk.now[0]
    now.subject = now.node
    now.node += 1
    _arrive(walk)
    if walk.rules.closing and now.open:  # An open node needs another.
        _ask_group_or_links(walk)
    else:
        now.kind = GO_ON


@lean_kernel
def _ask_group_or_links(walk: Walk) -> None:
    if walk.rules.grouped:
        walk.now[0].kind = NEW_GROUP
    else:
        _ask_links(walk)


@lean_kernel
def _arrive(walk: Walk) -> None:
    now = walk.now[0]
    new = walk.nodes[now.node]
    new.newest_edge, new.group = NONE, now.group
    new.parent = new.last_linked = new.asked_by = now.node
    now.last_link, now.unasked = NONE, now.open
    now.refused = now.promised = now.closed = 0
    now.cursor = now.oldest if walk.rules.oldest_first else now.newest
    restart_search(walk)


@lean_kernel
def _ask_links(walk: Walk) -> None:
    now = walk.now[0]
    if now.unasked:
        now.subject = next_candidate(walk)
        if now.promised and now.unasked == 1:
            _link(walk)
    if not now.unasked:
        _end_links(walk)
    elif now.refused == walk.rules.window and not now.promised:
        now.kind = FAR_LINK
    else:
        now.kind = FIRST_LINK if now.last_link == NONE else LINK


@lean_kernel
def _link(walk: Walk) -> None:
    now, nodes, edges = walk.now[0], walk.nodes, walk.edges
    new, old = nodes[now.node], nodes[now.subject]
    in_ring = old.search == now.search
    if in_ring:
        step = now.subject
        for _ in range(old.distance):
            half = nodes[step].via
            edges[half].rings += 1
            edges[half ^ 1].rings += 1
            step = edges[half ^ 1].to
    half = old.newest_edge
    for _ in range(min(old.degree, RECENT)):
        third = nodes[edges[half].to]
        if third.last_linked == now.node:
            third.triangles += 1
            old.triangles += 1
            new.triangles += 1
        half = edges[half].next
    for end, other in (now.node, now.subject), (now.subject, now.node):
        edge = edges[now.halves]
        edge.to, edge.next, edge.rings = other, nodes[end].newest_edge, in_ring
        nodes[end].newest_edge = now.halves
        nodes[end].degree += 1
        now.halves += 1
    if now.last_link == NONE:
        new.parent, new.depth = now.subject, old.depth + 1
    new.back_links += 1
    old.last_linked = old.asked_by = now.node
    now.last_link, now.refused, now.promised = now.subject, 0, False
    now.unasked -= 1
    restart_search(walk)


@lean_kernel
def _end_links(walk: Walk) -> None:
    """The new node joins the open ones. Then its links, and it itself, are asked to close."""
    now, nodes = walk.now[0], walk.nodes
    new = nodes[now.node]
    new.open, new.older, new.newer = True, now.newest, NONE
    if now.open:
        nodes[now.newest].newer = now.node
    else:
        now.oldest = now.node
    now.newest = now.node
    now.open += 1
    now.group_size += 1
    now.roots += now.last_link == NONE
    walk.widths[new.depth] += 1
    now.search += 1  # No path holds any longer.
    now.refused = now.rivals = now.rim_rivals = now.strong_rivals = 0
    now.closing = now.halves - 2 * new.back_links
    now.kind = CLOSE if walk.rules.closing else NODE_DONE
    now.subject = walk.edges[now.closing].to if new.back_links else now.node


@lean_kernel
def _answer_close(walk: Walk, yes: bool) -> None:
    now, nodes = walk.now[0], walk.nodes
    if yes:
        done = nodes[now.subject]
        done.open = False
        now.open -= 1
        now.closed += 1
        if done.older == NONE:
            now.oldest = done.newer
        else:
            nodes[done.older].newer = done.newer
        if done.newer == NONE:
            now.newest = done.older
        else:
            nodes[done.newer].older = done.older
    if now.subject == now.node:
        now.kind = NODE_DONE
    else:
        now.closing += 2
        now.subject = walk.edges[now.closing].to if now.closing < now.halves else now.node
