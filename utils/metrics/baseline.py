"""Random baselines: what size and density alone achieve, or degrees alone."""

from collections.abc import Sequence

import numpy as np

from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.metrics.labels import joined


def erdos_renyi(train: Sequence[Graph], count: int, rng: np.random.Generator) -> list[Graph]:
    """Each sample is G(n, p) with the size and density of a training graph drawn at random."""
    samples = []
    for index in rng.integers(len(train), size=count):
        n, edges = train[index].num_nodes, train[index].num_edges
        pairs = n * (n - 1) // 2
        chosen = rng.choice(pairs, rng.binomial(pairs, edges / max(pairs, 1)), replace=False)
        firsts = np.arange(n) * (np.arange(n) - 1) // 2  # The number of node v's first pair
        later = np.searchsorted(firsts, chosen, side="right") - 1
        samples.append(Graph.from_edges(n, np.stack([later, chosen - firsts[later]], 1)))
    return samples


def with_random_traits(
    graphs: Sequence[Graph], real: Sequence[Graph], traits: Traits, rng: np.random.Generator
) -> list[Graph]:
    """Labels and classes are drawn independently from the real ones, and each edge's direction."""
    if not any(traits):
        return list(graphs)
    nodes = joined([graph.node_labels for graph in real])
    links = joined([graph.link_labels for graph in real])
    found = []
    for graph in graphs:
        edges = rng.permuted(graph.edges, axis=1)
        node_labels = rng.choice(nodes, graph.num_nodes) if traits.node_labels else None
        edge_labels = rng.choice(links, len(edges)) if traits.edge_labels else None
        like = real[int(rng.integers(len(real)))]
        label = like.label if traits.classes else None
        found.append(
            Graph.from_edges(
                graph.num_nodes,
                edges,
                node_labels,
                label,
                edge_labels,
                traits.direction,
                like.names,
            )
        )
    return found


def configuration_model(graph: Graph, rng: np.random.Generator) -> Graph:
    """The ends of its edges, paired at random. Self-loops and repeats are erased."""
    return Graph.from_edges(graph.num_nodes, rng.permutation(graph.tails))
