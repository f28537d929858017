"""Pickled networkx graphs, of any version. Nothing that a pickle names is imported or called.

Each name that such a pickle may hold stands for a record of ours, which only keeps what it gets.
"""

import io
import pickle
import re
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.attributes import adjacency_record
from graphscribe.utils.formats.limits import MAX_NESTING
from graphscribe.utils.formats.records import File, Record, parsing, shown

_GRAPH = re.compile(r"(Ordered)?(Multi)?(Di)?Graph")
_VIEW = re.compile(r"\w+View|Filter\w+|show_nodes|no_filter|frozen")
_SCALAR = re.compile(r"[biufU][0-9]{1,4}")


class _Object:
    """Stands for a graph, a view of one, an array or a dtype."""

    name = ""
    arguments: tuple = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _scalar(dtype: _Object, data: bytes | str) -> Any:
    if not _SCALAR.fullmatch(code := dtype.arguments[0]):
        return _Object()
    data = data.encode("latin1") if isinstance(data, str) else data  # From Python 2
    big = dtype.state[1] == ">"
    if code[0] == "U":
        return bytes.decode(data, "utf-32-be" if big else "utf-32-le").rstrip("\0")
    return np.frombuffer(data, (">" if big else "<") + code, 1)[0].item()


def _instance(kind: type, *_: Any) -> Any:
    if not issubclass(kind, _Object):
        raise pickle.UnpicklingError("it builds something other than a graph")
    return kind()


_MAKERS: dict[str, Callable[..., Any]] = {
    "copyreg._reconstructor": _instance,
    "builtins.object": _Object,
    "builtins.dict": lambda: {},
    "builtins.set": lambda items=(): set(items),
    "builtins.frozenset": lambda items=(): frozenset(items),
    "builtins.bytes": lambda: b"",
    "collections.OrderedDict": lambda items=(): dict(items),
    "_codecs.encode": lambda text, _: str.encode(text, "latin1"),
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.multiarray._reconstruct": _Object,
    "numpy.core.numeric._frombuffer": _Object,
    "numpy.ndarray": _Object,
    "numpy.dtype": _Object,
}
_RENAMED = {"__builtin__": "builtins", "copy_reg": "copyreg"}


def _bounded(load: Callable[[Any], None]) -> Callable[[Any], None]:
    """Hashing a deep tuple overflows the stack, and one of shared parts takes for ever."""

    def load_tuple(self: Any) -> None:
        load(self)
        pending, count = [self.stack[-1]], 0
        while pending:
            pending += [part for part in pending.pop() if isinstance(part, tuple | frozenset)]
            if (count := count + 1) > MAX_NESTING:
                raise RecursionError

    return load_tuple


class _Unpickler(pickle._Unpickler):
    """The one written in Python: the compiled one reserves whatever room a damaged file claims."""

    dispatch: ClassVar[dict] = dict(pickle._Unpickler.dispatch)
    for code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3 + pickle.FROZENSET:
        dispatch[code] = _bounded(dispatch[code])
    for code in pickle.EXT1 + pickle.EXT2 + pickle.EXT4:  # These would get round `find_class`.
        del dispatch[code]
    dispatch[pickle.BYTEARRAY8[0]] = dispatch[pickle.BINBYTES8[0]]
    dispatch[pickle.READONLY_BUFFER[0]] = lambda self: None

    def find_class(self, module: str, name: str) -> Any:
        """Always something new, because a pickle can set attributes on whatever it holds."""
        module = _RENAMED.get(module, module).replace("numpy._core", "numpy.core")
        if module.startswith("networkx.classes") and (
            _GRAPH.fullmatch(name) or _VIEW.fullmatch(name)
        ):
            return type("Stand-in", (_Object,), {"name": name})
        if make := _MAKERS.get(f"{module}.{name}"):
            return lambda *arguments: make(*arguments)
        raise pickle.UnpicklingError(f"it names {shown(f'{module}.{name}')}, which is not admitted")


def read(file: File) -> Iterator[Record]:
    stream, number = io.BytesIO(file.data), 0
    while stream.tell() < len(file.data):  # Some programs dump one graph after another.
        with parsing(file, "as a pickle of networkx graphs"):
            for graph in _graphs(_Unpickler(stream, encoding="latin1").load(), set()):
                number += 1
                yield _record(graph, f"{file}, graph {number}", len(file.data))


def _graphs(value: Any, seen: set[int]) -> Iterator[_Object]:
    if isinstance(value, _Object) and _GRAPH.fullmatch(value.name):
        yield value
    elif isinstance(value, list | tuple | dict):
        if value and id(value) in seen:
            raise ValueError("it holds the same list twice")
        seen.add(id(value))
        for item in value.values() if isinstance(value, dict) else value:
            yield from _graphs(item, seen)
    else:
        raise ValueError(f"it holds {type(value).__name__.strip('_')} where a graph should be")


def _record(graph: _Object, source: str, size: int) -> Record:
    """networkx 1 has the attributes without their underscores."""
    state = graph.state
    try:
        nodes = _atlas(state["_node"] if "_node" in state else state["node"])
        adjacency = next(state[key] for key in ("_succ", "_adj", "adj") if key in state)
        kinds, adjacency = ("Di" in graph.name, "Multi" in graph.name), _atlas(adjacency)
        if sum(map(len, adjacency.values())) > size:  # Its nodes share one list of neighbours.
            raise InputError(f"{source}: claims more edges than the file has bytes")
        return adjacency_record(source, nodes, adjacency, state["graph"], *kinds)
    except (AttributeError, KeyError, StopIteration, TypeError):
        raise InputError(f"{source}: lacks what a networkx graph holds") from None


def _atlas(mapping: Any) -> dict:
    """A dictionary, or what `Graph.subgraph` shows of one, in the order that networkx gives."""
    if isinstance(mapping, dict):
        return mapping
    whole, nodes = _atlas(mapping.state["_atlas"]), mapping.state["NODE_OK"].state["nodes"]
    shown_nodes = _shown(whole, nodes)
    if mapping.name == "FilterAtlas":
        return shown_nodes
    if mapping.state["EDGE_OK"].name != "no_filter":
        raise ValueError("it holds a view that hides edges; pickle a copy")
    return {node: {v: e for v, e in row.items() if v in nodes} for node, row in shown_nodes.items()}


def _shown(whole: dict, nodes: set) -> dict:
    order = nodes if 2 * len(nodes) < len(whole) else whole
    return {node: whole[node] for node in order if node in whole and node in nodes}
