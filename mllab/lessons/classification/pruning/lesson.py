from collections.abc import Iterator
from functools import lru_cache
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.preparation import held_out
from mllab.lessonkit.supervised import ACCURACY, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.pruning import algorithm
from mllab.lessons.classification.pruning.about import Code, Settings
from mllab.lessons.classification.pruning.algorithm import Cut, Phase, Pruning
from mllab.lessons.classification.pruning.story import Judgement
from mllab.lessons.classification.trees.cutting import Abridged
from mllab.lessons.classification.trees.growing import sample_of, tracked, tree_facts, tree_shape
from mllab.lessons.classification.trees.picture import Picture
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees import growth
from mllab.maths.trees.nodes import Cases, Node, classify, outputs
from mllab.progress import followed, part
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.frame import PLANE, Plot, Pointer, Probe
from mllab.scene.marks import Role
from mllab.text import join, tr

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

    def run(self, rng: Rng) -> Iterator[Cut | None]:
        job, sample = self.job, sample_of(self.job)
        self.aside = held_out(job.y, rng.random(len(job.y)), self.settings.share * (self.method == "reduced-error"))
        rows = np.flatnonzero(~self.aside)
        growing = growth.grow(sample, Cart(sample, self.impurity).decide, Cases(rows, np.ones(len(rows))))
        for state in part(0, 0.7, tracked(growing)):
            last = state
            yield None
        self.full = last.tree
        cuts = followed(algorithm.steps(self.full, self._pruning(self.full)), self._cut_away)
        yield from self.judgements.counted(cuts)

    def _cut_away(self, state: Cut) -> float:
        return 1 - 0.3 * state.tree.size / self.full.size

    def _pruning(self, tree: Node) -> Pruning:
        if self.method == "reduced-error":
            return algorithm.reduced_error(tree, self.job.X[self.aside], self.job.y[self.aside])
        if self.method == "cost-complexity":
            return algorithm.cost_complexity(tree, self.impurity, self.settings.alpha)
        if self.method == "early":
            return algorithm.early_stopping(tree, self.impurity, self.settings.min_gain)
        return algorithm.pessimistic(tree)

    def pace(self) -> Pace:
        return {Phase.PRUNE: Keep(), Phase.KEEP: Keep()}

    def notable(self, state: Cut) -> bool:
        return state in self.judgements

    def shares(self, state: Cut, X: Floats) -> Floats:
        return outputs(state.tree, X)

    def measure(self, state: Cut) -> Measures:
        tree, job = state.tree, self.job
        wrong = classify(tree, job.X) != job.y
        found = {**tree_shape(tree), "train_accuracy": 1 - wrong.mean(), "growing_error": wrong[~self.aside].mean()}
        if self.aside.any():
            found["pruning_error"] = wrong[self.aside].mean()
        if len(job.test.rows):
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
            Curve(tr("pruning set"), step.curve("leaves", "pruning_error"), 2, dashed=True),
            Curve(tr("test"), step.curve("leaves", "test_error"), Role.WARNING, dashed=True),
        ]
        errors = chart(curves, tr("leaves"), self.full.leaves, tr("Error rate"), SHARE)
        flagged = [step.state.path] if step.state.phase is Phase.PRUNE else []
        return {PLANE: picture.plane(), "tree": picture.diagram.plot(flagged=flagged), "scores": errors}

    def probe(self, step: Step[Cut], pointer: Pointer) -> Probe | None:
        return self.picture_of(step).probe(pointer)

    def tell(self, step: Step[Cut]) -> Telling:
        cut = step.state
        match cut.phase:
            case Phase.START:
                grown = tr(
                    "Grown in full, the tree has {count} leaves, and the small ones may fit only noise.",
                    count=cut.tree.leaves,
                )
                aside = tr("{count} rows were set aside to judge the cuts.", count=int(self.aside.sum()))
                caption = join(grown, aside if self.aside.any() else None)
                return Telling(tr("An overgrown tree"), caption, [ACCURACY], [self.accuracy_work(step)])
            case Phase.PRUNE | Phase.KEEP:
                return Judgement(cut, self.picture_of(step), self.settings).tell(np.flatnonzero(self.aside))
            case Phase.DONE:
                chosen = tr("This is the tree on the path for α = {alpha}.", alpha=self.settings.alpha)
                size = tr("{new} of the {old} leaves remain.", new=cut.tree.leaves, old=self.full.leaves)
                caption = join(chosen if self.method == "cost-complexity" else None, size, verdict(step.measures))
                return Telling(tr("The pruned tree"), caption, [ACCURACY], [self.accuracy_work(step)])
            case _:
                assert_never(cut.phase)


LESSON = PruningLesson
