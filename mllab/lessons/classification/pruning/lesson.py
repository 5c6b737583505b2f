from collections.abc import Iterator
from functools import lru_cache
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import LESSON_DATA, TOO_FEW_TO_TEST, Remedy, Unsuitable
from mllab.lessonkit.job import Job, Part
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.preparation import held_out
from mllab.lessonkit.supervised import ACCURACY, held_out_curve, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.id3.algorithm import Id3
from mllab.lessons.classification.pruning import algorithm
from mllab.lessons.classification.pruning.about import Code, Settings
from mllab.lessons.classification.pruning.algorithm import Cut, Phase, Pruning
from mllab.lessons.classification.pruning.story import Judgement
from mllab.lessons.classification.trees.cutting import Abridged
from mllab.lessons.classification.trees.growing import sample_of, tracked, tree_bulk, tree_facts, tree_shape
from mllab.lessons.classification.trees.multiway import check_branches
from mllab.lessons.classification.trees.picture import Picture
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees import growth
from mllab.maths.trees.nodes import Cases, Node, classify, outputs
from mllab.progress import followed, part
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.formula import Work, percentage
from mllab.scene.frame import PLANE, Plot, Pointer, Probe
from mllab.text import Words, join, percent, tr

BINS = 3
PHASES: Phases = {
    Phase.START: (tr("Start"), Code.GROW),
    Phase.PRUNE: (tr("Prune"), Code.CUT),
    Phase.KEEP: (tr("Keep a subtree"), Code.KEEP),
    Phase.DONE: (tr("The pruned tree"), Code.ANSWER),
}


class PruningLesson(Classifier[Cut]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.method, self.impurity = self.settings.method, IMPURITIES[self.settings.criterion]
        self.judgements = Abridged[Cut](Phase.KEEP, Phase.PRUNE)
        self.picture_of = lru_cache(1)(self._picture)
        self.sample = sample_of(job)
        self.decide: growth.Decide = Cart(self.sample, self.impurity).decide
        if self.settings.tree == "id3":
            check_branches(job)
            self.decide = Id3(self.sample, BINS, tie=1e-12).decide
            if len(self.sample.numeric):
                job.notes.append(tr("Numeric columns are cut into {count} equal bins.", count=BINS))

    def run(self, rng: Rng) -> Iterator[Cut | None]:
        job, self.given = self.job, bool(len(self.job.validation.rows))
        self.aside = aside = np.zeros(len(job.y), bool)
        if not self.given:
            share = self.settings.share * (self.method in ("reduced-error", "pre"))
            self.aside = aside = held_out(job.y, rng.random(len(job.y)), share, job.kept)
        self.judges = job.validation if self.given else Part(job.train.rows[aside], job.X[aside], job.y[aside])
        if self.method == "pre" and not len(self.judges.y):
            remedy = Remedy(tr("Use the pessimistic rule"), {"method": "pessimistic"})
            raise Unsuitable(TOO_FEW_TO_TEST, remedy, LESSON_DATA)
        rows = np.flatnonzero(~self.aside)
        growing = growth.grow(self.sample, self.decide, Cases(rows, np.ones(len(rows))))
        for state in part(0, 0.7, tracked(growing)):
            last = state
            yield None
        self.full = last.tree
        first = self.full.as_leaf() if self.method == "pre" else self.full
        cuts = followed(algorithm.steps(first, self._pruning(self.full)), self._cut_away)
        yield from self.judgements.counted(cuts)

    def _cut_away(self, state: Cut) -> float:
        share = state.tree.size / self.full.size
        return 0.7 + 0.3 * (share if self.method == "pre" else 1 - share)

    def _pruning(self, tree: Node) -> Pruning:
        if self.method == "reduced-error":
            return algorithm.reduced_error(tree, self.judges.X, self.judges.y)
        if self.method == "pre":
            return algorithm.pre_pruning(tree, self.judges.X, self.judges.y)
        if self.method == "cost-complexity":
            return algorithm.cost_complexity(tree, self.impurity, self.settings.alpha)
        if self.method == "early":
            return algorithm.early_stopping(tree, self.impurity, self.settings.min_gain)
        if self.method == "mdl":
            return algorithm.shortest_description(tree, len(self.job.names), self.settings.tree == "cart")
        return algorithm.pessimistic(tree)

    def pace(self) -> Pace:
        return {Phase.PRUNE: Keep(), Phase.KEEP: Keep()}

    def notable(self, state: Cut) -> bool:
        return state in self.judgements

    def shares(self, state: Cut, X: Floats) -> Floats:
        return outputs(state.tree, X)

    def bulk(self, state: Cut) -> Bulk:
        return tree_bulk([state.tree])

    def measure(self, state: Cut) -> Measures:
        tree, job = state.tree, self.job
        wrong = classify(tree, job.X) != job.y
        found = {**tree_shape(tree), "train_accuracy": 1 - wrong.mean(), "growing_error": wrong[~self.aside].mean()}
        if len(self.judges.y):
            found["pruning_error"] = (classify(tree, self.judges.X) != self.judges.y).mean()
            found["validation_accuracy"] = 1 - found["pruning_error"]
        if len(job.test.rows) and not np.array_equal(job.test.rows, job.validation.rows):
            found["test_error"] = (classify(tree, job.test.X) != job.test.y).mean()
            found["test_accuracy"] = 1 - found["test_error"]
        return found

    def result(self, state: Cut) -> dict[str, Any]:
        path = [cut.other for cut in self._pruning(self.full)] if self.method == "cost-complexity" else []
        return {**super().result(state), "tree": tree_facts(self.job, state.tree), "alphas": path}

    def _picture(self, step: Step[Cut]) -> Picture:
        cut = step.state
        return Picture(self.job, cut.tree, step.view, cut.path if cut.phase in (Phase.PRUNE, Phase.KEEP) else None)

    def draw(self, step: Step[Cut]) -> dict[str, Plot]:
        picture = self.picture_of(step)
        curves = [
            Curve(tr("growing set") if self.aside.any() else tr("training"), step.curve("leaves", "growing_error")),
            Curve(
                tr("validation") if self.given else tr("pruning set"),
                step.curve("leaves", "pruning_error"),
                2,
                dashed=True,
            ),
            held_out_curve(step, "leaves", "error"),
        ]
        errors = chart(curves, tr("leaves"), self.full.leaves, tr("Error rate"), SHARE)
        flagged = [step.state.path] if step.state.phase is Phase.PRUNE else []
        return {PLANE: picture.plane(), "tree": picture.diagram.plot(flagged=flagged), "scores": errors}

    def probe(self, step: Step[Cut], pointer: Pointer) -> Probe | None:
        return self.picture_of(step).probe(pointer)

    def _accuracies(self, step: Step[Cut]) -> list[Work]:
        work, n = [self.accuracy_work(step)], len(self.judges.y)
        if n:
            right = int((classify(step.state.tree, self.judges.X) == self.judges.y).sum())
            work.append(Work("A_v", percentage(right, n), step.measures["validation_accuracy"]))
        return work

    def _verdict(self, measures: Measures) -> Words:
        if "validation_accuracy" not in measures:
            return verdict(measures)
        judged = tr("It gets {share} of the validation rows right.", share=percent(measures["validation_accuracy"]))
        return judged if self.given and "test_accuracy" not in measures else join(judged, verdict(measures))

    def tell(self, step: Step[Cut]) -> Telling:
        cut = step.state
        match cut.phase:
            case Phase.START if self.method == "pre":
                caption = tr(
                    "A split is made only if it raises the accuracy on the {count} validation rows.",
                    count=len(self.judges.y),
                )
                return Telling(tr("Begin with one node"), caption, [ACCURACY], self._accuracies(step), line=Code.ASK)
            case Phase.START:
                grown = tr(
                    "Grown in full, the tree has {count} leaves, and the small ones may fit only noise.",
                    count=cut.tree.leaves,
                )
                aside = tr("{count} rows were set aside to judge the cuts.", count=len(self.judges.y))
                caption = join(grown, aside if self.method == "reduced-error" and len(self.judges.y) else None)
                return Telling(tr("An overgrown tree"), caption, [ACCURACY], self._accuracies(step))
            case Phase.PRUNE | Phase.KEEP:
                return Judgement(cut, self.picture_of(step), self.settings).tell(self.judges)
            case Phase.DONE:
                chosen = tr("This is the tree on the path for α = {alpha}.", alpha=self.settings.alpha)
                size = tr("{new} of the {old} leaves remain.", new=cut.tree.leaves, old=self.full.leaves)
                caption = join(chosen if self.method == "cost-complexity" else None, size, self._verdict(step.measures))
                return Telling(tr("The pruned tree"), caption, [ACCURACY], self._accuracies(step))
            case _:
                assert_never(cut.phase)


LESSON = PruningLesson
