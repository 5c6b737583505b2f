"""DBSCAN: a cluster is all that can be reached from a core point, in steps of at most ε through core points."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab import progress
from mllab.arrays import Bools, Floats, Ints
from mllab.lessons.clustering.dbscan.radius import steady_radius
from mllab.maths.distances import blocks
from mllab.maths.history import Round
from mllab.maths.keys import key, same_as
from mllab.maths.neighbours import Neighbours


class Phase(StrEnum):
    RADIUS = auto()
    CORE = auto()
    SEED = auto()
    SPREAD = auto()
    NOISE = auto()


@dataclass(frozen=True)
class Scan:
    kth: Floats  # how far each point must reach to hold MinPts points, itself included
    eps: float
    core: Bools


@dataclass(frozen=True)
class Wave:
    cluster: int
    sources: Ints  # the core points whose neighbourhoods are searched
    found: Ints  # the points that join


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the cluster, and its wave
    scan: Scan
    waves: int = 0  # so far, in all clusters
    wave: Wave | None = None


def dbscan(X: Floats, eps: float, min_points: int, index: Neighbours) -> Iterator[State | None]:
    """An ε of 0 is read from the data. Whatever no wave finds is noise."""
    kth = np.empty(len(X))
    for block in blocks(len(X), index.effort(min_points), (0, 0.2)):
        kth[block] = index.kth_distance(X[block], min_points)
        yield None
    eps = eps or (yield from steady_radius(X, kth, min_points, index))
    core = index.has_within(X, eps, min_points, kth)
    if index.metric.euclidean:
        core = same_as(core, core_points, X, eps, min_points)
    yield State(Phase.RADIUS, (), scan := Scan(kth, eps, core))
    yield State(Phase.CORE, (), scan)

    free, cluster, waves, taken = np.ones(len(X), bool), 0, 0, 0
    for seed in np.flatnonzero(core).tolist():
        if not free[seed]:
            continue
        frontier, t = np.array([seed]), 0
        while len(frontier) and len(found := reached(X, frontier, free, eps, index)):
            free[found], t, waves = False, t + 1, waves + 1
            progress.reached(0.4 + 0.6 * (taken := taken + len(found)) / len(X))
            phase = Phase.SEED if t == 1 else Phase.SPREAD
            yield State(phase, (cluster + 1, t), scan, waves, Wave(cluster, frontier, found))
            frontier = found[core[found] & (found != seed)]  # border points join, but pass nothing on
        cluster += 1
    yield State(Phase.NOISE, (), scan, waves)


@key("point")
def core_points(X: Floats, eps: float, min_points: int) -> Bools:
    """Whether each point has at least min_points points, itself included, at a Euclidean distance of at most eps.

    X is n × d, a point in each row. Returns True or False for each.
    """
    return np.array([(np.linalg.norm(X - x, axis=1) <= eps).sum() >= min_points for x in X])


def reached(X: Floats, frontier: Ints, free: Bools, eps: float, index: Neighbours) -> Ints:
    """The free points within ε of the frontier."""
    few = X[frontier[:: len(frontier) // 8 + 1]]
    if len(frontier) < 50 or len(frontier) * index.count_within(few, eps).mean() < 5 * len(X):
        near = index.within(X[frontier], eps)
        found = np.unique(near[free[near]])
    else:  # with a large ε, listing every neighbourhood would take n² memory. Ask from the other side
        rows, sources = np.flatnonzero(free), Neighbours(X[frontier], index.metric)
        found = rows[sources.has_within(X[rows], eps, 1, sources.kth_distance(X[rows], 1))]
    return same_as(found, next_wave, X, frontier, free, eps) if index.metric.euclidean else found


@key(picks="point", unordered=True, edges=[([[0.0], [1.0], [3.0]], [0], [False, True, True], 1.0)])
def next_wave(X: Floats, frontier: Ints, free: Bools, eps: float) -> Ints:
    """The points that join the cluster next: those that are free, and at most eps from some point of the frontier.

    X is n × d, frontier has some row numbers, and free has True for each point in no cluster yet. Returns row
    numbers (from 0), each once, in any order.
    """
    near = np.any([np.linalg.norm(X - x, axis=1) <= eps for x in X[frontier]], axis=0)
    return np.flatnonzero(free & near)


KEYS = (core_points, next_wave)
