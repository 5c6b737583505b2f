"""Time and peak memory at ten times the size (or at the limit), against the same lesson at a tenth of that."""

import multiprocessing
import resource

from mllab.data.generators import Recipe
from tests.bench.timing import median_ms
from tests.helpers import run

SIZES = {
    "kmeans": 10**6,
    "gmm": 10**6,
    "dbscan": 10**5,
    "optics": 10**5,
    "cure": 10**5,
    "chameleon": 10**5,
    "denclue": 10**5,
    "clique": 10**5,
    "proclus": 10**5,
    "mapreduce": 10**5,
    "kmedoids": 10**4,
    "agglomerative": 10**4,
    "divisive": 5000,
}


def record(lesson, points):
    data = Recipe("subspaces" if lesson in ("clique", "proclus") else "blobs", points, 0.6).make()
    took = median_ms(lambda _: run(lesson, data).frame(-1), 1)
    return took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure():
    rows = []
    for lesson, points in SIZES.items():
        with multiprocessing.get_context("spawn").Pool(1) as process:
            (small, _), (large, peak) = (process.apply(record, (lesson, size)) for size in (points // 10, points))
        rows.append(
            {"lesson": lesson, "points": points, "ms": large, "ratio_to_a_tenth": large / small, "peak_mb": peak}
        )
    return rows
