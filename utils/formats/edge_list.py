"""Edge lists and CSV files: which of their rows are edges, and what their columns are called."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from graphscribe.config.errors import InputError
from graphscribe.utils.formats import matrices, options, smiles
from graphscribe.utils.formats.attributes import build, log_notes
from graphscribe.utils.formats.edge_table import Table, no_edge, records
from graphscribe.utils.formats.header import (
    TITLE_ROWS,
    Header,
    find_header,
    is_numbered,
    named_ends,
)
from graphscribe.utils.formats.options import NO_OPTIONS, spelled, suffix_of
from graphscribe.utils.formats.records import File, Findings, Record, shown
from graphscribe.utils.formats.rows import COMMENT, NUMBER, Row, find_delimiter, split_rows
from graphscribe.utils.graph import Graph

SUFFIXES = options.SUFFIXES["edgelist"]
_WHOLE = re.compile(r"-?\d+")
_WORDS = re.compile(r"(?=.* [^\W\d_])[^#{]+")
_DIRECTED = re.compile(r"^(# *directed graph|% *asym)\b", re.IGNORECASE | re.MULTILINE)
_COMMENTED_HEADER = re.compile(r"^[#%] *(?=(graph\w*\W+)?source\W+target\b)", re.I | re.MULTILINE)


def read_edge_list(path: Path) -> Graph:
    """Nodes are numbered as they first appear."""
    file = File(path, NO_OPTIONS, Findings())
    graphs = build(_read(file, bare=True, trusted=True), NO_OPTIONS, file.findings, str(path))
    if len(graphs) > 1:
        raise InputError(f"{path}: holds {len(graphs)} graphs; read_graphs reads them all")
    log_notes(file.findings, path)
    return graphs[0]


def read(file: File) -> Iterable[Record | Graph]:
    trusted = file.options.format == "edgelist" or suffix_of(file.path) in SUFFIXES
    return _read(file, bare=True, trusted=trusted)


def read_csv(file: File) -> Iterable[Record | Graph]:
    return _read(file, bare=False, trusted=False)


def _read(file: File, bare: bool, trusted: bool) -> Iterable[Record | Graph]:
    text = file.text if trusted else _COMMENTED_HEADER.sub("", file.text, count=1)
    delimiter = find_delimiter(text)
    gaps = not trusted and delimiter in (",", ";") and f"{delimiter}{delimiter}" in text
    if (
        bare
        and delimiter
        and not (gaps or _needs_delimiter(text, delimiter, suffix_of(file.path) in SUFFIXES))
    ):
        delimiter = None
    rows = split_rows(text, delimiter, file)
    if not trusted and smiles.find_column(rows):
        file.format = "smiles"
        return smiles.read(file)
    if not (trusted or file.options.format) and (matrix := matrices.recognise(rows, file)):
        file.format = "matrix"
        return [matrix]
    if header := find_header(rows, file, delimiter is None, trusted):
        table = _headed(rows, header, file)
    else:
        table = _headless(rows, file, trusted, delimiter is None)
    if not table.rows:
        raise InputError(f"{file}: holds no edges")
    directed = bool(_DIRECTED.search(text[:4096]))
    if directed and suffix_of(file.path) in SUFFIXES:
        directed = False
        if file.options.directed is None:
            file.findings.note(f"a comment says it is directed: add {spelled('directed', 'true')}")
    return records(table, file, directed, ascending=not bare)


def _needs_delimiter(text: str, delimiter: str, strict: bool) -> bool:
    """Whether a header or names with spaces call for it. `1 2 0,5` and `a b {1, 2}` do not."""
    lines = [line for line in text[: 1 << 16].split("\n") if not line.lstrip().startswith(COMMENT)]
    rows = [[cell.strip() for cell in line.split(delimiter)] for line in lines if delimiter in line]
    if any(map(named_ends, rows[:TITLE_ROWS])):
        return True
    firsts, seconds = {row[0] for row in rows}, {row[1] for row in rows}
    if any(" " in name for name in firsts & seconds):
        return True
    if all(NUMBER.match(cell) or "{" in first for first, cell, *_ in rows):
        return False
    spaced = [[bool(_WORDS.fullmatch(name)) for name in column] for column in (firsts, seconds)]
    if strict:  # Every line of `a,b note` has the space, but few lists of names do.
        return all(map(any, spaced)) or any(any(column) and not all(column) for column in spaced)
    return any(map(any, spaced))


def _headed(rows: Sequence[Row], header: Header, file: File) -> Table:
    line, names = rows[header.position]
    _note_titles(rows[: header.position], file)
    ends = names[header.source], names[header.target]
    if tuple(map(str.lower, ends)) != ("source", "target"):
        file.findings.note(f"took the columns {shown(ends[0])} and {shown(ends[1])} for the ends")
    kept = []
    for row in rows[header.position + 1 :]:
        first, narrow = row.cells[0], sum(map(bool, row.cells)) < 2
        # Below a header, #name may well be a node.
        if row.cells == names or (first.startswith(COMMENT) and (narrow or not first[1:2].strip())):
            continue
        if any(row.cells[len(names) :]):
            raise InputError(
                f"{file}, line {row.line}: {len(row.cells)} cells, but the header on line {line} "
                f"has {len(names)}; put quotes around a cell that holds a separator"
            )
        if len(row.cells) <= max(header.source, header.target):
            raise no_edge(row, file)
        kept.append(row)
    return Table(names, kept, header.source, header.target)


def _headless(rows: Sequence[Row], file: File, trusted: bool, spaced: bool) -> Table:
    hidden = sum(bool(re.match(r"#\w", row.cells[0])) and len(row.cells) == 2 for row in rows)
    file.findings.note("# lines that start with # were taken for comments", hidden)
    rows = [row for row in rows if not row.cells[0].startswith(COMMENT)]
    numbered = any(is_numbered(row.cells) for row in rows[:TITLE_ROWS])

    def is_title(cells: list[str]) -> bool:
        is_text = not any(map(NUMBER.fullmatch, cells[:2]))
        return is_text and (numbered or sum(map(bool, cells)) < 2)

    first = next((i for i, row in enumerate(rows[:TITLE_ROWS]) if not is_title(row.cells)), 0)
    if numbered and not all(is_numbered(row.cells) for row in rows[first:]):
        first = 0  # Words further down suggest that those at the top are nodes too.
    _note_titles(rows[:first], file)
    rows = rows[first:]
    for row in rows:
        if len(row.cells) < 2 or not all(row.cells[:2]):
            raise no_edge(row, file)
        if row.cells[2:] == ["{}"]:  # networkx's empty attributes
            row.cells.pop()
    whole = [bool(_WHOLE.fullmatch(cells[0]) and _WHOLE.fullmatch(cells[1])) for _, cells in rows]
    if any(whole) and not all(whole):
        line, cells = rows[whole.index(False)]
        raise InputError(
            f"{file}, line {line}: {shown(' '.join(cells[:2]))} stands among numbered nodes; if "
            "it is no edge, start it with #, and if it is, add a header: source, target"
        )
    widths = {len(row.cells) for row in rows}
    if not trusted and rows:
        wordy = not any(whole) and any(c[2:] and c[2][:1].isalpha() for _, c in rows)
        _refuse_doubt(rows, file, ragged=spaced and wordy and len(widths) > 1)
    width = min(max(widths, default=2), 100)
    return Table(["source", "target", *(f"column{i + 1}" for i in range(2, width))], rows, 0, 1)


def _refuse_doubt(rows: Sequence[Row], file: File, ragged: bool) -> None:
    remedy = f"or to read the first two as an edge, add {spelled('format', 'edgelist')}"
    if ragged:
        line = next(row.line for row in rows if len(row.cells) != len(rows[0].cells))
        raise InputError(
            f"{file}, line {line}: another number of words than on line {rows[0].line}; put quotes "
            f"around names with spaces, {remedy}"
        )
    if not all(len(cells) > 2 and cells[0].isdecimal() for _, cells in rows):
        return
    ids, seconds, thirds = ([row.cells[i] for row in rows] for i in range(3))
    grouped = len(set(ids)) == 1 + sum(a != b for a, b in pairwise(ids))
    repeats = len({*zip(ids, seconds, strict=True)}) < len(rows) or len(set(ids)) == 1
    if grouped and repeats and {*seconds} & {*thirds}:
        raise InputError(
            f"{file}: the first column may hold nodes or number the graphs; add a header such as "
            f"graph, source, target; {remedy}"
        )


def _note_titles(rows: Sequence[Row], file: File) -> None:
    titles = sum(not row.cells[0].startswith(COMMENT) for row in rows)
    file.findings.note("# lines above the table were passed over", titles)
