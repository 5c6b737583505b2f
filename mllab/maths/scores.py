"""How good a clustering is."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.labels import cluster_sizes


def cluster_sums(X: Floats, labels: Ints, k: int) -> Floats:
    return np.column_stack([np.bincount(labels, column, k) for column in X.T])


def sse(X: Floats, labels: Ints) -> float:
    """The sum of squared distances from each point to the mean of its cluster."""
    sizes = np.maximum(np.bincount(labels), 1)
    means = cluster_sums(X, labels, len(sizes)) / sizes[:, None]
    return float(((X - means[labels]) ** 2).sum())


def adjusted_rand(a: Ints, b: Ints) -> float:
    """Agreement of two partitions over pairs of points: 1 if equal, about 0 by chance."""

    def pairs(sizes: Ints) -> float:
        return float((sizes * (sizes - 1) // 2).sum())

    if len(a) < 2:
        return 1.0
    rows, columns = int(a.max()) + 1, int(b.max()) + 1
    whole = np.min_scalar_type(-rows * columns - 1)  # small integers are quicker to count
    cells = a.astype(whole) * columns + b.astype(whole)
    if rows * columns < 10 * len(a):
        table = cluster_sizes(cells, rows * columns).reshape(rows, columns)
        sizes = table.sum(axis=1), table.sum(axis=0), table
    else:  # the table would be huge, and nearly empty
        sizes = np.bincount(a), np.bincount(b), np.unique(cells, return_counts=True)[1]
    in_a, in_b, in_both = map(pairs, sizes)
    by_chance = in_a * in_b / (len(a) * (len(a) - 1) / 2)
    at_best = (in_a + in_b) / 2
    return 1.0 if at_best == by_chance else (in_both - by_chance) / (at_best - by_chance)
