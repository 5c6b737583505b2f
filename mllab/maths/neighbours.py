"""Finding near points without measuring the distance to every one."""

from itertools import chain
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.distances import Metric, blocks
from mllab.maths.thresholds import size_of, slack
from mllab.progress import Span


class Neighbours:
    """A k-d tree over the rows of X."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.metric = metric
        self.r = {"manhattan": 1, "chebyshev": np.inf, "minkowski": metric.r}.get(metric.name, 2)
        X = self.straightened(X)
        self.index = KDTree(X) if metric.table is None else _Table(X, metric)
        self._size = size_of(X) if metric.table is None else 0.0

    def rim(self, eps: float) -> float:
        """The farthest that a point exactly eps away can seem, after rounding."""
        return eps + float(slack(eps, self._size))

    def straightened(self, X: Floats) -> Floats:
        """The tree knows only Minkowski distances, so move the points to where those give the same order."""
        if self.metric.precision is not None:
            return X @ np.linalg.cholesky(self.metric.precision)
        if self.metric.name == "cosine":  # the origin has no direction, and gets an axis of its own
            lengths = np.linalg.norm(X, axis=1, keepdims=True)
            return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])
        return X

    def nearest(self, X: Floats, k: int, span: Span | None = None) -> tuple[Floats, Ints]:
        """For each row of X, its k neighbours from near to far: their distances and their rows."""
        return self._query(X, list(range(1, k + 1)), span)

    def kth_distance(self, X: Floats, k: int, span: Span | None = None) -> Floats:
        """Infinite if there are fewer than k points."""
        return self._query(X, [k], span)[0][:, 0]

    def effort(self, k: int) -> int:
        """Of one search, for `blocks`. With many columns the tree rules out little, and every row is measured."""
        n, d = self.index.data.shape
        return int(10 + 3 * k + d * min(n, 10 * 2**d) // 50)

    def _query(self, X: Floats, ranks: list[int], span: Span | None) -> tuple[Floats, Ints]:
        X, distances, rows = self.straightened(X), np.empty((len(X), len(ranks))), np.empty((len(X), len(ranks)), int)
        for block in blocks(len(X), self.effort(max(ranks)), span):
            distances[block], rows[block] = self.index.query(X[block], ranks, p=self.r)
        return (distances**2 / 2 if self.metric.name == "cosine" else distances), rows

    def within(self, X: Floats, eps: float) -> Ints:
        """The rows at most eps from any row of X, once for each."""
        found = self.index.query_ball_point(self.straightened(X), self._radius(eps), self.r, return_sorted=False)
        return np.fromiter(chain.from_iterable(found), int)

    def count_within(self, X: Floats, eps: float) -> Ints:
        return self.index.query_ball_point(self.straightened(X), self._radius(eps), self.r, return_length=True)

    def has_within(self, X: Floats, eps: float, k: int, kth: Floats) -> Bools:
        """Whether k rows lie within eps of each of X. Rounding could go either way on the rim, so there we count."""
        enough, on_rim = kth <= self.rim(eps), np.isclose(kth, self.rim(eps), rtol=1e-14, atol=0)
        enough[on_rim] = self.count_within(X[on_rim], eps) >= k
        return enough

    def _radius(self, eps: float) -> float:
        return float(np.sqrt(2 * self.rim(eps))) if self.metric.name == "cosine" else self.rim(eps)


class _Table:
    """Answers in a tree's place where the distances are given, and nothing can be ruled out unseen."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.data, self.metric = X, metric

    def query(self, X: Floats, ranks: list[int], p: float) -> tuple[Floats, Ints]:
        d = np.pad(self.metric.between(X, self.data), ((0, 0), (0, 1)), constant_values=np.inf)  # for too high a rank
        rows = np.argsort(d, kind="stable")[:, np.minimum(ranks, d.shape[1]) - 1]
        return np.take_along_axis(d, rows, 1), rows

    def query_ball_point(self, X: Floats, r: float, p: float, return_length: bool = False, **_: bool) -> Any:
        near = self.metric.between(X, self.data) <= r
        return near.sum(axis=1) if return_length else map(np.flatnonzero, near)


def nearest_others(X: Floats, k: int, metric: Metric, span: Span | None = None) -> tuple[Floats, Ints]:
    """Each row's k neighbours other than itself, from near to far: their distances and their rows."""
    distances, rows = Neighbours(X, metric).nearest(X, k + 1, span)
    itself = rows == np.arange(len(X))[:, None]
    itself[~itself.any(axis=1), -1] = True  # among many copies of one point, the search may not come to it
    return distances[~itself].reshape(-1, k), rows[~itself].reshape(-1, k)


def knee_radius(kth: Floats) -> float:
    """A little above where the sorted k-distances bend: below are the clusters, and above is noise."""
    rising = np.sort(kth[np.isfinite(kth) & (kth > 0)])
    if not len(rising):
        return 1.0
    rising = np.minimum(rising, 10 * np.quantile(rising, 0.75))  # or one far outlier would set the scale
    knee = rising[(np.linspace(rising[0], rising[-1], len(rising)) - rising).argmax()]
    return float(f"{1.1 * knee:.2g}")
