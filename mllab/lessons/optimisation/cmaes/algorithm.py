"""CMA-ES, in the notation of Hansen's tutorial, with positive weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.maths.objectives import Objective
from mllab.maths.tally import Tally


@dataclass(frozen=True)
class Rates:
    weights: Floats  # of the μ best, in order
    mu_eff: float  # how many equally weighted points they are worth
    c_sigma: float
    d_sigma: float
    c_c: float
    c_1: float
    c_mu: float
    chi: float  # the expected length of a standard normal vector


def usual_rates(n: int, population: int) -> Rates:
    weights = np.log((population + 1) / 2) - np.log(np.arange(1, population // 2 + 1))
    weights /= weights.sum()
    mu_eff = float(1 / (weights**2).sum())
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    d_sigma = 1 + 2 * max(0, np.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_1, 2 * (0.25 + mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
    return Rates(weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu, np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)))


@dataclass(frozen=True)
class State:
    phase: str  # start, sample, rank, mean, covariance, step, converged, limit or diverged
    t: int
    mean: Floats
    sigma: float
    C: Floats
    p_c: Floats  # the recent moves of the mean, summed
    p_sigma: Floats  # the same, as they would be if C were a circle
    X: Floats  # best first, once ranked
    values: Floats
    tally: Tally


def cma_es(f: Objective, mean: Floats, sigma: float, population: int, r: Rates, rng: Rng) -> Iterator[State]:
    """It goes on for ever: see `ending`."""
    n = len(mean)
    s = State("start", 0, mean, sigma, np.eye(n), np.zeros(n), np.zeros(n), np.empty((0, n)), np.empty(0), Tally(mean))
    yield s

    while True:
        Z = rng.normal(size=(population, n))
        Y = Z @ root(s.C)
        X = s.mean + s.sigma * Y
        yield (s := replace(s, phase="sample", t=s.t + 1, X=X))

        values = f(X)
        order = np.argsort(values, kind="stable")  # only the order counts, never the values
        yield (s := replace(s, phase="rank", X=X[order], values=values[order], tally=s.tally.after(X, values)))

        best = order[: len(r.weights)]
        y, z = r.weights @ Y[best], r.weights @ Z[best]
        p_sigma = cumulate(s.p_sigma, z, r.c_sigma, r.mu_eff)
        # While σ is far too small, a long path says nothing about the shape.
        steady = np.linalg.norm(p_sigma) / np.sqrt(1 - (1 - r.c_sigma) ** (2 * s.t)) < (1.4 + 2 / (n + 1)) * r.chi
        p_c = cumulate(s.p_c, steady * y, r.c_c, r.mu_eff)
        yield (s := replace(s, phase="mean", mean=s.mean + s.sigma * y, p_c=p_c, p_sigma=p_sigma))

        rank_one = np.outer(p_c, p_c) + (not steady) * r.c_c * (2 - r.c_c) * s.C
        rank_mu = (r.weights * Y[best].T) @ Y[best]
        yield (s := replace(s, phase="covariance", C=(1 - r.c_1 - r.c_mu) * s.C + r.c_1 * rank_one + r.c_mu * rank_mu))

        # Moves that agree make a long path, so fewer and longer steps would do; moves that cancel make a short one.
        change = np.exp(r.c_sigma / r.d_sigma * (np.linalg.norm(p_sigma) / r.chi - 1))
        yield (s := replace(s, phase="step", sigma=float(s.sigma * change)))


def cumulate(path: Floats, move: Floats, c: float, mu_eff: float) -> Floats:
    """A fading sum, scaled so that random moves would leave its length unchanged."""
    return (1 - c) * path + np.sqrt(c * (2 - c) * mu_eff) * move


def root(C: Floats) -> Floats:
    """The symmetric matrix that turns a circle into C's ellipse."""
    variances, axes = np.linalg.eigh(C)
    return (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T


def ending(s: State, target: float, size: float, generations: int) -> str | None:
    """Why to stop after this generation, if at all. `size` is the width of the region of interest."""
    reach = s.sigma * np.sqrt(np.linalg.eigvalsh(s.C)[-1])
    if reach > 1e6 * size:
        return "diverged"
    level = s.values[-1] - s.tally.value <= 1e-12 * abs(s.tally.value) and reach < 1e-3 * size
    if s.tally.value <= target or level or reach < 1e-13 * size:
        return "converged"
    return "limit" if s.t >= generations else None
