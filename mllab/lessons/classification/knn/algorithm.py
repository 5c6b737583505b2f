"""k nearest neighbours: remember the training rows, and let the closest vote."""

import numpy as np
from scipy.spatial import KDTree

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric


class Neighbours:
    """A k-d tree finds the nearest rows without measuring the distance to every one."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.metric = metric
        self.r = {"manhattan": 1, "chebyshev": np.inf, "minkowski": metric.r}.get(metric.name, 2)
        self.index = KDTree(self.straightened(X))

    def straightened(self, X: Floats) -> Floats:
        """The tree knows only Minkowski distances, so move the points to where those give the same order."""
        if self.metric.precision is not None:
            return X @ np.linalg.cholesky(self.metric.precision)
        if self.metric.name == "cosine":  # the origin has no direction, and gets an axis of its own
            lengths = np.linalg.norm(X, axis=1, keepdims=True)
            return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])
        return X

    def nearest(self, X: Floats, k: int) -> tuple[Floats, Ints]:
        """For each row of X, its k neighbours from near to far: their distances and their rows."""
        distances, rows = self.index.query(self.straightened(X), range(1, k + 1), p=self.r)
        return (distances**2 / 2 if self.metric.name == "cosine" else distances), rows


def weights(distances: Floats, weighted: bool) -> Floats:
    """One vote each, or 1/d. At distance 0 that is infinite, so exact matches take all the votes."""
    if not weighted:
        return np.ones_like(distances)
    return np.where(distances[:, :1] > 0, 1 / np.maximum(distances, 1e-300), distances == 0)


def vote(labels: Ints, weights: Floats, classes: int) -> Floats:
    """Each class's votes, for each row of neighbours."""
    cells = labels + classes * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), weights.ravel(), len(labels) * classes).reshape(-1, classes)
