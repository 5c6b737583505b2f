"""Each stage of the workflow equals its own lesson, and its presets show what they claim."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mllab.data import edits, roles
from tests.helpers import final, noisy_classes, points, run

CLOUD = noisy_classes(7, 90)
GAPPY = points(np.where(np.arange(180).reshape(90, 2) % 22, CLOUD.xy * [1, 50], np.nan), CLOUD.labels)
PREPARED = {"holdout": 0.3, "missing": "fill", "normalise": "zscore", "seed": 3}


@pytest.fixture(scope="module")
def found():
    return final("workflow", GAPPY, seed=3)


def test_cleaning_scaling_and_classifying_equal_their_lessons(found):
    knn = run("knn", GAPPY, k=3, **PREPARED)
    assert found["test_rows"] == knn.lesson.job.test.rows.tolist()
    assert found["predictions"] == knn.result()["predictions"]
    assert found["test_accuracy"] == knn.measures[-1]["test_accuracy"]
    scaled = final("normalize", GAPPY, method="zscore", **PREPARED | {"normalise": "none"})["transformed"]
    assert all(found["transformed"][name] == pytest.approx(scaled[name]) for name in "xy")


def test_the_other_tasks_equal_their_lessons(found):
    assert found["labels"] == final("kmeans", GAPPY, k=3, start="kmeans++", **PREPARED)["labels"]
    assert found["scores"] == pytest.approx(final("outliers", GAPPY, method="knn", k=3, **PREPARED)["scores"])
    trained = edits.remove(GAPPY, np.array(found["test_rows"]))
    line = final("linear-regression", roles.with_target(trained, 1), missing="fill")
    assert found["line"] == pytest.approx([line["intercept"], line["coefficients"]["x"]])

    xy = np.where(np.isnan(trained.xy), np.nanmean(trained.xy, axis=0), trained.xy)
    sides = np.where(xy > np.median(xy, axis=0), ["x >", "y >"], ["x ≤", "y ≤"]).tolist()
    baskets = [[*row, "ABC"[c]] for row, c in zip(sides, trained.labels, strict=True)]
    rules = final("apriori", baskets=baskets, support=0.125, confidence=0)["rules"]
    rules = [rule for rule in rules if rule["then"] in (["A"], ["B"], ["C"])]
    best = max(rules, key=lambda rule: (rule["confidence"], rule["count"]))
    assert sorted(item[:3] for item in found["rule"]["if"]) == sorted(best["if"])
    assert ([found["rule"]["then"]], found["rule"]["confidence"]) == (best["then"], best["confidence"])


@pytest.mark.parametrize(("scaling", "scaler"), [("zscore", StandardScaler), ("minmax", MinMaxScaler)])
def test_the_leak_is_that_of_a_scaler_fitted_to_all_rows(scaling, scaler):
    X, y = CLOUD.xy ** [1, 5], CLOUD.labels
    for seed in range(4):
        found = final("workflow", points(X, y), scaling=scaling, k=1, share=0.6, seed=seed)
        test = np.isin(np.arange(90), found["test_rows"])
        for name, rows in ("test_accuracy", ~test), ("leaked_accuracy", slice(None)):
            Z = scaler().fit(X[rows]).transform(X)
            assert found[name] == KNeighborsClassifier(1).fit(Z[~test], y[~test]).score(Z[test], y[test])


def test_the_presets_show_what_they_claim():
    assert final("workflow", preset="unscaled")["test_accuracy"] < final("workflow")["test_accuracy"] - 0.1
    leak = final("workflow", preset="leak")
    assert leak["leaked_accuracy"] > leak["test_accuracy"] + 0.05
