"""Least squares: by gradient descent, and exactly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from mllab.arrays import Floats


@dataclass(frozen=True)
class State:
    phase: str  # start, step, diverged or solve
    t: int
    w: Floats
    gradient: Floats


def descend(F: Floats, y: Floats, w: Floats, rate: float, steps: int) -> Iterator[State]:
    """F has a column for each feature. The loss is half the mean squared error, a bowl with one lowest point."""
    gradient, first = 0 * w, np.mean((F @ w - y) ** 2)
    yield State("start", 0, w, gradient)

    for t in range(1, steps + 1):
        gradient = F.T @ (F @ w - y) / len(y)
        w = w - rate * gradient
        if not np.mean((F @ w - y) ** 2) < 1e4 * max(first, 1):
            yield State("diverged", t, w, gradient)
            return
        yield State("step", t, w, gradient)

    # At the bottom the gradient is zero: FᵀF w = Fᵀy. lstsq solves this without forming FᵀF, which would lose digits.
    yield State("solve", steps, np.linalg.lstsq(F, y)[0], gradient)


@dataclass(frozen=True)
class Features:
    """1, and the powers of each input after scaling it to run from 0 to 1, so that one rate suits any data."""

    low: Floats
    span: Floats
    degree: int

    @property
    def shrink(self) -> float:
        return float((len(self.low) * self.degree) ** -0.5)

    def of(self, X: Floats) -> Floats:
        U = (X - self.low) / self.span
        return np.column_stack([np.ones(len(X)), *(self.shrink * u**p for u in U.T for p in range(1, self.degree + 1))])

    def in_own_units(self, w: Floats) -> tuple[float, Floats]:
        """The intercept, and for each input the coefficients of x, x², and so on."""
        expanded = np.zeros((len(self.low), self.degree + 1))
        for row, weights, low, span in zip(expanded, w[1:].reshape(-1, self.degree), self.low, self.span, strict=True):
            coefficients = Polynomial([0, *self.shrink * weights])(Polynomial([-low / span, 1 / span])).coef
            row[: len(coefficients)] = coefficients
        return float(w[0] + expanded[:, 0].sum()), expanded[:, 1:]
