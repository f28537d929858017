"""The eigenvalues of the normalised Laplacian: exact, or for a very large component estimated."""

import numpy as np
from scipy import fft, sparse

from graphscribe.utils.graph import Graph

Array = np.ndarray

MOMENTS = 1024  # They resolve 0.003, which is a third of a bin of the spectral descriptor.
PROBE_ENTRIES = 800_000  # Nodes times random vectors, which sets the noise
GRID = 16_384
# Twin nodes and small pendant shapes repeat these eigenvalues, and each lies at the edge of a bin.
SPIKES = (0.5, 1.0, 1.5)


def exact_eigenvalues(part: Graph, size: int) -> Array:
    """Of components of one size, which stand one after another. They go to LAPACK together."""
    tails, heads, degrees, nodes = part.tails, part.indices, part.degrees, np.arange(part.num_nodes)
    laplacians = np.zeros((len(nodes), size))
    laplacians[nodes, nodes % size] = 1
    laplacians[tails, heads % size] = -1 / np.sqrt(degrees[tails] * degrees[heads])
    return np.linalg.eigvalsh(laplacians.reshape(-1, size, size)).ravel()


def estimated_eigenvalues(graph: Graph) -> Array:
    """[nodes] quantiles of the density that Chebyshev moments give. No node may be isolated."""
    moments, orders = _moments(graph), np.arange(MOMENTS)
    # A smooth density has no high moments, while a spike has them all: so those give its weight.
    window = np.concatenate([np.zeros(MOMENTS // 2), np.hanning(MOMENTS // 2)])
    spikes = []
    for value in SPIKES:
        wave = np.cos(orders * np.arccos(1 - value))
        spikes.append(max(float((window * wave) @ moments / ((window * wave) @ wave)), 0))
        moments = moments - spikes[-1] * wave
    step = np.pi / (MOMENTS + 1)  # Jackson's damping keeps the density from ringing.
    damping = (MOMENTS + 1 - orders) * np.cos(step * orders) + np.sin(step * orders) / np.tan(step)
    masses = fft.dct(moments * damping / (MOMENTS + 1), 3, GRID).clip(0) / GRID
    values = np.concatenate([1 - np.cos(np.pi * (np.arange(GRID) + 0.5) / GRID), SPIKES])
    order = np.argsort(values)
    below = np.concatenate([masses, spikes])[order].cumsum()
    wanted = (np.arange(graph.num_nodes) + 0.5) / graph.num_nodes * below[-1]
    return values[order][below.searchsorted(wanted)]


def _moments(graph: Graph) -> Array:
    """The mean of each Chebyshev polynomial over the normalised adjacency matrix's eigenvalues."""
    degrees, shape = graph.degrees, (graph.num_nodes, max(PROBE_ENTRIES // graph.num_nodes, 2))
    weights = (2 / np.sqrt(degrees[graph.tails] * degrees[graph.indices])).astype(np.float32)
    doubled = sparse.csr_matrix((weights, graph.indices, graph.indptr), (graph.num_nodes,) * 2)
    before = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), shape)
    now, products = doubled @ before / 2, []
    for _ in range(MOMENTS // 2):  # T(j) T(k) = (T(j + k) + T(j - k)) / 2 gives two for each step.
        products += [float(np.vdot(before, before)), float(np.vdot(before, now))]
        before, now = now, doubled @ now - before
    means = np.reshape(products, (-1, 2)) / before.size
    return (2 * means - means[0]).ravel()
