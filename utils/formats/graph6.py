"""graph6: a graph per line, as its size and the bits of its upper triangle, six to a character.

networkx visits every pair of nodes in Python, which takes seconds for one large mesh.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import IO

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.config.text import read_text
from graphscribe.utils.files import replacing
from graphscribe.utils.formats.limits import MAX_FILE_BYTES, check_nodes
from graphscribe.utils.formats.records import File, Record, Written
from graphscribe.utils.graph import Graph

_OFFSET = 63
_BATCH = 8192
_OTHER_FORMATS = {":": "sparse6", ";": "sparse6", "&": "digraph6"}


def read_graph6(path: Path) -> list[Graph]:
    return list(_decoded(_lines(read_text(path, MAX_FILE_BYTES)), path))


def read(file: File) -> Iterator[Graph | Record]:
    """nauty's files may mix graph6 and sparse6."""
    for sparse, lines in groupby(_lines(file.text), lambda line: line[1][0] == ":"):
        if sparse:
            yield from (_sparse6(line, f"{file}, line {number}") for number, line in lines)
        else:
            yield from _decoded(lines, file.path)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff").strip().removeprefix(">>graph6<<").removeprefix(">>sparse6<<")
        if line and line[0] != "#":
            yield number, line


def _decoded(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[Graph]:
    while batch := list(islice(lines, _BATCH)):
        alike = defaultdict(list)
        for number, line in batch:
            alike[line[0], len(line)].append((number, line))
        done: dict[int, Graph] = {}
        for group in alike.values():
            numbers, texts = zip(*group, strict=True)
            done.update(zip(numbers, _decode_small(texts), strict=False))
        for number, line in batch:
            try:
                yield done.get(number) or decode(line)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None


def _decode_small(lines: Sequence[str]) -> list[Graph]:
    """Lines of one length and size, all at once. Nothing, if any of them needs `decode`."""
    n = ord(lines[0][0]) - _OFFSET
    pairs, text = n * (n - 1) // 2, "".join(lines)
    if not (1 < n < 63 and len(lines[0]) == 1 + (pairs + 5) // 6 and text.isascii()):
        return []
    digits = np.frombuffer(text.encode(), np.uint8).reshape(len(lines), -1, 1)[:, 1:] - _OFFSET
    bits = np.unpackbits(digits, axis=2)[:, :, 2:].reshape(len(lines), -1).view(bool)
    if digits.max() > 63 or bits[:, pairs:].any():
        return []
    later, earlier = np.tril_indices(n, -1)
    position = np.zeros((n, n), np.int64)
    position[later, earlier] = position[earlier, later] = np.arange(pairs)
    matrices = bits.take(position, axis=1) & ~np.eye(n, dtype=bool)
    indptr = np.zeros((len(lines), n + 1), np.int64)
    np.cumsum(matrices.sum(2), axis=1, out=indptr[:, 1:])
    indices, ends = np.flatnonzero(matrices) % n, [0, *indptr[:, -1].cumsum().tolist()]
    return [Graph(row, indices[a:b]) for row, (a, b) in zip(indptr, pairwise(ends), strict=True)]


def _sparse6(line: str, source: str) -> Record:
    if stray := re.search(r"[^?-~]", line[1:]):
        raise InputError(f"{source}: not sparse6: found {stray[0]!r} in column {stray.end() + 1}")
    n, used = _size(line[1:])
    if len(line) <= used:
        raise InputError(f"{source}: not sparse6: the number of nodes is cut off")
    # networkx would first build every node that the line claims.
    width = max(check_nodes(n, source) - 1, 1).bit_length()
    digits = np.frombuffer(line.encode(), np.uint8)[1 + used :, None] - _OFFSET
    bits = np.unpackbits(digits, axis=1)[:, 2:].ravel()
    steps = bits[: len(bits) - len(bits) % (width + 1)].reshape(-1, width + 1)
    others = steps[:, 1:] @ (1 << np.arange(width)[::-1])
    edges, node = [], 0
    for step, other in zip(steps[:, 0].tolist(), others.tolist(), strict=True):
        if max(node := node + step, other) >= n:
            break
        if other > node:
            node = other
        else:
            edges.append((other, node))
    return Record(source, range(n), edges)


def _size(line: str) -> tuple[int, int]:
    """The number of nodes, and of the characters that state it."""
    first, last = (2, 8) if line[:2] == "~~" else (1, 4) if line[:1] == "~" else (0, 1)
    n = 0
    for character in line[first:last]:
        n = n * 64 + ord(character) - _OFFSET
    return n, last


def write(file: IO[bytes], graphs: Iterable[Graph], written: Written) -> None:
    for graph in graphs:
        if graph.num_nodes**2 // 12 > MAX_FILE_BYTES:
            raise InputError(
                f"{written.path}: {graph.num_nodes:,} nodes are too many for graph6; write .jsonl"
            )
        file.write(encode(graph) + b"\n")


def write_graph6(path: Path, graphs: Iterable[Graph]) -> None:
    with replacing(path) as file:
        file.writelines(encode(graph) + b"\n" for graph in graphs)


def decode(line: str) -> Graph:
    if line[0] in _OTHER_FORMATS:
        raise ValueError(f"this is {_OTHER_FORMATS[line[0]]}, not graph6")
    if stray := re.search(r"[^?-~]", line):
        raise ValueError(f"not graph6: found {stray[0]!r} in column {stray.start() + 1}")
    digits = np.frombuffer(line.encode(), np.uint8) - _OFFSET
    n, last = _size(line)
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
