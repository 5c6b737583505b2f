"""The questions that a tree's nodes ask. Each gives a row's branch, or -1 where it cannot tell.

`numbers` is how many it takes to write the question down.
"""

from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints


@dataclass(frozen=True)
class Intervals:
    """With one threshold t, the branches are x ≤ t and x > t."""

    attribute: int
    thresholds: tuple[float, ...]

    @property
    def branches(self) -> int:
        return len(self.thresholds) + 1

    numbers = branches  # the attribute, and the thresholds

    def branch(self, X: Floats, rows: Ints) -> Ints:
        values = X[rows, self.attribute]
        return np.where(np.isnan(values), -1, np.searchsorted(self.thresholds, values))


@dataclass(frozen=True)
class Levels:
    """A branch for each value of a nominal attribute, or for each group of them."""

    attribute: int
    of_level: tuple[int, ...]  # -1 for a value that was never seen
    numbers = 2  # the attribute, and the grouping

    @property
    def branches(self) -> int:
        return max(self.of_level) + 1

    def branch(self, X: Floats, rows: Ints) -> Ints:
        return np.array([*self.of_level, -1])[np.nan_to_num(X[rows, self.attribute], nan=-1).astype(int)]


@dataclass(frozen=True)
class Slanted:
    """w·x ≤ t, or not."""

    weights: tuple[float, ...]
    threshold: float
    branches = 2
    numbers = property(lambda self: len(self.weights) + 1)

    def branch(self, X: Floats, rows: Ints) -> Ints:
        return (X[rows] @ self.weights > self.threshold).astype(int)


@dataclass(frozen=True)
class AtLeast:
    """An m-of-n test: the first branch takes the rows that meet m of its conditions. A missing value meets none."""

    m: int
    conditions: tuple[tuple[Intervals | Levels, int], ...]  # a test, and the branch that counts
    branches = 2
    numbers = property(lambda self: 2 * len(self.conditions) + 1)

    def branch(self, X: Floats, rows: Ints) -> Ints:
        met = np.sum([test.branch(X, rows) == branch for test, branch in self.conditions], axis=0)
        return (met < self.m).astype(int)


@dataclass(frozen=True)
class Surrogate:
    test: Intervals | Levels
    flipped: bool
    agreement: float


@dataclass(frozen=True)
class Backed:
    """A two-way test with stand-ins for the rows that lack its attribute."""

    primary: Intervals | Levels
    surrogates: tuple[Surrogate, ...]
    majority: int  # the last resort
    branches = numbers = 2

    def branch(self, X: Floats, rows: Ints) -> Ints:
        found = self.primary.branch(X, rows)
        for surrogate in self.surrogates:
            guess = surrogate.test.branch(X, rows)
            found = np.where((found < 0) & (guess >= 0), guess ^ surrogate.flipped, found)
        return np.where(found < 0, self.majority, found)


Test = Intervals | Levels | Slanted | AtLeast | Backed


def primary(test: Test) -> Intervals | Levels | Slanted | AtLeast:
    return test.primary if isinstance(test, Backed) else test
