"""Graphviz's DOT, through pydot, which is an extra."""

import contextlib
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.limits import MAX_DOT_BYTES, MAX_DOT_NESTING
from graphscribe.utils.formats.records import Draft, File, Record, parsing, too_deep

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_BRACES = re.compile(rf"{_QUOTED}?|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*|([{{}}])", re.DOTALL)
_NAME = re.compile(rf"{_QUOTED}|<.*>|[^:]*", re.DOTALL)  # A port may follow.


def read(file: File) -> Iterator[Record]:
    try:
        import pydot
    except ImportError:
        raise InputError(f"{file}: DOT needs pydot: pip install 'graphscribe[dot]'") from None
    if len(file.text) > MAX_DOT_BYTES:
        raise InputError(f"{file}: larger than the limit of {MAX_DOT_BYTES >> 20} MiB for DOT")
    expected = _count_graphs(file)
    with parsing(file, "DOT"), contextlib.redirect_stdout(io.StringIO()) as said:
        if (graphs := pydot.graph_from_dot_data(file.text)) is None:
            raise ValueError(said.getvalue().strip().rpartition("\n")[2])
        if len(graphs) < expected:  # pydot stops quietly at a later graph that it cannot parse.
            raise ValueError(f"graph {len(graphs) + 1} has an error")
    for number, graph in enumerate(graphs, 1):
        draft, directed = Draft(f"{file}, graph {number}"), graph.get_type().lower() == "digraph"
        values: dict[str, dict] = {"node": {}, "edge": {}, "graph": _values(graph.obj_dict)}
        _walk(graph.obj_dict, values, draft, directed, {})
        yield draft.record(file, directed, values["graph"])


def _count_graphs(file: File) -> int:
    depth = count = 0
    for brace in filter(None, _BRACES.findall(file.text)):
        count += brace == "{" and not depth
        if (depth := depth + (1 if brace == "{" else -1)) > MAX_DOT_NESTING:
            raise too_deep(file, MAX_DOT_NESTING)
        if depth < 0:
            raise InputError(f"{file}: not valid DOT: a }} closes nothing")
    return count


def _walk(
    graph: Mapping, defaults: dict[str, dict], draft: Draft, directed: bool, seen: dict[int, list]
) -> list[str]:
    """Adds a graph's statements in their order, and returns the nodes that they name."""
    named: list[str] = []

    def nodes(end: Any) -> list[str]:
        if isinstance(end, Mapping):
            if id(end) not in seen:  # In a -> {b -> c} -> d, two edges share the middle.
                seen[id(end)] = _walk(end, dict(defaults), draft, directed, seen)
            found = seen[id(end)]
        else:
            found = [_unquoted(_NAME.findall(str(end))[0])]
            draft.nodes.setdefault(found[0], defaults["node"])
        named.extend(found)
        return found

    groups = (group for kind in ("nodes", "edges", "subgraphs") for group in graph[kind].values())
    for item in sorted((item for group in groups for item in group), key=lambda i: i["sequence"]):
        if item["type"] == "edge":
            (tails, heads), values = map(nodes, item["points"]), defaults["edge"] | _values(item)
            if len(draft.edges) + len(tails) * len(heads) > MAX_DOT_BYTES:  # {a b} -> {c d}
                raise InputError(f"{draft.source}: past the limit of {MAX_DOT_BYTES:,} DOT edges")
            draft.edges += [(tail, head, values, directed) for tail in tails for head in heads]
        elif item["type"] != "node":
            nodes(item)
        elif (kind := item["name"].lower()) in defaults:
            defaults[kind] = defaults[kind] | _values(item)
        else:
            name = nodes(item["name"])[0]
            draft.nodes[name] = {**draft.nodes[name], **_values(item)}
    return list(dict.fromkeys(named))


def _values(item: Mapping) -> dict[str, str]:
    return {_unquoted(key): _unquoted(value or "") for key, value in item["attributes"].items()}


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace("\\\n", "").replace('\\"', '"')
    return text
