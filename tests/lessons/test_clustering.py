import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from minisom import MiniSom
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from mllab import catalogue
from mllab.data.generators import Recipe
from mllab.lessons.clustering.som.algorithm import lattice
from mllab.maths.scores import adjusted_rand
from tests.helpers import final, noisy_classes, points, reference, reference_data, run, seeds

LINKAGES = ("single", "complete", "average", "ward")


@given(seeds, st.integers(1, 6), st.sampled_from(["random", "kmeans++"]))
def test_kmeans_equals_scikit_learn_from_the_same_start(seed, k, start):
    data = noisy_classes(seed, 80)
    ours = final("kmeans", data, seed=seed, k=k, start=start)
    theirs = KMeans(k, init=np.array(ours["start"]), n_init=1, tol=0).fit(data.xy)
    assert ours["labels"] == theirs.labels_.tolist()
    assert ours["sse"] == pytest.approx(theirs.inertia_)


@given(seeds, st.sampled_from(["euclidean", "manhattan", "mahalanobis", "cosine"]))
def test_kmeans_never_raises_its_cost(seed, metric):
    costs = [s.cost for s in run("kmeans", noisy_classes(seed), seed=seed, metric=metric).states if s.phase != "refill"]
    assert (np.diff(costs) <= 1e-9).all()


@pytest.mark.parametrize("lesson", [entry.id for entry in catalogue.ENTRIES if entry.family == "clustering"])
@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_the_unit_does_not_change_the_clusters(lesson, scale):
    data = noisy_classes(1)
    assert final(lesson, points(data.xy * scale))["labels"] == final(lesson, data)["labels"]


def test_too_few_distinct_points_offers_a_smaller_k():
    ending = run("kmeans", points([[0, 0], [1, 1]] * 5), k=3).ending
    assert (ending.name, ending.remedies[0].values) == ("unsuitable", {"k": 2})


def test_rows_with_missing_values_are_left_out_in_place():
    found = final("kmeans", points([[0, 0], [np.nan, 1], [9, 9], [0, 1]]), k=2)["labels"]
    assert found[1] is None
    assert found[0] == found[3] != found[2]


def test_kmeans_presets():
    assert final("kmeans", preset="bad-start")["sse"] > 2 * final("kmeans")["sse"]
    assert final("kmeans", preset="rings")["ari"] < 0.1
    assert "refill" in [state.phase for state in run("kmeans", preset="empty").states]
    data = run("kmeans", preset="outlier").experiment.data
    blob = data.xy[data.labels == 0].mean(axis=0)
    mean, median = (final("kmeans", preset="outlier", metric=m)["centres"][0] for m in ("euclidean", "manhattan"))
    assert np.linalg.norm(mean - blob) > 1.5 > 0.5 > np.linalg.norm(median - blob)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=40))
def test_adjusted_rand_equals_scikit_learn(pairs):
    a, b = np.array(pairs).T
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b))


@given(seeds, st.integers(2, 90), st.sampled_from(LINKAGES), st.integers(1, 8))
def test_agglomerative_equals_scipy(seed, n, method, k):
    data, k = noisy_classes(seed, n), min(k, n)
    ours, theirs = final("agglomerative", data, linkage=method, k=k), linkage(data.xy, method)
    merges = np.array(ours["merges"])
    merges[:, :2].sort(axis=1)
    assert merges == pytest.approx(theirs)
    assert adjusted_rand_score(ours["labels"], fcluster(theirs, k, "maxclust")) == 1
    assert set(ours["labels"]) == set(range(k))


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "minkowski", "mahalanobis", "cosine"])
def test_agglomerative_with_each_distance(metric):
    data = noisy_classes(3, 40)
    distances = pdist(data.xy, metric.replace("manhattan", "cityblock"), **({"p": 3} if metric == "minkowski" else {}))
    heights = np.array(final("agglomerative", data, metric=metric)["merges"])[:, 2]
    assert heights == pytest.approx(linkage(distances, "average")[:, 2])


@pytest.mark.parametrize("record", reference("clustering"))
@pytest.mark.sweep(one_in=3)
def test_agglomerative_on_published_sets(record):
    if record["n"] > 2000:
        pytest.skip("too slow for every run")
    for method in set(LINKAGES) - set(record["order_sensitive"]):
        found = final("agglomerative", reference_data(record), linkage=method, k=record["k"])
        assert found["ari"] == pytest.approx(record[f"{method}_ari"], abs=1e-3)


def test_agglomerative_presets():
    assert [merge[2] for merge in final("agglomerative", preset="by-hand")["merges"]][:4] == [1, 1.5, 2, 4]
    assert (
        final("agglomerative", preset="moons")["ari"]
        == 1
        > 0.6
        > final("agglomerative", preset="moons", linkage="ward")["ari"]
    )
    assert min(np.bincount(final("agglomerative", preset="chain")["labels"])) == 1
    assert final("agglomerative", preset="chain", linkage="ward")["ari"] == 1


@pytest.mark.parametrize("shape", ["blobs", "uniform"])
def test_som_errors_are_minisoms_and_as_small(shape):
    data = Recipe(shape, 400, seed=5).make()
    ours, theirs = (
        final("som", data),
        MiniSom(8, 10, 2, 3.5, 0.5, random_seed=0, sigma_decay_function="linear_decay_to_one"),
    )
    theirs.train(data.xy, 3000, random_order=True)
    assert ours["quantisation_error"] < 1.1 * theirs.quantization_error(data.xy)
    assert ours["topographic_error"] < theirs.topographic_error(data.xy) + 0.05
    theirs.get_weights()[:] = np.reshape(ours["weights"], (8, 10, 2))
    assert ours["quantisation_error"] == pytest.approx(theirs.quantization_error(data.xy))
    assert ours["topographic_error"] == pytest.approx(theirs.topographic_error(data.xy))


def test_one_som_update_equals_minisoms():
    recording = run("som", iterations=1)
    _, before, after, _ = recording.states
    theirs, x = MiniSom(8, 10, 2, before.radius, before.rate), recording.lesson.job.X[before.sample]
    theirs.get_weights()[:] = before.weights.reshape(8, 10, 2)
    theirs.update(x, theirs.winner(x), 0, 1)
    assert after.weights == pytest.approx(theirs.get_weights().reshape(-1, 2))


def test_a_ring_joins_its_ends():
    assert lattice(1, 5, ring=True)[0].tolist() == [0, 1, 2, 2, 1]


def test_som_presets():
    square, tangle = final("som", preset="square"), final("som", preset="tangle")
    assert square["topographic_error"] < 0.03 and square["quantisation_error"] < 0.4
    assert tangle["topographic_error"] > 0.15 and tangle["quantisation_error"] < 0.45
    chain = np.array(final("som", preset="chain")["weights"])
    assert np.linalg.norm(np.diff(chain, axis=0), axis=1).sum() > 4 * 8  # four times the square's side
