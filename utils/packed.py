"""Very many graphs in a few flat arrays, which DataLoader workers share.

A list will not do: reading a Python object writes its reference count, so each forked worker ends
up with a copy of them all. The functions here take lists too, and are quick on packed graphs.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple, Self, TypeVar, overload

import numpy as np

from graphscribe.utils.graph import Graph, Label, LabelNames, Traits
from graphscribe.utils.shared_array import Shared

Array = np.ndarray
Test = TypeVar("Test", bound=Callable[..., bool])

MOST_LISTED = 20_000  # Graphs. `compact` packs any more.
BLOCK = 10_000  # Graphs that are packed at a time
FIELDS = tuple(field.name for field in fields(Graph) if field.name != "names")


class Column(NamedTuple):
    """One field of those graphs that hold it in one type."""

    field: str
    kind: str  # numpy's letter for the type

    @property
    def coded(self) -> bool:
        return self.kind not in "biu"


class Layout(NamedTuple):
    """What a graph is made of. Most data sets have a single one."""

    columns: tuple[Column, ...]
    names: LabelNames


class Ragged(NamedTuple):
    """A column's values, graph after graph."""

    starts: Shared  # [graphs + 1]
    values: Shared
    table: Shared | None  # The labels that the values stand for, unless those are numbers

    def lengths(self) -> Array:
        return np.diff(self.starts.array).astype(np.int64)

    def decode(self, values: Array) -> Array:
        if self.table is not None:
            return self.table.array[values]
        return values.astype(bool if values.dtype == bool else np.int64)


class PackedGraphs(Sequence[Graph]):
    """Reads like a list that cannot change. Each access builds a Graph, so it compares by value."""

    def __init__(
        self, columns: dict[Column, Ragged], layouts: list[Layout], layout_of: Shared, rows: Shared
    ) -> None:
        self._columns, self._layouts, self._layout_of = columns, layouts, layout_of
        self._rows = rows  # Which of the stored graphs it shows

    @classmethod
    def of(cls, graphs: Iterable[Graph]) -> Self:
        packers, layouts = dict[Column, _Packer](), dict[Layout, int]()
        layout_of, graphs = list[int](), iter(graphs)
        while block := list(itertools.islice(graphs, BLOCK)):
            found = defaultdict[tuple[str, str], dict[int, Array]](dict)
            for graph in block:
                parts = _parts(graph)
                for key, values in parts.items():
                    found[key][len(layout_of)] = values
                layout: Any = tuple(parts), graph.names  # Equal to its Layout, and quicker to make
                layout_of.append(layouts.setdefault(layout, len(layouts)))
            for key, by_row in found.items():
                packers.setdefault(Column(*key), _Packer(Column(*key).coded)).add(by_row)
        return cls(
            {column: packer.finish(len(layout_of)) for column, packer in packers.items()},
            [Layout(tuple(Column(*key) for key in keys), names) for keys, names in layouts],
            Shared(_narrow(np.array(layout_of))),
            Shared(_narrow(np.arange(len(layout_of)))),
        )

    def __len__(self) -> int:
        return len(self._rows.array)

    @overload
    def __getitem__(self, index: int) -> Graph: ...
    @overload
    def __getitem__(self, index: slice) -> "PackedGraphs": ...
    def __getitem__(self, index: int | slice) -> "Graph | PackedGraphs":
        if isinstance(index, slice):
            return self.take(index)
        return self._graph(int(self._rows.array[index]))

    def __iter__(self) -> Iterator[Graph]:
        return map(self._graph, map(int, self._rows.array))

    def __contains__(self, graph: object) -> bool:
        if not isinstance(graph, Graph):
            return False
        return any(_same(graph, other) for other in self.take(self.sizes() == graph.num_nodes))

    def __add__(self, other: Iterable[Graph]) -> list[Graph]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Graph]) -> list[Graph]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | PackedGraphs):
            return NotImplemented
        return len(self) == len(other) and all(map(_same, self, other))

    def __repr__(self) -> str:
        return f"PackedGraphs({len(self)} graphs)"

    def take(self, which: Array | slice) -> "PackedGraphs":
        """By indices, mask or slice. No graph is copied."""
        rows = Shared(self._rows.array[which].copy())
        return PackedGraphs(self._columns, self._layouts, self._layout_of, rows)

    def sizes(self) -> Array:
        column = self._columns.get(Column("indptr", "i"))
        return column.lengths()[self._rows.array] - 1 if column else np.arange(0)

    def column(self, field: str) -> tuple[Array, Array]:
        """The graphs' values one after another, and how many each has. They must share a layout."""
        rows = self._rows.array.astype(np.int64)
        layout = self._layouts[self._layout_of.array[rows[0]]]
        ragged = next(self._columns[each] for each in layout.columns if each.field == field)
        starts, ends = (ragged.starts.array[at].astype(np.int64) for at in (rows, rows + 1))
        lengths = ends - starts
        places = np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)
        return ragged.decode(ragged.values.array[places]), lengths

    def one_of_each_layout(self) -> "PackedGraphs":
        return self.take(np.unique(self._layout_of.array[self._rows.array], return_index=True)[1])

    def labels(self, field: str) -> set[Label]:
        shown, found = np.zeros(len(self._layout_of.array), bool), set[Label]()
        shown[self._rows.array] = True
        for column, ragged in self._columns.items():
            if column.field == field:
                values = ragged.values.array[np.repeat(shown, ragged.lengths())]
                found.update(ragged.decode(np.unique(values)).tolist())
        return found

    def outlines(self) -> Array:
        """[graphs] numbers that are equal only for graphs of the same size and class."""
        classes, taken = np.zeros(len(self._layout_of.array), np.int64), 1
        for column, ragged in self._columns.items():
            if column.field == "label":
                distinct, codes = np.unique(ragged.values.array, return_inverse=True)
                classes[ragged.lengths() > 0] = codes + taken
                taken += len(distinct)
        return self.sizes() * taken + classes[self._rows.array]

    def _graph(self, row: int) -> Graph:
        columns, names = self._layouts[self._layout_of.array[row]]
        parts: dict[str, Any] = {}
        for column in columns:
            ragged = self._columns[column]
            first, last = ragged.starts.array[row : row + 2].tolist()
            parts[column.field] = ragged.decode(ragged.values.array[first:last])
        if "label" in parts:
            parts["label"] = parts["label"].item()
        return Graph(**parts, names=names)


class _Packer:
    """Gathers a column block by block, so that its values never all stand in a wide type."""

    def __init__(self, coded: bool) -> None:
        self.codes: dict[Label, int] | None = {} if coded else None
        self.rows, self.lengths, self.values = list[Array](), list[Array](), list[Array]()

    def add(self, by_row: dict[int, Array]) -> None:
        values = np.concatenate(list(by_row.values()))
        if (codes := self.codes) is not None:
            labels, places = np.unique(values, return_inverse=True)
            values = np.array([codes.setdefault(x, len(codes)) for x in labels.tolist()])[places]
        self.rows.append(np.fromiter(by_row, np.int64))
        self.lengths.append(np.fromiter(map(len, by_row.values()), np.int64))
        self.values.append(values if values.dtype == bool else _narrow(values))

    def finish(self, graphs: int) -> Ragged:
        lengths = np.zeros(graphs + 1, np.int64)
        lengths[np.concatenate(self.rows) + 1] = np.concatenate(self.lengths)
        table = None if self.codes is None else Shared(np.array(list(self.codes) or [""]))
        return Ragged(Shared(_narrow(lengths.cumsum())), Shared(np.concatenate(self.values)), table)


def _narrow(values: Array) -> Array:
    least, most = values.min(initial=0), values.max(initial=0)
    for dtype in (np.uint8, np.int16, np.int32):
        if np.iinfo(dtype).min <= least and most <= np.iinfo(dtype).max:
            return values.astype(dtype)
    return values.astype(np.int64)


def _parts(graph: Graph) -> dict[tuple[str, str], Array]:
    """Its arrays, by their columns."""
    parts: dict[tuple[str, str], Array] = {}
    for field in FIELDS:
        if (values := getattr(graph, field)) is not None:
            values = np.asarray([values] if field == "label" else values)
            parts[field, values.dtype.kind] = values
    return parts


def _same(a: Graph, b: object) -> bool:
    if not isinstance(b, Graph):
        return False
    return a.names == b.names and all(np.array_equal(getattr(a, f), getattr(b, f)) for f in FIELDS)


def compact(graphs: Sequence[Graph]) -> Sequence[Graph]:
    """Packed if they are very many, and otherwise a list."""
    if len(graphs) <= MOST_LISTED:
        return graphs if isinstance(graphs, list) else list(graphs)
    return graphs if isinstance(graphs, PackedGraphs) else PackedGraphs.of(graphs)


def take(graphs: Sequence[Graph], indices: Array) -> Sequence[Graph]:
    if isinstance(graphs, PackedGraphs):
        return compact(graphs.take(indices))
    return [graphs[i] for i in indices]


def at_most(count: int, graphs: Sequence[Graph], rng: np.random.Generator) -> Sequence[Graph]:
    """All of them, or so many at random, in their order."""
    if len(graphs) <= count:
        return graphs
    return take(graphs, np.sort(rng.choice(len(graphs), count, replace=False)))


def sizes_of(graphs: Sequence[Graph]) -> list[int]:
    if isinstance(graphs, PackedGraphs):
        return graphs.sizes().tolist()
    return [graph.num_nodes for graph in graphs]


def traits_of(graphs: Sequence[Graph], held_by: Callable[[Iterable], bool]) -> Traits:
    """Those that are `held_by` `any` or `all` of them."""
    if isinstance(graphs, PackedGraphs):
        graphs = graphs.one_of_each_layout()
    return Traits(*map(held_by, zip(*{graph.traits for graph in graphs}, strict=True)))


def labels_of(graphs: Sequence[Graph], field: str) -> set[Label]:
    """The values of their `node_labels`, `edge_labels` or `label`."""
    if isinstance(graphs, PackedGraphs):
        return graphs.labels(field)
    held = (getattr(graph, field) for graph in graphs)
    return {x for values in held if values is not None for x in np.ravel(values).tolist()}


def by_outline(test: Test) -> Test:
    """Marks a test that looks only at a graph's number of nodes and its class."""
    test.by_outline = True  # type: ignore[attr-defined]
    return test


def passing(test: Callable[[Graph], bool], graphs: Sequence[Graph]) -> Sequence[Graph]:
    """Of packed graphs, a test that goes `by_outline` sees only one for each outline."""
    if isinstance(graphs, PackedGraphs) and getattr(test, "by_outline", False):
        _, firsts, outlines = np.unique(graphs.outlines(), return_index=True, return_inverse=True)
        passed = np.fromiter(map(test, graphs.take(firsts)), bool)[outlines]
    else:
        passed = np.fromiter(map(test, graphs), bool)
    return graphs if passed.all() else take(graphs, np.flatnonzero(passed))
