"""What CHAMELEON, CURE, DBSCAN and DENCLUE find when little or nothing is set."""

import numpy as np
import pytest

from mllab.data.generators import Recipe
from mllab.lessons.clustering.chameleon.algorithm import knn_graph
from mllab.lessons.clustering.denclue.bandwidth import usual_bandwidth
from mllab.maths.bisection import bisect, bisect_quickly, cut_edges
from mllab.maths.distances import Metric
from mllab.maths.stability import steadiest
from tests.helpers import final, points, run
from tests.lessons.planted import planted, scores, truth


def ari(lesson, data, **values):
    classes = truth(data)
    given = {"k": classes.max() + 1} if lesson in ("cure", "chameleon") else {}
    return scores(classes, final(lesson, data, **given, **values)["labels"])[0]


def test_chameleon_does_not_creep_along_a_line_of_noise():
    data = planted("letters", 6)
    assert ari("chameleon", data) > 0.9 > 0.8 > ari("chameleon", data, beta=0, tightest=False)


def test_the_leak_is_the_ratio_cut():
    recording = run("chameleon", Recipe("blobs", 300, 0.6).make())
    W, labels = recording.lesson.graph.toarray(), np.array(recording.result()["labels"])
    shares = [W[labels == j][:, labels != j].sum() / (labels == j).sum() for j in range(4)]
    assert recording.states[-1].leak == pytest.approx(sum(shares)) and sum(shares) > 0


def test_the_quick_cut_is_nearly_as_light():
    W, _ = knn_graph(np.random.default_rng(0).random((4000, 2)) * [3, 1], 15, Metric())
    side = bisect_quickly(W)
    assert 1000 <= side.sum() <= 3000 and cut_edges(W, side).sum() < 1.5 * cut_edges(W, bisect(W)).sum()


def test_cure_calls_no_point_inside_a_cluster_noise():
    data = planted("discs", 1, 1500)
    clean = truth(data) >= 0
    wary, plain = (np.array(final("cure", data, wary=wary)["labels"]) < 0 for wary in (True, False))
    assert wary[clean].mean() < 0.003 < 0.01 < plain[clean].mean() and wary[~clean].any()


def test_the_steadiest_scale_is_past_the_fragments_and_before_the_join():
    rows = np.arange(120)
    labellings = [rows // 5, rows // 10, rows // 20, *[rows // 60] * 3, *[rows * 0] * 3]
    assert steadiest(1.1 ** np.arange(9), labellings, 3, 1.22) == 5
    assert steadiest(1.1 ** np.arange(3), labellings[-3:], 3, 1.22) is None


@pytest.mark.parametrize(("lesson", "name"), [("dbscan", "eps"), ("denclue", "bandwidth")])
def test_an_automatic_scale_follows_the_unit(lesson, name):
    data = planted("bells", 3, 500)
    found = [final(lesson, points(data.xy * unit))[name] / unit for unit in (1, 3e-7, 7e8)]
    assert found == pytest.approx([found[0]] * 3, rel=0.01)


def test_denclue_parts_what_the_usual_bandwidth_joins():
    data = Recipe("moons", 200, 0.2).make()
    assert ari("denclue", data) > 0.95 > 0.5 > ari("denclue", data, bandwidth=usual_bandwidth(data.xy))


def test_dbscan_parts_clusters_whose_tails_touch():
    assert ari("dbscan", planted("bells", 3)) > 0.85


@pytest.mark.parametrize("lesson", ["dbscan", "denclue"])
def test_one_cloud_is_not_broken_up(lesson):
    labels = np.array(final(lesson, points(np.random.default_rng(0).normal(size=(500, 2))))["labels"])
    assert np.bincount(labels[labels >= 0]).max() > 400


@pytest.mark.slow
@pytest.mark.sweep(one_in=8)
@pytest.mark.parametrize(
    ("lesson", "kind"),
    [("chameleon", "letters"), ("chameleon", "unlike"), ("cure", "discs"), ("dbscan", "doodles"), ("denclue", "bells")],
)
def test_the_defaults_suit_a_whole_kind(lesson, kind):
    assert np.mean([ari(lesson, planted(kind, 200 + seed)) for seed in range(6)]) >= 0.85


@pytest.mark.slow
def test_chameleon_suits_small_sets_of_letters():
    assert np.mean([ari("chameleon", planted("letters", 200 + seed, 3000)) for seed in range(10)]) >= 0.85
