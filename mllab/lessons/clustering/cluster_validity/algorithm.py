"""Choosing the number of clusters, and judging a clustering with and without known classes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from scipy.spatial.distance import cdist

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.scores import cluster_sums, sse


class Phase(StrEnum):
    CLUSTER = auto()
    POINT = auto()
    SILHOUETTE = auto()
    OVERLAP = auto()
    ELBOW = auto()
    CHOOSE = auto()
    COMPARE = auto()


@dataclass(frozen=True)
class Trial:
    """One clustering, with its scores."""

    labels: Ints
    sse: float
    to_clusters: Floats  # each point's mean distance to the other points of each cluster
    silhouettes: Floats
    means: Floats
    spreads: Floats  # each cluster's mean distance to its mean
    overlaps: Floats

    @property
    def silhouette(self) -> float:
        return float(self.silhouettes.mean())

    @property
    def davies_bouldin(self) -> float:
        return float(self.overlaps.max(axis=1).mean())


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trials: Mapping[int, Trial]  # by k
    k: int


def validate(X: Floats, D: Floats, clusterings: Iterable[Ints | None], has_classes: bool) -> Iterator[State | None]:
    """D has the distances between the points. The clusterings are for k = 1, 2, …; None is a pause between them."""
    trials: dict[int, Trial] = {}
    for labels in clusterings:
        if labels is None:
            yield None
            continue
        k = len(trials) + 1
        trials = {**trials, k: judged(X, D, labels)}
        yield State(Phase.CLUSTER, (k,), trials, k)
        if trials[k].labels.any():  # these scores compare a cluster with another
            yield from (State(phase, (k,), trials, k) for phase in (Phase.POINT, Phase.SILHOUETTE, Phase.OVERLAP))

    if len(trials) > 2:
        yield State(Phase.ELBOW, (), trials, 2 + int(bends(trials).argmax()))
    best = max(range(2, len(trials) + 1), key=lambda k: trials[k].silhouette)
    yield State(Phase.CHOOSE, (), trials, best)
    if has_classes:
        yield State(Phase.COMPARE, (), trials, best)


def judged(X: Floats, D: Floats, labels: Ints) -> Trial:
    sizes = np.bincount(labels)
    members = labels[:, None] == np.arange(len(sizes))
    to_clusters = D @ members / np.maximum(sizes - members, 1)  # a point does not count itself
    a, b = to_clusters[members], np.where(members, np.inf, to_clusters).min(axis=1)
    scores = silhouettes(a, b) * (sizes[labels] > 1) if len(sizes) > 1 else np.zeros(len(X))

    means = cluster_sums(X, labels, len(sizes)) / sizes[:, None]
    spreads = np.bincount(labels, np.linalg.norm(X - means[labels], axis=1)) / sizes
    return Trial(labels, sse(X, labels), to_clusters, scores, means, spreads, overlaps(spreads, cdist(means, means)))


@key("point", edges=[([0.0, 1.0], [0.0, 4.0])])
def silhouettes(a: Floats, b: Floats) -> Floats:
    """Each point's silhouette: (b − a) / max(a, b), or 0 where both are 0. Returns a number for each point.

    a has each point's mean distance to the rest of its own cluster, and b that to the nearest other cluster.
    """
    larger = np.maximum(a, b)
    return (b - a) / np.where(larger > 0, larger, 1)


@key("cluster", "cluster")
def overlaps(spreads: Floats, gaps: Floats) -> Floats:
    """Davies and Bouldin's ratio for each pair of clusters: R[i, j] = (spreads[i] + spreads[j]) / gaps[i, j].

    gaps is k × k, with the distances between the clusters' means. Where a gap is 0, so is R. Returns k × k.
    """
    return (spreads[:, None] + spreads) / np.where(gaps > 0, gaps, np.inf)


def bends(trials: Mapping[int, Trial]) -> Floats:
    """For k = 2, 3, …: the fall in SSE on coming to k, over the fall on leaving it. The elbow has the largest."""
    falls = -np.diff([trial.sse for trial in trials.values()])
    return np.divide(falls[:-1], falls[1:], out=np.zeros(len(falls) - 1), where=falls[1:] > 0)


def counts_of(labels: Ints, classes: Ints) -> Ints:
    """How many points of each class are in each cluster."""
    counts = np.zeros((labels.max() + 1, classes.max() + 1), int)
    np.add.at(counts, (labels, classes), 1)
    return counts


@key()
def purity(counts: Ints) -> float:
    """The share of points that are of their cluster's commonest class. counts is clusters × classes."""
    return float(counts.max(axis=1).sum() / counts.sum())


def agreeing_pairs(counts: Ints) -> tuple[int, int, int]:
    """The pairs of points that are together in both groupings, those that are apart in both, and all pairs."""
    both, cluster, same_class, every = (
        int(np.sum(n * (n - 1) // 2)) for n in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    return both, every - cluster - same_class + both, every


def rand_index(counts: Ints) -> float:
    together, apart, every = agreeing_pairs(counts)
    return (together + apart) / every


KEYS = (silhouettes, overlaps, purity)
