"""Distances between two points A and B, and the three axioms of a metric, tried with a third point C."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.distances import OVERLAPS, Metric
from mllab.maths.history import Round
from mllab.maths.keys import key, same_as

A, B, C = range(3)
SWEEP = (0.5, 1.0, 1.5, 3.0, 6.0)  # Minkowski's exponents; 2 is Euclidean, and the limit is Chebyshev
NOT_METRICS = (Metric("minkowski", r=0.5), Metric("cosine"), Metric("dice"), Metric("tanimoto"))
UNITLESS = ("cosine", *OVERLAPS)
EXPONENTS = {"manhattan": 1.0, "euclidean": 2.0, "chebyshev": np.inf, "minkowski": None}
ROUNDING = 1e-12


def distances(points: Floats, metric: Metric) -> Floats:
    """Between every two of the points. NaN for Mahalanobis, where the covariance has no inverse."""
    if metric.name == "mahalanobis" and metric.precision is None:
        return np.full((len(points), len(points)), np.nan)
    d = metric.between(points, points)
    if metric.name in EXPONENTS:
        d = same_as(d, minkowski, points, EXPONENTS[metric.name] or metric.r)
    elif metric.name == "mahalanobis":
        d = same_as(d, mahalanobis, points, metric.precision)
    return np.where(d < ROUNDING, 0, d) if metric.name in UNITLESS else d


@key("point", "point")
def minkowski(points: Floats, r: float) -> Floats:
    """The distance between every two of the points: (Σ |aᵢ − bᵢ|^r)^(1/r), or for r = np.inf the largest |aᵢ − bᵢ|.

    points is n × d. Returns n × n.
    """
    gaps = np.abs(points[:, None] - points)
    return gaps.max(axis=2) if r == np.inf else (gaps**r).sum(axis=2) ** (1 / r)


@key("point", "point")
def mahalanobis(points: Floats, precision: Floats) -> Floats:
    """The distance between every two of the points: √((a − b)ᵀ S⁻¹ (a − b)).

    points is n × d, and precision is S⁻¹, the inverse of the covariance. Returns n × n.
    """
    gaps = points[:, None] - points
    return np.sqrt((gaps @ precision * gaps).sum(axis=2))


def covariance(X: Floats) -> Floats:
    return np.cov(X, rowvar=False) if len(X) > 1 else np.zeros((2, 2))


def breaks_identity(points: Floats, d: Floats) -> list[tuple[int, int]]:
    """Axiom 1: d ≥ 0, and d = 0 just when the two points are the same. These pairs break it."""
    same = (points[:, None] == points).all(axis=2)
    return [(i, j) for i, j in np.argwhere((d < 0) | ((d == 0) != same)).tolist() if i <= j]


def is_symmetric(d: Floats) -> bool:
    """Axiom 2: d(A, B) = d(B, A)."""
    return np.allclose(d, d.T, rtol=ROUNDING, atol=0)


def saving(direct: Floats, first: Floats, second: Floats) -> Floats:
    """Axiom 3, the triangle inequality: no detour is shorter than the direct way, so this is never above 0."""
    return direct * (1 - 1e-9) - first - second


def shortcut(d: Floats) -> tuple[int, int, int] | None:
    """A start, a stop on the way and an end that break the triangle inequality."""
    for i, via, j in ((A, C, B), (A, B, C), (B, A, C)):
        if saving(d[i, j], d[i, via], d[via, j]) > 0:
            return i, via, j
    return None


class Phase(StrEnum):
    DIFFERENCES = auto()
    COVARIANCE = auto()
    DISTANCE = auto()
    IDENTITY = auto()
    SYMMETRY = auto()
    TRIANGLE = auto()
    COUNTER_EXAMPLE = "counter-example"


@dataclass(frozen=True, eq=False)
class State:
    phase: Phase
    metric: Metric
    d: Floats  # among A, B and C
    delta: Floats  # from A to B
    measured: tuple[Metric, ...]  # so far
    round: Round = ()

    def detour(self, i: int, via: int, j: int) -> float:
        return float(self.d[i, via] + self.d[via, j])


def explore(points: Floats, chosen: Metric, precision: Floats | None, tour: bool) -> Iterator[State]:
    measured: list[Metric] = []

    def state(phase: Phase, metric: Metric) -> State:
        return State(phase, metric, distances(points, metric), points[B] - points[A], tuple(measured))

    yield state(Phase.DIFFERENCES, chosen)
    family = [Metric("euclidean"), *(Metric("minkowski", r=r) for r in SWEEP), Metric("chebyshev")]
    for metric in [*family, Metric("mahalanobis", precision=precision), Metric("cosine")] if tour else [chosen]:
        if metric.name == "mahalanobis":
            yield state(Phase.COVARIANCE, metric)
        measured.append(metric)
        yield state(Phase.DISTANCE, metric)
    measured.append(chosen)
    if not np.isnan(distances(points, chosen)).any():
        for axiom in (Phase.IDENTITY, Phase.SYMMETRY, Phase.TRIANGLE):
            yield state(axiom, chosen)
    for metric in NOT_METRICS if tour else ():
        yield state(Phase.COUNTER_EXAMPLE, metric)


KEYS = (minkowski, mahalanobis)
