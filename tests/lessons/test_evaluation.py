from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mllab.data.builtin import built_in
from mllab.lessons.evaluation.metrics.algorithm import Sweep
from mllab.lessons.evaluation.validation.algorithm import k_fold
from mllab.scene.frame import View
from mllab.text import say
from tests.helpers import final, noisy_classes, points, run, said, seeds, table


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), max_size=30))
def test_curves_equal_scikit_learns_even_with_ties(rows):
    scores, actual = np.array([(3, True), (3, False), *rows]).T
    sweep = Sweep.of(scores * 1.0, actual == 1)
    assert sweep.roc == pytest.approx(np.column_stack(metrics.roc_curve(actual, scores, drop_intermediate=False)[:2]))
    assert sweep.auc == pytest.approx(metrics.roc_auc_score(actual, scores))
    assert sweep.average_precision == pytest.approx(metrics.average_precision_score(actual, scores))


@given(seeds, st.floats(0.05, 0.4), st.sampled_from([0.5, 1, 2]))
def test_rates_equal_scikit_learns(seed, threshold, beta):
    data = noisy_classes(seed)
    ours = final("metrics", data, threshold=threshold, beta=beta, positive="b", classifier="naive-bayes")
    model = GaussianNB().fit(data.xy, data.labels)
    actual, called = data.labels == 1, model.predict_proba(data.xy)[:, 1] >= threshold
    assert [ours[cell] for cell in ("tn", "fp", "fn", "tp")] == metrics.confusion_matrix(
        actual, called
    ).ravel().tolist()
    assert ours["f"] == pytest.approx(metrics.fbeta_score(actual, called, beta=beta))
    assert (
        ours["specificity"] == pytest.approx(1 - ours["fpr"]) == pytest.approx(metrics.recall_score(~actual, ~called))
    )
    for kind in ("macro", "micro"):
        theirs = metrics.precision_recall_fscore_support(
            data.labels, model.predict(data.xy), beta=beta, average=kind, zero_division=0
        )
        assert [ours[f"{kind}_{name}"] for name in ("precision", "recall", "f")] == pytest.approx(theirs[:3])


def test_metrics_presets():
    rare, averages = final("metrics", preset="rare"), final("metrics", preset="averages")
    assert rare["accuracy"] == pytest.approx(0.95, abs=0.01) and rare["recall"] <= 0.1
    assert averages["micro_recall"] > 0.95 > 0.8 > averages["macro_recall"] and averages["recall"] < 0.5


@pytest.mark.parametrize("method", ["holdout", "kfold", "loo", "repeated"])
def test_validation_equals_scikit_learn_on_the_same_folds(method):
    """The scaler is in the pipeline, so this also shows that no test row leaks into the normalisation."""
    noisy = noisy_classes(2, 45)
    data = points(noisy.xy**3 * (1, 50), noisy.labels)
    ours = final("validation", data, method=method, classifier="knn", settings="k=3", normalise="zscore")
    folds = [(np.setdiff1d(range(45), test), test) for test in ours["folds"]]
    theirs = cross_val_score(make_pipeline(StandardScaler(), KNeighborsClassifier(3)), data.xy, data.labels, cv=folds)
    assert ours["scores"] == pytest.approx(theirs)


def test_bootstrap_trains_on_the_rows_drawn_and_tests_on_the_rest():
    data = noisy_classes(3)
    for state in run("validation", data, method="bootstrap", classifier="naive-bayes").states:
        if state.phase == "test":
            train, test = state.split
            assert len(train) == 60 and sorted({*train, *test}) == list(range(60)) and not {*train} & {*test}
            theirs = GaussianNB().fit(data.xy[train], data.labels[train]).predict(data.xy[test])
            assert (state.trials[-1].test.predicted == theirs).all()


@given(st.lists(st.integers(0, 2), min_size=6, max_size=40), st.integers(2, 6))
def test_folds_are_a_stratified_partition(labels, k):
    y = np.array(labels)
    tests = [split.test for split in k_fold(y, k, np.random.default_rng(0))]
    assert sorted(np.concatenate(tests)) == list(range(len(y)))
    assert np.ptp([np.bincount(y[test], minlength=3) for test in tests], axis=0).max() <= 1


def test_validation_on_bad_input():
    assert run("validation", noisy_classes(0, 6), folds=7).ending.remedies[0].values == {"folds": 6}
    assert final("validation", points([[0, 0], [1, 1], [9, 9]], [0, 0, 1]), method="loo")["scores"] == [1, 1, 0]
    for settings in ("depth=3", "max_depth=x", "3"):
        assert run("validation", settings=settings).ending.name == "unsuitable"
    assert run("validation", built_in("weather"), classifier="svm").ending.name == "done"
    assert run("validation", built_in("weather"), classifier="id3").ending.name == "done"


def test_validation_presets():
    assert np.ptp(final("validation", preset="luck")["scores"]) >= 0.25
    flatter = final("validation", preset="flatter")
    assert flatter["accuracy"] == pytest.approx(0.5, abs=0.08) and flatter["accuracy_632"] > 0.64
    assert final("validation", preset="loo")["folds"] == [[row] for row in range(24)]


def test_overfitting_curves_equal_scikit_learns():
    recording = run("overfitting", preset="neighbours")
    found, data = recording.result(), recording.experiment.data
    test = np.isin(range(len(data)), found["test_rows"])
    for level in found["curve"]:
        theirs = KNeighborsClassifier(level["k"]).fit(data.xy[~test], data.labels[~test])
        errors = [1 - theirs.score(data.xy[part], data.labels[part]) for part in (~test, test)]
        assert [level["train"], level["test"]] == pytest.approx(errors)
    assert found["curve"][-1]["train"] == 0 and found["curve"][-1]["test"] > 1.3 * found["curve"][4]["test"]


def test_both_faults_are_named_and_more_data_closes_the_gap():
    recording = run("overfitting")
    headings = [
        say(recording.explain(i).heading) for i, state in enumerate(recording.states) if state.phase == "complexity"
    ]
    assert "Underfitting" in headings[0] and "Overfitting" in headings[-1]
    gaps = [state.errors["test"] - state.errors["train"] for state in recording.states if state.phase == "data"]
    assert gaps[-1] < gaps[0] / 1.5
    clean = final("overfitting", preset="clean")["curve"]
    assert clean[-1]["test"] == pytest.approx(min(level["test"] for level in clean), abs=0.01)


def test_validation_error_is_scikit_learns_on_folds_of_the_training_rows():
    recording = run("overfitting", noisy_classes(1, 150), model="knn")
    data, state = recording.experiment.data, recording.states[4]
    rows = state.answers["validation"].rows
    assert sorted([*rows, *recording.result()["test_rows"]]) == list(range(150))
    theirs = cross_val_score(KNeighborsClassifier(state.setting), data.xy[rows], data.labels[rows], cv=KFold(5))
    assert state.errors["validation"] == pytest.approx(1 - theirs.mean())


def test_the_test_rows_have_no_say_in_the_choice():
    data = noisy_classes(2, 150)
    usual = final("overfitting", data)
    xy = data.xy.copy()
    xy[usual["test_rows"]] = 0  # every model now gives them all one answer
    spoilt = final("overfitting", points(xy, data.labels))
    assert spoilt["test_rows"] == usual["test_rows"] and spoilt["test_error"] == pytest.approx(2 / 3)
    assert spoilt["setting"] == usual["setting"] == min(usual["curve"], key=lambda c: c["validation"])["max_depth"] > 1


@pytest.mark.parametrize(("share", "tested"), [(0.25, 120), (0.5, 180)])
def test_the_test_share_counts_beside_a_hold_out(share, tested):
    recording = run("overfitting", noisy_classes(0, 300), holdout=0.2, share=share)
    assert len(recording.result()["test_rows"]) == tested and "the 60 that were held out" in said(recording, 0)


def test_ties_in_auc_are_mentioned_and_worked():
    # Two scores. Of 4 × 4 pairs, the positive wins 3 × 3, and ties 3 × 1 + 1 × 3.
    recording = run("metrics", table("a,class\n" + "p,1\n" * 3 + "p,0\nq,1\n" + "q,0\n" * 3), classifier="naive-bayes")
    assert "class “1”" in said(recording, 0) and "tie at this score" in said(recording, 1)
    assert "6 pairs are tied" in said(recording, -2)
    assert recording.explain(-2).work[-1] == ("(9 + (6 / 2)) / (4 * 4)", "0.75")
    assert "tied" not in said(run("metrics"), -2)


@pytest.mark.parametrize("lesson", ["metrics", "validation", "overfitting"])
def test_a_rate_is_worked_as_its_caption_writes_it(lesson):
    told = run(lesson).explain(-1)
    assert told.work and all(f" {shown}%" in say(told.caption) for _, shown in told.work)


@pytest.mark.parametrize("family", ["lines", "rectangles", "circles"])
def test_a_shape_holds_just_the_positives_in_the_planes_own_units(family):
    recording = run("vc-dimension", points([[100, 7], [130, 9], [112, 40]]), family=family)
    for index in (i for i in range(1, 8) if recording.states[i].shapes[-1] is not None):
        for point in range(3):
            work = recording.lesson.tell(recording.step(index, View(picked=("signs", point)))).work
            assert all(w.expression.evaluate() == pytest.approx(w.equals) for w in work)
            assert all(w.equals > 0 for w in work) == bool(index >> point & 1)


@given(seeds, st.integers(1, 5))
def test_lines_and_circles_realise_the_counts_that_theory_gives(seed, n):
    """In general position: Cover's count for lines, and at most three points on the rim for circles."""
    data = points(np.random.default_rng(seed).normal(size=(n, 2)))
    assert final("vc-dimension", data, N=20)["realised"] == 2 * sum(comb(n - 1, i) for i in range(3))
    assert final("vc-dimension", data, N=20, family="circles")["realised"] == sum(comb(n, i) for i in range(4))


def test_vc_presets_and_bound():
    counts = [final("vc-dimension", preset=preset)["realised"] for preset in ("three", None, "rectangles", "collinear")]
    assert counts == [8, 14, 16, 6]
    # h = 3, N = 1000, η = 0.05: √((3 × 7.502 + 4.382) / 1000)
    assert final("vc-dimension", N=1000)["confidence"] == pytest.approx(0.164, abs=5e-4)
    assert final("vc-dimension", N=100)["degree"] < final("vc-dimension", N=50_000)["degree"]
