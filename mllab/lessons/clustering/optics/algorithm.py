"""OPTICS: walk to whichever point is easiest to reach. In the plot of those distances, clusters are valleys."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.labels import NOISE
from mllab.maths.neighbours import Neighbours

HEAD, SHORTLIST = 6, 40  # points of the queue that a state keeps, and that are searched for them


class Phase(StrEnum):
    START = auto()
    VISIT = auto()
    UPDATE = auto()
    EXTRACT = auto()


class Visit(NamedTuple):
    point: int
    core: float  # the radius at which it becomes a core point
    reach: float
    predecessor: int  # the point that it was reached from, or -1


class Head(NamedTuple):
    """The first few of the queue, in order."""

    points: Ints
    reach: Floats
    sources: Ints


EMPTY = Head(np.empty(0, int), np.empty(0), np.empty(0, int))


@dataclass(frozen=True)
class State:
    phase: Phase
    visited: int = 0
    visit: Visit | None = None
    head: Head = EMPTY

    @property
    def round(self) -> Round:
        return (self.visited,) if self.visit else ()


def optics(n: int, visits: Iterable[State | None]) -> Iterator[State | None]:
    """One walk serves every way of reading its valleys."""
    yield State(Phase.START)
    yield from visits
    yield State(Phase.EXTRACT, n)


def walk(X: Floats, eps: float, min_points: int, metric: Metric) -> Iterator[State]:
    index, everyone, queue = Neighbours(X, metric), np.arange(len(X)), Queue(len(X))
    for t in range(1, len(X) + 1):
        head, (point, reach, predecessor) = queue.head, queue.pop()
        near = everyone if eps == np.inf else index.within(X[[point]], eps)
        distances = metric.between(X[[point]], X if eps == np.inf else X[near])[0]
        visit = Visit(point, core_distance(distances, min_points), reach, predecessor)
        yield State(Phase.VISIT, t, visit, head)
        queue.offer(near, reachability(distances, visit.core), point)
        yield State(Phase.UPDATE, t, visit, queue.head)


@key("neighbour")
def reachability(distances: Floats, core: float) -> Floats:
    """How hard each neighbour is to reach: the greater of its distance and the core distance. Returns a vector."""
    return np.maximum(distances, core)


@key(edges=[([1.0, 0.0], 2), ([1.0, 0.0], 3)])
def core_distance(distances: Floats, min_points: int) -> float:
    """The radius at which a point becomes a core point: the min_points-th least of its distances.

    They are in no order, and include the 0 to itself. If there are too few, returns np.inf.
    """
    return float(np.partition(distances, min_points - 1)[min_points - 1]) if len(distances) >= min_points else np.inf


class Queue:
    """The lowest reachability so far of each point not yet visited."""

    def __init__(self, n: int) -> None:
        self.reach, self.source = np.full(n, np.inf), np.full(n, -1)
        self.waiting, self.head = np.ones(n, bool), EMPTY
        # All that wait with a reachability up to the bound. Sorting only these saves a pass over every point.
        self._shortlist, self._bound = np.empty(0, int), np.inf

    def pop(self) -> tuple[int, float, int]:
        point = int(self.head.points[0] if len(self.head.points) else self.waiting.argmax())  # or jump
        reach, self.reach[point], self.waiting[point] = float(self.reach[point]), np.inf, False
        return point, reach, int(self.source[point])

    def offer(self, points: Ints, reach: Floats, source: int) -> None:
        better = np.flatnonzero((reach < self.reach[points]) & self.waiting[points])
        points, reach = points[better], reach[better]
        self.reach[points], self.source[points] = reach, source
        few = self._shortlist[self.waiting[self._shortlist]]
        if len(risen := points[reach <= self._bound]):
            few = np.union1d(few, risen)
        self._shortlist = few = few if HEAD <= len(few) <= 3 * SHORTLIST else self._shortlisted()
        first = few[self.reach[few].argsort(kind="stable")[:HEAD]]
        self.head = Head(first, self.reach[first], self.source[first])

    def _shortlisted(self) -> Ints:
        reached = np.flatnonzero(self.reach < np.inf)
        self._bound = np.partition(self.reach[reached], SHORTLIST)[SHORTLIST] if len(reached) > SHORTLIST else np.inf
        return reached[self.reach[reached] <= self._bound]


def cut(reach: Floats, core: Floats, level: float) -> Ints:
    """Clusters in the order of the walk. A bar above the level ends one.

    The core points are grouped as by DBSCAN with ε = level. A border point that the walk met before any core point
    near it has a high bar, so it is noise here and not there.
    """
    far, dense = reach > level, core <= level
    return np.where(far & ~dense, NOISE, np.cumsum(far & dense) - 1)


KEYS = (core_distance, reachability)
