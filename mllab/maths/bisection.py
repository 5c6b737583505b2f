"""Cutting a graph in two, with little weight across the cut and at least a quarter of the nodes on each side.

The best such cut is NP-hard to find. We sweep along the graph's smoothest eigenvectors, and then improve the cut by
moving single nodes (Fiduccia and Mattheyses, 1982). A quicker way finds the vectors on a coarser graph.
"""

import heapq

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from mllab.arrays import Bools, Floats

SMALLEST_SHARE = 0.25
PATIENCE = 40  # moves without a better cut


def bisect(W: csr_array) -> Bools:
    """W holds the edge weights, and is symmetric."""
    least = int(np.ceil(SMALLEST_SHARE * W.shape[0]))
    cuts = [improve(W, sweep(W, place, least), least) for place in smooth_vectors(W).T]
    return min(cuts, key=lambda side: cut_edges(W, side).sum())


def bisect_quickly(W: csr_array) -> Bools:
    """For a large connected graph."""
    least = int(np.ceil(SMALLEST_SHARE * W.shape[0]))
    cuts = [sweep(W, place, least) for place in coarse_vectors(W).T]
    return improve(W, min(cuts, key=lambda side: side @ (W @ ~side)), least)


def cut_edges(W: csr_array, side: Bools) -> Floats:
    return W.data[np.repeat(side, np.diff(W.indptr)) & ~side[W.indices]]


def smooth_vectors(W: csr_array) -> Floats:
    """The Laplacian's second and third eigenvectors give joined nodes nearly the same value."""
    n, degree = W.shape[0], W.sum(axis=1)
    if n <= 150:
        return np.linalg.eigh(np.diag(degree) - W.toarray())[1][:, 1:3]
    shifted = (diags_array(degree + 1e-7 * degree.mean() + 1e-100) - W).tocsc()
    factors = splu(shifted, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inverse = LinearOperator((n, n), factors.solve, dtype=float)
    return eigsh(inverse, 3, v0=np.cos(np.arange(n)), tol=1e-4, ncv=12)[1][:, :2]


def coarse_vectors(W: csr_array) -> Floats:
    """Nearly the smooth vectors: fuse each node with its closest neighbour, solve that graph, and smooth the steps."""
    if (n := W.shape[0]) <= 500:
        return smooth_vectors(W)
    starts = W.indptr[:-1]
    heaviest = np.flatnonzero(W.data == np.repeat(np.maximum.reduceat(W.data, starts), np.diff(W.indptr)))
    closest = W.indices[heaviest[heaviest.searchsorted(starts)]]
    count, group = connected_components(csr_array((np.ones(n), closest, np.arange(n + 1)), (n, n)), directed=False)
    if count < 10:  # as among many copies of a point
        return smooth_vectors(W)
    member = csr_array((np.ones(n), group, np.arange(n + 1)), (n, count))
    coarse = member.T.tocsr() @ W @ member
    places, degree = coarse_vectors(coarse - diags_array(coarse.diagonal()))[group], W.sum(axis=1)[:, None]
    for _ in range(4):
        places = (places + 2 * (W @ places) / degree) / 3
    return places


def sweep(W: csr_array, place: Floats, least: int) -> Bools:
    """The best cut that parts low places from high ones."""
    n = len(place)
    rank = np.argsort(np.argsort(place, kind="stable"))
    own = np.repeat(rank, np.diff(W.indptr))
    # As a node crosses over, its edges to later nodes are cut and those to earlier ones are mended.
    cut = np.cumsum(np.bincount(own, W.data * np.sign(rank[W.indices] - own), n))
    return rank < least + int(cut[least - 1 : n - least].argmin())


def improve(W: csr_array, side: Bools, least: int) -> Bools:
    """Move the node that helps most, or harms least, each at most once. Then go back to the best cut seen."""
    sign = np.where(side, 1.0, -1.0)
    gain = -sign * (W @ sign)
    queue = [(-gain[i], i) for i in np.flatnonzero(W @ (sign < 0) * (W @ (sign > 0))).tolist()]
    heapq.heapify(queue)
    moved: dict[int, None] = {}
    size, total, best, kept = int(side.sum()), 0.0, 0.0, 0
    while queue and len(moved) - kept < PATIENCE:
        promised, i = heapq.heappop(queue)
        if i in moved or -promised != gain[i] or not least <= size - sign[i] <= len(side) - least:
            continue
        moved[i], size, total, sign[i] = None, size - int(sign[i]), total + gain[i], -sign[i]
        if total > best + 1e-12:
            best, kept = total, len(moved)
        edges = slice(W.indptr[i], W.indptr[i + 1])
        near = W.indices[edges]
        gain[near] -= 2 * W.data[edges] * sign[near] * sign[i]
        for entry in zip((-gain[near]).tolist(), near.tolist(), strict=True):
            heapq.heappush(queue, entry)
    side = side.copy()
    side[list(moved)[:kept]] ^= True
    return side
