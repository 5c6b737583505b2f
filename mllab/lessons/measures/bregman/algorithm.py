"""A Bregman divergence is the gap between a convex function and its tangent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.history import Round
from mllab.maths.keys import key


@dataclass(frozen=True)
class Convex:
    """A convex function of one number. A vector's divergence is the sum over its coordinates."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]

    def tangent(self, y: Floats, x: Floats) -> Floats:
        """The height at x of the line that touches the function at y."""
        return self.value(y) + self.slope(y) * (x - y)

    def gaps(self, x: Floats, y: Floats) -> Floats:
        return above_tangent(x, y, self.value(x), self.value(y), self.slope(y))

    def divergence(self, x: Floats, y: Floats) -> Floats:
        return self.gaps(x, y).sum(axis=-1)


@key("coordinate", core=(1, 1, 1, 1, 1))
def above_tangent(x: Floats, y: Floats, at_x: Floats, at_y: Floats, slope: Floats) -> Floats:
    """How far φ at x lies above its tangent at y: φ(x) − φ(y) − φ′(y) (x − y).

    at_x is φ(x), at_y is φ(y), and slope is φ′(y). All five, and the result, have a number for each coordinate.
    """
    return at_x - (at_y + slope * (x - y))


CASES = {
    "squared": Convex(lambda t: t**2, lambda t: 2 * t),  # gives (x − y)²
    "kl": Convex(lambda t: t * np.log(t), lambda t: np.log(t) + 1),  # gives x ln(x/y) − x + y
    "itakura-saito": Convex(lambda t: -np.log(t), lambda t: -1 / t),  # gives x/y − ln(x/y) − 1
}


class Phase(StrEnum):
    FUNCTION = auto()
    TANGENT = auto()
    GAP = auto()
    SUM = auto()
    SWAP = auto()
    BALLS = auto()


@dataclass(frozen=True, eq=False)
class State:
    phase: Phase
    round: Round
    case: str
    gaps: Floats  # of D(x, y), for the coordinates measured so far
    back: Floats  # and of D(y, x)

    @property
    def phi(self) -> Convex:
        return CASES[self.case]


def bregman(x: Floats, y: Floats, cases: Sequence[str]) -> Iterator[State]:
    for turn, case in enumerate(cases, 1):
        phi, none = CASES[case], np.empty(0)
        yield State(Phase.FUNCTION, (turn,), case, none, none)
        yield State(Phase.TANGENT, (turn,), case, none, none)
        gaps = phi.gaps(x, y)
        yield State(Phase.GAP, (turn,), case, gaps[:1], none)
        yield State(Phase.SUM, (turn,), case, gaps, none)
        back = phi.gaps(y, x)
        yield State(Phase.SWAP, (turn,), case, gaps, back)
        yield State(Phase.BALLS, (turn,), case, gaps, back)


KEYS = (above_tangent,)
