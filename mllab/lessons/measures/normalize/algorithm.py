"""Normalisation: shift each column, scale it, and perhaps squash it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np
from scipy.special import ndtr

from mllab.arrays import Floats, Ints
from mllab.maths.activations import sigmoid
from mllab.maths.distances import Metric, inverse_covariance
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scaling import offset_and_scale
from mllab.progress import counted

# These begin with the z-score. ndtr is Φ, the share of a Gaussian that lies below z.
SQUASHES: dict[str, Callable[[Floats], Floats]] = {
    "sigmoid": sigmoid,
    "gaussian": ndtr,
    "bell": lambda z: np.exp(-(z**2) / 2),
}


class Phase(StrEnum):
    RAW = auto()
    FIT = auto()
    SHIFT = auto()
    SCALE = auto()
    SQUASH = auto()
    NEIGHBOURS = auto()
    DONE = auto()


@dataclass(frozen=True)
class Scaling:
    method: str
    offset: Floats
    scale: Floats
    gain: float

    def apply(self, X: Floats, up_to: Phase = Phase.DONE) -> Floats:
        if up_to in (Phase.RAW, Phase.FIT):
            return X
        if up_to is Phase.SHIFT:
            return X - self.offset
        Z = rescaled(X, self.offset, self.scale)
        if up_to is Phase.SCALE or self.method not in SQUASHES:
            return Z
        return SQUASHES[self.method](self.gain * Z)


@key("column", core=(1,))
def rescaled(X: Floats, offset: Floats, scale: Floats) -> Floats:
    """One row, with each column's offset subtracted, and then divided by its scale. All are vectors of one length."""
    return (X - offset) / scale


def fit(X: Floats, method: str, gain: float) -> Scaling:
    offset, scale = np.transpose([offset_and_scale(x, "minmax" if method == "minmax" else "zscore") for x in X.T])
    return Scaling(method, offset, scale, gain)


@dataclass(frozen=True)
class Near:
    rows: Ints
    distances: Floats
    metric: Metric
    tied: bool  # the next row is as near as the last of these


def nearest(X: Floats, row: int, k: int, metric: Metric) -> Near | None:
    """The k other rows nearest to one. Mahalanobis takes the covariance of these values, and needs its inverse."""
    if metric.name == "mahalanobis" and (metric := replace(metric, precision=inverse_covariance(X))).precision is None:
        return None
    distances = metric.between(X[[row]], X)[0]
    order = np.argsort(distances, kind="stable")
    found = order[order != row][: k + 1].copy()
    tied = len(found) > k and bool(distances[found[k]] <= distances[found[k - 1]] * (1 + 1e-9))
    return Near(found[:k], distances[found[:k]], metric, tied)


@dataclass(frozen=True)
class State:
    phase: Phase
    scaling: Scaling
    before: Near
    after: dict[str, Near] = field(default_factory=dict)  # by method
    round: Round = ()

    def apply(self, X: Floats) -> Floats:
        """The rows as far as this phase has taken them."""
        return self.scaling.apply(X, self.phase)

    def changed(self, method: str) -> int:
        return len(np.setdiff1d(self.after[method].rows, self.before.rows))


def normalise(X: Floats, scaling: Scaling, row: int, k: int, metric: Metric) -> Iterator[State | None]:
    """Follows one row's neighbours, and at the end compares every method."""
    before, after = (nearest(Z, row, k, metric) for Z in counted((X, scaling.apply(X)), 2, (0, 0.2)))
    if before is None or after is None:
        raise np.linalg.LinAlgError
    for phase in (Phase.RAW, Phase.FIT, Phase.SHIFT, Phase.SCALE):
        yield State(phase, scaling, before)
    if scaling.method in SQUASHES:
        yield State(Phase.SQUASH, scaling, before)
    yield State(Phase.NEIGHBOURS, scaling, before, {scaling.method: after})
    compared = {}
    for method in counted(("minmax", "zscore", *SQUASHES), 2 + len(SQUASHES), (0.2, 1)):
        if near := nearest(fit(X, method, scaling.gain).apply(X), row, k, metric):
            compared[method] = near
        yield None
    yield State(Phase.DONE, scaling, before, compared)


def influence(X: Floats) -> Floats:
    """Each column's share of the squared distance between two rows, on average: its share of the variance."""
    variances = (X - X[0]).var(axis=0)
    return variances / (variances.sum() or 1)


KEYS = (offset_and_scale, rescaled)
