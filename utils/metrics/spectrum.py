"""The eigenvalues of the normalised Laplacian: exact, or for a very large component estimated."""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address
from scipy import sparse

from graphscribe.utils.graph import Graph
from graphscribe.utils.kernels.jit import kernel

Array = np.ndarray

MIN_COUNTED = 24  # From this size, counting eigenvalues by bin is quicker than finding them.
MOMENTS = 1024  # They resolve 0.003, which is a third of a bin of the spectral descriptor.
PROBE_ENTRIES = 800_000  # Nodes times random vectors, which sets the noise
GRID = 16_384
# Twin nodes and small pendant shapes repeat these eigenvalues, and each lies at the edge of a bin.
SPIKES = (0.5, 1.0, 1.5)


def exact_bins(part: Graph, size: int, edges: Array) -> Array:
    """[nodes] for each eigenvalue, how many of `edges` are below it.

    The components of `part` all have this size, and stand one after another.
    """
    tails, heads, degrees, nodes = part.tails, part.indices, part.degrees, np.arange(part.num_nodes)
    laplacians = np.zeros((len(nodes), size))
    laplacians[nodes, nodes % size] = 1
    laplacians[tails, heads % size] = -1 / np.sqrt(degrees[tails] * degrees[heads])
    matrices = laplacians.reshape(-1, size, size)
    if size < MIN_COUNTED:
        return edges.searchsorted(np.linalg.eigvalsh(matrices).ravel(), "right")
    below = [_count_below(*_tridiagonal(matrix), edges) for matrix in matrices]
    return np.concatenate([counts.searchsorted(nodes[:size], "right") for counts in below])


def _tridiagonal(matrix: Array) -> tuple[Array, Array]:
    """The two diagonals of a matrix with the same eigenvalues. It overwrites `matrix`."""
    n, (diagonal, beside, scales) = len(matrix), np.zeros((3, len(matrix)))
    work = np.empty(n * (8 if n < 1000 else 32))  # Its length sets LAPACK's block size.
    size, length, status = (ctypes.byref(ctypes.c_int(value)) for value in (n, len(work), 0))
    a, d, e, tau, w = (each.ctypes.data for each in (matrix, diagonal, beside, scales, work))
    _dsytrd()(b"L", size, a, size, d, e, tau, w, length, status)
    return diagonal, beside


@cache
def _dsytrd() -> Callable[..., None]:
    """Through ctypes, because scipy's own wrapper holds the GIL."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", "dsytrd")
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 10)(address)


@kernel
def _count_below(diagonal: Array, beside: Array, edges: Array) -> Array:
    """[edges] the eigenvalues below each: the negative pivots of the matrix less that edge."""
    counts, pivots = np.zeros(len(edges), np.int64), np.ones(len(edges))
    for row in range(len(diagonal)):
        coupling = beside[row - 1] ** 2 if row else 0.0
        for i in range(len(edges)):
            pivot = diagonal[row] - edges[i] - coupling / pivots[i]
            pivots[i] = pivot if pivot else -1e-200
            counts[i] += pivot <= 0
    return counts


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
    masses = 2 * np.fft.irfft(moments * damping / (MOMENTS + 1), 2 * GRID)[:GRID].clip(0)
    values = np.concatenate([1 - np.cos(np.pi * np.arange(GRID) / GRID), SPIKES])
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
