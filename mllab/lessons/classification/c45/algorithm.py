"""C4.5, release 8: gain ratio, thresholds, fractional rows, and error-based pruning."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from mllab.arrays import Floats
from mllab.maths.impurity import entropy
from mllab.maths.keys import key
from mllab.maths.thresholds import in_decimals
from mllab.maths.trees.growth import Candidate, Decision, Growth, Phase, Sample, grow
from mllab.maths.trees.nodes import Cases, Node, Path, divide
from mllab.maths.trees.pruning import pessimistic_errors
from mllab.maths.trees.tests import Intervals, Levels

TINY = 1e-6  # sums of fractional rows that differ by less are equal


@dataclass(frozen=True, eq=False)
class C45:
    sample: Sample
    min_leaf: int = 2
    by_ratio: bool = True
    confidence: float = 0.25
    raising: bool = True
    textbook: bool = False  # as it is taught, without release 8's refinements

    def steps(self, prune: bool) -> Iterator[Growth]:
        for state in grow(self.sample, self.decide):
            if state.phase is not Phase.DONE:
                yield state
        tree = state.tree if self.textbook else self.collapse(state.tree)
        if tree.size < state.tree.size:
            yield state._replace(phase=Phase.COLLAPSE, tree=tree)
        if prune:
            tree = yield from self.prune(tree, (), state.cases)
        yield state._replace(tree=tree)

    def decide(self, node: Node, cases: Cases, depth: int) -> Decision:
        if node.loss < TINY:
            return Decision(None, "pure" if node.weight else "empty")
        if node.weight < 2 * self.min_leaf - TINY:
            return Decision(None, "small")
        tried = [(self.by_value if n else self.by_threshold)(a, cases) for a, n in enumerate(self.sample.levels)]
        found = [candidate for candidate in tried if candidate]
        if np.isnan(average := self.average_gain(found)):
            return Decision(None, "useless")
        # A test that barely splits has tiny split information, and so a flattering ratio. Hence this bar.
        candidates = tuple(c._replace(eligible=c.gain >= average - 1e-3) for c in found)
        best, highest = None, 0.0
        for candidate in candidates:
            if candidate.eligible and candidate.score > highest + TINY:
                best, highest = candidate.test, candidate.score
        return Decision(best, "" if best else "useless", candidates)

    def average_gain(self, candidates: Sequence[Candidate]) -> float:
        """An attribute with nearly as many values as there are rows would inflate it, and is left out."""
        modest = [self.textbook or n < 0.3 * len(self.sample.X) - TINY for n in self.sample.levels]
        gains = [c.gain for c in candidates if modest[cast(Intervals | Levels, c.test).attribute] or not any(modest)]
        return float(np.mean(gains)) if gains else np.nan

    def by_value(self, attribute: int, cases: Cases) -> Candidate | None:
        test = Levels(attribute, tuple(range(self.sample.levels[attribute])))
        counts, rows = self.sample.counts(cases, test), float(cases.weights.sum())
        if (counts.sum(axis=1) > self.min_leaf - TINY).sum() < 2:
            return None
        return self.candidate(test, float(gain(counts, rows)), counts, rows)

    def by_threshold(self, attribute: int, cases: Cases) -> Candidate | None:
        lows, highs, splits = self.cuts(attribute, cases)
        if not len(lows):
            return None
        rows = float(cases.weights.sum())
        gains = gain(splits, rows)
        i = int((gains > gains.max() - TINY).argmax())
        if self.textbook:
            midpoint = in_decimals(float(lows[i] + highs[i]) / 2, lows[i], highs[i])
            return self.candidate(Intervals(attribute, (midpoint,)), float(gains[i]), splits[i], rows)
        # Choosing among many thresholds costs bits, which are taken off the gain.
        earned = float(gains[i] - np.log2(len(gains)) / rows)
        if earned < TINY:
            return None
        # The threshold is the largest value in the whole table that is not beyond the midpoint.
        values, middle = self.sample.X[:, attribute], (lows[i] + highs[i]) / 2 + 0.1 * self.resolution[attribute]
        threshold = float(values.max(where=(values <= middle) & (values < highs[i]), initial=lows[i]))
        return self.candidate(Intervals(attribute, (threshold,)), earned, splits[i], rows)._replace(
            thresholds=len(gains)
        )

    def cuts(self, attribute: int, cases: Cases) -> tuple[Floats, Floats, Floats]:
        """For each allowed cut: the values on its two sides, and the class counts of its two branches."""
        values = self.sample.X[cases.rows, attribute]
        order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
        values, weights, classes = values[order], cases.weights[order], self.sample.classes
        left = ((self.sample.y[cases.rows[order], None] == np.arange(classes)) * weights[:, None]).cumsum(axis=0)
        splits = np.stack([left, left[-1:] - left], axis=1)[:-1]
        least = self.min_leaf if self.textbook else max(self.min_leaf, min(25, 0.1 * weights.sum() / classes))
        gap = 2 * np.spacing(np.abs(values[:-1])) if self.textbook else self.resolution[attribute]
        allowed = (values[:-1] + gap < values[1:]) & (splits.sum(axis=2).min(axis=1) > least - TINY)
        return values[:-1][allowed], values[1:][allowed], splits[allowed]

    @cached_property
    def resolution(self) -> Floats:
        """Values closer than this are one value: 1e-5, or less in a column of tiny numbers."""
        X = self.sample.X
        return np.fmin(1e-5, 1e-3 * (np.fmax.reduce(X) - np.fmin.reduce(X)))

    def candidate(self, test: Intervals | Levels, earned: float, counts: Floats, rows: float) -> Candidate:
        return Candidate(test, earned / split_information(counts, rows) if self.by_ratio else earned, earned)

    def collapse(self, node: Node) -> Node:
        """Undo the splits that do not lower the training errors."""
        if not node.children or node.subtree_loss >= node.loss - 1e-3:
            return node.as_leaf()
        return node.split(node.test, tuple(map(self.collapse, node.children)))

    def prune(self, tree: Node, path: Path, cases: Cases) -> Generator[Growth, None, Node]:
        """From the leaves up, a subtree gives way to a leaf or to its largest branch, if that should err no more."""
        node = tree.at(path)
        if node.test is None:
            return tree
        for i, part in enumerate(divide(self.sample.X, cases, node.test)):
            tree = yield from self.prune(tree, (*path, i), part)
        node = tree.at(path)
        heaviest = max(child.weight for child in node.children)
        largest = [child for child in node.children if child.weight > heaviest - TINY][-1]
        raised = self.refit(largest, cases, node) if self.raising else None
        as_leaf, as_is = self.estimate(node.as_leaf()), self.estimate(node)
        as_branch = self.estimate(raised) if raised else np.inf
        judged = Growth(Phase.KEEP, tree, path, Decision(None), cases, estimates=(as_leaf, as_is, as_branch))
        if as_leaf < min(as_is, as_branch) + 0.1 + TINY:
            yield judged._replace(phase=Phase.PRUNE)
            return tree.grafted(path, node.as_leaf())
        if raised and as_branch < as_is + 0.1 + TINY:
            yield judged._replace(phase=Phase.RAISE)
            return (yield from self.prune(tree.grafted(path, raised), path, cases))
        yield judged
        return tree

    def estimate(self, node: Node) -> float:
        if node.children:
            return sum(map(self.estimate, node.children))
        return pessimistic_errors(node.weight, node.loss, self.confidence)

    def refit(self, node: Node, cases: Cases, parent: Node) -> Node:
        """The same tests, with other rows sent through them."""
        fresh = self.sample.leaf(cases, parent)
        if node.test is None:
            return fresh
        parts = zip(node.children, divide(self.sample.X, cases, node.test), strict=True)
        return fresh.split(node.test, tuple(self.refit(child, part, fresh) for child, part in parts))


@key(core=(2,), edges=[([[3.0, 0], [1, 2]], 8.0)])
def gain(counts: Floats, rows: float) -> Floats:
    """The information gain of a test: (N · H(all) − Σ n · H(branch)) / rows, where H is entropy.

    counts is branches × classes; n is a branch's size, and N their sum. rows also counts those that lack the tested
    value, which gain nothing. Returns a number.
    """
    sizes = counts.sum(axis=-1)
    return (
        np.maximum(sizes.sum(axis=-1) * entropy(counts.sum(axis=-2)) - (sizes * entropy(counts)).sum(axis=-1), 0) / rows
    )


@key(edges=[([[3.0, 0], [1, 2]], 8.0)])
def split_information(counts: Floats, rows: float) -> float:
    """The entropy of the branches' sizes. counts is branches × classes. Returns a number.

    If rows is more than the sum of the counts, the rest lack the value, and count as one more branch.
    """
    sizes = counts.sum(axis=1)
    return float(entropy(np.append(sizes, max(rows - sizes.sum(), 0))))


KEYS = (entropy, gain, split_information)
