"""Edge lists: one graph, as two node names a line."""

import logging
import re
from pathlib import Path

from graphscribe.config.errors import InputError
from graphscribe.config.text import read_text
from graphscribe.utils.formats.limits import MAX_FILE_BYTES
from graphscribe.utils.graph import Graph

log = logging.getLogger(__name__)

SUFFIXES = (".edges", ".edgelist")
_SEPARATORS = re.compile(r'[\s,;"]+')
_HEADING = re.compile(r"(source|src) (target|dst)|from to|node_?[1a] node_?[2b]", re.IGNORECASE)


def read_edge_list(path: Path) -> Graph:
    """Nodes are numbered as they first appear. They are all integers, or all other names."""
    pairs, lines, extra = [], [], 0
    for number, line in enumerate(read_text(path, MAX_FILE_BYTES).splitlines(), 1):
        names = [name for name in _SEPARATORS.split(line) if name]
        if not names or names[0].startswith(("#", "%")):
            continue
        if len(names) < 2:
            raise InputError(f"{path}, line {number}: expected two node names, found {line[:40]!r}")
        pairs.append(names[:2])
        lines.append(number)
        extra += len(names) > 2
    if not pairs:
        raise InputError(f"{path}: holds no edges")
    numeric = [all(re.fullmatch(r"-?\d+", name) for name in pair) for pair in pairs]
    if any(numeric) and not all(numeric):  # A header or a title would become an edge.
        odd = numeric.index(False)
        raise InputError(
            f"{path}, line {lines[odd]}: {' '.join(pairs[odd])[:40]!r} stands among numbered "
            "nodes; if it is a heading, start it with #"
        )
    if _HEADING.fullmatch(" ".join(pairs[0])):
        raise InputError(
            f"{path}, line {lines[0]}: {' '.join(pairs[0])!r} looks like a heading; start it with #"
        )
    index: dict[str, int] = {}
    edges = [[index.setdefault(name, len(index)) for name in pair] for pair in pairs]
    if loops := sum(u == v for u, v in edges):
        log.info("%s: left out %d self-loops", path, loops)
    if extra:
        log.info("%s: left out what follows the two names on %d lines", path, extra)
    return Graph.from_edges(len(index), edges)
