"""k-means (Lloyd's algorithm), with random or k-means++ starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from scipy.sparse import csc_array

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.distances import Metric, nearest_centres
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key, same_as
from mllab.maths.labels import cluster_sizes
from mllab.maths.scores import cluster_sums
from mllab.progress import reached

MANY = 5000  # points


class Phase(StrEnum):
    START = auto()
    ASSIGN = auto()
    REFILL = auto()
    MOVE = auto()
    CONVERGED = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trail: Log[Floats]  # the centres of every round so far
    labels: Ints | None = None
    cost: float = np.inf
    changed: int = 0  # how many points changed cluster in this round

    @property
    def centres(self) -> Floats:
        return self.trail[-1]


def kmeans(
    X: Floats, centres: Floats, metric: Metric, max_rounds: int, refill: bool, earlier: State | None = None
) -> Iterator[State]:
    """It may go on from an `earlier` state, whose centres have been moved by hand."""
    trail, done = ([*earlier.trail, centres], max(earlier.round, default=0)) if earlier else ([centres], 0)
    labels: Ints = np.full(len(X), -1)
    yield State(Phase.START, (), so_far(trail))

    for t in range(done + 1, done + max_rounds + 2):
        previous = labels
        labels, distances = metric.nearest(X, centres)
        if metric.euclidean:
            labels = same_as(labels, nearest_centres, X, centres)
        changed = int((labels != previous).sum())
        phase = Phase.CONVERGED if changed == 0 else Phase.LIMIT if t > done + max_rounds else Phase.ASSIGN
        total = distances.sum() if metric.name in ("manhattan", "cosine") else distances @ distances
        yield State(phase, (t,), so_far(trail), labels, float(total), changed)
        if phase is not Phase.ASSIGN:
            return

        if refill and (refilled := refill_empty(labels, distances, len(centres))) is not labels:
            labels = refilled
            yield State(Phase.REFILL, (t,), so_far(trail), labels, cost(X, centres, labels, metric), changed)

        centres = best_centres(X, labels, centres, metric)
        trail.append(centres)
        yield State(Phase.MOVE, (t,), so_far(trail), labels, cost(X, centres, labels, metric), changed)


def best_centres(X: Floats, labels: Ints, centres: Floats, metric: Metric) -> Floats:
    """The point that makes each cluster's cost least. An empty cluster's centre stays put."""
    k = len(centres)
    if metric.name == "manhattan":  # the median minimises absolute differences
        return np.array([np.median(X[labels == j], axis=0) if j in labels else centres[j] for j in range(k)])
    if metric.name == "cosine":  # only direction counts, so every point gets the same length
        X = directions(X) * np.linalg.norm(X, axis=1).mean()
    if len(X) > MANY:
        return same_as(many_means(X, labels, centres), move_centres, X, labels.astype(int), centres)
    return move_centres(X, labels.astype(int), centres)


def many_means(X: Floats, labels: Ints, centres: Floats) -> Floats:
    """`move_centres` as one matrix product, which is quicker. Each point has a column, with a 1 in its centre's row."""
    n, sizes = len(X), cluster_sizes(labels, len(centres))[:, None]
    members = csc_array((np.ones(n), labels, np.arange(n + 1, dtype=np.int32)), (len(centres), n))
    return np.where(sizes > 0, members @ X / sizes, centres)


@key("centre", edges=[([[0.0], [2.0]], [1, 1], [[7.0], [3.0], [9.0]])])
def move_centres(X: Floats, labels: Ints, centres: Floats) -> Floats:
    """Each centre moves to the mean of its points. One that has no points stays where it is.

    X is n × d, labels has each point's centre (from 0), and centres is k × d. Returns the new k × d.
    """
    sizes = np.bincount(labels, minlength=len(centres))[:, None]
    return np.where(sizes > 0, cluster_sums(X, labels, len(centres)) / sizes, centres)


def cost(X: Floats, centres: Floats, labels: Ints, metric: Metric) -> float:
    """What both steps lower, which is why the rounds must come to an end."""
    if metric.name == "cosine":
        return float((1 - (directions(X) * directions(centres)[labels]).sum(axis=1)).sum())
    errors = centres.take(labels, axis=0)
    errors -= X
    if metric.name == "manhattan":
        return float(np.abs(errors).sum())
    weighted = errors if metric.precision is None else errors @ metric.precision
    return float(np.vdot(weighted, errors))


def directions(X: Floats) -> Floats:
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


def refill_empty(labels: Ints, distances: Floats, k: int) -> Ints:
    """Give each empty cluster the point that is worst served by its centre."""
    for empty in np.flatnonzero(cluster_sizes(labels, k) == 0):
        can_spare = np.bincount(labels)[labels] > 1
        farthest = np.argmax(distances * can_spare)
        if can_spare[farthest] and distances[farthest] > 0:
            labels = labels.copy()
            labels[farthest] = empty
    return labels


def choose_centres(
    X: Floats, k: int, given: Floats, spread_out: bool, metric: Metric, rng: Rng, share: float = 0
) -> Floats:
    """Add data points to the given centres until there are k.

    A random start takes any point that is not yet a centre. k-means++ spreads the centres out, by
    picking each with probability proportional to its squared distance from the nearest so far.
    `share` is how much of the run this is, for showing progress.
    """
    centres = list(given[:k]) or [X[rng.integers(len(X))]]
    gap, measured = np.full(len(X), np.inf), 0  # from each point to the nearest of that many centres
    while len(centres) < k:
        gap = np.minimum(gap, metric.nearest(X, np.array(centres[measured:]))[1])
        measured, weights = len(centres), (gap / gap.max()) ** 2 if spread_out else np.sign(gap)
        centres.append(X[roulette(weights, rng) if gap.any() else rng.choice(len(X))])
        if share:
            reached(share * len(centres) / k)
    return np.array(centres)


def roulette(weights: Floats, rng: Rng) -> int:
    """An index, with a chance in proportion to its weight."""
    wheel = weights.cumsum()
    return int(wheel.searchsorted(rng.random() * wheel[-1], side="right"))


KEYS = (nearest_centres, move_centres)
