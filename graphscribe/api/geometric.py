"""PyTorch Geometric's graphs, known by their attributes, so that the package is not needed."""

from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.limits import check_nodes
from graphscribe.utils.formats.options import NO_LABEL, ReadOptions
from graphscribe.utils.formats.records import marks
from graphscribe.utils.graph import LabelNames

OWN_NAMES = {"node": "x", "edge": "edge_attr", "graph": "y"}


def is_data(value: object) -> bool:
    """A data set in memory also answers to `edge_index`, with the edges of all its graphs."""
    return not callable(getattr(value, "len", None)) and hasattr(value, "edge_index")


def unbatched(value: Any) -> list[Any]:
    return value.to_data_list() if hasattr(value, "to_data_list") else [value]


def data_to_networkx(
    items: Sequence[Any], options: ReadOptions, source: str, usual: Mapping[str, str]
) -> list[nx.Graph]:
    """They are undirected if every arc of every graph has an equal opposite."""

    def name_of(kind: str, own: str) -> str:
        for name in usual.get(kind, own), own:
            if any(getattr(item, name, None) is not None for item in items):
                return name
        return NO_LABEL

    names = LabelNames._make(
        getattr(options, f"{kind}_label") or name_of(kind, own) for kind, own in OWN_NAMES.items()
    )
    graphs = [_digraph(x, names, f"{source}, graph {i}") for i, x in enumerate(items, 1)]
    if options.directed or any(graph.succ != graph.pred for graph in graphs):
        return graphs
    return [nx.Graph(graph) for graph in graphs]


def _digraph(data: Any, names: LabelNames, place: str) -> nx.DiGraph:
    arcs = np.empty((2, 0), int) if data.edge_index is None else _array(data.edge_index)
    if arcs.ndim != 2 or len(arcs) != 2 or arcs.dtype.kind not in "iu":
        raise InputError(f"{place}: edge_index must hold integers, in the shape [2, edges]")
    size = int(getattr(data, "num_nodes", None) or arcs.max(initial=-1) + 1)
    check_nodes(size, place)
    if arcs.size and not 0 <= arcs.min() <= arcs.max() < size:
        raise InputError(f"{place}: edge_index names a node outside 0..{size - 1}")
    graph = nx.DiGraph(**marks(**{k: v for k, v in names._asdict().items() if v != NO_LABEL}))
    graph.graph.update(*_attributes(data, names.graph, 1, "graph", place))
    graph.add_nodes_from(enumerate(_attributes(data, names.node, size, "node", place)))
    labels = _attributes(data, names.edge, arcs.shape[1], "edge", place)
    graph.add_edges_from(zip(*arcs.tolist(), labels, strict=True))
    return graph


def _attributes(data: Any, name: str, count: int, kind: str, place: str) -> list[dict[str, Any]]:
    """For each of `count` things, from whole numbers, text or one-hot rows."""
    if name == NO_LABEL or not count:
        return [{}] * count
    way_out = f'pass {kind}_label="none" to leave it out, or name another attribute'
    if getattr(data, name, None) is None:
        raise InputError(f"{place}: has no {name}; {way_out}")
    values = np.atleast_1d(_array(getattr(data, name)))
    if len(values) != count:
        raise InputError(f"{place}: {name} has {len(values)} rows, not one per {kind}; {way_out}")
    rows = values.reshape(count, -1)
    if rows.shape[1] == 1 and rows.dtype.kind in "iuU":
        labels = rows[:, 0]
    elif rows.shape[1] == 1 and rows.dtype.kind in "bf" and _whole(rows):
        labels = rows[:, 0].astype(np.int64)
    elif rows.dtype.kind in "biuf" and np.isin(rows, (0, 1)).all() and (rows.sum(1) == 1).all():
        labels = rows.argmax(1)
    else:
        raise InputError(
            f"{place}: {name} is neither one-hot nor one integer per {kind}; {way_out}"
        )
    return [{name: label} for label in labels.tolist()]


def _whole(values: np.ndarray) -> bool:
    return bool(((values == np.floor(values)) & (np.abs(values) < 2.0**53)).all())


def _array(values: Any) -> np.ndarray:
    """`tolist` works for a tensor of any type, on any device, with or without a gradient."""
    if not hasattr(values, "detach"):
        return np.asarray(values)
    return np.array(values.to_dense().tolist(), None if values.numel() else int).reshape(
        values.shape
    )
