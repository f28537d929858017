"""One vector per graph: the four of GRAN's protocol, and a random GIN's embedding.

Graphs are described many at a time, as one disjoint union, so that Python's share of the work is
small and threads can do the rest.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csgraph

from graphscribe.config.errors import InputError
from graphscribe.utils.graph import Graph, Traits, disjoint_union
from graphscribe.utils.isomorphism import Canonical, GraphSet
from graphscribe.utils.metrics.orbits import edge_triangles, orbit_counts
from graphscribe.utils.metrics.spectrum import estimated_eigenvalues, exact_bins
from graphscribe.utils.molecules import is_molecular, to_smiles
from graphscribe.utils.packed import PackedGraphs, traits_of
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.threads import threaded_map

Array = np.ndarray

MAX_COMPONENT_NODES = 12_000  # An exact spectrum needs a dense matrix: 1.2 GB at this size.
MAX_REFERENCE = 20_000  # Real graphs that distances use. Published benchmarks have under 10,000.
MAX_ORBIT_STEPS = 2e10  # About half a minute. A clique of 700 nodes is under it.
UNION_NODES = 4000  # A union is closed once it has this many nodes.
LARGE_NODES = 1500  # A larger graph is described alone, with all cores on its spectrum.
GIN_WIDTH, GIN_LAYERS = 35, 2


class Union:
    """Each method gives a [graphs, length] matrix."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.graph, self.sizes = disjoint_union(graphs), np.array([g.num_nodes for g in graphs])
        self.owners = np.repeat(np.arange(len(graphs)), self.sizes)

    @cached_property
    def triangles(self) -> Array:
        return edge_triangles(self.graph)

    def degree(self) -> Array:
        return self._shares(self.graph.degrees, self.graph.degrees.max() + 1)

    def clustering(self) -> Array:
        degrees = self.graph.degrees
        closed = np.bincount(self.graph.tails, self.triangles, len(degrees))
        return self._histogram(closed / np.maximum(degrees * (degrees - 1), 1), 100, 0.0, 1.0)

    def orbit(self) -> Array:
        return self._sums(orbit_counts(self.graph, self.triangles)) / self.sizes[:, None]

    def spectral(self) -> Array:
        # The last bin is open, or a bipartite component's eigenvalue of 2 could round out of it.
        return self._shares(_spectral_bins(self.graph, np.linspace(-1e-5, 2, 201)[1:-1]), 200)

    def gin(self, weights: Sequence[Sequence[Array]] | None = None) -> Array:
        """Thompson et al. (2022): an untrained GIN on the degrees, each layer summed over nodes."""
        adjacency, state, layers = self.graph.to_sparse(), self.graph.degrees[:, None] * 1.0, []
        for first, first_bias, second, second_bias in weights or _gin_weights():
            hidden = np.maximum((state + adjacency @ state) @ first + first_bias, 0)
            state = np.maximum(hidden @ second + second_bias, 0)
            layers.append(self._sums(state))
        return np.hstack(layers)

    def _sums(self, values: Array) -> Array:
        return np.add.reduceat(values, np.cumsum(self.sizes) - self.sizes)

    def _histogram(self, values: Array, bins: int, low: float, high: float) -> Array:
        inner_edges = np.linspace(low, high, bins + 1)[1:-1]
        return self._shares(np.searchsorted(inner_edges, values, side="right"), bins)

    def _shares(self, bin_of_node: Array, bins: int) -> Array:
        counts = np.bincount(self.owners * bins + bin_of_node, minlength=len(self.sizes) * bins)
        return counts.reshape(-1, bins) / self.sizes[:, None]


def _spectral_bins(graph: Graph, edges: Array) -> Array:
    """[nodes] of the normalised Laplacian's eigenvalues. Each component's stand at its nodes."""
    _, labels = csgraph.connected_components(graph.to_sparse(), directed=False)
    sizes = np.bincount(labels)[labels]
    bins = np.zeros(graph.num_nodes, np.int64)
    for size in np.unique(sizes[sizes > 1]):
        nodes = np.flatnonzero(sizes == size)
        nodes = nodes[np.argsort(labels[nodes], kind="stable")]
        if size <= MAX_COMPONENT_NODES:
            bins[nodes] = exact_bins(graph.subgraph(nodes), size, edges)
        else:
            bins[nodes] = edges.searchsorted(estimated_eigenvalues(graph.subgraph(nodes)), "right")
    return bins


def spectrum_is_estimated(graph: Graph) -> bool:
    large = graph.num_nodes > MAX_COMPONENT_NODES
    return large and len(graph.components()[0]) > MAX_COMPONENT_NODES


@cache
def _gin_weights() -> list[list[Array]]:
    """Orthogonal matrices and uniform biases. RandomState's stream is the same in every numpy."""
    rng = np.random.RandomState(0)

    def linear(inputs: int) -> list[Array]:
        q, r = np.linalg.qr(rng.standard_normal((GIN_WIDTH, inputs)))
        return [(q * np.sign(r.diagonal())).T, rng.uniform(-1, 1, GIN_WIDTH) / inputs**0.5]

    return [linear(GIN_WIDTH if layer else 1) + linear(GIN_WIDTH) for layer in range(GIN_LAYERS)]


def degree(graph: Graph) -> Array:
    return Union([graph]).degree()[0]


def clustering(graph: Graph) -> Array:
    return Union([graph]).clustering()[0]


def orbit(graph: Graph) -> Array:
    return Union([graph]).orbit()[0]


def spectral(graph: Graph) -> Array:
    return Union([graph]).spectral()[0]


DESCRIPTORS: dict[str, Callable[[Graph], Array]] = {
    "degree": degree,
    "clustering": clustering,
    "orbit": orbit,
    "spectral": spectral,
}


def describe(
    graphs: Sequence[Graph], source: str, names: Iterable[str] = DESCRIPTORS
) -> dict[str, Array]:
    """Each descriptor as a [graphs, length] matrix, padded with zeros. `source` is for messages."""
    if not graphs:
        raise InputError(f"{source}: no graphs to score")
    names = list(names)

    def of(span: range) -> list[Array]:
        try:
            union = Union(graphs[span.start : span.stop])
            _check(union)
            return [getattr(union, name)() for name in names]
        except ValueError as error:  # numpy's LinAlgError is one too.
            for index in span if len(span) > 1 else ():
                of(range(index, index + 1))  # To name the graph
            raise InputError(
                f"{source}: graph {span.start + 1} cannot be scored: {error}"
            ) from None

    spans = _spans([graph.num_nodes for graph in graphs])
    small = [span for span in spans if graphs[span.start].num_nodes <= LARGE_NODES]
    done = dict(zip(small, threaded_map(of, small), strict=True))
    parts = [done.get(span) or of(span) for span in spans]
    return {name: stack([part[i] for part in parts]) for i, name in enumerate(names)}


def _check(union: Union) -> None:
    if not union.sizes.all():
        raise ValueError("it has no nodes")
    degrees = union.graph.degrees.astype(float)
    steps = np.bincount(union.owners, degrees**2).max() * 10
    if steps <= MAX_ORBIT_STEPS and degrees.max() > 100:  # Then 4-cliques may be what takes long.
        tails = union.graph.tails
        steps = np.bincount(union.owners[tails], union.triangles * degrees[tails]).max() / 12.5
    if steps > MAX_ORBIT_STEPS:
        raise ValueError("it is too dense for its orbits to be counted within a minute")


def _spans(sizes: Sequence[int]) -> list[range]:
    spans, start, nodes = [], 0, 0
    for index, size in enumerate(sizes):
        if index > start and (nodes >= UNION_NODES or max(size, sizes[start]) > LARGE_NODES):
            spans.append(range(start, index))
            start, nodes = index, 0
        nodes += size
    return [*spans, range(start, len(sizes))]


def stack(matrices: Sequence[Array]) -> Array:
    """One under another, the shorter rows padded with zeros."""
    length = max(matrix.shape[1] for matrix in matrices)
    return np.vstack([np.pad(m, ((0, 0), (0, length - m.shape[1]))) for m in matrices])


class Described:
    """A named set of graphs, which computes each descriptor once."""

    def __init__(self, name: str, graphs: Sequence[Graph]) -> None:
        self.name, self.graphs = name, graphs if isinstance(graphs, PackedGraphs) else list(graphs)
        self._vectors: dict[str, Array] = {}

    def __len__(self) -> int:
        return len(self.graphs)

    def vectors(self, names: Iterable[str] = DESCRIPTORS) -> dict[str, Array]:
        names = list(names)
        if missing := [name for name in names if name not in self._vectors]:
            self._vectors |= describe(self.graphs, self.name, missing)
        return {name: self._vectors[name] for name in names}

    @cached_property
    def known(self) -> GraphSet:
        return GraphSet(self.graphs, self.canonical)

    @cached_property
    def canonical(self) -> Canonical | None:
        """Molecules go by their SMILES, because the Kekulé forms of one differ as graphs."""
        return to_smiles if self.molecular else None

    @cached_property
    def molecular(self) -> bool:
        return self.traits.edge_labels and all(map(is_molecular, self.thinned.graphs))

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.graphs, all)

    @cached_property
    def thinned(self) -> "Described":
        """The same graphs in every run, whatever its seed, and unpacked."""
        whole = len(self) <= MAX_REFERENCE and isinstance(self.graphs, list)
        return self if whole else self.some(MAX_REFERENCE, seed=0)

    def some(self, most: int, seed: int) -> "Described":
        kept = np.sort(stream(seed, Stream.EVALUATE).permutation(len(self))[:most])
        return Described(self.name, [self.graphs[i] for i in kept.tolist()])

    @property
    def sizes(self) -> list[int]:
        return [graph.num_nodes for graph in self.graphs]
