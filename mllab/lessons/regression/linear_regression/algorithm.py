"""Least squares: by gradient descent, and exactly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.optimisers import downhill


class Phase(StrEnum):
    START = auto()
    STEP = auto()
    DIVERGED = auto()
    SOLVE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    t: int
    w: Floats
    before: Floats  # where the gradient was taken
    gradient: Floats

    @property
    def round(self) -> Round:
        return (self.t,) if self.phase in (Phase.STEP, Phase.DIVERGED) else ()


def descend(F: Floats, y: Floats, w: Floats, rate: Callable[[], float], steps: int) -> Iterator[State]:
    """F has a column for each feature. The loss is half the mean squared error, a bowl with one lowest point."""
    gradient, first = 0 * w, np.mean((F @ w - y) ** 2)
    yield State(Phase.START, 0, w, w, gradient)

    for t in range(1, steps + 1):
        gradient = loss_gradient(F, y, w)
        before, w = w, w + downhill(gradient, rate())
        if not np.mean((F @ w - y) ** 2) < 1e4 * max(first, 1):
            yield State(Phase.DIVERGED, t, w, before, gradient)
            return
        yield State(Phase.STEP, t, w, before, gradient)

    # At the bottom the gradient is zero: FᵀF w = Fᵀy. lstsq solves this without forming FᵀF, which would lose digits.
    yield State(Phase.SOLVE, steps, np.linalg.lstsq(F, y)[0], w, gradient)


@key("weight")
def loss_gradient(F: Floats, y: Floats, w: Floats) -> Floats:
    """The gradient of half the mean squared error: Fᵀ (F w − y) / n. Returns a number for each weight.

    F is n × features, y has the n targets, and w a weight for each feature.
    """
    return F.T @ (F @ w - y) / len(y)


@dataclass(frozen=True)
class Features:
    """1, and the powers of each input, measured from `low` in units of `span`."""

    low: Floats
    span: Floats
    degree: int
    shrink: float = 1.0

    @classmethod
    def rescaling(cls, X: Floats, degree: int) -> "Features":
        """Each input runs from 0 to 1, and many are shrunk, so that one rate suits any data."""
        span = np.ptp(X, axis=0)
        return cls(X.min(axis=0), np.where(span > 0, span, np.abs(X[0]) + 1), degree, (len(span) * degree) ** -0.5)

    def of(self, X: Floats) -> Floats:
        U = (X - self.low) / self.span
        return np.column_stack([np.ones(len(X)), *(self.shrink * u**p for u in U.T for p in range(1, self.degree + 1))])

    def in_own_units(self, w: Floats) -> tuple[float, Floats]:
        """The intercept, and for each input the coefficients of x, x², and so on."""
        expanded = np.zeros((len(self.low), self.degree + 1))
        slope, level = 1 / self.span[:, None], (-self.low / self.span)[:, None]
        for weights in self.shrink * w[1:].reshape(-1, self.degree).T[::-1]:  # Horner's rule, in u = level + slope·x
            expanded[:, 0] += weights
            expanded = level * expanded + slope * np.roll(expanded, 1, axis=1)
        return float(w[0] + expanded[:, 0].sum()), expanded[:, 1:]


KEYS = (loss_gradient, downhill)
