"""DIANA: split the widest cluster by letting a splinter group break away, until every point is alone."""

import heapq
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import count
from typing import NamedTuple

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.distances import Metric, blocks
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.thresholds import at_most


class Phase(StrEnum):
    START = auto()
    OUTSIDER = auto()
    DEFECT = auto()
    SPLIT = auto()
    CUT = auto()


class Candidate(NamedTuple):
    point: int
    to_rest: float  # its mean distance to those who stay
    to_splinter: float
    pull: float  # D(x)

    @property
    def leaves(self) -> bool:
        """Whether the pull is above 0."""
        return not at_most(self.to_rest, self.to_splinter)


@dataclass(frozen=True)
class Cluster:
    rows: Ints
    diameter: float
    ends: tuple[int, int]  # the two points that are so far apart
    totals: Floats  # the sum of each point's distances to the others


@dataclass(frozen=True)
class Split:
    cluster: Cluster
    rest: Ints
    splinter: Ints  # in the order in which its points left


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    splits: int  # that are complete
    gone: int = 0  # points in the splinter group of the next
    candidates: tuple[Candidate, ...] = ()  # the keenest to leave
    split: Split | None = None


def diana(k: int, splits: Iterable[State | None]) -> Iterator[State | None]:
    """The splits do not depend on k, so one tree serves every cut."""
    yield State(Phase.START, (), 0)
    yield from splits
    yield State(Phase.CUT, (), k - 1)


def split_widest(X: Floats, metric: Metric) -> Iterator[State | None]:
    waiting: list[tuple[float, int, Cluster]] = []
    tickets, parts = count(), [np.arange(len(X))]
    for s in range(1, len(X)):
        for rows in (part for part in parts if len(part) > 1):
            cluster = yield from survey(X, rows, metric)
            heapq.heappush(waiting, (-cluster.diameter, next(tickets), cluster))
        *_, widest = heapq.heappop(waiting)
        if widest.diameter:
            leaving, staying = yield from splinter(X, widest, metric, s)
        else:  # copies of one point have no outsider, so they are simply halved
            leaving, staying = list(range(len(widest.rows) // 2)), ()
        parts = [np.delete(widest.rows, leaving), widest.rows[leaving]]
        yield State(Phase.SPLIT, (s,), s, 0, staying, Split(widest, *parts))


def survey(X: Floats, rows: Ints, metric: Metric) -> Generator[None, None, Cluster]:
    X, diameter, ends, totals = X[rows], 0.0, (0, 1), np.empty(len(rows))
    for block in blocks(len(X), len(X)):
        distances = metric.between(X[block], X)
        i, j = divmod(int(distances.argmax()), len(X))
        if distances[i, j] > diameter:
            diameter, ends = float(distances[i, j]), (block.start + i, j)
        totals[block] = distances.sum(axis=1)
        yield None
    return Cluster(rows, diameter, (int(rows[ends[0]]), int(rows[ends[1]])), totals)


def splinter(
    X: Floats, cluster: Cluster, metric: Metric, s: int
) -> Generator[State, None, tuple[list[int], tuple[Candidate, ...]]]:
    """The most distant point leaves. Others follow while they are nearer to the leavers than to the rest."""
    X, leaving = X[cluster.rows], list[int]()
    summed, gone = np.zeros(len(X)), np.zeros(len(X), bool)  # each point's distances to the leavers, and who they are
    while len(X) - len(leaving) > 1:
        to_rest, to_splinter = mean_distances(cluster.totals, summed, len(X), len(leaving))
        pull = pulls(to_rest, to_splinter, gone)
        keenest = highest(pull, min(5, len(X) - len(leaving)))
        table = (values[keenest].tolist() for values in (cluster.rows, to_rest, to_splinter, pull))
        candidates = tuple(map(Candidate, *table))
        if leaving and not candidates[0].leaves:
            return leaving, candidates
        leaving.append(point := int(keenest[0]))
        gone[point] = True
        summed += metric.between(X[point, None], X)[0]
        yield State(Phase.DEFECT if len(leaving) > 1 else Phase.OUTSIDER, (s,), s - 1, len(leaving), candidates)
    return leaving, ()


@key("point")
def pulls(to_rest: Floats, to_splinter: Floats, gone: Bools) -> Floats:
    """D(x), how keen each point is to leave: its mean distance to the rest, less that to the splinter group.

    All three have an entry for each point, as has the result. A point that has gone gets −np.inf.
    """
    return np.where(gone, -np.inf, to_rest - to_splinter)


@key("point")
def mean_distances(to_all: Floats, to_gone: Floats, size: int, gone: int) -> tuple[Floats, Floats]:
    """Each point's mean distance to the others that stay, and to the splinter group. Returns the two vectors.

    to_all has the sum of its distances to the cluster's `size` points, and to_gone the sum to the `gone` that have
    left. So the first is (to_all − to_gone) / (size − gone − 1), and the second is to_gone / gone, or zeros while
    none has left.
    """
    return (to_all - to_gone) / (size - gone - 1), to_gone / max(gone, 1)


def highest(values: Floats, most: int) -> Ints:
    if len(values) < 200:
        return (-values).argsort(kind="stable")[:most]
    few = np.flatnonzero(values >= np.partition(values, -most)[-most])  # quicker than sorting them all
    return few[(-values[few]).argsort(kind="stable")[:most]]


KEYS = (mean_distances, pulls)
