"""TU folders: `NAME_A.txt` lists the edges, and `NAME_graph_indicator.txt` each node's graph."""

import contextlib
import io
import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.config.text import read_text
from graphscribe.utils.formats.attributes import build, log_notes
from graphscribe.utils.formats.limits import MAX_FILE_BYTES
from graphscribe.utils.formats.options import NO_LABEL, NO_OPTIONS, ReadOptions
from graphscribe.utils.formats.records import KINDS, File, Findings, Record, marks, parsing
from graphscribe.utils.graph import Graph

log = logging.getLogger(__name__)

_SEPARATORS = str.maketrans(',;"\u00a0', "    ")


def is_tu_folder(folder: Path) -> bool:
    return folder.is_dir() and bool(_files(folder, "A"))


def read_tu(
    folder: Path, drop_isolated_nodes: bool = False, options: ReadOptions = NO_OPTIONS
) -> list[Graph]:
    """All graphs of the folder, with labels and classes where it has them.

    A node whose only edge is a self-loop does not count as isolated, as in the original.
    """
    file = File(folder, options, Findings())
    graphs = build(read(file, drop_isolated_nodes), options, file.findings, str(folder))
    log_notes(file.findings, folder)
    return graphs


def read(file: File, drop_isolated_nodes: bool = False) -> Iterator[Record]:
    if not (folder := file.path).is_dir():
        raise InputError(f"{folder}: a TU data set is a folder; name that")
    legend = _legend(folder)
    edge_file, owner_file = _required(folder, "A"), _required(folder, "graph_indicator")
    edges, owners = _read_table(edge_file, 2) - 1, _read_table(owner_file, 1)[:, 0]
    if len(owners) and not len(edges) and not legend:
        raise InputError(f"{edge_file}: holds no edges")
    ids, owners = np.unique(owners, return_inverse=True)
    if (bad := np.flatnonzero(((edges < 0) | (edges >= len(owners))).any(1))).size:
        raise InputError(
            f"{edge_file}, line {_line_of(edge_file, bad[0])}: node ids must run from 1 to "
            f"{len(owners)}, the length of {owner_file.name}"
        )
    if (bad := np.flatnonzero(owners[edges[:, 0]] != owners[edges[:, 1]])).size:
        raise InputError(
            f"{edge_file}, line {_line_of(edge_file, bad[0])}: this edge joins two graphs "
            f"of {owner_file.name}"
        )
    counts = {"node": len(owners), "edge": len(edges), "graph": len(ids)}
    labels = {kind: _column(file, kind, count, legend) for kind, count in counts.items()}
    described = marks(**{kind: name for kind in KINDS for name in labels[kind]})
    for kind in KINDS:
        for path in _files(folder, f"{kind}_attributes"):
            file.findings.note(f"left out {path.name}, whose numbers are not categories")

    kept = np.unique(edges) if drop_isolated_nodes else np.arange(len(owners))
    position = np.zeros(len(owners), np.int64)
    members = _group(kept, owners[kept], len(ids))
    links = _group(np.arange(len(edges)), owners[edges[:, 0]], len(ids))
    for i, (nodes, rows) in enumerate(zip(members, links, strict=True)):
        position[nodes] = np.arange(len(nodes))
        yield Record(
            f"{folder}, graph {i + 1}",
            (nodes + 1).tolist(),
            position[edges[rows]],
            legend.get("directed") is True,
            {name: column[nodes] for name, column in labels["node"].items()},
            {name: column[rows] for name, column in labels["edge"].items()},
            {name: column[i] for name, column in labels["graph"].items()} | described,
            mirrored=True,
        )


def _legend(folder: Path) -> dict[str, Any]:
    """What our writer adds to the format: direction, and the names and texts of the labels."""
    for path in _files(folder, "legend"):
        with parsing(path, "JSON"):
            return dict(json.loads(read_text(path, MAX_FILE_BYTES)))
    return {}


def _column(file: File, kind: str, count: int, legend: dict[str, Any]) -> dict[str, np.ndarray]:
    if getattr(file.options, f"{kind}_label") == NO_LABEL:
        return {}
    if (labels := _labels(file.path, f"{kind}_labels", count)) is None:
        return {}
    with parsing(file, f"TU legend for its {kind} labels"):
        entry = legend.get(kind, {})
        if texts := entry.get("texts"):
            labels = np.array(list(map(str, texts)), object)[labels]
        return {str(entry.get("name", "label")): labels}


def _group(items: np.ndarray, keys: np.ndarray, count: int) -> list[np.ndarray]:
    ends = np.cumsum(np.bincount(keys, minlength=count))
    return np.split(items[np.argsort(keys, kind="stable")], ends)[:-1]


def _files(folder: Path, part: str) -> list[Path]:
    suffix = "json" if part == "legend" else "txt"
    pattern = re.compile(rf"[^.].*_{part}\.{suffix}(\.gz)?", re.IGNORECASE)
    found = sorted(path for path in folder.iterdir() if pattern.fullmatch(path.name))
    return [path for path in found if path.with_suffix("") not in found]  # Unpacked beside its .gz


def _required(folder: Path, part: str) -> Path:
    found = _files(folder, part)
    if len(found) != 1:
        names = ", ".join(path.name for path in found) or "none"
        raise InputError(f"{folder}: a TU folder needs one NAME_{part}.txt, found {names}")
    return found[0]


def _labels(folder: Path, part: str, count: int) -> np.ndarray | None:
    if not _files(folder, part):
        return None
    path = _required(folder, part)
    try:
        labels = _read_table(path, 1)[:, 0]
    except InputError as error:  # Some data sets have several labels per node.
        log.warning("%s; going on without these labels", error)
        return None
    if len(labels) == count:
        return labels
    message = f"{path}: expected {count} labels, found {len(labels)}"
    if part != "edge_labels":
        raise InputError(message)
    log.warning("%s; going on without these labels", message)
    return None


def _read_table(path: Path, columns: int) -> np.ndarray:
    text = read_text(path, MAX_FILE_BYTES).translate(_SEPARATORS)
    if not next(_rows(text), None):
        return np.zeros((0, columns), np.int64)
    with contextlib.suppress(ValueError):
        table = np.loadtxt(io.StringIO(text), ndmin=2)  # As floats: numpy writes 1 as 1.0e+00.
        if table.shape[1] == columns and _whole(table):
            return table.astype(np.int64)
    expected = "two node ids" if columns == 2 else "one whole number"
    for number, cells in _rows(text):
        with contextlib.suppress(ValueError):
            if len(cells) == columns and all(c.isascii() and _whole(float(c)) for c in cells):
                continue
        found = " ".join(cells)[:40]
        raise InputError(f"{path}, line {number}: expected {expected}, found {found!r}")
    raise InputError(f"{path}: expected {expected} on each line")


def _whole(values: np.ndarray | float) -> bool:
    return bool(np.all((np.abs(values) < 2**53) & (values == np.floor(values))))


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and cells of each line that holds something."""
    for number, line in enumerate(io.StringIO(text), 1):
        if cells := line.partition("#")[0].split():
            yield number, cells


def _line_of(path: Path, row: int) -> int:
    rows = _rows(read_text(path, MAX_FILE_BYTES).translate(_SEPARATORS))
    return next(number for i, (number, _) in enumerate(rows) if i == row)
