"""The quick ways give exactly what the plain ones do, ties included."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from mllab.lessons.classification.cart import levelwise
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.clustering.kmeans.algorithm import many_means, move_centres, roulette
from mllab.lessons.measures.wasserstein import algorithm as transport
from mllab.maths.distances import Metric
from mllab.maths.impurity import IMPURITIES
from mllab.maths.labels import cluster_sizes
from mllab.maths.scores import adjusted_rand
from mllab.maths.trees.growth import Sample


@pytest.mark.parametrize("decimals", [1, 12])
@np.errstate(invalid="ignore")  # as in a recording: the empty cluster has no mean
def test_many_points_find_the_same_centres_and_means(decimals):
    X = np.random.default_rng(0).normal(size=(20_000, 2)).round(decimals)
    centres = np.vstack([X[:6], [[99, 99]]])
    labels, distances = Metric().nearest(X, centres)
    assert (labels == cdist(X, centres).argmin(axis=1)).all()
    assert distances == pytest.approx(cdist(X, centres).min(axis=1), rel=1e-15)
    assert (many_means(X, labels, centres) == move_centres(X, labels, centres)).all()
    assert cluster_sizes(labels - 1, 6).tolist() == np.bincount(labels, minlength=7)[1:].tolist()


@pytest.mark.parametrize("criterion", IMPURITIES)
@pytest.mark.parametrize(("classes", "gaps", "min_leaf"), [(2, 0, 1), (2, 0.2, 3), (5, 0, 1), (3, 0.2, 1)])
def test_a_level_at_a_time_grows_the_same_tree(criterion, classes, gaps, min_leaf):
    rng = np.random.default_rng(classes)
    X = rng.integers(0, [9, 4, 30], (90, 3)) * [0.1, 1, 0.1]
    X[rng.random(X.shape) < gaps] = np.nan
    sample = Sample(X, rng.integers(0, classes, 90), classes, [0, 4, 0], bool(gaps))
    cart = Cart(sample, IMPURITIES[criterion], min_leaf=min_leaf)
    quick, plain = ([(s.phase, s.path, s.decision) for s in steps] for steps in (levelwise.steps(cart), cart.steps()))
    assert quick == plain and len(plain) > 20


def test_the_greedy_plan_takes_tied_routes_in_reading_order():
    cost = np.random.default_rng(0).integers(0, 30, (40, 33)).astype(float)
    source, target, _, _ = transport.greedy(cost)
    taken = list(zip(cost[source, target], source, target, strict=True))
    assert taken == sorted(taken) and len(taken) == 40 + 33 - 1


@pytest.mark.parametrize("p", [1, 2])
def test_a_matching_gives_the_other_order_the_distance_that_the_simplex_does(monkeypatch, p):
    D = cdist(*np.random.default_rng(0).normal(size=(2, 25, 2)))
    *_, plain = transport.transport(D, p)
    monkeypatch.setattr(transport, "FEW", 0)
    *_, quick = transport.transport(D, p)
    assert quick.distances == pytest.approx(plain.distances, rel=1e-12)


@pytest.mark.parametrize(("rows", "columns"), [(4, 4), (1, 127), (2, 64), (11, 12), (128, 256), (300, 2000)])
def test_the_rand_index_is_counted_in_integers_that_are_large_enough(rows, columns):
    rng = np.random.default_rng(0)
    a, b = rng.integers(rows, size=9000), rng.integers(columns, size=9000).astype(np.int16)
    b[:3000], a[-1], b[-1] = a[:3000] % columns, rows - 1, columns - 1
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b), abs=1e-12)


def test_the_roulette_picks_what_numpy_would():
    weights = np.random.default_rng(0).random(50) * (np.arange(50) % 3)
    for seed in range(200):
        ours, theirs = np.random.default_rng(seed), np.random.default_rng(seed)
        assert roulette(weights, ours) == theirs.choice(50, p=weights / weights.sum())
