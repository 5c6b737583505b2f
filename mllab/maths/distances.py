"""Distances between points."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from mllab.arrays import Floats, Ints
from mllab.maths.keys import key
from mllab.maths.similarities import dice, tanimoto
from mllab.progress import Span, counted

OVERLAPS = {"dice": dice, "tanimoto": tanimoto}  # similarities, of which 1 − s serves as a distance
BLOCK = 1_000_000  # the most distances held at once while searching


@dataclass(frozen=True, eq=False)
class Metric:
    name: str = "euclidean"
    r: float = 2.0  # Minkowski's exponent
    precision: Floats | None = None  # Mahalanobis: the inverse of the covariance
    table: Floats | None = None  # given distances: a point is then just its row's number in this

    @property
    def euclidean(self) -> bool:
        return self.name == "euclidean" and self.table is None

    def between(self, A: Floats, B: Floats) -> Floats:
        """The distance from each row of A to each row of B."""
        if self.table is not None:
            return self.table[np.ix_(A[:, 0].astype(int), B[:, 0].astype(int))]
        if self.name in OVERLAPS:  # two zero vectors are the same vector
            return np.nan_to_num(1 - OVERLAPS[self.name](A[:, None], B[None]), nan=0.0)
        return self._defined(cdist(A, B, **self._options()))

    def nearest(self, X: Floats, centres: Floats, span: Span | None = None) -> tuple[Ints, Floats]:
        """For each point, its nearest centre and the distance to it."""
        index = np.empty(len(X), np.int16 if len(centres) < 2**15 else int)  # states keep these, so they are small
        distance = np.empty(len(X))
        planar = self.euclidean and X.shape[1] == 2 and len(X) > 2000 and len(centres) <= 16
        for block in blocks(len(X), len(centres) * (20 if planar else 1), span):  # small blocks stay in the cache
            if planar:
                index[block], distance[block] = _nearest_on_a_plane(X[block], centres)
            else:  # a few long rows are much quicker than many short ones
                index[block], distance[block] = _least(self.between(centres, X[block]))
        return index, distance

    def _options(self) -> dict[str, Any]:
        extra: dict[str, dict[str, Any]] = {"minkowski": {"p": self.r}, "mahalanobis": {"VI": self.precision}}
        return {"metric": self.name.replace("manhattan", "cityblock"), **extra.get(self.name, {})}

    def _defined(self, d: Floats) -> Floats:
        # The origin has no direction, so take it to be at right angles to everything.
        return np.nan_to_num(d, copy=False, nan=1.0) if self.name == "cosine" else d


@key("point", picks="centre", by=lambda X, centres: cdist(X, centres))
def nearest_centres(X: Floats, centres: Floats) -> Ints:
    """For each point, the number (from 0) of the centre at the least Euclidean distance. In a tie, any will do.

    X is n × d, a point in each row, and centres is k × d. Returns n whole numbers.
    """
    return ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


def _nearest_on_a_plane(X: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """For many points and a few centres: the same as by cdist, in a third of the time."""
    x, y = np.ascontiguousarray(X.T)
    squares, up = x - centres[:, :1], y - centres[:, 1:]
    squares *= squares
    squares += np.square(up, out=up)
    least = squares.min(axis=0)
    near = squares <= least * (1 + 1e-15)
    if np.count_nonzero(near) > len(X):  # a tie, or two squares so close that their roots may tie
        return _least(np.sqrt(squares))
    return (near * np.arange(len(centres), dtype=np.int8)[:, None]).sum(axis=0, dtype=np.int8), np.sqrt(least)


def _least(d: Floats) -> tuple[Ints, Floats]:
    """Each column's argmin and min. numpy's argmin is ten times slower down a few long rows."""
    least = d.min(axis=0)
    if len(d) > 16 or d.size < 5000:
        return d.argmin(axis=0), least
    index, unfound = np.zeros(len(least), np.int16), np.ones(len(least), bool)
    for row in d[:-1]:
        unfound &= row != least
        index += unfound
    return index, least


def blocks(rows: int, columns: int, span: Span | None = None) -> Iterable[slice]:
    """Going through them reports progress, if they are a `span` of the run."""
    size = max(1, BLOCK // max(columns, 1))
    found = [slice(start, start + size) for start in range(0, rows, size)]
    return counted(found, len(found), span) if span else found


def inverse_covariance(X: Floats) -> Floats | None:
    """None when the points lie in a flat subspace, where the covariance has no inverse."""
    if len(X) <= X.shape[1] or not np.ptp(X, axis=0).all():
        return None
    # Work with correlations, so that the answer does not depend on the columns' units.
    deviation = X.std(axis=0, ddof=1)
    correlation = np.atleast_2d(np.cov((X - X.mean(axis=0)) / deviation, rowvar=False))
    if np.linalg.eigvalsh(correlation)[0] < 1e-10:
        return None
    return np.linalg.inv(correlation) / np.outer(deviation, deviation)
