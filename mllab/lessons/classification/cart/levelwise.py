"""CART's search for thresholds, in all the nodes of a level at once. Most nodes are too small to keep numpy busy."""

from collections.abc import Iterator, Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.classification.cart.algorithm import BLOCK, Cart, between, statistics
from mllab.maths.trees.growth import Candidate, Decision, Growth, Level, grow_by_levels
from mllab.maths.trees.tests import Intervals


class Levelwise:
    """It grows the same tree as `Cart.steps`. That needs classes, whose running sums are whole and so exact."""

    def __init__(self, cart: Cart) -> None:
        self.cart, self.sample = cart, cart.sample
        X = self.sample.X[:, self.sample.numeric].T
        order = X.argsort(axis=1)  # missing values come last
        # Each column is sorted once, and they are laid end to end. A place in that list has a value and statistics.
        self.values = np.take_along_axis(X, order, axis=1).ravel()
        self.stats = statistics(self.sample.y[order.ravel()], self.sample.classes).T.copy()
        self.places = np.empty(X.shape, int)  # columns × rows
        np.put_along_axis(self.places, order, np.arange(X.size).reshape(X.shape), axis=1)

    def decide(self, level: Level, depth: int) -> Iterator[Decision]:
        cart = self.cart
        reasons = [cart.reason_to_stop(node, cases.rows, depth) for node, cases in level]
        found = self.thresholds([cases.rows for (_, cases), reason in zip(level, reasons, strict=True) if not reason])
        for (node, cases), reason in zip(level, reasons, strict=True):
            yield Decision(None, reason) if reason else cart.choose(node, cases, self.with_subsets(cases.rows, found))

    def with_subsets(self, rows: Ints, found: Iterator[list[Candidate]]) -> tuple[Candidate, ...]:
        """The next node's best split on each attribute, in their order."""
        if len(self.sample.numeric) == len(self.sample.levels):
            return tuple(next(found))
        stats = statistics(self.sample.y[rows], self.sample.classes)
        nominal = self.cart.search(rows, stats, np.flatnonzero(self.sample.levels).tolist())
        return tuple(sorted([*next(found), *nominal], key=lambda each: getattr(each.test, "attribute", 0)))

    def thresholds(self, nodes: Sequence[Ints]) -> Iterator[list[Candidate]]:
        """From the rows of each node, its best cut of each numeric attribute."""
        sizes = np.array([len(rows) for rows in nodes])
        values, gains = self.threshold_gains(np.concatenate(nodes), sizes)
        starts, places = sizes.cumsum() - sizes, np.arange(len(gains))[:, None]
        best = np.maximum.reduceat(gains, starts)
        first = np.minimum.reduceat(np.where(gains == best.repeat(sizes, axis=0), places, len(gains)), starts)
        lows, highs = (np.take_along_axis(values, first + step, axis=0).tolist() for step in (0, 1))
        attributes = self.sample.numeric.tolist()
        for node in zip(best.tolist(), lows, highs, strict=True):
            yield [
                Candidate(Intervals(attribute, (between(low, high),)), gain, gain)
                for attribute, gain, low, high in zip(attributes, *node, strict=True)
                if gain >= 0
            ]

    def threshold_gains(self, rows: Ints, sizes: Ints) -> tuple[Floats, Floats]:
        """As `Cart.threshold_gains`, with the nodes one below another."""
        ends, columns = sizes.cumsum() - 1, len(self.places)
        apart = (np.arange(len(sizes)) * len(self.values)).repeat(sizes)  # so that one sort orders each node's own rows
        places = (np.sort(self.places.take(rows, axis=1) + apart) - apart).T.copy()
        values, stats = self.values.take(places), self.stats.take(places, axis=1)
        if self.sample.gaps:
            stats[:, np.isnan(values)] = 0
        known = np.add.reduceat(stats, ends + 1 - sizes, axis=1)
        stats[:, ends[:-1] + 1] -= known[:, :-1]  # so that the running sums start afresh in each node
        left = stats.cumsum(axis=1)
        right = known.repeat(sizes, axis=1) - left
        before = known[0] * self.cart.impurity(by_cut(known)[..., 1:]).reshape(-1, columns)
        left, right = by_cut(left), by_cut(right)
        before, counts = (each.repeat(sizes, axis=0) for each in (before, np.outer(sizes, [1.0] * columns)))
        gains = self.cart.fall(before.reshape(left.shape[:-1]), left, right, counts.reshape(left.shape[:-1]))
        gains = gains.reshape(values.shape)
        gains[:-1][~(values[:-1] < values[1:])] = gains[ends] = -1
        return values, gains


def by_cut(sums: Floats) -> Floats:
    """From statistics × rows × columns to what an impurity takes.

    One long list of cuts is quickest. But three classes or more would then be added in another order than `Cart`'s,
    and rounding could break a tie the other way.
    """
    return sums.reshape(3, -1).T if len(sums) == 3 else np.ascontiguousarray(np.moveaxis(sums, 0, -1))


def steps(cart: Cart) -> Iterator[Growth]:
    sample = cart.sample
    if sample.classes and 0 < len(sample.X) * len(sample.numeric) * (sample.classes + 1) <= BLOCK:
        return grow_by_levels(sample, Levelwise(cart).decide)
    return cart.steps()
