"""Gradient descent: measure the slope, and let a rule (plain, momentum or Adam) turn it into a step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key
from mllab.maths.objectives import Objective
from mllab.maths.optimisers import Descent, adam_step, downhill, gathered_speed
from mllab.maths.tally import Tally

FAR = 100  # a point this many times the map's size from its start has diverged


class Phase(StrEnum):
    START = auto()
    SLOPE = auto()
    MOVE = auto()
    CONVERGED = auto()
    LIMIT = auto()
    DIVERGED = auto()
    UNDEFINED = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trail: Log[Floats]
    value: float
    gradient: Floats  # the latest measured
    rule: Descent  # with what it remembers of earlier gradients
    tally: Tally

    @property
    def x(self) -> Floats:
        return self.trail[-1]


def descend(f: Objective, x: Floats, rule: Descent, iterations: int, size: float) -> Iterator[State]:
    values, trail, steepest = f(x[None]), [x], 0.0
    state = State(Phase.START, (), so_far(trail), values[0], 0 * x, replace(rule), Tally(x).after(x[None], values))
    yield state

    for t in range(1, iterations + 1):
        g = gradient(f, x, size)
        tally = replace(state.tally, evaluations=state.tally.evaluations + 2 * len(x))
        if not np.isfinite([state.value, *g]).all():
            yield replace(state, phase=Phase.UNDEFINED, tally=tally)
            return
        yield replace(state, phase=Phase.SLOPE, round=(t,), gradient=g, tally=tally)

        x, steepest = x + rule.step(g), max(steepest, float(np.linalg.norm(g)))
        values = f(x[None])
        trail.append(x)
        yield (
            state := State(Phase.MOVE, (t,), so_far(trail), values[0], g, replace(rule), tally.after(x[None], values))
        )

        if np.linalg.norm(x - trail[0]) > FAR * size:
            yield replace(state, phase=Phase.DIVERGED)
            return
    yield replace(state, phase=ending(state, steepest, size))


def gradient(f: Objective, x: Floats, size: float) -> Floats:
    """By central differences, which need no formula for the slope, and are exact on a quadratic."""
    ahead, behind = either_side(x, size)
    return slopes(f(ahead), f(behind), np.diag(ahead - behind) / 2)


@key("coordinate")
def slopes(ahead: Floats, behind: Floats, h: Floats) -> Floats:
    """The gradient by central differences: (f(x + h) − f(x − h)) / 2h, along each axis.

    ahead has f(x + h) and behind has f(x − h). All three, and the result, have a number for each axis.
    """
    return (ahead - behind) / (2 * h)


def either_side(x: Floats, size: float) -> tuple[Floats, Floats]:
    """The points x + h and x − h, with a row for each axis."""
    h = np.diag(np.maximum(1e-6 * size, 1e-14 * np.abs(x)))
    return x + h, x - h


def ending(state: State, steepest: float, size: float) -> Phase:
    """It has converged if it is at rest on level ground, and not merely creeping at a tiny rate."""
    if state.value == np.inf:
        return Phase.UNDEFINED
    resting = np.ptp(state.trail[-4:], axis=0).max() <= 1e-4 * size
    return Phase.CONVERGED if resting and np.linalg.norm(state.gradient) <= 1e-3 * steepest else Phase.LIMIT


KEYS = (slopes, downhill, gathered_speed, adam_step)
