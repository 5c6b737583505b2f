"""Agglomerative clustering (AGNES): merge the two closest clusters, until one is left."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.progress import counted, reached

RIVALS = 5


class Pair(NamedTuple):
    """Points are clusters 0…n-1, and merge m makes cluster n + m."""

    a: int
    b: int
    distance: float


class Phase(StrEnum):
    START = auto()
    MERGE = auto()
    CUT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    merges: int
    pairs: tuple[Pair, ...] = ()  # the one that merges, then the next closest of each cluster paired with its nearest


def agnes(n: int, k: int, merges: Iterable[State | None]) -> Iterator[State | None]:
    """The merges do not depend on k, so one tree serves every cut."""
    yield State(Phase.START, (), 0)
    yield from merges
    yield State(Phase.CUT, (), n - k)


def merge_closest(X: Floats, metric: Metric, linkage: str) -> Iterator[State]:
    n = len(X)
    table = DistanceTable(X, metric)
    names, sizes = np.arange(n), np.ones(n, int)
    # Remembering each cluster's nearest saves searching all pairs for every merge.
    nearest, gap = np.zeros(n, int), np.zeros(n)
    for i in range(n):
        nearest[i], gap[i] = closest(table.row(i))

    for m in counted(range(n - 1), n - 1, (table_share(X), 1)):
        a = next_to_merge(gap)
        b = int(nearest[a])
        pair = Pair(int(names[a]), int(names[b]), float(gap[a]))
        yield State(Phase.MERGE, (m + 1,), m + 1, (pair, *rivals(a, names, nearest, gap)))

        merged = lance_williams(linkage, table.row(a), table.row(b), gap[a], sizes[a], sizes[b], sizes)
        table.merge(a, b, merged)  # the new cluster takes a's place
        names[a], sizes[a], gap[b] = n + m, sizes[a] + sizes[b], np.inf

        row = table.row(a)
        bereft = ((nearest == a) | (nearest == b)) & table.alive
        nearest[bereft] = a
        for i in np.flatnonzero(bereft & (row > gap)).tolist():  # its nearest has moved away
            nearest[i], gap[i] = closest(table.row(i))


@key(picks="cluster", by=lambda gap: gap)
def next_to_merge(gap: Floats) -> int:
    """The number (from 0) of a cluster of the closest pair. In a tie, any will do.

    gap has each cluster's distance to its nearest, and np.inf for those that were merged away.
    """
    return int(gap.argmin())


def table_share(X: Floats) -> float:
    """Of the time. Only measuring the distances takes longer with more columns."""
    return float(X.shape[1] / (X.shape[1] + 100))


@key("cluster")
def lance_williams(linkage: str, to_a: Floats, to_b: Floats, ab: float, n_a: int, n_b: int, n: Ints) -> Floats:
    """The distance from every cluster to A ∪ B, from its distances to A and to B. Returns one for each cluster.

    to_a, to_b and the sizes n have a number for each cluster; a distance may be np.inf. A and B are ab apart, and
    have n_a and n_b points. By linkage:
    "single": the lesser of to_a and to_b
    "complete": the greater
    "average": (n_a · to_a + n_b · to_b) / (n_a + n_b)
    "ward": √(((n + n_a) · to_a² + (n + n_b) · to_b² − n · ab²) / (n + n_a + n_b))
    """
    if linkage == "single":
        return np.minimum(to_a, to_b)
    if linkage == "complete":
        return np.maximum(to_a, to_b)
    if linkage == "average":
        return (n_a * to_a + n_b * to_b) / (n_a + n_b)
    return np.sqrt(((n + n_a) * to_a**2 + (n + n_b) * to_b**2 - n * ab**2) / (n + n_a + n_b))  # Ward


def closest(distances: Floats) -> tuple[int, float]:
    i = int(distances.argmin())
    return i, float(distances[i])


def rivals(winner: int, names: Ints, nearest: Ints, gap: Floats) -> tuple[Pair, ...]:
    most = min(2 * RIVALS + 1, len(gap) - 1)
    few = sorted(np.argpartition(gap, most)[: most + 1].tolist(), key=lambda i: (gap[i], i))
    pairs = {frozenset((i, nearest[i])): i for i in few if gap[i] < np.inf}
    pairs.pop(frozenset((winner, nearest[winner])), None)
    return tuple(Pair(int(names[i]), int(names[nearest[i]]), float(gap[i])) for i in pairs.values())[:RIVALS]


class DistanceTable:
    """The distances between clusters. Only the upper triangle is stored, which halves the memory."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        n = len(X)
        self.alive = np.ones(n, bool)
        i = np.arange(n)
        self._start = n * i - i * (i + 1) // 2 - i - 1  # the pair i < j is at _start[i] + j
        self._distances = np.empty(n * (n - 1) // 2)
        for a, start in enumerate(self._start[:-1].tolist()):
            self._distances[start + a + 1 : start + n] = metric.between(X[a : a + 1], X[a + 1 :])[0]
            reached(table_share(X) * (start + n) / len(self._distances))

    def row(self, i: int) -> Floats:
        """Infinite for the cluster itself, and for those merged away."""
        others = self._others(i)
        row = np.full(len(self.alive), np.inf)
        row[others] = self._distances[self._places(i, others)]
        return row

    def merge(self, a: int, b: int, row: Floats) -> None:
        self.alive[b] = False
        others = self._others(a)
        self._distances[self._places(a, others)] = row[others]

    def _others(self, i: int) -> Ints:
        alive = np.flatnonzero(self.alive)
        return alive[alive != i]

    def _places(self, i: int, others: Ints) -> Ints:
        return self._start[np.minimum(i, others)] + np.maximum(i, others)


KEYS = (next_to_merge, lance_williams)
