"""A whole clustering lesson, recorded, beside scikit-learn or SciPy on the same points."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import DBSCAN, OPTICS, KMeans
from sklearn.mixture import GaussianMixture

from mllab.data.generators import Recipe
from tests.bench.timing import median_ms
from tests.helpers import run


def same_start(xy, ours):
    return KMeans(4, init=np.array(ours["start"]), n_init=1, tol=0).fit(xy)


def same_guess(xy, ours):
    precisions = [np.diag(4 / xy.var(axis=0))] * 4
    first = {"means_init": ours["start"], "weights_init": [0.25] * 4, "precisions_init": precisions}
    return GaussianMixture(4, tol=1e-4, max_iter=200, init_params="random_from_data", **first).fit_predict(xy)


CASES = (
    ("kmeans", 100_000, {}, same_start),
    ("gmm", 100_000, {"k": 4}, same_guess),
    ("dbscan", 10_000, {}, lambda xy, ours: DBSCAN(ours["eps"]).fit(xy)),
    ("optics", 10_000, {}, lambda xy, _: OPTICS(min_samples=8).fit(xy)),
    *(
        ("agglomerative", 10_000, {"linkage": m}, lambda xy, _, m=m: linkage(xy, m))
        for m in ("single", "average", "ward")
    ),
    ("cure", 10_000, {}, lambda xy, _: linkage(xy, "average")),
    ("chameleon", 10_000, {}, lambda xy, _: linkage(xy, "average")),
)


def compare(lesson, points, values, baseline):
    times = []
    for seed in range(3):  # new points each time, or a lesson would reuse its last run
        data, results = Recipe("blobs", points, 0.6, seed).make(), []
        ours = median_ms(lambda _, data=data, results=results: results.append(run(lesson, data, **values).result()), 1)
        times.append([ours, median_ms(lambda _, data=data, results=results: baseline(data.xy, results[0]), 1)])
    ours, theirs = np.median(times, axis=0).tolist()
    name = f"{lesson} {values.get('linkage', '')}".strip()
    return {"lesson": name, "points": points, "lesson_ms": ours, "baseline_ms": theirs, "ratio": ours / theirs}


def measure():
    return [compare(*case) for case in CASES]
