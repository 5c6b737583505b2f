"""Test functions to minimise. Each takes points as rows, and its least value is 0."""

from collections.abc import Callable

import numpy as np

from mllab.arrays import Floats

Objective = Callable[[Floats], Floats]


def sphere(X: Floats) -> Floats:
    return (X**2).sum(axis=1)


def valley(X: Floats) -> Floats:
    """A bowl ten times as long as it is wide, tilted so that neither axis follows it."""
    x, y = X.T
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return (cos * x + sin * y) ** 2 + 100 * (cos * y - sin * x) ** 2


def rosenbrock(X: Floats) -> Floats:
    x, y = X.T
    return (1 - x) ** 2 + 100 * (y - x**2) ** 2


def rastrigin(X: Floats) -> Floats:
    return (X**2 + 10 - 10 * np.cos(2 * np.pi * X)).sum(axis=1)


def ackley(X: Floats) -> Floats:
    funnel = 20 - 20 * np.exp(-0.2 * np.sqrt((X**2).mean(axis=1)))
    return funnel + (np.e - np.exp(np.cos(2 * np.pi * X).mean(axis=1)))


def himmelblau(X: Floats) -> Floats:
    x, y = X.T
    return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2
