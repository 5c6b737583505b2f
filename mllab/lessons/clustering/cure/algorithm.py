"""CURE: hierarchical clustering of a sample, with each cluster held by a few scattered representatives."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import chain

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.distances import Metric
from mllab.maths.history import Round, so_far
from mllab.maths.keys import key
from mllab.maths.labels import NOISE
from mllab.maths.neighbours import Neighbours

CROWD = 8  # the neighbour whose distance says how crowded a place is


@dataclass(frozen=True)
class Cluster:
    members: Ints
    scattered: Floats
    representatives: Floats  # the scattered points, moved towards the mean


@dataclass(frozen=True)
class Merge:
    a: Cluster
    b: Cluster
    distance: float
    merged: Cluster
    rivals: tuple[tuple[Cluster, Cluster, float], ...]  # the next closest pairs


class Phase(StrEnum):
    SAMPLE = auto()
    PARTITION = auto()
    PARTIAL = auto()
    MERGE = auto()
    SHRINK = auto()
    THIN = auto()
    SWEEP = auto()
    LABEL = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round = ()  # the stretch of merging, of which the first is within the parts; and the merge
    start: tuple[Cluster, ...] = ()  # the clusters before `merges`
    merges: Sequence[Merge] = ()
    parts: tuple[Ints, ...] = ()
    dropped: tuple[Cluster, ...] = ()  # just removed as outliers
    least: int = 0  # for having fewer points than this
    labels: Ints | None = None

    @property
    def clusters(self) -> tuple[Cluster, ...]:
        gone = {id(cluster) for merge in self.merges for cluster in (merge.a, merge.b)}
        return tuple(c for c in (*self.start, *(merge.merged for merge in self.merges)) if id(c) not in gone)

    @property
    def left(self) -> int:
        return len(self.start) - len(self.merges)


@dataclass(frozen=True)
class Plan:
    k: int
    c: int  # representatives in a cluster
    alpha: float  # how far they shrink
    sample: int
    partitions: int
    outliers: bool
    wary: bool  # in judging them
    metric: Metric


def cure(X: Floats, s: Plan, rng: Rng) -> Iterator[State]:
    sample = rng.permutation(len(X))[: max(s.sample, s.k)]
    yield State(Phase.SAMPLE, parts=(sample,))
    parts = tuple(np.array_split(sample, min(s.partitions, len(sample))))
    yield State(Phase.PARTITION, parts=parts)

    # Merging costs more than n², so small partitions do the bulk of it. Each stops at a third of its size.
    alone = [tuple(Cluster(row, X[row], X[row]) for row in part[:, None]) for part in parts]
    clusters: tuple[Cluster, ...] = ()
    for p, own in enumerate(alone):
        idle = (*clusters, *chain(*alone[p + 1 :]))
        clusters += yield from merge_down(X, own, max(len(own) // 3, s.k), s, (1, p + 1), idle)
    yield State(Phase.PARTIAL, (), clusters, parts=parts)

    if s.outliers:  # outliers are far from everything, so they are still alone when most points have merged
        clusters = yield from merge_down(X, clusters, max(len(sample) // 10, 3 * s.k), s, (2,))
        clusters, dropped = without_small(clusters, 2, 2 * s.k)
        yield State(Phase.THIN, (), clusters, dropped=dropped, least=2)
        # Those that found each other form only small groups. Waiting too long lets them draw real clusters together.
        early = s.wary and len(sample) >= 100 * s.k  # in a smaller sample, real fringes would be as small
        clusters = yield from merge_down(X, clusters, (3 if early else 2) * s.k, s, (3,))
        least = min(6, max(2, len(sample) // (10 * s.k)))
        clusters, dropped = without_small(clusters, least, s.k)
        yield State(Phase.SWEEP, (), clusters, dropped=dropped, least=least)
    clusters = yield from merge_down(X, clusters, s.k, s, (4 if s.outliers else 2,))
    yield State(Phase.LABEL, (), clusters, labels=label(X, clusters, np.sort(sample), s))


def merge_down(
    X: Floats, clusters: tuple[Cluster, ...], count: int, s: Plan, stretch: Round, idle: tuple[Cluster, ...] = ()
) -> Generator[State, None, tuple[Cluster, ...]]:
    """`idle` are the clusters of the other parts."""
    pool, start, merges = Pool(X, list(clusters), s), clusters + idle, list[Merge]()
    while len(pool) > count:
        merges.append(pool.merge_closest())
        for phase in (Phase.MERGE, Phase.SHRINK):
            yield State(phase, (*stretch, len(merges)), start, so_far(merges))
    return pool.clusters()


def represent(X: Floats, members: Ints, s: Plan) -> Cluster:
    """Each scattered point is the one farthest from those before it; the first is farthest from the mean."""
    points = X[members]
    mean, scattered = points.mean(axis=0), points
    if len(points) > s.c:
        chosen = [int(s.metric.between(mean[None], points).argmax())]
        gap = np.full(len(points), np.inf)
        while len(chosen) < s.c:
            gap = np.minimum(gap, s.metric.between(points[chosen[-1:]], points)[0])
            chosen.append(next_scattered(gap))
        scattered = points[chosen]
    return Cluster(members, scattered, shrunk(scattered, mean, s.alpha))


@key(picks="point", by=lambda gap: gap)
def next_scattered(gap: Floats) -> int:
    """The number (from 0) of the point that is farthest from those chosen so far. In a tie, any will do.

    gap has each point's distance to the nearest of them.
    """
    return int(gap.argmax())


@key("point")
def shrunk(scattered: Floats, mean: Floats, alpha: float) -> Floats:
    """The representatives: each scattered point p moves to p + α · (mean − p). scattered and the result are c × d."""
    return scattered + alpha * (mean - scattered)


def without_small(
    clusters: tuple[Cluster, ...], least: float, keep: int
) -> tuple[tuple[Cluster, ...], tuple[Cluster, ...]]:
    """The clusters of at least this size (but no fewer than `keep` of them), and the rest."""
    by_size = tuple(sorted(clusters, key=lambda cluster: -len(cluster.members)))
    count = max(keep, sum(len(cluster.members) >= least for cluster in clusters))
    return by_size[:count], by_size[count:]


def label(X: Floats, clusters: Sequence[Cluster], sample: Ints, s: Plan) -> Ints:
    """Each point joins its nearest representative, unless its nearest sampled point was removed as an outlier.

    Some points inside a cluster are slow to merge by chance. To be wary is to take back those that lie in a crowd:
    their neighbours are at most twice as far away as is usual in the cluster.
    """
    owner = np.repeat(np.arange(len(clusters)), [len(cluster.representatives) for cluster in clusters])
    nearest = s.metric.nearest(X, np.vstack([cluster.representatives for cluster in clusters]), (0.6, 0.8))[0]
    kept = np.isin(sample, np.concatenate([cluster.members for cluster in clusters]))
    index = Neighbours(X[sample], s.metric)
    if s.wary:
        reach = index.kth_distance(X[sample], min(CROWD, len(sample) // s.k))
        usual = np.array([np.median(reach[sample.searchsorted(cluster.members)]) for cluster in clusters])
        kept |= reach <= 2 * usual[owner[nearest[sample]]]
    twin = index.nearest(X, 1, (0.8, 1))[1][:, 0]
    twin[sample] = np.arange(len(sample))
    return np.where(kept[twin], owner[nearest], NOISE)


class Pool:
    """Clusters that remember their nearest. The distance between two is that of their closest representatives."""

    def __init__(self, X: Floats, clusters: list[Cluster], s: Plan) -> None:
        self.X, self.s, self.alive = X, s, dict(enumerate(clusters))
        self.points = np.vstack([cluster.representatives for cluster in clusters])
        self.owner = np.repeat(np.arange(len(clusters)), [len(cluster.representatives) for cluster in clusters])
        self.nearest, self.gap = np.zeros(len(clusters), int), np.full(len(clusters), np.inf)
        for i in self.alive:
            self._look_round(i)

    def __len__(self) -> int:
        return len(self.alive)

    def clusters(self) -> tuple[Cluster, ...]:
        return tuple(self.alive.values())

    def merge_closest(self) -> Merge:
        i = int(self.gap.argmin())
        j, distance = int(self.nearest[i]), float(self.gap[i])
        rivals = self._runners_up(i, j)
        a, b = sorted([self.alive[i], self.alive.pop(j)], key=lambda cluster: -len(cluster.members))
        merged = self.alive[i] = represent(self.X, np.concatenate([a.members, b.members]), self.s)
        others = (self.owner != i) & (self.owner != j)
        self.points = np.vstack([self.points[others], merged.representatives])
        self.owner = np.concatenate([self.owner[others], np.full(len(merged.representatives), i)])

        self.gap[j], self.nearest[j] = np.inf, -1
        bereft = (self.nearest == i) | (self.nearest == j)
        to_merged = self._look_round(i)
        closer = (to_merged <= self.gap) & (to_merged < np.inf)
        self.nearest[closer], self.gap[closer] = i, to_merged[closer]
        for other in np.flatnonzero(bereft & ~closer).tolist():
            self._look_round(other)
        return Merge(a, b, distance, merged, rivals)

    def _runners_up(self, i: int, j: int) -> tuple[tuple[Cluster, Cluster, float], ...]:
        few = np.argpartition(self.gap, min(9, len(self.gap) - 1))[:10].tolist()
        pairs = {(self.gap[p], *sorted((p, self.nearest[p]))) for p in few if p in self.alive and p not in (i, j)}
        return tuple((self.alive[p], self.alive[q], float(gap)) for gap, p, q in sorted(pairs)[:4])

    def _look_round(self, i: int) -> Floats:
        distances = np.full(len(self.gap), np.inf)
        np.minimum.at(
            distances, self.owner, self.s.metric.between(self.alive[i].representatives, self.points).min(axis=0)
        )
        distances[i] = np.inf
        self.nearest[i], self.gap[i] = distances.argmin(), distances.min()
        return distances


KEYS = (next_scattered, shrunk)
