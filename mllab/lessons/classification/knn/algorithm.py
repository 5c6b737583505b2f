"""k nearest neighbours: remember the training rows, and let the closest vote."""

import numpy as np

from mllab.arrays import Floats, Ints


def weights(distances: Floats, weighted: bool) -> Floats:
    """One vote each, or 1/d. At distance 0 that is infinite, so exact matches take all the votes."""
    if not weighted:
        return np.ones_like(distances)
    return np.where(distances[:, :1] > 0, 1 / np.maximum(distances, 1e-300), distances == 0)


def vote(labels: Ints, weights: Floats, classes: int) -> Floats:
    """Each class's votes, for each row of neighbours."""
    cells = labels + classes * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), weights.ravel(), len(labels) * classes).reshape(-1, classes)
