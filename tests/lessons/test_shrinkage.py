"""Ridge and lasso against scikit-learn, bias and variance against theory, and their presets' claims."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LassoCV, Ridge
from sklearn.model_selection import PredefinedSplit

from mllab.data import roles
from mllab.data.dataset import Column
from mllab.lessons.regression.ridge_lasso.algorithm import regularise
from mllab.text import say
from tests.helpers import experiment, final, points, run, said


def problem(seed, n=50):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 5)) @ (np.eye(5) + 0.3) * [1, 10, 0.1, 1, 3] + 7
    y = X @ [1, 0.2, -8, 0, 0] + rng.normal(size=n)
    return X, y, roles.with_target(points(np.column_stack([X, y])), 5)


@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_the_coefficients_are_scikit_learns(penalty, standardise):
    for seed, strength in enumerate([0.01, 0.3, 2]):
        X, y, data = problem(seed)
        unit = X.std(axis=0) if standardise else 1
        model = (Lasso(strength, tol=1e-12) if penalty == "l1" else Ridge(strength * len(y))).fit(X / unit, y)
        found = final("ridge-lasso", data, penalty=penalty, strength=strength, standardise=standardise)
        assert list(found["coefficients"].values()) == pytest.approx(model.coef_ / unit, abs=1e-6)
        assert found["intercept"] == pytest.approx(model.intercept_, abs=1e-5)
        assert found["predictions"] == pytest.approx(model.predict(X / unit), abs=1e-5)
        middle = model.set_params(alpha=found["strengths"][12] * (1 if penalty == "l1" else len(y))).fit(X / unit, y)
        assert found["path"][12] == pytest.approx(middle.coef_, abs=1e-4)


def test_cross_validation_is_scikit_learns_on_the_same_folds():
    (X, y, _), fold = problem(4), np.arange(50) % 4
    *_, last = filter(None, regularise(X, y, 1.0, True, 5000, fold, True))
    model = LassoCV(alphas=25, cv=PredefinedSplit(fold), tol=1e-10).fit(X, y)
    assert last.errors == pytest.approx(model.mse_path_.T, rel=1e-3)
    assert last.strength == pytest.approx(model.alpha_) and last.w == pytest.approx(model.coef_, abs=1e-6)


def test_a_strength_that_leaves_nothing_is_named_and_the_suggested_one_leaves_something():
    X, y, _ = problem(2)
    small = roles.with_target(points(np.column_stack([X, y / 1000])), 5)
    recording = run("ridge-lasso", small)
    assert "too large" in said(recording, -1)
    assert final("ridge-lasso", small, **recording.experiment.about.suggests(small))["r2"] > 0.5
    assert (usual := experiment("ridge-lasso")).as_suggested().values == usual.values


def test_too_many_weights_are_refused_with_a_degree_that_fits():
    data = roles.with_target(points(np.random.default_rng(0).normal(size=(8, 41))), 40)
    assert run("ridge-lasso", data, degree=12).ending.remedies[0].values == {"degree": 7}


def test_the_ridge_and_lasso_presets_show_what_they_claim():
    assert [name for name, w in final("ridge-lasso")["coefficients"].items() if w] == ["x1", "x3"]
    assert final("ridge-lasso", preset="ridge")["nonzero"] == 6
    assert (
        final("ridge-lasso", preset="tamed")["test_mse"] < final("linear-regression", preset="wiggle")["test_mse"] / 10
    )
    lasso, ridge = (
        list(final("ridge-lasso", preset="twins", penalty=p)["coefficients"].values()) for p in ("l1", "l2")
    )
    assert min(lasso[:2]) == 0 and max(lasso[:2]) > 3 and ridge[0] == pytest.approx(ridge[1], rel=0.1)
    assert final("ridge-lasso", preset="units")["coefficients"]["x1"] == 0
    assert final("ridge-lasso", preset="units", standardise=True)["coefficients"]["x1"] > 50


def parabola(n=4000):
    rng = np.random.default_rng(5)
    x = rng.uniform(-1, 1, n)
    data = points(np.column_stack([x, 3 * x**2 + rng.normal(0, 0.5, n)]))
    return replace(data, columns=(*data.columns, Column("f", 3 * x**2)))


def test_the_parts_are_what_theory_gives():
    """A line misses 3x² by Var(3x²) = 0.8, and least squares with p weights has the variance σ²p/n."""
    line, curve = final("bias-variance", parabola(), truth="f", complexity=2, size=100, samples=200)["curve"]
    assert (line["bias2"], line["noise"]) == pytest.approx((0.8, 0.25), rel=0.05)
    assert curve["variance"] == pytest.approx(0.25 * 3 / 100, rel=0.15) and curve["bias2"] < 0.001
    for parts in line, curve:
        assert parts["bias2"] + parts["variance"] + parts["noise"] == pytest.approx(parts["error"], rel=0.03)


@pytest.mark.parametrize("model", ["polynomial", "tree"])
def test_without_the_truth_two_parts_sum_to_the_error_and_a_note_says_why(model):
    recording = run("bias-variance", problem(1)[2], model=model, complexity=2, samples=5, bags=2)
    for parts in [*recording.result()["curve"], recording.result()["bagged"]]:
        assert "bias2" not in parts and parts["rest"] + parts["variance"] == pytest.approx(parts["error"])
    assert any("cannot be told apart" in say(note) for note in recording.frame(0).notes)
    assert run("bias-variance", parabola(20), truth="y").ending.name == "unsuitable"


def test_the_bias_and_variance_presets_show_what_they_claim():
    usual, bagging, stiff, plenty, unknown = (
        final("bias-variance", preset=name) for name in (None, "bagging", "stiff", "plenty", "unknown")
    )
    assert 1 < usual["complexity"] < 8 and usual["curve"][-1]["variance"] > 3 * usual["variance"]
    deep, bagged = bagging["curve"][-1], bagging["bagged"]
    assert bagged["variance"] < 0.7 * deep["variance"] and max(bagged["bias2"], deep["bias2"]) < bagged["variance"] / 2
    assert stiff["bagged"]["error"] == pytest.approx(stiff["error"], rel=0.02) and stiff["bias2"] > 2
    assert plenty["curve"][-1]["variance"] < 0.1 and plenty["curve"][-1]["error"] < 1.05 * plenty["error"]
    assert "bias2" not in unknown and unknown["variance"] == usual["variance"]
