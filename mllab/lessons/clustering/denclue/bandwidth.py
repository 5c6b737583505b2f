"""The automatic σ: a rough DENCLUE is tried at many widths, and the one with the steadiest clusters is taken."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mllab.arrays import Floats, Ints
from mllab.lessons.clustering.denclue.algorithm import summarise
from mllab.maths.distances import Metric
from mllab.maths.labels import NOISE
from mllab.maths.neighbours import Neighbours
from mllab.maths.stability import steadiest

WIDTHS = 1.12 ** np.arange(-11, 10)  # as multiples of the usual bandwidth
RANKS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 21, 30])  # of the neighbours to which a way is tried
GROWTH = 1.25  # of σ, that a steady cluster bears
MOST_JUDGES = 5000  # points whose labels are compared


def steady_bandwidth(X: Floats, xi: float) -> float:
    """Where no clusters are evident, the usual bandwidth serves."""
    usual = usual_bandwidth(X)
    density, site = summarise(X, usual)
    sites, widths, judges = density.sites, usual * WIDTHS, site[:: len(site) // MOST_JUDGES + 1]
    squares = (Metric().between(sites, sites) / usual).clip(max=1e6).astype(np.float32) ** 2
    near = Neighbours(sites, Metric()).nearest(sites, min(RANKS[-1] + 1, len(sites)))[1]
    near = near[:, RANKS[len(sites) > RANKS]]
    labellings = [rough_clusters(squares / np.float32(w**2), density.counts, near, xi)[judges] for w in WIDTHS]
    best = steadiest(widths, labellings, 3, GROWTH)
    return float(f"{usual if best is None else widths[best]:.3g}")


def rough_clusters(squares: Floats, counts: Ints, near: Ints, xi: float) -> Ints:
    """Sites climb by stepping to their highest neighbour. `squares` has the distances between them in σ, squared."""
    bumps, own = np.exp(-np.minimum(squares, 100) / 2), np.arange(len(near))
    height = bumps @ counts.astype(np.float32)
    level, gaps = xi * height.max(), squares[own[:, None], near]
    # Halfway between two sites, a bump is the geometric mean of its values at them, times e^(d²/8).
    roots = np.sqrt(bumps * counts.astype(np.float32))
    halfway = np.column_stack([np.einsum("ij,ij->i", roots, roots[other]) for other in near.T])
    halfway *= np.exp(np.minimum(gaps, 50) / 8)
    lowest = np.minimum(halfway, np.minimum(height[:, None], height[near]))
    uphill = near[own, np.where(halfway >= 0.99 * height[:, None], height[near], 0).argmax(axis=1)]
    start, rank = np.nonzero(lowest >= level)
    ends = np.r_[own, start], np.r_[uphill, near[start, rank]]
    cluster = connected_components(coo_array((np.ones(len(ends[0])), ends), (len(own),) * 2), directed=False)[1]
    return np.where(np.isin(cluster, cluster[height >= level]), cluster, NOISE)


def usual_bandwidth(X: Floats) -> float:
    """Two σ should cover about √n neighbours. A rule that uses the overall spread would blur close clusters."""
    places = np.unique(X, axis=0)
    k = min(len(places), 3 + int(np.sqrt(len(places))))
    reach = Neighbours(places, Metric()).kth_distance(places[:: len(places) // 500 + 1], k)
    return 0.5 * float(np.median(reach)) or 1.0
