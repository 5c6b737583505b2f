from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import labelled, verdict
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.random_forest.algorithm import State, forest, vote
from mllab.lessons.classification.trees.growing import sample_of
from mllab.lessons.classification.trees.picture import Picture
from mllab.maths.history import checkpoints
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.nodes import Cases, best_class, outputs
from mllab.scene.charts import SHARE, Curve, chart
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Points, Role
from mllab.text import join, percent, tex, tr

NARRATED, SHOWN = 3, 25
VOTE = r"p(c\mid x)=\frac{1}{T}\sum_t p_t(c\mid x)"


class RandomForest(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, d = self.values, job.X.shape[1]
        self.cart = Cart(sample_of(job), IMPURITIES[v["criterion"]], v["max_depth"], v["min_leaf"])
        self.features = job.chose("features", min(v["features"] or int(d**0.5), d))
        self._tally = (0, np.zeros((len(job.X) + len(job.test.X), len(job.data.classes))))

    def run(self, rng: Rng) -> Iterator[State | None]:
        shown = checkpoints(self.values["trees"], SHOWN)
        for state in forest(self.cart, self.values["trees"], self.features, self.values["bootstrap"], rng):
            number = len(state.trees) + (state.phase == "bootstrap")
            yield state if number <= NARRATED or (state.phase == "vote" and number in shown) else None
        yield replace(state, phase="done")

    def progress(self, state: State) -> float:
        return float(len(state.trees) / self.values["trees"])

    def shares(self, state: State, X: Floats) -> Floats:
        return vote(state.trees or [self.cart.sample.leaf(Cases.all(len(self.job.X)))], X)

    def measure(self, state: State) -> Measures:
        """States come in order, so the votes of the earlier trees are kept."""
        if state.phase not in ("vote", "done"):
            return {}
        job, (counted, votes) = self.job, self._tally
        for tree in state.trees[counted:]:
            votes += outputs(tree, np.vstack([job.X, job.test.X]))
        self._tally = (len(state.trees), votes)
        right, n = best_class(votes / len(state.trees)) == np.concatenate([job.y, job.test.y]), len(job.y)
        found = {"trees": len(state.trees), "train_accuracy": right[:n].mean(), "oob_error": state.out_of_bag_error}
        if len(job.test.y):
            found |= {"test_accuracy": right[n:].mean(), "test_error": 1 - right[n:].mean()}
        return {name: value for name, value in found.items() if not np.isnan(value)}

    def _picture(self, step: Step[State]) -> Picture:
        state, rows = step.state, np.arange(len(self.job.X))
        seedling = self.cart.sample.leaf(Cases(rows, state.drawn * 1.0))
        return Picture(self.job, seedling if state.phase == "bootstrap" else state.trees[-1], step.view)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, picture = step.state, self.job, self._picture(step)
        alone = state.phase in ("bootstrap", "grow")
        if job.tabular:
            plane = Rows(job, step.view.port(PLANE), state.drawn > 0 if alone else None).plot()
        else:
            marks = self._sample(state, picture) if alone else [*self.regions(state), labelled(job)]
            plane = job.plane(marks, class_keys(job.data))
        curves = [
            Curve(tr("out of bag"), step.curve("trees", "oob_error")),
            Curve(tr("test"), step.curve("trees", "test_error"), Role.WARNING, dashed=True),
        ]
        title = tr("Tree {n}", n=len(state.trees) + (state.phase == "bootstrap"))
        errors = chart(curves, tr("trees"), self.values["trees"], tr("Error rate"), SHARE)
        return {PLANE: plane, "tree": picture.diagram.plot(title), "scores": errors}

    def _sample(self, state: State, picture: Picture) -> list[Mark]:
        job, again = self.job, np.flatnonzero(state.drawn > 1)[:400]
        marks = picture.partition() if state.phase == "grow" and job.planar else []
        size = 8 + 5.0 * np.minimum(state.drawn[again], 4)
        large = Points(key="again", xy=job.xy[again], colour=job.y[again], shape="class", size=size, motion="fade")
        return [*marks, labelled(job, state.drawn == 0), large]

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel == "tree" or step.state.phase in ("bootstrap", "grow"):
            return None if self.job.tabular and pointer.panel == PLANE else self._picture(step).probe(pointer)
        return super().probe(step, pointer)

    def explain(self, step: Step[State]) -> Explanation:
        state, n, trees = step.state, len(self.job.X), len(step.state.trees)
        if state.phase == "bootstrap":
            left_out = int((state.drawn == 0).sum())
            drawn = tr(
                "{n} rows are drawn with replacement. Large points came more than once; {out} faint ones never came, "
                "and are out of the bag."
            )
            caption = (
                drawn
                if self.values["bootstrap"]
                else tr("Bootstrap is off, so this tree gets all {n} rows, as every tree does.")
            )
            filled = rf"{left_out}/{n}={tex(left_out / n)}"
            symbols = r"(1-1/n)^n\approx e^{\text{−1}}=0.368"
            return Explanation(
                tr("Tree {n} · sample", n=trees + 1), caption.with_values(n=n, out=left_out), 2, [symbols], [filled]
            )
        if state.phase == "grow":
            d = self.job.X.shape[1]
            caption = tr(
                "Each node takes the best split among {m} of the {d} attributes, picked at random. The tree ends "
                "with {leaves} leaves.",
                m=self.features,
                d=d,
                leaves=state.trees[-1].leaves,
            )
            symbols = r"m\le d" if self.values["features"] else r"m=\lfloor\sqrt{d}\rfloor"
            return Explanation(tr("Tree {n} · grow", n=trees), caption, 3, [symbols], [f"m={self.features},\\ d={d}"])
        error, filled = step.measures.get("oob_error"), f"T={trees}"
        judged = (
            None
            if error is None
            else tr("Judged only by trees that never saw them, {share} of the rows are wrong.", share=percent(error))
        )
        if state.phase == "done":
            return Explanation(tr("The finished forest"), join(verdict(step.measures), judged), 5, [VOTE], [filled])
        voting = tr("Trees voting: {count}. The colour pales where they disagree.", count=trees)
        return Explanation(tr("Tree {n} · vote", n=trees), join(voting, judged), 4, [VOTE], [filled])


LESSON = RandomForest
