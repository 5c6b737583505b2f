"""CART: at each node, the two-way split that lowers the impurity most."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.impurity import classification_error, entropy, gini
from mllab.maths.keys import key
from mllab.maths.thresholds import at_least, in_decimals
from mllab.maths.trees.growth import Candidate, Decision, Growth, Sample, grow
from mllab.maths.trees.nodes import Cases, Node
from mllab.maths.trees.replication import m_of_n_tests
from mllab.maths.trees.tests import AtLeast, Backed, Intervals, Levels, Surrogate

Impurity = Callable[[Floats], Floats]  # of sums of `statistics`
EXHAUSTIVE = 12  # up to this many values, every subset is tried
BLOCK = 2_000_000  # the most sums held at once


@dataclass(frozen=True, eq=False)
class Cart:
    sample: Sample
    impurity: Impurity
    max_depth: int = 0  # 0: no limit
    min_leaf: int = 1
    min_gain: float = 0.0
    m_of_n: bool = False

    def steps(self) -> Iterator[Growth]:
        return grow(self.sample, self.decide)

    def decide(self, node: Node, cases: Cases, depth: int, among: Sequence[int] | None = None) -> Decision:
        if reason := self.reason_to_stop(node, cases.rows, depth):
            return Decision(None, reason)
        stats = statistics(self.sample.y[cases.rows], self.sample.classes)
        return self.choose(node, cases, self.search(cases.rows, stats, among))

    def reason_to_stop(self, node: Node, rows: Ints, depth: int) -> str:
        if node.loss <= 0 or (not self.sample.classes and np.ptp(self.sample.y[rows]) == 0):
            return "pure"
        if depth >= self.max_depth > 0:
            return "depth"
        return "small" if len(rows) < 2 * self.min_leaf else ""

    def choose(self, node: Node, cases: Cases, candidates: tuple[Candidate, ...]) -> Decision:
        if not candidates:
            return Decision(None, "exhausted")
        if self.m_of_n:
            counted = m_of_n_tests(self.sample, node, cases, candidates, self.impurity, self.min_leaf)
            candidates += tuple(nlargest(1, counted, key=lambda candidate: candidate.score))
        # Even a gain of 0 is taken, unless the user asks for more: the next split may pay for it, as in XOR.
        best = max(candidates, key=lambda candidate: candidate.score)
        if self.min_gain and not at_least(best.score, self.min_gain):
            return Decision(None, "useless", candidates)
        needs_backing = self.sample.gaps and not isinstance(best.test, AtLeast)
        return Decision(self.backed(best, cases.rows) if needs_backing else best.test, "", candidates)

    def search(self, rows: Ints, stats: Floats, among: Sequence[int] | None = None) -> tuple[Candidate, ...]:
        """The best split on each attribute."""
        X, levels = self.sample.X[rows], self.sample.levels
        attributes = range(len(levels)) if among is None else among
        numeric, found = [a for a in attributes if not levels[a]], {}
        together = max(1, BLOCK // stats.size)
        for start in range(0, len(numeric), together):
            some = numeric[start : start + together]
            values, gains = self.threshold_gains(X[:, some], stats)
            for column, i in enumerate(gains.argmax(axis=0).tolist()):
                if (gain := gains.item(i, column)) >= 0:
                    threshold = between(values.item(i, column), values.item(i + 1, column))
                    found[some[column]] = Candidate(Intervals(some[column], (threshold,)), gain, gain)
        for a in attributes:
            if levels[a] and (candidate := self.best_subset(a, X[:, a], stats)):
                found[a] = candidate
        return tuple([found[a] for a in attributes if a in found])

    def threshold_gains(self, X: Floats, stats: Floats) -> tuple[Floats, Floats]:
        """Each column in order, and the gain of a cut after each row; -1 where there can be none.

        Running sums give both sides of every cut in one pass.
        """
        order = X.argsort(axis=0)  # missing values come last
        values, stats = X[order, np.arange(X.shape[1])], stats[order]
        if self.sample.gaps:
            stats[np.isnan(values)] = 0
        left = stats.cumsum(axis=0)
        gains = self.gains(left[:-1], left[-1], len(X))
        return values, np.where(values[:-1] < values[1:], gains, -1)

    def gains(self, left: Floats, known: Floats, rows: int) -> Floats:
        """The fall in impurity. An attribute earns nothing on the rows that lack it."""
        return self.fall(known[..., 0] * self.impurity(known[..., 1:]), left, known - left, rows)

    def fall(self, before: Floats, left: Floats, right: Floats, rows: int | Floats) -> Floats:
        n_left, n_right = left[..., 0], right[..., 0]
        after = weighted_impurity(n_left, self.impurity(left[..., 1:]), n_right, self.impurity(right[..., 1:]))
        return np.where(np.minimum(n_left, n_right) >= self.min_leaf, np.maximum(before - after, 0) / rows, -1)

    def best_subset(self, attribute: int, values: Floats, stats: Floats) -> Candidate | None:
        known = ~np.isnan(values)
        seen, codes = np.unique(values[known].astype(int), return_inverse=True)
        if len(seen) < 2:
            return None
        sums = np.column_stack([np.bincount(codes, column) for column in stats[known].T])
        subsets = all_subsets(len(seen)) if len(seen) <= EXHAUSTIVE else self.ordered_subsets(sums, len(values))
        gains = self.gains(subsets @ sums, sums.sum(axis=0), len(values))
        of_level = np.full(self.sample.levels[attribute], -1)
        of_level[seen] = 1 - subsets[gains.argmax()]
        gain = float(gains.max())
        return Candidate(Levels(attribute, tuple(of_level.tolist())), gain, gain) if gain >= 0 else None

    def ordered_subsets(self, sums: Floats, rows: int) -> Ints:
        """Sort the values by a class's share, and cut that order. With two classes this finds the best subset."""
        subsets = []
        for order in (sums[:, 1:] / sums[:, :1]).argsort(axis=0).T:
            left = sums[order].cumsum(axis=0)
            subsets.append(order.argsort() <= self.gains(left[:-1], left[-1], rows).argmax())
        return np.array(subsets, int)

    def backed(self, best: Candidate, rows: Ints) -> Backed:
        """Surrogates are the splits on other attributes that best mimic the chosen one."""
        assert isinstance(best.test, Intervals | Levels)
        branch = best.test.branch(self.sample.X, rows)
        rows, branch = rows[branch >= 0], branch[branch >= 0]
        others = [a for a in range(len(self.sample.levels)) if a != best.test.attribute]
        surrogates = []
        for mimic in Cart(self.sample, classification_error).search(rows, statistics(branch, 2), others):
            if mimic.gain > 1e-12 and isinstance(mimic.test, Intervals | Levels):  # it beats following the majority
                guess = mimic.test.branch(self.sample.X, rows)
                same, opposite = (guess == branch).mean(), (guess == 1 - branch).mean()
                surrogates.append(Surrogate(mimic.test, bool(opposite > same), float(max(same, opposite))))
        surrogates.sort(key=lambda surrogate: -surrogate.agreement)
        return Backed(best.test, tuple(surrogates[:5]), int(branch.mean() > 0.5))


@key(core=(0, 0, 0, 0))
def weighted_impurity(n_left: Floats, left: Floats, n_right: Floats, right: Floats) -> Floats:
    """What a split leaves, and CART makes least: each side's impurity times its number of rows, added up.

    left and right are the two impurities. All four are numbers. Returns a number.
    """
    return n_left * left + n_right * right


def statistics(y: Ints | Floats, classes: int) -> Floats:
    """For each row a 1, to count it, and then what its impurity needs: its class, or 1, y and y²."""
    stats = np.ones((len(y), 1 + (classes or 3)))
    if classes:
        stats[:, 1:] = y[:, None] == np.arange(classes)
    else:
        stats[:, 2] = y - y.mean()
        stats[:, 3] = stats[:, 2] ** 2
    return stats


def all_subsets(n: int) -> Ints:
    """One row for each way to part n values in two. The last value always goes right."""
    return (np.arange(1, 2 ** (n - 1))[:, None] >> np.arange(n)) & 1


def between(low: float, high: float) -> float:
    middle = in_decimals((low + high) / 2, low, high)
    return middle if middle < high else low


KEYS = (gini, entropy, weighted_impurity)
