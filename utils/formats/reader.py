"""Read graphs from a file, a folder or a glob, in any known format."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.utils.formats import edge_list, graph6, node_link, tu
from graphscribe.utils.formats.attributes import build, log_notes
from graphscribe.utils.formats.options import NO_OPTIONS, ReadOptions, format_by_name
from graphscribe.utils.formats.paths import expand
from graphscribe.utils.formats.records import File, Findings, Record
from graphscribe.utils.graph import Graph

READERS: dict[str, Callable[[File], Iterable[Record | Graph]]] = {
    "graph6": graph6.read,
    "sparse6": graph6.read,
    "tu": tu.read,
    "edgelist": lambda file: [edge_list.read_edge_list(file.path)],
    "json": node_link.read,
    "jsonl": node_link.read,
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
    graphs = build(_items(path, options, findings), options, findings, str(path))
    return checked(graphs, path), findings


def _items(path: Path, options: ReadOptions, findings: Findings) -> Iterator[Record | Graph]:
    for member in expand(path, findings, any_name=options.format is not None):
        file = File(member, options, findings)
        name = "tu" if member.is_dir() else options.format or format_by_name(member) or "graph6"
        findings.formats[name] += 1
        items = iter(READERS[name](file))
        if (first := next(items, None)) is None:
            raise InputError(f"{member}: holds no graphs")
        yield first
        yield from items


def checked(graphs: list[Graph], path: Path) -> list[Graph]:
    if not graphs:
        raise InputError(f"{path}: holds no graphs")
    for number, graph in enumerate(graphs, 1):
        if not graph.num_nodes:
            raise InputError(f"{path}: graph {number} has no nodes")
    return graphs
