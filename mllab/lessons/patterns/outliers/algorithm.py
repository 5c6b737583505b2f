"""Four scores of how strange a point is: z-score, k-NN distance, the local outlier factor, and isolation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.neighbours import nearest_others

SAMPLE = 256  # points that an isolation tree grows on


class Phase(StrEnum):
    SPREAD = auto()
    NEIGHBOURS = auto()
    REACH = auto()
    DENSITY = auto()
    CUT = auto()
    TREE = auto()
    SCORE = auto()
    RANK = auto()


class Cut(NamedTuple):
    """A node of an isolation tree. A leaf is just the number of points that it holds."""

    column: int
    low: float
    high: float
    share: float  # of the way from low to high
    at: float
    below: "Cut | int"
    above: "Cut | int"


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    scores: Floats  # larger is stranger
    distances: Floats  # from each point to its neighbours
    neighbours: Ints
    density: Floats
    depths: Floats  # each point's mean path length in the trees so far
    lengths: Floats  # and its path length in the latest
    tree: Cut | int = 0


_NONE = np.empty(0)
_BLANK = State(Phase.SCORE, (), _NONE, _NONE, np.empty(0, int), _NONE, _NONE, _NONE)


def by_z_score(X: Floats) -> Iterator[State]:
    state = replace(_BLANK, scores=largest_z(X))
    yield from (replace(state, phase=phase) for phase in (Phase.SPREAD, Phase.SCORE, Phase.RANK))


@key("point", edges=[([[1.0, 5.0], [2.0, 5.0], [6.0, 5.0]],)])
def largest_z(X: Floats) -> Floats:
    """Each point's largest |x − mean| / deviation over the columns. X is n × d. Returns n numbers.

    The deviation divides by n. A column whose values are all the same counts as 0.
    """
    return (np.abs(X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)).max(axis=1)


def by_distance(X: Floats, k: int, metric: Metric) -> Iterator[State]:
    distances, neighbours = nearest_others(X, k, metric, (0, 1))
    state = replace(_BLANK, scores=distances[:, -1], distances=distances, neighbours=neighbours)
    yield from (replace(state, phase=phase) for phase in (Phase.NEIGHBOURS, Phase.SCORE, Phase.RANK))


def by_local_density(X: Floats, k: int, metric: Metric) -> Iterator[State]:
    """LOF compares a point with its own neighbours, so dense and sparse regions are judged alike."""
    distances, neighbours = nearest_others(X, k, metric, (0, 1))
    reach = reach_distances(distances, neighbours).mean(axis=1)
    density = 1 / np.maximum(reach, 1e-10 * (reach.max() or 1))  # many copies of one point would be infinitely dense
    factors = outlier_factors(density, neighbours)
    state = replace(_BLANK, scores=factors, distances=distances, neighbours=neighbours, density=density)
    yield replace(state, phase=Phase.NEIGHBOURS)
    yield from (replace(state, phase=Phase.REACH, round=(j + 1,)) for j in range(k))
    yield from (replace(state, phase=phase) for phase in (Phase.DENSITY, Phase.SCORE, Phase.RANK))


@key("point", "neighbour")
def reach_distances(distances: Floats, neighbours: Ints) -> Floats:
    """From each point p to each of its neighbours o: the larger of d(p, o) and o's distance to its own k-th neighbour.

    Both are n × k, from near to far: distances[p, j] is from p to the point numbered neighbours[p, j]. Returns n × k.
    """
    return np.maximum(distances, distances[neighbours, -1])


@key("point")
def outlier_factors(density: Floats, neighbours: Ints) -> Floats:
    """For each point, the mean density of its neighbours over its own. neighbours is n × k. Returns n numbers."""
    return density[neighbours].mean(axis=1) / density


def by_isolation(X: Floats, trees: int, rng: Rng) -> Iterator[State]:
    """Random cuts part a strange point from the rest sooner than an ordinary one."""
    size, summed = min(len(X), SAMPLE), np.zeros(len(X))
    for t in range(1, trees + 1):
        tree = grow(X[rng.choice(len(X), size, replace=False)], int(np.ceil(np.log2(size))), rng)
        lengths = path_lengths(tree, X)
        summed = summed + lengths
        scores = 2 ** (-summed / t / usual_depth(size))
        state = replace(_BLANK, scores=scores, depths=summed / t, lengths=lengths, tree=tree)
        if t == 1:
            cuts = len(path(tree, X[lengths.argmin()]))
            yield from (replace(state, phase=Phase.CUT, round=(1, depth + 1)) for depth in range(cuts))
        yield replace(state, phase=Phase.TREE, round=(t,))
    yield from (replace(state, phase=phase) for phase in (Phase.SCORE, Phase.RANK))


def grow(X: Floats, height: int, rng: Rng) -> Cut | int:
    """It stops at the height of a balanced tree, since only short paths matter."""
    if len(X) < 2 or not height:
        return len(X)
    low, high = X.min(axis=0), X.max(axis=0)
    if not len(varied := np.flatnonzero(low < high)):
        return len(X)
    column, share = int(varied[rng.integers(len(varied))]), rng.random()
    at = low[column] + share * (high[column] - low[column])
    below, above = (grow(X[side], height - 1, rng) for side in (X[:, column] <= at, X[:, column] > at))
    return Cut(column, low[column], high[column], share, at, below, above)


def path(tree: Cut | int, x: Floats) -> list[Cut]:
    return [tree, *path(tree.below if x[tree.column] <= tree.at else tree.above, x)] if isinstance(tree, Cut) else []


def path_lengths(tree: Cut | int, X: Floats) -> Floats:
    """A leaf that still holds several points adds the cuts that they would usually need."""
    lengths, waiting = np.empty(len(X)), [(tree, np.arange(len(X)), 0)]
    while waiting:
        node, rows, depth = waiting.pop()
        if isinstance(node, Cut):
            below = X[rows, node.column] <= node.at
            waiting += [(node.below, rows[below], depth + 1), (node.above, rows[~below], depth + 1)]
        else:
            lengths[rows] = depth + usual_depth(node)
    return lengths


def usual_depth(n: int) -> float:
    """c(n): the mean length of a path in a random tree of n points."""
    return 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n if n > 2 else float(n == 2)


KEYS = (largest_z, reach_distances, outlier_factors)
