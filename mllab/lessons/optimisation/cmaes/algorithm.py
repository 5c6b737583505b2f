"""CMA-ES, in the notation of Hansen's tutorial, with positive weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.objectives import Objective
from mllab.maths.tally import Tally


class Phase(StrEnum):
    START = auto()
    SAMPLE = auto()
    RANK = auto()
    MEAN = auto()
    COVARIANCE = auto()
    STEP = auto()
    CONVERGED = auto()
    LIMIT = auto()
    DIVERGED = auto()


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
class Limits:
    target: float  # a value that is good enough
    size: float  # the width of the region of interest
    generations: int


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    mean: Floats
    sigma: float
    C: Floats
    p_c: Floats  # the recent moves of the mean, summed
    p_sigma: Floats  # the same, as they would be if C were a circle
    Z: Floats  # standard normal draws; like Y, X and the values, best first once ranked
    Y: Floats  # the same, shaped by C
    X: Floats
    values: Floats
    tally: Tally
    steady: bool = True  # Hansen's h
    began: "State | None" = None  # as this generation found it


def cma_es(
    f: Objective, mean: Floats, sigma: float, population: int, r: Rates, limits: Limits, rng: Rng
) -> Iterator[State]:
    n, mu, none = len(mean), len(r.weights), np.empty((0, len(mean)))
    s = State(
        Phase.START, (), mean, sigma, np.eye(n), np.zeros(n), np.zeros(n), none, none, none, np.empty(0), Tally(mean)
    )
    yield s

    for t in range(1, limits.generations + 1):
        Z = rng.normal(size=(population, n))
        Y = Z @ root(s.C)
        X = s.mean + s.sigma * Y
        yield (s := replace(s, phase=Phase.SAMPLE, round=(t,), Z=Z, Y=Y, X=X, began=replace(s, began=None)))

        values = f(X)
        order = np.argsort(values, kind="stable")  # only the order counts, never the values
        tally, Z, Y = s.tally.after(X, values), Z[order], Y[order]
        yield (s := replace(s, phase=Phase.RANK, Z=Z, Y=Y, X=X[order], values=values[order], tally=tally))

        y, z = recombined(r.weights, Y[:mu]), recombined(r.weights, Z[:mu])
        p_sigma = cumulate(s.p_sigma, z, r.c_sigma, r.mu_eff)
        # While σ is far too small, a long path says nothing about the shape.
        steady = np.linalg.norm(p_sigma) / np.sqrt(1 - (1 - r.c_sigma) ** (2 * t)) < (1.4 + 2 / (n + 1)) * r.chi
        p_c = cumulate(s.p_c, steady * y, r.c_c, r.mu_eff)
        yield (
            s := replace(s, phase=Phase.MEAN, mean=s.mean + s.sigma * y, p_c=p_c, p_sigma=p_sigma, steady=bool(steady))
        )

        rank_one = np.outer(p_c, p_c) + (not steady) * r.c_c * (2 - r.c_c) * s.C
        rank_mu = spread_of(r.weights, Y[:mu])
        yield (
            s := replace(s, phase=Phase.COVARIANCE, C=(1 - r.c_1 - r.c_mu) * s.C + r.c_1 * rank_one + r.c_mu * rank_mu)
        )

        # Moves that agree make a long path, so fewer and longer steps would do; moves that cancel make a short one.
        change = np.exp(r.c_sigma / r.d_sigma * (np.linalg.norm(p_sigma) / r.chi - 1))
        yield (s := replace(s, phase=Phase.STEP, sigma=float(s.sigma * change)))

        if reason := ending(s, limits):
            yield replace(s, phase=reason)
            return


@key("coordinate")
def recombined(weights: Floats, Y: Floats) -> Floats:
    """The weighted mean of the μ best steps: Σ wᵢ yᵢ, over the rows yᵢ of Y, which is μ × n. Returns n numbers."""
    return weights @ Y


@key("row")
def spread_of(weights: Floats, Y: Floats) -> Floats:
    """The rank-μ update: Σ wᵢ yᵢ yᵢᵀ, over the rows yᵢ of Y, which is μ × n. Returns n × n."""
    return (weights * Y.T) @ Y


@key("coordinate")
def cumulate(path: Floats, move: Floats, c: float, mu_eff: float) -> Floats:
    """An evolution path after one more move: (1 − c) · path + √(c (2 − c) μ_eff) · move. Both are vectors.

    It is a fading sum, scaled so that random moves would leave its length unchanged.
    """
    return (1 - c) * path + np.sqrt(c * (2 - c) * mu_eff) * move


def root(C: Floats) -> Floats:
    """The symmetric matrix that turns a circle into C's ellipse."""
    variances, axes = np.linalg.eigh(C)
    return (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T


def ending(s: State, limits: Limits) -> Phase | None:
    """Why to stop after this generation, if at all."""
    reach = s.sigma * np.sqrt(np.linalg.eigvalsh(s.C)[-1])
    if reach > 1e6 * limits.size:
        return Phase.DIVERGED
    level = s.values[-1] - s.tally.value <= 1e-12 * abs(s.tally.value) and reach < 1e-3 * limits.size
    if s.tally.value <= limits.target or level or reach < 1e-13 * limits.size:
        return Phase.CONVERGED
    return Phase.LIMIT if s.round[0] == limits.generations else None


KEYS = (recombined, cumulate, spread_of)
