"""Drive the walk with answers drawn from the network, one graph to a thread."""

import itertools
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch

from graphscribe.model.scan.batch import ScanCollate
from graphscribe.model.scan.features import Coding, encode
from graphscribe.model.scan.fused import Head, first_layer, read_out, rectify
from graphscribe.model.scan.limits import (
    FREE,
    UNLIMITED,
    YES,
    Limits,
    close_full_nodes,
    forced_answer,
)
from graphscribe.model.scan.network import ScanNetwork
from graphscribe.model.scan.observe import (
    ROLES,
    Seen,
    observe_node,
    observe_question,
    parent_state,
    state_rows,
)
from graphscribe.model.scan.recurrence import advance
from graphscribe.model.scan.state import EDGE, ENDED, LINK, NODE_LABEL, NONE, Walk
from graphscribe.model.scan.truth import Truth, mark_links
from graphscribe.model.scan.walk import NODE_DONE, answer, start
from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.elementwise import sigmoid
from graphscribe.utils.kernels.jit import inlined_kernel, kernel, lean_kernel
from graphscribe.utils.kernels.rows import add_product, add_rows
from graphscribe.utils.threads import cores, threaded_map

Array = np.ndarray

QUESTIONS_PER_CALL = 2000  # Between looks at the clock
FIRST_EDGES = 4  # Room per node. It doubles when needed.


class Sharpness(NamedTuple):
    temperature: float = 1.0  # Divides the logits
    truncation: float = 0.0  # An answer less likely than this, before temperature, is never given.
    link_bias: float = 0.0  # Added to the logits of links after a node's first, after truncation


class NodeWeights(NamedTuple):
    """`ScanNetwork.states`, with every matrix as [in, out]."""

    embedding: Array
    recurrent: Array  # [layers, width, 2 * width]
    biases: Array  # [layers, 2 * width]
    project: Array


class Scratch(NamedTuple):
    features: Array  # [features of a question]
    summary: Array  # [features of a node]
    rows: Array  # [ROLES]
    first: Array  # [width]
    second: Array  # [width]
    inputs: Array  # [2 * width] of the recurrence
    memory: Array  # [layers, states, width]
    projected: Array  # [states, ROLES * width], the memory of `Head.states`
    random: Array  # [1] the generator's state


@dataclass(frozen=True)
class Sampler:
    collate: ScanCollate
    head: Head
    node: NodeWeights
    sharpness: Sharpness
    max_nodes: int
    limits: Limits = field(default_factory=Limits)
    graph_class: int | None = None  # None draws one for each graph.

    @classmethod
    def of(
        cls, network: ScanNetwork, collate: ScanCollate, sharpness: Sharpness, max_nodes: int
    ) -> "Sampler":
        def numbers(tensor: torch.Tensor) -> Array:
            return tensor.detach().float().cpu().contiguous().numpy()

        width, layers = len(network.weight), network.recurrent
        recurrent = np.array([numbers(each.weight.T) for each in layers], np.float32)
        biases = np.array([numbers(each.bias) for each in layers], np.float32)
        node = NodeWeights(
            numbers(network.summary),
            recurrent.reshape(-1, width, 2 * width),
            biases.reshape(-1, 2 * width),
            numbers(network.project.weight.T),
        )
        head = Head(*map(numbers, network.head(torch.empty(0))))
        return cls(collate, head, node, sharpness, max_nodes)

    def sample(
        self, count: int, rng: np.random.Generator, deadline: float, starts: Sequence[Graph] = ()
    ) -> list[Graph]:
        """Each graph has its own seed, so the threads' number and timing change nothing.

        `starts`, if any, has an ordered graph for each to begin with.
        """
        seeds, vocabulary = (
            rng.integers(2**64, size=count, dtype=np.uint64),
            self.collate.vocabulary,
        )
        classes = np.full(count, self.graph_class or 0)
        if vocabulary.classes and self.graph_class is None:
            classes = rng.choice(len(vocabulary.classes), count, p=vocabulary.class_chances)
        orders = list(itertools.zip_longest(seeds, classes, starts))
        step = math.ceil(count / (8 * cores())) or 1
        shares = [orders[first : first + step] for first in range(0, count, step)]
        return [
            g for share in threaded_map(lambda s: self._some(s, deadline), shares) for g in share
        ]

    def _some(
        self, orders: Sequence[tuple[int, int, Graph | None]], deadline: float
    ) -> list[Graph]:
        width, states = len(self.head.weight), self.max_nodes + 1
        scratch = Scratch(
            np.empty(len(self.collate.question.rows), np.int16),
            np.empty(len(self.collate.summary.rows), np.int16),
            np.empty(ROLES, np.int32),
            torch.empty(width).numpy(),  # torch aligns them for the vector loads.
            torch.empty(width).numpy(),
            torch.empty(2 * width).numpy(),
            torch.empty(len(self.node.recurrent), states, width).numpy(),
            torch.empty(states, ROLES * width).numpy(),
            np.empty(1, np.uint64),
        )
        head = self.head._replace(states=scratch.projected.reshape(-1, width))
        rules, codings = self.collate.rules, (self.collate.question, self.collate.summary)
        sharpness = Sharpness._make(map(float, self.sharpness))
        vocabulary, graphs = self.collate.vocabulary, []
        nothing = Truth.of(Graph.from_edges(0, []), False, vocabulary)
        for seed, code, begun in orders:
            walk = Walk.empty(
                rules, self.max_nodes, FIRST_EDGES * self.max_nodes, vocabulary.letters
            )
            scratch.random[0], walk.now["graph_class"], seen = seed, code, Seen.empty()
            given = nothing if begun is None else Truth.of(begun, rules.grouped, vocabulary)
            network = *codings, head, self.node, scratch
            while not _draw(walk, seen, *network, sharpness, self.limits, given):
                if time.monotonic() > deadline:
                    break
                if 2 * walk.now["halves"][0] > len(walk.edges):
                    walk = walk._replace(
                        edges=np.append(walk.edges, np.zeros_like(walk.edges, EDGE))
                    )
            graphs.append(vocabulary.graph(*_adjacency(walk), code))
        return graphs


@lean_kernel
def _draw(
    walk: Walk,
    seen: Seen,
    question: Coding,
    summary: Coding,
    head: Head,
    node: NodeWeights,
    scratch: Scratch,
    sharpness: Sharpness,
    limits: Limits,
    given: Truth,
) -> bool:
    """Start or go on. True once the graph has ended, or has as many nodes as there is room for."""
    now, sure = walk.now[0], math.log((1 - sharpness.truncation) / sharpness.truncation)
    if not now.search:
        _remember(seen, summary, node, scratch, 0, (NONE, NONE))
        start(walk)
    for _ in range(QUESTIONS_PER_CALL):
        if now.kind == ENDED or now.node == len(walk.nodes) - 1:
            return True
        if now.halves + 4 > len(walk.edges):
            return False
        yes, forced = True, forced_answer(walk, limits, given) if now.kind != NODE_DONE else FREE
        if now.kind == NODE_DONE:
            observe_node(walk, seen)
            sources = np.int64(now.node), np.int64(parent_state(walk))
            _remember(seen, summary, node, scratch, now.node + 1, sources)
            mark_links(given, now.node + 1)
            if limits.max_degree < UNLIMITED:
                close_full_nodes(walk, limits)
        elif forced != FREE:
            yes = forced == YES
        else:
            observe_question(walk, seen)
            encode(question, seen.question_values, now.kind, scratch.features)
            state_rows(walk, scratch.rows)
            logit = _logit(head, scratch, now.kind)
            chance = _uniform(scratch.random)  # Always, so that settings compare on equal luck
            if abs(logit) > sure and now.kind != NODE_LABEL:  # A rare label is no mistake.
                yes = logit > 0
            else:
                logit = (logit + sharpness.link_bias * (now.kind == LINK)) / sharpness.temperature
                yes = chance < float(sigmoid(np.float32(logit)))
        answer(walk, yes)
    return False


@inlined_kernel
def _logit(head: Head, scratch: Scratch, kind: int) -> float:
    first_layer(head, scratch.features, scratch.rows, scratch.first)
    _affine(scratch.second, scratch.first, head.weight, head.bias[0])
    return float(read_out(head.readout[kind], scratch.second))


@inlined_kernel
def _affine(out: Array, x: Array, weight: Array, bias: Array) -> None:
    for j in range(len(out)):
        out[j] = bias[j]
    add_product(out, weight, x)


@lean_kernel
def _remember(
    seen: Seen, summary: Coding, node: NodeWeights, scratch: Scratch, state: int, sources: tuple
) -> None:
    """One row of `ScanNetwork.states`."""
    x, projected = scratch.first, scratch.projected[state]
    encode(summary, seen.summary_values, 0, scratch.summary)
    x.fill(0)
    add_rows(x, node.embedding, scratch.summary)
    rectify(x)
    for layer in range(len(node.recurrent)):
        _affine(scratch.inputs, x, node.recurrent[layer], node.biases[layer])
        advance(scratch.inputs, sources, scratch.memory[layer], state)
        for j in range(len(x)):
            x[j] += scratch.memory[layer, state, j]
    projected.fill(0)
    add_product(projected, node.project, x)


@lean_kernel
def _uniform(state: Array) -> float:
    """SplitMix64. numpy's generators cost more to seed than a small graph costs to draw."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@kernel
def _adjacency(walk: Walk) -> tuple[Array, Array, Array, Array]:
    """With labels and types. Of the finished nodes, and of the new one if it has a link."""
    now = walk.now[0]
    count = max(1, now.node + (walk.nodes[now.node].degree > 0))
    indptr, indices = np.zeros(count + 1, np.int64), np.empty(now.halves, np.int64)
    labels, types = np.empty(count, np.int64), np.empty(now.halves, np.int64)
    for node in range(count):
        indptr[node + 1] = indptr[node] + walk.nodes[node].degree
        labels[node], half = walk.nodes[node].label, walk.nodes[node].newest_edge
        for at in range(indptr[node + 1] - 1, indptr[node] - 1, -1):
            edge = walk.edges[half]
            indices[at], types[at], half = edge.to, edge.type, edge.next
    return indptr, indices, labels, types
