from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessons.classification.cart.algorithm import Cart, statistics
from mllab.lessons.classification.trees import arithmetic
from mllab.lessons.classification.trees.choices import CRITERION
from mllab.lessons.classification.trees.growing import Growing, Telling
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Candidate, Growth
from mllab.maths.trees.nodes import Node
from mllab.maths.trees.tests import Backed, Test
from mllab.scene.frame import Row, Table
from mllab.text import Words, apart, join, percent, tr


class CartLesson(Growing):
    score_name = tr("Gain")
    two_way = True

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.cart = self.make_cart()
        self.decide = self.cart.decide

    def make_cart(self) -> Cart:
        v = self.values
        self.criterion = v["criterion"]
        return Cart(self.sample, IMPURITIES[self.criterion], v["max_depth"], v["min_leaf"], v.get("min_gain", 0.0))

    def _statistics(self, state: Growth) -> Floats:
        return statistics(self.sample.y[state.cases.rows], self.sample.classes)

    def threshold_curves(self, state: Growth) -> dict[int, Floats]:
        if len(self.sample.levels) > 2 or any(self.sample.levels):
            return {}
        values, gains = self.cart.threshold_gains(self.sample.X[state.cases.rows], self._statistics(state))
        curves = np.stack([(values[:-1] + values[1:]) / 2, gains], axis=2).swapaxes(0, 1)
        return {a: curve[curve[:, 1] >= 0] for a, curve in enumerate(curves) if (curve[:, 1] >= 0).any()}

    def impurity_lines(self, node: Node) -> tuple[list[str], list[str]]:
        return arithmetic.impurity_lines(self.criterion, node.counts)

    def tell_search(self, state: Growth, ranked: Sequence[Candidate]) -> Telling:
        node, best = state.tree.at(state.path), ranked[0]
        caption = join(
            self.holds(node),
            tr(
                "Of all the two-way tests, {test} lowers the impurity most, by {gain}.",
                test=self.words.condition(best.test, 0),
                gain=best.gain,
            ),
        )
        rows = [Row([self.words.condition(c.test, 0), c.gain], chosen=c is best) for c in ranked]
        return Telling(
            caption, *self.impurity_lines(node), Table(tr("Each attribute's best"), [tr("Test"), tr("Gain")], rows)
        )

    def tell_split(self, state: Growth, test: Test) -> Telling:
        sums = arithmetic.branch_sums(self.sample, state, test, self._statistics(state))
        sizes, impurities = sums[:, 0], self.cart.impurity(sums[:, 1:])
        before, rows = float(self.cart.impurity(sums[:, 1:].sum(axis=0))), len(state.cases.rows)
        old, new = apart(before, float(sizes @ impurities / sizes.sum()))
        caption = join(
            tr("The test sends {left} left and {right} right.", left=int(sizes[0]), right=int(sizes[1])),
            tr("Weighted by size, the impurity goes from {old} to {new}.", old=old, new=new),
            self._tell_missing(test, rows - int(sizes.sum())),
        )
        lines = arithmetic.gain_lines(arithmetic.LETTERS[self.criterion], sizes, impurities, before, rows)
        return Telling(caption, *lines, self.branch_table(state, test, sums[:, 1:]))

    def branch_table(self, state: Growth, test: Test, sums: Floats) -> Table:
        return arithmetic.branch_table(self.words, test, sums, self.cart.impurity, CRITERION.options[self.criterion])

    def _tell_missing(self, test: Test, missing: int) -> Words | None:
        if not missing or not isinstance(test, Backed):
            return None
        if not test.surrogates:
            return tr("Rows that lack the value ({count}) follow the majority.", count=missing)
        first = test.surrogates[0]
        return tr(
            "Rows that lack the value ({count}) follow the surrogate {test}, which agrees on {share}.",
            count=missing,
            test=self.words.condition(first.test, int(first.flipped)),
            share=percent(first.agreement),
        )


LESSON = CartLesson
