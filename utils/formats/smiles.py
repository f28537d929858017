"""SMILES: a molecule on each line, or in a column of a table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.utils import molecules
from graphscribe.utils.formats.edge_table import CLASS
from graphscribe.utils.formats.header import TITLE_ROWS, named_ends
from graphscribe.utils.formats.labels import Unfit, as_labels, find_name
from graphscribe.utils.formats.limits import MAX_SMILES_LENGTH
from graphscribe.utils.formats.options import NO_LABEL, spelled
from graphscribe.utils.formats.records import File, Written, folded, listed, shown
from graphscribe.utils.formats.rows import Row, find_delimiter, split_rows
from graphscribe.utils.graph import Graph


def find_column(rows: Sequence[Row]) -> tuple[int, int] | None:
    """The row of the header, and the column of SMILES."""
    found = []
    for position, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        if named_ends(cells):
            return None
        if not cells[0].startswith("#"):
            keys = enumerate(map(folded, cells))
            found += [(len(key), -position, i) for i, key in keys if "smiles" in key]
    return (-min(found)[1], min(found)[2]) if found else None


def read(file: File) -> Iterator[Graph]:
    delimiter = find_delimiter(file.text)
    rows, names, column = split_rows(file.text, delimiter, file), list[str](), 0
    if found := find_column(rows):
        names, rows, column = rows[found[0]].cells, rows[found[0] + 1 :], found[1]
    rows = [row for row in rows if not row.cells[0].startswith("#") and row.cells != names]
    names = names or ["", *(f"column{i + 1}" for row in rows[:1] for i in range(1, len(row.cells)))]
    columns = {name: i for i, name in enumerate(names) if name and i != column}
    name, classes = _classes(rows, columns, file)
    file.findings.ignored["graph"].update((other, None) for other in columns if other != name)
    lost: Counter[str] = Counter()
    for i, (line, cells) in enumerate(rows):
        text = "".join(cells[column : column + 1])
        text = text if found else text.partition(" ")[0]  # A name may follow.
        try:
            if len(text) > MAX_SMILES_LENGTH:
                raise ValueError(f"longer than the limit of {MAX_SMILES_LENGTH:,} characters")
            graph = molecules.from_smiles(text)
            lost.update(molecules.losses(text))
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{file}, line {line}: {shown(text)}: {error}") from None
        if name:
            graph = replace(graph, label=classes[i], names=graph.names._replace(graph=name))
        yield graph
    for loss, count in lost.items():
        file.findings.note(f"# molecules lost their {loss}", count)


def _classes(rows: Sequence[Row], columns: dict[str, int], file: File) -> tuple[str | None, Any]:
    wanted = file.options.graph_label
    if wanted is None:
        wanted = next((name for name in columns if CLASS.fullmatch(folded(name))), NO_LABEL)
    if wanted == NO_LABEL:
        return None, None
    if (name := find_name(wanted, columns, "graph")) is None:
        hint = did_you_mean(wanted, columns)
        raise InputError(f"{file}: no column {wanted!r}{hint}; found {listed(columns) or 'none'}")
    try:
        return name, as_labels(["".join(row.cells[columns[name] :][:1]) for row in rows]).tolist()
    except Unfit as error:
        raise InputError(
            f"{file}, line {rows[error.position].line}: the molecule {error} {shown(name)}; each "
            f"needs a label, or add {spelled('graph_label', NO_LABEL)}"
        ) from None


def write(file: IO[bytes], graphs: Iterable[Graph], written: Written) -> None:
    invalid = 0
    for graph in graphs:
        if not molecules.is_molecular(replace(graph, names=molecules.MOLECULE)):
            raise InputError(
                f"{written.path}: SMILES needs nodes labelled with elements, and edges with "
                f"{', '.join(molecules.BONDS)}; write .jsonl"
            )
        if (text := molecules.to_smiles(graph)) is None:
            invalid += 1
        else:
            file.write(text.encode() + b"\n")
    if invalid:
        written.notes.append(f"left out {invalid} of {written.graphs} graphs: not valid molecules")
        written.graphs -= invalid
