"""Adjacency matrices as text: plain, in Matrix Market files, and as DiGress writes its samples."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.header import named_ends, paired_ends
from graphscribe.utils.formats.limits import check_nodes
from graphscribe.utils.formats.options import spelled
from graphscribe.utils.formats.records import File, Record, marks, parsing, shown
from graphscribe.utils.formats.rows import COMMENT, NUMBER, Row, find_delimiter, split_rows

_TRUTH = {"true": "1", "false": "0", "": "0"}
_BIT = re.compile(r"([01]([.,]0*)?(e\+0+)?|true|false)?", re.IGNORECASE)
_BANNER = re.compile(r"%+ *matrixmarket\s+matrix\s+(\w+)\s+(\w+)\s+([\w-]+)", re.IGNORECASE)


def matrix_record(matrix: Any, source: str) -> Record:
    """A dense or sparse matrix. It is directed unless it is symmetric."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        found = f"{matrix.dtype.name} of shape {matrix.shape}"
        raise InputError(f"{source}: expected a square matrix of real numbers, found {found}")
    count = check_nodes(matrix.shape[0], source)
    if sparse.issparse(matrix):
        kept = matrix.data != 0
        edges, values = np.stack([matrix.row, matrix.col], 1)[kept], matrix.data[kept]
    else:
        edges, values = np.argwhere(matrix), matrix[matrix != 0]
    if not np.isfinite(values).all():
        raise InputError(f"{source}: the matrix holds entries that are not finite")
    if (np.abs(values) < 2**31).all() and (values == (whole := values.astype(np.int64))).all():
        values = whole
    edges = edges.astype(np.int64)
    forward, backward = (np.lexsort((values, edges[:, i], edges[:, 1 - i])) for i in (1, 0))
    symmetric = np.array_equal(edges[forward], edges[backward, ::-1]) and np.array_equal(
        values[forward], values[backward]
    )
    weights = {} if (values == 1).all() else {"weight": values}
    return Record(source, range(count), edges, not symmetric, {}, weights, mirrored=True)


def read_text_matrix(file: File) -> list[Record]:
    rows = _body(split_rows(file.text, find_delimiter(file.text), file), file)[0]
    return [matrix_record(_numbers(rows, len(rows), file), str(file))]


def recognise(rows: Sequence[Row], file: File) -> Record | None:
    """The matrix that a table is, or None if it is a list of edges."""
    if not rows or len(rows[-1].cells) < 3 or len(rows) > 100 * len(rows[-1].cells):
        return None
    body, named = _body(rows, None)
    first = next(filter(_is_wide, rows), rows[0])
    if not named and (named_ends(first.cells) or paired_ends(first.cells)):
        return None
    # As a list of edges, such a table would have only the nodes 0 and 1.
    binary = len(body) > 2 and all(_BIT.fullmatch(c) for row in body for c in row.cells[:2])
    square = body and body[0].line == first.line and all(_is_row(row, len(body)) for row in body)
    if not (named or binary or square):
        return None
    try:
        matrix = _numbers(_body(rows, file)[0], len(body), file)
    except InputError as error:
        raise InputError(f"{error}; for a list of edges, add {spelled('format', 'csv')}") from None
    if named or binary or (len(body) > 4 and not matrix.diagonal().any()):
        return matrix_record(matrix, str(file))
    raise InputError(
        f"{file}: {len(body)} rows of {len(body)} numbers may be a matrix or a list of edges; add "
        f"{spelled('format', 'matrix')} or {spelled('format', 'edgelist')}"
    )


def _body(rows: Sequence[Row], file: File | None) -> tuple[Sequence[Row], bool]:
    """Without titles and the nodes' names; and whether those head both rows and columns."""
    rows = [row for row in rows if not row.cells[0].startswith(COMMENT)]
    first = next((i for i, row in enumerate(rows) if _is_wide(row)), 0)
    if file:
        file.findings.note("# lines above the table were passed over", first)
    if len(rows := rows[first:]) < 2:
        return rows, False
    width = max(i + 1 for row in rows for i, cell in enumerate(row.cells) if cell)
    rows = [Row(line, cells[:width]) for line, cells in rows]  # A separator may end each line.
    top, names = list(map(str.lower, rows[0].cells)), [row.cells[0].lower() for row in rows[1:]]
    corner = [] if NUMBER.fullmatch(top[0]) else top[:1]
    if len({row.cells[0] for row in rows[1:]}) == len(names) > 2 and top in (names, corner + names):
        return [Row(line, cells[1:]) for line, cells in rows[1:]], True
    counts = top in ([str(i + start) for i in range(len(names))] for start in (0, 1))
    words = not any(NUMBER.fullmatch(cell) or cell in _TRUTH for cell in top if cell)
    return (rows[1:] if counts or words else rows), False


def _is_row(row: Row, width: int) -> bool:
    return len(row.cells) == width > 2 and all(NUMBER.fullmatch(cell or "0") for cell in row.cells)


def _is_wide(row: Row) -> bool:
    return sum(map(bool, row.cells)) > 1 and not row.cells[0].startswith(COMMENT)


def _numbers(rows: Sequence[Row], width: int, file: File) -> np.ndarray:
    values = []
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{file}, line {line}: expected a matrix row of {width} numbers, found {len(cells)}"
            )
        texts = [_TRUTH.get(cell.lower(), cell.replace(",", ".")) for cell in cells[:width]]
        if odd := [text for text in dict.fromkeys(texts) if not NUMBER.fullmatch(text)]:
            raise InputError(f"{file}, line {line}: expected a number, found {shown(odd[0])}")
        values.append(np.array(texts, float))
    return np.reshape(values, (len(rows), width))


def read_matrix_market(file: File) -> list[Record]:
    if not (banner := _BANNER.search(file.text)):
        raise InputError(f"{file}: expected a first line that starts with %%MatrixMarket matrix")
    layout, field, symmetry = map(str.lower, banner.groups())
    field = field.replace("integer", "real")  # Else an entry of 0.5 could be cut to no edge.
    # scipy's compiled parser stops without a word at a stray character, and crashes on some.
    lines = ["%"] * (first := file.text.count("\n", 0, banner.start()))
    for number, line in enumerate(file.text[banner.start() :].split("\n")[1:], first + 2):
        cells = [] if line.lstrip().startswith(COMMENT) else line.split()
        if not all(map(NUMBER.fullmatch, cells)):
            raise InputError(f"{file}, line {number}: expected numbers, found {shown(line)}")
        lines.append(" ".join(cells))
    text = f"%%MatrixMarket matrix {layout} {field} {symmetry}\n" + "\n".join(lines) + "\n"
    with parsing(file, "Matrix Market"):
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(text.encode()))
        check_nodes(max(rows, columns), file)
        if rows != columns or not rows:
            raise InputError(f"{file}: expected a square matrix, found {rows} x {columns}")
        if not 0 <= entries <= len(text):
            raise InputError(f"{file}: claims {entries:,} entries, but is too short for them")
        matrix = scipy.io.mmread(io.BytesIO(text.encode()))
    return [matrix_record(matrix, str(file))._replace(directed=symmetry == "general")]


def read_digress(file: File) -> Iterator[Record]:
    """N=size, X: and a row of node types, E: and a matrix of edge types, in which 0 is no edge."""
    rows = [row for row in split_rows(file.text, None, file) if not row.cells[0].startswith("#")]
    found, at = [], 0
    while at < len(rows):
        heads = ["".join(row.cells).upper() for row in rows[at : at + 4]]
        size = re.fullmatch(r"N=([0-9]{1,18})", heads[0])
        if not size or heads[1::2] != ["X:", "E:"]:
            raise InputError(f"{file}, line {rows[at].line}: expected N=, X:, a row, and E:")
        source = f"{file}, line {rows[at].line}"
        count = check_nodes(int(size[1]), source)
        types, matrix = rows[at + 2 : at + 3], rows[at + 4 : (at := at + 4 + count)]
        if len(matrix) < count:
            raise InputError(f"{source}: expected {count} rows of edge types, found {len(matrix)}")
        found.append((source, _numbers(types, count, file)[0], _numbers(matrix, count, file)))
    node_types = any(types.any() for _, types, _ in found)
    edge_types = any((matrix > 1).any() for *_, matrix in found)
    for source, kinds, square in found:
        record = matrix_record(square, source)
        nodes = {"label": [f"{kind:.15g}" for kind in kinds]} if node_types else {}
        edges = {"label": [f"{kind:.15g}" for kind in square[square != 0]]} if edge_types else {}
        own = marks(node=next(iter(nodes), None), edge=next(iter(edges), None))
        yield record._replace(node_values=nodes, edge_values=edges, graph_values=own)
