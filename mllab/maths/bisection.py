"""Cutting a graph in two, with little weight across the cut and at least a quarter of the nodes on each side.

The best such cut is NP-hard to find. We sweep along the graph's smoothest eigenvectors, and then improve the cut by
moving single nodes (Fiduccia and Mattheyses, 1982).
"""

import heapq

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from mllab.arrays import Bools, Floats

SMALLEST_SHARE = 0.25
PATIENCE = 40  # moves without a better cut


def bisect(W: csr_array) -> Bools:
    """W holds the edge weights, and is symmetric."""
    least = int(np.ceil(SMALLEST_SHARE * W.shape[0]))
    cuts = [improve(W, sweep(W, place, least), least) for place in smooth_vectors(W).T]
    return min(cuts, key=lambda side: cut_edges(W, side).sum())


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
