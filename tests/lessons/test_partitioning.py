"""k-medoids, Gaussian mixtures and MapReduce."""

import kmedoids
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.mixture import GaussianMixture

from mllab.text import vector
from tests.helpers import final, noisy_classes, points, run, seeds


@given(seeds, st.integers(1, 6), st.sampled_from(["euclidean", "chebyshev"]))
def test_kmedoids_equals_pam(seed, k, metric):
    data = noisy_classes(seed)
    distances, recording = cdist(data.xy, data.xy, metric), run("kmedoids", data, k=k, metric=metric)
    built = recording.states[k - 1]
    assert built.cost == pytest.approx(kmedoids.pam_build(distances, k).loss)
    assert recording.states[-1].cost == pytest.approx(kmedoids.pam(distances, built.medoids.copy(), 100).loss)


def test_each_trial_costs_what_its_swap_would():
    data = noisy_classes(2, 25)
    start, swap = run("kmedoids", data, start="random").states[:2]
    for point in set(range(25)) - set(start.medoids):
        costs = [cdist(data.xy, data.xy[[*np.delete(start.medoids, j), point]]).min(axis=1).sum() for j in range(3)]
        assert swap.trials[point] == pytest.approx(min(costs))


def test_kmedoids_presets():
    assert 14 not in final("kmedoids", preset="outlier")["medoids"]
    assert final("kmedoids", preset="outlier")["ari"] == 1
    mended = run("kmedoids", preset="random").measures
    assert mended[0]["ari"] < 0.7 < 0.95 < mended[-1]["ari"]
    assert final("kmedoids", preset="stretched")["ari"] < 0.5


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(seeds, st.sampled_from(["full", "diagonal", "spherical"]))
def test_gmm_equals_scikit_learn_round_for_round(seed, shape):
    recording = run(
        "gmm",
        noisy_classes(seed, 120),
        seed=seed,
        covariance=shape,
        max_rounds=8,
        tolerance=0,
        floor=1e-3,
        normalise="zscore",
    )
    X, first, ours = recording.lesson.job.X, recording.states[0].mixture, recording.states[-1]
    precisions = np.linalg.inv(first.covariances)
    precisions = {"full": precisions, "diagonal": precisions.diagonal(0, 1, 2), "spherical": precisions[:, 0, 0]}[shape]
    theirs = GaussianMixture(
        3,
        covariance_type=shape.replace("onal", ""),
        tol=0,
        reg_covar=1e-3 * X[:, 0].var(),
        max_iter=8,
        weights_init=first.weights,
        means_init=first.means,
        precisions_init=precisions,
    ).fit(X)
    assert ours.mixture.means == pytest.approx(theirs.means_)
    assert ours.likelihood == pytest.approx(theirs.score(X))
    assert ours.labels.tolist() == theirs.predict(X).tolist()


@given(seeds)
def test_em_never_lowers_the_likelihood(seed):
    likelihoods = [state.likelihood for state in run("gmm", noisy_classes(seed), seed=seed, floor=0).states[1:]]
    assert (np.diff(likelihoods) >= -1e-9).all()


def test_a_singular_covariance_needs_the_floor():
    line = points([[i, 2 * i] for i in range(20)])
    ending = run("gmm", line, floor=0).ending
    assert ending.name == "diverged"
    assert run("gmm", line, **ending.remedies[0].values).ending.name == "converged"


def test_deviations_are_listed_in_the_order_of_the_columns():
    xy = np.random.default_rng(0).normal(size=(200, 2)) @ [[1, 2], [0, 4]]
    (row,) = run("gmm", points(xy), k=1).explain(-1).table.rows
    assert row.cells[2] == vector(xy.std(axis=0))


def test_gmm_presets():
    assert min(final("gmm")["ari"], final("gmm", preset="densities")["ari"]) > 0.95
    assert final("gmm", preset="spherical")["ari"] < 0.3
    assert run("gmm", preset="collapse").ending.name == "diverged"
    assert final("gmm", preset="collapse")["means"][2] == pytest.approx([6, 3])


@given(seeds, st.sampled_from(["batch", "cached"]), st.integers(1, 6), st.booleans(), st.booleans())
def test_batch_modes_equal_kmeans(seed, mode, machines, combine, fail):
    data = noisy_classes(seed)
    ours = final("mapreduce", data, seed=seed, mode=mode, machines=machines, combine=combine, fail=fail)
    single = final("kmeans", data, seed=seed, refill=False)
    assert ours["labels"] == single["labels"]
    assert np.array(ours["centres"]) == pytest.approx(np.array(single["centres"]))


def test_traffic_by_hand():
    # Two rounds over 8 points in 2 columns. Each round: 3 × 2 numbers of centres, and 2 records of 4.
    moved = final("mapreduce", noisy_classes(0, 8), k=1, machines=2, fail=False)["moved"]
    assert (moved["batch"], moved["cached"]) == (2 * 16 + 2 * 14, 16 + 2 * 14)


def test_a_stream_of_one_cluster_ends_at_the_mean():
    data = noisy_classes(0)
    assert final("mapreduce", data, k=1, mode="streaming")["centres"][0] == pytest.approx(data.xy.mean(axis=0))


def test_mapreduce_presets():
    usual = final("mapreduce")
    assert final("mapreduce", preset="no-combiner")["traffic"] > 2 * usual["traffic"]
    assert final("mapreduce", preset="cached")["traffic"] < usual["traffic"] / 2
    assert (
        final("mapreduce", preset="streaming")["sse"]
        > 1.1 * final("mapreduce", preset="streaming", mode="batch")["sse"]
    )
