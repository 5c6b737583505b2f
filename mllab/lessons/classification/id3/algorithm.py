"""ID3: at each node, a branch for every value of the most informative attribute."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from mllab.arrays import Floats
from mllab.maths.keys import key
from mllab.maths.thresholds import in_decimals
from mllab.maths.trees.growth import Candidate, Decision, Growth, Sample, grow
from mllab.maths.trees.nodes import Cases, Node
from mllab.maths.trees.tests import Intervals, Levels


@dataclass(frozen=True, eq=False)
class Id3:
    sample: Sample
    bins: int
    mantaras: bool = False
    tie: float = 0.0  # scores that differ by no more are equal, and the first attribute wins

    @cached_property
    def tests(self) -> list[Intervals | Levels]:
        """ID3 knows only nominal attributes, so each numeric one is cut once, into bins of equal width."""
        tests: list[Intervals | Levels] = []
        for a, (levels, values) in enumerate(zip(self.sample.levels, self.sample.X.T, strict=True)):
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
            if levels:
                tests.append(Levels(a, tuple(range(levels))))
            elif low < high:
                cuts = np.linspace(low, high, self.bins + 1)[1:-1].tolist()
                tests.append(Intervals(a, tuple(in_decimals(cut, low, high) for cut in cuts)))
        return tests

    def steps(self) -> Iterator[Growth]:
        return grow(self.sample, self.decide)

    def decide(self, node: Node, cases: Cases, depth: int) -> Decision:
        if not node.weight:
            return Decision(None, "empty")
        if node.loss <= 1e-9:
            return Decision(None, "pure")
        tables = [(test, self.sample.counts(cases, test)) for test in self.tests]
        candidates = tuple(
            self.judge(test, counts, node.weight) for test, counts in tables if counts.any(axis=1).sum() > 1
        )
        if not candidates:
            return Decision(None, "exhausted")
        highest = max(candidate.score for candidate in candidates)
        best = next(candidate for candidate in candidates if candidate.score >= highest - self.tie)
        return Decision(best.test, "", candidates) if best.gain > 1e-6 else Decision(None, "useless", candidates)

    def judge(self, test: Intervals | Levels, counts: Floats, rows: float) -> Candidate:
        """`counts` has a row for each branch and a column for each class."""
        gain = max(information_gain(counts), 0) * (float(counts.sum()) / rows)
        # López de Mántaras's distance between the attribute's partition and the classes' is 1 minus this.
        return Candidate(test, gain / entropy(counts.ravel()) if self.mantaras else gain, gain)


@key(edges=[([[3.0, 0], [0, 0], [1, 2]],)])
def information_gain(counts: Floats) -> float:
    """The entropy of all the rows, less each branch's entropy times its share of the rows.

    counts is branches × classes, and a branch may be empty. Returns a number.
    """
    known, gain = float(counts.sum()), entropy(counts.sum(axis=0))
    for branch in counts:
        gain -= float(branch.sum()) / known * entropy(branch)
    return gain


@key(edges=[([0.0, 0.0],)])
def entropy(counts: Floats) -> float:
    """−Σ p log₂ p, where p is each class's share, and 0 log 0 counts as 0.

    counts has the number of rows in each class. Returns a number, which is 0 if there are no rows.
    """
    n = float(counts.sum())
    # Rearranged as log₂ n − Σ c log₂ c / n, to work on counts.
    return -sum(c * (log(c) / log(2)) for c in counts.tolist() if c > 0) / n + log(n) / log(2) if n else 0.0


KEYS = (entropy, information_gain)
