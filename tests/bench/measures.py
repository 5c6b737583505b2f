"""A measure's lesson, recorded and with its last frame, beside SciPy and numpy computing the same numbers."""

import numpy as np
from scipy import stats

from mllab.data.generators import Recipe
from tests.bench.timing import median_ms
from tests.helpers import run

CASES = {
    "describe": (200_000, lambda X: (stats.describe(X[:, 0]), stats.ecdf(X[:, 0]), np.histogram(X[:, 0], "sturges"))),
    "distances": (1_000_000, lambda X: np.linalg.inv(np.cov(X.T))),
    "correlation": (200_000, lambda X: (stats.pearsonr(*X.T), stats.spearmanr(X), np.histogram2d(*X.T, 3))),
}


def compare(lesson, points, library):
    data = Recipe("moons", points, 0.8).make()
    jobs = (lambda _: run(lesson, data).frame(-1), lambda _: library(data.xy))
    ours, theirs = np.median([[median_ms(job, 1) for job in jobs] for _ in range(7)], axis=0).tolist()
    return {"lesson": lesson, "points": points, "lesson_ms": ours, "baseline_ms": theirs, "ratio": ours / theirs}


def measure():
    return [compare(lesson, *case) for lesson, case in CASES.items()]
