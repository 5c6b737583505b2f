"""Cluster numbers count from 0. These two stand for no cluster."""

from collections.abc import Iterable, Sequence

import numpy as np

from mllab.arrays import Ints

NOISE, UNSEEN = -1, -2


def from_members(n: int, clusters: Iterable[tuple[int, Ints]], rest: int = UNSEEN) -> Ints:
    """A label for each of n points, from each cluster's number and rows."""
    labels = np.full(n, rest, np.int32)
    for cluster, rows in clusters:
        labels[rows] = cluster
    return labels


def cluster_sizes(labels: Ints, k: int = 0) -> Ints:
    if len(labels) > 5000 and 0 < (k := max(k, int(labels.max()) + 1)) <= 25:  # a pass for each is then quicker
        small = labels.astype(np.int8)
        return np.array([np.count_nonzero(small == j) for j in range(k)])
    return np.bincount(labels[labels >= 0], minlength=k)


def survivors_first(n: int, survivors: Sequence[int], lost: Sequence[int]) -> Ints:
    """Numbers for n clusters, so that each keeps its own through the merges and the last ones count from 0."""
    order = list(dict.fromkeys([*survivors, *reversed(lost), *range(n)]))
    return np.argsort(order)
