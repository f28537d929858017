"""The features: whole numbers that the walk counts, and the buckets that the network sees."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from graphscribe.model.scan.state import Rules
from graphscribe.utils.kernels.jit import inlined_kernel

Array = np.ndarray

LIMIT = 4096  # No feature tells larger values apart.
SMALLEST, SMALL = 128, 512


class Feature(NamedTuple):
    """Values up to `exact` have a bucket each. Buckets then widen by a third, up to `most`."""

    name: str
    group: str
    exact: int
    most: int
    meaning: str
    signed: bool = False

    @cache  # noqa: B019 (the tables live as long as the module)
    def buckets(self) -> Array:
        """Of the values from -LIMIT to LIMIT."""
        starts = list(range(1, self.exact + 1))
        while (start := starts[-1] + max(2, starts[-1] // 3)) <= self.most:
            starts.append(start)
        values = np.arange(-LIMIT, LIMIT + 1)
        steps = np.sign(values) * np.searchsorted(starts, abs(values), side="right")
        return steps + len(starts) if self.signed else steps.clip(0)


# Of each question. "It" is the subject, and "the path" the best one to it from the new node.
# While the new node chooses links, the nodes that it has been asked about do not count as open.
QUESTION = (
    Feature("degree", "degrees", 13, 200, "Its links"),
    Feature("back_links", "degrees", 6, 60, "Its links to earlier nodes"),
    Feature("later_links", "degrees", 8, 60, "Its links to later nodes"),
    Feature("links", "degrees", 8, 100, "The new node's links"),
    Feature("open_neighbours", "surroundings", 5, 5, "Its neighbours that are open"),
    Feature("parent_degree", "surroundings", 9, 20, "The degree of its parent"),
    Feature("first_degree", "surroundings", 9, 20, "The degree of the new node's parent"),
    Feature("last_degree", "surroundings", 9, 20, "The degree of the new node's last link"),
    Feature("via_degree", "surroundings", 9, 20, "The degree of the node before it on the path"),
    Feature("shared", "triangles", 6, 40, "Its neighbours that the new node has linked to"),
    Feature("spare", "triangles", 4, 20, "Its degree less its triangles", signed=True),
    Feature("own_spare", "triangles", 3, 10, "The same for the new node", signed=True),
    Feature("distance", "paths", 20, 100, "The length of the path; 0 if none was found"),
    Feature("ways", "paths", 4, 20, "Paths of that length"),
    Feature("open_on_path", "paths", 5, 5, "Open nodes on the path"),
    Feature("bare_edges", "rings", 4, 4, "Its edges that lie in no ring"),
    Feature("rim_edges", "rings", 4, 4, "Its edges that lie in one"),
    Feature("open_rim", "rim", 3, 3, "Its edges to open nodes that lie in one ring at most"),
    Feature("rim_degrees", "rim", 14, 40, "The sum of those nodes' degrees"),
    Feature("loneliest", "rim", 4, 4, "If it is asked to close, the least `open_rim` among them"),
    Feature("rivals", "rivals", 4, 20, "Other candidates as near as it"),
    Feature("rim_rivals", "rivals", 3, 3, "Those whose paths have no edge in two rings"),
    Feature("strong_rivals", "rivals", 3, 8, "Those with at least as many ways"),
    Feature("mates", "rivals", 3, 3, "Its neighbours that are candidates at distance 2"),
    Feature("most_rings", "rings", 3, 3, "The most rings on an edge of the path"),
    Feature("bridges", "rings", 8, 20, "Edges of the path that lie in no ring"),
    Feature("age", "offsets", 6, 200, "Nodes since it came"),
    Feature("idle", "offsets", 4, 100, "Nodes since its latest link"),
    Feature("from_last", "offsets", 4, 20, "Its index, less the last link's", signed=True),
    Feature("from_previous", "offsets", 3, 10, "Less the previous node's parent's", signed=True),
    Feature("depth_gap", "offsets", 4, 12, "The new node's depth, less its own", signed=True),
    Feature("refused", "progress", 4, 200, "Refusals since the last link"),
    Feature("unasked", "progress", 6, 1000, "Open nodes that may still be linked to"),
    Feature("promised", "progress", 1, 1, "Whether one of those is sure to be"),
    Feature("closed", "progress", 3, 3, "Nodes that the new node has closed"),
    Feature("room", "sizes", 8, 30, "Nodes short of the largest training graph"),
    Feature("group_gap", "groups", 1, 1, "Whether it is in an earlier group"),
    Feature("group_size", "groups", 64, 1000, "Nodes in this group, if a node or group is asked"),
    Feature("group", "groups", 8, 60, "Groups before this one, likewise"),
)

# Of each node, once its questions are answered.
SUMMARY = (
    Feature("links", "degrees", 8, 100, "Its links"),
    Feature("is_open", "degrees", 1, 1, "Whether it is open"),
    Feature("parent_degree", "surroundings", 13, 60, "The degree of its parent"),
    Feature("parent_open", "surroundings", 1, 1, "Whether that is open"),
    Feature("last_degree", "surroundings", 9, 20, "The degree of its last link"),
    Feature("spare", "triangles", 3, 10, "Its degree less its triangles", signed=True),
    Feature("parent_age", "offsets", 6, 200, "Its index, less its parent's"),
    Feature("parent_shift", "offsets", 3, 10, "Its parent, less the previous one's", signed=True),
    Feature("closed", "progress", 3, 3, "Nodes that it has closed"),
    Feature("depth", "levels", 20, 400, "Parents above it"),
    Feature("place", "levels", 4, 100, "Nodes at that depth"),
    Feature("level_gap", "levels", 3, 8, "Those, less the nodes one level up", signed=True),
    Feature("widening", "levels", 3, 8, "That level, less the one above it", signed=True),
    Feature("index", "sizes", 4, LIMIT, "Nodes before it"),
    Feature("room", "sizes", 8, 30, "Nodes short of the largest training graph"),
    Feature("open", "sizes", 13, 1000, "Open nodes"),
    Feature("roots", "sizes", 6, 100, "Nodes without a parent"),
    Feature("cycles", "sizes", 8, LIMIT, "Links other than those to parents"),
)

# These follow QUESTION and SUMMARY in a walk with jumps. The halves are those of FAR_HALF.
JUMP = (
    Feature("span", "jumps", 4, LIMIT, "Candidates in both halves"),
    Feature("count_odds", "jumps", 24, 24, "6 log(newer / older candidates)", signed=True),
    Feature("mass_odds", "jumps", 24, 24, "The same for the sums of their degrees", signed=True),
    Feature("previous_half", "jumps", 2, 2, "The half that holds the previous node's parent"),
)
JUMP_SUMMARY = (Feature("progress", "sizes", 32, 32, "32nds of the largest training graph"),)

COUNTED_TYPES = 6  # The commonest link types. The last count takes the others as well.


def label_tables(rules: Rules) -> tuple[tuple[Feature, ...], tuple[Feature, ...]]:
    """What follows all of those in a walk with labels. 0 stands for none, or for not yet known."""

    def category(name: str, count: int, meaning: str) -> Feature:
        return Feature(name, "labels", max(count, 1), max(count, 1), meaning)

    labels, types = rules.node_labels, rules.link_types
    own = category("own_label", labels, "The new node's label")
    first = category("first_label", labels, "Its parent's")
    newest = category("own_type", types, "The type of the new node's last link")
    graph_class = category("graph_class", rules.classes, "The graph's class")
    question = (
        own,
        first,
        newest,
        graph_class,
        category("label", labels, "The subject's label"),
        category("parent_label", labels, "That of its parent"),
        category("newest_label", labels, "That of its newest neighbour"),
        category("last_label", labels, "That of the new node's last link, or the previous node"),
        category("same_label", 1, "Whether it has the new node's label"),
        category("parent_type", types, "The type of its link to its parent"),
        category("newest_type", types, "The type of its newest link"),
        category("split", max(labels, types), "Where the question divides the labels or types"),
        category("flow", 3, "Whether arcs lead from it to the new node, and back"),
        *(
            Feature(f"{whose}_type_{i}", "labels", 6, 60, "Links of this type")
            for whose in ("its", "own")
            for i in range(COUNTED_TYPES)
        ),
    )
    return question, (own, first, newest, graph_class)


def tables(rules: Rules) -> tuple[tuple[Feature, ...], tuple[Feature, ...]]:
    """The features of a question and of a node."""
    if not (rules.jumps or rules.labelled):
        return QUESTION, SUMMARY
    question, summary = label_tables(rules) if rules.labelled else ((), ())
    return (*QUESTION, *JUMP, *question), (*SUMMARY, *JUMP_SUMMARY, *summary)


class Coding(NamedTuple):
    """From the values of a table's features to rows of an embedding."""

    rows: Array  # [features, 2 * LIMIT + 1]
    size: int  # Rows in one copy
    limits: Array  # [copies, features, 2] the least and greatest row that each copy uses
    # [copies, SMALL, features] all of that worked out, for the values from -SMALLEST
    small: Array = np.zeros((0, 0, 0), np.int16)

    @classmethod
    def of(
        cls, table: Sequence[Feature], copies: int, without: Collection[str], limits: list | None
    ) -> "Coding":
        """The groups in `without` get one bucket."""
        buckets = [feature.buckets() * (feature.group not in without) for feature in table]
        firsts = np.cumsum([0, *(each.max() + 1 for each in buckets)])
        rows, count = (np.stack(buckets) + firsts[:-1, None]).astype(np.int16), int(firsts[-1])
        if count * copies > np.iinfo(np.int16).max:
            raise ValueError(f"{count * copies} rows are more than 16 bits can name")
        whole = (
            np.stack([firsts[:-1], firsts[1:] - 1], 1) + count * np.arange(copies)[:, None, None]
        )
        bounds = np.array(limits or whole, np.int16)
        small = rows[:, LIMIT - SMALLEST :][:, :SMALL].T + count * np.arange(copies)[:, None, None]
        small = small.clip(bounds[:, None, :, 0], bounds[:, None, :, 1])
        return cls(rows, count, bounds, np.ascontiguousarray(small, np.int16))


@inlined_kernel
def encode(coding: Coding, values: Array, copy: int, out: Array) -> None:
    """Into this copy of the embedding. Each kind of question has its own."""
    for i in range(len(out)):
        place = np.uint32(values[i] + SMALLEST)
        if place < coding.small.shape[1]:
            out[i] = coding.small[copy, place, i]
            continue
        row = copy * coding.size + coding.rows[i, min(max(values[i], -LIMIT), LIMIT) + LIMIT]
        out[i] = min(max(row, coding.limits[copy, i, 0]), coding.limits[copy, i, 1])
