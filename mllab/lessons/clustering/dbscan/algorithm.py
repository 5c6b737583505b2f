"""DBSCAN: a cluster is all that can be reached from a core point, in steps of at most ε through core points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.neighbours import Neighbours


@dataclass(frozen=True)
class Wave:
    cluster: int
    sources: Ints  # the core points whose neighbourhoods are searched
    found: Ints  # the points that join
    first: bool  # it founds the cluster


def dbscan(X: Floats, core: Bools, eps: float, index: Neighbours) -> Iterator[Wave]:
    """`core` marks the points with at least min_points within ε. Whatever no wave finds is noise."""
    free = np.ones(len(X), bool)
    cluster = 0
    for seed in np.flatnonzero(core).tolist():
        if not free[seed]:
            continue
        frontier, first = np.array([seed]), True
        while len(frontier) and len(found := reached(X, frontier, free, eps, index)):
            free[found] = False
            yield Wave(cluster, frontier, found, first)
            # Border points join, but pass nothing on.
            frontier, first = found[core[found] & (found != seed)], False
        cluster += 1


def reached(X: Floats, frontier: Ints, free: Bools, eps: float, index: Neighbours) -> Ints:
    """The free points within ε of the frontier."""
    few = X[frontier[:: len(frontier) // 8 + 1]]
    if len(frontier) < 50 or len(frontier) * index.count_within(few, eps).mean() < 5 * len(X):
        near = index.within(X[frontier], eps)
        return np.unique(near[free[near]])
    # With a large ε, listing every neighbourhood would take n² memory. Ask from the other side.
    rows, sources = np.flatnonzero(free), Neighbours(X[frontier], index.metric)
    return rows[sources.has_within(X[rows], eps, 1, sources.kth_distance(X[rows], 1))]
