from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mllab.data.builtin import built_in
from mllab.data.generators import Recipe, hill
from mllab.lessonkit.metric_choice import METRICS
from mllab.lessons.classification.kernel_trick.algorithm import lift
from mllab.text import say
from tests.helpers import all_columns, final, noisy_classes, points, run, said, seeds, table

ANYWHERE = np.random.default_rng(0).normal(0, 1.5, (100, 2))


def shares(recording, X=ANYWHERE):
    return recording.lesson.shares(recording.states[-1], X)


@given(seeds, st.integers(1, 15), st.sampled_from(list(METRICS)), st.sampled_from(["uniform", "distance"]))
def test_knn_equals_scikit_learn(seed, k, metric, weights):
    data = noisy_classes(seed)
    options = {"metric_params": {"VI": np.linalg.inv(np.cov(data.xy.T))}} if metric == "mahalanobis" else {"p": 3}
    theirs = KNeighborsClassifier(k, weights=weights, algorithm="brute", metric=metric, **options).fit(
        data.xy, data.labels
    )
    recording = run("knn", data, k=k, metric=metric, weights=weights)
    assert shares(recording) == pytest.approx(theirs.predict_proba(ANYWHERE), abs=1e-6)
    assert recording.measures[-1]["loo_accuracy"] == pytest.approx((theirs.predict(None) == data.labels).mean())


def test_knn_presets():
    one, many = final("knn", preset="one"), final("knn", preset="sweep")
    assert one["train_accuracy"] == 1 and one["test_accuracy"] < many["test_accuracy"] - 0.02
    assert (
        final("knn", preset="units")["loo_accuracy"]
        < 0.9
        < 0.98
        < final("knn", preset="units", normalise="zscore")["loo_accuracy"]
    )


@given(seeds, st.booleans())
def test_gaussian_bayes_equals_scikit_learn(seed, ml):
    data = noisy_classes(seed, 50)
    theirs = GaussianNB(priors=[1 / 3] * 3 if ml else None).fit(data.xy, data.labels)
    assert shares(run("naive-bayes", data, decision="ml" if ml else "map")) == pytest.approx(
        theirs.predict_proba(ANYWHERE), abs=1e-6
    )


def test_the_m_estimate_is_laplaces_rule_when_m_is_the_number_of_values():
    data = replace(built_in("weather"), features=(0, 1))  # three values each
    recording = run("naive-bayes", data, m=3)
    X = recording.lesson.job.X
    assert shares(recording, X) == pytest.approx(CategoricalNB(alpha=1).fit(X, data.labels).predict_proba(X))


def test_bayes_presets_and_typed_cases():
    assert final("naive-bayes", preset="weather")["posterior"]["no"] == pytest.approx(0.795, abs=5e-4)
    assert (
        final("naive-bayes", preset="zero")["posterior"]["no"]
        == 0
        < final("naive-bayes", preset="zero", m=1)["posterior"]["no"]
    )
    assert final("naive-bayes", preset="xor")["train_accuracy"] < 0.65
    calls = [final("naive-bayes", preset="rare", decision=rule)["predictions"].count("B") for rule in ("map", "ml")]
    assert calls[0] < calls[1] / 1.5
    unseen = run("naive-bayes", preset="weather", case="Foggy, COOL, high, true")
    assert "Foggy" in say(unseen.frame(0).notes[0])
    assert (
        unseen.result()["posterior"] == final("naive-bayes", preset="weather", case="?, cool, high, true")["posterior"]
    )
    assert run("naive-bayes", preset="weather", case="sunny").ending.name == "unsuitable"


@given(seeds, st.sampled_from(["linear", "polynomial", "rbf"]), st.sampled_from([0.05, 1, 10]))
def test_svm_reaches_scikit_learns_dual_objective(seed, kernel, C):
    data, name = noisy_classes(seed, 50, 2), kernel.replace("polynomial", "poly")
    theirs = SVC(C=C, kernel=name, gamma=0.3, degree=2, coef0=1, tol=1e-6).fit(data.xy, data.labels)
    beta = theirs.dual_coef_[0]
    K = pairwise_kernels(theirs.support_vectors_, metric=name, filter_params=True, gamma=0.3, degree=2, coef0=1)
    recording = run("svm", data, kernel=kernel, C=C, gamma=0.3, degree=2)
    assert recording.measures[-1]["dual_objective"] == pytest.approx(np.abs(beta).sum() - beta @ K @ beta / 2, rel=1e-3)
    clear = np.abs(theirs.decision_function(ANYWHERE)) > 0.05
    assert (shares(recording).argmax(axis=1) == theirs.predict(ANYWHERE))[clear].all()
    assert (np.diff([m["dual_objective"] for m in recording.measures]) >= -1e-9).all()
    assert recording.states[-1].now.beta.sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_svm_votes_as_scikit_learn_does(kernel):
    recording = run("svm", all_columns(built_in("iris")), kernel=kernel)
    job = recording.lesson.job
    assert (shares(recording, job.X).argmax(axis=1) == SVC(kernel=kernel).fit(job.X, job.y).predict(job.X)).all()


def test_a_margin_that_can_be_checked_by_hand():
    recording = run("svm", points([[3, 3], [4, 3], [1, 1]], [0, 0, 1]), C=100)
    assert recording.measures[-1]["margin"] == pytest.approx(np.sqrt(8))
    assert np.abs(recording.states[-1].now.beta) == pytest.approx([0.25, 0, 0.25], abs=1e-3)
    assert r"b=\text{−2}" in recording.explain(-2).filled[1]


def test_the_gram_matrix_is_of_the_points_as_they_are():
    xy = np.array([[13, 3], [14, 3], [11, 1]])
    bars = run("svm", points(xy, [0, 0, 1])).frame(0).plots["gram"].marks[0]
    assert bars.height == pytest.approx(np.linalg.eigvalsh(xy @ xy.T)[::-1], abs=1e-9)


def test_svm_presets():
    assert final("svm", preset="soft")["margin"] > 1.5 * final("svm", preset="soft", C=10)["margin"]
    assert final("svm", preset="rbf")["train_accuracy"] == 1
    islands = final("svm", preset="islands")
    assert (
        islands["support_vectors"] > 70
        and islands["test_accuracy"] < final("svm", preset="islands", gamma=0)["test_accuracy"] - 0.03
    )
    sigmoid = run("svm", preset="sigmoid")
    assert "not Mercer" in say(sigmoid.frame(0).plots["gram"].title) and sigmoid.measures[-1]["train_accuracy"] < 0.7


@given(st.lists(st.tuples(st.floats(-50, 50), st.floats(-50, 50)), min_size=2, max_size=2))
def test_the_kernel_is_the_lifted_inner_product(pair):
    found = final("kernel-trick", noisy_classes(0, 8, 2), pair=pair, centre=False)
    assert found["kernel"] == pytest.approx(np.dot(*pair) ** 2) == pytest.approx(found["lifted_product"], abs=1e-6)


def test_the_plane_that_is_drawn_is_the_one_that_classifies():
    recording = run("kernel-trick")
    last = recording.states[-1]
    side = lift(recording.lesson._unit(ANYWHERE * 2)) @ last.normal + last.machines[0].bias > 0
    assert (side == (shares(recording, ANYWHERE * 2).argmax(axis=1) == 0)).all()
    assert recording.measures[-1]["train_accuracy"] == final("kernel-trick", preset="xor")["train_accuracy"] == 1
    assert final("kernel-trick", preset="moons")["train_accuracy"] < 0.7


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", ["none", "l1", "l2"])
@pytest.mark.parametrize("momentum", [True, False])
def test_logistic_regression_equals_scikit_learn(classes, penalty, momentum):
    data = noisy_classes(4, 90, classes)
    scaler, C = StandardScaler().fit(data.xy), np.inf if penalty == "none" else 1 / (0.05 * 90)
    theirs = LogisticRegression(C=C, l1_ratio=float(penalty == "l1"), solver="saga", tol=1e-9, max_iter=50_000)
    theirs.fit(scaler.transform(data.xy), data.labels)
    recording = run("logistic-regression", data, penalty=penalty, strength=0.05, momentum=momentum, steps=20_000)
    assert recording.ending.name == "converged"
    assert shares(recording) == pytest.approx(theirs.predict_proba(scaler.transform(ANYWHERE)), abs=1e-3)


def test_two_class_probabilities_are_the_sigmoid_of_the_weights_shown():
    recording = run("logistic-regression")
    found, job = recording.result(), recording.lesson.job
    z = StandardScaler().fit_transform(job.X) @ found["weights"] + found["bias"]
    assert shares(recording, job.X)[:, 1:] == pytest.approx(expit(z))


def test_logistic_presets():
    assert final("logistic-regression", preset="softmax")["train_accuracy"] > 0.8
    sparse = final("logistic-regression", preset="sparse")
    assert [term for term, (w,) in zip(sparse["terms"], sparse["weights"], strict=True) if w] == ["x²", "y²"]
    assert np.all(final("logistic-regression", preset="sparse", penalty="l2")["weights"])
    early, late = (
        np.abs(final("logistic-regression", preset="separable", steps=n)["weights"]).max() for n in (300, 3000)
    )
    assert late > early + 1


@given(seeds, st.integers(1, 5), st.sampled_from(["none", "zscore"]))
def test_coefficients_are_numpys_in_the_datas_own_units(seed, degree, normalise):
    x, y = Recipe("sine", 30, seed=seed).make().xy.T * [[3], [100]] + [[10], [5]]
    found = final("linear-regression", points(np.column_stack([x, y])), degree=degree, normalise=normalise)
    theirs = np.polynomial.polynomial.polyfit(x, y, degree)
    assert [found["intercept"], *found["coefficients"].values()] == pytest.approx(theirs, rel=1e-5)
    assert found["predictions"] == pytest.approx(np.polynomial.polynomial.polyval(x, theirs))


def test_several_inputs_and_descent_reach_least_squares():
    data = hill()
    theirs = np.linalg.lstsq(np.column_stack([np.ones(len(data)), data.xy]), data.columns[2].values)[0]
    recording = run("linear-regression", data, steps=2000)
    assert [recording.result()["intercept"], *recording.result()["coefficients"].values()] == pytest.approx(theirs)
    assert recording.states[-2].w == pytest.approx(recording.states[-1].w)


def test_linear_regression_presets():
    assert final("linear-regression", preset="curve")["coefficients"]["x²"] == pytest.approx(0.3, abs=0.03)
    assert (
        final("linear-regression", preset="wiggle")["test_mse"]
        > 10 * final("linear-regression", preset="wiggle", degree=5)["test_mse"]
    )
    assert final("linear-regression", preset="outlier")["coefficients"]["x"] < 0
    ending = run("linear-regression", preset="explode").ending
    assert ending.name == "diverged"
    assert run("linear-regression", preset="explode", **ending.remedies[0].values).ending.name == "done"


@pytest.mark.parametrize(
    ("lesson", "word"), [("linear-regression", "rescaled"), ("logistic-regression", "standardised")]
)
def test_a_regression_says_that_it_rescales(lesson, word):
    recording = run(lesson)
    assert all(word in " ".join(map(say, recording.frame(i).notes)) for i in (0, 3, -1))


def test_the_learning_rate_is_the_one_set_or_is_worked_from_it():
    assert r"-0.37\times" in said(run("linear-regression", rate=0.37), 1)
    recording = run("logistic-regression", rate=0.5)
    expression, shown = recording.explain(0).work[-1]
    first = recording.states[1]
    assert expression.startswith("0.5 * ") and pytest.approx(-float(shown) * first.gradient, rel=5e-3) == first.W


def test_momentum_and_a_penalty_are_mentioned_just_when_they_act():
    usual, other = (said(run("logistic-regression", **v), 2) for v in ({}, {"momentum": False, "penalty": "l2"}))
    assert "Momentum first repeats m = 0.25" in usual and "v=" in usual and "penalty" not in usual
    assert "Momentum" not in other and "v=" not in other and "penalty included" in other


def test_ties_are_mentioned_and_classes_quoted():
    bayes = run("naive-bayes", table("a,class\np,0\np,1\nq,0\nq,1\n"))
    assert "“0” has 2 of the 4 rows" in said(bayes, 0) and "equally likely in “0”, “1”" in said(bayes, 1)
    assert all("tie among “0”, “1”" in said(bayes, i) for i in (2, 3))
    assert "tie" not in said(run("naive-bayes", preset="weather"), -2)
    vote = said(run("knn", points([[0, 0], [2, 0]], [0, 1]), k=2), 3)
    assert "Class “A” wins" in vote and "It is a tie" in vote


@pytest.mark.parametrize(("lesson", "index"), [("knn", -1), ("svm", -1), ("c45", -1), ("naive-bayes", -2)])
def test_a_share_is_worked_in_the_format_of_its_caption(lesson, index):
    told = run(lesson, noisy_classes(1, 80)).explain(index)
    assert f" {told.work[-1][1]}%" in say(told.caption) and "%" in told.filled[-1]
