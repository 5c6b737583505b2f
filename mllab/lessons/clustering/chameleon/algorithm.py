"""CHAMELEON: cut the k-NN graph into small parts, then join the parts that look alike across their border."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.bisection import bisect, bisect_quickly, cut_edges
from mllab.maths.distances import Metric
from mllab.maths.history import Round, so_far
from mllab.maths.keys import key
from mllab.maths.neighbours import Neighbours
from mllab.maths.thresholds import slack

LARGE = 20_000  # points, above which cuts are found on a coarser graph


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
    sizes: tuple[int, int]
    between: Edges
    inner: tuple[Edges, Edges]  # what it takes to cut each cluster in two
    ri: float  # relative interconnectivity: is the border as well joined as the insides are?
    rc: float  # relative closeness: are its edges as short as theirs?
    score: float


class Phase(StrEnum):
    GRAPH = auto()
    BISECT = auto()
    MERGE = auto()
    FINISH = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round  # (1, m) is bisection m, and (2, m) is merge m
    parts: tuple[Ints, ...]
    halved: Ints | None = None  # the points of the part just cut
    cut: float = 0.0
    merges: Sequence[Pair] = ()
    pairs: tuple[Pair, ...] = ()  # the best few, of which the first has just merged
    kept: tuple[int, ...] = ()  # the final clusters
    least: float = 0.0  # points that a cluster needs to count
    leak: float | None = None  # of the final clusters, if that chose the level

    def owners(self) -> Ints:
        """The cluster that each part is in, named after one of its parts."""
        owner = np.arange(len(self.parts))
        for pair in reversed(self.merges):
            owner[pair.b] = owner[pair.a]
        return owner


def knn_graph(X: Floats, k: int, metric: Metric) -> tuple[csr_array, float]:
    """Two points are joined if either is among the other's k nearest. Edges shorter than is usual weigh more."""
    n, k = len(X), min(k, len(X) - 1)
    distances, near = Neighbours(X, metric).nearest(X, k + 1, (0, 0.1))
    others = near != np.arange(n)[:, None]
    usual = float(np.median(distances[distances > 0])) if distances.any() else 1.0
    similarity = 1 / (0.1 + distances[others] / usual)  # the 0.1 keeps copies of a point finite
    W = csr_array((similarity, (np.nonzero(others)[0], near[others])), shape=(n, n))
    return W.maximum(W.T).tocsr(), usual


def chameleon(W: csr_array, largest: int, fewest: int, alpha: float, beta: float) -> Iterator[State | None]:
    """Bisect the largest part until all are small, then merge until no two clusters touch. `finish` picks a level."""
    parts, cuts = pieces(W, np.arange(W.shape[0])), 0
    yield State(Phase.GRAPH, (), tuple(parts))
    while len(part := max(parts, key=len)) > largest or len(parts) < fewest:
        side, cut = halve(W, part)
        i = [len(p) for p in parts].index(len(part))
        # A side that falls apart makes several parts.
        parts[i], *rest = sorted(pieces(W, part[side]) + pieces(W, part[~side]), key=len, reverse=True)
        parts, cuts = parts + rest, cuts + 1
        yield State(Phase.BISECT, (1, cuts), tuple(parts), part, float(cut.sum()))
    yield from merge(W, tuple(parts), alpha, beta)


def halve(W: csr_array, rows: Ints) -> tuple[Bools, Floats]:
    """The side of each of these points, and the weights of the edges that are cut."""
    inside = W[rows][:, rows]
    side = bisect_quickly(inside) if W.shape[0] > LARGE else bisect(inside)
    return side, cut_edges(inside, side)


def pieces(W: csr_array, rows: Ints) -> list[Ints]:
    count, piece = connected_components(W[rows][:, rows], directed=False)
    return np.split(rows[np.argsort(piece, kind="stable")], np.bincount(piece).cumsum()[: count - 1])


def inner_edges(W: csr_array, rows: Ints) -> Edges:
    """The min-cut bisector of a cluster measures how well it holds together."""
    if len(rows) < 2:
        return Edges(0.0, 0)
    _, cut = halve(W, rows)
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


def merge(W: csr_array, parts: tuple[Ints, ...], alpha: float, beta: float) -> Iterator[State | None]:
    """The paper's score is RI · RC^α. With β > 0 small clusters go first, or a large one would creep along a line of
    noise into the next shape, while scraps of its own were still waiting.
    """
    clusters, between, inner = dict(enumerate(parts)), borders(W, parts), {}
    for i, rows in clusters.items():
        inner[i] = inner_edges(W, rows)
        yield None

    def pair(a: int, b: int) -> Pair:
        a, b, edges = *sorted((a, b), key=lambda i: -len(clusters[i])), between[a, b]
        sizes = len(clusters[a]), len(clusters[b])
        ri = interconnectivity(edges.weight, inner[a].weight, inner[b].weight)
        rc = closeness(edges.mean, inner[a].mean, inner[b].mean, *sizes)
        smallness = 1 / sizes[0] + 1 / sizes[1]
        return Pair(a, b, sizes, edges, (inner[a], inner[b]), ri, rc, ri * rc**alpha * smallness**beta)

    pairs, merges = {ends: pair(*ends) for ends in between}, list[Pair]()
    while pairs:
        best = heapq.nlargest(5, pairs.values(), key=lambda p: p.score)
        merges.append(best[0])
        yield State(Phase.MERGE, (2, len(merges)), parts, merges=so_far(merges), pairs=tuple(best))
        a, b = best[0].a, best[0].b
        clusters[a] = np.concatenate([clusters[a], clusters.pop(b)])
        inner[a] = inner_edges(W, clusters[a])
        for ends in [ends for ends in between if b in ends]:
            edges, other = between.pop(ends), sum(ends) - b
            if other != a:
                old = between.get(key := (min(a, other), max(a, other)), Edges(0.0, 0))
                between[key] = Edges(old.weight + edges.weight, old.number + edges.number)
        pairs = {ends: pair(*ends) if a in ends else pairs[ends] for ends in between}


@key(edges=[(2.0, 0.0, 0.0)])
def interconnectivity(border: float, inner_a: float, inner_b: float) -> float:
    """RI = border / ((inner_a + inner_b) / 2), or 1 if both are 0: two single points have no inside.

    All three are summed weights of edges: between the clusters, and across each one's own best cut.
    """
    return border / ((inner_a + inner_b) / 2 or border)


@key(edges=[(2.0, 0.0, 0.0, 1, 1)])
def closeness(border: float, inner_a: float, inner_b: float, n_a: int, n_b: int) -> float:
    """RC = border / ((n_a · inner_a + n_b · inner_b) / (n_a + n_b)), or 1 if both inner means are 0.

    The first three are mean weights of edges: between the clusters, and across each one's own best cut. The
    clusters have n_a and n_b points.
    """
    return border / (float(np.average([inner_a, inner_b], weights=(n_a, n_b))) or border)


def finish(W: csr_array, last: State, k: int, share: float, tightest: bool) -> State:
    """Go back to a level with k clusters of a fair size: the last, or the tightest. What is left over is noise."""
    sizes = list(map(len, last.parts))
    least = share * sum(sizes) / k
    enough = least - float(slack(least))
    large = large_counts(sizes, last.merges, enough)
    levels = [m for m, count in enumerate(large) if count >= k]
    level, leak = max(levels, default=min(len(last.merges), len(sizes) - k)), None
    if tightest and levels and large[-1] <= k:
        leaked = list(leaks(W, last, k))
        level = min(reversed(levels), key=lambda m: leaked[m])
        leak = leaked[level]
    state = State(Phase.FINISH, (), last.parts, merges=tuple(last.merges[:level]), least=least, leak=leak)
    merged = np.bincount(state.owners(), sizes)
    count = max(k, ((merged >= enough) & (merged > 0)).sum()) if leak is None else k
    return replace(state, kept=tuple(np.argsort(-merged, kind="stable")[:count].tolist()))


def large_counts(sizes: list[int], merges: Sequence[Pair], least: float) -> list[int]:
    """How many clusters have at least `least` points, after 0, 1, 2, … merges."""
    sizes, large = sizes.copy(), [sum(size >= least for size in sizes)]
    for pair in merges:
        a, b = sizes[pair.a], sizes[pair.b]
        sizes[pair.a] = a + b
        large.append(large[-1] + (a + b >= least) - (a >= least) - (b >= least))
    return large


def leaks(W: csr_array, last: State, k: int) -> Iterator[float]:
    """After 0, 1, 2, … merges: the edge weight that leaves a cluster, per point, summed over the k largest.

    This is their ratio cut. A scrap of a shape leaks far more than a whole one.
    """
    size, cut = np.array([len(rows) for rows in last.parts]), np.zeros(len(last.parts))
    for ends, edges in borders(W, last.parts).items():
        cut[list(ends)] += edges.weight
    for pair in (None, *last.merges):
        if pair:
            for amount in (size, cut):
                amount[pair.a], amount[pair.b] = amount[pair.a] + amount[pair.b], 0
            cut[pair.a] -= 2 * pair.between.weight
        largest = np.argsort(-size, kind="stable")[:k]
        yield abs(round(float((cut[largest] / np.maximum(size[largest], 1)).sum()), 10))


KEYS = (interconnectivity, closeness)
