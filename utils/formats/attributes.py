"""From records to Graphs: choose the labels, settle the direction, and count what is left out."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.utils.formats.labels import Unfit, as_labels, find_name, unified
from graphscribe.utils.formats.limits import MAX_EDGES, MAX_LONE_NODES, check_nodes
from graphscribe.utils.formats.options import NO_LABEL, ReadOptions, spelled
from graphscribe.utils.formats.records import KINDS, MARKS, Columns, Findings, Record, listed, shown
from graphscribe.utils.graph import Graph, LabelNames, Traits

log = logging.getLogger(__name__)

_BOOKKEEPING = {*MARKS.values(), "node_default", "edge_default"}


def graphs_from_networkx(
    graphs: Iterable[nx.Graph], options: ReadOptions, source: str
) -> list[Graph]:
    """Nodes keep their order, and so do the neighbours in an undirected graph."""
    records = (networkx_record(g, f"{source}, graph {i}") for i, g in enumerate(graphs, 1))
    found = build(records, options, findings := Findings(), source)
    log_notes(findings, source)
    return found


def log_notes(findings: Findings, source: object) -> None:
    for note in findings.notes:
        log.info("%s: %s", source, note)


def networkx_record(graph: nx.Graph, source: str) -> Record:
    parts = dict(graph.nodes(data=True)), dict(graph.adjacency()), graph.graph
    return adjacency_record(source, *parts, graph.is_directed(), graph.is_multigraph())


def adjacency_record(
    source: str, nodes: Mapping, adjacency: Mapping, values: Mapping, directed: bool, multi: bool
) -> Record:
    """From the dictionaries in which networkx keeps a graph."""
    index = {node: i for i, node in enumerate(nodes)}
    edges, rows = [], []
    for node, tail in index.items():
        for other, entry in adjacency[node].items():
            for row in entry.values() if multi else [entry]:
                edges.append((tail, index[other]))
                rows.append(row)
    named = {key: value for key, value in values.items() if isinstance(key, str)}
    columns = Columns(list(nodes.values())), Columns(rows)
    return Record(source, list(index), edges, directed, *columns, named, True, True)


def build(
    items: Iterable[Record | Graph], options: ReadOptions, findings: Findings, source: str
) -> list[Graph]:
    """A reader may hand over a finished Graph, where its format has nothing to leave out."""
    graphs, lone, edges = [], 0, 0
    has_options = any(option is not None for option in options[1:])
    for item in items:
        if isinstance(item, Graph):
            graphs.append(_narrowed(item, options, source) if has_options else item)
            continue
        graphs.append(graph := _graph(item, options, findings))
        lone, edges = lone + max(graph.num_nodes - len(graph.indices), 0), edges + graph.num_edges
        if lone > MAX_LONE_NODES or edges > MAX_EDGES:
            raise InputError(
                f"{source}: past the limit of {MAX_EDGES:,} edges or {MAX_LONE_NODES:,} isolated "
                "nodes in one data set"
            )
    if options.directed or any(graph.directed for graph in graphs):
        count = sum(not graph.directed for graph in graphs)
        findings.note("# undirected graphs were read with an arc each way", count)
        graphs = [g if g.directed else replace(g, arcs=g.indices >= 0) for g in graphs]
    return unified(graphs, source)


def _narrowed(graph: Graph, options: ReadOptions, source: str) -> Graph:
    wanted = options.node_label, options.edge_label, options.graph_label
    held = graph.node_labels, graph.edge_labels, graph.label
    for kind, name, own, labels in zip(KINDS, wanted, graph.names, held, strict=True):
        names = [] if labels is None else [own]
        if name not in (None, NO_LABEL) and not find_name(name, names, kind):
            raise _no_attribute(source, kind, name, names)
    nodes, edges, classes = (name != NO_LABEL for name in wanted)
    return graph.keeping(Traits(nodes, edges, options.directed is not False, classes))


def _graph(record: Record, options: ReadOptions, findings: Findings) -> Graph:
    count = check_nodes(len(record.nodes), record.source)
    edges = np.asarray(record.edges, np.int64).reshape(-1, 2)
    directed = record.directed if options.directed is None else options.directed
    chosen = [_labels(record, edges, kind, options, findings) for kind in KINDS]
    (node_labels, edge_labels, classes), names = zip(*chosen, strict=True)
    label = None if classes is None else classes[0].item()
    graph = Graph.from_edges(
        count, edges, node_labels, label, edge_labels, directed, LabelNames(*names)
    )
    if len(edges) == graph.num_edges and not record.mirrored:
        return graph
    rows = np.flatnonzero(edges[:, 0] != edges[:, 1])
    findings.self_loops += len(edges) - len(rows)
    labels = None if edge_labels is None else edge_labels[rows]
    _count_merged(record, edges[rows], labels, directed, findings)
    if record.by_node and not (directed or record.directed):
        rows = rows[np.sort(np.unique(edges[rows] @ [count, 1], return_index=True)[1])]
        if np.array_equal(edges[rows, 0], graph.tails) and len(rows) == len(graph.indices):
            labels = None if edge_labels is None else edge_labels[rows]
            return replace(graph, indices=edges[rows, 1], edge_labels=labels)
    return graph


def _count_merged(
    record: Record, edges: np.ndarray, labels: np.ndarray | None, directed: bool, findings: Findings
) -> None:
    width = [len(record.nodes), 1]
    keys = (edges if directed else np.sort(edges, 1)) @ width
    _, firsts, owner = np.unique(keys, return_index=True, return_inverse=True)
    if record.mirrored and not (directed or record.directed):
        forward = np.bincount(owner, edges[:, 0] < edges[:, 1])
        backward = np.bincount(owner) - forward
        findings.repeats += int(np.maximum(forward, backward).sum()) - len(firsts)
    else:
        findings.repeats += len(edges) - len(firsts)
    if labels is not None:
        differing = len(np.unique(owner[labels != labels[firsts][owner]]))
        findings.note("# edges were listed with several labels, and keep the first", differing)


def _labels(
    record: Record, edges: np.ndarray, kind: str, options: ReadOptions, findings: Findings
) -> tuple[np.ndarray | None, str]:
    """The labels of this kind, and their name."""
    values: Mapping[str, Any] = getattr(record, f"{kind}_values")
    own = record.graph_values.get(MARKS[kind])
    wanted = getattr(options, f"{kind}_label")
    if wanted is None:
        wanted = own if isinstance(own, str) else None
    elif wanted == NO_LABEL:
        wanted = None
    names = [name for name in values if name not in _BOOKKEEPING]
    name = None if wanted is None else find_name(wanted, names, kind)
    findings.ignored[kind].update((other, None) for other in names if other != name)
    if wanted is None:
        return None, getattr(LabelNames(), kind)
    if name is None:
        if kind == "edge" and not len(edges):
            return np.zeros(0, np.int64), wanted
        raise _no_attribute(record.source, kind, wanted, names)
    try:
        labels = as_labels([values[name]] if kind == "graph" else values[name])
    except Unfit as error:
        at = error.position
        ends = edges[at].tolist() if kind == "edge" else [at] if kind == "node" else []
        which = f"{kind} {' - '.join(shown(record.nodes[end]) for end in ends)}".strip()
        raise InputError(
            f"{record.source}: {which} {error} {shown(name)}; every {kind} needs a label, or add "
            f"{spelled(f'{kind}_label', NO_LABEL)}"
        ) from None
    if labels.dtype.kind == "U":
        findings.compare(f"{kind} labels", dict.fromkeys(labels.tolist()), findings.spellings[kind])
    return labels, name


def _no_attribute(source: str, kind: str, wanted: str, names: list[str]) -> InputError:
    return InputError(
        f"{source}: no {kind} attribute {shown(wanted)}{did_you_mean(wanted, names)}; found "
        f"{listed(names) or 'none'}. To do without, add {spelled(f'{kind}_label', NO_LABEL)}"
    )
