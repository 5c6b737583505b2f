"""A Bregman divergence is the gap between a convex function and its tangent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats


@dataclass(frozen=True)
class Convex:
    """A convex function of one number. A vector's divergence is the sum over its coordinates."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]

    def tangent(self, y: Floats, x: Floats) -> Floats:
        """The height at x of the line that touches the function at y."""
        return self.value(y) + self.slope(y) * (x - y)

    def gaps(self, x: Floats, y: Floats) -> Floats:
        return self.value(x) - self.tangent(y, x)

    def divergence(self, x: Floats, y: Floats) -> Floats:
        return self.gaps(x, y).sum(axis=-1)


CASES = {
    "squared": Convex(lambda t: t**2, lambda t: 2 * t),  # gives (x − y)²
    "kl": Convex(lambda t: t * np.log(t), lambda t: np.log(t) + 1),  # gives x ln(x/y) − x + y
    "itakura-saito": Convex(lambda t: -np.log(t), lambda t: -1 / t),  # gives x/y − ln(x/y) − 1
}


@dataclass(frozen=True, eq=False)
class State:
    phase: str  # function, tangent, gap, sum, swap or balls
    case: str
    coordinate: int
    gaps: Floats  # one for each coordinate


def bregman(x: Floats, y: Floats, cases: Sequence[str]) -> Iterator[State]:
    for case in cases:
        gaps = CASES[case].gaps(x, y)
        for phase in ("function", "tangent", "gap"):
            yield State(phase, case, 0, gaps)
        yield State("sum", case, 1, gaps)
        yield State("swap", case, 0, CASES[case].gaps(y, x))
        yield State("balls", case, 0, gaps)
