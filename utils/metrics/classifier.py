"""How well a classifier tells two sets apart, on graphs that it was not fitted to.

With balanced classes, 1 plus its mean log-likelihood in bits is a lower bound on the sets'
Jensen-Shannon divergence. The classifier is a ridge regression on the labels, because that is
linear in them: one factorisation serves every ridge, every left-out graph and every permutation.
"""

from collections.abc import Iterator, Sequence

import numpy as np

Array = np.ndarray

FOLDS = 4
RIDGES = (1e-3, 1e-2, 1e-1, 1.0, 10.0)  # Times the number of graphs
SLOPES = (1.0, 2.0, 3.0, 5.0, 8.0, 14.0, 30.0)  # From the regression's output to a logit
MAX_LOGIT = 7.0  # So that one confident mistake cannot outweigh a thousand right answers
MAX_DEVIATIONS = 4.0


def information(descriptors: Sequence[Array], labels: Array, folds: Array) -> Array:
    """[labellings] the bound, in bits, for each column of `labels` [graphs, labellings] of ±1.

    For each fold, the other folds' leave-one-out likelihood picks descriptor, ridge and slope.
    """
    features = [found for rows in descriptors if (found := _features(rows)).shape[1]]
    total = np.zeros(labels.shape[1])
    for fold in range(FOLDS):
        held = folds == fold
        # Until a classifier does better, answer "even odds", which costs one bit a graph.
        best, chosen = np.full(len(total), float((~held).sum())), np.zeros_like(labels[held], float)
        for rows in features:
            for left_out, predicted in _regressions(rows[~held], labels[~held], rows[held]):
                for slope in SLOPES:
                    bits = _bits(slope * left_out * labels[~held])
                    # A standard error more, or the luckiest of many useless choices would win.
                    cost = bits.sum(0) + bits.std(0) * len(bits) ** 0.5
                    better = cost < best
                    best[better], chosen[:, better] = cost[better], slope * predicted[:, better]
        total += _bits(chosen * labels[held]).sum(0)
    return 1 - total / len(labels)


def _features(rows: Array) -> Array:
    """Standard scores and their sizes, so that a change of spread shows as well as one of mean."""
    rows = rows[:, rows.std(0) > 1e-9 * (1 + np.abs(rows).max(0))]
    scores = ((rows - rows.mean(0)) / rows.std(0)).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
    features = np.hstack([scores, np.abs(scores)])
    return features - features.mean(0)


def _regressions(known: Array, labels: Array, new: Array) -> Iterator[tuple[Array, Array]]:
    """For each ridge: each known graph's output had it been left out, and the new graphs'."""
    u, singular, vt = np.linalg.svd(known, full_matrices=False)
    projected, turned = u.T @ labels, new @ vt.T
    for ridge in RIDGES:
        inverse = 1 / (singular**2 + ridge * len(known))
        leverage = (u**2 @ (singular**2 * inverse))[:, None]
        fitted = (u * (singular**2 * inverse)) @ projected
        yield (
            (fitted - leverage * labels) / (1 - leverage),
            (turned * singular * inverse) @ projected,
        )


def _bits(margins: Array) -> Array:
    return np.log2(1 + np.exp(-margins.clip(-MAX_LOGIT, MAX_LOGIT)))
