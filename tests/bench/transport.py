"""The whole Wasserstein lesson, beside POT's exact solver finding W1 and W2 on the same points."""

import numpy as np
import ot

from mllab.lessons.measures.wasserstein.about import two_sets
from tests.bench.timing import median_ms
from tests.helpers import run


def compare(n, m):
    rng, ours, theirs = np.random.default_rng(0), [], []
    A, B = rng.normal(size=(n, 2)), rng.uniform(-2, 3, (m, 2))
    jobs = (
        lambda _: ours.append(run("wasserstein", two_sets(A, B)).result()),
        lambda _: theirs.append([ot.emd2([], [], ot.dist(A, B, "euclidean")), np.sqrt(ot.emd2([], [], ot.dist(A, B)))]),
    )
    lesson, pot = np.median([[median_ms(job, 1) for job in jobs] for _ in range(5)], axis=0).tolist()
    gap = np.abs(np.array([ours[0]["w1"], ours[0]["w2"]]) / theirs[0] - 1).max()
    return {
        "points": f"{n} + {m}",
        "lesson_ms": lesson,
        "pot_ms": pot,
        "ratio": lesson / pot,
        "difference": f"{gap:.0e}",
    }


def measure():
    return [compare(*sizes) for sizes in ((30, 40), (300, 300), (300, 299), (500, 500))]
