"""The walk: which question follows which answer. Training and sampling both drive this code.

    start(walk)
    while walk.now[0].kind != ENDED:
        answer(walk, yes_or_no)

Every finite list of answers gives another ordered graph, so a graph's probability is the product
of its answers'.
"""

from graphscribe.model.scan import jumps
from graphscribe.model.scan.cycles import tree_of
from graphscribe.model.scan.search import next_candidate, restart_search
from graphscribe.model.scan.state import (
    CLOSE,
    ENDED,
    FAR_HALF,
    FAR_LINK,
    FIRST_LINK,
    GO_ON,
    LINK,
    LINK_TYPE,
    NEW_GROUP,
    NODE_LABEL,
    NONE,
    RECENT,
    Walk,
)
from graphscribe.utils.kernels.jit import inlined_kernel, lean_kernel

NODE_DONE = 10  # Not a question: the driver takes note of the node, and answers anything.

# Steps between two questions, which no driver sees
SEEK = 11  # Find the next candidate.
JUMP = 12  # Narrow down a far link.
JOIN = 13  # Link to the subject, once the labels are known.
FINISH = 14  # End the new node's links, once its label is known.


@lean_kernel
def start(walk: Walk) -> None:
    now = walk.now[0]
    now.oldest = now.newest = NONE
    _arrive(walk)
    _finish(walk)


@inlined_kernel
def answer(walk: Walk, yes: bool) -> None:
    """It adds at most two edges, for which `walk.edges` must have room."""
    now = walk.now[0]
    kind = now.kind
    if kind in (FIRST_LINK, LINK):
        if yes:
            now.kind = JOIN
        else:
            _refuse(walk)
    elif kind == CLOSE:
        _answer_close(walk, yes)
    elif kind == NODE_DONE:
        _next_node(walk)
    elif kind == GO_ON:
        now.kind = (NEW_GROUP if walk.rules.grouped else SEEK) if yes else ENDED
    elif kind == NEW_GROUP:
        now.group += yes
        now.group_size *= not yes
        walk.nodes[now.node].group, now.kind = now.group, SEEK
    elif kind == FAR_LINK:
        now.promised, now.kind = yes, SEEK if yes else FINISH
    else:
        _answer_half(walk, yes)
    while now.kind >= SEEK:
        if now.kind == SEEK:
            _seek(walk)
        elif now.kind == JOIN:
            _join(walk)
        elif now.kind == JUMP:
            now.kind = JOIN if jumps.narrow(walk) else FAR_HALF
        else:
            _finish(walk)


@lean_kernel
def _next_node(walk: Walk) -> None:
    now = walk.now[0]
    now.subject = now.node
    now.node += 1
    _arrive(walk)
    if walk.rules.closing and now.open:  # An open node needs another.
        now.kind = NEW_GROUP if walk.rules.grouped else SEEK
    else:
        now.kind = GO_ON


@lean_kernel
def _arrive(walk: Walk) -> None:
    now = walk.now[0]
    new = walk.nodes[now.node]
    new.newest_edge, new.group = NONE, now.group
    new.parent = new.last_linked = new.asked_by = new.tree = now.node
    new.label = new.first_type = now.type = now.last_asked = NONE
    now.last_link, now.unasked = NONE, now.open
    now.refused = now.promised = now.closed = 0
    now.cursor = now.oldest if walk.rules.oldest_first else now.newest
    restart_search(walk)


@inlined_kernel
def _seek(walk: Walk) -> None:
    now, rules = walk.now[0], walk.rules
    if not now.unasked:
        now.kind = FINISH
        return
    now.subject = next_candidate(walk)
    if now.promised and now.unasked == 1:
        now.kind = JOIN
    elif now.promised and rules.jumps and now.refused >= rules.window + rules.patience:
        now.kind, now.low, now.high = JUMP, now.floor, now.node
    elif now.refused >= rules.window and not now.promised:
        now.kind = FAR_LINK
    else:
        now.kind = FIRST_LINK if now.last_link == NONE else LINK


@inlined_kernel
def _refuse(walk: Walk) -> None:
    walk.now[0].refused += 1
    _settle(walk)


@inlined_kernel
def _settle(walk: Walk) -> None:
    """The subject is no longer a candidate."""
    now = walk.now[0]
    walk.nodes[now.subject].asked_by, now.kind = now.node, SEEK
    now.unasked -= 1
    if walk.rules.jumps:
        jumps.set_aside(walk, now.subject)


@inlined_kernel
def _join(walk: Walk) -> None:
    """Labels are asked for here, so that their questions still see the path to the subject."""
    now, rules = walk.now[0], walk.rules
    if rules.forest and tree_of(walk, now.subject) == now.node:
        now.promised = False
        _refuse(walk)
    elif rules.node_labels > 1 and walk.nodes[now.node].label == NONE:
        _ask_half(walk, NODE_LABEL, 0, rules.node_labels)
    elif rules.link_types > 1 and now.type == NONE:
        _ask_half(walk, LINK_TYPE, 0, rules.link_types)
    else:
        _settle(walk)
        _link(walk)


@lean_kernel
def _finish(walk: Walk) -> None:
    now = walk.now[0]
    if walk.rules.node_labels > 1 and walk.nodes[now.node].label == NONE:
        now.subject = now.node
        _ask_half(walk, NODE_LABEL, 0, walk.rules.node_labels)
    else:
        _end_links(walk)


@lean_kernel
def _ask_half(walk: Walk, kind: int, low: int, high: int) -> None:
    """Of the labels or types in this range, the common ones that make up half come first."""
    now, middle = walk.now[0], low + 1
    ends = _total(walk, kind, low) + _total(walk, kind, high)
    while 2 * _total(walk, kind, middle + 1) <= ends:
        middle += 1
    now.kind, now.low, now.middle, now.high = kind, low, middle, high


@lean_kernel
def _total(walk: Walk, kind: int, index: int) -> float:
    letter = walk.letters[index]
    return letter.node_total if kind == NODE_LABEL else letter.link_total


@lean_kernel
def _answer_half(walk: Walk, yes: bool) -> None:
    now = walk.now[0]
    if yes:
        now.low = now.middle
    else:
        now.high = now.middle
    if now.kind == FAR_HALF:
        now.kind = JUMP
    elif now.high - now.low > 1:
        _ask_half(walk, now.kind, now.low, now.high)
    elif now.kind == LINK_TYPE:
        now.type, now.kind = now.low, JOIN
    else:
        walk.nodes[now.node].label = now.low
        now.kind = FINISH if now.subject == now.node else JOIN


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
    kind = max(now.type, 0)
    edges[now.halves].type, edges[now.halves + 1].type = kind, walk.letters[kind].opposite
    for end, other in (now.node, now.subject), (now.subject, now.node):
        edge = edges[now.halves]
        edge.to, edge.next, edge.rings = other, nodes[end].newest_edge, in_ring
        nodes[end].newest_edge = now.halves
        nodes[end].degree += 1
        now.halves += 1
    if now.last_link == NONE:
        new.parent, new.depth, new.first_type = now.subject, old.depth + 1, kind
    if walk.rules.forest:
        nodes[tree_of(walk, now.subject)].tree = now.node
    new.back_links += 1
    old.last_linked, now.type = now.node, NONE
    now.last_link, now.refused, now.promised = now.subject, 0, False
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
    if walk.rules.jumps:
        jumps.reopen(walk)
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
    now = walk.now[0]
    if yes:
        close(walk, now.subject)
    if now.subject == now.node:
        now.kind = NODE_DONE
    else:
        now.closing += 2
        now.subject = walk.edges[now.closing].to if now.closing < now.halves else now.node


@lean_kernel
def close(walk: Walk, node: int) -> None:
    """Only between one node's links and the next's."""
    now, nodes, done = walk.now[0], walk.nodes, walk.nodes[node]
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
    if walk.rules.jumps:
        jumps.count_in(walk, node, -1)
