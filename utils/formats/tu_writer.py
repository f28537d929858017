"""Writing TU folders."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.files import naming
from graphscribe.utils.formats.records import KINDS
from graphscribe.utils.formats.streams import opened
from graphscribe.utils.graph import Graph

_OURS = re.compile(r".+_((A|graph_indicator|(node|edge|graph)_labels)\.txt(\.gz)?|legend\.json)")


def check_folder(folder: Path) -> None:
    """Only a folder that this writer made may be replaced."""
    names = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    ours = all(map(_OURS.fullmatch, names)) and any(n.endswith("_legend.json") for n in names)
    if folder.is_file() or (names and not ours):
        raise InputError(f"{folder}: would be overwritten; a TU data set needs a folder of its own")


def write(folder: Path, graphs: Iterable[Graph]) -> None:
    """The legend holds what TU has no place for: direction, and the labels' names and texts."""
    zipped, folder = ".gz" * (folder.suffix.lower() == ".gz"), folder.resolve()
    name = folder.name.partition(".")[0] or "graphs"
    with _replacing_folder(folder) as draft:
        with (
            opened(draft / f"{name}_A.txt{zipped}") as edges,
            opened(draft / f"{name}_graph_indicator.txt{zipped}") as owners,
        ):
            legend, labels = _write_structure(edges, owners, graphs)
        for kind, parts in labels.items():
            values = np.concatenate(parts)
            if values.dtype.kind != "i" or np.abs(values).max(initial=0) >= 2**53:
                texts, values = np.unique(values.astype(str), return_inverse=True)
                legend[kind]["texts"] = texts.tolist()
            with opened(draft / f"{name}_{kind}_labels.txt{zipped}") as file:
                file.writelines(b"%d\n" % value for value in values.tolist())
        (draft / f"{name}_legend.json").write_text(json.dumps(legend, indent=1))


def _write_structure(
    edges: IO[bytes], owners: IO[bytes], graphs: Iterable[Graph]
) -> tuple[dict[str, Any], dict[str, list]]:
    legend: dict[str, Any] = {"directed": False}
    labels: dict[str, list] = {}
    first = 1
    for number, graph in enumerate(graphs, 1):
        halves = slice(None) if graph.arcs is None else graph.arcs
        pairs = np.stack([graph.tails, graph.indices], 1)[halves] + first
        edges.write(b"%d, %d\n" * len(pairs) % tuple(pairs.ravel().tolist()))
        owners.write(b"%d\n" % number * graph.num_nodes)
        first, legend["directed"] = first + graph.num_nodes, graph.directed
        held = (
            graph.node_labels,
            None if graph.edge_labels is None else graph.edge_labels[halves],
            None if graph.label is None else np.array([graph.label]),
        )
        for kind, name, values in zip(KINDS, graph.names, held, strict=True):
            if values is not None:
                legend[kind] = {"name": name}
                labels.setdefault(kind, []).append(values)
    return legend, labels


@contextmanager
def _replacing_folder(folder: Path) -> Iterator[Path]:
    draft, old = (folder.with_name(f".{folder.name}.{os.getpid()}.{end}") for end in ("new", "old"))
    try:
        with naming(folder):
            draft.mkdir(parents=True)
            yield draft
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
