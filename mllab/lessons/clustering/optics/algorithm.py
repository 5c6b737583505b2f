"""OPTICS: walk to whichever point is easiest to reach. In the plot of those distances, clusters are valleys."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
from mllab.maths.labels import NOISE
from mllab.maths.neighbours import Neighbours


class Visit(NamedTuple):
    point: int
    core: float  # the radius at which it becomes a core point
    reach: float
    predecessor: int  # the point that it was reached from, or -1


class Queue:
    """The lowest reachability so far of each point not yet visited."""

    def __init__(self, n: int) -> None:
        self.reach, self.source = np.full(n, np.inf), np.full(n, -1)
        self.waiting = np.ones(n, bool)

    def pop(self) -> tuple[int, float, int]:
        point = int(self.reach.argmin())
        if self.reach[point] == np.inf:  # nothing is within reach, so jump
            point = int(self.waiting.argmax())
        reach, self.reach[point], self.waiting[point] = float(self.reach[point]), np.inf, False
        return point, reach, int(self.source[point])

    def offer(self, points: Ints, reach: Floats, source: int) -> None:
        better = np.flatnonzero((reach < self.reach[points]) & self.waiting[points])
        self.reach[points[better]], self.source[points[better]] = reach[better], source


def optics(X: Floats, eps: float, min_points: int, metric: Metric, queue: Queue) -> Iterator[Visit]:
    index, everyone = Neighbours(X, metric), np.arange(len(X))
    for _ in everyone:
        point, reach, predecessor = queue.pop()
        near = everyone if eps == np.inf else index.within(X[[point]], eps)
        distances = metric.between(X[[point]], X if eps == np.inf else X[near])[0]
        core = np.partition(distances, min_points - 1)[min_points - 1] if len(near) >= min_points else np.inf
        queue.offer(near, np.maximum(distances, core), point)
        yield Visit(point, float(core), reach, predecessor)


def cut(reach: Floats, core: Floats, level: float) -> Ints:
    """DBSCAN's clusters for ε = level, in the order of the walk. A bar above the level ends a cluster."""
    far, dense = reach > level, core <= level
    return np.where(far & ~dense, NOISE, np.cumsum(far & dense) - 1)
