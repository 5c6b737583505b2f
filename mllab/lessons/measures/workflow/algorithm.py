"""From a table to knowledge. Each stage is done by the algorithm of a later lesson."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from math import ceil

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.lessons.classification.knn.algorithm import vote
from mllab.lessons.clustering.kmeans.algorithm import choose_centres, kmeans
from mllab.lessons.patterns.apriori.algorithm import Rule, apriori
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.neighbours import Neighbours
from mllab.maths.scaling import offset_and_scale

EUCLID, SUPPORT, LINKS = Metric(), 0.125, 2


class Phase(StrEnum):
    RECORDS = auto()
    SELECT = auto()
    SPLIT = auto()
    CLEAN = auto()
    TRANSFORM = auto()
    CLASSIFY = auto()
    EVALUATE = auto()
    LEAK = auto()
    REGRESS = auto()
    CLUSTER = auto()
    OUTLIERS = auto()
    ASSOCIATE = auto()
    BASKETS = auto()
    SEQUENCE = auto()
    GRAPH = auto()


class Pipeline:
    """Clean, transform and mine. The rescaling is learnt from the rows `scaled_by`, and all else from `train`."""

    def __init__(self, X: Floats, y: Ints, train: Bools, scaled_by: Bools, scaling: str, k: int) -> None:
        self.X, self.k, self.labels = filled(X, train), k, y[train]
        units = [(0.0, 1.0) if scaling == "none" else offset_and_scale(x, scaling) for x in self.X[scaled_by].T]
        self.offset, self.scale = np.array(units).T
        self.Z = self.scaled(self.X)
        self.index = Neighbours(self.Z[train], EUCLID)
        self.answers = self.votes(self.X).argmax(axis=1)
        self.accuracy = accuracy(self.answers[~train], y[~train])

    def scaled(self, X: Floats) -> Floats:
        return (X - self.offset) / self.scale

    def neighbours(self, X: Floats) -> Ints:
        return self.index.nearest(self.scaled(X), self.k)[1]

    def votes(self, X: Floats) -> Floats:
        return vote(self.labels[self.neighbours(X)], np.ones((len(X), self.k)), self.labels.max() + 1)


@dataclass(frozen=True)
class Findings:
    honest: Pipeline
    leaky: Pipeline
    line: Floats  # the intercept and the slope of the second column on the first
    clusters: Ints  # this and the rest are of the training rows
    centres: Floats
    strangeness: Floats
    medians: Floats
    baskets: Bools  # the items are: low and high in the first column, low and high in the second, and each class
    rule: Rule | None
    links: Ints  # pairs of rows


@dataclass(frozen=True)
class State:
    phase: Phase
    found: Findings
    round: Round = ()


def workflow(X: Floats, y: Ints, train: Bools, scaling: str, k: int, clusters: int, rng: Rng) -> Iterator[State]:
    # Classification. To learn anything from the test rows, even a scale, is a leak.
    honest, leaky = (Pipeline(X, y, train, rows, scaling, k) for rows in (train, np.ones(len(y), bool)))
    clean, Z = honest.X[train], honest.Z[train]

    # Regression predicts a number. A target that was filled in would teach nothing.
    line = least_squares(*honest.X[train & ~np.isnan(X[:, 1]), :2].T)

    # Clustering and outlier detection use no class at all.
    start = choose_centres(Z, min(clusters, len(np.unique(Z, axis=0))), Z[:0], True, EUCLID, rng)
    grouped = deque(kmeans(Z, start, EUCLID, 100, True), maxlen=1)[0]
    assert grouped.labels is not None
    strangeness = honest.index.kth_distance(Z, k + 1)  # a row is its own nearest

    # Association needs items, so numbers are cut into low and high.
    medians = np.median(clean[:, :2], axis=0)
    first, second = (clean[:, :2] > medians).T
    baskets = np.column_stack([~first, first, ~second, second, y[train, None] == np.arange(y.max() + 1)])
    rules = deque(apriori(baskets, ceil(SUPPORT * len(Z)), 0, 3), maxlen=1)[0].strong
    about_classes = (rule for rule in rules if len(rule.right) == 1 and rule.right[0] >= 4)
    rule = max(about_classes, key=lambda rule: (rule.confidence, rule.counts[0]), default=None)

    # A graph keeps only which rows are linked.
    ends = honest.index.nearest(Z, LINKS + 1)[1]
    pairs = np.column_stack([np.arange(len(Z)).repeat(LINKS + 1), ends.ravel()])
    links = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)

    found = Findings(honest, leaky, line, grouped.labels, grouped.centres, strangeness, medians, baskets, rule, links)
    return (State(phase, found) for phase in Phase)


@key("row", "column", edges=[([[1.0], [np.nan], [9.0]], [True, True, False])])
def filled(X: Floats, train: Bools) -> Floats:
    """X with each gap (NaN) replaced by the mean of the values that the training rows have in that column.

    X is n × d, and train has True for each training row. Every column has such a value. Returns n × d.
    """
    return np.where(np.isnan(X), np.nanmean(X[train], axis=0), X)


@key()
def accuracy(answers: Ints, classes: Ints) -> float:
    """The share of the rows whose answer is their class. Both arrays have a class number for each row."""
    return float(np.mean(answers == classes))


def least_squares(x: Floats, y: Floats) -> Floats:
    gaps = x - x.mean()
    slope = gaps @ (y - y.mean()) / (gaps @ gaps) if np.ptp(x) else 0.0
    return np.array([y.mean() - slope * x.mean(), slope])


KEYS = (filled, offset_and_scale, accuracy)
