"""Replay a graph's true answers, and record what the walk saw on the way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from graphscribe.model.scan.features import QUESTION, SUMMARY, Coding, encode
from graphscribe.model.scan.observe import (
    ROLES,
    Seen,
    observe_node,
    observe_question,
    parent_state,
    state_rows,
)
from graphscribe.model.scan.state import (
    CLOSE,
    ENDED,
    FAR_LINK,
    GO_ON,
    KINDS,
    NEW_GROUP,
    NONE,
    Rules,
    Walk,
)
from graphscribe.model.scan.walk import NODE_DONE, answer, start
from graphscribe.utils.batching import Visit, in_passes
from graphscribe.utils.communities import communities
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import lean_kernel

Array = np.ndarray


class ScanBatch(NamedTuple):
    """The walks of some graphs, as arrays or tensors. Each has a state more than it has nodes."""

    features: Any  # [questions, len(QUESTION)] rows of the question embedding
    states: Any  # [questions, ROLES] rows of the projected states
    kinds: Any  # [questions]
    answers: Any  # [questions] 1 for yes
    summaries: Any  # [states, len(SUMMARY)] rows of the summary embedding
    sources: Any  # [states, 2] the previous node's state and the parent's; NONE for the first

    def tensors(self) -> "ScanBatch":
        return ScanBatch(*map(torch.from_numpy, self))


class Truth(NamedTuple):
    indptr: Array
    indices: Array
    groups: Array  # [nodes]
    linked_by: Array  # [nodes] the latest new node that truly links to each


@dataclass(frozen=True)
class ScanCollate:
    rules: Rules
    question: Coding
    summary: Coding
    passes: int = 1

    @classmethod
    def of(
        cls, rules: Rules, without: Collection[str] = (), limits: Mapping[str, Any] | None = None
    ) -> "ScanCollate":
        question = Coding.of(QUESTION, len(KINDS), without, (limits or {}).get("question"))
        return cls(rules, question, Coding.of(SUMMARY, 1, without, (limits or {}).get("summary")))

    def __call__(self, visits: Sequence[Visit]) -> list[ScanBatch]:
        parts = in_passes(visits, self.passes)
        return [self.batch([g for v in part for g in v.orderings]).tensors() for part in parts]

    def batch(self, graphs: Sequence[Graph]) -> ScanBatch:
        walks, first = [self.replay(graph) for graph in graphs], 0
        for walk in walks:
            walk.states[:] += ROLES * first
            walk.sources[1:] += first
            first += len(walk.sources)
        return ScanBatch(*map(np.concatenate, zip(*walks, strict=True)))

    def replay(self, graph: Graph) -> ScanBatch:
        nodes, edges = graph.num_nodes, graph.num_edges
        groups = graph.groups if self.rules.grouped else np.zeros(nodes, np.int64)
        groups = communities(graph) if groups is None else groups
        room, count = nodes * (min(self.rules.window, nodes) + 4) + 4 * edges, NONE
        while count == NONE:
            out = ScanBatch(
                np.empty((room, len(QUESTION)), np.int16),
                np.empty((room, ROLES), np.int32),
                np.empty(room, np.int8),
                np.empty(room, np.float32),
                np.empty((nodes + 1, len(SUMMARY)), np.int16),
                np.empty((nodes + 1, 2), np.int32),
            )
            walk = Walk.empty(self.rules, nodes, edges)
            truth = Truth(graph.indptr, graph.indices, groups, np.full(nodes, NONE))
            count = _replay(walk, truth, Seen.empty(), self.question, self.summary, out)
            room *= 4
        return ScanBatch._make([*(each[:count] for each in out[:4]), *out[4:]])


@lean_kernel
def _replay(
    walk: Walk, truth: Truth, seen: Seen, question: Coding, summary: Coding, out: ScanBatch
) -> int:
    """The number of questions, or NONE if `out` is too short for them."""
    now, count, back_links = walk.now[0], 0, 0
    encode(summary, seen.summary_values, 0, out.summaries[0])
    out.sources[0, 0] = out.sources[0, 1] = NONE
    start(walk)
    while now.kind != ENDED:
        if now.kind == NODE_DONE:
            state = now.node + 1
            observe_node(walk, seen)
            encode(summary, seen.summary_values, 0, out.summaries[state])
            out.sources[state, 0], out.sources[state, 1] = now.node, parent_state(walk)
            back_links, yes = _mark_links(truth, now.node + 1), True
        elif count == len(out.answers):
            return NONE
        else:
            yes = _true_answer(walk, truth, back_links)
            observe_question(walk, seen)
            encode(question, seen.question_values, now.kind, out.features[count])
            state_rows(walk, out.states[count])
            out.kinds[count], out.answers[count] = now.kind, yes
            count += 1
        answer(walk, yes)
    return count


@lean_kernel
def _mark_links(truth: Truth, node: int) -> int:
    """Returns the number of the node's links to earlier nodes."""
    count = 0
    if node < len(truth.groups):
        for at in range(truth.indptr[node], truth.indptr[node + 1]):
            truth.linked_by[truth.indices[at]] = node
            count += truth.indices[at] < node
    return count


@lean_kernel
def _true_answer(walk: Walk, truth: Truth, back_links: int) -> bool:
    now = walk.now[0]
    if now.kind == GO_ON:
        return now.node < len(truth.groups)
    if now.kind == NEW_GROUP:
        return truth.groups[now.node] != truth.groups[now.node - 1]
    if now.kind == FAR_LINK:
        return walk.nodes[now.node].degree < back_links
    if now.kind == CLOSE:
        degree = truth.indptr[now.subject + 1] - truth.indptr[now.subject]
        return walk.nodes[now.subject].degree == degree
    return truth.linked_by[now.subject] == now.node
