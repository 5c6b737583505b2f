"""Discriminant analysis against scikit-learn and scipy, and its presets' claims."""

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from tests.helpers import final, points, run, seeds


def skewed(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1, 2], [12, 20, 33]))
    return (rng.normal(size=(65, 4)) + rng.normal(size=(3, 4))[y]) @ (np.eye(4) + 0.4) * [1, 1e3, 1e-3, 1], y


@given(seeds)
def test_directions_and_answers_are_those_of_scikit_learn(seed):
    X, y = skewed(seed)
    found, model = final("lda", points(X, y)), LinearDiscriminantAnalysis().fit(X, y)
    theirs = model.scalings_ / np.linalg.norm(model.scalings_, axis=0)
    assert np.abs(found["directions"]) == pytest.approx(np.abs(theirs.T), rel=1e-4, abs=1e-9)
    assert found["direction"] == found["directions"][0]
    assert np.add(found["within"], found["between"]) == pytest.approx(np.cov(X.T) * 64)
    equal = LinearDiscriminantAnalysis(priors=[1 / 3] * 3).fit(X, y)
    assert final("lda", points(X, y), priors="equal")["predictions"] == ["ABC"[c] for c in equal.predict(X)]


@pytest.mark.parametrize("covariance", ["shared", "separate"])
def test_shares_are_the_gaussian_posteriors(covariance):
    X, y = skewed(1)
    X = X / X.std(axis=0)
    own = [np.cov(X[y == c].T) for c in range(3)]
    spreads = own if covariance == "separate" else [np.average(own, axis=0, weights=np.bincount(y) - 1)] * 3
    joint = np.array([(y == c).mean() * multivariate_normal.pdf(X, X[y == c].mean(0), spreads[c]) for c in range(3)])
    recording = run("lda", points(X, y), covariance=covariance)
    assert recording.lesson.shares(recording.states[-1], X) == pytest.approx((joint / joint.sum(0)).T, abs=1e-6)


def test_the_dragged_direction_is_scored_and_fishers_beats_it():
    data = points([[0, 0], [2, 0], [0, 2], [2, 2], [4, 1], [6, 1], [4, 3], [6, 3]], [0] * 4 + [1] * 4)
    ratios = [m["ratio"] for m in run("lda", data, towards="3,9").measures]
    assert (ratios[0], ratios[-1]) == pytest.approx((2 / 8, 34 / 8))


def test_the_presets_show_what_they_claim():
    yours, *_, pca, fisher, _ = (m["ratio"] for m in run("lda").measures)
    assert fisher > 5 * max(yours, pca)
    curved, straight = (final("lda", preset="quadratic", covariance=c) for c in ("separate", "shared"))
    assert curved["train_accuracy"] > straight["train_accuracy"] + 0.03
    iris = final("lda", preset="iris")
    assert iris["train_accuracy"] == 0.98 and iris["ratio"] == pytest.approx(32.19, abs=0.01)
    rings = final("lda", preset="rings")
    assert rings["ratio"] < 0.03 and rings["train_accuracy"] < 0.65
    assert final("lda", preset="rings", covariance="separate")["train_accuracy"] > 0.95
    book = final("lda", preset="book")
    assert book["direction"][1] > 4 * book["direction"][0] > 0 and book["train_accuracy"] < 0.8
