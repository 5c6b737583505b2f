"""Kohonen's self-organising map, learning from one point at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.distances import Metric, blocks
from mllab.maths.history import Round
from mllab.maths.keys import key


class Phase(StrEnum):
    START = auto()
    COMPETE = auto()
    ADAPT = auto()
    DIVERGED = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    t: int
    weights: Floats  # each unit's place among the data
    sample: int = 0
    winner: int = 0
    rate: float = 0.0
    radius: float = 0.0
    earlier: Floats | None = None  # the weights before this pull

    @property
    def round(self) -> Round:
        return (self.t,) if self.phase in (Phase.COMPETE, Phase.ADAPT) else ()


@dataclass(frozen=True)
class Decay:
    first: float
    last: float

    def at(self, share: float) -> float:
        return float(self.first * (self.last / self.first) ** share)


def train(
    X: Floats, apart: Floats, rate: Decay, radius: Decay, steps: int, metric: Metric, rng: Rng, inhibition: float = 0
) -> Iterator[State]:
    """`apart` holds the distances between units on the map, which never change."""
    # A crumpled start: the units huddle near the mean, in no order.
    weights = X.mean(axis=0) + 0.3 * X.std(axis=0) * rng.normal(size=(len(apart), X.shape[1]))
    yield State(Phase.START, 0, weights)
    middle, far = X.mean(axis=0), 100 * np.ptp(X, axis=0).max()

    for t in range(1, steps + 1):
        share = (t - 1) / steps
        i = int(rng.integers(len(X)))
        winner = best_unit(metric.between(X[[i]], weights)[0])
        yield State(Phase.COMPETE, t, weights, i, winner, rate.at(share), radius.at(share))

        eta, sigma = rate.at(share), radius.at(share)
        h = mexican_hat(apart[winner], sigma, inhibition)
        earlier, weights = weights, pulled(weights, X[i], eta, h)
        if inhibition and np.abs(weights - middle).max() > far > 0:  # a pull is safe, but a push grows with distance
            yield State(Phase.DIVERGED, t, weights, i, winner, eta, sigma, earlier)
            return
        yield State(Phase.ADAPT, t, weights, i, winner, eta, sigma, earlier)
    yield State(Phase.DONE, steps, weights)


@key(picks="unit", by=lambda distances: distances)
def best_unit(distances: Floats) -> int:
    """The number (from 0) of the winner, from each unit's distance to the point. In a tie, any will do."""
    return int(distances.argmin())


@key("unit")
def pulled(weights: Floats, x: Floats, eta: float, h: Floats) -> Floats:
    """Each unit's w moves to w + η · h · (x − w). weights and the result are units × d; h has a number for each."""
    return weights + eta * h[:, None] * (x - weights)


@key("unit")
def neighbourhood(apart: Floats, sigma: float) -> Floats:
    """h = e^(−a² / 2σ²) for each unit, where apart has its distance a from the winner on the map.

    It is 1 for the winner, and fades with distance. This is what makes neighbours learn alike.
    """
    return np.exp(-(apart**2) / (2 * sigma**2))


def mexican_hat(apart: Floats, sigma: float, inhibition: float) -> Floats:
    """Lateral inhibition: beyond σ/√λ from the winner h is negative, and units are pushed away from the point."""
    h = neighbourhood(apart, sigma)
    return (1 - inhibition * apart**2 / sigma**2) * h if inhibition else h


def lattice(rows: int, columns: int, ring: bool = False) -> Floats:
    """The distances between the units of a grid. A chain is a grid of one row, and a ring joins its ends."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    down, across = np.abs(row[:, None] - row), np.abs(column[:, None] - column)
    return np.hypot(down, np.minimum(across, columns - across) if ring else across)


def errors(X: Floats, weights: Floats, apart: Floats, metric: Metric) -> tuple[Ints, float, float]:
    """Each point's winner, and the map's two errors.

    Quantisation error is the mean distance from a point to its winner. Topographic error is the share
    of points whose winner and runner-up do not touch on the map, even at a corner.
    """
    winners, distance, torn = [], 0.0, 0
    for block in blocks(len(X), len(weights)):
        d = metric.between(X[block], weights)
        first, points = d.argmin(axis=1), np.arange(len(d))
        distance += float(d[points, first].sum())
        d[points, first] = np.inf
        torn += int((apart[first, d.argmin(axis=1)] > 1.5).sum())
        winners.append(first)
    return np.concatenate(winners), distance / len(X), torn / len(X)


def u_matrix(weights: Floats, apart: Floats, metric: Metric) -> Floats:
    """Each unit's mean distance to the units beside it. It is high where the map stretches across a gap."""
    beside = apart == 1
    return (metric.between(weights, weights) * beside).sum(axis=1) / beside.sum(axis=1)


KEYS = (best_unit, neighbourhood, pulled)
