from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import labelled, penalties, verdict
from mllab.lessons.classification.logistic_regression.algorithm import State, descend, expand, powers, safe_rate, scores
from mllab.maths.activations import cross_entropy, softmax
from mllab.maths.history import thinning
from mllab.maths.scaling import standard_units
from mllab.scene.charts import Curve, bars, chart
from mllab.scene.frame import PLANE, Explanation, Plot, Row, Table
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Role
from mllab.text import Words, apart, join, superscript, tex, tr, trn

MOST_FEATURES = 2000
SIGMOID, SOFTMAX = r"p=\frac{1}{1+e^{-(w\cdot x+b)}}", r"p_c=e^{z_c}/\sum_ke^{z_k},\quad z_c=w_c\cdot x+b_c"


class LogisticRegression(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        inputs = job.X.shape[1]
        if inputs * self.values["degree"] > MOST_FEATURES:
            raise Unsuitable(
                tr("That degree makes too many features of these columns."), Remedy(tr("Use degree 1"), {"degree": 1})
            )
        self.classes, self.exponents = np.unique(job.y), powers(inputs, self.values["degree"])
        self.one_hot = np.eye(len(job.data.classes))[:, self.classes]
        self.inputs = standard_units(job.X)
        self.terms = standard_units(expand((job.X - self.inputs[0]) / self.inputs[1], self.exponents))
        self.F, self.l1, self.l2 = self.features(job.X), *penalties(self.values)
        self.rate = self.values["rate"] * safe_rate(self.F, len(self.classes), self.l2)
        self.names = [
            " ".join(n + superscript(p) for n, p in zip(job.names, term, strict=True) if p) for term in self.exponents
        ]
        self.model = SIGMOID if len(self.classes) == 2 else SOFTMAX

    def features(self, X: Floats) -> Floats:
        """Standardised, so that one step size and one penalty suit them all."""
        terms = expand((X - self.inputs[0]) / self.inputs[1], self.exponents)
        return np.column_stack([np.ones(len(X)), (terms - self.terms[0]) / self.terms[1]])

    def run(self, rng: Rng) -> Iterator[State | None]:
        shown, v = thinning(10, 1.2, self.values["steps"]), self.values
        for state in descend(self.F, self.one_hot[self.job.y], self.rate, self.l1, self.l2, v["momentum"], v["steps"]):
            yield state if state.phase != "step" or state.t in shown else None

    def progress(self, state: State) -> float:
        return float(state.t / self.values["steps"])

    def ending(self, state: State) -> Ending:
        return Ending(state.phase)

    def shares(self, state: State, X: Floats) -> Floats:
        return softmax(scores(self.features(X), state.W)) @ self.one_hot.T

    def measure(self, state: State) -> Measures:
        loss, weights = cross_entropy(scores(self.F, state.W), self.one_hot[self.job.y])[0], state.W[1:]
        objective = loss + self.l1 * np.abs(weights).sum() + self.l2 / 2 * np.vdot(weights, weights)
        return {"steps": state.t, "train_loss": loss, "objective": objective, **self.accuracies(state)}

    def result(self, state: State) -> dict[str, Any]:
        return {
            **super().result(state),
            "terms": self.names,
            "bias": state.W[0].tolist(),
            "weights": state.W[1:].tolist(),
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, W = step.state, self.job, step.state.W[1:]
        marks = self.regions(state) if state.t else []
        if marks:
            sure = np.array([0.75, 0.95])
            marks.append(
                Contours(
                    key="sure", at=lambda xy: self.shares(state, xy).max(axis=1), levels=sure, colour=Role.NONE, width=0
                )
            )
        term, score = np.indices(W.shape).reshape(2, -1)[:, :44]
        colours = self.classes[score] if W.shape[1] > 1 else self.classes[(W[term, 0] > 0).astype(int)]
        return {
            PLANE: job.plane([*marks, labelled(job)], class_keys(job.data)),
            "weights": bars([self.names[i] for i in term], W[term, score], colours),
            "loss": chart([Curve("", step.curve("steps", "objective"))], tr("steps"), 10),
        }

    def explain(self, step: Step[State]) -> Explanation:
        state, k = step.state, len(self.classes)
        if state.phase == "start":
            caption = tr(
                "With all weights at 0, each of the {count} classes is equally likely everywhere. The weights apply "
                "to standardised features.",
                count=k,
            )
            symbols = [self.model, r"L=-\frac{1}{n}\sum_i\ln p_i(y_i)"]
            return Explanation(tr("No opinion yet"), caption, 1, symbols, [rf"L=\ln {k}={tex(np.log(k))}"])
        zeros = int((state.W[1:] == 0).sum())
        sparse = (
            trn("L1 holds {n} weight at exactly 0.", "L1 holds {n} weights at exactly 0.", zeros)
            if self.l1 and zeros
            else None
        )
        i, c = map(int, np.unravel_index(np.abs(state.gradient).argmax(), state.W.shape))
        names: list[Words] = [tr("bias"), *self.names]
        rows = [
            Row([name, state.gradient[j, c], state.W[j, c]], chosen=j == i and state.phase == "step")
            for j, name in enumerate(names[:50])
        ]
        title = tr("The score of {name}", name=self.job.data.classes[self.classes[c if k > 2 else 1]])
        table = Table(title, [tr("Feature"), tr("Gradient"), tr("Weight")], rows)
        if state.phase != "step":
            settled = tr("The weights have stopped moving, at the one minimum.")
            moving = tr(
                "After {n} steps the weights are still moving; the largest is {w}.",
                n=state.t,
                w=float(np.abs(state.W[1:]).max()),
            )
            caption = join(settled if state.phase == "converged" else moving, sparse, verdict(step.measures))
            return Explanation(
                tr("The fitted model"), caption, 4, [self.model], [f"L={tex(step.measures['train_loss'])}"], table
            )
        old, new = apart(step.history[step.index - 1]["objective"], step.measures["objective"])
        caption = join(
            tr(
                "Each point pulls on the weights by its error p − y. The loss, penalty included, goes from {old} to "
                "{new}.",
                old=old,
                new=new,
            ),
            tr("Momentum carries w ahead first.") if self.values["momentum"] and state.t > 1 else None,
            sparse,
        )
        symbols = [r"g=\frac{1}{n}\sum_i(p_i-y_i)\,x_i" + (r"+\lambda w" if self.l2 else ""), r"w\leftarrow w-\eta\,g"]
        filled = (
            rf"{tex(state.ahead[i, c])}-{tex(self.rate)}\times({tex(state.gradient[i, c])})"
            + (r"\to " if self.l1 else "=")
            + tex(state.W[i, c])
        )
        return Explanation(tr("Gradient step {n}", n=state.t), caption, 3, symbols, [filled], table)


LESSON = LogisticRegression
