"""Maximum likelihood (ML) and maximum a posteriori (MAP) estimates of one number θ, with conjugate priors."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from math import lgamma

import numpy as np

from mllab.arrays import Floats
from mllab.maths.history import Round
from mllab.maths.keys import key


class Phase(StrEnum):
    START = auto()
    OBSERVE = auto()
    ML = auto()
    PRIOR = auto()
    POSTERIOR = auto()
    MAP = auto()


@dataclass(frozen=True)
class Coin:
    """A belief Beta(a, b) about the chance of heads. An observation is 1 for heads and 0 for tails."""

    a: float
    b: float

    def log_factor(self, x: Floats, theta: Floats) -> Floats:
        return np.log(np.where(x == 1, theta, 1 - theta))

    def log_density(self, theta: Floats) -> Floats:
        scale = lgamma(self.a + self.b) - lgamma(self.a) - lgamma(self.b)
        return scale + (self.a - 1) * np.log(theta) + (self.b - 1) * np.log(1 - theta)

    def after(self, seen: Floats) -> "Coin":
        """θ^h (1 − θ)^t times a Beta is another Beta."""
        return Coin(self.a + seen.sum(), self.b + len(seen) - seen.sum())

    @property
    def peak(self) -> float:
        return beta_peak(self.a, self.b)


@dataclass(frozen=True)
class Gaussian:
    """A belief N(peak, spread²) about the mean of observations whose own deviation σ is known."""

    peak: float
    spread: float
    sigma: float

    def log_factor(self, x: Floats, theta: Floats) -> Floats:
        return log_bell(x, theta, self.sigma)

    def log_density(self, theta: Floats) -> Floats:
        return log_bell(theta, self.peak, self.spread)

    def after(self, seen: Floats) -> "Gaussian":
        """A product of bells is a bell, whose precision 1/σ² is the sum of theirs."""
        spread = (1 / self.spread**2 + len(seen) / self.sigma**2) ** -0.5
        return Gaussian(posterior_mean(seen, self.sigma, self.peak, self.spread), spread, self.sigma)


Belief = Coin | Gaussian


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    seen: Floats
    log_likelihood: float  # at the θ that is tried
    ml: float | None = None
    posterior: Belief | None = None


def estimate(x: Floats, prior: Belief, tried: float) -> Iterator[State]:
    """Observations are independent, so their chances multiply. Logarithms keep the product from underflowing."""
    yield State(Phase.START, (), x[:0], 0.0)
    for n, total in enumerate(prior.log_factor(x, np.array(tried)).cumsum().tolist(), 1):
        yield State(Phase.OBSERVE, (n,), x[:n], total)
    ml = most_likely(x)
    yield State(Phase.ML, (), x, total, ml)
    yield State(Phase.PRIOR, (), x, total, ml)
    posterior = prior.after(x)
    yield State(Phase.POSTERIOR, (), x, total, ml, posterior)
    yield State(Phase.MAP, (), x, total, ml, posterior)


def log_bell(x: Floats, mean: Floats | float, sigma: float) -> Floats:
    return -(((x - mean) / sigma) ** 2) / 2 - np.log(sigma * np.sqrt(2 * np.pi))


@key()
def most_likely(x: Floats) -> float:
    """The θ at which the slope of ln L is 0. For a Gaussian's mean, and for a coin's 1s and 0s, it is the mean of x."""
    return float(x.mean())


@key(edges=[(1.0, 1.0), (4.0, 1.0)])
def beta_peak(a: float, b: float) -> float:
    """Where the density of Beta(a, b) is highest: (a − 1) / (a + b − 2). For the flat Beta(1, 1), return 0.5."""
    return float((a - 1) / (a + b - 2)) if a + b > 2 else 0.5


@key()
def posterior_mean(x: Floats, sigma: float, prior_mean: float, prior_sigma: float) -> float:
    """The mean of the prior's mean and all the observations x, each weighted by its precision. Returns a number.

    The prior's precision is 1 / prior_sigma², and each observation's is 1 / sigma².
    """
    return float((prior_mean / prior_sigma**2 + x.sum() / sigma**2) / (1 / prior_sigma**2 + len(x) / sigma**2))


KEYS = (most_likely, beta_peak, posterior_mean)
