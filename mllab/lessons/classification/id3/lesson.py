from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.id3.about import Code, Settings
from mllab.lessons.classification.id3.algorithm import Id3
from mllab.lessons.classification.trees.arithmetic import Split, entropy_of
from mllab.lessons.classification.trees.growing import growth_phases, ranked, root_scores, tracked
from mllab.lessons.classification.trees.multiway import Multiway
from mllab.maths.impurity import entropy
from mllab.maths.trees.growth import Candidate, Growth
from mllab.scene.formula import Work, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr


class Id3Lesson(Multiway):
    settings: Settings
    phases = growth_phases(Code.START, Code.LEAF, Code.CHOOSE, Code.SPLIT, Code.ANSWER)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.mantaras = self.settings.measure == "mantaras"
        self.id3 = Id3(self.sample, self.settings.bins, self.mantaras)
        self.score_name = tr("1 − distance") if self.mantaras else tr("Gain")
        if len(self.sample.numeric):
            job.notes.append(tr("Numeric columns are cut into {count} equal bins.", count=self.settings.bins))

    def run(self, rng: Rng) -> Iterator[Growth]:
        return tracked(self.id3.steps())

    def result(self, state: Growth) -> dict[str, Any]:
        scores = root_scores(self.job, self.sample, self.id3.decide, lambda candidate: candidate.score)
        return {**super().result(state), "candidates": scores}

    def tell_search(self, step: Step[Growth], split: Split, tie: Tie | None, heading: Words) -> Telling:
        state, candidates = step.state, ranked(step.state)
        best, name = candidates[0], self.words.subject(candidates[0].test)
        why = tr("Knowing {name} tells most about the class: {gain} bits.", name=name, gain=best.gain)
        symbols, work = [split.mixture.symbols, split.symbols], self.search_work(step.state, split, tie)
        if self.mantaras:
            why = tr(
                "The partition by {name} is closest to the partition by class, at {d}.",
                name=name,
                d=round(1 - best.score, 12),
            )
            cells = self.sample.counts(state.cases, split.test).ravel()
            joint = Work("H(A,C)", entropy_of([term(c) / cells.sum() for c in cells if c]), entropy(cells))
            distance = Work(
                "d", 1 - term(split.shown(split.candidate.gain)) / joint.equals, 1 - split.candidate.score, tie=tie
            )
            symbols, work = [split.symbols, r"d=1-\Delta/H(A,C)"], [*split.work(), joint, distance]
        header, rows = [tr("Attribute"), tr("H after"), tr("Gain"), *[tr("Distance")] * self.mantaras], []
        for c in candidates:
            counts = self.sample.counts(state.cases, c.test)
            after = float(np.average(entropy(counts), weights=counts.sum(axis=1)))
            numbers = [after, split.shown(c.gain), *[round(1 - c.score, 12)] * self.mantaras]
            rows.append(Row([self.words.subject(c.test), *numbers], chosen=c is split.candidate))
        return Telling(heading, join(self.holds(state.node), why), symbols, work, Table(tr("Candidates"), header, rows))

    def choosing(self, state: Growth, candidates: list[Candidate]) -> Words:
        if not self.mantaras:
            return super().choosing(state, candidates)
        return tr("The highest ratio of gain to the entropy of all the test's counts together wins.")


LESSON = Id3Lesson
