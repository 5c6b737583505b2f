"""Naive Bayes: within a class, treat the attributes as independent, so that their likelihoods multiply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key


@dataclass(frozen=True)
class Gaussian:
    """A numeric attribute: a bell curve for each class."""

    mean: Floats
    variance: Floats

    def log_likelihood(self, values: Floats) -> Floats:
        return log_density(values, self.mean, self.variance)


@key("row", "class")
def log_density(values: Floats, mean: Floats, variance: Floats) -> Floats:
    """The logarithm of a bell curve's height: −½ (ln(2π σ²) + (x − μ)² / σ²).

    values has an x for each row; mean and variance have a μ and a σ² for each class. Returns rows × classes.
    """
    return -0.5 * (np.log(2 * np.pi * variance) + (values[:, None] - mean) ** 2 / variance)


@dataclass(frozen=True)
class Counts:
    """A nominal attribute: how often each value comes with each class."""

    counts: Floats
    m: float
    p: Floats | None = None  # the prior guess at each chance, if it is not 1 / V

    @property
    def chances(self) -> Floats:
        if self.p is None or not self.m:
            return m_estimate(self.counts, self.m)
        return (self.counts + self.m * self.p) / (self.counts.sum(axis=0) + self.m)

    @np.errstate(divide="ignore")  # a chance of 0 rules its class out
    def log_likelihood(self, values: Floats) -> Floats:
        return np.log(self.chances)[values.astype(int)]


@key("value", "class", edges=[([[1.0], [0.0]], 0.0), ([[2.0, 0], [1, 0]], 0.0)])
def m_estimate(counts: Floats, m: float) -> Floats:
    """P(value | class) = (count + m / V) / (the class's total + m), where V is the number of values.

    The m imaginary rows keep any chance from being 0. counts is values × classes, and so is the result. For 0 / 0,
    give 1 / V.
    """
    totals = counts.sum(axis=0) + m
    return np.where(totals > 0, (counts + m / len(counts)) / totals, 1 / len(counts))


@dataclass(frozen=True)
class Model:
    prior: Floats
    attributes: tuple[Gaussian | Counts, ...]

    def log_likelihood(self, X: Floats) -> Floats:
        """Logarithms add where chances would multiply and underflow. A missing value says nothing."""
        total = np.zeros((len(X), len(self.prior)))
        for attribute, values in zip(self.attributes, X.T, strict=True):
            missing = np.isnan(values)
            terms = attribute.log_likelihood(np.where(missing, 0, values))
            terms[missing] = 0
            total += terms
        return total

    def posterior(self, X: Floats, with_prior: bool = True) -> Floats:
        """With the prior, the likeliest class is the MAP answer; without, it is the ML one."""
        log_prior = np.log(self.prior if with_prior else self.prior > 0, dtype=float)
        scores = np.ascontiguousarray((self.log_likelihood(X) + log_prior).T)
        scores[:, np.isinf(scores.max(axis=0))] = log_prior[:, None]  # every class is ruled out: fall back
        return normalised(scores.T)


@key("row", "class", edges=[([[-900, -901, -np.inf]],)])
def normalised(scores: Floats) -> Floats:
    """Bayes' rule: each class's e^score, as a share of the row's sum. Returns an array of the same shape.

    scores is rows × classes, and holds ln(prior · likelihood), which may be −np.inf. Subtract each row's largest
    first, or the exponentials underflow.
    """
    joint = np.exp(scores.T - scores.T.max(axis=0))
    return (joint / joint.sum(axis=0)).T


class Phase(StrEnum):
    PRIOR = auto()
    FIT = auto()
    LIKELIHOOD = auto()
    POSTERIOR = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    attribute: int = 0

    @property
    def round(self) -> Round:
        return (self.attribute + 1,) if self.phase is Phase.FIT else ()


def steps(model: Model) -> Iterator[State]:
    """Nothing is iterated: the steps go through the model's parts, and then one case."""
    yield State(Phase.PRIOR)
    yield from (State(Phase.FIT, a) for a in range(len(model.attributes)))
    yield from map(State, (Phase.LIKELIHOOD, Phase.POSTERIOR, Phase.DONE))


@dataclass(frozen=True)
class Conventions:
    """Where the textbooks differ."""

    m: float = 1.0
    laplace: bool = False  # one imaginary row for each value, in place of m
    smooth_prior: bool = False  # and one for each class
    unbiased: bool = False  # a variance is divided by n − 1
    guess: str = "uniform"  # the m-estimate's prior: uniform, overall, class or typed
    p: float = 0.5  # if it is typed

    def prior_guess(self, counts: Floats, sizes: Ints) -> Floats | None:
        overall = counts.sum(axis=1, keepdims=True) / max(counts.sum(), 1)
        guesses = {"overall": overall, "class": sizes / sizes.sum(), "typed": np.array(self.p)}
        return np.broadcast_to(guesses[self.guess], counts.shape) if self.guess in guesses else None


def fit(X: Floats, y: Ints, classes: int, levels: Sequence[int], how: Conventions) -> Model:
    attributes: list[Gaussian | Counts] = []
    sizes = np.bincount(y, minlength=classes)
    for column, count in zip(X.T, levels, strict=True):
        known = ~np.isnan(column)
        values, labels = column[known], y[known]
        if count:
            cells = np.bincount(values.astype(int) * classes + labels, minlength=count * classes).reshape(count, -1)
            attributes.append(
                Counts(cells, count) if how.laplace else Counts(cells, how.m, how.prior_guess(cells, sizes))
            )
        else:
            attributes.append(fit_gaussian(values, labels, classes, how.unbiased))
    sizes += (sizes > 0) * how.smooth_prior
    return Model(sizes / sizes.sum(), tuple(attributes))


def fit_gaussian(values: Floats, y: Ints, classes: int, unbiased: bool) -> Gaussian:
    if not len(values) or not np.ptp(values):  # it cannot tell the classes apart
        return Gaussian(np.full(classes, values[0] if len(values) else 0.0), np.ones(classes))
    n = np.bincount(y, minlength=classes)
    mean = np.where(n > 0, np.bincount(y, values, classes) / n, values.mean())
    variance = np.where(
        n > 0, np.bincount(y, (values - mean[y]) ** 2, classes) / np.maximum(n - unbiased, 1), values.var()
    )
    return Gaussian(mean, variance + 1e-9 * values.var())  # a class of one point has no spread of its own


KEYS = (log_density, m_estimate, normalised)
