"""Write graphs in the format that a file's name asks for."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from graphscribe.config.errors import InputError
from graphscribe.utils.formats import (
    arrays,
    edge_table,
    graph6,
    graphml,
    node_link,
    smiles,
    tu_writer,
)
from graphscribe.utils.formats.options import SUFFIXES, format_by_name
from graphscribe.utils.formats.records import Written
from graphscribe.utils.formats.streams import opened
from graphscribe.utils.graph import Graph, LabelNames, Traits

log = logging.getLogger(__name__)

EVERYTHING = Traits(True, True, True, True)


class Writer(NamedTuple):
    write: Callable[[IO[bytes], Iterable[Graph], Written], None] | None  # None: not one file
    holds: Traits = EVERYTHING
    reserved: tuple[str, ...] = ()  # Names that it needs for the structure


WRITERS = {
    "graph6": Writer(graph6.write, Traits()),
    "jsonl": Writer(node_link.write, reserved=("id", "source", "target")),
    "csv": Writer(edge_table.write),
    "graphml": Writer(graphml.write),
    "npz": Writer(arrays.write),
    "smiles": Writer(smiles.write, Traits(node_labels=True, edge_labels=True)),
    "tu": Writer(None),
}


def suffix_for(traits: Traits) -> str:
    """Of a format that holds all of these."""
    return ".jsonl" if any(traits) else ".g6"


def check_writable(path: Path, format: str | None = None) -> str:
    """The format, if `path` can be written in it. For use before the work, not after it."""
    name = format.lower() if format else format_by_name(path)
    if format and name not in WRITERS:
        raise InputError(f"{path}: cannot write format {format!r}; use {', '.join(WRITERS)}")
    if name == "tu":
        tu_writer.check_folder(path)
    elif name not in WRITERS or path.is_dir():
        suffixes = " or ".join(SUFFIXES[name][0] for name in WRITERS)
        raise InputError(f"{path}: expected a file name ending in {suffixes}")
    return name


def write_graphs(path: Path, graphs: Iterable[Graph], format: str | None = None) -> list[str]:
    """Returns notes on what the format could not hold. A failure leaves `path` as it was."""
    return write_and_count(path, graphs, format).notes


def write_and_count(path: Path, graphs: Iterable[Graph], format: str | None = None) -> Written:
    name, written = check_writable(path, format), Written(path)
    graphs = _fitted(graphs, name, written)
    if write := WRITERS[name].write:
        with opened(path) as file:
            write(file, graphs, written)
    else:
        tu_writer.write(path, graphs)
    for note in written.notes:
        log.warning("%s: %s", path, note)
    return written


def _fitted(graphs: Iterable[Graph], name: str, written: Written) -> Iterator[Graph]:
    """With what the format holds, which must be the same for all, and under the first's names."""
    writer, lost, first = WRITERS[name], dict[str, None](), None
    path, notes = written.path, written.notes
    for number, graph in enumerate(graphs, 1):
        if not graph.num_nodes:
            raise InputError(f"{path}: graph {number} has no nodes")
        if beyond := graph.traits.beyond(writer.holds):
            lost |= dict.fromkeys(beyond)
            graph = graph.keeping(writer.holds)
        if first is None:
            first, names = graph.traits, _free_names(graph.names, writer.reserved, notes)
        elif graph.traits != first:
            differing = ", ".join(graph.traits.beyond(first) + first.beyond(graph.traits))
            raise InputError(f"{path}: of graphs 1 and {number}, only one has {differing}")
        written.graphs += 1
        yield graph if graph.names == names else replace(graph, names=names)
    if lost:
        notes.append(f"{name} cannot hold {', '.join(lost)}; a .jsonl file can")


def _free_names(names: LabelNames, reserved: tuple[str, ...], notes: list[str]) -> LabelNames:
    for name in sorted({*names} & {*reserved}):
        notes.append(f"the format needs the name {name!r}, so those labels are called '{name}_'")
    return LabelNames(*(f"{name}_" if name in reserved else name for name in names))
