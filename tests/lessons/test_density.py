"""DBSCAN, OPTICS and DENCLUE."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.cluster import DBSCAN, cluster_optics_dbscan, cluster_optics_xi, compute_optics_graph
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KernelDensity

from mllab.data.generators import Recipe
from mllab.text import say
from tests.helpers import final, noisy_classes, points, reference, reference_data, run, seeds

METRICS = st.sampled_from(["euclidean", "manhattan", "chebyshev", "cosine"])


@given(seeds, st.floats(0.01, 1.5), st.integers(1, 9), METRICS)
def test_dbscan_equals_scikit_learn(seed, eps, least, metric):
    data = noisy_classes(seed, 150)
    ours, theirs = (
        final("dbscan", data, eps=eps, min_points=least, metric=metric),
        DBSCAN(eps, min_samples=least, metric=metric).fit(data.xy),
    )
    assert ours["labels"] == theirs.labels_.tolist()
    assert np.flatnonzero(ours["core"]).tolist() == theirs.core_sample_indices_.tolist()


@pytest.mark.parametrize("eps", [1, 2**0.5, 2, 5, 1000])
def test_dbscan_with_points_on_the_rim_and_copies(eps):
    xy = np.random.default_rng(0).integers(0, 30, (900, 2))
    assert (
        final("dbscan", points(xy), eps=eps, min_points=7)["labels"]
        == DBSCAN(eps, min_samples=7).fit_predict(xy).tolist()
    )


@pytest.mark.parametrize("record", reference("clustering"))
def test_dbscan_on_published_sets(record):
    found = final("dbscan", reference_data(record), eps=record["dbscan_eps"], min_points=record["dbscan_min_points"])
    assert (found["clusters"], found.get("noise", 0)) == (record["dbscan_clusters"], record["dbscan_noise"])


def test_all_noise_and_one_cluster_say_what_to_do():
    assert "raise ε" in say(run("dbscan", eps=1e-6).explain(-1).caption)
    assert "raise ε" in say(run("dbscan", eps=0.104).explain(-1).caption)
    assert "lower it" in say(run("dbscan", eps=1e6).explain(-1).caption)


def test_dbscan_presets():
    assert final("dbscan")["ari"] == final("dbscan", preset="shapes")["ari"] == 1
    low, high = (final("dbscan", preset="densities", eps=eps)["labels"] for eps in (0.2, 0.8))
    assert low[0] != low[70] and low[140:].count(-1) > 50
    assert high[0] == high[70]


@given(seeds, st.integers(2, 9), st.sampled_from([0, 0.7]))
def test_optics_equals_scikit_learn(seed, least, eps):
    # Manhattan distances between binary fractions are exact, so both break their ties alike.
    xy = np.round(noisy_classes(seed, 50).xy * 1024) / 1024
    ours = final("optics", points(xy), min_points=least, eps=eps, cut=0.6, metric="manhattan")
    order, core, reach, _ = compute_optics_graph(
        xy,
        min_samples=least,
        max_eps=eps or np.inf,
        metric="manhattan",
        p=1,
        metric_params=None,
        algorithm="auto",
        leaf_size=30,
        n_jobs=None,
    )
    assert ours["order"] == order.tolist()
    assert [np.inf if r is None else r for r in ours["reachability"]] == pytest.approx(reach)
    assert (
        ours["labels"]
        == cluster_optics_dbscan(reachability=reach, core_distances=core, ordering=order, eps=0.6).tolist()
    )


@given(seeds, st.integers(2, 9), st.floats(0.01, 0.4), st.sampled_from([0, 0.5]))
def test_xi_valleys_equal_scikit_learn(seed, least, xi, eps):
    walk = run("optics", noisy_classes(seed, 200), min_points=least, extract="xi", xi=xi, smallest=0.03, eps=eps).lesson
    labels, nested = cluster_optics_xi(
        reachability=walk.reach[walk.place],
        predecessor=walk.predecessor[walk.place],
        ordering=walk.order,
        min_samples=least,
        min_cluster_size=6,
        xi=xi,
    )
    assert [list(valley) for valley in walk.valleys] == nested.tolist()
    assert walk.found[walk.place].tolist() == labels.tolist()


def test_a_cut_has_dbscans_core_points_but_may_lose_its_border_points():
    walk = run("optics")
    ours, theirs = np.array(walk.result()["labels"]), DBSCAN(walk.lesson.level, min_samples=8).fit(walk.lesson.job.X)
    core = theirs.core_sample_indices_
    assert adjusted_rand_score(ours[core], theirs.labels_[core]) == 1 and (ours[core] >= 0).all()
    assert set(np.flatnonzero(theirs.labels_ < 0)) < set(np.flatnonzero(ours < 0))
    assert "border points" in say(walk.explain(-1).caption)


def test_optics_presets():
    assert final("optics", preset="xi")["clusters"] == 3 and final("optics", preset="xi")["noise"] < 20
    for level in (0.15, 0.25, 0.4, 0.7, 1):
        labels = final("optics", preset="one-level", cut=level)["labels"]
        assert np.median(labels[:70]) == np.median(labels[70:140]) or labels[140:].count(-1) > 35


@pytest.mark.parametrize(("seed", "size", "within"), [(0, 100, 0.01), (1, 200, 0.01), (2, 4000, 0.05)])
def test_attractors_are_the_modes_of_a_kernel_density_estimate(seed, size, within):
    data = Recipe("blobs", size, seed=seed).make()
    estimate, found = (
        KernelDensity(bandwidth=0.6).fit(data.xy),
        np.array(final("denclue", data, bandwidth=0.6)["attractors"]),
    )
    for start in [*found, *data.xy[:: size // 8]]:
        mode = minimize(lambda x: -estimate.score(x[None]), start, method="Nelder-Mead").x
        assert np.linalg.norm(found - mode, axis=1).min() < within


def test_the_field_shown_is_the_density():
    lesson = run("denclue").lesson
    grid = lesson.job.bounds.grid(7, 5)
    assert -lesson.ground.at(grid) == pytest.approx(lesson.density.at(grid))


def test_denclue_presets():
    assert final("denclue")["ari"] == 1 and final("denclue")["noise"] > 3
    assert len(final("denclue", preset="centres")["attractors"]) == 4
    assert final("denclue", preset="wide")["clusters"] == 1 < 6 < final("denclue", preset="narrow")["clusters"]
