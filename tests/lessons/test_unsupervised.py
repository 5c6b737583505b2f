"""Choosing k, spectral clustering, outliers and t-SNE, against scikit-learn and finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, SpectralClustering
from sklearn.datasets import load_digits
from sklearn.ensemble import IsolationForest
from sklearn.manifold import TSNE, trustworthiness
from sklearn.manifold._t_sne import _joint_probabilities
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors, kneighbors_graph

from mllab.data.generators import Recipe
from mllab.lessons.measures.tsne.algorithm import divergence, kl_gradient
from mllab.runs.advice import advice
from mllab.text import say
from tests.helpers import experiment, final, noisy_classes, points, run, seeds

METRICS = st.sampled_from(["euclidean", "manhattan", "chebyshev", "cosine"])
few = settings(max_examples=8)


@few
@given(seeds, METRICS)
def test_validity_scores_equal_scikit_learn(seed, metric):
    data = noisy_classes(seed, 30)
    recording = run(
        "cluster-validity", data, clusterer="agglomerative", settings="linkage=average", k_max=5, metric=metric
    )
    found, last = recording.result(), recording.measures[-1]
    for k in range(2, 6):
        labels = AgglomerativeClustering(k, linkage="average").fit_predict(data.xy)
        assert found["silhouette"][str(k)] == pytest.approx(metrics.silhouette_score(data.xy, labels, metric=metric))
        assert found["davies_bouldin"][str(k)] == pytest.approx(metrics.davies_bouldin_score(data.xy, labels))
    assert found["silhouette"][str(found["best_k"])] == max(found["silhouette"].values())
    assert last["rand"] == pytest.approx(metrics.rand_score(data.labels, found["labels"]))
    counts = metrics.cluster.contingency_matrix(data.labels, found["labels"])
    assert last["purity"] == pytest.approx(counts.max(axis=0).sum() / 30)


def test_the_elbow_and_the_silhouette_find_five_blobs():
    recording = run("cluster-validity", Recipe("blobs", 100, 0.15, 3, 5).make(), k_max=8)
    assert [state.k for state in recording.states[-3:]] == [5, 5, 5]


def test_validity_presets():
    noise = final("cluster-validity", preset="noise")
    assert 0.35 < noise["silhouette"][str(noise["best_k"])] < 0.45
    rings = run("cluster-validity", preset="rings")
    two = next(m for m in rings.measures if m["k"] == 2 and "silhouette" in m)
    assert two["ari"] == 1 and two["silhouette"] < 0.3 and rings.result()["best_k"] != 2


@pytest.mark.parametrize(("n", "normalised"), [(60, True), (60, False), (700, True)])
def test_spectral_equals_scikit_learn(n, normalised):
    data = Recipe("blobs", n, 0.75, 2, 3).make()
    W = kneighbors_graph(data.xy, 7).toarray()
    W = np.maximum(W, W.T)
    ours = final("spectral", data, k=3, neighbours=7, normalised=normalised)
    assert ours["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(laplacian(W, normed=normalised))[:7], abs=1e-9)
    theirs = SpectralClustering(3, affinity="precomputed", random_state=0).fit_predict(W)
    assert not normalised or metrics.adjusted_rand_score(theirs, ours["labels"]) == 1


def test_spectral_presets():
    assert final("spectral")["ari"] == 1
    rings = final("spectral", preset="rings")
    assert rings["ari"] == 1 and rings["eigenvalues"][1] == 0 < rings["eigenvalues"][2]
    assert final("spectral", preset="bridges")["ari"] < 0.5
    shattered = final("spectral", preset="shattered")
    assert shattered["ari"] < 0.5 and not any(shattered["eigenvalues"])


@few
@given(seeds, METRICS, st.integers(1, 9))
def test_outlier_scores_equal_scikit_learn(seed, metric, k):
    X = np.random.default_rng(seed).standard_t(3, (40, 3))
    ours = {m: final("outliers", points(X), method=m, k=k, metric=metric)["scores"] for m in ("lof", "knn", "zscore")}
    assert ours["lof"] == pytest.approx(-LocalOutlierFactor(k, metric=metric).fit(X).negative_outlier_factor_, rel=1e-4)
    assert ours["knn"] == pytest.approx(NearestNeighbors(n_neighbors=k, metric=metric).fit(X).kneighbors()[0][:, -1])
    assert ours["zscore"] == pytest.approx(np.abs(zscore(X)).max(axis=1))


def test_isolation_scores_are_near_scikit_learn():
    X = np.random.default_rng(1).standard_t(3, (400, 3))
    theirs = -IsolationForest(n_estimators=200, random_state=0).fit(X).score_samples(X)
    errors = np.abs(final("outliers", points(X), method="isolation", trees=200)["scores"] - theirs)
    assert errors.mean() < 0.012 and errors.max() < 0.05


def test_copies_of_a_point_are_each_other_s_neighbours():
    assert final("outliers", points([[0, 0]] * 9 + [[3, 4]]), method="knn", k=2)["scores"] == [0] * 9 + [5]
    assert "9 rows are the same" in say(run("outliers", points([[0, 0]] * 9 + [[3, 4]])).frame(0).notes[0])


def test_outlier_presets():
    assert final("outliers")["outliers"] == [80, 81]
    for preset in ("global", "zscore"):
        scores = np.array(final("outliers", preset=preset)["scores"])
        assert scores.argmax() == 81 and (scores > scores[80]).sum() > 10
    depths = run("outliers", preset="isolation").states[-1].depths
    assert depths[81] == depths.min() < np.median(depths) / 2


@few
@given(seeds)
def test_tsne_chances_and_gradient(seed):
    X = np.random.default_rng(seed).normal(size=(14, 4))
    last = run("tsne", points(X), perplexity=4, iterations=12).states[-1]
    assert squareform(last.P) == pytest.approx(_joint_probabilities(squareform(pdist(X) ** 2), 4, 0), abs=1e-5)
    slopes = approx_fprime(last.Y.ravel(), lambda y: divergence(last.P, y.reshape(-1, 2)))
    assert kl_gradient(last.P, last.Y).ravel() == pytest.approx(slopes, abs=1e-6)


def test_tsne_is_as_trustworthy_as_scikit_learn():
    X = load_digits().data[-200:]
    ours = np.transpose(list(final("tsne", points(X))["transformed"].values()))
    theirs = TSNE(perplexity=20, random_state=0, max_iter=400).fit_transform(X)
    assert trustworthiness(X, ours) > trustworthiness(X, theirs) - 0.01


def test_tsne_presets():
    def widths(xy):
        return np.array([part.std(axis=0).mean() for part in np.split(xy, 3)])

    def clumping(xy):
        """How much nearer the nearest neighbour is than the tenth."""
        d = np.sort(squareform(pdist(xy)))
        return np.median(d[:, 10] / d[:, 1])

    sizes, noise = run("tsne", preset="sizes"), run("tsne", preset="noise")
    before, after = widths(sizes.experiment.data.xy), widths(sizes.states[-1].Y)
    assert before.max() > 8 * before.min() and after.max() < 1.5 * after.min()
    assert clumping(noise.states[-1].Y) > 2 * clumping(noise.experiment.data.xy)


def test_quiet_pixels_are_not_taken_for_another_unit():
    X = np.random.default_rng(0).random((20, 60))
    assert advice(experiment("tsne")) is None
    assert advice(experiment("tsne", points(X * ([1] * 59 + [1000]))))
