"""How the panes of a comparison are named and scored."""

import pytest

from mllab.runs import comparison
from mllab.runs.recorder import Recording
from mllab.text import say
from tests.helpers import experiment, noisy_classes, points

DATA = noisy_classes(1)


def titles(*panes):
    return [say(title) for title in comparison.titles(panes)]


def scores(panes, step):
    frames = [(run := Recording(pane).finish()).frame(step % len(run.states)) for pane in panes]
    header, *rows = [[say(cell) for cell in row[1:]] for row in comparison.score_table(titles(*panes), frames)]
    assert all(cell for row in rows for cell in row)
    return {label: [row[i] for row in rows] for i, label in enumerate(header)}


def test_other_lessons_name_what_they_share_but_set_otherwise_and_what_was_changed():
    kmeans, dbscan = titles(experiment("kmeans", k=2), experiment("dbscan", eps=0.8, normalise="zscore", seed=77))
    assert kmeans == "k-means · Clusters k: 2 · Normalise: No"
    assert dbscan.endswith("0.8 · Normalise: Z-score · Seed: 77")
    assert titles(experiment("kmeans"), experiment("dbscan")) == ["k-means", "DBSCAN"]
    assert titles(experiment("knn", holdout=0.3), experiment("cart", holdout=0.3))[1] == "Decision tree (CART)"


@pytest.mark.parametrize("lesson", ["kmeans", "kmedoids", "gmm"])
def test_methods_with_centres_count_their_clusters(lesson):
    table = scores(
        [experiment(lesson, DATA, k=3), experiment("dbscan", DATA, eps=50.0), experiment("optics", DATA)], -1
    )
    assert table["Clusters"][:2] == ["3", "1"]
    assert table["Noise"][:2] == ["not measured", "0"]


def test_a_missing_score_says_why():
    assert scores([experiment("kmeans", DATA), experiment("dbscan", DATA)], 0)["Clusters"] == ["not at this step"] * 2
    assert scores([experiment("kmeans", DATA), experiment("dbscan", DATA)], 1)["SSE"][1] == "not at this step"
    panes = [experiment("naive-bayes", DATA, holdout=share) for share in (0.0, 0.3, 0.5)]
    assert scores(panes, -1)["Test accuracy"][0] == "no hold-out"
    frame = Recording(experiment("kmeans", points(DATA.xy))).finish().frame(2)
    assert ("ARI against the classes", "no classes") in [(say(label), say(why)) for label, why in frame.unscored]
    assert say(comparison.score_table(["a", "b"], [frame, None])[2][1]) == "no result"
