"""Adjacency matrices in numpy's .npy and .npz files."""

import io
import json
import math
import zipfile
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import IO, Any, cast

import numpy as np
from scipy import sparse

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.limits import MAX_FILE_BYTES, MAX_MATRIX_NODES, check_nodes
from graphscribe.utils.formats.matrices import matrix_record
from graphscribe.utils.formats.records import (
    MARKS,
    File,
    Record,
    Written,
    description,
    listed,
    parsing,
)
from graphscribe.utils.graph import Graph

_EXTRAS = (".graph", ".nodes", ".edges")  # After a matrix's name: what our writer adds to it


def read_npy(file: File) -> Iterator[Record]:
    return _records(_array(file.data, str(file)), str(file))


def read_npz(file: File) -> Iterator[Record]:
    with parsing(file, "npz"):
        archive = zipfile.ZipFile(io.BytesIO(file.data))
    members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
    if sum(info.file_size for info in members.values()) > MAX_FILE_BYTES:
        raise InputError(f"{file}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB, unpacked")

    def load(name: str) -> np.ndarray:
        with parsing(file, "npz"), archive.open(members[name]) as member:
            return _array(member.read(members[name].file_size), f"{file}, {name[:40]!r}")

    if {"format", "shape", "data"} <= members.keys():
        yield _sparse(load("shape"), file)
        return
    passed, used = [], 0
    for name in members:
        if name.endswith(_EXTRAS) and name.rpartition(".")[0] in members:
            continue
        array, source = load(name), f"{file}, {name[:40]!r}"
        if array.ndim not in (2, 3) or array.shape[-1] != array.shape[-2]:
            passed.append(name)
            continue
        extras = {extra: load(name + extra) for extra in _EXTRAS if name + extra in members}
        for record in _records(array, source):
            used += 1
            yield _described(record, extras) if extras else record
    if passed and not used:
        raise InputError(f"{file}: none of its arrays is a square matrix: {listed(passed)}")
    if passed:
        file.findings.note(f"left out arrays that are not square matrices: {listed(passed)}")


def _array(data: bytes, source: str) -> np.ndarray:
    """np.load would first reserve all the room that the header claims."""
    with parsing(source, "npy"):
        stream, npy = io.BytesIO(data), np.lib.format
        old = npy.read_magic(stream) == (1, 0)
        header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, by_column, dtype = header(stream)
        if dtype.hasobject:
            raise InputError(f"{source}: holds pickled objects; save the matrices with np.savez")
        if min(shape, default=1) < 0 or math.prod(shape) * dtype.itemsize > len(data):
            raise InputError(f"{source}: claims the shape {shape}, but is too short for it")
        flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        if dtype.kind == "U":  # numpy does not check that these are characters.
            flat.astype(dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
        return flat.reshape(shape, order="F" if by_column else "C")


def _records(array: np.ndarray, source: str) -> Iterator[Record]:
    if not array.size:
        raise InputError(f"{source}: the array is empty")
    if array.ndim != 3:
        yield matrix_record(array, source)
        return
    for number, matrix in enumerate(array, 1):
        yield matrix_record(matrix, f"{source}, matrix {number}")


def _sparse(shape: np.ndarray, file: File) -> Record:
    with parsing(file, "npz of a sparse matrix"):
        check_nodes(int(shape.max()), file)
        matrix = sparse.load_npz(io.BytesIO(file.data))
        if hasattr(matrix, "check_format"):  # Compiled code trusts the indices.
            matrix.check_format()
        matrix = matrix.tocoo()
    return matrix_record(matrix, str(file))


def _described(record: Record, extras: dict[str, np.ndarray]) -> Record:
    with parsing(record.source, "labels beside the matrix"):
        about = json.loads(extras[".graph"].item())
        values, columns = dict(about["graph"]), []
        for kind, count in (("node", len(record.nodes)), ("edge", len(np.asarray(record.edges)))):
            labels = extras.get(f".{kind}s")
            if labels is not None and labels.dtype.kind not in "biufU":
                raise ValueError(f"they are of type {labels.dtype.name}")
            columns.append(
                {} if labels is None else {str(values[MARKS[kind]]): labels.reshape(count)}
            )
        return record._replace(
            directed=record.directed or bool(about["directed"]),
            node_values=columns[0],
            edge_values=columns[1],
            graph_values=values,
        )


def write(file: IO[bytes], graphs: Iterable[Graph], written: Written) -> None:
    """arr_0, arr_1 and so on, as np.savez names them."""
    # Hiding `seek` stops zipfile from going back, which gzip cannot do.
    stream = cast(IO[bytes], SimpleNamespace(write=file.write, flush=file.flush))
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, graph in enumerate(graphs):
            if (size := graph.num_nodes) > MAX_MATRIX_NODES:
                raise InputError(f"{written.path}: {size:,} nodes are too many; write .jsonl")
            for extra, array in _arrays(graph).items():
                with archive.open(f"arr_{number}{extra}.npy", "w") as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)


def _arrays(graph: Graph) -> dict[str, Any]:
    halves = np.lexsort((graph.indices, graph.tails))
    halves = halves if graph.arcs is None else halves[graph.arcs[halves]]
    arrays = {"": np.zeros((graph.num_nodes,) * 2, bool)}
    arrays[""][graph.tails[halves], graph.indices[halves]] = True
    if any(graph.traits):
        about = {"directed": graph.directed, "graph": description(graph)}
        arrays[".graph"] = np.array(json.dumps(about))
    if graph.node_labels is not None:
        arrays[".nodes"] = graph.node_labels
    if graph.edge_labels is not None:
        arrays[".edges"] = graph.edge_labels[halves]
    return arrays
