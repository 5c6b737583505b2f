"""How alike two vectors are, from 0 (nothing shared) to 1. Vectors lie along the last axis, and 0/0 is NaN."""

import numpy as np

from mllab.arrays import Floats, Ints


def contingency(x: Floats, y: Floats) -> Ints:
    """The attributes present in both (a), in x alone (b), in y alone (c), and in neither (d)."""
    return np.bincount(2 * (x == 0) + (y == 0), minlength=4)


def simple_matching(x: Floats, y: Floats) -> Floats:
    a, b, c, d = contingency(x, y)
    return _ratio(a + d, a + b + c + d)


def jaccard(x: Floats, y: Floats) -> Floats:
    """Shared absences are no evidence of likeness, so d is left out."""
    a, b, c, _ = contingency(x, y)
    return _ratio(a, a + b + c)


def dice(x: Floats, y: Floats) -> Floats:
    """On binary vectors this is 2a / (2a + b + c)."""
    return _ratio(2 * dot(x, y), dot(x, x) + dot(y, y))


def tanimoto(x: Floats, y: Floats) -> Floats:
    """On binary vectors this is Jaccard's coefficient."""
    return _ratio(dot(x, y), dot(x, x) + dot(y, y) - dot(x, y))


def dot(x: Floats, y: Floats) -> Floats:
    return np.einsum("...i,...i", x, y)


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)
