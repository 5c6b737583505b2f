"""A mixture of Gaussians, fitted by expectation-maximisation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key


class Phase(StrEnum):
    START = auto()
    EXPECT = auto()
    MAXIMISE = auto()
    CONVERGED = auto()
    LIMIT = auto()
    DIVERGED = auto()


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats
    means: Floats
    covariances: Floats


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    mixture: Mixture
    labels: Ints | None = None  # each point's likeliest component, at the last E step
    likelihood: float = -np.inf  # its logarithm, for one point on average
    earlier: Mixture | None = None  # the mixture of the last E step, if it has changed since
    gain: float = np.inf


def em(X: Floats, mixture: Mixture, shape: str, floor: float, tolerance: float, max_rounds: int) -> Iterator[State]:
    yield State(Phase.START, (), mixture)
    variances, likelihood = column_variances(X), -np.inf
    for t in range(1, max_rounds + 2):
        responsibilities, densities = expect(X, mixture)
        gain, likelihood = float(densities.mean()) - likelihood, float(densities.mean())
        labels = responsibilities.argmax(axis=0).astype(np.int8)
        phase = Phase.CONVERGED if abs(gain) < tolerance else Phase.LIMIT if t > max_rounds else Phase.EXPECT
        yield State(phase, (t,), mixture, labels, likelihood, gain=gain)
        if phase is not Phase.EXPECT:
            return
        earlier, mixture = mixture, maximise(X, responsibilities, shape, floor * variances)
        collapsed = thinness(mixture, variances).min() < 1e-14
        yield State(Phase.DIVERGED if collapsed else Phase.MAXIMISE, (t,), mixture, labels, likelihood, earlier)
        if collapsed:
            return


def expect(X: Floats, mixture: Mixture) -> tuple[Floats, Floats]:
    """How much of each point each component owns (k × n), and each point's log density."""
    return shared_out(log_joint(X, mixture))


@key("component", "point", edges=[([[-900.0], [-901.0]],)])
def shared_out(joint: Floats) -> tuple[Floats, Floats]:
    """The E step. Returns the responsibilities (k × n), and each point's log density (n).

    joint is k × n, and holds ln(πⱼ N(x | μⱼ, Σⱼ)). A responsibility is e^joint as a share of its column's sum, and
    the log density is ln of that sum. Take each column's largest out first, or the exponentials underflow.
    """
    largest = joint.max(axis=0)
    joint = np.exp(joint - largest)
    total = joint.sum(axis=0)
    return joint / total, largest + np.log(total)


def log_joint(X: Floats, mixture: Mixture) -> Floats:
    """log πⱼ + log N(x | μⱼ, Σⱼ)."""
    joint = np.empty((len(mixture.weights), len(X)))
    for j, L in enumerate(np.linalg.cholesky(mixture.covariances)):
        z = np.linalg.inv(L) @ (X - mixture.means[j]).T
        constant = np.log(mixture.weights[j]) - np.log(L.diagonal()).sum() - len(L) / 2 * np.log(2 * np.pi)
        joint[j] = constant - (z * z).sum(axis=0) / 2
    return joint


def maximise(X: Floats, responsibilities: Floats, shape: str, floor: Floats) -> Mixture:
    """Each component becomes the Gaussian that best fits its share of the points."""
    responsibilities = responsibilities + 1e-200  # a component that owns nothing spreads over everything
    sizes = responsibilities.sum(axis=1)
    means = weighted_means(X, responsibilities)
    covariances = []
    for shares, mean, size in zip(responsibilities, means, sizes, strict=True):
        covariances.append(restricted(weighted_covariance(X, shares, mean, size) + np.diag(floor), shape))
    return Mixture(sizes / len(X), means, np.array(covariances))


@key("component")
def weighted_means(X: Floats, responsibilities: Floats) -> Floats:
    """Each component's new mean: Σ r x / Σ r. X is n × d, and the responsibilities r are k × n. Returns k × d."""
    return responsibilities @ X / responsibilities.sum(axis=1)[:, None]


@key("row")
def weighted_covariance(X: Floats, shares: Floats, mean: Floats, size: float) -> Floats:
    """One component's covariance: Σ r (x − μ)(x − μ)ᵀ / size. Returns d × d.

    X is n × d, shares has its responsibility r for each point, and size is their sum.
    """
    offsets = X - mean
    return (shares * offsets.T) @ offsets / size


def restricted(covariance: Floats, shape: str) -> Floats:
    if shape == "spherical":
        return np.eye(len(covariance)) * covariance.diagonal().mean()
    return np.diag(covariance.diagonal()) if shape == "diagonal" else covariance


def first_guess(X: Floats, means: Floats, shape: str, weights: Sequence[float], variances: Sequence[float]) -> Mixture:
    """Unless they are given, the weights are equal and each component has a share of the data's variance."""
    k, d = means.shape
    shares = np.resize(weights or 1.0, k)
    shapes = [v * np.eye(d) for v in variances] or [restricted(np.diag(column_variances(X)) / k, shape)]
    return Mixture(shares / shares.sum(), means, np.resize(shapes, (k, d, d)))


def column_variances(X: Floats) -> Floats:
    """A constant column borrows a variance, so that the floor is never zero."""
    variances = np.where(np.ptp(X, axis=0) > 0, X.var(axis=0), 0)
    return np.where(variances > 0, variances, variances.max() or 1.0)


def thinness(mixture: Mixture, variances: Floats) -> Floats:
    """Each component's variance in its narrowest direction, as a share of the data's."""
    deviations = np.sqrt(variances)
    return np.linalg.eigvalsh(mixture.covariances / np.outer(deviations, deviations))[:, 0]


KEYS = (shared_out, weighted_means, weighted_covariance)
