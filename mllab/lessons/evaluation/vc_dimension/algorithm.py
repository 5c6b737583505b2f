"""Shattering, the VC bound, and structural risk minimisation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from mllab.arrays import Bools, Floats
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key

DIMENSIONS = {"lines": 3, "rectangles": 4, "circles": 3}


@key("row")
def labellings(n: int) -> Bools:
    """Every way to call n points positive or not. Returns 2ⁿ × n of True or False.

    Row i is the number i in binary, with the lowest bit first.
    """
    return (np.arange(2**n)[:, None] >> np.arange(n)) & 1 == 1


def separator(X: Floats, positive: Bools, circle: bool) -> Floats | None:
    """(w₁, w₂, b, c) with w·x + b - c‖x‖² > 0 exactly on the positives, or None. X lies within the unit circle.

    A line has c = 0. With c > 0 the positive side is the inside of a circle. Either way the condition is
    linear in the unknowns, so a linear program finds the widest margin.
    """
    features = np.column_stack([X, np.ones(len(X)), -(X**2).sum(axis=1)])
    constraints = np.column_stack([-np.where(positive, 1, -1)[:, None] * features, np.ones(len(X))])
    box = [(-1, 1), (-1, 1), (-2, 2), (0, int(circle)), (0, 1)]
    *shape, margin = linprog([0, 0, 0, 0, -1], constraints, np.zeros(len(X)), bounds=box).x
    if margin < 1e-6:
        return None
    return np.array([*shape[:3], max(shape[3], margin / 2) * circle])  # even a half-plane's points fit in a huge circle


def rectangle(X: Floats, positive: Bools) -> Floats | None:
    """The lower and upper corner. If the tightest box round the positives holds a negative, so does every box."""
    if not positive.any():
        return np.full((2, 2), 9.0)
    low, high = X[positive].min(axis=0), X[positive].max(axis=0)
    gap = np.maximum(low - X[~positive], X[~positive] - high).max(axis=1).min(initial=0.3)
    return np.array([low, high]) + min(gap, 0.3) / 2 * np.array([[-1], [1]]) if gap > 0 else None


def side(family: str, shape: Floats, x: Floats) -> Floats:
    """All above 0 just where the shape holds x. A rectangle has one value for each axis."""
    if family == "rectangles":
        return np.minimum(x - shape[0], shape[1] - x)
    return np.array([shape @ [*x, 1, -x @ x]])


@key(edges=[(9, 4, 0.05)])
def confidence(h: float, n: int, eta: float) -> float:
    """With probability 1 − η, the expected risk exceeds the empirical risk by no more than this.

    It is √((h (ln(2n / h) + 1) − ln(η / 4)) / n), for VC dimension h and n rows. If h is more than n, use n for it.
    """
    h = min(h, n)
    return float(np.sqrt((h * (np.log(2 * n / h) + 1) - np.log(eta / 4)) / n))


class Level(NamedTuple):
    degree: int
    h: int
    empirical: float
    confidence: float
    weights: Floats

    @property
    def bound(self) -> float:
        return self.empirical + self.confidence


def monomials(X: Floats, degree: int) -> Floats:
    return np.column_stack(
        [X[:, 0] ** (total - b) * X[:, 1] ** b for total in range(degree + 1) for b in range(total + 1)]
    )


def structure(X: Floats, positive: Bools, eta: float, highest: int) -> Iterator[Level]:
    """Polynomial borders of rising degree: each family holds the one before, and its h is its number of weights."""
    for degree in range(1, highest + 1):
        F = monomials(X, degree)
        weights = np.linalg.lstsq(F, np.where(positive, 1.0, -1.0))[0]
        error = float(((F @ weights > 0) != positive).mean())
        yield Level(degree, F.shape[1], error, confidence(F.shape[1], len(X), eta), weights)


class Phase(StrEnum):
    TRY = auto()
    COUNT = auto()
    BOUND = auto()
    STRUCTURE = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the labellings or the degrees, then which
    shapes: Log[Floats | None]  # for each labelling tried; None where it is impossible
    levels: tuple[Level, ...] = ()
    level: Level | None = None


def capacity(X: Floats, family: str, levels: Iterator[Level]) -> Iterator[State]:
    """Tries to shatter X, and then picks, of some nested families, the one whose bound is least."""
    shapes: list[Floats | None] = []
    for positive in labellings(len(X)):
        shapes.append(rectangle(X, positive) if family == "rectangles" else separator(X, positive, family == "circles"))
        yield State(Phase.TRY, (1, len(shapes)), so_far(shapes))
    yield State(Phase.COUNT, (1,), so_far(shapes))
    yield (state := State(Phase.BOUND, (), so_far(shapes)))

    for level in levels:
        yield (state := State(Phase.STRUCTURE, (2, level.degree), state.shapes, (*state.levels, level), level))
    yield replace(state, phase=Phase.DONE, round=(), level=min(state.levels, key=lambda level: level.bound))


KEYS = (labellings, confidence)
