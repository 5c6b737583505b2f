"""Logistic regression by gradient descent, with softmax for more than two classes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import cross_entropy
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scaling import standard_units

TOLERANCE = 1e-6


class Phase(StrEnum):
    START = auto()
    STEP = auto()
    CONVERGED = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    t: int
    W: Floats  # a row for each feature, the first being the bias; a column for each score
    past: tuple[Floats, Floats]  # W one step ago, and two
    carry: float  # the share of the last move that momentum repeated
    ahead: Floats  # where the gradient was taken
    gradient: Floats

    @property
    def round(self) -> Round:
        return (self.t,) if self.phase is Phase.STEP else ()


def scores(F: Floats, W: Floats) -> Floats:
    """Two classes need one score: softmax of (0, z) is the sigmoid of z."""
    Z = F @ W
    return np.column_stack([np.zeros(len(Z)), Z]) if W.shape[1] == 1 else Z


def safe_rate(F: Floats, classes: int, l2: float) -> float:
    """One over the loss's greatest possible curvature: a step that cannot overshoot."""
    return float(1 / (np.linalg.eigvalsh(F.T @ F / len(F))[-1] / (4 if classes == 2 else 2) + l2))


def descend(
    F: Floats, T: Floats, W: Floats, rate_now: Callable[[], float], l1: float, l2: float, momentum: bool, most: int
) -> Iterator[State]:
    """F holds the features after a column of ones, and T the classes, one-hot."""
    before = W
    penalised = np.arange(len(W))[:, None] > 0  # the bias is free
    yield State(Phase.START, 0, W, (W, W), 0, W, 0 * W)

    run = 0
    for t in range(1, most + 1):
        rate, past, carry = rate_now(), (W, before), momentum * run / (run + 3)
        ahead = W + carry * (W - before)  # Nesterov's look-ahead
        gradient = loss_gradient(F, T, ahead) + l2 * penalised * ahead
        before, W = W, shrink(ahead - rate * gradient, rate * l1 * penalised)
        run = 0 if np.vdot(ahead - W, W - before) > 0 else run + 1  # momentum that points uphill is dropped
        yield (state := State(Phase.STEP, t, W, past, carry, ahead, gradient))
        if np.abs(W - ahead).max() < TOLERANCE * rate:
            yield replace(state, phase=Phase.CONVERGED)
            return
    yield replace(state, phase=Phase.LIMIT)


@key("weight")
def loss_gradient(F: Floats, T: Floats, W: Floats) -> Floats:
    """The gradient of the mean cross-entropy: Fᵀ (P − T) / n. Returns an array of W's shape.

    F is n × features, and T is n × classes, with a 1 at each row's class. P is the softmax of each row of F W. With
    two classes W has just one column: P is then the sigmoid of F W, and only T's second column is used.
    """
    return F.T @ errors(F, T, W)


def errors(F: Floats, T: Floats, W: Floats) -> Floats:
    """(p - y) / n"""
    return cross_entropy(scores(F, W), T)[1][:, -W.shape[1] :]


@key("weight")
def shrink(W: Floats, by: Floats) -> Floats:
    """L1's step: each weight moves towards zero by so much, and no further. So some become exactly zero.

    W is features × scores, and by is features × 1. Returns an array of W's shape.
    """
    return np.sign(W) * np.maximum(np.abs(W) - by, 0)


class Features:
    """A column of ones, then powers of the inputs. Standardised, one rate and one penalty suit them all."""

    def __init__(self, X: Floats, degree: int, standardise: bool = True) -> None:
        self.exponents, self.inputs = powers(X.shape[1], degree), standard_units(X if standardise else 0 * X)
        self.terms = standard_units(self._expanded(X) if standardise else np.zeros((1, len(self.exponents))))

    def _expanded(self, X: Floats) -> Floats:
        Z = (X - self.inputs[0]) / self.inputs[1]
        return np.column_stack([np.prod([Z[:, a] ** p for a, p in enumerate(e) if p], axis=0) for e in self.exponents])

    def of(self, X: Floats) -> Floats:
        return np.column_stack([np.ones(len(X)), (self._expanded(X) - self.terms[0]) / self.terms[1]])


def powers(inputs: int, degree: int) -> list[tuple[int, ...]]:
    """The exponents of each feature. Two inputs get all their products; more get only their own powers."""
    if inputs == 2:
        return [(total - b, b) for total in range(1, degree + 1) for b in range(total + 1)]
    return [tuple(p * (i == a) for i in range(inputs)) for p in range(1, degree + 1) for a in range(inputs)]


KEYS = (loss_gradient, shrink)
