"""Write graphs in the format that a file's name asks for."""

import gzip
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple, cast

from graphscribe.config.errors import InputError
from graphscribe.utils.files import replacing
from graphscribe.utils.formats import graph6, node_link
from graphscribe.utils.formats.options import SUFFIXES, format_by_name
from graphscribe.utils.graph import Graph, LabelNames, Traits

log = logging.getLogger(__name__)

EVERYTHING = Traits(True, True, True, True)


class Writer(NamedTuple):
    write: Callable[[IO[bytes], Iterable[Graph], list[str]], None]  # It may add to the notes.
    holds: Traits = EVERYTHING
    reserved: tuple[str, ...] = ()  # Names that it needs for the structure


WRITERS = {
    "graph6": Writer(graph6.write, Traits()),
    "jsonl": Writer(node_link.write, reserved=("id", "source", "target")),
}


def suffix_for(traits: Traits) -> str:
    """Of a format that holds all of these."""
    return ".jsonl" if any(traits) else ".g6"


def check_writable(path: Path, format: str | None = None) -> str:
    """The format, if `path` can be written in it. For use before the work, not after it."""
    name = format.lower() if format else format_by_name(path)
    if format and name not in WRITERS:
        raise InputError(f"{path}: cannot write format {format!r}; use {', '.join(WRITERS)}")
    if name not in WRITERS or path.is_dir():
        suffixes = " or ".join(SUFFIXES[name][0] for name in WRITERS)
        raise InputError(f"{path}: expected a file name ending in {suffixes}")
    return name


def write_graphs(path: Path, graphs: Iterable[Graph], format: str | None = None) -> list[str]:
    """Returns notes on what the format could not hold. A failure leaves `path` as it was."""
    name, notes = check_writable(path, format), list[str]()
    with _opened(path) as file:
        WRITERS[name].write(file, _fitted(graphs, name, path, notes), notes)
    for note in notes:
        log.warning("%s: %s", path, note)
    return notes


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
            yield cast(IO[bytes], zipped)


def _fitted(graphs: Iterable[Graph], name: str, path: Path, notes: list[str]) -> Iterator[Graph]:
    """With what the format holds, which must be the same for all, and under the first's names."""
    writer, lost, first = WRITERS[name], dict[str, None](), None
    for number, graph in enumerate(graphs, 1):
        if beyond := graph.traits.beyond(writer.holds):
            lost |= dict.fromkeys(beyond)
            graph = graph.keeping(writer.holds)
        if first is None:
            first, names = graph.traits, _free_names(graph.names, writer.reserved, notes)
        elif graph.traits != first:
            differing = ", ".join(graph.traits.beyond(first) + first.beyond(graph.traits))
            raise InputError(f"{path}: of graphs 1 and {number}, only one has {differing}")
        yield graph if graph.names == names else replace(graph, names=names)
    if lost:
        notes.append(f"{name} cannot hold {', '.join(lost)}; a .jsonl file can")


def _free_names(names: LabelNames, reserved: tuple[str, ...], notes: list[str]) -> LabelNames:
    for name in sorted({*names} & {*reserved}):
        notes.append(f"the format needs the name {name!r}, so those labels are called '{name}_'")
    return LabelNames(*(f"{name}_" if name in reserved else name for name in names))
