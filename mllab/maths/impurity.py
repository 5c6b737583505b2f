"""How mixed a set of classes is. Each function takes class counts along the last axis."""

import numpy as np

from mllab.arrays import Floats
from mllab.maths.keys import key


def shares(counts: Floats) -> Floats:
    # A product with ones sums a short last axis several times faster than sum() does.
    return counts / np.maximum(counts @ np.ones((counts.shape[-1], 1)), 1e-300)


@key(core=(1,), edges=[([0.0, 0.0],)])
def gini(counts: Floats) -> Floats:
    """The chance that two random draws differ in class: 1 − Σ p², where p is each class's share.

    counts has the number of rows in each class. Returns a number, which is 0 if there are no rows.
    """
    p = shares(counts)
    return (p * (1 - p)) @ np.ones(p.shape[-1])


@key(core=(1,), edges=[([0.0, 0.0],)])
def entropy(counts: Floats) -> Floats:
    """The bits needed to name a random point's class: −Σ p log₂ p, where p is each class's share.

    counts has the number of rows in each class. 0 log 0 counts as 0. Returns a number, which is 0 if there are no
    rows.
    """
    return entropy_terms(shares(counts)).sum(axis=-1)


@key("outcome", edges=[([0.0, 1.0],)])
def entropy_terms(p: Floats) -> Floats:
    """−p log₂ p for each of the probabilities in the array p, and 0 where p is 0."""
    return p * np.log2(1 / np.where(p > 0, p, 1))


def classification_error(counts: Floats) -> Floats:
    """The share of points that the majority class gets wrong."""
    p = shares(counts)
    return p.sum(axis=-1) - p.max(axis=-1)


@key(core=(1,), edges=[([0.0, 0.0, 0.0],)])
def variance(sums: Floats) -> Floats:
    """The impurity of numbers: the mean of their squares, less the square of their mean.

    sums is (n, Σy, Σy²). Returns a number, which is 0 if n is 0.
    """
    n = np.maximum(sums[..., 0], 1e-300)
    return np.maximum(sums[..., 2] / n - (sums[..., 1] / n) ** 2, 0)


IMPURITIES = {"gini": gini, "entropy": entropy, "error": classification_error}
