"""Read graphs from a path in any known format."""

from pathlib import Path

from graphscribe.config.errors import InputError
from graphscribe.utils.formats import edge_list
from graphscribe.utils.formats.graph6 import read_graph6
from graphscribe.utils.formats.tu import read_tu
from graphscribe.utils.graph import Graph


def read_graphs(path: Path) -> list[Graph]:
    """A TU folder, an edge list or a graph6 file. There is a graph, and each has a node."""
    if path.name.lower().removesuffix(".gz").endswith(edge_list.SUFFIXES):
        return [edge_list.read_edge_list(path)]
    return checked(read_tu(path) if path.is_dir() else read_graph6(path), path)


def checked(graphs: list[Graph], path: Path) -> list[Graph]:
    if not graphs:
        raise InputError(f"{path}: holds no graphs")
    for number, graph in enumerate(graphs, 1):
        if not graph.num_nodes:
            raise InputError(f"{path}: graph {number} has no nodes")
    return graphs
