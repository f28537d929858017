"""Text cut into rows of cells, and cells that a spreadsheet will not run."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.records import plain

NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
COMMENT = ("#", "%")

_DELIMITERS = "\t;|,"  # In a tie the comma loses, for it may be a decimal comma.
_SAMPLE = 1 << 16  # characters
_WORD = re.compile(r'[^\s,;"]+')
_QUOTED_OR_WORD = re.compile(r'"([^"]*)"|([^\s,;"]+)')
_FORMULA = re.compile(r"'*(?!-[0-9]+\Z)[-=+@]")
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!")
_END = "\uffff"


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_delimiter(text: str) -> str | None:
    """The one that cuts most lines into equally many cells. None: spaces part them."""
    sample = re.sub(r'"[^"]*"', "x", text[:_SAMPLE])
    lines = [line for line in sample.split("\n") if line.strip() and line[0] not in COMMENT][:200]

    def votes(delimiter: str) -> int:
        widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(widths.values(), default=0)

    best = max(_DELIMITERS, key=votes)
    holding = sum(best in line for line in lines)
    return (
        best if holding > sum(best not in line and " " in line.strip() for line in lines) else None
    )


def split_rows(text: str, delimiter: str | None, source: object) -> list[Row]:
    """Those that hold something."""
    text = plain(text)
    rows = _spaced(text) if delimiter is None else _delimited(text, delimiter, source)
    return [row for row in rows if any(row.cells)]


def _spaced(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.splitlines(), 1):
        cells = []
        if '"' in line:
            cells = [quoted.strip() or word for quoted, word in _QUOTED_OR_WORD.findall(line)]
        yield Row(number, cells if len(cells) > 1 else _WORD.findall(line))


def _delimited(text: str, delimiter: str, source: object) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            if cells and cells[0] in _ERRORS:  # It would pass for a comment.
                raise InputError(f"{source}, line {line}: {cells[0]} is a spreadsheet's error")
            yield Row(line, [unguarded(cell.strip()) for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}; is a quote left open?") from None
    raise InputError(f"{source}, line {line}: a quote is never closed")


def guarded(text: str) -> str:
    """An apostrophe before what would be a formula, and before what would lose one on reading."""
    return f"'{text}" if _FORMULA.match(text.lstrip()) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
