"""Replay a graph's true answers, and record what the walk saw on the way."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch

from graphscribe.config.errors import InputError
from graphscribe.model.scan.features import Coding, encode, tables
from graphscribe.model.scan.observe import (
    ROLES,
    Seen,
    observe_node,
    observe_question,
    parent_state,
    state_rows,
)
from graphscribe.model.scan.state import ENDED, NONE, Rules, Walk
from graphscribe.model.scan.truth import Truth as Truth
from graphscribe.model.scan.truth import mark_links, true_answer
from graphscribe.model.scan.vocabulary import Vocabulary
from graphscribe.model.scan.walk import NODE_DONE, answer, start
from graphscribe.utils.batching import Visit, in_passes
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import lean_kernel

Array = np.ndarray

SEGMENT = 8192  # Nodes. A visit to a longer graph learns from one stretch of at most so many.
HISTORY = 8  # Steps for which the states from before that stretch are followed back


class ScanBatch(NamedTuple):
    """The walks of some graphs, as arrays or tensors. Each has a state more than it has nodes."""

    features: Any  # [questions, features] rows of the question embedding
    states: Any  # [questions, ROLES] rows of the projected states
    kinds: Any  # [questions]
    answers: Any  # [questions] 1 for yes
    summaries: Any  # [states, features] rows of the summary embedding
    sources: Any  # [states, 2] the previous node's state and the parent's; NONE for the first
    shares: Any = None  # [graphs] how much of each is here

    def tensors(self) -> "ScanBatch":
        return ScanBatch(*map(torch.from_numpy, self))

    def asking(self, which: Array | slice) -> "ScanBatch":
        return ScanBatch._make([*(each[which] for each in self[:4]), *self[4:]])


@dataclass(frozen=True)
class ScanCollate:
    rules: Rules
    question: Coding
    summary: Coding
    passes: int = 1
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    training: bool = True  # Of a graph with held-out nodes, the other questions are for validation.
    segment: int = SEGMENT

    @classmethod
    def of(
        cls,
        rules: Rules,
        without: Collection[str] = (),
        limits: Mapping[str, Any] | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> "ScanCollate":
        vocabulary, limits = vocabulary or Vocabulary(), limits or {}
        rules = vocabulary.added_to(rules)
        of_question, of_node = tables(rules)
        question = Coding.of(of_question, rules.kinds, without, limits.get("question"))
        summary = Coding.of(of_node, 1, without, limits.get("summary"))
        return cls(rules, question, summary, vocabulary=vocabulary)

    def __call__(self, visits: Sequence[Visit]) -> list[ScanBatch]:
        return [
            joined([self.visit(g, visit.rng) for visit in part for g in visit.orderings]).tensors()
            for part in in_passes(visits, self.passes)
        ]

    def batch(self, graphs: Sequence[Graph]) -> ScanBatch:
        return joined([self.replay(graph) for graph in graphs])

    def visit(self, graph: Graph, rng: np.random.Generator) -> ScanBatch:
        count = math.ceil(graph.num_nodes / self.segment)
        turn = int(rng.integers(count)) if count > 1 else 0
        first, end = ((graph.num_nodes + 1) * each // count for each in (turn, turn + 1))
        batch = self.replay(graph, first, end)
        if graph.held_out is not None:
            held = np.concatenate([[False], graph.held_out, [False]])
            touched = held[batch.states[:, 0] // ROLES + 1] | held[batch.states[:, 1] // ROLES]
            batch = batch.asking(touched != self.training)
        batch.shares[0] = 1 / count
        return _with_needed_states(batch) if count > 1 else batch

    def replay(self, graph: Graph, first: int = 0, end: int | None = None) -> ScanBatch:
        """The questions of the nodes from `first` up to `end`, and the states of all before `end`.

        The question that ends the graph belongs to a node past the last.
        """
        nodes, edges, vocabulary = graph.num_nodes, graph.num_edges, self.vocabulary
        if self.rules.labelled and (missing := vocabulary.lacking(graph)):
            raise InputError(f"the model has {' and '.join(missing)}, which the data lacks")
        end = nodes + 1 if end is None else end
        states, count = min(end, nodes) + 1, NONE
        room = int((end - first) * (min(self.rules.window, nodes) + 4 + 6 * edges / nodes))
        while count == NONE:
            out = ScanBatch(
                np.empty((room, len(self.question.rows)), np.int16),
                np.empty((room, ROLES), np.int32),
                np.empty(room, np.int8),
                np.empty(room, np.float32),
                np.empty((states, len(self.summary.rows)), np.int16),
                np.empty((states, 2), np.int32),
                np.ones(1, np.float32),
            )
            walk = Walk.empty(self.rules, nodes, edges, vocabulary.letters)
            truth = Truth.of(graph, self.rules.grouped, vocabulary)
            span = first, end, vocabulary.class_code(graph.label)
            count = _replay(walk, truth, Seen.empty(), self.question, self.summary, out, *span)
            room *= 4
        return out.asking(slice(count))


def joined(walks: Sequence[ScanBatch]) -> ScanBatch:
    whole = ScanBatch(*map(np.concatenate, zip(*walks, strict=True)))
    states = np.array([len(walk.sources) for walk in walks])
    firsts = (np.cumsum(states) - states).astype(np.int32)
    whole.states[:] += ROLES * np.repeat(firsts, [len(walk.kinds) for walk in walks])[:, None]
    whole.sources[:] += np.repeat(firsts, states)[:, None] * (whole.sources != NONE)
    return whole


def _with_needed_states(batch: ScanBatch) -> ScanBatch:
    """Those that its questions read, and their last sources. The first state stands in for more."""
    kept = np.zeros(len(batch.sources), bool)
    kept[0] = kept[batch.states // ROLES] = True
    for _ in range(HISTORY):
        kept[batch.sources[kept].clip(0)] = True
    place = ((np.cumsum(kept) - 1) * kept).astype(np.int32)
    sources = batch.sources[kept]
    return batch._replace(
        states=ROLES * place[batch.states // ROLES] + batch.states % ROLES,
        summaries=batch.summaries[kept],
        sources=np.where(sources == NONE, sources, place[sources]),
    )


@lean_kernel
def _replay(
    walk: Walk,
    truth: Truth,
    seen: Seen,
    question: Coding,
    summary: Coding,
    out: ScanBatch,
    first: int,
    end: int,
    graph_class: int,
) -> int:
    """The number of questions, or NONE if `out` is too short for them."""
    now, count = walk.now[0], 0
    now.graph_class = graph_class
    encode(summary, seen.summary_values, 0, out.summaries[0])
    out.sources[0, 0] = out.sources[0, 1] = NONE
    start(walk)
    while now.kind != ENDED and now.node < end:
        yes = now.kind == NODE_DONE or true_answer(walk, truth)
        if now.kind == NODE_DONE:
            state = now.node + 1
            observe_node(walk, seen)
            encode(summary, seen.summary_values, 0, out.summaries[state])
            out.sources[state, 0], out.sources[state, 1] = now.node, parent_state(walk)
            mark_links(truth, now.node + 1)
        elif count == len(out.answers):
            return NONE
        elif now.node >= first:
            observe_question(walk, seen)
            encode(question, seen.question_values, now.kind, out.features[count])
            state_rows(walk, out.states[count])
            out.kinds[count], out.answers[count] = now.kind, yes
            count += 1
        answer(walk, yes)
    return count
