"""Three measures of how two columns go together: along a line, in order, and in any way at all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.divergences import kl_terms
from mllab.maths.histograms import equal_bins


def centred(X: Floats) -> Floats:
    return X - X.mean(axis=0)


def areas(X: Floats) -> Floats:
    """The signed area of the rectangle between each point and the mean."""
    return centred(X).prod(axis=1)


def pearson(X: Floats) -> float:
    """The mean area is the covariance. Dividing by both deviations takes the units away."""
    return float(np.clip(areas(X).mean() / X.std(axis=0).prod(), -1, 1))


def ranks(values: Floats) -> Floats:
    """From 1 for the least. Equal values share the mean of the ranks that they span."""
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


@dataclass(frozen=True, eq=False)
class State:
    phase: str
    method: str
    count: int = 0  # the rectangles, or the columns of the histogram, summed so far
    total: float = 0.0


def correlate(X: Floats, methods: Sequence[str], bins: int, narrated: int) -> Iterator[State]:
    """The first `narrated` rectangles take a step each."""
    n = len(X)
    if "pearson" in methods:
        yield State("means", "pearson")
        running = np.cumsum(areas(X))
        for count in range(1, min(narrated, n) + 1):
            yield State("rectangle", "pearson", count, running[count - 1])
        yield State("covariance", "pearson", n, running[-1])
        yield State("pearson", "pearson", n, running[-1])
    if "spearman" in methods:
        for phase in ("values", "rank-x", "rank-y"):
            yield State(phase, "spearman")
        yield State("spearman", "spearman", n, areas(ranked(X)).sum())
    if "information" in methods:
        yield State("histogram", "information")
        yield State("independent", "information")
        running = np.cumsum(information_terms(joint_histogram(X, bins)).sum(axis=1))
        for count in range(1, bins + 1):
            yield State("terms", "information", count, running[count - 1])
        yield State("information", "information", bins, running[-1])
