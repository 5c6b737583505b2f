from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.classification.c45.algorithm import C45, gain, split_information
from mllab.lessons.classification.trees.cutting import abridged
from mllab.lessons.classification.trees.growing import Telling
from mllab.lessons.classification.trees.multiway import Multiway
from mllab.lessons.classification.trees.wording import count
from mllab.maths.trees.growth import Candidate, Growth
from mllab.maths.trees.nodes import Cases
from mllab.maths.trees.pruning import Cut
from mllab.maths.trees.tests import Intervals, Test
from mllab.scene.frame import Explanation, Plot, Row, Table
from mllab.text import Words, join, number, tex, tr

PRUNE = 6
OUTCOMES = {
    "prune": tr("The leaf is as good, to within 0.1, so it replaces the subtree."),
    "raise": tr(
        "Its largest branch, given all these rows, would make {other}, so that branch is raised into its place."
    ),
    "keep": tr("The subtree is better, and stays."),
}


class C45Lesson(Multiway):
    last_line = 7

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        self.c45 = C45(self.sample, v["min_leaf"], v["measure"] == "ratio", v["confidence"], v["raising"])
        self.decide = self.c45.decide
        self.score_name = tr("Gain ratio") if self.c45.by_ratio else tr("Gain")
        self.curve_name = tr("Gain")

    def afterwards(self, state: Growth) -> Iterator[Any]:
        tree = self.c45.collapse(state.tree)
        if tree.size < state.tree.size:
            yield state._replace(phase="collapse", tree=tree, path=())
        if self.values["prune"]:
            tree = yield from abridged(self.c45.prune(tree, (), Cases.all(len(self.job.X))))
        yield state._replace(phase="done", tree=tree, path=())

    def threshold_curves(self, state: Growth) -> dict[int, Floats]:
        if not self.job.planar:
            return {}
        cuts = {
            c.test.attribute: self.c45.cuts(c.test.attribute, state.cases)
            for c in state.decision.candidates
            if isinstance(c.test, Intervals)
        }
        rows = float(state.cases.weights.sum())
        return {a: np.column_stack([lows, gain(splits, rows)]) for a, (lows, _, splits) in cuts.items()}

    def _information(self, state: Growth, test: Test) -> float:
        return split_information(self.sample.counts(state.cases, test), float(state.cases.weights.sum()))

    def tell_search(self, state: Growth, ranked: Sequence[Candidate]) -> Telling:
        node, best, name = state.tree.at(state.path), ranked[0], self.words.question(ranked[0].test)
        why = tr("Of the tests with at least average gain (✓), {name} has the best ratio of gain to split information.")
        if not self.c45.by_ratio:
            why = tr("{name} has the highest gain.")
        rows = []
        for c in ranked:
            information = self._information(state, c.test)
            cells: list[Words | float] = [
                self.words.question(c.test),
                number(c.gain) + (" ✓" if c.eligible else ""),
                information,
                c.gain / information,
            ]
            rows.append(Row(cells, chosen=c is best))
        table = Table(tr("Candidates"), [tr("Test"), tr("Gain"), "S", tr("Ratio")], rows)
        information = self._information(state, best.test)
        symbols = r"R=\frac{\Delta}{S},\quad S=-\sum_b\frac{n_b}{n}\log_2\frac{n_b}{n}"
        filled = rf"R=\frac{{{tex(best.gain)}}}{{{tex(information)}}}={tex(best.gain / information)}"
        return Telling(join(self.holds(node), why.with_values(name=name)), [symbols], [filled], table)

    def choosing(self, state: Growth, candidates: Sequence[Candidate]) -> Words:
        rows, words = float(state.cases.weights.sum()), self.words
        cuts = [c.test for c in candidates if isinstance(c.test, Intervals)]
        costs = [np.log2(len(self.c45.cuts(test.attribute, state.cases)[0])) / rows for test in cuts]
        cost = tr(
            "A threshold's cost comes off its gain: {list}.", list=pairs([words.question(t) for t in cuts], costs)
        )
        rule = tr(
            "Of the tests that gain at least the average, {mean}, the highest ratio of gain to the entropy of the "
            "branch sizes wins.",
            mean=self.c45.average_gain(state.decision.candidates),
        )
        gaps = tr("Rows that lack the value count as one more branch there.") if self.sample.gaps else None
        return join(
            cost if cuts else None, join(rule, gaps) if self.c45.by_ratio else super().choosing(state, candidates)
        )

    def tell_split(self, state: Growth, test: Test) -> Telling:
        told = super().tell_split(state, test)
        if not isinstance(test, Intervals):
            return told
        tried, rows = len(self.c45.cuts(test.attribute, state.cases)[0]), float(state.cases.weights.sum())
        cost = tr(
            "Choosing among {count} thresholds took log₂({count})/{rows} = {cost} off its gain.",
            count=tried,
            rows=count(rows),
            cost=np.log2(tried) / rows,
        )
        return told._replace(caption=join(told.caption, cost))

    def draw(self, step: Step[Any]) -> dict[str, Plot]:
        plots = super().draw(step)
        if step.state.phase in ("prune", "raise"):
            plots["tree"] = self.picture_of(step).diagram.plot(flagged=[step.state.path])
        return plots

    def explain(self, step: Step[Any]) -> Explanation:
        if isinstance(step.state, Cut):
            return self._tell_cut(step.state)
        if step.state.phase != "collapse":
            return super().explain(step)
        caption = tr(
            "Splits that do not lower the training errors are undone. The leaves go from {old} to {new}.",
            old=step.before.tree.leaves,
            new=step.state.tree.leaves,
        )
        return Explanation(tr("Collapse useless splits"), caption, PRUNE, *self.score_lines(step))

    def _tell_cut(self, cut: Cut) -> Explanation:
        node = cut.tree.at(cut.path)
        estimates = tr(
            "On new rows, a leaf here is expected to make {leaf} errors, and the subtree {tree}.",
            leaf=cut.as_leaf,
            tree=cut.as_is,
        )
        options = {
            "prune": (tr("a leaf"), cut.as_leaf),
            "keep": (tr("the subtree"), cut.as_is),
            "raise": (tr("its largest branch"), cut.other),
        }
        rows = [Row(cells, chosen=phase == cut.phase) for phase, cells in options.items() if cells[1] < np.inf]
        table = Table(tr("Options"), ["", tr("Expected errors")], rows)
        n, e = count(node.weight), count(node.loss)
        filled = rf"\text{{{n}}}\,U({tex(self.c45.confidence)};\text{{{e}}},\text{{{n}}})={tex(cut.as_leaf)}"
        caption = join(estimates, OUTCOMES[cut.phase].with_values(other=cut.other))
        heading = tr("Prune {place}?", place=self.words.place(cut.tree, cut.path))
        return Explanation(heading, caption, PRUNE, [r"\hat e=n\,U(CF;e,n)"], [filled], table)


LESSON = C45Lesson
