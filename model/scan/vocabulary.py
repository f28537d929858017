"""The labels of a data set, and the small numbers that stand for them in a walk.

A link's type is the pair of labels on its arc out and its arc in, counted from 1, with 0 for no
arc. An undirected edge has the same label both ways.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.model.scan.state import IN, LETTER, OUT, Rules
from graphscribe.utils.graph import DEFAULT_NAMES, Graph, Label, LabelNames, Traits

log = logging.getLogger(__name__)

Array = np.ndarray

MOST_LABELS = 200  # Of each kind. More are likely to be names, and would outgrow 16-bit rows.
NOTHING = np.zeros(0, np.int64)


class UnknownLabel(InputError):
    pass


@dataclass(frozen=True)
class Vocabulary:
    """Plain values, which a snapshot keeps. Each list has the commonest first, with its count."""

    node_labels: Sequence[tuple[Label, int]] = ()
    edge_labels: Sequence[tuple[Label, int]] = ()
    link_types: Sequence[tuple[tuple[int, int], int]] = ()
    classes: Sequence[tuple[Label, int]] = ()
    directed: bool = False
    names: Sequence[str] = field(default=tuple(DEFAULT_NAMES))

    @classmethod
    def of(cls, train: Sequence[Graph], *others: Sequence[Graph]) -> "Vocabulary":
        """Labels that only the other graphs have are known too, so that those can be scored."""
        if not any(train[0].traits):
            return cls()
        nodes, pairs, classes, traits = Counter[Any](), Counter[Any](), Counter[Any](), set()
        for part in train, *others:
            for graph in part:
                traits.add(graph.traits)
                found: tuple[list, ...] = (
                    _items(graph.node_labels),
                    _label_pairs(graph),
                    [graph.label],
                )
                for counter, items in zip((nodes, pairs, classes), found, strict=True):
                    counter.update(items if part is train else dict.fromkeys(items, 0))
        kept = Traits(*map(all, zip(*traits, strict=True)))
        edges = Counter[Any]()
        for (out, _), count in pairs.items():
            edges.update({} if out is None else {out: count})
        counters = {"node_labels": nodes, "edge_labels": edges, "classes": classes}
        sizes = {"node_labels": len(nodes), "edge_labels": len(pairs), "classes": len(classes)}
        for name in (name for name in sizes if getattr(kept, name) and sizes[name] > MOST_LABELS):
            what = name.replace("_", " ")
            what = (
                "pairs of edge label and direction"
                if name == "edge_labels" and kept.direction
                else what
            )
            log.warning("more than %d %s, so they are not learned", MOST_LABELS, what)
            kept = kept._replace(**{name: False})
        lists = {name: each.most_common() * getattr(kept, name) for name, each in counters.items()}
        types = _link_types(pairs, lists["edge_labels"], kept.direction)
        return cls(**lists, link_types=types, directed=kept.direction, names=tuple(train[0].names))

    def continuing(self, earlier: "Vocabulary") -> "Vocabulary | None":
        """With the numbers that an earlier model's weights are for. None if it lacks a label."""
        if self.traits != earlier.traits or any(
            not ours <= theirs for ours, theirs in zip(self._texts(), earlier._texts(), strict=True)
        ):
            return None
        counts = {str(label): count for label, count in self.classes}
        classes = [(label, counts.get(str(label), 0)) for label, _ in earlier.classes]
        return replace(earlier, classes=classes, names=self.names)

    def _texts(self) -> list[set]:
        edges = [None, *([str(label) for label, _ in self.edge_labels] or [""])]
        types = {(edges[out], edges[back]) for (out, back), _ in self.link_types}
        return [*map(set, self._codes.values()), types]

    def lacking(self, graph: Graph) -> list[str]:
        """In words, the labels and direction that the graph should have. Its class is optional."""
        edge_labels = bool(self.edge_labels and graph.num_edges)
        return Traits(bool(self.node_labels), edge_labels, self.directed).beyond(graph.traits)

    @cached_property
    def traits(self) -> Traits:
        has = self.node_labels, self.edge_labels, self.directed, self.classes
        return Traits(*map(bool, has))

    def added_to(self, rules: Rules) -> Rules:
        counts = len(self.node_labels), len(self.link_types), len(self.classes)
        return rules._replace(node_labels=counts[0], link_types=counts[1], classes=counts[2])

    @cached_property
    def letters(self) -> Array:
        letters = np.zeros(max(len(self.node_labels), len(self.link_types)) + 1, LETTER)
        for name, entries in ("node_total", self.node_labels), ("link_total", self.link_types):
            letters[name][1 : len(entries) + 1] = np.cumsum([count + 1 for _, count in entries])
        for letter, ((out, back), _) in zip(letters, self.link_types, strict=False):
            letter["opposite"] = self._type_table[back, out]
            letter["heading"] = self.directed * (OUT * (out > 0) + IN * (back > 0))
        return letters

    @cached_property
    def class_chances(self) -> Array:
        """As in the training graphs"""
        counts = np.array([count for _, count in self.classes], float)
        return counts / counts.sum()

    @cached_property
    def _type_table(self) -> Array:
        table = np.full((max(len(self.edge_labels), 1) + 1,) * 2, -1)
        for code, (pair, _) in enumerate(self.link_types):
            table[tuple(pair)] = code
        return table

    @cached_property
    def _codes(self) -> dict[str, dict[str, int]]:
        kinds = {
            "node label": self.node_labels,
            "edge label": self.edge_labels,
            "class": self.classes,
        }
        return {
            kind: {str(label): code for code, (label, _) in enumerate(entries)}
            for kind, entries in kinds.items()
        }

    def _encode(self, kind: str, labels: Iterable[Label]) -> Array:
        codes = self._codes[kind]
        try:
            return np.array([codes[str(label)] for label in labels], np.int64)
        except KeyError as error:
            known = ", ".join(list(codes)[:12]) + ", ..." * (len(codes) > 12)
            raise UnknownLabel(f"the model knows no {kind} {error}, only {known}") from None

    def class_code(self, label: Label | None) -> int:
        return int(self._encode("class", [label])[0]) if self.classes and label is not None else 0

    def node_codes(self, graph: Graph) -> Array:
        """[nodes], or none if either side has no node labels"""
        if graph.node_labels is None or not self.node_labels:
            return NOTHING
        return self._encode("node label", graph.node_labels.tolist())

    def type_codes(self, graph: Graph) -> Array:
        """[2 * edges], or none if there are no types or the graph does not tell them"""
        lacking = (self.edge_labels and graph.edge_labels is None) or self.directed > graph.directed
        if lacking or not self.link_types:
            return NOTHING
        graph = graph.keeping(self.traits) if graph.directed else graph
        out = np.ones(len(graph.indices), np.int64)
        if self.edge_labels:
            out += self._encode("edge label", _items(graph.edge_labels))
        if graph.arcs is not None:
            out *= graph.arcs
        codes = self._type_table[out, out[graph.twins] if self.directed else out]
        if codes.min(initial=0) < 0:
            raise UnknownLabel("the model has seen no two nodes joined by such arcs")
        return codes

    def graph(self, indptr: Array, indices: Array, labels: Array, types: Array, code: int) -> Graph:
        """From a walk's numbers"""
        if not any(self.traits):
            return Graph(indptr, indices)
        nodes, edges, pairs = self._values
        return Graph(
            indptr,
            indices,
            nodes[labels.clip(0)] if self.node_labels else None,
            self.classes[code][0] if self.classes else None,
            edge_labels=edges[types] if self.edge_labels else None,
            arcs=pairs[types, 0] > 0 if self.directed else None,
            names=LabelNames(*self.names),
        )

    @cached_property
    def _values(self) -> tuple[Array, Array, Array]:
        """Each node label, each type's edge label, and each type's pair."""
        pairs = np.array([pair for pair, _ in self.link_types], np.int64).reshape(-1, 2)
        shown = [self.edge_labels[(a or b) - 1][0] for a, b in pairs] if self.edge_labels else []
        return np.array([label for label, _ in self.node_labels]), np.array(shown), pairs


def _items(labels: Array | None) -> list[Label]:
    return [] if labels is None else labels.tolist()


def _label_pairs(graph: Graph) -> list[tuple[Any, Any]]:
    """For each half, the labels of the arcs out and in: None for no arc, and "" for no label."""
    if graph.edge_labels is None and graph.arcs is None:
        return []
    out: list[Any] = _items(graph.edge_labels) or [""] * len(graph.indices)
    if graph.arcs is None:
        return list(zip(out, out, strict=True))
    out = [label if arc else None for label, arc in zip(out, graph.arcs.tolist(), strict=True)]
    return [(out[half], out[twin]) for half, twin in enumerate(graph.twins.tolist())]


def _link_types(
    pairs: Counter, edge_labels: Sequence[tuple[Label, int]], directed: bool
) -> list[tuple[tuple[int, int], int]]:
    """Each type's opposite is among them. There is at least one, unless links need no type."""
    if not (edge_labels or directed):
        return []
    codes = {label: code for code, (label, _) in enumerate(edge_labels, 1)}
    types = Counter[tuple[int, int]]()
    for pair, count in pairs.items():
        out, back = (0 if label is None else codes.get(label, 1) for label in pair)
        for each in [(out, back)] if directed else [(out or back,) * 2, (back or out,) * 2]:
            types[each[0], each[1]] += count
    return types.most_common() or [((1, 0), 0), ((0, 1), 0)]
