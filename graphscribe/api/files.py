"""`graphscribe.read` and `graphscribe.write`."""

import networkx as nx

from graphscribe.api.arguments import PathLike, as_path, read_options
from graphscribe.api.graphs import Graphs, give, take
from graphscribe.api.manners import quiet
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.formats.writer import check_writable, write_graphs


def read(
    path: PathLike,
    *,
    format: str | None = None,
    node_label: str | None = None,
    edge_label: str | None = None,
    graph_label: str | None = None,
    directed: bool | None = None,
    verbose: bool = False,
) -> list[nx.Graph]:
    """The graphs of a file, a folder or a glob, with their nodes numbered from 0.

    The three label arguments each name the attribute or column to keep, or are "none". `verbose`
    prints what was left out.
    """
    options = read_options(format, node_label, edge_label, graph_label, directed)
    with quiet(verbose):
        return list(map(give, read_graphs(as_path("path", path), options)))


def write(
    path: PathLike,
    graphs: Graphs,
    *,
    format: str | None = None,
    node_label: str | None = None,
    edge_label: str | None = None,
    graph_label: str | None = None,
    directed: bool | None = None,
) -> list[str]:
    """Write in the format that the name asks for. Returns notes on what that could not hold."""
    options = read_options(format, node_label, edge_label, graph_label, directed)
    with quiet():
        check_writable(target := as_path("path", path), format)
        return write_graphs(target, take(graphs, "graphs", options._replace(format=None)), format)
