"""How alike two vectors are, from 0 (nothing shared) to 1. Vectors lie along the last axis, and 0/0 is NaN."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.keys import key


@key("count", edges=[([2.5, -1, 0], [1.0, 0, 0])])
def contingency(x: Floats, y: Floats) -> Ints:
    """How many attributes are present in both (a), in x alone (b), in y alone (c), and in neither (d).

    x and y are vectors of one length, and any value but 0 is present. Returns the four counts, in that order.
    """
    return np.bincount(2 * (x == 0) + (y == 0), minlength=4)


@key()
def simple_matching(x: Floats, y: Floats) -> Floats:
    """(a + d) / (a + b + c + d), with the counts of contingency(x, y). Returns a number."""
    a, b, c, d = contingency(x, y)
    return _ratio(a + d, a + b + c + d)


@key(edges=[([0.0], [0.0])])
def jaccard(x: Floats, y: Floats) -> Floats:
    """a / (a + b + c), with the counts of contingency(x, y), or np.nan for 0 / 0.

    Shared absences are no evidence of likeness, so d is left out.
    """
    a, b, c, _ = contingency(x, y)
    return _ratio(a, a + b + c)


def dice(x: Floats, y: Floats) -> Floats:
    """On binary vectors this is 2a / (2a + b + c)."""
    return _ratio(2 * dot(x, y), dot(x, x) + dot(y, y))


@key(core=(1, 1), edges=[([0.0], [0.0])])
def tanimoto(x: Floats, y: Floats) -> Floats:
    """x·y / (x·x + y·y − x·y) for two vectors, or np.nan for 0 / 0. On binary ones it is Jaccard's coefficient."""
    return _ratio(dot(x, y), dot(x, x) + dot(y, y) - dot(x, y))


def dot(x: Floats, y: Floats) -> Floats:
    return np.einsum("...i,...i", x, y)


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)
