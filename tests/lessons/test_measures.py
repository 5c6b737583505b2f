"""What the measures' steps show: no answer before it is derived, and arithmetic that holds on any input."""

from dataclasses import replace

import numpy as np
import pytest

from mllab.data.builtin import built_in
from mllab.lessons.measures.normalize.about import METHODS
from mllab.lessons.measures.pca import algorithm as pca
from mllab.lessons.measures.wasserstein.about import two_sets
from mllab.text import say
from tests.helpers import all_columns, noisy_classes, points, run
from tests.lessons.calculator import check_arithmetic
from tests.lessons.test_contract import COARSE, check_step

CLOUD = noisy_classes(3, 24)
IRIS = all_columns(built_in("iris"))


def mark(recording, index, panel, key):
    return next((m for m in recording.frame(index, COARSE).plots[panel].marks if m.key == key), None)


def phases(recording):
    return [state.phase for state in recording.states]


def captions(recording):
    return " ".join(say(recording.explain(i).caption) for i in range(len(recording)))


@pytest.mark.parametrize(
    ("lesson", "panel", "steps"),
    [
        ("similarity", "values", [10, 11, 12, 13, 14, 15]),
        ("correlation", "values", [8, 12, 18]),
        ("divergences", "sums", [5, 9, 13, 17, 25, 29]),
        ("distances", "values", [4, 2, 8, 10, 11]),  # a sixth follows the exponent
        ("bregman", "forward", [4, 10, 16]),
        ("bregman", "reverse", [5, 11, 17]),
        ("wasserstein", "values", [16, 5, 16, 5]),
    ],
)
def test_each_meter_fills_at_the_step_that_derives_it(lesson, panel, steps):
    recording = run(lesson)
    for index in range(max(steps)):
        filled = [bool(text) for text in mark(recording, index, panel, "values").text[: len(steps)]]
        assert filled == [index + 1 >= step for step in steps], index + 1


@pytest.mark.parametrize(
    ("lesson", "name", "phase"),
    [
        ("similarity", "dice", "dice"),
        ("correlation", "spearman", "spearman"),
        ("distances", "distance", "distance"),
        ("bregman", "reverse", "swap"),
        ("describe", "mean", "summary"),
        ("normalize", "changed", "neighbours"),
        ("wasserstein", "w1", "done"),
        ("pca", "kept", "project"),
        ("pca", "error", "reconstruct"),
    ],
)
def test_a_score_first_comes_with_its_step(lesson, name, phase):
    recording = run(lesson)
    assert [name in measures for measures in recording.measures].index(True) == phases(recording).index(phase)


def test_charts_hold_only_the_terms_so_far():
    divergences, correlation, distances = map(run, ("divergences", "correlation", "distances"))
    assert mark(divergences, 0, "terms", "terms") is None
    assert [len(mark(divergences, i, "terms", "terms").x) for i in range(1, 7)] == [1, 2, 3, 4, 1, 2]
    assert [len(mark(divergences, i, "curve", "outcomes").xy) for i in range(3)] == [0, 1, 2]
    assert [np.count_nonzero(mark(correlation, i, "terms", "terms").height) for i in range(7)] == [*range(6), 26]
    assert [mark(distances, i, "sweep", "curve") is not None for i in range(9)].index(True) == 7
    assert [bool(mark(run("similarity"), i, "vectors", "terms").cells[-1][-1]) for i in (13, 14)] == [False, True]


def test_a_difference_on_one_axis_is_not_said_to_depend_on_r():
    told = captions(run("distances", points="1,1;4,1;2,5"))
    assert "every r gives the same" in told and "costs more" not in told


def test_pca_lists_only_the_axes_so_far():
    recording = run("pca", IRIS)
    steps = [i for i, phase in enumerate(phases(recording)) if phase == "axis"]
    assert [len(recording.explain(i).table.rows) for i in steps] == [1, 2, 3, 4]
    assert [len(mark(recording, i, "variance", "bars").x) for i in steps] == [1, 2, 3, 4]


def test_a_wrong_share_of_variance_disagrees_with_its_work(monkeypatch):
    monkeypatch.setattr(pca, "share_kept", lambda variances, k: variances[k:].sum() / variances.sum())
    recording = run("pca")
    with pytest.raises(AssertionError, match="not what the algorithm got"):
        check_step(recording, phases(recording).index("project"))


def test_ties_are_mentioned():
    grid = points([[i, j] for i in range(3) for j in range(3)])
    for k, tied in ((2, True), (4, False)):
        assert ("just as near" in captions(run("normalize", grid, k=k, query=[(1, 1)]))) is tied
    for x, tied in ((-1, True), (-2, False)):
        assert ("just as short" in captions(run("wasserstein", two_sets([(0, 0)], [(1, 0), (x, 0)])))) is tied


@pytest.mark.parametrize(("values", "apart"), [({}, True), ({"machines": 1}, False), ({"combine": False}, False)])
def test_points_are_said_to_stay_apart_only_if_they_do(values, apart):
    assert ("No one machine" in captions(run("mapreduce", **values))) is apart


@pytest.mark.parametrize("fail", [True, False])
def test_the_formula_for_traffic_counts_a_failure(fail):
    assert run("mapreduce", fail=fail).explain(-1).symbols[0].endswith("+F") is fail


@pytest.mark.parametrize(
    ("lesson", "data", "values"),
    [
        ("similarity", None, {"kind": "counts", "vectors": "7,0,13,2;1,5,999,0", "metric": "minkowski"}),
        ("similarity", None, {"vectors": "0,0;0,0", "metric": "chebyshev"}),
        ("divergences", None, {"distributions": "3,0,5,1,0;1,2,0,1,0", "unit": "nats"}),
        ("bregman", None, {"points": "0.02,1;0.97,0.5"}),
        ("distances", CLOUD, {"metric": "mahalanobis"}),
        ("distances", CLOUD, {"metric": "tanimoto", "points": "0,0;-1,2;3,-1"}),
        ("distances", CLOUD, {"metric": "manhattan", "tour": False}),
        ("correlation", CLOUD, {"bins": 6}),
        ("correlation", points(CLOUD.xy.round() * (1e6, -1e-3)), {"holdout": 0.25}),
        ("describe", IRIS, {"bins": 30}),
        ("describe", built_in("weather"), {}),
        *(("normalize", IRIS, {"method": method, "gain": 2, "metric": "mahalanobis"}) for method in METHODS),
        ("wasserstein", CLOUD, {"p": 2, "shown": 8, "metric": "manhattan"}),
        ("pca", IRIS, {"k": 2, "whiten": True, "holdout": 0.2}),
        ("pca", points(np.random.default_rng(0).normal(size=(20, 12))), {"k": 7}),
        ("mapreduce", IRIS, {"mode": "streaming", "machines": 6}),
        ("mapreduce", CLOUD, {"mode": "cached", "machines": 1, "combine": False}),
    ],
)
def test_the_work_holds_on_other_input_whatever_is_clicked(lesson, data, values):
    recording = run(lesson, data, **values)
    assert recording.ending.name in ("done", "converged")
    for index in range(len(recording)):
        frame = recording.frame(index, COARSE)
        check_step(recording, index)
        check_arithmetic(frame.explanation)
        for tie in (tie for tie in frame.explanation.ties if tie.pick):
            for item in range(0, 50, 3):
                check_step(recording, index, replace(COARSE, picked=(tie.key, item)))


def test_pca_says_the_share_that_it_keeps():
    assert "and with them 92.5% of the variance" in captions(run("pca", IRIS, k=1))
