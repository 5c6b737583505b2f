"""Bins of equal width."""

import numpy as np

from mllab.arrays import Floats, Ints


def equal_bins(values: Floats, bins: int) -> tuple[Floats, Ints]:
    """The edges, and each value's bin. A bin holds its left edge, and the last holds its right edge too."""
    low, high = values.min(), values.max()
    spare = 0.0 if high > low else max(0.5, abs(low) / 1000)
    edges = np.linspace(low - spare, high + spare, bins + 1)
    # An edge such as 0.3 may come out as 0.30000000000000004, and a value of 0.3 must still reach it.
    return edges, np.searchsorted(edges[1:-1] - 1e-12 * (high - low), values, side="right")
