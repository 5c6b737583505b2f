"""How mixed a set of classes is. Each function takes class counts along the last axis."""

import numpy as np

from mllab.arrays import Floats


def shares(counts: Floats) -> Floats:
    # A product with ones sums a short last axis several times faster than sum() does.
    return counts / np.maximum(counts @ np.ones((counts.shape[-1], 1)), 1e-300)


def gini(counts: Floats) -> Floats:
    """The chance that two random draws differ in class."""
    p = shares(counts)
    return (p * (1 - p)) @ np.ones(p.shape[-1])


def entropy(counts: Floats) -> Floats:
    """The bits needed to name a random point's class; 0 log 0 counts as 0."""
    return entropy_terms(shares(counts)).sum(axis=-1)


def entropy_terms(p: Floats) -> Floats:
    return p * np.log2(1 / np.where(p > 0, p, 1))


def classification_error(counts: Floats) -> Floats:
    """The share of points that the majority class gets wrong."""
    p = shares(counts)
    return p.sum(axis=-1) - p.max(axis=-1)


def variance(sums: Floats) -> Floats:
    """The impurity of numbers, from their count, their sum and the sum of their squares."""
    n = np.maximum(sums[..., 0], 1e-300)
    return np.maximum(sums[..., 2] / n - (sums[..., 1] / n) ** 2, 0)


IMPURITIES = {"gini": gini, "entropy": entropy, "error": classification_error}
