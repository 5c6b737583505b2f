"""Principal component analysis: the eigenvectors of the covariance are the directions of most variance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.history import Round
from mllab.maths.keys import key


class Phase(StrEnum):
    DATA = auto()
    CENTRE = auto()
    COVARIANCE = auto()
    TRY = auto()
    AXIS = auto()
    ROTATE = auto()
    PROJECT = auto()
    RECONSTRUCT = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    mean: Floats
    covariance: Floats
    variances: Floats  # from the largest down
    axes: Floats  # one unit vector a row, in the same order
    found: int = 0  # how many axes have been taken
    kept: float | None = None  # the share of the variance
    error: float | None = None
    round: Round = ()


def pca(X: Floats, k: int) -> Iterator[State]:
    mean = X[0] + (X - X[0]).mean(axis=0)  # measuring from a row leaves a constant column at exactly 0
    centred = X - mean
    covariance = covariance_of(centred)
    variances, axes = principal_axes(covariance)
    for phase in (Phase.DATA, Phase.CENTRE, Phase.COVARIANCE, Phase.TRY):
        yield (state := State(phase, mean, covariance, variances, axes))
    for j in range(X.shape[1]):
        yield (state := replace(state, phase=Phase.AXIS, found=j + 1))
    yield replace(state, phase=Phase.ROTATE)
    yield (state := replace(state, phase=Phase.PROJECT, kept=share_kept(variances, k)))
    lost = error(X, mean, axes[:k]) if variances[k:].any() else 0.0  # not a rounding error
    yield (state := replace(state, phase=Phase.RECONSTRUCT, error=lost))
    yield replace(state, phase=Phase.DONE)


@key("row")
def covariance_of(centred: Floats) -> Floats:
    """S[i, j] = Σ xᵢ xⱼ / (n − 1), over the rows x. centred is n × d, with its mean taken off. Returns d × d."""
    return centred.T @ centred / (len(centred) - 1)


@key()
def share_kept(variances: Floats, k: int) -> float:
    """The share of all the variance that the first k axes have. variances has each axis's, from the largest down."""
    return float(1 - variances[k:].sum() / variances.sum())


def principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    variances, vectors = np.linalg.eigh(covariance)
    variances, axes = variances[::-1], vectors.T[::-1]
    # An axis may point either way, so make its largest entry positive.
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    axes = axes * np.sign(largest)[:, None] + 0.0
    # A variance lost in the rounding of the columns that make it up is really 0.
    rounding = 1e-14 * (np.abs(axes) @ np.sqrt(np.diag(covariance))) ** 2
    return np.where(variances > rounding, variances, 0.0), axes


@key()
def variance_along(u: Floats, covariance: Floats) -> float:
    """The variance of the data along the unit vector u: uᵀ S u, where S is the covariance. Returns a number."""
    return max(float(u @ covariance @ u), 0.0)


def project(X: Floats, mean: Floats, axes: Floats) -> Floats:
    """Each row's coordinates along the axes."""
    return (X - mean) @ axes.T


def scores(X: Floats, state: State, k: int, whiten: bool) -> Floats:
    return project(X, state.mean, state.axes[:k]) / (deviations(state)[:k] if whiten else 1)


def deviations(state: State) -> Floats:
    """What whitening divides by. An axis without variance is left alone."""
    return np.sqrt(np.where(state.variances > 0, state.variances, 1))


def reconstruct(Z: Floats, mean: Floats, axes: Floats) -> Floats:
    return mean + Z @ axes


def error(X: Floats, mean: Floats, axes: Floats) -> float:
    """The squared distance from a row to its reconstruction, averaged as a variance is: over n - 1."""
    centred = X - mean
    return float(((centred - centred @ axes.T @ axes) ** 2).sum() / (len(X) - 1))


KEYS = (covariance_of, variance_along, share_kept)
