"""Three measures of how two columns go together: along a line, in order, and in any way at all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.divergences import kl_terms
from mllab.maths.histograms import equal_bins
from mllab.maths.history import Round
from mllab.maths.keys import key


def centred(X: Floats) -> Floats:
    return X - X.mean(axis=0)


def areas(X: Floats) -> Floats:
    """The signed area of the rectangle between each point and the mean."""
    return centred(X).prod(axis=1)


@key()
def covariance(X: Floats) -> float:
    """Σ (x − mean x)(y − mean y) / (n − 1). X is n × 2, with the columns x and y. Returns a number."""
    return float(areas(X).sum() / (len(X) - 1))


def deviations(X: Floats) -> Floats:
    return X.std(axis=0, ddof=1)


@key()
def pearson(X: Floats) -> float:
    """The covariance of X's two columns, divided by both standard deviations, which takes the units away.

    A deviation is √(Σ(x − mean)² / (n − 1)). Returns a number from −1 to 1.
    """
    return float(np.clip(covariance(X) / deviations(X).prod(), -1, 1))


@key("point")
def ranks(values: Floats) -> Floats:
    """Each value's rank, from 1 for the least. Equal values share the mean of the ranks that they span."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[which]


def ranked(X: Floats) -> Floats:
    """Spearman's coefficient is Pearson's, on these."""
    return np.column_stack([ranks(column) for column in X.T])


def joint_histogram(X: Floats, bins: int) -> Ints:
    """Counts, with a row for each bin of x and a column for each bin of y."""
    i, j = (equal_bins(column, bins)[1] for column in X.T)
    return np.bincount(i * bins + j, minlength=bins * bins).reshape(bins, bins)


def if_independent(counts: Ints) -> Floats:
    """The counts to expect from the same margins, if x said nothing about y."""
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def information_terms(counts: Ints) -> Floats:
    """Mutual information is their sum: the KL divergence of the joint distribution from independence, in bits."""
    return kl_terms(counts / counts.sum(), if_independent(counts) / counts.sum())


def by_chance(X: Floats, bins: int, rng: Rng, shuffles: int = 10) -> float:
    """The mean information that is left when y is shuffled, which breaks any real link."""
    tables = (joint_histogram(np.column_stack([X[:, 0], rng.permutation(X[:, 1])]), bins) for _ in range(shuffles))
    return float(np.mean([information_terms(table).sum() for table in tables]))


class Phase(StrEnum):
    MEANS = auto()
    RECTANGLE = auto()
    COVARIANCE = auto()
    PEARSON = auto()
    VALUES = auto()
    RANK_X = "rank-x"
    RANK_Y = "rank-y"
    SPEARMAN = auto()
    HISTOGRAM = auto()
    INDEPENDENT = auto()
    TERMS = auto()
    INFORMATION = auto()


@dataclass(frozen=True, eq=False)
class State:
    phase: Phase
    round: Round  # the measure's turn
    method: str
    value: Any  # what the step works out: a number, or one for each column, point or cell
    count: int = 0  # the rectangles, or the columns of the histogram, summed so far
    total: float = 0.0


def correlate(X: Floats, methods: Sequence[str], bins: int, singly: int) -> Iterator[State]:
    """Rectangles are added `singly` up to so many, and the rest at once."""
    for turn, method in enumerate(methods, 1):
        steps = {"pearson": by_line(X, singly), "spearman": by_rank(X), "information": by_grid(X, bins)}[method]
        for phase, value, count, total in steps:
            yield State(phase, (turn,), method, value, count, total)


Steps = Iterator[tuple[Phase, Any, int, float]]


def by_line(X: Floats, singly: int) -> Steps:
    yield Phase.MEANS, X.mean(axis=0), 0, 0
    each = areas(X)
    for i, total in enumerate(np.cumsum(each[:singly])):
        yield Phase.RECTANGLE, each[i], i + 1, total
    yield Phase.COVARIANCE, covariance(X), len(X), each.sum()
    yield Phase.PEARSON, pearson(X), len(X), each.sum()


def by_rank(X: Floats) -> Steps:
    yield Phase.VALUES, X, 0, 0
    R = ranked(X)
    yield Phase.RANK_X, R[:, 0], 0, 0
    yield Phase.RANK_Y, R[:, 1], 0, 0
    yield Phase.SPEARMAN, pearson(R), len(X), areas(R).sum()


def by_grid(X: Floats, bins: int) -> Steps:
    counts = joint_histogram(X, bins)
    yield Phase.HISTOGRAM, counts / len(X), 0, 0
    yield Phase.INDEPENDENT, if_independent(counts), 0, 0
    terms = information_terms(counts)
    for i in range(1, bins + 1):
        yield Phase.TERMS, terms, i, terms[:i].sum()
    yield Phase.INFORMATION, terms.sum(), bins, terms.sum()


KEYS = (covariance, pearson, ranks)
