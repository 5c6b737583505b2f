"""Choosing a scale, such as a radius or a bandwidth, at which the clusters hold steady.

Too small a scale gives fragments, which join as soon as it grows. Too large a one gives a single cluster.
"""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints

FAIR_SHARE = 0.02  # of the points, below which a group is no cluster
EVIDENT = 0.4  # the least steadiness that is more than chance


def steadiest(scales: Floats, labellings: Sequence[Ints], least: int, growth: float) -> int | None:
    """Which of the scales is best, or None if no clusters are evident. They rise by a constant factor.

    A cluster has `least` points or more, and is steady if the scale can grow by the factor `growth` before it joins
    another. A label of -1 is noise.
    """
    fewest = max(least, FAIR_SHARE * len(labellings[0]))
    steady = steadiness(labellings, fewest, np.log(scales[1] / scales[0]) / np.log(growth))
    if steady.max() < EVIDENT:
        return None
    # Groups of clusters are steady too, so the smaller scale is favoured.
    best = int((steady * (steady >= EVIDENT) / scales**0.35).argmax())
    # A little more gathers in the clusters' fringes, if none join.
    counts = [(np.bincount(labels + 1)[1:] >= fewest).sum() for labels in labellings[best : best + 4]]
    return best + int(np.cumprod(np.diff(counts) >= 0).sum())


def steadiness(labellings: Sequence[Ints], fewest: float, step: float) -> Floats:
    """At each scale: the share of the points in steady clusters, times the share in any."""
    n, found, above, room_above = len(labellings[0]), np.zeros(len(labellings)), None, np.zeros(0)
    for t in reversed(range(len(labellings))):
        labels = labellings[t] + 1
        sizes = np.bincount(labels)
        sizes[0] = 0
        fair = np.flatnonzero(sizes >= fewest)
        room = np.zeros(len(sizes))  # how far the scale can grow before each cluster joins another; 1 is enough
        if above is not None:
            parents = np.array([np.bincount(above[labels == j]).argmax() for j in fair], int)
            alone = np.bincount(parents)[parents] == 1
            room[fair] = np.where(alone, step + room_above[parents], step / 2)
        if len(fair) > 1 and sizes.max() < 0.95 * sizes[fair].sum():
            found[t] = sizes @ np.minimum(room, 1) / n * sizes[fair].sum() / n
        above, room_above = labels, room
    return found
