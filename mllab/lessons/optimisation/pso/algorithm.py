"""Particle swarm optimisation, with an inertia that falls over time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.maths.history import Log, so_far
from mllab.maths.objectives import Objective
from mllab.maths.tally import Tally


@dataclass(frozen=True)
class Settings:
    particles: int
    iterations: int
    inertia: tuple[float, float]  # at the first iteration and at the last
    own: float  # c1
    social: float  # c2
    speed_limit: float  # on each axis, as a share of the range


@dataclass(frozen=True)
class State:
    phase: str  # start, steer, move or done
    t: int
    trail: Log[Floats]  # the positions of every iteration so far
    own_best: Floats
    own_value: Floats
    tally: Tally  # holds the swarm's best
    pulls: Floats  # inertia, own best and swarm's best, for each particle
    inertia: float
    V: Floats
    draws: Floats  # r1 and r2
    improved: int = 0

    @property
    def X(self) -> Floats:
        return self.trail[-1]


def swarm(f: Objective, low: Floats, high: Floats, s: Settings, rng: Rng) -> Iterator[State]:
    fastest = s.speed_limit * (high - low)
    X = rng.uniform(low, high, (s.particles, len(low)))
    V = rng.uniform(-fastest, fastest, X.shape) / 2
    own_best, own_value, trail = X, f(X), [X]
    tally = Tally(X[0]).after(X, own_value)
    pulls, draws = np.stack([V, 0 * V, 0 * V]), np.zeros((2, *X.shape))
    state = State("start", 0, so_far(trail), own_best, own_value, tally, pulls, s.inertia[0], V, draws)
    yield state

    # High inertia explores, and low inertia settles.
    for t, w in enumerate(np.linspace(*s.inertia, s.iterations).tolist(), 1):
        r1, r2 = draws = rng.random((2, *X.shape))
        pulls = np.stack([w * V, s.own * r1 * (own_best - X), s.social * r2 * (tally.best - X)])
        yield (state := replace(state, phase="steer", t=t, pulls=pulls, inertia=w, draws=draws))

        V = np.clip(pulls.sum(axis=0), -fastest, fastest)
        inside = np.clip(X + V, low, high)
        X, V = inside, inside - X  # a wall stops a particle
        trail.append(X)

        values = f(X)
        better = values < own_value
        own_best, own_value = np.where(better[:, None], X, own_best), np.minimum(values, own_value)
        tally = tally.after(X, values)
        state = State("move", t, so_far(trail), own_best, own_value, tally, pulls, w, V, draws, int(better.sum()))
        yield state
    yield replace(state, phase="done")
