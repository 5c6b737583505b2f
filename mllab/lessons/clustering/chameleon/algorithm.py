"""CHAMELEON: cut the k-NN graph into small parts, then join the parts that look alike across their border."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from mllab.arrays import Floats, Ints
from mllab.maths.bisection import bisect, cut_edges
from mllab.maths.distances import Metric
from mllab.maths.neighbours import Neighbours


class Edges(NamedTuple):
    """The edges of a cut."""

    weight: float
    number: int

    @property
    def mean(self) -> float:
        return self.weight / max(self.number, 1)


class Pair(NamedTuple):
    a: int
    b: int
    between: Edges
    inner_weight: float  # what it takes to cut either cluster in two, on average
    inner_mean: float  # the mean weight of those edges
    alpha: float

    @property
    def ri(self) -> float:
        """Relative interconnectivity: is the border as well joined as the insides are?"""
        return self.between.weight / self.inner_weight

    @property
    def rc(self) -> float:
        """Relative closeness: are its edges as short as theirs?"""
        return self.between.mean / self.inner_mean

    @property
    def score(self) -> float:
        return float(self.ri * self.rc**self.alpha)


def knn_graph(X: Floats, k: int, metric: Metric) -> csr_array:
    """Two points are joined if either is among the other's k nearest. Short edges weigh more."""
    n, k = len(X), min(k, len(X) - 1)
    distances, near = Neighbours(X, metric).nearest(X, k + 1)
    others = near != np.arange(n)[:, None]
    usual = np.median(distances[distances > 0]) if distances.any() else 1.0
    similarity = 1 / (0.1 + distances[others] / usual)  # the 0.1 keeps copies of a point finite
    W = csr_array((similarity, (np.nonzero(others)[0], near[others])), shape=(n, n))
    return W.maximum(W.T).tocsr()


def partition(W: csr_array, largest: int, fewest: int) -> Iterator[tuple[Ints, ...]]:
    """Bisect the largest part until all are small. A side that falls apart makes several parts."""
    parts = pieces(W, np.arange(W.shape[0]))
    yield tuple(parts)
    while len(part := max(parts, key=len)) > largest or len(parts) < fewest:
        side = bisect(W[part][:, part])
        i = [len(p) for p in parts].index(len(part))
        parts[i], *rest = sorted(pieces(W, part[side]) + pieces(W, part[~side]), key=len, reverse=True)
        parts += rest
        yield tuple(parts)


def pieces(W: csr_array, rows: Ints) -> list[Ints]:
    count, piece = connected_components(W[rows][:, rows], directed=False)
    return np.split(rows[np.argsort(piece, kind="stable")], np.bincount(piece).cumsum()[: count - 1])


def inner_edges(W: csr_array, rows: Ints) -> Edges:
    """The min-cut bisector of a cluster measures how well it holds together."""
    if len(rows) < 2:
        return Edges(0.0, 0)
    inside = W[rows][:, rows]
    cut = cut_edges(inside, bisect(inside))
    return Edges(float(cut.sum()), len(cut))


def borders(W: csr_array, parts: Sequence[Ints]) -> dict[tuple[int, int], Edges]:
    label = np.empty(W.shape[0], int)
    for i, rows in enumerate(parts):
        label[rows] = i
    edges = W.tocoo()
    a, b = label[edges.row], label[edges.col]
    codes, which = np.unique((a * len(parts) + b)[a < b], return_inverse=True)
    found = map(Edges, np.bincount(which, edges.data[a < b]).tolist(), np.bincount(which).tolist())
    return {divmod(code, len(parts)): border for code, border in zip(codes.tolist(), found, strict=True)}


def merge(W: csr_array, parts: Sequence[Ints], alpha: float) -> Iterator[list[Pair] | None]:
    """Yields the best few pairs, and merges the first of them, until no two clusters touch."""
    clusters, between, inner = dict(enumerate(parts)), borders(W, parts), {}
    for i, rows in clusters.items():
        inner[i] = inner_edges(W, rows)
        yield None

    def pair(a: int, b: int) -> Pair:
        a, b, edges = *sorted((a, b), key=lambda i: -len(clusters[i])), between[a, b]
        weight = (inner[a].weight + inner[b].weight) / 2
        mean = np.average([inner[a].mean, inner[b].mean], weights=[len(clusters[a]), len(clusters[b])])
        # Two single points have no inside to compare with.
        return Pair(a, b, edges, weight or edges.weight, float(mean) or edges.mean, alpha)

    pairs = {ends: pair(*ends) for ends in between}
    while pairs:
        yield (best := heapq.nlargest(5, pairs.values(), key=lambda p: p.score))
        a, b = best[0].a, best[0].b
        clusters[a] = np.concatenate([clusters[a], clusters.pop(b)])
        inner[a] = inner_edges(W, clusters[a])
        for ends in [ends for ends in between if b in ends]:
            edges, other = between.pop(ends), sum(ends) - b
            if other != a:
                old = between.get(key := (min(a, other), max(a, other)), Edges(0.0, 0))
                between[key] = Edges(old.weight + edges.weight, old.number + edges.number)
        pairs = {ends: pair(*ends) if a in ends else pairs[ends] for ends in between}


def stopping_level(sizes: list[int], merges: Sequence[Pair], k: int, least: float) -> int:
    """The most merges that leave k clusters of at least `least` points; failing that, k clusters of any size."""
    sizes, large = sizes.copy(), [sum(size >= least for size in sizes)]
    for pair in merges:
        a, b = sizes[pair.a], sizes[pair.b]
        sizes[pair.a] = a + b
        large.append(large[-1] + (a + b >= least) - (a >= least) - (b >= least))
    return max((m for m, count in enumerate(large) if count >= k), default=min(len(merges), len(sizes) - k))
