from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.preparation import held_out
from mllab.lessonkit.supervised import accuracy_lines, verdict
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.pruning import algorithm
from mllab.lessons.classification.trees.cutting import abridged
from mllab.lessons.classification.trees.growing import sample_of, tree_result
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.wording import Wording, count
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import grow
from mllab.maths.trees.nodes import Cases, Node, classify, outputs
from mllab.maths.trees.pruning import Cut, Pruning
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Role
from mllab.text import Words, join, tex, tr


class PruningLesson(Classifier[Cut]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.method, self.impurity = self.values["method"], IMPURITIES[self.values["criterion"]]

    def run(self, rng: Rng) -> Iterator[Cut | None]:
        job, sample = self.job, sample_of(self.job)
        self.aside = held_out(job.y, rng.random(len(job.y)), self.values["share"] * (self.method == "reduced-error"))
        rows = np.flatnonzero(~self.aside)
        for growth in grow(sample, Cart(sample, self.impurity).decide, Cases(rows, np.ones(len(rows)))):
            if growth.phase == "level":
                yield None
        self.full = growth.tree
        yield Cut("start", self.full, (), 0, 0)
        pruned = yield from abridged(self._pruning(self.full))
        yield Cut("done", pruned, (), 0, 0)

    def _pruning(self, tree: Node) -> Pruning:
        if self.method == "reduced-error":
            return algorithm.reduced_error(tree, self.job.X[self.aside], self.job.y[self.aside])
        if self.method == "cost-complexity":
            return algorithm.cost_complexity(tree, self.impurity, self.values["alpha"])
        if self.method == "early":
            return algorithm.early_stopping(tree, self.impurity, self.values["min_gain"])
        return algorithm.pessimistic(tree)

    def shares(self, state: Cut, X: Floats) -> Floats:
        return outputs(state.tree, X)

    def measure(self, state: Cut) -> Measures:
        tree, job = state.tree, self.job
        wrong = classify(tree, job.X) != job.y
        found = {"leaves": tree.leaves, "size": tree.size, "depth": tree.depth, "train_accuracy": 1 - wrong.mean()}
        found["growing_error"] = wrong[~self.aside].mean()
        if self.aside.any():
            found["pruning_error"] = wrong[self.aside].mean()
        if len(job.test.rows):
            found["test_error"] = (classify(tree, job.test.X) != job.test.y).mean()
            found["test_accuracy"] = 1 - found["test_error"]
        return found

    def result(self, state: Cut) -> dict[str, Any]:
        path = [cut.other for cut in self._pruning(self.full)] if self.method == "cost-complexity" else []
        return {**tree_result(self.job, state.tree), "alphas": path}

    def _picture(self, step: Step[Cut]) -> Picture:
        return Picture(
            self.job, step.state.tree, step.view, step.state.path if step.state.phase in ("prune", "keep") else None
        )

    def draw(self, step: Step[Cut]) -> dict[str, Plot]:
        picture = self._picture(step)
        kinds = {
            "growing": (tr("growing set") if self.aside.any() else tr("training"), Role.ACCENT),
            "pruning": (tr("pruning set"), 2),
            "test": (tr("test"), Role.WARNING),
        }
        curves = [
            Curve(name, step.curve("leaves", f"{kind}_error"), colour, kind != "growing")
            for kind, (name, colour) in kinds.items()
        ]
        errors = chart(curves, tr("leaves"), self.full.leaves, tr("Error rate"), SHARE)
        flagged = [step.state.path] if step.state.phase == "prune" else []
        return {PLANE: picture.plane(), "tree": picture.diagram.plot(flagged=flagged), "scores": errors}

    def probe(self, step: Step[Cut], pointer: Pointer) -> Probe | None:
        return self._picture(step).probe(pointer)

    def explain(self, step: Step[Cut]) -> Explanation:
        cut, lines = step.state, accuracy_lines(step.measures["train_accuracy"], len(self.job.X))
        if cut.phase == "start":
            aside = (
                tr("{count} rows were set aside to judge the cuts.", count=int(self.aside.sum()))
                if self.aside.any()
                else None
            )
            grown = tr(
                "Grown in full, the tree has {count} leaves, and the small ones may fit only noise.",
                count=cut.tree.leaves,
            )
            return Explanation(tr("An overgrown tree"), join(grown, aside), 1, *lines)
        if cut.phase == "done":
            chosen = tr("This is the tree on the path for α = {alpha}.", alpha=self.values["alpha"])
            size = tr("{new} of the {old} leaves remain.", new=cut.tree.leaves, old=self.full.leaves)
            caption = join(chosen if self.method == "cost-complexity" else None, size, verdict(step.measures))
            return Explanation(tr("The pruned tree"), caption, 5, *lines)
        node, pruned = cut.tree.at(cut.path), cut.phase == "prune"
        why, measure, symbols, filled = self._judgement(cut, node, r"\le" if pruned else ">")
        rows = [
            Row([tr("a leaf"), 1, cut.as_leaf], chosen=pruned),
            Row([tr("the subtree"), node.leaves, cut.as_is], chosen=not pruned),
        ]
        heading = tr("Prune {place}?", place=Wording(self.job).place(cut.tree, cut.path))
        caption = join(why, tr("The subtree is cut.") if pruned else tr("The subtree is better, and stays."))
        return Explanation(
            heading,
            caption,
            3 if pruned else 4,
            [symbols],
            [filled],
            Table(tr("Options"), ["", tr("Leaves"), measure], rows),
        )

    def _judgement(self, cut: Cut, node: Node, sign: str) -> tuple[Words, Words, str, str]:
        leaf, tree, other = tex(cut.as_leaf), tex(cut.as_is), tex(cut.other)
        if self.method == "reduced-error":
            why = tr(
                "On the rows set aside, a leaf here gets {leaf} wrong and the subtree {tree}.",
                leaf=count(cut.as_leaf),
                tree=count(cut.as_is),
            )
            return why, tr("Errors"), r"e(t)\le e(T_t)", f"{leaf}{sign} {tree}"
        if self.method == "pessimistic":
            why = tr(
                "With half an error added for each leaf, a leaf makes {leaf} and the subtree {tree}, give or take "
                "{error}.",
                leaf=cut.as_leaf,
                tree=cut.as_is,
                error=cut.other,
            )
            filled = rf"{tex(node.loss)}+0.5{sign} {tex(node.subtree_loss)}+{node.leaves}/2+{other}"
            return why, tr("Errors"), r"e(t)+\frac{1}{2}\le e(T_t)+\frac{|T_t|}{2}+SE", filled
        if self.method == "early":
            why = tr(
                "This one split gains {gain}, and {least} is required.", gain=cut.as_leaf - cut.as_is, least=cut.other
            )
            return why, tr("Impurity"), r"\Delta<\Delta_{\min}", f"{leaf}-{tree}{sign} {other}"
        why = tr("This is the weakest link: its extra leaves lower the impurity by only {alpha} each.", alpha=cut.other)
        filled = rf"\alpha=\frac{{{leaf}-{tree}}}{{{node.leaves}-1}}={other}"
        return why, "R", r"\alpha=\frac{R(t)-R(T_t)}{|T_t|-1}", filled


LESSON = PruningLesson
