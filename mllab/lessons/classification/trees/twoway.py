"""What CART, the oblique tree and the regression tree say alike."""

from collections.abc import Iterator

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.cart.algorithm import Cart, statistics
from mllab.lessons.classification.trees import strip
from mllab.lessons.classification.trees.arithmetic import Split
from mllab.lessons.classification.trees.growing import Growing, ranked, tracked
from mllab.maths.trees.growth import Candidate, Growth
from mllab.maths.trees.nodes import Cases
from mllab.maths.trees.tests import Backed
from mllab.scene.frame import HIGHEST, Plot, Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, percent, tr


class TwoWay(Growing):
    two_way = True
    cart: Cart

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.curved = len(self.sample.levels) <= 2 and not any(self.sample.levels)

    def run(self, rng: Rng) -> Iterator[Growth]:
        return tracked(self.cart.steps())

    def threshold_chart(self, state: Growth) -> Plot:
        sample, rows = self.sample, state.cases.rows
        values, gains = self.cart.threshold_gains(sample.X[rows], statistics(sample.y[rows], sample.classes))
        curves = np.stack([(values[:-1] + values[1:]) / 2, gains], axis=2).swapaxes(0, 1)
        allowed = {a: curve[curve[:, 1] >= 0] for a, curve in enumerate(curves) if (curve[:, 1] >= 0).any()}
        return strip.thresholds(self.words, ranked(state)[0].test, allowed, self.score_name)

    def impurity_after(self, cases: Cases, candidate: Candidate) -> float:
        """Of the classes in its branches, weighted by size."""
        counts = self.sample.counts(cases, candidate.test)
        return float(self.cart.impurity(counts) @ counts.sum(axis=1) / counts.sum())

    def tell_search(self, step: Step[Growth], split: Split, tie: Tie | None, heading: Words) -> Telling:
        candidates, words = ranked(step.state), self.words
        why = tr(
            "Of all the two-way tests, {test} lowers the impurity most, by {gain}.",
            test=words.condition(candidates[0].test, 0),
            gain=split.shown(candidates[0].gain),
        )
        rows, mixed = [], bool(self.sample.classes)
        for c in candidates:
            after = [self.impurity_after(step.state.cases, c)] if mixed else []
            rows.append(Row([words.condition(c.test, 0), *after, split.shown(c.gain)], chosen=c is split.candidate))
        header: list[Words] = [tr("Test"), *[split.mixture.letter + "′"] * mixed, tr("Gain")]
        table = Table(tr("Each attribute's best"), header, rows, HIGHEST)
        work = self.search_work(step.state, split, tie)
        return Telling(
            heading, join(self.holds(step.state.node), why), [split.mixture.symbols, split.symbols], work, table
        )

    def split_caption(self, state: Growth, split: Split) -> Words:
        (old, new), (left, right) = apart(split.before, split.after), map(int, split.sizes)
        return join(
            tr("The test sends {left} left and {right} right.", left=left, right=right),
            tr("Weighted by size, the impurity goes from {old} to {new}.", old=old, new=new),
            self._missing(state, int(split.missing)),
        )

    def _missing(self, state: Growth, missing: int) -> Words | None:
        if not missing or not isinstance(test := state.decision.test, Backed):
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
