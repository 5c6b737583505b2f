"""A whole lesson, recorded, beside scikit-learn doing the same work on the same rows."""

import warnings

import numpy as np
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import IsolationForest
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline

from mllab.data.generators import Recipe
from mllab.lessons.classification.face_recognition.faces import drawn_faces
from tests.bench.timing import median_ms
from tests.helpers import points, run


def each_k(X, _):
    return [silhouette_score(X, KMeans(k, init="random", n_init=8).fit_predict(X)) for k in range(2, 8)]


def faces(*steps):
    def fit(X, y):
        known = np.arange(len(y)) % 3 != 1
        return make_pipeline(PCA(16), *steps, KNeighborsClassifier(1)).fit(X[known], y[known]).predict(X)

    return fit


def cases():
    def blobs(n):
        return Recipe("blobs", n, 0.6).make()

    spectral, people = SpectralClustering(3, affinity="nearest_neighbors", n_neighbors=9), drawn_faces(40, 9)
    yield "cluster-validity", blobs(2000), {}, each_k
    yield "spectral", blobs(5000), {}, lambda X, _: spectral.fit(X)
    yield "outliers", blobs(20_000), {"method": "lof"}, lambda X, _: LocalOutlierFactor(5).fit(X)
    yield "outliers", blobs(20_000), {"method": "isolation"}, lambda X, _: IsolationForest().fit(X).score_samples(X)
    yield "tsne", points(load_digits().data[:1000]), {}, lambda X, _: TSNE(perplexity=20, max_iter=300).fit(X)
    yield "face-recognition", people, {"method": "eigenfaces"}, faces()
    yield "face-recognition", people, {"method": "fisherfaces"}, faces(LinearDiscriminantAnalysis())


def compare(lesson, data, values, baseline):
    X = np.column_stack([data.columns[i].values for i in data.features])
    ours = median_ms(lambda i: run(lesson, data, seed=i, **values).result(), 3)
    with warnings.catch_warnings(action="ignore"):
        theirs = median_ms(lambda _: baseline(X, data.labels), 3)
    name = values.get("method", lesson)
    return {"lesson": name, "rows": len(X), "lesson_ms": ours, "baseline_ms": theirs, "ratio": ours / theirs}


def measure():
    return [compare(*case) for case in cases()]
