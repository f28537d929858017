"""What a user can say about how to read a file."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

NO_LABEL = "none"  # In place of an attribute's name: read no such labels.

SUFFIXES = {
    "graph6": (".g6", ".graph6"),
    "sparse6": (".s6", ".sparse6"),
    "tu": (".tu",),
    "edgelist": (".edges", ".edgelist"),
    "csv": (".csv", ".tsv"),
    "matrix": (),
    "graphml": (".graphml",),
    "gml": (".gml",),
    "gexf": (".gexf",),
    "pajek": (".net", ".paj"),
    "dot": (".dot", ".gv"),
    "mtx": (".mtx",),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "npy": (".npy",),
    "npz": (".npz",),
    "digress": (),
    "smiles": (".smi", ".smiles"),
    "pickle": (".p", ".pkl", ".pickle", ".gpickle"),
}
WRITABLE = ("graph6", "jsonl", "csv", "graphml", "npz", "smiles", "tu")


class ReadOptions(NamedTuple):
    """Each is also a key of the config's `dataset`. None leaves it to the file."""

    format: str | None = None
    node_label: str | None = None
    edge_label: str | None = None
    graph_label: str | None = None
    directed: bool | None = None

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "ReadOptions":
        return cls(*map(settings.get, cls._fields))


NO_OPTIONS = ReadOptions()


def spelled(key: str, value: str) -> str:
    """An option as a flag and as a config key, since a message cannot know which is in use."""
    if key == "directed":
        return f"--{'directed' if value == 'true' else 'undirected'} (dataset.directed={value})"
    value = shlex.quote(value)
    return f"--{key.replace('_', '-')} {value} (dataset.{key}={value})"


def suffix_of(path: Path) -> str:
    """In lower case, and before any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_by_name(path: Path) -> str | None:
    suffix = suffix_of(path)
    return next((name for name, suffixes in SUFFIXES.items() if suffix in suffixes), None)
