from collections.abc import Sequence

from mllab.lessonkit.job import Job
from mllab.lessons.classification.id3.algorithm import Id3
from mllab.lessons.classification.trees.growing import Telling
from mllab.lessons.classification.trees.multiway import Multiway
from mllab.maths.impurity import entropy
from mllab.maths.trees.growth import Candidate, Growth
from mllab.scene.frame import Row, Table
from mllab.text import Words, join, tr


class Id3Lesson(Multiway):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.mantaras = self.values["measure"] == "mantaras"
        self.score_name = tr("1 − distance") if self.mantaras else tr("Gain")
        self.decide = Id3(self.sample, self.values["bins"], self.mantaras).decide
        if len(self.sample.numeric):
            job.notes.append(tr("Numeric columns are cut into {count} equal bins.", count=self.values["bins"]))

    def tell_search(self, state: Growth, ranked: Sequence[Candidate]) -> Telling:
        node, best = state.tree.at(state.path), ranked[0]
        name, (symbols, filled) = self.words.subject(best.test), self.impurity_lines(node)
        why = tr("Knowing {name} tells most about the class: {gain} bits.", name=name, gain=best.gain)
        if self.mantaras:
            why = tr(
                "The partition by {name} is closest to the partition by class, at {d}.", name=name, d=1 - best.score
            )
            symbols.append(r"d=1-\Delta/H(A,C)")
        header, rows = [tr("Attribute"), tr("H after"), tr("Gain"), *[tr("Distance")] * self.mantaras], []
        for c in ranked:
            numbers = [self.after(state, c), c.gain, *[1 - c.score] * self.mantaras]
            rows.append(Row([self.words.subject(c.test), *numbers], chosen=c is best))
        return Telling(join(self.holds(node), why), symbols, filled, Table(tr("Candidates"), header, rows))

    def choosing(self, state: Growth, candidates: Sequence[Candidate]) -> Words:
        if not self.mantaras:
            return super().choosing(state, candidates)
        return tr("The highest ratio of gain to the entropy of all the test's counts together wins.")

    def after(self, state: Growth, candidate: Candidate) -> float:
        counts = self.sample.counts(state.cases, candidate.test)
        return float(counts.sum(axis=1) @ entropy(counts) / counts.sum())


LESSON = Id3Lesson
