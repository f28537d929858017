"""Which row of an edge table is its header, and which columns hold an edge's ends."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.options import spelled
from graphscribe.utils.formats.records import File, folded, shown
from graphscribe.utils.formats.rows import COMMENT, NUMBER, Row

TITLE_ROWS = 30  # At most so many stand above a header.
SOURCE = "source|src|from|origin"
TARGET = "target|tgt|trg|dst|destination|dest|to"
GRAPH_ID = re.compile(r"(graph|network)(id|idx|index|name|no|number)?|gid")

_ID = re.compile(r"-?[0-9]+(\.0+|\.[0-9]+e\+[0-9]+)?", re.IGNORECASE)
_ENDS = [
    re.compile(rf"(node|id)?({words})(node|vertex)?(id|idx|index|name)?")
    for words in (SOURCE, TARGET)
]
_PAIR = re.compile(
    rf"(.+)[1a] \1[2b]|(?:{SOURCE})(.+) (?:{TARGET})\2|u v|i j|head tail|start end|parent child"
)


class Header(NamedTuple):
    position: int  # Among the rows
    source: int  # Columns
    target: int


def find_header(rows: Sequence[Row], file: File, spaced: bool, trusted: bool) -> Header | None:
    """`trusted`: the user has called it an edge list, so names in its first row are nodes."""
    for position, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        if not (ends := named_ends(cells)):
            continue
        below = rows[position + 1 :]
        is_sentence = spaced and below and len(cells) > len(below[0].cells)
        if not (is_sentence or (position and _recurs(cells, ends, below))):
            return Header(position, *ends)
    places = [i for i, row in enumerate(rows[:TITLE_ROWS]) if not row.cells[0].startswith(COMMENT)]
    numbered = next((i for i in places if is_numbered(rows[i].cells)), None)
    if numbered is not None:
        above = [i for i in places if i < numbered][-1:]
        return next((_above_numbers(rows, i, spaced) for i in above), None)
    first = next((i for i in places if sum(map(bool, rows[i].cells)) > 1), None)
    return None if first is None else _above_names(rows, first, file, trusted)


def is_numbered(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(map(_ID.fullmatch, cells[:2]))


def named_ends(cells: Sequence[str]) -> tuple[int, int] | None:
    names = list(map(folded, cells))
    sources, targets = (
        sorted((len(name), i) for i, name in enumerate(names) if end.fullmatch(name))
        for end in _ENDS
    )
    return (sources[0][1], targets[0][1]) if sources and targets else None


def paired_ends(cells: Sequence[str]) -> tuple[int, int] | None:
    """As in protein1, protein2."""
    names = [folded(cell)[:40] for cell in cells[:20]]
    pairs = combinations(range(len(names)), 2)
    return next(((a, b) for a, b in pairs if _PAIR.fullmatch(f"{names[a]} {names[b]}")), None)


def _likely_ends(cells: Sequence[str]) -> tuple[int, int] | None:
    names = list(map(folded, cells))
    free = [i for i, n in enumerate(names) if n not in ("", "id") and not GRAPH_ID.fullmatch(n)]
    return paired_ends(cells) or ((free[0], free[1]) if len(free) > 1 else None)


def _above_numbers(rows: Sequence[Row], position: int, spaced: bool) -> Header | None:
    cells, width = rows[position].cells, len(rows[position + 1].cells)
    if any(map(NUMBER.fullmatch, cells)) or (spaced and len(cells) != width):
        return None
    ends = _likely_ends(cells)
    if not ends or _recurs(cells, ends, rows[position + 1 :]):
        return None
    return Header(position, *ends)


def _above_names(rows: Sequence[Row], position: int, file: File, trusted: bool) -> Header | None:
    (line, cells), below = rows[position], rows[position + 1 :]
    ends = _likely_ends(cells)
    if not ends or _recurs(cells, ends, below) or any(NUMBER.fullmatch(c) for c in cells):
        return None
    if trusted and not re.fullmatch(r"node[1a]node[2b]", folded("".join(cells[:2]))):
        return None
    stem = cells[ends[0]][:-1]  # n1, n2 above n3, n4 are nodes.
    alike = stem and any(cell.startswith(stem) for row in below[:50] for cell in row.cells[:2])
    if file.options.format == "csv" or (paired_ends(cells) and not alike):
        return Header(position, *ends)
    if trusted or alike:
        return None
    raise InputError(
        f"{file}, line {line}: {shown(', '.join(cells))} may be a header or an edge. For a header "
        f"add {spelled('format', 'csv')}, and for an edge {spelled('format', 'edgelist')}"
    )


def _recurs(cells: Sequence[str], ends: tuple[int, int], below: Sequence[Row]) -> bool:
    """Whether these would-be headings are the names of nodes further down."""
    names = {cells[end] for end in ends}
    others = (row.cells for row in below if row.cells != cells)
    return any(row[end] in names for row in others for end in ends if end < len(row))
