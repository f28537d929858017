"""Node-link JSON, as networkx and d3 write it: one object, a list of them, or one a line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.records import (
    Draft,
    File,
    Record,
    Written,
    description,
    parsing,
    shown,
)
from graphscribe.utils.graph import Graph

_NEXT = re.compile(r"[^\s\ufeff]")
_STRUCTURE = ("nodes", "edges", "links", "graph", "directed", "multigraph")


def read(file: File) -> Iterator[Record]:
    decoder, text, line, seen, end = json.JSONDecoder(), file.text, 1, 0, 0
    while start := _NEXT.search(text, end):
        line, seen = line + text.count("\n", seen, start.start()), start.start()
        with parsing(file, "JSON"):
            value, end = decoder.raw_decode(text, seen)
        if isinstance(value, dict) and "nodes" not in value:
            value = value.get("graphs", value)
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield _record(item, f"{file}, graph {number}", file)
        else:
            yield _record(value, f"{file}, line {line}", file)


def _record(item: Any, source: str, file: File) -> Record:
    nodes = item.get("nodes") if isinstance(item, dict) else None
    lists = [item[key] for key in ("edges", "links") if key in item] if nodes is not None else []
    if not (isinstance(nodes, list) and len(lists) == 1 and isinstance(lists[0], list)):
        raise InputError(f'{source}: expected an object with lists "nodes", and "edges" or "links"')
    if (directed := item.get("directed")) not in (None, True, False):
        raise InputError(f'{source}: "directed" must be true or false, not {shown(directed)}')
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    edges = [_edge(edge, source) for edge in lists[0]]
    draft, key = Draft(source), _id_key(nodes, edges)
    for position, node in enumerate(nodes):
        draft.add_node(_name(node.pop(key, None) if key else position), node)
    for edge in edges:
        if item.get("multigraph"):
            edge.pop("key", None)
        ends = _name(edge.pop("source", None)), _name(edge.pop("target", None))
        draft.add_edge(*ends, edge, bool(directed))
    values = {key: value for key, value in item.items() if key not in _STRUCTURE}
    if isinstance(item.get("graph"), dict):
        values |= item["graph"]
    return draft.record(file, bool(directed), values)


def _edge(edge: Any, source: str) -> dict[str, Any]:
    if isinstance(edge, list) and len(edge) == 2:
        return {"source": edge[0], "target": edge[1]}
    if not isinstance(edge, dict):
        raise InputError(f'{source}: an edge needs "source" and "target", found {shown(edge)}')
    return edge


def _id_key(nodes: list[dict], edges: list[dict]) -> str | None:
    """The attribute by which edges name nodes. None: by their place in the list, as d3 does."""
    if any("id" in node for node in nodes):
        return "id"
    if not edges or isinstance(first := edges[0].get("source"), int | float):
        return None
    return next((k for k in ("key", "name") if any(node.get(k) == first for node in nodes)), None)


def _name(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value)


def write(file: IO[bytes], graphs: Iterable[Graph], written: Written) -> None:
    for graph in graphs:
        nodes = [{"id": node} for node in range(graph.num_nodes)]
        edges = [{"source": tail, "target": head} for tail, head in graph.links.tolist()]
        _attach(nodes, graph.names.node, graph.node_labels)
        _attach(edges, graph.names.edge, graph.link_labels)
        head = {"directed": graph.directed, "multigraph": False, "graph": description(graph)}
        line = json.dumps(head | {"nodes": nodes, "edges": edges}, separators=(",", ":"))
        file.write(line.encode() + b"\n")


def _attach(items: list[dict], name: str, labels: Any) -> None:
    if labels is not None:
        for item, label in zip(items, labels.tolist(), strict=True):
            item[name] = label
