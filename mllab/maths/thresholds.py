"""Comparing with a threshold as one does by hand: 1.3 − 1.0 is 0.3, though the machine makes it 0.30000000000000004."""

from math import floor, log10

import numpy as np
from numpy.typing import ArrayLike

from mllab.arrays import Bools, Floats

ROUNDING, MOST = 1e-12, 1e-6  # shares of the threshold: the usual allowance, and the largest


def slack(threshold: ArrayLike, size: float = 0.0) -> Floats:
    """By how much rounding may miss a threshold. A difference of numbers of this `size` inherits their errors."""
    limit = np.nan_to_num(np.abs(threshold), posinf=0.0)
    return np.minimum(ROUNDING * limit + 2 * np.spacing(size), MOST * limit)


def at_most(value: ArrayLike, threshold: ArrayLike, size: float = 0.0) -> Bools:
    return np.less_equal(value, np.add(threshold, slack(threshold, size)))


def at_least(value: ArrayLike, threshold: ArrayLike, size: float = 0.0) -> Bools:
    return np.greater_equal(value, np.subtract(threshold, slack(threshold, size)))


def whole_part(value: ArrayLike, size: float = 0.0) -> Floats:
    """Rounded down, so that 0.29 × 100 is 29."""
    return np.floor(np.add(value, slack(value, size)))


def size_of(X: Floats) -> float:
    """The `size` for distances between rows of X."""
    return float(np.maximum(X.max(axis=0, initial=0), -X.min(axis=0, initial=0)).sum())


def in_decimals(cut: float, low: float, high: float) -> float:
    """A cut that was worked out between two values, as it would be written: midway from 0.1 to 0.7 is 0.4."""
    written = round(cut, 14 - floor(log10(max(abs(low), abs(high)))))
    return written if abs(written - cut) <= MOST * (high - low) else cut
