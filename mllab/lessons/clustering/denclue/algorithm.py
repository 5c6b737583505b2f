"""DENCLUE: every point climbs the density to an attractor, and attractors joined by high ground form a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric, blocks
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key
from mllab.maths.labels import NOISE, UNSEEN
from mllab.maths.neighbours import Neighbours
from mllab.maths.scores import cluster_sums

MOST_CUBES, MOST_ROUNDS = 1500, 400


@dataclass(frozen=True, eq=False)
class Density:
    """A Gaussian bump of width σ on each site."""

    sites: Floats
    counts: Ints
    sigma: float

    def influences(self, X: Floats) -> Floats:
        return bumps(Metric().between(X, self.sites), self.counts, self.sigma)

    def at(self, X: Floats) -> Floats:
        return np.concatenate(
            [[], *(self.influences(X[block]).sum(axis=1) for block in blocks(len(X), len(self.sites)))]
        )

    def uphill(self, X: Floats) -> Floats:
        """The mean of the sites, weighted by influence, lies along the gradient and is never lower."""
        return mean_shift(X, self.influences(X), self.sites)


@key("point", "site", edges=[([[1.0, 2.0]], [1, 3], 2.0)])
def bumps(distances: Floats, counts: Ints, sigma: float) -> Floats:
    """Each site's influence at each place: count · e^(−d² / 2σ²).

    distances and the result are places × sites. counts says how many points each site stands for.
    """
    return counts * np.exp(-((distances / sigma) ** 2) / 2)


@key("point", edges=[([[5.0]], [[0.1, 0.3]], [[1.0], [2.0]]), ([[5.0]], [[0.0, 0.0]], [[1.0], [2.0]])])
def mean_shift(X: Floats, weights: Floats, sites: Floats) -> Floats:
    """Where each climber goes: to Σ w · site / Σ w. One whose weights are all 0 stays where it is.

    X is n × d, weights is n × m, and sites is m × d. Returns n × d.
    """
    total, origin = weights.sum(axis=1, keepdims=True), sites[0]  # measuring from a site keeps precision
    return np.where(total > 0, origin + weights @ (sites - origin) / total, X)


class Pass(NamedTuple):
    """The highest way found from one attractor's hill to another's."""

    height: float
    a: int
    b: int
    at: Floats


@dataclass(frozen=True)
class Landscape:
    summits: Floats  # the density attractors, highest first
    heights: Floats
    hill: Ints  # the summit that each site climbed to
    passes: Sequence[Pass]


class Phase(StrEnum):
    DENSITY = auto()
    CLIMB = auto()
    ATTRACTORS = auto()
    NOISE = auto()
    JOIN = auto()
    FINISH = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trail: Log[Floats]  # where the climbers have been, round by round
    land: Landscape | None = None
    level: float = 0.0
    cluster: Ints | None = None  # of each attractor, named after its highest
    way: Pass | None = None  # that has just joined two


def ascend(density: Density) -> Iterator[State]:
    """The first half, which does not depend on ξ."""
    trail = [density.sites]
    yield State(Phase.DENSITY, (), so_far(trail))
    for t, places in enumerate(climb(density, density.sites), 1):
        trail.append(places)
        yield State(Phase.CLIMB, (t,), so_far(trail))
    summits, hill = attractors(density, trail[-1])
    land = Landscape(summits, density.at(summits), hill, passes(density, summits, hill))
    yield State(Phase.ATTRACTORS, (), so_far(trail), land, cluster=np.arange(len(summits)))


def flood(state: State, land: Landscape, xi: float) -> Iterator[State]:
    """The second half. Hills under the level are noise, and those with a pass above it are one cluster."""
    level = xi * land.heights.max()
    cluster = np.where(land.heights >= level, np.arange(len(land.heights)), NOISE)
    yield (state := replace(state, phase=Phase.NOISE, level=level, cluster=cluster))
    for way in land.passes:
        a, b = sorted((cluster[way.a], cluster[way.b]))
        if way.height >= level and NOISE < a < b:
            cluster = np.where(cluster == b, a, cluster)
            yield replace(state, phase=Phase.JOIN, cluster=cluster, way=way)
    yield replace(state, phase=Phase.FINISH, cluster=cluster)


def summarise(X: Floats, sigma: float) -> tuple[Density, Ints]:
    """The density, and each point's site. With many points, those in one small cube act as one, at their mean."""
    site, side = np.arange(len(X)), max(sigma / 6, 1e-6 * np.ptp(X, axis=0).max())
    while site.max() >= MOST_CUBES:
        site = np.zeros(len(X), int)
        for column in ((X - X.min(axis=0)) / side).astype(int).T:
            site = np.unique(site * (column.max() + 1) + column, return_inverse=True)[1]
        side *= 1.3
    counts = np.bincount(site)
    return Density(cluster_sums(X, site, len(counts)) / counts[:, None], counts, sigma), site


def climb(density: Density, X: Floats, max_rounds: int = MOST_ROUNDS) -> Iterator[Floats]:
    """Where the climbers are after each round, until none moves."""
    moving = np.arange(len(X))
    for _ in range(max_rounds):
        higher = density.uphill(X[moving])
        still = np.linalg.norm(higher - X[moving], axis=1) > 1e-4 * density.sigma
        X = X.copy()
        X[moving], moving = higher, moving[still]
        yield X
        if not len(moving):
            return


def attractors(density: Density, ends: Floats) -> tuple[Floats, Ints]:
    """The summits, highest first, and the one that each climber reached. Climbers within σ/4 share a summit."""
    hill, summits = np.full(len(ends), UNSEEN), list[Floats]()
    for i in np.argsort(-density.at(ends), kind="stable").tolist():
        if hill[i] == UNSEEN:
            hill[(hill == UNSEEN) & (np.linalg.norm(ends - ends[i], axis=1) <= density.sigma / 4)] = len(summits)
            summits.append(ends[i])
    return np.array(summits), hill


def passes(density: Density, summits: Floats, hill: Ints) -> list[Pass]:
    """Try straight ways between near points of different hills. A way is as high as its lowest place."""
    best: dict[tuple[int, int], Pass] = {}
    for places, owner, k in ((density.sites, hill, 10), (summits, np.arange(len(summits)), 4)):
        near = Neighbours(places, Metric()).nearest(places, min(k, len(places)))[1]
        start, rank = np.nonzero(owner[:, None] != owner[near])
        end = near[start, rank]
        ways = np.linspace(places[start], places[end], 9, axis=1)
        heights = density.at(ways.reshape(-1, places.shape[1])).reshape(-1, 9)
        for way, along, p, q in zip(ways, heights, owner[start].tolist(), owner[end].tolist(), strict=True):
            ends = min(p, q), max(p, q)
            if ends not in best or along.min() > best[ends].height:
                best[ends] = Pass(float(along.min()), *ends, way[along.argmin()])
    return sorted(best.values(), key=lambda found: -found.height)


KEYS = (bumps, mean_shift)
