"""DIANA, CURE and CHAMELEON."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from mllab.data.generators import Recipe
from mllab.lessons.clustering.chameleon import algorithm as chameleon
from mllab.maths.bisection import bisect, cut_edges
from mllab.maths.distances import Metric
from mllab.maths.labels import from_members
from mllab.scene.marks import Role
from mllab.text import number
from tests.helpers import final, noisy_classes, points, reference, reference_data, run, seeds, table
from tests.lessons.calculator import value_of
from tests.lessons.test_contract import check_step


def clean_ari(data, labels):
    """Without the points that the set itself calls noise."""
    clean = np.array([c >= 0 and data.classes[c] != "noise" for c in data.labels])
    return adjusted_rand_score(data.labels[clean], np.array(labels)[clean])


def test_single_linkage_on_a_grid_with_copies():
    xy = np.random.default_rng(0).integers(0, 12, (150, 2)).astype(float)
    heights = np.array(final("agglomerative", points(xy), linkage="single")["merges"])[:, 2]
    assert heights == pytest.approx(linkage(xy, "single")[:, 2])


def test_diana_by_hand():
    # On a line at 0, 1, 3, 7, 12: 12 leaves first (mean 9.25), and 7 follows (17/3 against 5). Then 3 leaves 0 and 1.
    recording = run("divisive", points([[x, 0] for x in (0, 1, 3, 7, 12)]), k=2)
    assert recording.states[1].candidates[0] == (4, 9.25, 0, 9.25)
    assert recording.states[2].candidates[0] == pytest.approx((3, 17 / 3, 5, 2 / 3))
    assert recording.result()["labels"] == [0, 0, 0, 1, 1]
    assert [merge[2] for merge in recording.result()["merges"]] == [1, 3, 5, 12]


@given(seeds)
def test_no_point_wants_to_leave_after_a_split(seed):
    data = noisy_classes(seed, 30)
    d = cdist(data.xy, data.xy)
    for split in run("divisive", data).lesson.splits:
        whole = [*split.rest, *split.splinter]
        assert split.cluster.diameter == pytest.approx(d[np.ix_(whole, whole)].max())
        for point in split.rest if len(split.rest) > 1 else ():
            assert d[point, split.rest].sum() / (len(split.rest) - 1) <= d[point, split.splinter].mean() + 1e-12


def test_dianas_table_of_differences_holds_as_displayed():
    recording = run("divisive")
    tables = [recording.explain(i).table for i, state in enumerate(recording.states) if state.candidates]
    for a, b, difference in (map(value_of, row.cells[1:]) for told in tables for row in told.rows):
        assert a - b == pytest.approx(difference, abs=1e-9)


@pytest.mark.parametrize("lesson", ["agglomerative", "divisive", "kmedoids"])
def test_a_small_data_set_shows_its_distances_under_its_own_names(lesson):
    data = table("id,x,y\nP,0,0\nQ,3,4\nR,0,8\nS,9,9\n")
    (matrix,) = (mark for mark in run(lesson, data, k=2).frame(0).plots["matrix"].marks if mark.key == "matrix")
    assert matrix.cells[:2] == [["", "P", "Q", "R", "S"], ["P", "0", "5", "8", "12.7"]]
    assert not run(lesson).frame(0).plots["matrix"].marks


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_each_linkage_is_worked_and_its_matrix_marks_the_closest_pair(method):
    recording = run("agglomerative", noisy_classes(1, 9), linkage=method)
    for index, height in enumerate(linkage(recording.lesson.job.X, method)[:, 2], 1):
        check_step(recording, index)
        (matrix,) = recording.frame(index).plots["matrix"].marks
        assert np.array(matrix.cells)[matrix.colour == Role.ACCENT].tolist() == [number(height)] * 2


def test_divisive_presets():
    assert final("divisive", preset="by-hand")["labels"] == [0, 0, 0, 0, 1, 1, 1]
    assert len(set(final("divisive", preset="middle", k=2)["labels"][16:32])) == 2
    assert final("divisive", preset="moons")["ari"] < 0.6


@given(seeds, st.integers(1, 5))
def test_cure_between_single_and_centroid_linkage(seed, k):
    data, plain = noisy_classes(seed, 40), {"k": k, "partitions": 1, "outliers": False}
    for method, values in (("single", {"shrink": 0, "representatives": 40}), ("centroid", {"shrink": 1})):
        tree = linkage(data.xy, method)
        tree[:, 2] = np.arange(39)  # cut by the order of merges, since centroid heights can fall
        clusters = run("cure", data, **plain, **values).states[-1].clusters
        ours = from_members(40, enumerate(cluster.members for cluster in clusters))
        assert adjusted_rand_score(ours, fcluster(tree, k, "maxclust")) == 1


@pytest.mark.parametrize("record", reference("clustering"))
@pytest.mark.slow
def test_cure_and_chameleon_on_their_papers_sets(record):
    data = reference_data(record)
    if "cure" in record["file"]:
        assert all(final("cure", data, k=record["k"], representatives=c)["ari"] >= 0.9 for c in (20, 40))
    elif record["file"] != "clustering/s-set1.arff":
        assert clean_ari(data, final("chameleon", data, k=record["k"])["labels"]) >= 0.85


def test_cure_presets():
    assert final("cure")["ari"] > 0.95 > 0.8 > final("cure", preset="centroid")["ari"]
    sampled = run("cure", preset="sample")
    assert len(sampled.lesson.sample) == 800 and sampled.measures[-1]["ari"] > 0.9
    assert final("cure", preset="outliers")["ari"] < 0.1 < 0.9 < final("cure", preset="outliers", outliers=True)["ari"]


def test_bisection_is_near_the_best_balanced_cut():
    ratios = []
    for seed in range(25):
        W, _ = chameleon.knn_graph(noisy_classes(seed, 12).xy, 5, Metric())
        sides = np.array([side for side in product([0, 1], repeat=12) if 3 <= sum(side) <= 9])
        best, side = (sides @ W.toarray() * (1 - sides)).sum(axis=1).min(), bisect(W)
        assert 3 <= side.sum() <= 9
        ratios.append((cut_edges(W, side).sum() + 1e-9) / (best + 1e-9))
    assert np.median(ratios) == pytest.approx(1) and max(ratios) < 1.25


def test_ri_and_rc_by_hand():
    # A chain with weights 4, 1, 2: its halves are cut at 4 and 2, and their border weighs 1.
    W = csr_array(np.diag([4.0, 1, 2], 1) + np.diag([4.0, 1, 2], -1))
    (state,) = filter(None, chameleon.merge(W, (np.array([0, 1]), np.array([2, 3])), 2, 0))
    (pair,) = state.pairs
    assert (pair.ri, pair.rc, pair.score) == pytest.approx((1 / 3, 1 / 3, 1 / 27))


@pytest.mark.parametrize("seed", range(3))
def test_chameleon_finds_shapes_in_noise(seed):
    assert final("chameleon", Recipe("shapes", 1200, 0.3, seed=seed).make())["ari"] > 0.95


@pytest.mark.parametrize("lesson", ["cure", "chameleon"])
def test_the_final_clusters_never_changed_colour(lesson):
    recording = run(lesson)
    last = np.array(recording.result()["labels"])
    for state in (state for state in recording.states if state.phase == "merge"):
        labels = recording.lesson.labels(state)
        assert all((last[labels == j] == j).mean() > 0.8 for j in range(last.max() + 1))


def test_chameleon_presets():
    assert final("chameleon", preset="densities")["ari"] > 0.95
    assert final("chameleon", preset="shattered")["ari"] < 0.4
