"""The lasso and ridge regression by coordinate descent. They minimise MSE/2 + λ‖w‖₁ and MSE/2 + λ‖w‖²/2."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key

TOLERANCE = 1e-9  # of the target's deviation: a pass that changes the fit by less has converged
STRENGTHS = 25  # on a path


class Phase(StrEnum):
    START = auto()
    STEP = auto()
    SOLVED = auto()
    PATH = auto()
    VALIDATE = auto()
    CONVERGED = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    strength: float
    w: Floats
    before: Floats
    j: int = 0  # the weight that moved
    rho: float = 0.0
    settled: bool = False
    path: Floats | None = None  # the weights at each strength so far
    errors: Floats | None = None  # folds × strengths


def moments(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """G = XᵀX / n and c = Xᵀy / n, which are all that the loss needs. Centring leaves the intercept unpenalised."""
    gaps = (X - X.mean(axis=0)) * (X.max(axis=0) > X.min(axis=0))
    return gaps.T @ gaps / len(y), gaps.T @ (y - y.mean()) / len(y)


def descend(G: Floats, c: Floats, w: Floats, strength: float, lasso: bool, most: int, small: float) -> Iterator[State]:
    """With the other weights held, the best value of one has a formula. So each takes its turn."""
    best_weight, sizes = lasso_weight if lasso else ridge_weight, np.sqrt(np.diag(G))
    for t in range(1, most + 1):
        first = w
        for j in range(len(w)):
            before, w, rho = w, w.copy(), leftover(G, c, w, j)
            w[j] = best_weight(rho, G[j, j], strength) if G[j, j] else 0
            yield State(Phase.STEP, (t, j + 1), strength, w, before, j, rho)
        if settled := bool((np.abs(w - first) * sizes).max() <= small):
            break
    yield State(Phase.SOLVED, (), strength, w, w, settled=settled)


@key()
def leftover(G: Floats, c: Floats, w: Floats, j: int) -> float:
    """ρ: how column j goes with what the other columns leave unexplained. It is c[j] − Σ G[j, k] · w[k] over k ≠ j.

    G is d × d, c and w have d numbers each, and j counts from 0. Returns a number.
    """
    return float(c[j] - G[j] @ w + G[j, j] * w[j])


@key(edges=[(-0.5, 2.0, 1.0), (-3.0, 2.0, 1.0)])
def lasso_weight(rho: float, size: float, strength: float) -> float:
    """ρ is moved towards 0 by the strength λ, but not past it, and then divided by the size G[j, j]."""
    return float(soft_threshold(rho, strength) / size)


@key()
def ridge_weight(rho: float, size: float, strength: float) -> float:
    """ρ divided by the sum of the size G[j, j] and the strength λ. It shrinks, but never reaches 0."""
    return float(rho / (size + strength))


def soft_threshold(rho: Floats | float, strength: Floats | float) -> Floats:
    return rho - np.minimum(np.maximum(rho, -strength), strength)


def strengths_for(G: Floats, c: Floats, lasso: bool) -> Floats:
    """From one that leaves next to nothing of the weights, down to one that hardly matters."""
    if lasso:
        return (np.abs(c).max() or 1) * np.logspace(0, -3, STRENGTHS)
    return (np.diag(G).mean() or 1) * np.logspace(2, -6, STRENGTHS)


def paths(G: Floats, c: Floats, strengths: Floats, lasso: bool, small: float) -> Generator[None, None, Floats]:
    """Many problems at once: G and c have a further axis in front. Returns problems × strengths × weights."""
    if not lasso:  # w = (G + λI)⁻¹ c, and in G's eigenvectors that is a division
        values, V = np.linalg.eigh(G)
        return (c[:, None] @ V) / (values.clip(0)[:, None] + strengths[:, None]) @ V.swapaxes(1, 2)
    W, sizes = np.zeros((len(c), len(strengths), c.shape[1])), np.einsum("pjj->pj", G)[:, None].clip(1e-300)
    for _ in range(1000):
        before = W.copy()
        for j in range(c.shape[1]):
            W[..., j] = 0
            W[..., j] = soft_threshold(c[:, [j]] - (W @ G[:, j, :, None])[..., 0], strengths) / sizes[..., j]
        if (np.abs(W - before) * np.sqrt(sizes)).max() <= small:
            break
        yield None
    return W


def regularise(
    X: Floats, y: Floats, strength: float, lasso: bool, most: int, fold: Ints, tune: bool
) -> Iterator[State | None]:
    """`fold` has the number of each row's part."""
    (G, c), w, small = moments(X, y), np.zeros(X.shape[1]), TOLERANCE * y.std()
    yield State(Phase.START, (), strength, w, w)
    for solved in descend(G, c, w, strength, lasso, most, small):
        yield solved

    strengths, parts = strengths_for(G, c, lasso), [fold == k for k in range(fold.max() + 1)]
    problems = [(G, c), *(moments(rows_of(X, ~part), y[~part]) for part in parts)]
    all_G, all_c = map(np.array, zip(*problems, strict=True))
    path, *trials = yield from paths(all_G, all_c, strengths, lasso, 1000 * small)
    for i, w in enumerate(path):
        yield State(Phase.PATH, (), strengths[i], w, w, path=path[: i + 1])

    errors = np.array([held_out_errors(X, y, part, W) for part, W in zip(parts, trials, strict=True)])
    w = path[best := int(errors.mean(axis=0).argmin())]
    yield State(Phase.VALIDATE, (), strengths[best], w, w, path=path, errors=errors)

    for solved in descend(G, c, w, strengths[best], lasso, most, small) if tune else ():  # noqa: B007
        yield None
    yield replace(solved, phase=Phase.CONVERGED if solved.settled else Phase.LIMIT, path=path, errors=errors)


def held_out_errors(X: Floats, y: Floats, part: Bools, W: Floats) -> Floats:
    """The mean squared error on one part, for each row of weights that was learnt from the rest."""
    rest = ~part / np.count_nonzero(~part)  # as weights, which give its means
    misses = W @ (rows_of(X, part) - rest @ X).T - (y[part] - y[~part].mean())
    return np.einsum("si,si->s", misses, misses) / misses.shape[1]


def rows_of(X: Floats, part: Bools) -> Floats:
    """X[part], stored a column at a time, which makes the columns' means and ranges far quicker to find."""
    return X.T.compress(part, axis=1).T


KEYS = (leftover, lasso_weight, ridge_weight)
