"""Units in which every column counts alike."""

import numpy as np

from mllab.arrays import Floats
from mllab.maths.keys import key


def standard_units(X: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and deviation. A constant column gets a unit that leaves it at 0."""
    return X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.abs(X[0]) + (X[0] == 0))


@key(edges=[([7.0, 7.0], "minmax"), ([7.0, 7.0], "zscore")])
def offset_and_scale(values: Floats, method: str) -> tuple[float, float]:
    """What to subtract from a column of values, and what to divide it by. Returns the two numbers.

    For the method "minmax" they are its least value and its range. For "zscore" they are its mean and its standard
    deviation, √(Σ(x − mean)² / n). A constant column gives (its value, 1), and so becomes 0.
    """
    if not np.ptp(values):
        return values[0], 1.0
    return (values.min(), np.ptp(values)) if method == "minmax" else (values.mean(), values.std())


def denoised(values: Floats, size: float | Floats = 1.0) -> Floats:
    """For showing: beside numbers of this size, what is only rounding's becomes 0."""
    return np.where(np.abs(values) < 1e-12 * size, 0.0, values)
