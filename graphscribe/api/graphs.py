"""Between the caller's graphs and our own."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import networkx as nx

from graphscribe.api.geometric import data_to_networkx, is_data, unbatched
from graphscribe.config.errors import InputError
from graphscribe.utils.formats.attributes import graphs_from_networkx
from graphscribe.utils.formats.options import ReadOptions
from graphscribe.utils.formats.records import MARKS, description
from graphscribe.utils.graph import Graph

Graphs: TypeAlias = nx.Graph | Iterable[Any]  # Of networkx or of PyTorch Geometric; one, or many


def give(graph: Graph) -> nx.Graph:
    """Its graph attributes say which attributes are the labels."""
    given = graph.to_networkx()
    given.graph.update(description(graph))
    return given


def take(
    graphs: Graphs, source: str, options: ReadOptions, usual: Mapping[str, str] | None = None
) -> list[Graph]:
    """`usual` has, for each kind of label, a name to try where nothing else names one."""
    listed = _as_networkx(graphs, source, options, usual)
    guesses = {
        f"{kind}_label": name
        for kind, name in (usual or {}).items()
        if getattr(options, f"{kind}_label") is None and _is_unmarked(listed, kind, name)
    }
    options = ReadOptions.of(options._asdict() | guesses)
    return graphs_from_networkx(listed, options, source)


def take_sets(sets: Mapping[str, Graphs], options: ReadOptions) -> dict[str, list[Graph]]:
    """Samples name their labels, and so also those of the plain networkx graphs beside them."""
    listed = {name: _as_networkx(graphs, name, options) for name, graphs in sets.items()}
    firsts = [graph.graph for graphs in listed.values() for graph in graphs[:1]]
    usual = {kind: own[mark] for own in firsts for kind, mark in MARKS.items() if mark in own}
    return {name: take(graphs, name, options, usual) for name, graphs in listed.items()}


def _is_unmarked(graphs: list[nx.Graph], kind: str, name: str) -> bool:
    """Whether they have this attribute, and have not all said which one to use."""
    if all(MARKS[kind] in graph.graph for graph in graphs):
        return False
    if kind == "graph":
        return any(name in graph.graph for graph in graphs)
    views = (graph.nodes if kind == "node" else graph.edges for graph in graphs)
    return any(name in row for view in views for row in view.values())


def _as_networkx(
    graphs: Graphs, source: str, options: ReadOptions, usual: Mapping[str, str] | None = None
) -> list[nx.Graph]:
    if isinstance(graphs, str | os.PathLike):
        raise InputError(f"{source}: expected graphs, not a path; graphscribe.read(path) reads one")
    if isinstance(graphs, nx.Graph) or is_data(graphs):
        graphs = [graphs]
    try:
        found = iter(graphs)
    except (TypeError, NotImplementedError):
        raise _not_a_graph(source, graphs) from None
    items = [each for item in found for each in unbatched(item)]
    if not items:
        raise InputError(f"{source}: holds no graphs")
    if all(map(is_data, items)):
        items = data_to_networkx(items, options, source, usual or {})
    for number, item in enumerate(items, 1):
        if not isinstance(item, nx.Graph):
            raise _not_a_graph(f"{source}, graph {number}", item)
        if not len(item):
            raise InputError(f"{source}: graph {number} has no nodes")
    return items


def _not_a_graph(place: str, value: object) -> InputError:
    return InputError(
        f"{place}: expected networkx graphs, or else PyTorch Geometric's Data, but found "
        f"{type(value).__name__}"
    )
