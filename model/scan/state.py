"""All that a walk knows, in arrays whose size is linear in the nodes and edges."""

from typing import NamedTuple

import numpy as np

Array = np.ndarray

# The kinds of question. `node` is the new node, and `subject` the one that is asked about.
GO_ON = 0  # Is there another node?
NEW_GROUP = 1  # Does it start a group?
FIRST_LINK = 2  # Does it link to the subject, having no link yet?
LINK = 3  # Does it also link to the subject?
FAR_LINK = 4  # After a window of refusals: has it any more links?
CLOSE = 5  # Has the subject all its links now?
ENDED = 6
KINDS = ("go_on", "new_group", "first_link", "link", "far_link", "close")

NONE = -1
RECENT = 64  # Only a node's latest edges are ever looked at, so that hubs stay cheap.


def record(*names: str) -> np.dtype:
    return np.dtype([(name, np.int32) for name in names])


NODE = record(
    "newest_edge",  # The head of a list that `EDGE.next` continues
    "degree",
    "back_links",  # Links to earlier nodes
    "triangles",
    "parent",  # Its first link, or itself
    "depth",  # Parents above it
    "group",
    "last_linked",  # The latest node that linked to it, or itself
    "open",  # Whether it may get more links
    "older",  # Its neighbours in the list of open nodes
    "newer",
    "asked_by",  # The latest new node that has settled its link to this one
    # The best path to it from the new node, if `search` is the current one:
    "search",
    "distance",
    "ways",  # Paths of that length
    "wear",  # The sum of the squares of its edges' rings
    "via",  # Its last edge
    "most_rings",
    "bridges",  # Its edges with no ring
    "open_on_path",
)

# Half of an edge. Halves 2i and 2i + 1 belong together, and the first leaves the later node.
# A link that closes a cycle makes a ring of itself and the best path. In a mesh, rings are faces.
EDGE = record("to", "next", "rings")

NOW = record(
    "kind",
    "node",
    "subject",
    "halves",  # Of edges, so far
    "oldest",  # The ends of the list of open nodes, and its length
    "newest",
    "open",
    "group",
    "group_size",
    "roots",  # Nodes without a parent
    # Of the new node:
    "last_link",
    "refused",  # Since that link
    "unasked",  # Open nodes that it may still link to
    "promised",  # It has said that one of those is a link.
    "closed",  # Nodes that it has closed
    "closing",  # The half edge whose end is asked to close
    "cursor",  # Where the scan of the open nodes stands
    # Of the search, whose outermost level is `queue[level_start:level_end]`:
    "search",
    "level_start",
    "level_end",
    # Other candidates in that level:
    "rivals",
    "rim_rivals",  # Whose paths have no edge in two rings
    "strong_rivals",  # With at least as many ways as the subject
)


class Rules(NamedTuple):
    """What fixes the questions of a walk, besides the answers."""

    window: int  # Refusals in a row, after which one question covers all other candidates
    closing: bool  # Nodes are asked whether they have all their links.
    grouped: bool  # Nodes are asked whether they start a group.
    oldest_first: bool  # The direction in which open nodes are scanned
    largest: int  # Nodes in the largest training graph


class Walk(NamedTuple):
    rules: Rules
    now: Array  # [1] NOW
    nodes: Array  # [nodes + 1] NODE
    edges: Array  # [2 * edges] EDGE
    queue: Array  # [nodes + 1] the nodes that the search has reached
    widths: Array  # [nodes + 1] nodes at each depth

    @classmethod
    def empty(cls, rules: Rules, nodes: int, edges: int) -> "Walk":
        counters = np.zeros((2, nodes + 1), np.int32)
        arrays = np.zeros(1, NOW), np.zeros(nodes + 1, NODE), np.zeros(2 * edges, EDGE)
        return cls(rules, *arrays, counters[0], counters[1])
