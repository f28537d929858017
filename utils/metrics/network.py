"""Look-alikes of one large graph, against it and against its configuration model.

Only the undirected structure counts. docs/evaluation.md defines the figures.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csgraph

from graphscribe.utils.colours import colours_within
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.baseline import configuration_model
from graphscribe.utils.metrics.orbits import edge_triangles
from graphscribe.utils.metrics.paths import path_lengths, sources_for
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.threads import threaded_map

Array = np.ndarray
Numbers = dict[str, float | None]

BASELINE_DRAWS = 5
RADII = (2, 3)
TELLING_DEGREE = 3  # The surroundings of nodes with fewer neighbours often match by chance.


class Profile(NamedTuple):
    """What is measured of one graph."""

    degrees: Array  # [nodes]
    clustering: Array  # [nodes]
    assortativity: float | None  # None if the ends of all edges have one degree
    components: Array  # [components] their sizes
    paths: Array  # [longest + 1] connected pairs at each distance
    sampled: bool  # Whether `paths` is from some of the nodes only
    colours: list[Array]  # For each of RADII, those of the nodes of TELLING_DEGREE or more


class Profiled(NamedTuple):
    name: str
    role: str  # samples, original or baseline
    profiles: list[Profile]


def compare_network(samples: Sequence[Graph], original: Graph, seed: int = 0) -> dict[str, Any]:
    return summarise(profile_sets([("samples", samples)], original, seed))


def profile_sets(
    samples: Sequence[tuple[str, Sequence[Graph]]], original: Graph, seed: int
) -> list[Profiled]:
    """Each named set of samples, then the original, and then the configuration model."""
    rng = stream(seed, Stream.BASELINE)
    random = [configuration_model(original, rng) for _ in range(BASELINE_DRAWS)]
    sets = [(name, "samples", graphs) for name, graphs in samples]
    sets += [("original", "original", [original]), ("configuration model", "baseline", random)]
    return [
        Profiled(name, role, threaded_map(lambda graph: profile(graph, seed), graphs))
        for name, role, graphs in sets
    ]


def summarise(sets: Sequence[Profiled]) -> dict[str, Any]:
    """Plain data, with a row for each set. Every figure is the mean over the row's graphs."""
    (original,), rows = sets[-2].profiles, []
    for name, role, profiles in sets:
        row = {"name": name, "role": role, "count": len(profiles)}
        row["values"] = _means([_values(each) for each in profiles])
        if role != "original":
            row["distances"] = _means([_distances(each, original) for each in profiles])
            row["copied"] = _means([_copied(each, original) for each in profiles])
        rows.append(row)
    sampled = any(each.sampled for one in sets for each in one.profiles)
    note = "path lengths are estimated from searches that start at a random sample of the nodes"
    return {"rows": rows, "estimates": [note] * sampled}


def profile(graph: Graph, seed: int = 0) -> Profile:
    degrees, blank = graph.degrees, np.zeros(graph.num_nodes, np.uint64)
    closed = np.bincount(graph.tails, edge_triangles(graph), graph.num_nodes)
    ends = degrees[graph.tails], degrees[graph.indices]
    sources = sources_for(graph, stream(seed, Stream.EVALUATE))
    return Profile(
        degrees,
        closed / np.maximum(degrees * (degrees - 1), 1),
        float(np.corrcoef(ends)[0, 1]) if graph.num_edges and np.ptp(ends[0]) else None,
        np.bincount(csgraph.connected_components(graph.to_sparse(), directed=False)[1]),
        path_lengths(graph, sources),
        len(sources) < graph.num_nodes,
        [colours_within(graph, radius, blank)[degrees >= TELLING_DEGREE] for radius in RADII],
    )


def _values(of: Profile) -> Numbers:
    pairs = of.paths.sum()
    return {
        "nodes": len(of.degrees),
        "edges": of.degrees.sum() / 2,
        "degree": of.degrees.mean(),
        "clustering": of.clustering.mean(),
        "assortativity": of.assortativity,
        "components": len(of.components),
        "largest_component": of.components.max() / len(of.degrees),
        "path_length": of.paths @ np.arange(len(of.paths)) / pairs if pairs else None,
    }


def _distances(a: Profile, b: Profile) -> Numbers:
    from scipy.stats import wasserstein_distance as earth_movers  # It is slow to import.

    shares = [np.repeat(each.components / len(each.degrees), each.components) for each in (a, b)]
    found: Numbers = {
        "degree": earth_movers(a.degrees, b.degrees),
        "clustering": earth_movers(a.clustering, b.clustering),
        "assortativity": None,
        "components": earth_movers(*shares),
        "path_length": None,
    }
    if a.assortativity is not None and b.assortativity is not None:
        found["assortativity"] = abs(a.assortativity - b.assortativity)
    if a.paths.any() and b.paths.any():
        found["path_length"] = earth_movers(
            range(len(a.paths)), range(len(b.paths)), a.paths, b.paths
        )
    return found


def _copied(sample: Profile, original: Profile) -> Numbers:
    return {
        f"radius_{radius}": np.isin(ours, theirs).mean() if len(ours) else None
        for radius, ours, theirs in zip(RADII, sample.colours, original.colours, strict=True)
    }


def _means(of_graphs: Sequence[Numbers]) -> Numbers:
    """Over the graphs that have the figure."""
    had = {key: [v for each in of_graphs if (v := each[key]) is not None] for key in of_graphs[0]}
    return {key: float(np.mean(values)) if values else None for key, values in had.items()}
