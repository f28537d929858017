"""How far two sets of graphs differ in their labels, classes and direction.

Each figure counts something over all graphs of a set, and is the total variation between the two
sets' frequencies: 0 for the same, 1 for nothing in common.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphscribe.utils.graph import Graph, Traits, disjoint_union
from graphscribe.utils.metrics.distances import Distance, Vectors, splits

Array = np.ndarray


def label_distances(
    samples: Sequence[Graph], reference: Sequence[Graph], traits: Traits | None = None
) -> dict[str, float]:
    """The `figure_names` of these traits, which by default are those that all the graphs have."""
    traits, whole = traits or Traits.shared([*samples, *reference]), [np.arange(len(samples))]
    x, y = tallies(reference, samples, traits)
    return {name: float(Pooled(name).values(x, y, whole)[0]) for name in x}


def reciprocity(graphs: Sequence[Graph]) -> float | None:
    """The share of their arcs whose opposite is there too. None if there are no arcs."""
    arcs = sum(int(graph.arcs.sum()) for graph in graphs if graph.arcs is not None)
    edges = sum(graph.num_edges for graph in graphs if graph.directed)
    return 2 * (arcs - edges) / arcs if arcs else None


def figure_names(traits: Traits) -> list[str]:
    """`label_pairs` are the node labels at the two ends of a link, in order if it is an arc."""
    return [
        *["node_labels", "label_pairs"] * traits.node_labels,
        *["edge_labels"] * traits.edge_labels,
        *["classes"] * traits.classes,
        *["in_degree", "out_degree", "reciprocity"] * traits.direction,
    ]


def tallies(
    x: Sequence[Graph], y: Sequence[Graph], traits: Traits
) -> tuple[dict[str, sparse.csr_matrix], dict[str, sparse.csr_matrix]]:
    """For each set and figure, [graphs, kinds] counts. The sets share their columns."""
    if not any(traits):
        return {}, {}
    graphs, found = [graph.keeping(traits) for graph in (*x, *y)], {}
    for name, (owners, values) in _counted(graphs, traits).items():
        kinds, columns = np.unique(values, return_inverse=True)
        shape = len(graphs), max(len(kinds), 1)
        found[name] = sparse.csr_matrix((np.ones(len(owners)), (owners, columns)), shape)
    names = figure_names(traits)
    return {n: found[n][: len(x)] for n in names}, {n: found[n][len(x) :] for n in names}


def _counted(graphs: Sequence[Graph], traits: Traits) -> dict[str, tuple[Array, Array]]:
    """For each figure, the things that it counts: the graph that each is in, and its kind."""
    union, found = disjoint_union(graphs), dict[str, tuple[Array, Array]]()
    owners = np.repeat(np.arange(len(graphs)), [graph.num_nodes for graph in graphs])
    links = union.tails < union.indices
    if traits.direction:
        links = joined([graph.arcs for graph in graphs]).astype(bool)
    tails, heads = union.tails[links], union.indices[links]
    if traits.node_labels:
        kinds = np.unique(joined([graph.node_labels for graph in graphs]), return_inverse=True)[1]
        ends = np.stack([kinds[tails], kinds[heads]], 1)
        pairs = (ends if traits.direction else np.sort(ends)) @ [len(kinds), 1]
        found |= {"node_labels": (owners, kinds), "label_pairs": (owners[tails], pairs)}
    if traits.edge_labels:
        labels = joined([graph.edge_labels for graph in graphs])
        found["edge_labels"] = owners[tails], labels[links]
    if traits.classes:
        found["classes"] = np.arange(len(graphs)), np.array([str(g.label) for g in graphs])
    if traits.direction:
        found["in_degree"] = owners, np.bincount(heads, minlength=len(owners))
        found["out_degree"] = owners, np.bincount(tails, minlength=len(owners))
        found["reciprocity"] = owners[tails], links[union.twins][links]
    return found


def joined(arrays: Sequence[Array | None]) -> Array:
    """Integers among text become text. An empty array's type must not spread to the others."""
    filled = [array for array in arrays if array is not None and len(array)]
    return np.concatenate(filled or [np.zeros(0, np.int64)])


@dataclass
class Pooled(Distance):
    """The total variation between two sets' `tallies`."""

    name: str
    descriptors = ()

    def values(self, x: Vectors, y: Vectors, subsets: Sequence[Array]) -> Array:
        real = x[self.name].sum(0)
        return np.array([_total_variation(real, y[self.name][each].sum(0)) for each in subsets])

    def permuted(self, x: Vectors, y: Vectors, rng: np.random.Generator) -> Array:
        columns = sparse.vstack([x[self.name], y[self.name]]).T
        masks = splits(x[self.name].shape[0], columns.shape[1], rng).T
        return np.array([_total_variation(columns @ mask, columns @ ~mask) for mask in masks])


def _total_variation(a: Array, b: Array) -> float:
    if not (a.any() and b.any()):
        return float(a.any() or b.any())
    return float(np.abs(a / a.sum() - b / b.sum()).sum() / 2)
