"""Every distance between a reference set and samples: its descriptor, kernel and estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from graphscribe.utils.metrics import classifier, kernels
from graphscribe.utils.metrics.descriptors import DESCRIPTORS, stack
from graphscribe.utils.metrics.kernels import Kernel
from graphscribe.utils.metrics.mmd import KERNEL_WIDTHS, estimates

Array = np.ndarray
Vectors = Mapping[str, Array]  # descriptor -> [graphs, length]

PERMUTATIONS = 199
NEIGHBOURS = 5  # A graph's ball, in precision and recall, reaches this many others of its set.


class Distance(ABC):
    """`x` is the reference and `y` the samples."""

    descriptors: Sequence[str]
    fewest = 1  # Graphs a side that it needs
    draws = 100  # For a mean or a spread

    @abstractmethod
    def values(self, x: Vectors, y: Vectors, subsets: Sequence[Array]) -> Array:
        """One value for each subset of `y`."""

    @abstractmethod
    def permuted(self, x: Vectors, y: Vectors, rng: np.random.Generator) -> Array:
        """A measure of difference: as the sets are, and then after each random exchange of graphs.

        Any scale in it must come from both sets alike, or the real split would stand out.
        """

    def p_value(self, x: Vectors, y: Vectors, rng: np.random.Generator) -> float:
        statistics = self.permuted(x, y, rng)
        return float(np.mean(statistics >= statistics[0] - 1e-12))


def _pooled(x: Vectors, y: Vectors, name: str, symmetric: bool = False) -> tuple[Array, int]:
    """Both sets' rows, and how many are the reference's. GIN embeddings become standard scores."""
    rows, n = stack([x[name], y[name]]), len(x[name])
    if name == "gin":
        basis = rows if symmetric else rows[:n]
        varies = basis.std(0) > 1e-9 * np.abs(basis).max(0)
        rows = (rows - basis.mean(0)) / np.where(varies, basis.std(0), 1)
    return rows, n


def splits(n: int, total: int, rng: np.random.Generator) -> Array:
    """[total, 1 + PERMUTATIONS] masks of the reference: the real one, and then random ones."""
    masks = np.repeat(np.arange(total)[:, None] < n, 1 + PERMUTATIONS, 1)
    masks[:, 1:] = rng.permuted(masks[:, 1:], axis=0)
    return masks


@dataclass
class Mmd(Distance):
    descriptor: str
    kernel: Kernel | Callable[[Array, Array], Kernel]  # Or how the two sets' rows determine it
    unbiased: bool = False

    def __post_init__(self) -> None:
        self.descriptors, self.fewest = [self.descriptor], 1 + self.unbiased

    def values(self, x: Vectors, y: Vectors, subsets: Sequence[Array]) -> Array:
        rows, n = _pooled(x, y, self.descriptor)
        left, right = np.zeros((2, len(rows), len(subsets)), bool)
        left[:n] = True
        for column, subset in enumerate(subsets):
            right[n + subset, column] = True
        return estimates(self._kernel(rows[:n], rows[n:]), rows, left, right, self.unbiased)

    def permuted(self, x: Vectors, y: Vectors, rng: np.random.Generator) -> Array:
        rows, n = _pooled(x, y, self.descriptor, symmetric=True)
        left = splits(n, len(rows), rng)
        return estimates(self._kernel(rows, rows), rows, left, ~left, self.unbiased)

    def _kernel(self, x: Array, y: Array) -> Kernel:
        return self.kernel if isinstance(self.kernel, Kernel) else self.kernel(x, y)


@dataclass
class Coverage(Distance):
    """Precision: the share of samples in some reference graph's ball. Recall: the reverse."""

    recall: bool
    descriptors = ("gin",)
    fewest = NEIGHBOURS + 1
    draws = 20

    def values(self, x: Vectors, y: Vectors, subsets: Sequence[Array]) -> Array:
        rows, n = _pooled(x, y, "gin")
        squared = kernels.squared_distances(rows, rows, 2)
        return np.array([self._share(squared, np.arange(n), n + subset) for subset in subsets])

    def permuted(self, x: Vectors, y: Vectors, rng: np.random.Generator) -> Array:
        rows, n = _pooled(x, y, "gin", symmetric=True)
        squared = kernels.squared_distances(rows, rows, 2)
        masks = splits(n, len(rows), rng).T
        return -np.array([self._share(squared, *map(np.flatnonzero, (m, ~m))) for m in masks])

    def _share(self, squared: Array, reference: Array, samples: Array) -> float:
        centres, others = (samples, reference) if self.recall else (reference, samples)
        from_centres = squared[centres]
        radii = np.partition(from_centres[:, centres], NEIGHBOURS, 1)[:, NEIGHBOURS, None]
        # The margin lets a renumbered copy count as the same point.
        return float((from_centres <= radii + 1e-12).any(0)[others].mean())


class Classifier(Distance):
    """The root of the bound on the Jensen-Shannon divergence: 0 for alike, 1 for disjoint."""

    descriptors = (*DESCRIPTORS, "gin")
    fewest = 2 * classifier.FOLDS
    draws = 10

    def values(self, x: Vectors, y: Vectors, subsets: Sequence[Array]) -> Array:
        return np.hstack([self._scores(x, {k: y[k][each] for k in y}, None) for each in subsets])

    def permuted(self, x: Vectors, y: Vectors, rng: np.random.Generator) -> Array:
        return self._scores(x, y, rng)

    def _scores(self, x: Vectors, y: Vectors, permuting: np.random.Generator | None) -> Array:
        """The bound needs balanced classes, so the larger set is thinned at random."""
        rng = np.random.default_rng(0)  # The value and its test get the same folds.
        count = min(len(x["gin"]), len(y["gin"]))
        of_x, of_y = (rng.permutation(len(side["gin"]))[:count] for side in (x, y))
        rows = [stack([x[name][of_x], y[name][of_y]]) for name in self.descriptors]
        folds = np.tile(np.arange(count) % classifier.FOLDS, 2)
        labels = np.repeat([1.0, -1.0], count)[:, None]
        if permuting:
            labels = np.repeat(labels, 1 + PERMUTATIONS, 1)
            for held in folds == np.arange(classifier.FOLDS)[:, None]:
                labels[held, 1:] = permuting.permuted(labels[held, 1:], axis=0)
        return np.sqrt(classifier.information(rows, labels, folds).clip(0, 1))


# The groups that `--distances` names, and the figures of each
PROTOCOLS: dict[str, dict[str, Distance]] = {
    "gran": {name: Mmd(name, kernels.total_variation(s)) for name, s in KERNEL_WIDTHS.items()},
    "emd": {
        "emd_degree": Mmd("degree", kernels.earth_movers(1.0)),
        "emd_clustering": Mmd("clustering", kernels.earth_movers(0.1, bin_width=1 / 100)),
        "emd_orbit": Mmd("orbit", Kernel([30.0])),  # Orbit counts are no histogram, so it is L2.
    },
    "rbf": {f"rbf_{name}": Mmd(name, kernels.rbf, unbiased=True) for name in DESCRIPTORS},
    "gin": {
        "gin_mmd": Mmd("gin", kernels.rbf, unbiased=True),
        "gin_precision": Coverage(recall=False),
        "gin_recall": Coverage(recall=True),
    },
    "classifier": {"classifier": Classifier()},
}
