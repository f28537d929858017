"""Kernels, estimators and tests against plain versions, and against damage of known size."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from benchmarks.rewiring import rewired
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.utils.metrics import classifier, descriptors, figures, kernels, mmd
from graphscribe.utils.metrics.descriptors import Described, describe
from graphscribe.utils.metrics.distances import PROTOCOLS
from graphscribe.utils.metrics.figures import Options, distance_figures
from tests.helpers import dense, graphs

DISTANCES = {name: each for group in PROTOCOLS.values() for name, each in group.items()}
NAMES = DISTANCES["classifier"].descriptors
PLANAR = RANDOM_FAMILIES["planar"]
SETS = st.lists(graphs(), min_size=2, max_size=4)


def value(name, x, y):
    return DISTANCES[name].values(x, y, [np.arange(len(y["degree"]))])[0]


def plain_mmd(x, y, kernel, unbiased=False):
    def within(rows):
        pairs = itertools.permutations(rows, 2) if unbiased else itertools.product(rows, rows)
        return np.mean([kernel(a, b) for a, b in pairs])

    return within(x) + within(y) - 2 * np.mean([kernel(a, b) for a in x for b in y])


def both(a, b, name):
    rows = describe([*a, *b], "", NAMES)[name]
    return rows[: len(a)], rows[len(a) :]


@given(SETS, SETS)
def test_graphrnns_protocol_moves_earth(a, b):
    for name, step, width in (("degree", 1, 1.0), ("clustering", 0.01, 0.1)):

        def kernel(p, q, step=step, width=width):
            places = np.arange(len(p)) * step
            return np.exp(-(stats.wasserstein_distance(places, places, p, q) ** 2) / 2 / width**2)

        found = value(f"emd_{name}", describe(a, ""), describe(b, ""))
        assert found == pytest.approx(plain_mmd(*both(a, b, name), kernel), abs=1e-12)


@given(SETS, SETS)
def test_rbf_is_the_largest_unbiased_estimate(a, b):
    x, y = both(a, b, "orbit")
    scale = cdist(x, y, "sqeuclidean").mean() or 1
    expected = max(
        plain_mmd(x, y, lambda p, q, s=s: np.exp(-np.sum((p - q) ** 2) / 2 / s**2 / scale), True)
        for s in kernels.RBF_WIDTHS
    )
    assert value("rbf_orbit", describe(a, ""), describe(b, "")) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("unbiased", [False, True])
def test_one_pass_serves_every_pair_of_subsets(monkeypatch, unbiased):
    monkeypatch.setattr(mmd, "_BLOCK", 4)
    rng = np.random.default_rng(0)
    rows, sides = rng.random((15, 3)), rng.permuted(np.tile(np.arange(15) % 3, (6, 1)).T, axis=0)
    found = mmd.estimates(kernels.Kernel([0.7]), rows, sides == 0, sides == 1, unbiased)

    def kernel(a, b):
        return np.exp(-np.sum((a - b) ** 2) / 0.98)

    assert found == pytest.approx(
        [plain_mmd(rows[s == 0], rows[s == 1], kernel, unbiased) for s in sides.T]
    )


@given(st.lists(graphs(), min_size=1, max_size=6))
def test_a_union_describes_each_graph_as_it_would_alone(graph_list):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(descriptors, "UNION_NODES", 12)
        patch.setattr(descriptors, "LARGE_NODES", 8)
        together = describe(graph_list, "", NAMES)
    for name in NAMES:
        alone = descriptors.stack([describe([graph], "", [name])[name] for graph in graph_list])
        np.testing.assert_allclose(together[name], alone, atol=1e-9)


@given(graphs())
def test_the_gin_equals_its_matrix_form(graph):
    looped, state, sums = dense(graph).numpy() + np.eye(graph.num_nodes), graph.degrees[:, None], []
    for w1, b1, w2, b2 in descriptors._gin_weights():
        np.testing.assert_allclose(w2 @ w2.T, np.eye(35), atol=1e-12)
        state = ((looped @ state @ w1 + b1).clip(0) @ w2 + b2).clip(0)
        sums += state.sum(0).tolist()
    np.testing.assert_allclose(describe([graph], "", ["gin"])["gin"][0], sums, atol=1e-9)


def test_precision_and_recall_on_a_line():
    def of(values):
        return {"gin": np.array(values, float)[:, None], "degree": np.zeros((len(values), 1))}

    # The balls of 0..9 reach from -5 to 14. Those of the second set reach down to 8 - 0.5.
    x, y = of(range(10)), of([8, 8.1, 8.2, 8.3, 8.4, 8.5, 13.9, 14.1])
    assert value("gin_precision", x, y) == 7 / 8
    assert value("gin_recall", x, y) == 2 / 10


def test_leaving_one_out_equals_fitting_again():
    rng = np.random.default_rng(0)
    rows, labels, new = (
        rng.normal(size=(9, 12)),
        rng.choice([-1.0, 1], (9, 2)),
        rng.normal(size=(3, 12)),
    )
    outputs = classifier._regressions(rows, labels, new)
    for ridge, (left_out, predicted) in zip(classifier.RIDGES, outputs, strict=True):

        def fit(kept, ridge=ridge):
            gram = rows[kept].T @ rows[kept] + 9 * ridge * np.eye(12)
            return np.linalg.solve(gram, rows[kept].T @ labels[kept])

        np.testing.assert_allclose(predicted, new @ fit(np.arange(9)))
        np.testing.assert_allclose(left_out, [rows[i] @ fit(np.arange(9) != i) for i in range(9)])


def test_the_classifier_comes_near_a_known_divergence_from_below():
    labels, rng = np.repeat([1.0, -1], 2000)[:, None], np.random.default_rng(0)
    rows = labels + rng.normal(size=(4000, 1))  # Two unit normals 2 apart share 0.486 bits.
    assert 0.44 < classifier.information([rows], labels, np.arange(4000) % 4)[0] < 0.51


@pytest.fixture(scope="module")
def real():
    return describe(PLANAR.graphs(100), "", NAMES)


def test_more_rewiring_is_further_away(real):
    rng, fresh = np.random.default_rng(0), PLANAR.graphs(100, seed=1)
    sets = [describe([rewired(g, s, rng) for g in fresh], "", NAMES) for s in (0.01, 0.05, 0.2)]
    for name, distance in DISTANCES.items():
        values = [value(name, real, damaged) for damaged in sets]
        if name == "gin_precision":
            assert values[0] > values[2]
        elif name != "gin_recall":
            assert values[0] < values[1] < values[2], name
            assert distance.p_value(real, sets[2], rng) == 1 / 200


def test_one_graph_repeated_has_no_recall(real):
    repeated = describe(PLANAR.graphs(1, seed=1) * 100, "", NAMES)
    assert value("gin_recall", real, repeated) == 0 and value("gin_precision", real, repeated) == 1
    assert value("classifier", real, repeated) > 0.9


@pytest.mark.parametrize("name", ["degree", "spectral", "gin_mmd"])
def test_false_alarms_are_about_five_percent(real, name):
    rng, trials, raised = np.random.default_rng(0), 300, 0
    for _ in range(trials):
        halves = rng.permutation(100)[:24].reshape(2, -1)
        x, y = ({key: rows[half] for key, rows in real.items()} for half in halves)
        raised += DISTANCES[name].p_value(x, y, rng) <= 0.05
    assert 0.02 <= raised / trials <= 0.085


def test_the_spread_is_that_of_fresh_samples():
    rng, reference = np.random.default_rng(0), Described("", PLANAR.graphs(30))
    pool = [rewired(graph, 0.05, rng) for graph in PLANAR.graphs(600, seed=1)]
    rows = describe(pool, "", ["degree"])
    fresh = DISTANCES["degree"].values(reference.vectors(), rows, np.arange(600).reshape(30, 20))
    claimed = [
        distance_figures(Described("", pool[i : i + 20]), reference, 20, Options())["degree"][
            "spread"
        ]
        for i in range(0, 100, 20)
    ]
    assert np.mean(claimed) == pytest.approx(np.std(fresh), rel=0.35)
    drawn = distance_figures(Described("", pool), reference, 20, Options(context=False))["degree"]
    assert drawn["value"] == pytest.approx(np.mean(fresh), abs=3 * np.std(fresh) / 10)  # 100 draws


def test_only_grans_four_use_all_of_a_large_set(monkeypatch):
    monkeypatch.setattr(figures._thinned, "__defaults__", (8,))
    many = Described("", PLANAR.graphs(12))
    found = distance_figures(many, many, 12, Options(["rbf"]))
    assert [found[name]["samples"] for name in ("degree", "rbf_degree")] == [12, 8]
