"""The automatic ε: DBSCAN is tried at many radii at once, and the one with the steadiest clusters is taken."""

from collections.abc import Generator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from mllab.arrays import Floats, Ints
from mllab.maths.distances import blocks
from mllab.maths.labels import NOISE
from mllab.maths.neighbours import Neighbours, knee_radius
from mllab.maths.stability import steadiest

RADII = 1.05 ** np.arange(-4, 40)  # as multiples of the median k-distance
GROWTH = 1.22  # of ε, that a steady cluster bears
MOST_JUDGES = 5000  # points whose labels are compared


def steady_radius(X: Floats, kth: Floats, min_points: int, index: Neighbours) -> Generator[None, None, float]:
    """Where no clusters are evident, the bend of the k-distance plot serves."""
    if not len(apart := kth[np.isfinite(kth) & (kth > 0)]):
        return knee_radius(kth)
    n, radii = len(X), np.median(apart) * RADII
    k = min(n, 16 if n <= 20_000 else 8)
    d, near = np.empty((n, k)), np.empty((n, k), int)
    for block in blocks(n, index.effort(k), (0.2, 0.4)):
        d[block], near[block] = index.nearest(X[block], k)
        yield None
    reach = np.maximum(d, kth[near])  # the ε at which each neighbour is a core point that reaches this one
    links = np.maximum(reach, kth[:, None]).clip(radii[0])  # and at which both are core points
    ends, starts = near.ravel().astype(np.int32), k * np.arange(n + 1, dtype=np.int32)  # as SciPy 1.15 needs them
    tree = minimum_spanning_tree(csr_array((links.ravel(), ends, starts), (n, n)))
    judges = np.arange(0, n, n // MOST_JUDGES + 1)
    joins, host = reach[judges].min(axis=1), near[judges, reach[judges].argmin(axis=1)]
    labellings: list[Ints] = []
    for eps in radii:
        cluster = connected_components(tree - tree * (tree > eps), directed=False)[1]
        labellings.append(np.where(joins <= eps, cluster[host], NOISE))
        yield None
    if (best := steadiest(radii, labellings, min_points * len(judges) // n, GROWTH)) is None:
        return knee_radius(kth)
    return float(f"{radii[best]:.3g}")
