"""Fisher's linear discriminant, and the Gaussian classifiers that go with it: LDA and QDA."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scaling import standard_units

TINY = 1e-9  # of each column's variance, added to a diagonal so that a flat class still has an inverse


class Phase(StrEnum):
    TRY = auto()
    WITHIN = auto()
    BETWEEN = auto()
    PCA = auto()
    FISHER = auto()
    CLASSIFY = auto()


@dataclass(frozen=True)
class Gaussians:
    """One for each class. A shared covariance is listed once."""

    priors: Floats
    means: Floats
    whiteners: list[Floats]

    @property
    def log_determinants(self) -> Floats:
        return np.resize([-2 * np.log(np.diag(W)).sum() for W in self.whiteners], len(self.means))

    def distances(self, X: Floats) -> Floats:
        """The squared Mahalanobis distance from each row to each mean."""
        whitened = ((X - mean) @ self.whiteners[c % len(self.whiteners)] for c, mean in enumerate(self.means))
        return np.column_stack([np.einsum("ij,ij->i", Z, Z) for Z in whitened])

    def scores(self, X: Floats) -> Floats:
        """ln (prior × density), but for a constant. With one covariance the x² terms cancel between classes."""
        return np.log(self.priors) - (self.log_determinants + self.distances(X)) / 2


@dataclass(frozen=True)
class State:
    phase: Phase
    within: Floats
    between: Floats
    tried: tuple[Floats, ...]  # directions of length 1: the user's, then PCA's, then Fisher's
    directions: Floats | None = None  # all of Fisher's, as columns
    model: Gaussians | None = None
    round: Round = ()

    @property
    def w(self) -> Floats:
        return self.tried[-1]

    def ratio(self, w: Floats) -> float:
        return fisher_ratio(w, self.between, self.within)


def discriminate(X: Floats, y: Ints, guess: Floats, priors: Floats, shared: bool) -> Iterator[State]:
    """The classes in y are numbered from 0, and none is empty."""
    (n, _), k, (centre, unit) = X.shape, len(priors), standard_units(X)
    centred, floor = X - centre, np.diag(TINY * unit**2)
    within, between = scatter_within(centred, y) + floor, scatter_between(centred, y)
    yield (state := State(Phase.TRY, within, between, (guess,)))
    yield replace(state, phase=Phase.WITHIN)
    yield replace(state, phase=Phase.BETWEEN)

    # PCA looks for the most scatter of any kind, and never at the classes.
    widest = unit_columns(np.linalg.eigh(within + between)[1][:, -1:])[:, 0]
    yield replace(state, phase=Phase.PCA, tried=(guess, widest))

    directions = fisher_directions(within, between, k - 1)
    yield (state := State(Phase.FISHER, within, between, (guess, widest, directions[:, 0]), directions))

    if shared:
        covariances = [within / max(n - k, 1)]
    else:
        covariances = [(scatter(centred[y == c]) + floor) / max((y == c).sum() - 1, 1) for c in range(k)]
    model = Gaussians(priors, centre + class_means(centred, y), [whitener(S) for S in covariances])
    yield replace(state, phase=Phase.CLASSIFY, model=model)


def class_means(X: Floats, y: Ints) -> Floats:
    return np.column_stack([np.bincount(y, column) for column in X.T]) / np.maximum(np.bincount(y), 1)[:, None]


def scatter(X: Floats) -> Floats:
    gaps = X - X.mean(axis=0)
    return gaps.T @ gaps


@key("row", "column")
def scatter_within(X: Floats, y: Ints) -> Floats:
    """S_W: the sum over all rows of (x − μ)(x − μ)ᵀ, where μ is the mean of the row's own class. Returns d × d.

    X is n × d, and y has each row's class, numbered from 0.
    """
    gaps = X - class_means(X, y)[y]
    return gaps.T @ gaps


@key("row", "column")
def scatter_between(X: Floats, y: Ints) -> Floats:
    """S_B: the sum over the classes of n_c (μ_c − μ)(μ_c − μ)ᵀ, where μ is the mean of all rows. Returns d × d.

    X is n × d, and y has each row's class, numbered from 0. A class has n_c rows, whose mean is μ_c.
    """
    gaps = class_means(X, y) - X.mean(axis=0)
    return gaps.T * np.bincount(y) @ gaps


@key()
def fisher_ratio(w: Floats, between: Floats, within: Floats) -> float:
    """J = wᵀ S_B w / wᵀ S_W w: how far apart the classes lie along w, against how wide they are. Returns a number.

    w has d numbers, and the two scatter matrices are d × d.
    """
    return float(w @ between @ w / (w @ within @ w))


def whitener(S: Floats) -> Floats:
    """The triangular W for which Wᵀ S W = I: after it, the scatter S is a ball. S must be positive definite."""
    size = np.sqrt(np.diag(S))  # columns in very different units would lose digits
    return np.linalg.inv(np.linalg.cholesky(S / np.outer(size, size) + 1e-13 * np.eye(len(S))).T) / size[:, None]


def fisher_directions(within: Floats, between: Floats, count: int) -> Floats:
    """The solutions of S_B w = J S_W w with the greatest J, as columns. Once S_W is a ball, this is PCA of S_B."""
    W = whitener(within)
    return unit_columns(W @ np.linalg.eigh(W.T @ between @ W)[1][:, ::-1][:, :count])


def unit_columns(V: Floats) -> Floats:
    """Of length 1. The sign means nothing, so the largest part is made positive."""
    V = V / V[np.abs(V).argmax(axis=0), np.arange(V.shape[1])]
    return V / np.linalg.norm(V, axis=0)


KEYS = (scatter_within, scatter_between, fisher_ratio)
