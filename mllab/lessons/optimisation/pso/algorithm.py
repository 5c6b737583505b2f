"""Particle swarm optimisation, with an inertia that falls over time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key
from mllab.maths.objectives import Objective
from mllab.maths.tally import Tally


class Phase(StrEnum):
    START = auto()
    STEER = auto()
    MOVE = auto()
    DONE = auto()


@dataclass(frozen=True)
class Rules:
    particles: int
    iterations: int
    inertia: tuple[float, float]  # at the first iteration and at the last
    own: float  # c1
    social: float  # c2
    speed_limit: float  # on each axis, as a share of the range


@dataclass(frozen=True)
class Steering:
    """All that goes into one iteration's velocities."""

    w: float
    r: Floats  # r1 and r2, for each particle and axis
    x: Floats
    v: Floats
    p: Floats  # each particle's own best
    g: Floats  # the swarm's
    pulls: Floats  # inertia, own best and swarm's best, for each particle


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trail: Log[Floats]  # the positions of every iteration so far
    values: Floats
    own_best: Floats
    tally: Tally  # holds the swarm's best
    steering: Steering | None = None
    improved: int = 0

    @property
    def X(self) -> Floats:
        return self.trail[-1]


def swarm(f: Objective, low: Floats, high: Floats, s: Rules, rng: Rng) -> Iterator[State]:
    fastest = s.speed_limit * (high - low)
    X = rng.uniform(low, high, (s.particles, len(low)))
    V = rng.uniform(-fastest, fastest, X.shape) / 2
    own_best, own_value, trail = X, f(X), [X]
    tally = Tally(X[0]).after(X, own_value)
    yield (state := State(Phase.START, (), so_far(trail), own_value, own_best, tally))

    for t in range(1, s.iterations + 1):
        w = float(np.linspace(*s.inertia, s.iterations)[t - 1])  # high inertia explores, and low inertia settles
        r1, r2 = r = rng.random((2, *X.shape))
        pulls = np.stack(
            [w * V, pull(X, own_best, s.own, r1), pull(X, np.broadcast_to(tally.best, X.shape), s.social, r2)]
        )
        steering = Steering(w, r, X, V, own_best, tally.best, pulls)
        yield replace(state, phase=Phase.STEER, round=(t,), steering=steering)

        V = velocities(pulls, fastest)
        inside = np.clip(X + V, low, high)
        X, V = inside, inside - X  # a wall stops a particle
        trail.append(X)

        values = f(X)
        better = values < own_value
        own_best, own_value = np.where(better[:, None], X, own_best), np.minimum(values, own_value)
        tally = tally.after(X, values)
        yield (state := State(Phase.MOVE, (t,), so_far(trail), values, own_best, tally, steering, int(better.sum())))
    yield replace(state, phase=Phase.DONE)


@key("particle")
def pull(X: Floats, best: Floats, c: float, r: Floats) -> Floats:
    """The pull towards a best place: c · r · (best − x). X, best, the random r and the result are particles × d."""
    return c * r * (best - X)


@key("particle")
def velocities(pulls: Floats, fastest: Floats) -> Floats:
    """The new velocities: the sum of the three pulls, kept between −fastest and fastest. Returns particles × d.

    pulls is 3 × particles × d: inertia, own best and swarm's best. fastest has a limit for each axis.
    """
    return np.clip(pulls.sum(axis=0), -fastest, fastest)


KEYS = (pull, velocities)
