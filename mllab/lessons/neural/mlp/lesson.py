from collections.abc import Iterator

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.supervised import class_shares, labelled, penalties
from mllab.lessonkit.trained import divergence
from mllab.lessons.neural.mlp import story
from mllab.lessons.neural.mlp.algorithm import Network
from mllab.lessons.neural.mlp.diagram import Diagram
from mllab.maths.activations import ACTIVATIONS, LOSSES, softmax
from mllab.maths.history import checkpoints
from mllab.maths.optimisers import OPTIMISERS
from mllab.maths.scaling import standard_units
from mllab.maths.training import State, train
from mllab.scene.charts import LOG, Curve, chart
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe
from mllab.scene.legends import class_keys
from mllab.scene.marks import Points, Role
from mllab.text import tr

NARRATED, SHOWN = 2, 60  # batches, and epochs


class Perceptron(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v, X = self.values, job.X
        l1, l2 = penalties(v)
        self.classes = np.unique(job.y)  # an output for each that has points
        self.one_hot = np.eye(len(job.data.classes))[:, self.classes]
        self.net = Network(
            (X.shape[1], *v["layers"], len(self.classes)), ACTIVATIONS[v["activation"]], LOSSES[v["loss"]], l1, l2
        )
        self.offset, self.scale = standard_units(X if v["standardise"] else 0 * X)

    def run(self, rng: Rng) -> Iterator[State | None]:
        v, shown = self.values, checkpoints(self.values["epochs"], SHOWN)
        X, y = (self.job.X - self.offset) / self.scale, np.searchsorted(self.classes, self.job.y)
        for state in train(self.net, X, y, OPTIMISERS[v["optimiser"]](v["rate"]), v["batch"], v["epochs"], rng):
            if state.phase in ("forward", "backward", "update"):
                if state.updates - (state.phase == "update") < NARRATED:
                    yield state
                elif state.phase == "update" and state.updates % 20 == 0:
                    yield None
            elif state.phase != "epoch" or state.epoch in shown:
                yield state

    def progress(self, state: State) -> float:
        return float(state.epoch / self.values["epochs"])

    def ending(self, state: State) -> Ending:
        if state.phase != "diverged":
            return Ending("done")
        standardise = Remedy(tr("Standardise inputs"), {"standardise": True})
        return divergence(self.values["rate"], *[standardise] * (not self.values["standardise"]))

    def signals(self, state: State, X: Floats) -> list[Floats]:
        return self.net.signals(state.theta, (X - self.offset) / self.scale)

    def shares(self, state: State, X: Floats) -> Floats:
        return softmax(self.signals(state, X)[-1]) @ self.one_hot.T

    def measure(self, state: State) -> Measures:
        job, parts = self.job, {"train_loss": self.job.train, "test_loss": self.job.test}
        losses = {
            n: self.net.loss(self.signals(state, p.X)[-1], self.one_hot[p.y])[0] for n, p in parts.items() if len(p.y)
        }
        epochs = state.updates / -(-len(job.X) // self.values["batch"])
        return {"epochs": epochs, **losses, **self.accuracies(state)}

    def explain(self, step: Step[State]) -> Explanation:
        return story.explain(step, self.net, self.values)

    def _diagram(self, step: Step[State]) -> Diagram:
        return Diagram(self.job, self.net, self.classes, lambda X: self.signals(step.state, X), step.view)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        marks = self.regions(state)
        marks.append(labelled(job))
        if state.phase in ("forward", "backward", "update") and len(state.batch) <= 300:
            marks.append(Points(key="batch", xy=job.xy[state.batch], shape="ring", size=20, motion="fade"))
        curves = [Curve(tr("training"), step.curve("epochs", "train_loss"))]
        if len(job.test.rows):
            curves.append(Curve(tr("test"), step.curve("epochs", "test_loss"), Role.WARNING, dashed=True))
        backward = state.phase == "backward"
        return {
            PLANE: job.plane(marks, class_keys(job.data)),
            "network": self._diagram(step).plot(state.gradient if backward else state.theta, backward),
            "loss": chart(curves, tr("epoch"), self.values["epochs"], y=LOG),
        }

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel == "network":
            return self._diagram(step).probe(step.state.theta, pointer)
        if (x := self.point_at(pointer)) is None:
            return None
        return Probe(
            class_shares(self.job, self.shares(step.state, x)[0]), {"network": self._diagram(step).outputs_at(x)}
        )


LESSON = Perceptron
