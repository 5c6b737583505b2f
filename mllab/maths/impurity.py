"""How mixed a set of classes is. Each function takes class counts along the last axis."""

import numpy as np

from mllab.arrays import Floats, Ints


def shares(counts: Ints) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def gini(counts: Ints) -> Floats:
    """The chance that two random draws differ in class."""
    return 1 - (shares(counts) ** 2).sum(axis=-1)


def entropy(counts: Ints) -> Floats:
    """The bits needed to name a random point's class; 0 log 0 counts as 0."""
    p = shares(counts)
    return (p * np.log2(1 / np.where(p > 0, p, 1))).sum(axis=-1)


def classification_error(counts: Ints) -> Floats:
    """The share of points that the majority class gets wrong."""
    return 1 - shares(counts).max(axis=-1)


IMPURITIES = {"gini": gini, "entropy": entropy, "error": classification_error}
