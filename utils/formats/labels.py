"""From an attribute's values to labels: integers if all are, and otherwise text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.limits import MAX_LABEL_LENGTH
from graphscribe.utils.formats.options import NO_LABEL, spelled
from graphscribe.utils.formats.records import KINDS, folded, plain
from graphscribe.utils.graph import Graph, LabelNames

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # Those that turn back into the same text


class Unfit(ValueError):
    """The value at `position` cannot be a label."""

    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position


def find_name(wanted: str, names: Iterable[str], kind: str) -> str | None:
    """The attribute so named; or the only one so named but for case, spaces or `edge_` in front."""
    if wanted in (names := list(names)):
        return wanted
    for key in (folded(wanted), folded(wanted).removeprefix(kind)):
        if key and len(close := [name for name in names if folded(name) == key]) == 1:
            return close[0]
    return None


def as_labels(values: Sequence[Any] | np.ndarray) -> np.ndarray:
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind == "i":
        return values.astype(np.int64, copy=False)
    texts = [_text(value, position) for position, value in enumerate(values)]
    if all(map(INTEGER.fullmatch, set(texts))):
        return np.array(list(map(int, texts)), np.int64)
    return np.array(texts, str)


def _text(value: Any, position: int) -> str:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.flat[0]
    if value is not None and not isinstance(value, str | int | float | np.generic):
        raise Unfit(position, "has no single number or text as its")
    if isinstance(value, int) and value.bit_length() > 3 * MAX_LABEL_LENGTH:
        raise Unfit(position, "has too long a number as its")
    text = "" if value is None or value != value else plain(str(value)).strip()
    if not text:
        raise Unfit(position, "has no")
    if len(text) > MAX_LABEL_LENGTH:
        raise Unfit(position, f"has more than the limit of {MAX_LABEL_LENGTH} characters in its")
    return text


def unified(graphs: list[Graph], source: str) -> list[Graph]:
    """All with the same names and types of labels."""
    found = {(graph.names, _types(graph)) for graph in graphs}
    if len(found) < 2:
        return graphs
    by_kind = [set(column) for column in zip(*(types for _, types in found), strict=True)]
    for place, (kind, types) in enumerate(zip(KINDS, by_kind, strict=True)):
        if None in types and len(types) > 1:
            number = next(i for i, graph in enumerate(graphs, 1) if not _types(graph)[place])
            raise InputError(
                f"{source}: graph {number} has no {kind} labels, but others do; to do without "
                f"them, add {spelled(f'{kind}_label', NO_LABEL)}"
            )
    mixed = [len(types) > 1 for types in by_kind]
    return [_as_text(graph, graphs[0].names, *mixed) for graph in graphs]


def _types(graph: Graph) -> tuple[str | None, ...]:
    nodes, edges, label = graph.node_labels, graph.edge_labels, graph.label
    return (
        None if nodes is None else nodes.dtype.kind,
        None if edges is None else edges.dtype.kind,
        None if label is None else type(label).__name__,
    )


def _as_text(graph: Graph, names: LabelNames, nodes: bool, edges: bool, label: bool) -> Graph:
    changes: dict[str, Any] = {"label": str(graph.label)} if label else {}
    for name, wanted in (("node_labels", nodes), ("edge_labels", edges)):
        if wanted and (labels := getattr(graph, name)).dtype.kind != "U":
            changes[name] = np.array(list(map(str, labels.tolist())), str)
    return replace(graph, names=names, **changes) if changes or graph.names != names else graph
