"""AdaBoost against brute force, gradient boosting against scikit-learn, and their presets' claims."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from sklearn.ensemble import GradientBoostingRegressor

from mllab.data import roles
from mllab.data.generators import Recipe
from tests.helpers import final, noisy_classes, points, run, said, seeds


def every_stump(X, classes):
    for x, left, right in product(X.T, range(classes), range(classes)):
        yield from (np.where(x <= cut, left, right) for cut in np.unique(x)[:-1])


@pytest.mark.parametrize("classes", [2, 4])
@given(seeds)
def test_each_stump_has_the_least_weighted_error_of_all(classes, seed):
    data = noisy_classes(seed, 24, classes)
    X, y, found = data.xy, data.labels, final("adaboost", data, rounds=6)
    wrong, weights, votes = np.array(list(every_stump(X, classes))) != y, np.ones(24), np.zeros((24, classes))
    for stump, error, alpha in zip(found["stumps"], found["errors"], found["alphas"], strict=True):
        x, sides = X[:, "xy".index(stump["column"])], ["ABCD".index(stump[side]) for side in ("left", "right")]
        answers = np.where(x <= stump["threshold"], *sides)
        assert error == pytest.approx((wrong @ weights).min() / weights.sum())
        assert error == pytest.approx(np.average(answers != y, weights=weights))
        odds = (classes - 1) * (1 - error) / error if error else np.e**2
        assert alpha == pytest.approx(np.log(odds) / 2)
        weights[answers != y] *= odds
        votes[np.arange(24), answers] += alpha
    assert found["predictions"] == ["ABCD"[c] for c in votes.round(9).argmax(axis=1)]


def test_boosting_says_why_it_stops_early():
    square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert "beats guessing" in said(run("adaboost", points(square, [0, 1, 1, 0])), -1)
    assert "nothing to boost" in said(run("adaboost", points(square, [0, 1, 0, 1])), -1)


def test_the_adaboost_presets_show_what_they_claim():
    ring, three, book = (final("adaboost", preset=name) for name in ("ring", "classes", "book"))
    assert ring["errors"][0] > 1 / 4 and ring["train_accuracy"] == 1
    assert three["errors"][0] == pytest.approx(1 / 3) and three["train_accuracy"] == 1
    assert final("adaboost", Recipe("blobs", 120, 0.5).make())["train_accuracy"] == 0.5
    assert book["alphas"] == pytest.approx([0.4236, 0.6496, 0.7520], abs=1e-4) and book["train_accuracy"] == 1
    noisy, first = final("adaboost", preset="noise"), final("adaboost", preset="noise", rounds=1)
    weights = np.array(noisy["weights"], float)
    assert np.nanmean(weights[::10]) > 3 * np.nanmean(weights)
    assert noisy["test_error"] > first["test_error"] + 0.04


@pytest.mark.parametrize("seed", range(3))
def test_gradient_boosting_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(120, 3)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + rng.normal(0, 0.2, 120)
    data = roles.with_target(points(np.column_stack([X, y])), 3)
    found = final("gradient-boosting", data, rounds=12, rate=0.4, max_depth=3, min_leaf=8)
    model = GradientBoostingRegressor(n_estimators=12, learning_rate=0.4, min_samples_leaf=8).fit(X, y)
    assert found["predictions"] == pytest.approx(model.predict(X))
    assert found["losses"] == pytest.approx([np.mean((p - y) ** 2) for p in model.staged_predict(X)])
    assert list(found["importances"].values()) == pytest.approx(model.feature_importances_)


def test_the_gradient_boosting_presets_show_what_they_claim():
    shares = final("gradient-boosting", preset="importance")["importances"]
    assert shares["x1"] + shares["x3"] + shares["x4"] > 0.93
    assert 10 * final("gradient-boosting", preset="book")["losses"][-1] == pytest.approx(0.17, abs=0.005)
    overfit = run("gradient-boosting", preset="overfit")
    tests, found = [m["test_mse"] for m in overfit.measures], overfit.result()
    assert tests[-1] > 1.2 * min(tests) and found["losses"] == sorted(found["losses"], reverse=True)
    job = overfit.lesson.job
    assert tests[-1] == pytest.approx(np.mean((np.array(found["predictions"])[job.test.rows] - job.test.y) ** 2))
    assert "turned up" in said(overfit, -1)
