"""PROCLUS: k-medoids in which each medoid measures distance only in its own few columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.labels import NOISE
from mllab.maths.thresholds import at_least, at_most
from mllab.progress import reached

MANHATTAN = Metric("manhattan")
SAMPLED, CANDIDATES, BAD = 30, 6, 0.1  # points for each cluster, and the share of n/k below which a medoid is bad


@dataclass(frozen=True)
class Trial:
    medoids: Ints
    spread: Floats  # k × d: the mean distance from each medoid to its surroundings, in each column
    z: Floats  # how unusually tight that is
    columns: Bools
    labels: Ints
    cost: float


class Phase(StrEnum):
    CANDIDATES = auto()
    MEDOIDS = auto()
    COLUMNS = auto()
    ASSIGN = auto()
    REFINE = auto()
    CLUSTER = auto()
    OUTLIERS = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    candidates: Ints
    trial: Trial | None = None
    best: Trial | None = None  # before this trial
    focus: int = 0  # the cluster that is being reported


def proclus(X: Floats, k: int, dimensions: int, patience: int, rng: Rng) -> Iterator[State]:
    distinct = np.unique(X, axis=0, return_index=True)[1]
    candidates = spread_out(X, rng.permutation(distinct)[: SAMPLED * k], CANDIDATES * k)
    yield State(Phase.CANDIDATES, (), candidates)

    best, failures, t = None, 0, 0
    while best is None or (failures < patience and len(candidates) > k):
        medoids = without_bad(best, candidates, failures, rng) if best else rng.choice(candidates, k, replace=False)
        trial, t = attempt(X, medoids, localities(X, medoids), dimensions), t + 1
        for phase in (Phase.MEDOIDS, Phase.COLUMNS, Phase.ASSIGN):
            yield State(phase, (t,), candidates, trial, best)
        best, failures = (trial, 0) if best is None or trial.cost < best.cost else (best, failures + 1)
        reached(t / (t + patience - failures + 2))  # if no later trial is better

    # The clusters are a better guide to the columns than the localities were.
    for again in range(1, 11):
        before, best = best, attempt(X, best.medoids, [best.labels == j for j in range(k)], dimensions)
        if again > 1 and (best.columns == before.columns).all():
            break
        yield State(Phase.REFINE, (), candidates, best, before)
    for j in range(k if X.shape[1] > 2 else 0):  # with two columns there is only one subspace
        yield State(Phase.CLUSTER, (), candidates, best, best, j)
    yield State(Phase.OUTLIERS, (), candidates, replace(best, labels=np.where(outliers(X, best), NOISE, best.labels)))


def spread_out(X: Floats, sample: Ints, count: int) -> Ints:
    """Each candidate is the sampled point farthest from those before, so every cluster is likely to get one."""
    chosen, gap = [sample[0]], np.full(len(sample), np.inf)
    while len(chosen) < min(count, len(sample)):
        gap = np.minimum(gap, MANHATTAN.between(X[chosen[-1:]], X[sample])[0])
        chosen.append(sample[gap.argmax()])
    return np.array(chosen)


def localities(X: Floats, medoids: Ints) -> list[Bools]:
    """The points that are no farther from a medoid than the next medoid is."""
    distances = MANHATTAN.between(X[medoids], X)
    return list(at_most(distances, nearest_other(distances[:, medoids])[:, None]))


def nearest_other(between_medoids: Floats) -> Floats:
    return np.where(np.eye(len(between_medoids)), np.inf, between_medoids).min(axis=1)


def attempt(X: Floats, medoids: Ints, groups: Sequence[Bools], dimensions: int) -> Trial:
    spread = np.array(
        [np.abs(X[group] - X[m]).sum(axis=0) / max(group.sum(), 1) for m, group in zip(medoids, groups, strict=True)]
    )
    z = z_scores(spread)
    columns = choose_columns(z, dimensions)
    labels = segmental(X, X[medoids], columns).argmin(axis=0).astype(np.int8)
    return Trial(medoids, spread, z, columns, labels, cost(X, labels, columns))


@key("medoid", "column", edges=[([[2.0, 2.0]],)])
def z_scores(spread: Floats) -> Floats:
    """How unusually tight each column is: (spread − its row's mean) / its row's standard deviation.

    spread and the result are k × d. The deviation is √(Σ(s − mean)² / (d − 1)); where it is 0, divide by 1.
    """
    deviation = spread.std(axis=1, ddof=1, keepdims=True)
    return (spread - spread.mean(axis=1, keepdims=True)) / np.where(deviation > 0, deviation, 1)


def choose_columns(z: Floats, dimensions: int) -> Bools:
    """Each medoid gets its two tightest columns, and the rest go to the lowest scores anywhere."""
    claims = np.where(z.argsort(axis=1).argsort(axis=1) < 2, -np.inf, z)
    return claims.ravel().argsort(kind="stable").argsort().reshape(z.shape) < len(z) * dimensions


@key("medoid", "point")
def segmental(X: Floats, centres: Floats, columns: Bools) -> Floats:
    """The mean of |x − centre| over each centre's own columns, for every point. Returns k × n.

    X is n × d and centres is k × d. columns is k × d, True where a centre uses the column. A mean, not a sum, lets
    medoids with different numbers of columns compete fairly.
    """
    return np.array(
        [np.abs(X[:, own] - centre[own]).mean(axis=1) for centre, own in zip(centres, columns, strict=True)]
    )


def cost(X: Floats, labels: Ints, columns: Bools) -> float:
    """The mean segmental distance of a point from its cluster's mean."""
    clusters = [X[labels == j][:, own] for j, own in enumerate(columns)]
    return float(sum(np.abs(c - c.mean(axis=0)).mean(axis=1).sum() for c in clusters if len(c))) / len(X)


def without_bad(best: Trial, candidates: Ints, failures: int, rng: Rng) -> Ints:
    """Medoids with few points are bad. If replacing the smallest keeps failing, the others get a turn too."""
    sizes = np.bincount(best.labels, minlength=len(best.medoids))
    suspect = sizes.argsort()[failures // 2 % len(sizes) if failures % 2 else 0]
    spare = rng.permutation(np.setdiff1d(candidates, best.medoids))
    bad = np.union1d(np.flatnonzero(~at_least(sizes, BAD * sizes.mean())), [suspect])[: len(spare)]
    medoids = best.medoids.copy()
    medoids[bad] = spare[: len(bad)]
    return medoids


def outliers(X: Floats, trial: Trial) -> Bools:
    """A medoid's sphere of influence reaches to the next medoid. Outliers lie outside them all."""
    distances = segmental(X, X[trial.medoids], trial.columns)
    return at_most(distances, nearest_other(distances[:, trial.medoids])[:, None]).sum(axis=0) == 0


KEYS = (z_scores, segmental)
