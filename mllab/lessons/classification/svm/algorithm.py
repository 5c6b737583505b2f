"""A support vector machine, trained by sequential minimal optimisation (SMO).

The primal problem: minimise P = ½‖w‖² + C Σ ξᵢ, with yᵢ (w·xᵢ + b) ≥ 1 - ξᵢ and ξᵢ ≥ 0.
The dual problem: maximise W = Σ αᵢ - ½ Σ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ), with 0 ≤ αᵢ ≤ C and Σ αᵢ yᵢ = 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.activations import sigmoid
from mllab.maths.distances import blocks
from mllab.maths.history import Log, Round, so_far
from mllab.maths.kernels import Kernel
from mllab.maths.keys import key

TOLERANCE = 1e-3
CACHE = 10_000_000  # pairs of points


class Phase(StrEnum):
    PRIMAL = auto()
    LAGRANGIAN = auto()
    START = auto()
    PAIR = auto()
    SOLVED = auto()
    CONVERGED = auto()
    LIMIT = auto()


class Iterate(NamedTuple):
    t: int
    beta: Floats  # αᵢ yᵢ, which folds the two signs into one case
    wanted: Floats  # for each point, the bias that would put it exactly on its margin
    bounds: tuple[float, float]  # the bias must be at least the first and at most the second
    pair: tuple[int, ...] = ()  # just changed
    move: float = 0.0
    curvature: float = 0.0  # of W, along that pair

    @property
    def optimal(self) -> bool:
        """Whether one bias suits every point: these are the KKT conditions."""
        return not self.bounds[0] - self.bounds[1] > TOLERANCE


def smo(X: Floats, y: Floats, kernel: Kernel, C: float, start: Floats | None = None) -> Iterator[Iterate]:
    """y is +1 or -1. Two multipliers are the fewest that can move while their sum stays 0. β begins at 0 or `start`."""
    diagonal, low, high = kernel.diagonal(X), np.minimum(0, C * y).tolist(), np.maximum(0, C * y).tolist()

    @lru_cache(CACHE // len(X))
    def row(i: int) -> tuple[Floats, Floats]:
        """The kernel of point i with every point j, and the root of W's curvature along the pair (i, j)."""
        k = kernel(X[i : i + 1], X)[0]
        return k, np.sqrt(np.maximum(curvatures(diagonal[i], diagonal, k), 1e-12 * abs(diagonal[i]) + 1e-100))

    beta, wanted, t, move, curvature = np.zeros(len(X)), y.astype(float), 0, 0.0, 0.0
    if start is not None:
        beta, wanted = start, y - Machine((1, -1), X[start != 0], start[start != 0], 0.0).decision(X, kernel)
    full, empty = np.where(beta >= high, np.inf, 0), np.where(beta <= low, np.inf, 0)  # ∞ if β cannot rise, or fall
    pair: tuple[int, ...] = ()
    while True:
        i = int((wanted - full).argmax())  # the point that most needs a higher bias
        needed, falling = wanted.item(i) - full.item(i), wanted + empty
        yield (now := Iterate(t, beta, wanted, (needed, falling.item(falling.argmin())), pair, move, curvature))
        if now.optimal:
            return

        # Along a pair, W is a parabola. The partner is the one whose peak is highest.
        slope, (k_i, bend) = needed - falling, row(i)
        j = best_partner(slope, bend)
        beta_i, beta_j, curvature = beta.item(i), beta.item(j), bend.item(j) ** 2
        room_i, room_j = high[i] - beta_i, beta_j - low[j]
        move = pair_move(slope.item(j), curvature, room_i, room_j)

        beta = beta.copy()
        beta[i], full[i], empty[i] = (high[i], np.inf, 0) if move == room_i else (beta_i + move, 0, 0)
        beta[j], full[j], empty[j] = (low[j], 0, np.inf) if move == room_j else (beta_j - move, 0, 0)
        wanted, pair, t = wanted - move * (k_i - row(j)[0]), (i, j), t + 1


def between_the_means(X: Floats, y: Floats, kernel: Kernel) -> Iterate:
    """A first try at the primal: w runs from one class's mean to the other's, and each mean lies on its margin."""
    beta = y / np.where(y > 0, (y > 0).sum(), (y < 0).sum())
    f = Machine((1, -1), X, beta, 0.0).decision(X, kernel)
    scale = 2 / gap if (gap := beta @ f) > 1e-12 * np.abs(kernel.diagonal(X)).max() else 0.0
    bias = -scale * float(np.abs(beta) @ f) / 2
    return Iterate(0, scale * beta, y - scale * f, (bias, bias))


@key("point")
def curvatures(k_ii: float, k_jj: Floats, k_ij: Floats) -> Floats:
    """How sharply W bends along the pair (i, j), for every j: k(i, i) + k(j, j) − 2 k(i, j).

    k_ii is a number; k_jj, k_ij and the result have one for each point j.
    """
    return k_ii + k_jj - 2 * k_ij


@key(picks="point", by=lambda slope, bend: slope / bend)
def best_partner(slope: Floats, bend: Floats) -> int:
    """The number (from 0) of the point with the largest slope / bend. In a tie, any will do.

    Both have a number for each point. bend is the root of the curvature; slope is −np.inf where it cannot move.
    """
    return int((slope / bend).argmax())


@key()
def pair_move(slope: float, curvature: float, room_i: float, room_j: float) -> float:
    """How far the pair moves: to the parabola's peak, at slope / curvature, but no further than either has room."""
    return min(slope / curvature, room_i, room_j)


@dataclass(frozen=True)
class Machine:
    """It tells one class (+1) from another (-1)."""

    classes: tuple[int, int]
    vectors: Floats  # the support vectors: no other point matters
    beta: Floats
    bias: float

    def numbers(self, kernel: Kernel) -> int:
        """How many it takes to write it down: w and b, or else each support vector with its multiplier."""
        return 1 + (self.vectors.shape[1] if kernel.name == "linear" else self.vectors.size + len(self.beta))

    def decision(self, X: Floats, kernel: Kernel) -> Floats:
        if kernel.name == "linear":
            return X @ (self.beta @ self.vectors) + self.bias
        parts = [kernel(X[block], self.vectors) @ self.beta for block in blocks(len(X), len(self.beta) + 1)]
        return np.concatenate([np.empty(0), *parts]) + self.bias


@dataclass(frozen=True)
class Problem:
    """Two of the classes, and what the machines for the earlier pairs of classes came to."""

    classes: tuple[int, int]
    rows: Ints
    X: Floats
    y: Floats
    C: float
    solved: Log[Machine]
    dual: float
    support: Ints

    def machine(self, now: Iterate) -> Machine:
        support = now.beta != 0
        on_margin = support & (np.abs(now.beta) < self.C)
        bias = now.wanted[on_margin].mean() if now.t and on_margin.any() else sum(now.bounds) / 2
        return Machine(self.classes, self.X[support], now.beta[support], float(bias))

    def objective(self, now: Iterate) -> float:
        return float(now.beta @ (self.y + now.wanted) / 2)


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # the machine, then the pair
    problem: Problem
    now: Iterate
    before: Iterate

    @cached_property
    def machine(self) -> Machine:
        return self.problem.machine(self.now)

    @property
    def voters(self) -> list[Machine]:
        """The machines that answer: all of them at the end, and until then the one in training."""
        return [*self.problem.solved, self.machine] if self.phase in (Phase.CONVERGED, Phase.LIMIT) else [self.machine]

    @property
    def dual(self) -> float:
        """Of all the machines so far."""
        return self.problem.dual + self.problem.objective(self.now)

    @property
    def support(self) -> Ints:
        """The rows that any of them rests on."""
        return np.union1d(self.problem.support, self.problem.rows[self.now.beta != 0])

    @property
    def square(self) -> float:
        """‖w‖²"""
        return float(self.now.beta @ (self.problem.y - self.now.wanted))

    @property
    def slack(self) -> Floats:
        """ξ: how far each point falls short of its margin, in units of half the margin."""
        return np.maximum(self.problem.y * (self.now.wanted - self.machine.bias), 0)

    @property
    def primal(self) -> float:
        return self.square / 2 + self.problem.C * float(self.slack.sum())


def svm(
    X: Floats,
    labels: Ints,
    kernel: Kernel,
    C: float,
    max_pairs: int,
    order: Sequence[int] | None = None,
    primal: bool = False,
) -> Iterator[State]:
    """Of each two classes, the first in `order` is +1."""
    solved: list[Machine] = []
    dual, support, optimal = 0.0, np.empty(0, int), True
    for m, classes in enumerate(combinations(order or np.unique(labels).tolist(), 2), 1):
        rows = np.flatnonzero(np.isin(labels, classes))
        y = np.where(labels[rows] == classes[0], 1.0, -1.0)
        problem = Problem(classes, rows, X[rows], y, C, so_far(solved), dual, support)

        if primal and m == 1:
            tried = between_the_means(problem.X, y, kernel)
            yield from (State(phase, (), problem, tried, tried) for phase in (Phase.PRIMAL, Phase.LAGRANGIAN))

        iterates = smo(problem.X, y, kernel, C)
        now = next(iterates)
        yield State(Phase.START, (m,), problem, now, now)
        for after in islice(iterates, max_pairs):
            yield State(Phase.PAIR, (m, after.t), problem, after, now)
            now = after
        yield (state := State(Phase.SOLVED, (m,), problem, now, now))

        solved.append(state.machine)
        dual, support, optimal = state.dual, state.support, optimal and now.optimal
    yield State(Phase.CONVERGED if optimal else Phase.LIMIT, (), problem, now, now)


def votes(machines: Sequence[Machine], X: Floats, kernel: Kernel, classes: int) -> Ints:
    """One against one: there is a machine for each pair of classes, and each casts a vote."""
    tally = np.zeros((len(X), classes), int)
    for machine in machines:
        tally[np.arange(len(X)), np.where(machine.decision(X, kernel) > 0, *machine.classes)] += 1
    return tally


def shares_of(machines: Sequence[Machine], X: Floats, kernel: Kernel, classes: int) -> Floats:
    """Not probabilities: they only rank the classes, and show how far a point is from the border."""
    if len(machines) > 1:
        return votes(machines, X, kernel, classes) / len(machines)
    shares, lead = np.zeros((len(X), classes)), sigmoid(2 * machines[0].decision(X, kernel))
    shares[:, machines[0].classes] = np.column_stack([lead, 1 - lead])
    return shares


KEYS = (curvatures, best_partner, pair_move)
