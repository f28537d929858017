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
FAR_HALF = 6  # Is the oldest of its further links in the newer half of a range of nodes?
NODE_LABEL = 7  # Is its label in the rarer part of a range of labels?
LINK_TYPE = 8  # The same for the label and direction of its link to the subject
ENDED = 9
KINDS = ("go_on", "new_group", "first_link", "link", "far_link", "close")  # Of every walk
ALL_KINDS = (*KINDS, "far_half", "node_label", "link_type")

OUT, IN = 1, 2  # The bits of a link type's heading, seen from the node that the half leaves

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
    "label",
    "first_type",  # Of its link to its parent
    # With jumps:
    "asked_before",  # The previous node in the list of those that the new node has settled
    "candidates",  # Two Fenwick trees: of the candidates, and of their degrees
    "mass",
    # Of the search along arcs:
    "visit",
    "pending",
    "tree",  # In a forest: a newer node of its component, or itself
)

# Half of an edge. Halves 2i and 2i + 1 belong together, and the first leaves the later node.
# A link that closes a cycle makes a ring of itself and the best path. In a mesh, rings are faces.
EDGE = record("to", "next", "rings", "type")

# Entry i describes node label i and link type i. The totals count all earlier ones in the data.
LETTER = np.dtype(
    [("node_total", "f8"), ("link_total", "f8"), ("opposite", "i4"), ("heading", "i4")]
)
NO_LETTERS = np.zeros(1, LETTER)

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
    "graph_class",
    "type",  # Of the link that is being made
    # The range of nodes, labels or types that is being halved. A yes keeps [middle, high).
    "low",
    "middle",
    "high",
    "floor",  # A jump has ruled out the nodes below this one.
    "last_asked",  # The head of the list that `NODE.asked_before` continues
    "visit",
)


class Rules(NamedTuple):
    """What fixes the questions of a walk, besides the answers."""

    window: int  # Refusals in a row, after which one question covers all other candidates
    closing: bool  # Nodes are asked whether they have all their links.
    grouped: bool  # Nodes are asked whether they start a group.
    oldest_first: bool  # The direction in which open nodes are scanned
    largest: int  # Nodes in the largest training graph
    jumps: bool = False  # A link far beyond the window is found by halving, and not by a scan,
    patience: int = 32  # once the scan has gone so far. Halving sees less of each candidate.
    node_labels: int = 0  # How many there are
    link_types: int = 0
    classes: int = 0
    # For steered samples:
    pace: float = 1.0  # What each node counts for, in the features that tell how far it has come
    forest: bool = False  # A link that would close a cycle is not made.

    @property
    def labelled(self) -> bool:
        return bool(self.node_labels or self.link_types or self.classes)

    @property
    def kinds(self) -> int:
        """How many of ALL_KINDS the network has weights for"""
        return len(ALL_KINDS) if self.labelled else len(KINDS) + self.jumps


class Walk(NamedTuple):
    rules: Rules
    now: Array  # [1] NOW
    nodes: Array  # [nodes + 1] NODE
    edges: Array  # [2 * edges] EDGE
    queue: Array  # [nodes + 1] the nodes that the search has reached
    widths: Array  # [nodes + 1] nodes at each depth
    letters: Array = NO_LETTERS  # LETTER

    @classmethod
    def empty(cls, rules: Rules, nodes: int, edges: int, letters: Array = NO_LETTERS) -> "Walk":
        counters = np.zeros((2, nodes + 1), np.int32)
        arrays = np.zeros(1, NOW), np.zeros(nodes + 1, NODE), np.zeros(2 * edges, EDGE)
        return cls(rules, *arrays, counters[0], counters[1], letters)
