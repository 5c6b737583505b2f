"""The distances between clusters. Only the upper triangle is stored, which halves the memory."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
from mllab.progress import reached


def table_share(X: Floats) -> float:
    """Of the time. Only measuring the distances takes longer with more columns."""
    return float(X.shape[1] / (X.shape[1] + 50))


class DistanceTable:
    """A row has a distance for each cluster that is `alive`, so rows get shorter as clusters merge."""

    def __init__(self, n: int) -> None:
        self.alive = i = np.arange(n)
        self._starts = n * i - i * (i + 1) // 2 - i - 1  # of each living cluster i: the pair i < j is at its start + j
        self._distances = np.empty(n * (n - 1) // 2)

    def fill(self, X: Floats, metric: Metric) -> tuple[Ints, Floats]:
        """Returns each point's nearest, the first of equals, and the gap to it."""
        n, share = len(X), table_share(X)
        nearest, gap = np.zeros(n, int), np.full(n, np.inf)
        for i, start in enumerate(self._starts[:-1].tolist()):
            self._distances[start + i + 1 : start + n] = later = metric.between(X[i : i + 1], X[i + 1 :])[0]
            if later[j := later.argmin()] < gap[i]:
                nearest[i], gap[i] = i + 1 + j, later[j]
            closer = np.flatnonzero(later < gap[i + 1 :])
            nearest[i + 1 + closer], gap[i + 1 + closer] = i, later[closer]
            reached(share * (start + n) / len(self._distances))
        return nearest, gap

    def row(self, i: int) -> Floats:
        """Infinite for the cluster itself."""
        at, places = self._places(i)
        row = self._distances.take(places)
        row[at] = np.inf
        return row

    def closest(self, row: Floats) -> tuple[int, float]:
        at = row.argmin()
        return self.alive.item(at), row.item(at)

    def merge(self, a: int, b: int, row: Floats) -> Floats:
        """Cluster a gets this row, and b goes. Returns a's row as it then is."""
        gone = self.alive.searchsorted(b)
        row, self.alive, self._starts = (
            np.concatenate([each[:gone], each[gone + 1 :]]) for each in (row, self.alive, self._starts)
        )
        at, places = self._places(a)
        self._distances[places[:at]], self._distances[places[at + 1 :]] = row[:at], row[at + 1 :]
        row[at] = np.inf
        return row

    def _places(self, i: int) -> tuple[int, Ints]:
        """Where cluster i stands in a row, and where its row is stored: down a column, and then across."""
        at, places = int(self.alive.searchsorted(i)), np.empty_like(self.alive)
        np.add(self._starts[:at], i, out=places[:at])
        np.add(self._starts[at], self.alive[at:], out=places[at:])
        return at, places
