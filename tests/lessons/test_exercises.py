"""The textbooks' conventions in the supervised lessons, against answers worked in other ways."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import norm
from sklearn.metrics import mutual_info_score, roc_auc_score, roc_curve
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mllab.data import roles
from mllab.runs.continuing import changed_at_steps
from mllab.runs.recorder import Recording
from mllab.text import say
from tests.helpers import final, points, run, said, seeds, table
from tests.lessons.calculator import check_step
from tests.lessons.test_conformance import look_at


def csv(header, *columns):
    return table("\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]))


def labelled(header, *columns):
    """The last column is the label, even if it is of numbers."""
    data = csv(header, *columns)
    return roles.with_roles(data, (), len(columns) - 1, use_all=True)


def words(codes):
    return [f"v{code}" for code in codes]


def nominal(seed, n=24):
    rng = np.random.default_rng(seed)
    X, y = rng.permuted(np.arange(n)[:, None] % (3, 2, 4), axis=0), rng.permutation(np.arange(n) % 3 > 0).astype(int)
    return X, y, labelled("a,b,c,class", *map(words, X.T), words(y))


@given(seeds)
def test_laplace_smoothing_with_and_without_the_prior(seed):
    X, y, data = nominal(seed)
    for smooth in (0, 1):
        prior = (np.bincount(y) + smooth) / (len(y) + 2 * smooth)
        joint = np.exp(CategoricalNB(class_prior=prior).fit(X, y).predict_joint_log_proba([[2, 0, 3]]))[0]
        found = final("naive-bayes", data, smoothing="laplace", smooth_prior=smooth, case="v2,v0,v3")["joint"]
        assert [found["v0"], found["v1"]] == pytest.approx(joint)


def test_a_typed_case_of_numbers_with_the_unbiased_variance():
    X, y = np.random.default_rng(1).normal(size=(11, 2)), np.arange(11) % 2
    found = final("naive-bayes", points(X, y), variance="n-1", case="0.3,-1")["joint"]["B"]
    assert found == pytest.approx(5 / 11 * norm.pdf([0.3, -1], X[1::2].mean(0), X[1::2].std(0, ddof=1)).prod())


@given(seeds)
def test_candidates_at_the_root(seed):
    X, y, data = nominal(seed)
    gains = [mutual_info_score(x, y) / np.log(2) for x in X.T]
    assert list(final("id3", data)["candidates"].values()) == pytest.approx(gains, abs=1e-9)
    x = np.random.default_rng(seed).permutation(len(y)) / 4
    for lesson, criterion, values in ("cart", "gini", {}), ("c45", "entropy", {"convention": "textbook"}):
        stump = DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(x[:, None], y).tree_
        after = stump.impurity[1:] @ stump.n_node_samples[1:] / len(y)
        values |= {"measure": "gain", "min_leaf": 1, "prune": False} if values else {}
        found = final(lesson, points(x[:, None], y), **values)
        assert found["candidates"]["x1"] == pytest.approx(stump.impurity[0] - after if values else after)
        assert found["tree"]["threshold"] * 8 % 2 == 1


def test_a_row_on_a_threshold_goes_the_way_it_does_by_hand():
    assert (0.1 + 0.7) / 2 < 0.4
    data = table("x,class\n0.1,a\n0.7,b\n0.4,?\n")
    for lesson, values in ("cart", {}), ("id3", {"bins": 2}), ("c45", {"convention": "textbook", "min_leaf": 1}):
        assert final(lesson, data, **values)["predictions"] == ["a", "b", "a"]


@pytest.mark.parametrize(("judges", "leaves", "accuracy"), [("yyn", 2, 1), ("yny", 1, 2 / 3)])
def test_pre_pruning_asks_the_given_rows(judges, leaves, accuracy, qapp):
    data = csv("a,b,part,class", "pppqqppq", "sstststs", ["train"] * 5 + ["validation"] * 3, "yyynn" + judges)
    recording = run("pruning", roles.with_split(data, 2), tree="id3", method="pre")
    found = recording.measures[-1]
    assert (found["leaves"], found["validation_accuracy"]) == (leaves, pytest.approx(accuracy))
    look_at(recording)


@pytest.mark.parametrize("names", [(-1, 1), (0, 1), ("-", "+")])
def test_the_svm_takes_one_as_the_positive_class(names):
    y = np.arange(14) % 2
    X = (np.random.default_rng(3).normal(size=(14, 2)) + 1.5 * y[:, None]).round(2)
    found, model = final("svm", labelled("a,b,y", *X.T, [names[c] for c in y])), SVC(kernel="linear").fit(X, y)
    assert [*found["weights"], found["bias"]] == pytest.approx([*model.coef_[0], *model.intercept_], abs=0.01)
    assert np.array(found["alphas"])[model.support_] == pytest.approx(abs(model.dual_coef_[0]), abs=0.01)


@given(seeds)
def test_the_perceptron_from_a_typed_start_is_the_one_worked_in_fractions(seed):
    tenths, y = np.random.default_rng(seed).integers(-4, 5, (6, 2)), [-1, 1] * 3
    w = np.zeros(3, object)
    for row, sign in list(zip(tenths.tolist(), y, strict=True)) * 9:
        x = np.array([Fraction(row[0], 10), Fraction(row[1], 10), 1])
        w = w + Fraction(1, 10) * sign * x * (sign * (w @ x) <= 0)
    found = final("perceptron", labelled("a,b,y", *tenths.T / 10, y), start="0,0,0", order="file", rate=0.1, epochs=9)
    assert [*found["coefficients"].values(), found["bias"]] == pytest.approx(w.astype(float).tolist(), abs=1e-12)


def test_steps_in_the_data_s_own_units(qapp):
    F, y, start = np.array([[1, 2, 7], [1, 3, 1], [1, 5, 4], [1, 9, 2.5]]), np.array([1, 0, 0, 1]), [0.5, -0.2, 0.1]
    data, typed = labelled("a,b,y", *F.T[1:], y), {"standardise": False, "start": [start], "rate": 0.02, "steps": 2}
    linear = logistic = np.array(start)
    for _ in range(2):
        linear = linear - 0.02 * F.T @ (F @ linear - y) / 4
        logistic = logistic - 0.02 * F.T @ (1 / (1 + np.exp(-F @ logistic)) - y) / 4
    found = final("linear-regression", data, **typed)
    assert found["descended"] == pytest.approx(linear)
    assert [found["intercept"], *found["coefficients"].values()] == pytest.approx(np.linalg.lstsq(F, y)[0])
    found = final("logistic-regression", data, momentum=False, **typed)
    assert [*found["bias"], *np.ravel(found["weights"])] == pytest.approx(logistic)
    for lesson in ("linear-regression", "logistic-regression"):
        look_at(run(lesson, data, **typed))
        assert "3 numbers" in say(run(lesson, data, standardise=False, start="1,2").ending.message)


def test_roc_from_a_column_of_any_scores(qapp):
    scores, y = np.random.default_rng(0).integers(-30, 30, 40) * 2.5, np.arange(40) % 3 > 0
    data = labelled("margin,y", [*scores, ""], [*y.astype(int), 1])
    found = final("metrics", data, scores="margin", threshold=-5)
    assert found["roc"] == pytest.approx(np.column_stack(roc_curve(y, scores, drop_intermediate=False)[:2]))
    assert (found["auc"], found["tp"]) == (pytest.approx(roc_auc_score(y, scores)), (y & (scores >= -5)).sum())
    look_at(run("metrics", data, scores="margin"))
    assert run("metrics", data, scores="y").ending.name == "unsuitable"


def test_a_typed_case_is_coded_and_normalised_as_the_rows_are():
    data = table("colour,size,class\nred,100,a\nblue,130,b\ngreen,200,a\nblue,110,b\nred,128,a\n")
    data = roles.with_all_features(data)
    found = final("knn", data, k=3, case="blue, 124", normalise="minmax")
    assert (found["answer"], found["neighbours"]) == ("b", [1, 3, 4])
    assert "pink" in say(run("knn", data, k=3, case="pink, 1").ending.message)


def test_an_evaluated_classifier_gets_the_gaps_filled():
    data = table("a,b,class\n" + "".join(f"{i if i != 3 else '?'},{'pq'[i % 2]},{'uv'[i // 6]}\n" for i in range(12)))
    left, filled = (final("metrics", data, classifier="knn", missing=way)["scores"] for way in ("leave", "fill"))
    assert left[3] is None and None not in filled


def test_the_presets_show_their_books_numbers():
    assert final("id3", preset="zhou")["candidates"]["纹理"] == pytest.approx(0.381, abs=1e-3)
    assert final("id3", preset="han")["candidates"]["age"] == pytest.approx(0.246, abs=1e-3)
    assert final("id3", preset="li")["candidates"]["有自己的房子"] == pytest.approx(0.420, abs=1e-3)
    assert final("c45", preset="zhou")["candidates"]["含糖率"] == pytest.approx(0.349, abs=1e-3)
    assert final("cart", preset="li")["candidates"]["年龄"] == pytest.approx(0.44)
    assert "from 42.9% to 71.4%" in said(run("pruning", preset="zhou-pre"), 1)
    assert final("pruning", preset="zhou-post")["validation_accuracy"] == pytest.approx(5 / 7)
    assert final("naive-bayes", preset="zhou")["joint"]["否"] == pytest.approx(6.8e-5, abs=1e-6)
    assert final("naive-bayes", preset="li")["joint"]["-1"] == pytest.approx(7 / 17 * 3 / 9 * 4 / 9)
    assert final("naive-bayes", preset="han")["joint"]["yes"] == pytest.approx(0.028, abs=1e-3)
    assert final("svm", preset="li")["alphas"] == pytest.approx([0.25, 0, 0.25])
    assert final("perceptron", preset="li")["updates"] == 7
    assert [final("knn", preset="tan", k=k)["answer"] for k in (1, 3, 5, 9)] == list("+-+-")
    assert final("metrics", preset="tan")["auc"] == pytest.approx(0.56)


def test_a_rate_changed_among_the_weights_of_one_update_waits_for_the_next():
    usual = run("backprop", rounds=2)
    step = [state.phase for state in usual.states].index("update") + 2
    changed = Recording(changed_at_steps(usual.experiment, [(step, "rate", 0.25)], Recording)).finish()
    assert changed.measures[:-1] == usual.measures[:-1]
    before = usual.states[-2].numbers
    assert changed.states[-1].numbers.W[0] == pytest.approx(before.W[0] - 0.25 * before.gradient[0])
    for index in range(step, len(changed)):
        check_step(changed, index)
