from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.asking import pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.c45.about import Code, Settings
from mllab.lessons.classification.c45.algorithm import C45, gain, split_information
from mllab.lessons.classification.trees import strip
from mllab.lessons.classification.trees.arithmetic import Split, entropy_of, estimate
from mllab.lessons.classification.trees.cutting import Abridged
from mllab.lessons.classification.trees.growing import growth_phases, ranked, root_scores, tracked
from mllab.lessons.classification.trees.multiway import Multiway
from mllab.lessons.classification.trees.wording import count
from mllab.maths.trees.growth import Candidate, Growth, Phase
from mllab.maths.trees.tests import Intervals
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import LOWEST, Plot, Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, tr

PHASES: Phases = {
    **growth_phases(Code.START, Code.LEAF, Code.CHOOSE, Code.SPLIT, Code.ANSWER),
    Phase.COLLAPSE: (tr("Collapse useless splits"), Code.PRUNE),
    Phase.PRUNE: (tr("Prune"), Code.PRUNE),
    Phase.RAISE: (tr("Raise a branch"), Code.PRUNE),
    Phase.KEEP: (tr("Keep a subtree"), Code.PRUNE),
}
OPTIONS = {Phase.PRUNE: tr("a leaf"), Phase.KEEP: tr("the subtree"), Phase.RAISE: tr("its largest branch")}
OUTCOMES = {
    Phase.PRUNE: tr("The leaf is as good, to within 0.1, so it replaces the subtree."),
    Phase.RAISE: tr(
        "Its largest branch, given all these rows, would make {other}, so that branch is raised into its place."
    ),
    Phase.KEEP: tr("The subtree is better, and stays."),
}


class C45Lesson(Multiway):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.curved = self.settings, job.faithful
        self.c45 = C45(
            self.sample, s.min_leaf, s.measure == "ratio", s.confidence, s.raising, s.convention == "textbook"
        )
        if self.c45.textbook and len(self.sample.numeric):
            job.notes.append(tr("As in textbooks, a threshold is a midpoint, and nothing is taken off its gain."))
        self.score_name = tr("Gain ratio") if self.c45.by_ratio else tr("Gain")
        self.judgements = Abridged[Growth](Phase.KEEP, Phase.PRUNE, Phase.RAISE)

    def run(self, rng: Rng) -> Iterator[Growth | None]:
        return self.judgements.counted(tracked(self.c45.steps(self.settings.prune)))

    def result(self, state: Growth) -> dict[str, Any]:
        scores = root_scores(self.job, self.sample, self.c45.decide, lambda candidate: candidate.score)
        return {**super().result(state), "candidates": scores}

    def pace(self) -> Pace:
        return {**super().pace(), **dict.fromkeys(OPTIONS, Keep())}

    def notable(self, state: Growth) -> bool:
        return state in self.judgements if state.phase in OPTIONS else super().notable(state)

    def threshold_chart(self, state: Growth) -> Plot:
        curves = {}
        for test in (c.test for c in state.decision.candidates if isinstance(c.test, Intervals)):
            lows, highs, splits = self.c45.cuts(test.attribute, state.cases)
            cuts = (lows + highs) / 2 if self.c45.textbook else lows
            curves[test.attribute] = np.column_stack([cuts, gain(splits, float(state.cases.weights.sum()))])
        return strip.thresholds(self.words, ranked(state)[0].test, curves, "H − H′")

    def tell_search(self, step: Step[Growth], split: Split, tie: Tie | None, heading: Words) -> Telling:
        state, candidates, worked = step.state, ranked(step.state), split.candidate
        why = tr("Of the tests with at least average gain (✓), {name} has the best ratio of gain to split information.")
        why = why if self.c45.by_ratio else tr("{name} has the highest gain.")
        information = {c: split_information(self.sample.counts(state.cases, c.test), split.rows) for c in candidates}
        rows = []
        for c, S in information.items():
            earned = split.shown(c.gain)
            rows.append(
                Row(
                    [self.words.question(c.test), number(earned) + " ✓" * c.eligible, S, earned / S], chosen=c is worked
                )
            )
        table = Table(tr("Candidates"), [tr("Test"), tr("Gain"), "S", tr("Ratio")], rows)
        symbols, work = [split.mixture.symbols, split.symbols], self.search_work(step.state, split, tie)
        if self.c45.by_ratio:
            sizes = split.size_terms() + [term(split.missing)] * bool(split.missing)
            symbols = [rf"{split.gain_symbols},\ \ R=\Delta/S", r"S=-\Sigma_b\,q_b\log_2q_b,\ \ q_b=n_b/N"]
            work = [
                split.work()[1],
                Work("S", entropy_of([size / split.rows for size in sizes]), information[worked]),
                Work("R", term(split.shown(worked.gain)) / information[worked], split.shown(worked.score), tie=tie),
            ]
        caption = join(
            self.holds(state.node), why.with_values(name=self.words.question(candidates[0].test)), _cost(split)
        )
        return Telling(heading, caption, symbols, work, table)

    def split_caption(self, state: Growth, split: Split) -> Words:
        return join(super().split_caption(state, split), _cost(split))

    def choosing(self, state: Growth, candidates: list[Candidate]) -> Words:
        costs = {
            self.words.question(c.test): np.log2(c.thresholds) / state.node.weight for c in candidates if c.thresholds
        }
        cost = tr("A threshold's cost comes off its gain: {list}.", list=pairs(list(costs), list(costs.values())))
        rule = tr(
            "Of the tests that gain at least the average, {mean}, the highest ratio of gain to the entropy of the "
            "branch sizes wins.",
            mean=self.c45.average_gain(state.decision.candidates),
        )
        gaps = tr("Rows that lack the value count as one more branch there.") if self.sample.gaps else None
        return join(
            cost if costs else None, join(rule, gaps) if self.c45.by_ratio else super().choosing(state, candidates)
        )

    def tell_pruning(self, step: Step[Growth]) -> Telling:
        state, node, diagram = step.state, step.state.node, self.picture_of(step).diagram
        if state.phase is Phase.COLLAPSE:
            caption = tr(
                "Splits that do not lower the training errors are undone. The leaves go from {old} to {new}.",
                old=step.before.tree.leaves,
                new=state.tree.leaves,
            )
            return self.tell_tree(step, tr("Collapse useless splits"), caption)
        as_leaf, as_is, as_branch = state.estimates
        expected = tr(
            "A leaf here gets {wrong} of {rows} rows wrong. On new rows it is expected to make {leaf} errors, and the "
            "subtree {tree}.",
            wrong=count(node.loss),
            rows=count(node.weight),
            leaf=as_leaf,
            tree=as_is,
        )
        options = zip(OPTIONS.items(), state.estimates, strict=True)
        rows = [
            Row([name, errors], chosen=phase is state.phase) for (phase, name), errors in options if errors < np.inf
        ]
        symbols, work = estimate(node.weight, node.loss, self.c45.confidence, as_leaf, diagram.tie(state.path))
        below = (
            term(self.c45.estimate(child), tie=diagram.tie((*state.path, b))) for b, child in enumerate(node.children)
        )
        return Telling(
            tr("Prune {place}?", place=self.words.place(state.tree, state.path)),
            join(expected, OUTCOMES[state.phase].with_values(other=as_branch)),
            symbols,
            [*work, Work(r"\hat e(T)", total(below), as_is)],
            Table(tr("Options"), ["", tr("Expected errors")], rows, LOWEST),
        )


def _cost(split: Split) -> Words | None:
    tried = split.candidate.thresholds
    return tr("Choosing among T = {count} thresholds takes log₂T/N off the gain.", count=tried) if tried > 1 else None


LESSON = C45Lesson
