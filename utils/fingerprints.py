"""One number per graph that isomorphic graphs share, quick enough for a million of them.

Edge labels play no part, so that the Kekulé forms of a molecule agree.
"""

from collections.abc import Sequence

import numpy as np

from graphscribe.utils.colours import colours_within, node_codes
from graphscribe.utils.graph import Graph
from graphscribe.utils.packed import BLOCK, PackedGraphs

Array = np.ndarray

ROUNDS = 4


def fingerprint(graph: Graph, node_labels: bool) -> np.uint64:
    start = node_codes(graph) if node_labels else np.zeros(graph.num_nodes, np.uint64)
    return colours_within(graph, ROUNDS, start).sum()


def fingerprints(graphs: Sequence[Graph], node_labels: bool) -> Array:
    if not isinstance(graphs, PackedGraphs) or len(graphs.one_of_each_layout()) != 1:
        return np.array([fingerprint(graph, node_labels) for graph in graphs], np.uint64)
    blocks = (graphs[first : first + BLOCK] for first in range(0, len(graphs), BLOCK))
    return np.concatenate([_of_union(block, node_labels) for block in blocks])


def _of_union(graphs: PackedGraphs, node_labels: bool) -> Array:
    """Straight from the packed arrays, without building each Graph."""
    sizes = graphs.sizes()
    ends = sizes.cumsum()
    indices, halves = graphs.column("indices")
    steps = np.diff(graphs.column("indptr")[0])
    degrees = np.delete(steps, (sizes + 1).cumsum()[:-1] - 1)  # Not those from graph to graph
    labels = graphs.column("node_labels")[0] if node_labels else None
    union = Graph(np.append(0, degrees.cumsum()), indices + np.repeat(ends - sizes, halves), labels)
    sums = np.append(np.uint64(0), colours_within(union, ROUNDS, node_codes(union)).cumsum())
    return sums[ends] - sums[ends - sizes]
