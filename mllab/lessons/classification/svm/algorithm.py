"""A support vector machine, trained by sequential minimal optimisation (SMO).

The dual problem: maximise W = Σ αᵢ - ½ Σ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ), with 0 ≤ αᵢ ≤ C and Σ αᵢ yᵢ = 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import blocks
from mllab.maths.kernels import Kernel

TOLERANCE = 1e-3
CACHE = 10_000_000  # pairs of points


class Iterate(NamedTuple):
    t: int
    beta: Floats  # αᵢ yᵢ, which folds the two signs into one case
    wanted: Floats  # for each point, the bias that would put it exactly on its margin
    bounds: tuple[float, float]  # the bias must be at least the first and at most the second
    pair: tuple[int, ...] = ()  # just changed
    move: float = 0.0

    @property
    def violation(self) -> float:
        return self.bounds[0] - self.bounds[1]


def smo(X: Floats, y: Floats, kernel: Kernel, C: float) -> Iterator[Iterate]:
    """y is +1 or -1. Two multipliers are the fewest that can move while their sum stays 0."""
    diagonal, low, high = kernel.diagonal(X), np.minimum(0, C * y).tolist(), np.maximum(0, C * y).tolist()

    @lru_cache(CACHE // len(X))
    def row(i: int) -> tuple[Floats, Floats]:
        """The kernel of point i with every point j, and the root of W's curvature along the pair (i, j)."""
        k = kernel(X[i : i + 1], X)[0]
        return k, np.sqrt(np.maximum(diagonal[i] + diagonal - 2 * k, 1e-12 * abs(diagonal[i]) + 1e-100))

    beta, wanted, t, move = np.zeros(len(X)), y.astype(float), 0, 0.0
    full, empty = np.where(y < 0, np.inf, 0), np.where(y > 0, np.inf, 0)  # infinite where β cannot rise, or fall
    pair: tuple[int, ...] = ()
    while True:
        i = int((wanted - full).argmax())  # the point that most needs a higher bias
        needed, falling = wanted.item(i) - full.item(i), wanted + empty
        yield (now := Iterate(t, beta, wanted, (needed, falling.item(falling.argmin())), pair, move))
        if not now.violation > TOLERANCE:  # one bias suits every point: the KKT conditions hold
            return

        # Along a pair, W is a parabola. The partner is the one whose peak is highest.
        slope, (k_i, bend) = needed - falling, row(i)
        j = int((slope / bend).argmax())
        beta_i, beta_j = beta.item(i), beta.item(j)
        room_i, room_j = high[i] - beta_i, beta_j - low[j]
        move = min(slope.item(j) / bend.item(j) ** 2, room_i, room_j)  # to the peak, or to the edge of the box

        beta = beta.copy()
        beta[i], full[i], empty[i] = (high[i], np.inf, 0) if move == room_i else (beta_i + move, 0, 0)
        beta[j], full[j], empty[j] = (low[j], 0, np.inf) if move == room_j else (beta_j - move, 0, 0)
        wanted, pair, t = wanted - move * (k_i - row(j)[0]), (i, j), t + 1


@dataclass(frozen=True)
class Machine:
    """It tells one class (+1) from another (-1)."""

    classes: tuple[int, int]
    vectors: Floats  # the support vectors: no other point matters
    beta: Floats
    bias: float

    @classmethod
    def of(cls, classes: tuple[int, int], X: Floats, now: Iterate, C: float) -> "Machine":
        support = now.beta != 0
        on_margin = support & (np.abs(now.beta) < C)
        bias = now.wanted[on_margin].mean() if on_margin.any() else sum(now.bounds) / 2
        return cls(classes, X[support], now.beta[support], float(bias))

    def decision(self, X: Floats, kernel: Kernel) -> Floats:
        if kernel.name == "linear":
            return X @ (self.beta @ self.vectors) + self.bias
        parts = [kernel(X[block], self.vectors) @ self.beta for block in blocks(len(X), len(self.beta) + 1)]
        return np.concatenate([np.empty(0), *parts]) + self.bias


def dual_objective(now: Iterate, y: Floats) -> float:
    return float(now.beta @ (y + now.wanted) / 2)


def votes(machines: Sequence[Machine], X: Floats, kernel: Kernel, classes: int) -> Ints:
    """One against one: there is a machine for each pair of classes, and each casts a vote."""
    tally = np.zeros((len(X), classes), int)
    for machine in machines:
        tally[np.arange(len(X)), np.where(machine.decision(X, kernel) > 0, *machine.classes)] += 1
    return tally
