"""k nearest neighbours: remember the training rows, and let the closest vote."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import blocks
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.neighbours import Neighbours


class Phase(StrEnum):
    MEASURE = auto()
    NEIGHBOUR = auto()
    VOTE = auto()
    SWEEP = auto()


class Nearest(NamedTuple):
    """For each of some points, its neighbours from near to far."""

    distances: Floats
    rows: Ints

    def first(self, k: int) -> "Nearest":
        return Nearest(self.distances[:, :k], self.rows[:, :k])

    def others(self, n: int, k: int) -> "Nearest":
        """Of the first n points, which are the training rows: the k nearest to each but itself."""
        kept = self.rows[:n, : k + 1] != np.arange(n)[:, None]
        kept[kept.all(axis=1), k] = False  # among many copies of a point, it may not be listed itself
        return Nearest(self.distances[:n, : k + 1][kept].reshape(n, k), self.rows[:n, : k + 1][kept].reshape(n, k))


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the query or the sweep, then k
    k: int
    query: Nearest
    everyone: Nearest | None = None


def knn(index: Neighbours, n: int, x: Floats, points: Floats, k: int) -> Iterator[State | None]:
    """`index` holds the n training rows. After x, all the `points` are classified, with each number of neighbours."""
    most = min(n, k + 1)  # one to spare, for when a row is left out of its own vote
    query = Nearest(*index.nearest(x[None], most))
    yield State(Phase.MEASURE, (1,), 0, query)
    yield from (State(Phase.NEIGHBOUR, (1, j), j, query) for j in range(1, k + 1))
    yield State(Phase.VOTE, (1,), k, query)

    found = []
    for block in blocks(len(points), index.effort(most), (0, 1)):
        found.append(index.nearest(points[block], most))
        yield None
    everyone = Nearest(*map(np.vstack, zip(*found, strict=True)))
    yield from (State(Phase.SWEEP, (2, j), j, query, everyone) for j in range(1, k + 1))


@key("point", "neighbour", edges=[([[0, 0, 2.0], [1, 2, 4]], True)])
def weights(distances: Floats, weighted: bool) -> Floats:
    """How much each neighbour's vote counts: 1 each, or if weighted, 1/d.

    distances is points × k, each row from near to far. Returns the same shape. 1/0 is infinite, so in a weighted
    row with a distance of 0, the exact matches get 1 each and the others 0.
    """
    if not weighted:
        return np.ones_like(distances)
    return np.where(distances[:, :1] > 0, 1 / np.maximum(distances, 1e-300), distances == 0)


@key("point", "class")
def vote(labels: Ints, weights: Floats, classes: int) -> Floats:
    """Each class's votes: the sum of the weights of the neighbours that have it.

    labels (classes, from 0) and weights are points × k. Returns points × classes.
    """
    cells = labels + classes * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), weights.ravel(), len(labels) * classes).reshape(-1, classes)


KEYS = (weights, vote)
