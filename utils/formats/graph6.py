"""graph6: a graph per line, as its size and the bits of its upper triangle, six to a character.

networkx visits every pair of nodes in Python, which takes seconds for one large mesh.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.config.text import read_text
from graphscribe.utils.files import replacing
from graphscribe.utils.formats.limits import MAX_FILE_BYTES
from graphscribe.utils.graph import Graph

_OFFSET = 63
_OTHER_FORMATS = {":": "sparse6", ";": "sparse6", "&": "digraph6"}


def read_graph6(path: Path) -> list[Graph]:
    graphs = []
    for number, line in enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1):
        line = line.lstrip("\ufeff").strip().removeprefix(">>graph6<<")
        if line and not line.startswith("#"):
            try:
                graphs.append(decode(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return graphs


def write_graph6(path: Path, graphs: Iterable[Graph]) -> None:
    with replacing(path) as file:
        for graph in graphs:
            file.write(encode(graph) + b"\n")


def decode(line: str) -> Graph:
    if line[0] in _OTHER_FORMATS:
        raise ValueError(f"this is {_OTHER_FORMATS[line[0]]}, not graph6")
    if stray := re.search(r"[^?-~]", line):
        raise ValueError(f"not graph6: found {stray[0]!r} in column {stray.start() + 1}")
    digits = np.frombuffer(line.encode(), np.uint8) - _OFFSET
    first, last = (2, 8) if line[:2] == "~~" else (1, 4) if line[0] == "~" else (0, 1)
    n = 0
    for digit in digits[first:last].tolist():
        n = n * 64 + digit
    pairs = n * (n - 1) // 2
    if len(line) != (expected := last + (pairs + 5) // 6):
        raise ValueError(f"graph6 for {n} nodes has {expected} characters, found {len(line)}")
    used = np.flatnonzero(digits[last:])
    which, bit = np.nonzero(np.unpackbits(digits[last:][used, None], axis=1)[:, 2:])
    positions = used[which] * 6 + bit
    if len(positions) and positions[-1] >= pairs:
        raise ValueError(f"not graph6: the last character has bits that {n} nodes do not use")
    starts = np.arange(n) * (np.arange(n) - 1) // 2
    later = np.searchsorted(starts, positions, side="right") - 1
    return Graph.from_edges(n, np.stack([positions - starts[later], later], 1))


def encode(graph: Graph) -> bytes:
    n = graph.num_nodes
    marks, width = (0, 1) if n < 63 else (1, 3) if n < 63 * 64**2 else (2, 6)
    size = [63] * marks + [n >> 6 * place & 63 for place in reversed(range(width))]
    earlier, later = graph.edges.T
    positions = later * (later - 1) // 2 + earlier
    digits = np.zeros((n * (n - 1) // 2 + 5) // 6, np.uint8)
    np.bitwise_or.at(digits, positions // 6, (32 >> positions % 6).astype(np.uint8))
    return bytes(digit + _OFFSET for digit in size) + (digits + _OFFSET).tobytes()
