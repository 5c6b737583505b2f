"""Agglomerative clustering (AGNES): merge the two closest clusters, until one is left."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.clustering.agglomerative.table import DistanceTable, table_share
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.progress import counted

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
    table, names, sizes = DistanceTable(n), np.arange(n), np.ones(n, int)
    # Remembering each cluster's nearest saves searching all pairs for every merge.
    nearest, gap = table.fill(X, metric)

    for m in counted(range(n - 1), n - 1, (table_share(X), 1)):
        a = next_to_merge(gap)
        b = int(nearest[a])
        pair = Pair(int(names[a]), int(names[b]), float(gap[a]))
        yield State(Phase.MERGE, (m + 1,), m + 1, (pair, *rivals(a, names, nearest, gap)))

        n_a, n_b = int(sizes[a]), int(sizes[b])
        merged = lance_williams(linkage, table.row(a), table.row(b), gap[a], n_a, n_b, sizes.take(table.alive))
        merged = table.merge(a, b, merged)  # the new cluster takes a's place
        names[a], sizes[a], gap[b], nearest[b] = n + m, n_a + n_b, np.inf, -1

        bereft = np.flatnonzero((nearest == a) | (nearest == b))
        nearest[bereft] = a
        for i in bereft[merged[table.alive.searchsorted(bereft)] > gap[bereft]].tolist():  # its nearest has moved away
            nearest[i], gap[i] = table.closest(merged if i == a else table.row(i))


@key(picks="cluster", by=lambda gap: gap)
def next_to_merge(gap: Floats) -> int:
    """The number (from 0) of a cluster of the closest pair. In a tie, any will do.

    gap has each cluster's distance to its nearest, and np.inf for those that were merged away.
    """
    return int(gap.argmin())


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


def rivals(winner: int, names: Ints, nearest: Ints, gap: Floats) -> tuple[Pair, ...]:
    most = min(2 * RIVALS + 1, len(gap) - 1)
    few = gap.argpartition(most)[: most + 1]
    found = sorted(zip(gap[few].tolist(), few.tolist(), nearest[few].tolist(), strict=True))
    pairs = {frozenset((i, j)): (i, j, d) for d, i, j in found if d < np.inf}
    pairs.pop(frozenset((winner, nearest.item(winner))), None)
    return tuple(Pair(names.item(i), names.item(j), d) for i, j, d in list(pairs.values())[:RIVALS])


KEYS = (next_to_merge, lance_williams)
