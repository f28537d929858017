"""Count the features of a walk's question, and of the node that it has just finished."""

import math
from typing import NamedTuple

import numpy as np

from graphscribe.model.scan import jumps
from graphscribe.model.scan.cycles import reaches
from graphscribe.model.scan.features import COUNTED_TYPES, tables
from graphscribe.model.scan.state import (
    CLOSE,
    FAR_HALF,
    GO_ON,
    LINK_TYPE,
    NEW_GROUP,
    NODE_LABEL,
    NONE,
    RECENT,
    Rules,
    Walk,
    record,
)
from graphscribe.utils.kernels.jit import inlined_kernel, lean_kernel

Array = np.ndarray

# Every walk's tables are a beginning of these.
_TABLES = tables(Rules(1, False, False, False, 1, jumps=True, classes=1))
_QUESTION, _SUMMARY = (record(*(f.name for f in table)) for table in _TABLES)
_ITS_TYPES, _OWN_TYPES = (len(_TABLES[0]) - times * COUNTED_TYPES for times in (2, 1))
FLOW_REACH = 256  # Nodes that the search along arcs looks at
ROLES = 3  # Nodes whose states a question reads: the previous one, the subject, the last link


class Seen(NamedTuple):
    """The values by name, and the same memory as a plain list."""

    question: Array  # [1] with a field for each feature
    question_values: Array
    summary: Array  # [1] likewise
    summary_values: Array

    @classmethod
    def empty(cls) -> "Seen":
        question, summary = (np.zeros(len(table), np.int32) for table in _TABLES)
        return cls(question.view(_QUESTION), question, summary.view(_SUMMARY), summary)


@inlined_kernel
def observe_question(walk: Walk, seen: Seen) -> None:
    now, nodes, edges, out = walk.now[0], walk.nodes, walk.edges, seen.question[0]
    new, it, linked = nodes[now.node], nodes[now.subject], now.last_link != NONE
    previous = nodes[max(now.node - 1, 0)]

    out.degree, out.back_links, out.links = it.degree, it.back_links, new.degree
    out.later_links = it.degree - it.back_links
    out.parent_degree = nodes[it.parent].degree
    out.first_degree = nodes[new.parent].degree
    out.last_degree = nodes[now.last_link].degree if linked else 0
    out.spare, out.own_spare = it.degree - it.triangles, new.degree - new.triangles

    _observe_neighbours(walk, seen)
    out.rivals, out.rim_rivals, out.strong_rivals = now.rivals, now.rim_rivals, now.strong_rivals

    found = (it.search == now.search) & (now.subject != now.node)
    out.distance, out.ways = found * it.distance, found * it.ways
    out.open_on_path, out.most_rings = found * it.open_on_path, found * it.most_rings
    out.bridges = found * it.bridges
    out.via_degree = nodes[edges[it.via ^ 1].to].degree if found else 0

    out.age, out.idle = now.node - now.subject, now.node - it.last_linked
    out.from_last = now.subject - now.last_link if linked else 0
    out.from_previous = now.subject - previous.parent
    out.depth_gap = (new.depth if linked else previous.depth) - it.depth
    out.refused, out.unasked = now.refused, now.unasked
    out.promised, out.closed = now.promised, now.closed
    # Every node past the largest training graph looks like that graph's last, and so ends it soon.
    out.room = max(walk.rules.largest - now.node, now.kind != GO_ON)
    out.group_gap = now.group - it.group
    between = walk.rules.grouped and now.kind <= NEW_GROUP
    out.group_size, out.group = between * now.group_size, between * now.group
    if walk.rules.jumps:
        _observe_halves(walk, seen)
    if walk.rules.node_labels or walk.rules.link_types or walk.rules.classes:
        _observe_labels(walk, seen)


@lean_kernel
def _observe_halves(walk: Walk, seen: Seen) -> None:
    now, out = walk.now[0], seen.question[0]
    out.span = out.count_odds = out.mass_odds = out.previous_half = 0
    if now.kind == FAR_HALF:
        older, older_mass = jumps.between(walk, now.low, now.middle)
        newer, newer_mass = jumps.between(walk, now.middle, now.high)
        out.span, out.count_odds = older + newer, round(6 * math.log(newer / older))
        out.mass_odds = round(6 * math.log((newer_mass + 1) / (older_mass + 1)))
        parent = walk.nodes[now.node - 1].parent
        out.previous_half = (now.low <= parent < now.high) * (1 + (parent >= now.middle))


@lean_kernel
def _observe_labels(walk: Walk, seen: Seen) -> None:
    now, nodes, edges, out = walk.now[0], walk.nodes, walk.edges, seen.question[0]
    new, it = nodes[now.node], nodes[now.subject]
    out.own_label, out.first_label = new.label + 1, nodes[new.parent].label + 1
    out.own_type = edges[new.newest_edge].type + 1 if new.degree else 0
    out.label, out.parent_label = it.label + 1, nodes[it.parent].label + 1
    out.newest_label = nodes[edges[it.newest_edge].to].label + 1 if it.degree else 0
    out.newest_type = edges[it.newest_edge].type + 1 if it.degree else 0
    out.last_label = nodes[now.last_link if new.degree else max(now.node - 1, 0)].label + 1
    out.same_label, out.parent_type = it.label == new.label, it.first_type + 1
    out.graph_class, out.split, out.flow = now.graph_class, now.middle * (now.kind >= NODE_LABEL), 0
    if now.kind == LINK_TYPE and new.degree and walk.letters[0].heading:
        out.flow = reaches(walk, now.subject, now.node, FLOW_REACH)
        out.flow += 2 * reaches(walk, now.node, now.subject, FLOW_REACH)
    _count_types(walk, now.subject, seen.question_values[_ITS_TYPES:_OWN_TYPES])
    _count_types(walk, now.node, seen.question_values[_OWN_TYPES:])


@lean_kernel
def _count_types(walk: Walk, node: int, out: Array) -> None:
    for i in range(len(out)):
        out[i] = 0
    half = walk.nodes[node].newest_edge
    for _ in range(min(walk.nodes[node].degree, RECENT)):
        out[min(walk.edges[half].type, len(out) - 1)] += 1
        half = walk.edges[half].next


@inlined_kernel
def _observe_neighbours(walk: Walk, seen: Seen) -> None:
    now, nodes, edges, out = walk.now[0], walk.nodes, walk.edges, seen.question[0]
    it = nodes[now.subject]
    half, shared, opened, mates, bare, rim = it.newest_edge, 0, 0, 0, 0, 0
    open_rim, rim_degrees, loneliest = 0, 0, RECENT * (now.kind == CLOSE)
    for _ in range(min(it.degree, RECENT)):
        edge = edges[half]
        other = nodes[edge.to]
        shared += other.last_linked == now.node
        unasked = (other.asked_by != now.node) & (edge.to >= now.floor)
        free = (other.open != 0) & ((now.kind == CLOSE) | unasked)
        opened += free
        mates += free & (other.search == now.search) & (other.distance == 2)
        bare += edge.rings == 0
        rim += edge.rings == 1
        on_rim = free & (edge.rings < 2)
        open_rim += on_rim
        rim_degrees += on_rim * other.degree
        if on_rim and loneliest > 1:
            loneliest = min(loneliest, _open_rim(walk, edge.to))
        half = edge.next
    out.shared, out.open_neighbours, out.mates = shared, opened, mates
    out.bare_edges, out.rim_edges, out.open_rim = bare, rim, open_rim
    out.rim_degrees, out.loneliest = rim_degrees, loneliest


@inlined_kernel
def _open_rim(walk: Walk, node: int) -> int:
    half, count = walk.nodes[node].newest_edge, 0
    for _ in range(min(walk.nodes[node].degree, RECENT)):
        edge = walk.edges[half]
        count += walk.nodes[edge.to].open * (edge.rings < 2)
        half = edge.next
    return count


@lean_kernel
def observe_node(walk: Walk, seen: Seen) -> None:
    now, nodes, out = walk.now[0], walk.nodes, seen.summary[0]
    new = nodes[now.node]
    out.links, out.is_open, out.spare = new.degree, new.open, new.degree - new.triangles
    out.parent_degree, out.parent_open = nodes[new.parent].degree, nodes[new.parent].open
    out.last_degree = 0 if now.last_link == NONE else nodes[now.last_link].degree
    out.closed, out.parent_age = now.closed, now.node - new.parent
    out.parent_shift = new.parent - nodes[max(now.node - 1, 0)].parent

    above = walk.widths[new.depth - 1] if new.depth > 0 else 0
    pace = walk.rules.pace
    out.depth, out.place = new.depth * min(pace, 1), walk.widths[new.depth]
    out.level_gap = out.place - above
    out.widening = above - (walk.widths[new.depth - 2] if new.depth > 1 else 0)
    out.index, out.room = now.node * pace, max(walk.rules.largest - now.node, 1)
    out.open, out.roots = now.open, 1 + (now.roots - 1) * pace
    out.cycles = (now.halves // 2 - (now.node + 1 - now.roots)) * pace
    out.progress = 32 * now.node // max(walk.rules.largest, 1)

    out.own_label, out.first_label = new.label + 1, nodes[new.parent].label + 1
    out.own_type = walk.edges[new.newest_edge].type + 1 if new.degree else 0
    out.graph_class = now.graph_class


@inlined_kernel
def state_rows(walk: Walk, out: Array) -> None:
    """Node v's state has the rows from `ROLES * (v + 1)`. The first rows stand for no node."""
    now = walk.now[0]
    out[0] = ROLES * now.node
    out[1] = ROLES * (now.subject + 1 if now.subject < now.node else 0) + 1
    out[2] = ROLES * (now.last_link + 1) + 2


@lean_kernel
def parent_state(walk: Walk) -> int:
    """The state that the finished node's continues, where it follows the parents."""
    now = walk.now[0]
    return 0 if now.last_link == NONE else walk.nodes[now.node].parent + 1
