"""Normalisation: shift each column, scale it, and perhaps squash it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from mllab.arrays import Floats, Ints
from mllab.maths.activations import sigmoid
from mllab.maths.distances import Metric
from mllab.maths.scaling import offset_and_scale

# These begin with the z-score. ndtr is Φ, the share of a Gaussian that lies below z.
SQUASHES: dict[str, Callable[[Floats], Floats]] = {
    "sigmoid": sigmoid,
    "gaussian": ndtr,
    "bell": lambda z: np.exp(-(z**2) / 2),
}


@dataclass(frozen=True)
class State:
    phase: str  # raw, fit, shift, scale, squash, neighbours or done
    method: str
    offset: Floats
    scale: Floats
    gain: float

    def apply(self, X: Floats) -> Floats:
        """The rows as far as this phase has taken them."""
        if self.phase in ("raw", "fit"):
            return X
        if self.phase == "shift":
            return X - self.offset
        Z = (X - self.offset) / self.scale
        if self.phase == "scale" or self.method not in SQUASHES:
            return Z
        return SQUASHES[self.method](self.gain * Z)


def normalise(X: Floats, method: str, gain: float) -> Iterator[State]:
    offset, scale = np.transpose(
        [offset_and_scale(column, "minmax" if method == "minmax" else "zscore") for column in X.T]
    )
    for phase in ("raw", "fit", "shift", "scale", "squash", "neighbours", "done"):
        if phase != "squash" or method in SQUASHES:
            yield State(phase, method, offset, scale, gain)


def nearest(X: Floats, row: int, k: int, metric: Metric) -> tuple[Ints, Floats]:
    """The k other rows nearest to one, and their distances."""
    distances = metric.between(X[[row]], X)[0]
    order = np.argsort(distances, kind="stable")
    found = order[order != row][:k]
    return found, distances[found]


def influence(X: Floats) -> Floats:
    """Each column's share of the squared distance between two rows, on average: its share of the variance."""
    variances = (X - X[0]).var(axis=0)
    return variances / (variances.sum() or 1)
