"""GEXF, Gephi's format, in any version. networkx refuses mixed edges and Gephi's own 1.3."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from graphscribe.utils.formats.markup import parse_xml
from graphscribe.utils.formats.records import Draft, File, Record

_STRUCTURE = ("id", "source", "target", "type")


def read(file: File) -> Iterator[Record]:
    for graph in parse_xml(file, "gexf").iterfind("graph"):
        yield _record(graph, file)


def _record(graph: Element, file: File) -> Record:
    titles, defaults = {}, {"node": dict[str, Any](), "edge": {}}
    for group in graph.iterfind("attributes"):
        kind = "edge" if group.get("class") == "edge" else "node"
        for attribute in group.iterfind("attribute"):
            key = attribute.get("id", "")
            titles[kind, key] = attribute.get("title") or key
            if value := attribute.findtext("default"):
                defaults[kind][titles[kind, key]] = value

    def values(element: Element) -> Mapping[str, Any]:
        given = {}
        for value in element.iterfind("attvalues/attvalue"):
            key = value.get("for") or value.get("id", "")
            title = titles.get((element.tag, key), key)
            file.findings.note("# values that change with time keep their last", title in given)
            given[title] = value.get("value")
        found = {k: v for k, v in element.items() if k not in _STRUCTURE and v} | given
        return ChainMap(found, defaults[element.tag]) if defaults[element.tag] else found

    draft, usual = Draft(str(file)), graph.get("defaultedgetype", "").strip().lower()
    for node in graph.iter("node"):
        draft.add_node(node.get("id"), values(node))
    for edge in graph.iter("edge"):
        directed = edge.get("type", usual).strip().lower() == "directed"
        draft.add_edge(edge.get("source"), edge.get("target"), values(edge), directed)
    return draft.record(file, usual == "directed", {})
