"""Logistic regression by gradient descent, with softmax for more than two classes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.maths.activations import cross_entropy

TOLERANCE = 1e-6


@dataclass(frozen=True)
class State:
    phase: str  # start, step, converged or limit
    t: int
    W: Floats  # a row for each feature, the first being the bias; a column for each score
    ahead: Floats  # where the gradient was taken
    gradient: Floats


def scores(F: Floats, W: Floats) -> Floats:
    """Two classes need one score: softmax of (0, z) is the sigmoid of z."""
    Z = F @ W
    return np.column_stack([np.zeros(len(Z)), Z]) if W.shape[1] == 1 else Z


def safe_rate(F: Floats, classes: int, l2: float) -> float:
    """One over the loss's greatest possible curvature: a step that cannot overshoot."""
    return float(1 / (np.linalg.eigvalsh(F.T @ F / len(F))[-1] / (4 if classes == 2 else 2) + l2))


def descend(F: Floats, T: Floats, rate: float, l1: float, l2: float, momentum: bool, most: int) -> Iterator[State]:
    """F holds the features after a column of ones, and T the classes, one-hot."""
    W = before = np.zeros((F.shape[1], 1 if T.shape[1] == 2 else T.shape[1]))
    penalised = np.arange(len(W))[:, None] > 0  # the bias is free
    yield State("start", 0, W, W, W)

    run = 0
    for t in range(1, most + 1):
        ahead = W + momentum * run / (run + 3) * (W - before)  # Nesterov's look-ahead
        errors = cross_entropy(scores(F, ahead), T)[1][:, -W.shape[1] :]  # (p - y) / n
        gradient = F.T @ errors + l2 * penalised * ahead
        before, W = W, shrink(ahead - rate * gradient, rate * l1 * penalised)
        run = 0 if np.vdot(ahead - W, W - before) > 0 else run + 1  # momentum that points uphill is dropped
        yield State("step", t, W, ahead, gradient)
        if np.abs(W - ahead).max() < TOLERANCE * rate:
            yield State("converged", t, W, ahead, gradient)
            return
    yield State("limit", most, W, ahead, gradient)


def shrink(W: Floats, by: Floats) -> Floats:
    """L1's step: towards zero, and no further. This is why some weights become exactly zero."""
    return np.sign(W) * np.maximum(np.abs(W) - by, 0)


def powers(inputs: int, degree: int) -> list[tuple[int, ...]]:
    """The exponents of each feature. Two inputs get all their products; more get only their own powers."""
    if inputs == 2:
        return [(total - b, b) for total in range(1, degree + 1) for b in range(total + 1)]
    return [tuple(p * (i == a) for i in range(inputs)) for p in range(1, degree + 1) for a in range(inputs)]


def expand(X: Floats, exponents: list[tuple[int, ...]]) -> Floats:
    return np.column_stack([np.prod([X[:, a] ** p for a, p in enumerate(term) if p], axis=0) for term in exponents])
