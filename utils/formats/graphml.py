"""GraphML. networkx would refuse mixed edges, and drop nested graphs and the keys' defaults."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.markup import parse_xml
from graphscribe.utils.formats.records import (
    KINDS,
    Draft,
    File,
    Record,
    Written,
    description,
    shown,
)
from graphscribe.utils.graph import Graph

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(file: File) -> Iterator[Record]:
    root = parse_xml(file, "graphml")
    names, defaults = {}, {kind: dict[str, Any]() for kind in KINDS}
    for key in root.iterfind("key"):
        name = names[key.get("id")] = key.get("attr.name") or key.get("id", "")
        for kind in KINDS:
            if key.get("for", "all") in (kind, "all") and (value := key.findtext("default")):
                defaults[kind][name] = value

    def values(element: Element) -> Mapping[str, Any]:
        found: dict[str, Any] = {}
        for data in element.iterfind("data"):
            if len(data):  # yEd keeps a label among the shapes and colours.
                shapes = (part for part in data.iter() if part.tag in ("NodeLabel", "EdgeLabel"))
                if text := next((part.text for part in shapes if (part.text or "").strip()), None):
                    found.setdefault("label", text)
            elif data.text:
                found[names.get(data.get("key"), data.get("key", ""))] = data.text
        return ChainMap(found, defaults[element.tag]) if defaults[element.tag] else found

    for number, graph in enumerate(root.iterfind("graph"), 1):
        draft = Draft(f"{file}, graph {number}")
        for node in graph.iter("node"):
            draft.add_node(node.get("id"), values(node))
        for part in graph.iter("graph"):
            for edge in part.iterfind("edge"):
                said = edge.get("directed")
                directed = _directed(part) if said is None else said.lower() in ("true", "1")
                draft.add_edge(edge.get("source"), edge.get("target"), values(edge), directed)
        file.findings.note("# nested graphs were flattened", len(graph.findall(".//graph")))
        file.findings.note("# hyperedges were left out", len(graph.findall(".//hyperedge")))
        yield draft.record(file, _directed(graph), values(graph))


def _directed(graph: Element) -> bool:
    return graph.get("edgedefault", "").strip().lower() == "directed"


def write(file: IO[bytes], graphs: Iterable[Graph], written: Written) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for number, graph in enumerate(graphs):
        text = "".join([*(() if number else _keys(graph)), *_lines(graph, f"g{number}")])
        if stray := _NOT_XML.search(text):
            raise InputError(
                f"{written.path}: GraphML cannot hold a label with {shown(stray[0])}; write .jsonl"
            )
        file.write(text.encode())
    file.write(b"</graphml>\n")


def _keys(graph: Graph) -> Iterator[str]:
    keys = [(f"d{i}", "graph", *entry) for i, entry in enumerate(description(graph).items())]
    keys.append(("node", "node", graph.names.node, graph.node_labels))
    keys.append(("edge", "edge", graph.names.edge, graph.edge_labels))
    for key, kind, name, values in keys:
        if values is not None:
            type_ = "long" if np.asarray(values).dtype.kind == "i" else "string"
            about = f'attr.name={quoteattr(name)} attr.type="{type_}"'
            yield f'<key id="{key}" for="{kind}" {about}/>\n'


def _lines(graph: Graph, name: str) -> Iterator[str]:
    yield f'<graph id="{name}" edgedefault="{"directed" if graph.directed else "undirected"}">\n'
    for i, value in enumerate(description(graph).values()):
        yield f"  {_data(f'd{i}', [value], 0)}\n"
    for node in range(graph.num_nodes):
        yield f'  <node id="{name}n{node}">{_data("node", graph.node_labels, node)}</node>\n'
    labels = graph.link_labels
    for i, (tail, head) in enumerate(graph.links.tolist()):
        ends = f'source="{name}n{tail}" target="{name}n{head}"'
        yield f"  <edge {ends}>{_data('edge', labels, i)}</edge>\n"
    yield "</graph>\n"


def _data(key: str, values: Any, index: int) -> str:
    if values is None:
        return ""
    text = escape(str(values[index]), {"\r": "&#13;"})
    return f'<data key="{key}">{text}</data>'
