"""Rosenblatt's perceptron, and networks of such units that fence regions off."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scaling import denoised

ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


class Phase(StrEnum):
    START = auto()
    MISTAKE = auto()
    UPDATE = auto()
    EPOCH = auto()
    CONVERGED = auto()
    LIMIT = auto()
    SIDE = auto()
    REGION = auto()
    DONE = auto()


def weighted_sums(W: Floats, X: Floats, decimal: bool = False) -> Floats:
    """W has a row for each unit, with the bias last. In `decimal`, what is 0 by hand is 0, despite rounding."""
    sums = unit_sums(X, W)
    return denoised(sums, abs(X) @ abs(W[:, :-1].T) + abs(W[:, -1])) if decimal else sums


@key("unit", core=(1,))
def unit_sums(x: Floats, W: Floats) -> Floats:
    """Each unit's w·x + b, for one point x. Returns a number for each unit.

    W has a row for each unit: its d weights, and then its bias.
    """
    return x @ W[:, :-1].T + W[:, -1]


@dataclass(frozen=True)
class Rule:
    rate: float
    off: int  # what a unit gives when it does not fire: 0 for step, −1 for sign
    strict: bool = False  # a point on the border is a mistake, whatever its class
    decimal: bool = False  # the start was typed, and the run is followed by hand

    def error(self, W: Floats, x: Floats, t: Floats) -> Floats:
        """t − ŷ. A unit gives 1 when its sum is positive."""
        sums = weighted_sums(W, x, self.decimal)
        fires = np.where(sums == 0, t != 1, sums > 0) if self.strict else sums > 0
        return t - np.where(fires, 1, self.off)

    def taught(self, W: Floats, x: Floats, error: Floats) -> Floats:
        new = corrected(W, x, error, self.rate)
        return denoised(new, abs(W)) if self.decimal else new


@key("unit")
def corrected(W: Floats, x: Floats, error: Floats, rate: float) -> Floats:
    """The perceptron rule: w gains rate · error · x, and the bias gains rate · error. Returns the new W.

    W has a row for each unit, with the bias last, and error has each unit's t − ŷ.
    """
    return W + rate * np.outer(error, [*x, 1])


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the epoch, and the mistake
    W: Floats
    old: Floats  # W when the last mistake was made
    updates: int = 0
    mistakes: int = 0  # in this epoch
    row: int = 0
    error: Floats = field(default_factory=lambda: np.zeros(1))


def learn(X: Floats, T: Floats, W: Floats, rule: Rule, orders: Iterable[Ints], epochs: int) -> Iterator[State]:
    """Each epoch visits the points in the next of the `orders`."""
    updates = 0
    yield (state := State(Phase.START, (), W, W))
    for epoch, order in zip(range(1, epochs + 1), orders, strict=False):
        mistakes = 0
        for i in order.tolist():
            error = rule.error(W, X[i], T[i])
            if error.any():  # only mistakes teach
                mistakes += 1
                yield (state := State(Phase.MISTAKE, (epoch, mistakes), W, W, updates, mistakes, i, error))
                W, updates = rule.taught(W, X[i], error), updates + 1
                yield (state := replace(state, phase=Phase.UPDATE, W=W, updates=updates))
        phase = Phase.CONVERGED if not mistakes else Phase.EPOCH if epoch < epochs else Phase.LIMIT
        yield replace(state, phase=phase, round=(epoch,), mistakes=mistakes)
        if not mistakes:
            return


@dataclass(frozen=True)
class Fence:
    label: int
    W: Floats  # a hidden unit for each side, which fires on the inside

    def firing(self, X: Floats) -> Bools:
        return weighted_sums(self.W, X) > 0

    def depth(self, X: Floats) -> Floats:
        """Positive where every side fires. This is the AND unit: weights of 1, and a bias of ½ − sides."""
        return weighted_sums(self.W, X).min(axis=1)


@dataclass(frozen=True)
class Fencing:
    phase: Phase
    round: Round  # the region, and the side
    fences: tuple[Fence, ...]
    count: int = 0  # the points that the new side shuts out, or that the region holds
    left: int = 0  # and those still to shut out, or to hold


def sides(reach: Floats, others: Floats) -> Iterator[tuple[Floats, int, int]]:
    """Lines round a group that extends `reach` in each direction. Each shuts out as many of the others as it can."""
    while (beyond := others > reach + 1e-9).any():
        j = beyond.sum(axis=0).argmax()
        midway = (reach[j] + others[beyond[:, j], j].min()) / 2
        others = others[~beyond[:, j]]
        yield np.array([*-DIRECTIONS[j], midway]), int(beyond[:, j].sum()), len(others)


def convex_group(own: Floats, others: Floats, seed: int) -> Floats:
    """Grows from one point, nearest first, for as long as none of the others gets inside."""
    reach = own[seed]
    for i in np.argsort((own - reach).max(axis=1)):
        wider = np.maximum(reach, own[i])
        if not (others <= wider + 1e-9).all(axis=1).any():
            reach = wider
    return reach


def fence_off(X: Floats, y: Ints, labels: Ints, regions: int | None) -> Iterator[Fencing]:
    """One convex region for each class, or up to `regions` that an OR unit joins. They are built, not learnt."""
    fences: tuple[Fence, ...] = ()
    yield Fencing(Phase.START, (), fences)
    for label in labels.tolist():
        own, others = X[y == label] @ DIRECTIONS.T, X[y != label] @ DIRECTIONS.T
        for _ in range(regions or 1):
            reach = convex_group(own, others, own[:, 0].argmin()) if regions else own.max(axis=0)
            W = np.empty((0, 3))
            for line, shut, left in sides(reach, others):
                W = np.vstack([W, line])
                yield Fencing(Phase.SIDE, (len(fences) + 1, len(W)), (*fences, Fence(label, W)), shut, left)
            held = (own <= reach).all(axis=1)
            own = own[~held]
            if len(W):
                fences = (*fences, Fence(label, W))
                yield Fencing(Phase.REGION, (len(fences),), fences, int(held.sum()), len(own))
            if not len(own):
                break
    yield Fencing(Phase.DONE, (), fences)


KEYS = (unit_sums, corrected)
