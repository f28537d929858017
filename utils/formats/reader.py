"""Read graphs from a file, a folder or a glob, in any known format."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.utils.formats import (
    arrays,
    dot,
    edge_list,
    gexf,
    gml,
    graph6,
    graphml,
    matrices,
    node_link,
    pajek,
    pickles,
    smiles,
    tu,
)
from graphscribe.utils.formats.attributes import build, log_notes
from graphscribe.utils.formats.detect import detect
from graphscribe.utils.formats.options import NO_OPTIONS, ReadOptions
from graphscribe.utils.formats.paths import expand
from graphscribe.utils.formats.records import File, Findings, Record, too_deep
from graphscribe.utils.graph import Graph

READERS: dict[str, Callable[[File], Iterable[Record | Graph]]] = {
    "graph6": graph6.read,
    "sparse6": graph6.read,
    "tu": tu.read,
    "edgelist": edge_list.read,
    "csv": edge_list.read_csv,
    "matrix": matrices.read_text_matrix,
    "graphml": graphml.read,
    "gml": gml.read,
    "gexf": gexf.read,
    "pajek": pajek.read,
    "dot": dot.read,
    "mtx": matrices.read_matrix_market,
    "json": node_link.read,
    "jsonl": node_link.read,
    "npy": arrays.read_npy,
    "npz": arrays.read_npz,
    "digress": matrices.read_digress,
    "smiles": smiles.read,
    "pickle": pickles.read,
}


def read_graphs(path: Path, options: ReadOptions = NO_OPTIONS) -> list[Graph]:
    """There is a graph, and each has a node. What was left out goes to the log."""
    graphs, findings = survey(path, options)
    log_notes(findings, path)
    return graphs


def survey(path: Path, options: ReadOptions = NO_OPTIONS) -> tuple[list[Graph], Findings]:
    if options.format is not None:
        options = options._replace(format=options.format.lower())
    if options.format is not None and options.format not in READERS:
        hint = did_you_mean(options.format, READERS)
        raise InputError(f"unknown format {options.format!r}{hint}; use {', '.join(READERS)}")
    findings = Findings()
    try:
        graphs = build(_items(path, options, findings), options, findings, str(path))
    except RecursionError:
        raise too_deep(path) from None
    return checked(graphs, path), findings


def _items(path: Path, options: ReadOptions, findings: Findings) -> Iterator[Record | Graph]:
    for member in expand(path, findings, any_name=options.format is not None):
        file = File(member, options, findings)
        file.format = "tu" if member.is_dir() else options.format or detect(file)
        items = iter(READERS[file.format](file))
        if (first := next(items, None)) is None:
            raise InputError(f"{member}: holds no graphs")
        findings.formats[file.format] += 1
        yield first
        yield from items


def checked(graphs: list[Graph], path: Path) -> list[Graph]:
    if not graphs:
        raise InputError(f"{path}: holds no graphs")
    for number, graph in enumerate(graphs, 1):
        if not graph.num_nodes:
            raise InputError(f"{path}: graph {number} has no nodes")
    return graphs
