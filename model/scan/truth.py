"""The answers that a given graph stands for."""

from typing import NamedTuple

import numpy as np

from graphscribe.model.scan.state import (
    CLOSE,
    FAR_HALF,
    FAR_LINK,
    GO_ON,
    LINK_TYPE,
    NEW_GROUP,
    NODE_LABEL,
    NONE,
    Walk,
)
from graphscribe.model.scan.vocabulary import NOTHING, Vocabulary
from graphscribe.utils.communities import communities
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import inlined_kernel, lean_kernel

Array = np.ndarray


class Truth(NamedTuple):
    indptr: Array
    indices: Array
    groups: Array  # [nodes]
    linked_by: Array  # [nodes] the half that leads there from the latest new node that links to it
    labels: Array = NOTHING  # [nodes], or empty
    types: Array = NOTHING  # [2 * edges], or empty
    back_links: Array = NOTHING  # [1] of the new node

    @classmethod
    def of(cls, graph: Graph, grouped: bool, vocabulary: Vocabulary) -> "Truth":
        groups = graph.groups if grouped and graph.num_nodes else np.zeros(graph.num_nodes, int)
        return cls(
            graph.indptr,
            graph.indices,
            np.array(communities(graph) if groups is None else groups, np.int64),
            np.full(graph.num_nodes, NONE),
            vocabulary.node_codes(graph),
            vocabulary.type_codes(graph),
            np.zeros(1, np.int64),
        )


@lean_kernel
def mark_links(truth: Truth, node: int) -> None:
    """Before the questions of each node but the first."""
    truth.back_links[0] = 0
    if node < len(truth.groups):
        for at in range(truth.indptr[node], truth.indptr[node + 1]):
            truth.linked_by[truth.indices[at]] = at
            truth.back_links[0] += truth.indices[at] < node


@inlined_kernel
def true_answer(walk: Walk, truth: Truth) -> bool:
    now = walk.now[0]
    if now.kind == GO_ON:
        return now.node < len(truth.groups)
    if now.kind == NEW_GROUP:
        return truth.groups[now.node] != truth.groups[now.node - 1]
    if now.kind == FAR_LINK:
        return walk.nodes[now.node].degree < truth.back_links[0]
    if now.kind == CLOSE:
        degree = truth.indptr[now.subject + 1] - truth.indptr[now.subject]
        return walk.nodes[now.subject].degree == degree
    if now.kind == NODE_LABEL:
        return truth.labels[now.node] >= now.middle
    if now.kind == LINK_TYPE:
        return truth.types[truth.linked_by[now.subject]] >= now.middle
    if now.kind == FAR_HALF:
        for at in range(truth.indptr[now.node], truth.indptr[now.node + 1]):
            other = truth.indices[at]
            if other < now.middle and walk.nodes[other].asked_by != now.node:
                return False
        return True
    return truth.linked_by[now.subject] >= truth.indptr[now.node]
