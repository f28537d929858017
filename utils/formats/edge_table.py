"""Tables with an edge in each row: what their columns mean, and writing one."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.header import GRAPH_ID, SOURCE, TARGET
from graphscribe.utils.formats.labels import find_name
from graphscribe.utils.formats.options import NO_LABEL, spelled, suffix_of
from graphscribe.utils.formats.records import (
    File,
    Record,
    Written,
    both_ways,
    folded,
    marks,
    shown,
)
from graphscribe.utils.formats.rows import Row, guarded
from graphscribe.utils.graph import DEFAULT_NAMES, Graph

CLASS = re.compile(r"class|graph(class|label)")

_OWN = re.compile(r"(source|target|edge|graph)[ _]?label *: *(.+)", re.IGNORECASE | re.DOTALL)
_OF_END = [
    re.compile(rf"(?:{words})[\W_]*(\w.*)|(.*\w)[\W_](?:{words})", re.IGNORECASE)
    for words in (SOURCE, TARGET)
]
_DIRECTIONS = {
    "type": {"directed": True, "undirected": False},
    "directed": {"true": True, "false": False, "1": True, "0": False, "yes": True, "no": False},
}
_WHOLE = re.compile(r"-?[0-9]{1,18}(,0|\.[0-9]+([eE]\+?[0-9]+)?|[eE]\+[0-9]+)?")
_MISSING = {"NA", "N/A", "#N/A", "NAN", "NULL", "NONE", "-"}
_TOTAL = re.compile(r"(grand |sub)?(total|sum)s?:?", re.IGNORECASE)


class Table(NamedTuple):
    names: list[str]
    rows: Sequence[Row]
    source: int  # Columns
    target: int

    def column(self, index: int) -> list[str]:
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]


class Layout(NamedTuple):
    """Which columns hold what."""

    graph: int | None
    direction: int | None
    nodes: dict[str, tuple[int, int]]  # An attribute of the source and of the target
    edges: dict[str, int]
    classes: dict[str, int]
    own: dict[str, str]  # For each kind of label, the attribute that plainly holds it


def records(table: Table, file: File, directed: bool, ascending: bool) -> Iterator[Record]:
    """With `ascending`, numbered nodes keep their order. Else they come as they first appear."""
    layout = _layout(table, file)
    groups: dict[str, Any] = {"": table.rows}
    if layout.graph is not None:
        groups = defaultdict(list)
        for row, name in zip(table.rows, table.column(layout.graph), strict=True):
            if not name:
                raise InputError(f"{file}, line {row.line}: the graph's id is missing")
            groups[name].append(row)
        file.findings.compare("graph ids", groups, {})
    elif 0 in layout.edges.values() and 1 < len({*table.column(0)}) < len(table.rows):
        name = shown(table.names[0])
        file.findings.note(f"read as one graph; if {name} tells graphs apart, rename it graph")
    for name, rows in groups.items():
        source = f"{file}, graph {shown(name)}" if name else str(file)
        yield _record(table._replace(rows=rows), layout, source, file, directed, ascending)


def _layout(table: Table, file: File) -> Layout:
    if twice := [name for name, count in Counter(table.names).items() if name and count > 1]:
        raise InputError(f"{file}: two columns are called {shown(twice[0])}")
    layout = Layout(None, None, {}, {}, {}, {})
    ends: list[dict[str, int]] = [{}, {}]
    for index, name in enumerate(table.names):
        if index in (table.source, table.target) or not (any(table.column(index)) or _is_own(name)):
            continue
        key, own = folded(name), _OWN.fullmatch(name)
        role, title = (own[1].lower(), own[2]) if own else (None, name or f"column{index + 1}")
        if key in ("sourcelabel", "targetlabel", "edgelabel", "graphlabel"):
            role, title = key.removesuffix("label"), "label"
        if role in ("source", "target"):
            ends[role == "target"][title], layout.own["node"] = index, title
        elif role == "edge":
            layout.edges[title], layout.own["edge"] = index, title
        elif role == "graph":
            layout.classes[title], layout.own["graph"] = index, title
        elif GRAPH_ID.fullmatch(key) and layout.graph is None:
            layout = layout._replace(graph=index)
        elif {*map(str.lower, table.column(index))} <= {"", *_DIRECTIONS.get(key, ())}:
            layout = layout._replace(direction=index)
        else:
            layout.edges[title if title not in layout.own.values() else f"{title} "] = index
    _pair_up(layout, ends, table, file)
    _find_class(layout, table, file)
    return layout


def _is_own(name: str) -> bool:
    """Our writer's column of edge labels is empty if no graph has an edge."""
    return name == "edge_label" or bool(re.match(r"edge_label:|target_label", name))


def _pair_up(layout: Layout, ends: list[dict[str, int]], table: Table, file: File) -> None:
    """Columns such as source_kind and target_kind hold an attribute of the nodes."""
    for title in ends[0].keys() ^ ends[1].keys():
        name = table.names[(ends[0] | ends[1])[title]]
        raise InputError(f"{file}: the column {shown(name)} needs its like for the other end")
    layout.nodes.update({title: (ends[0][title], ends[1][title]) for title in ends[0]})
    sources, targets = (
        {match[1] or match[2]: name for name in layout.edges if (match := end.fullmatch(name))}
        for end in _OF_END
    )
    for title in sources:
        if title in targets and len({sources[title], targets[title]} & layout.edges.keys()) == 2:
            layout.nodes[title] = layout.edges.pop(sources[title]), layout.edges.pop(targets[title])
            if folded(title) == "label":
                layout.own.setdefault("node", title)


def _find_class(layout: Layout, table: Table, file: File) -> None:
    wanted = file.options.graph_label
    if wanted not in (None, NO_LABEL):
        name = find_name(wanted, layout.edges, "graph")
        if name and not find_name(wanted, layout.classes, "graph"):
            layout.classes[name] = layout.edges.pop(name)
    elif layout.graph is not None and not layout.classes:
        for name in [name for name in layout.edges if CLASS.fullmatch(folded(name))][:1]:
            if not find_name(file.options.edge_label or layout.own.get("edge", ""), [name], "edge"):
                layout.classes[name], layout.own["graph"] = layout.edges.pop(name), name


def _record(
    table: Table, layout: Layout, source: str, file: File, directed: bool, ascending: bool
) -> Record:
    tails, heads, nodes = _ends(table, file, ascending)
    index = {name: i for i, name in enumerate(nodes)}
    arcs = [directed] * len(tails)
    if layout.direction is not None:
        meaning = _DIRECTIONS[folded(table.names[layout.direction])]
        arcs = [meaning.get(cell.lower(), directed) for cell in table.column(layout.direction)]
    directed = any(arcs)
    rows = [i for i, ends in enumerate(zip(tails, heads, strict=True)) if all(ends)]
    if not rows and layout.graph is None:
        raise no_edge(table.rows[0], file)
    file.findings.note("# rows with one end were read as nodes", len(tails) - len(rows))
    edges = [(index[tails[i]], index[heads[i]], i, arcs[i]) for i in rows]
    edges = both_ways(edges, file) if directed else edges
    edge_values = {}
    for name, column in layout.edges.items():
        cells = table.column(column)
        edge_values[name] = [cells[edge[2]] for edge in edges]
    node_values = {
        name: _agreed(table, columns, [tails, heads], nodes, "node", name, layout, file)
        for name, columns in layout.nodes.items()
    }
    graph_values = {
        name: _agreed(table, [column], [[""] * len(tails)], [""], "graph", name, layout, file)[0]
        for name, column in layout.classes.items()
    }
    pairs = [edge[:2] for edge in edges]
    described = graph_values | marks(**layout.own)
    return Record(source, nodes, pairs, directed, node_values, edge_values, described)


def _ends(table: Table, file: File, ascending: bool) -> tuple[list[str], list[str], list[str]]:
    """The names of each row's two nodes, and of all nodes."""
    tails, heads = table.column(table.source), table.column(table.target)
    names = dict.fromkeys(name for ends in zip(tails, heads, strict=True) for name in ends if name)
    numbers = {name: _whole(name) for name in names}
    words = [name for name, number in numbers.items() if not number]
    if not words or (
        ascending and len(words) < len(names) and {*map(str.upper, words)} <= _MISSING
    ):
        tails, heads = ([numbers.get(name, "") for name in column] for column in (tails, heads))
        found = filter(None, numbers.values())
        names = dict.fromkeys(sorted(found, key=int) if ascending else found)
    else:
        file.findings.compare("nodes", words, {})
    for (line, cells), tail, head in zip(table.rows, tails, heads, strict=True):
        if not (tail or head) or "\n" in tail + head or (not head and _TOTAL.fullmatch(tail)):
            raise no_edge(Row(line, cells), file)
    return tails, heads, list(names)


def _whole(name: str) -> str:
    """The whole number that a name is, if any. pandas writes 7 as 7.0, and numpy as 7.0e+00."""
    if not _WHOLE.fullmatch(name):
        return ""
    if name.lstrip("-").isdecimal():
        return name
    number = float(name.replace(",", "."))
    return str(int(number)) if number.is_integer() and abs(number) < 2**53 else ""


def no_edge(row: Row, file: File) -> InputError:
    found = shown(" ".join(row.cells).strip())
    return InputError(f"{file}, line {row.line}: expected two node names, found {found}")


def _agreed(
    table: Table,
    columns: Sequence[int],
    owners: Sequence[Sequence[str]],
    names: Sequence[str],
    kind: str,
    attribute: str,
    layout: Layout,
    file: File,
) -> list[str | None]:
    """The value of each of `names`, which its rows may leave blank but not contradict."""
    wanted = getattr(file.options, f"{kind}_label") or layout.own.get(kind, NO_LABEL)
    values: dict[str, str] = {}
    if wanted != NO_LABEL and find_name(wanted, [attribute], kind):
        for column, named in zip(columns, owners, strict=True):
            for row, owner, cell in zip(table.rows, named, table.column(column), strict=True):
                if cell and (owner or kind == "graph") and values.setdefault(owner, cell) != cell:
                    which = f"node {shown(owner)}" if owner else "the graph"
                    raise InputError(
                        f"{file}, line {row.line}: {which} has {shown(attribute)} {shown(cell)} "
                        f"here, and {shown(values[owner])} elsewhere; correct one, or add "
                        f"{spelled(f'{kind}_label', NO_LABEL)}"
                    )
    return [values.get(name) for name in names]


def write(file: IO[bytes], graphs: Iterable[Graph], written: Written) -> None:
    """A row for each edge, and one with no target for each isolated node."""
    delimiter = "\t" if suffix_of(written.path) == ".tsv" else ","
    for number, graph in enumerate(graphs, 1):
        columns, text = _columns(graph, number), io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        if number == 1:
            text.write("\ufeff" * any(graph.traits))  # Excel takes UTF-8 only with its mark.
            writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
        file.write(text.getvalue().encode())


def _columns(graph: Graph, number: int) -> Mapping[str, list]:
    lone, (tails, heads) = np.flatnonzero(graph.degrees == 0), graph.links.T
    tails, blanks = np.concatenate([tails, lone]), [""] * len(lone)
    node, edge, family = (
        "label" if name == default else f"label:{name}"
        for name, default in zip(graph.names, DEFAULT_NAMES, strict=True)
    )
    columns = {"graph": [number] * len(tails), "source": tails.tolist()}
    columns["target"] = heads.tolist() + blanks
    if graph.node_labels is not None:
        columns[f"source_{node}"] = _cells(graph.node_labels[tails])
        columns[f"target_{node}"] = _cells(graph.node_labels[heads]) + blanks
    if (labels := graph.link_labels) is not None:
        columns[f"edge_{edge}"] = _cells(labels) + blanks
    if graph.label is not None:
        columns[f"graph_{family}"] = [guarded(str(graph.label))] * len(tails)
    if graph.directed:
        columns["type"] = ["Directed"] * len(tails)
    return columns


def _cells(labels: np.ndarray) -> list:
    return [guarded(str(label)) for label in labels.tolist()]
