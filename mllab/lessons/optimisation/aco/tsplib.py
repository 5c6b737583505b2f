"""The distances between cities, as TSPLIB defines them (Reinelt, 1995). All are whole numbers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mllab.arrays import Floats
from mllab.maths.distances import Metric
from mllab.maths.thresholds import slack

PI, EARTH = 3.141592, 6378.388  # TSPLIB's own values: its published optima depend on them


def rounded(metric: str, X: Floats) -> Floats:
    return np.floor(Metric(metric).between(X, X) + 0.5)


def rounded_up(X: Floats, divisor: float = 1) -> Floats:
    d = np.sqrt(((X[:, None] - X) ** 2).sum(axis=2) / divisor)
    return np.ceil(d - slack(d))


def geographical(X: Floats) -> Floats:
    """Latitude and longitude are written as degrees.minutes."""
    degrees = np.trunc(X)
    latitude, longitude = (PI * (degrees + 5 * (X - degrees) / 3) / 180).T
    q1 = np.cos(longitude[:, None] - longitude)
    q2, q3 = np.cos(latitude[:, None] - latitude), np.cos(latitude[:, None] + latitude)
    return np.floor(EARTH * np.arccos(np.clip(((1 + q1) * q2 - (1 - q1) * q3) / 2, -1, 1)) + 1)


WEIGHTS: dict[str, Callable[[Floats], Floats]] = {
    "GEO": geographical,
    "ATT": partial(rounded_up, divisor=10),
    "CEIL_2D": rounded_up,
    **{
        f"{kind}_{d}D": partial(rounded, metric)
        for kind, metric in (("EUC", "euclidean"), ("MAN", "manhattan"), ("MAX", "chebyshev"))
        for d in (2, 3)
    },
}
