"""DIANA: split the widest cluster by letting a splinter group break away, until every point is alone."""

import heapq
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric, blocks


class Defection(NamedTuple):
    point: int
    to_rest: float  # its mean distance to those who stay
    to_splinter: float


@dataclass(frozen=True)
class Split:
    diameter: float
    rest: Ints
    splinter: Ints  # in the order in which its points left


def diana(X: Floats, metric: Metric) -> Iterator[Split | None]:
    waiting: list[tuple[float, int, Ints, Floats]] = []
    tickets = count()
    parts = [np.arange(len(X))]
    while True:
        for rows in (part for part in parts if len(part) > 1):
            diameter, totals = yield from survey(X[rows], metric)
            heapq.heappush(waiting, (-diameter, next(tickets), rows, totals))
        if not waiting:
            return
        negated, _, rows, totals = heapq.heappop(waiting)
        # Copies of one point have no outsider, so they are simply halved.
        leaving = splinter(X[rows], totals, metric) if negated else list(range(len(rows) // 2))
        parts = [np.delete(rows, leaving), rows[leaving]]
        yield Split(abs(negated), *parts)


def survey(X: Floats, metric: Metric) -> Generator[None, None, tuple[float, Floats]]:
    """A cluster's diameter, and the sum of each point's distances to the others."""
    diameter, totals = 0.0, np.empty(len(X))
    for block in blocks(len(X), len(X)):
        distances = metric.between(X[block], X)
        diameter, totals[block] = max(diameter, float(distances.max())), distances.sum(axis=1)
        yield None
    return diameter, totals


def splinter(X: Floats, totals: Floats, metric: Metric) -> list[int]:
    """The most distant point leaves. Others follow while they are nearer to the leavers than to the rest."""
    leaving, to_splinter = [int(totals.argmax())], np.zeros(len(X))
    gone = np.zeros(len(X), bool)
    while (staying := len(X) - len(leaving)) > 1:
        gone[leaving[-1]] = True
        to_splinter += metric.between(X[leaving[-1], None], X)[0]
        pull = np.where(gone, -np.inf, (totals - to_splinter) / (staying - 1) - to_splinter / len(leaving))
        if pull.max() <= 0:
            break
        leaving.append(int(pull.argmax()))
    return leaving


def candidates(X: Floats, rest: Ints, gone: Ints, metric: Metric, most: int) -> list[Defection]:
    """The points of the rest that are keenest to leave."""
    means = []
    for others, size in ((rest, len(rest) - 1), (gone, len(gone))):
        sums = [metric.between(X[rest[block]], X[others]).sum(axis=1) for block in blocks(len(rest), len(others))]
        means.append(np.concatenate(sums) / max(size, 1))
    keenest = np.argsort(means[1] - means[0], kind="stable")[:most]
    return [Defection(int(rest[i]), float(means[0][i]), float(means[1][i])) for i in keenest]
