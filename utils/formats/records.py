"""What a reader is given, and what it gives back: graphs as their file has them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from graphscribe.config.errors import InputError
from graphscribe.config.text import as_text, read_bytes
from graphscribe.utils.formats.limits import MAX_FILE_BYTES, MAX_NESTING
from graphscribe.utils.formats.options import ReadOptions, spelled
from graphscribe.utils.graph import Graph

KINDS = ("node", "edge", "graph")
# A graph attribute of such a name says which attribute holds the labels.
MARKS = {kind: f"graphscribe_{kind}_label" for kind in KINDS}

_FENCED = re.compile(r"\A(\s*)```\w*(\n.*\n)```\s*\Z", re.DOTALL)  # As copied from Markdown
_PLAINER = {0: None, 0x200B: None, 0xFEFF: None, 0xA0: " ", 0x202F: " "} | {
    code + 0xFEE0: chr(code) for code in range(128) if chr(code).isalnum()
}


@dataclass
class Findings:
    """What reading has met besides the graphs."""

    formats: Counter[str] = field(default_factory=Counter)  # Files of each
    self_loops: int = 0
    repeats: int = 0
    ignored: dict[str, dict[str, None]] = field(default_factory=lambda: {k: {} for k in KINDS})
    others: Counter[str] = field(default_factory=Counter)  # Notes; # asks for their count
    alike: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, dict[str, str]] = field(default_factory=lambda: {k: {} for k in KINDS})

    def note(self, text: str, count: int = 1) -> None:
        if count:
            self.others[text] += count

    def compare(self, what: str, names: Iterable[str], seen: dict[str, str]) -> None:
        """Notes the first two that may be one name, typed twice."""
        for name in names:
            other = seen.setdefault(name.casefold().removesuffix("."), name)
            if other != name and what not in self.alike:
                self.alike[what] = f"the {what} {shown(other)} and {shown(name)} are kept apart"

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{text[2:]} ({count:,})" if text.startswith("# ") else text
            for text, count in self.others.items()
        ]
        notes += self.alike.values()
        if self.self_loops:
            notes.append(f"left out {self.self_loops:,} self-loop" + "s" * (self.self_loops > 1))
        if self.repeats:
            notes.append(f"merged {self.repeats:,} repeated edge" + "s" * (self.repeats > 1))
        for kind, names in self.ignored.items():
            if names:
                hint = spelled(f"{kind}_label", next(iter(names)) if len(names) == 1 else "NAME")
                notes.append(f"left out {kind} attributes: {listed(names)}; to use one, add {hint}")
        return notes


@dataclass
class File:
    path: Path
    options: ReadOptions
    findings: Findings
    format: str = ""  # A reader of tables may correct it.

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def data(self) -> bytes:
        return read_bytes(self.path, MAX_FILE_BYTES)

    @cached_property
    def text(self) -> str:
        text = as_text(self.data)
        return _FENCED.sub(r"\1\2", text) if text[:100].lstrip().startswith("```") else text


@dataclass
class Written:
    """What a writer has done so far."""

    path: Path
    graphs: int = 0
    notes: list[str] = field(default_factory=list)


class Record(NamedTuple):
    """A graph with its self-loops, repeats and all attributes. None is a missing value."""

    source: str  # Where it stands, for messages
    nodes: Sequence[Any]  # Their names
    edges: ArrayLike  # [edges, 2] positions in `nodes`
    directed: bool = False
    node_values: Mapping[str, Any] = {}  # A column for each attribute
    edge_values: Mapping[str, Any] = {}
    graph_values: Mapping[str, Any] = {}
    mirrored: bool = False  # The format lists an undirected edge from both its ends.
    by_node: bool = False  # It lists each node's neighbours in turn, in an order to be kept.


class Columns(Mapping[str, list]):
    """The attributes of some rows. Only a column that is asked for gets built."""

    def __init__(self, rows: Sequence[Mapping]) -> None:
        self.rows = rows
        self.names = {key: None for row in rows for key in row if isinstance(key, str)}

    def __getitem__(self, name: str) -> list:
        self.names[name]
        return [row.get(name) for row in self.rows]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


class Draft:
    """Collects a Record from named nodes and edges."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.nodes: dict[Hashable, Mapping] = {}
        self.edges: list[tuple[Hashable, Hashable, Mapping, bool]] = []

    def add_node(self, name: Hashable, values: Mapping) -> None:
        if name is None:
            raise InputError(f"{self.source}: node {len(self.nodes) + 1} has no id")
        if name in self.nodes:
            raise InputError(f"{self.source}: two nodes have the id {shown(name)}")
        self.nodes[name] = values

    def add_edge(self, tail: Hashable, head: Hashable, values: Mapping, directed: bool) -> None:
        self.edges.append((tail, head, values, directed))

    def record(self, file: File, directed: bool, values: Mapping[str, Any]) -> Record:
        """`directed` is for a graph with no edge."""
        edges, index = self.edges, {name: i for i, name in enumerate(self.nodes)}
        for number, (tail, head, *_) in enumerate(edges, 1):
            if tail not in index or head not in index:
                end = head if tail in index else tail
                cause = "lacks an end" if end is None else f"names an unlisted node, {shown(end)}"
                raise InputError(f"{self.source}: edge {number} {cause}")
        directed = any(edge[3] for edge in edges) if edges else directed
        edges = both_ways(edges, file) if directed else edges
        pairs = [(index[edge[0]], index[edge[1]]) for edge in edges]
        columns = Columns(list(self.nodes.values())), Columns([edge[2] for edge in edges])
        return Record(self.source, list(index), pairs, directed, *columns, values)


def both_ways(edges: list[tuple[Any, Any, Any, bool]], file: File) -> list:
    """Among arcs, an undirected edge runs both ways. Each is (tail, head, values, is an arc)."""
    if file.options.directed is False:
        return edges
    back = [(v, u, values, True) for u, v, values, is_arc in edges if not is_arc and u != v]
    file.findings.note("# undirected edges among arcs were read as two arcs", len(back))
    return edges + back


def marks(**names: str | None) -> dict[str, str]:
    return {MARKS[kind]: name for kind, name in names.items() if name is not None}


def description(graph: Graph) -> dict[str, Any]:
    """The graph attributes by which a written file describes itself."""
    held = graph.node_labels, graph.edge_labels, graph.label
    kinds = zip(KINDS, graph.names, held, strict=True)
    values: dict[str, Any] = {MARKS[k]: name for k, name, labels in kinds if labels is not None}
    if graph.label is not None:
        values[graph.names.graph] = (
            graph.label if isinstance(graph.label, str) else int(graph.label)
        )
    return values


@contextmanager
def parsing(source: object, what: str) -> Iterator[None]:
    """For a call into another library's parser, which may raise anything on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise too_deep(source) from None
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{source}: not valid {what}: {cause}") from None


def too_deep(source: object, limit: int = MAX_NESTING) -> InputError:
    return InputError(f"{source}: nested deeper than the limit of {limit} levels")


def plain(text: str) -> str:
    """Without what the eye cannot tell apart: invisible characters, and twins of plain ones."""
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode().translate(_PLAINER))


def shown(value: object) -> str:
    return repr(str(value)[:40])


def listed(names: Sequence[str] | Mapping[str, Any], most: int = 12) -> str:
    words = [name[:40] if name.isprintable() else shown(name) for name in list(names)[:most]]
    return ", ".join(words) + (f" and {len(names) - most} more" if len(names) > most else "")


def folded(name: str) -> str:
    """Names that differ only in case, spaces and punctuation become equal."""
    return re.sub(r"[\W_]+", "", name.casefold())
