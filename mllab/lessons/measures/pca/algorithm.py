"""Principal component analysis: the eigenvectors of the covariance are the directions of most variance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats


@dataclass(frozen=True)
class State:
    phase: str  # data, centre, covariance, try, axis, rotate, project, reconstruct or done
    mean: Floats
    covariance: Floats
    variances: Floats  # from the largest down
    axes: Floats  # one unit vector a row, in the same order
    found: int = 0  # how many axes have been shown


def pca(X: Floats) -> Iterator[State]:
    mean = X[0] + (X - X[0]).mean(axis=0)  # measuring from a row leaves a constant column at exactly 0
    centred = X - mean
    covariance = centred.T @ centred / (len(X) - 1)
    state = State("data", mean, covariance, *principal_axes(covariance))
    for phase in ("data", "centre", "covariance", "try"):
        yield replace(state, phase=phase)
    for j in range(X.shape[1]):
        yield (state := replace(state, phase="axis", found=j + 1))
    for phase in ("rotate", "project", "reconstruct", "done"):
        yield replace(state, phase=phase)


def principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    variances, vectors = np.linalg.eigh(covariance)
    variances, axes = variances[::-1], vectors.T[::-1]
    # An axis may point either way, so make its largest entry positive.
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    axes = axes * np.sign(largest)[:, None] + 0.0
    # A variance lost in the rounding of the columns that make it up is really 0.
    rounding = 1e-14 * (np.abs(axes) @ np.sqrt(np.diag(covariance))) ** 2
    return np.where(variances > rounding, variances, 0.0), axes


def variance_along(u: Floats, covariance: Floats) -> float:
    return max(float(u @ covariance @ u), 0.0)


def project(X: Floats, mean: Floats, axes: Floats) -> Floats:
    """Each row's coordinates along the axes."""
    return (X - mean) @ axes.T


def reconstruct(Z: Floats, mean: Floats, axes: Floats) -> Floats:
    return mean + Z @ axes


def error(X: Floats, mean: Floats, axes: Floats) -> float:
    """The squared distance from a row to its reconstruction, averaged as a variance is: over n - 1."""
    centred = X - mean
    return float(((centred - centred @ axes.T @ axes) ** 2).sum() / (len(X) - 1))
