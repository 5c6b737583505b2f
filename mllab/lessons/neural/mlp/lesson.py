from collections.abc import Iterator

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.supervised import class_shares, curve_pair, labelled, penalties
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.trained import divergence
from mllab.lessons.neural.mlp import story
from mllab.lessons.neural.mlp.about import Settings
from mllab.lessons.neural.mlp.algorithm import Network
from mllab.lessons.neural.mlp.diagram import Diagram
from mllab.maths.activations import ACTIVATIONS, LOSSES, softmax
from mllab.maths.optimisers import OPTIMISERS
from mllab.maths.scaling import standard_units
from mllab.maths.training import Stage, Training, train
from mllab.scene.charts import LOG, chart
from mllab.scene.frame import PLANE, Plot, Pointer, Probe
from mllab.scene.legends import class_keys
from mllab.scene.marks import Points
from mllab.text import tr

BATCH = (Stage.FORWARD, Stage.BACKWARD, Stage.UPDATE)


class Perceptron(Classifier[Training]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, (l1, l2) = self.settings, penalties(job.values)
        self.classes, self.y = np.unique(job.y, return_inverse=True)  # an output for each that has points
        self.one_hot = np.eye(len(job.data.classes))[:, self.classes]
        sizes = (job.X.shape[1], *s.layers, len(self.classes))
        self.net = Network(sizes, ACTIVATIONS[s.activation], LOSSES[s.loss], l1, l2)
        self.offset, self.scale = standard_units(job.X if s.standardise else 0 * job.X)
        self.X = (job.X - self.offset) / self.scale

    def run(self, rng: Rng) -> Iterator[Training]:
        s = self.settings
        return train(self.net, self.X, self.y, self.job.tuned(OPTIMISERS[s.optimiser](s.rate)), s.batch, s.epochs, rng)

    def pace(self) -> Pace:
        return {
            **dict.fromkeys(BATCH, Keep(first=2, counted=True)),
            Stage.EPOCH: Keep(of=self.settings.epochs, spread=60),
        }

    def ending(self, state: Training) -> Ending:
        if state.phase is not Stage.DIVERGED:
            return Ending("done")
        standardise = Remedy(tr("Standardise inputs"), {"standardise": True})
        return divergence(self.settings.rate, *[standardise] * (not self.settings.standardise))

    def signals(self, state: Training, X: Floats) -> list[Floats]:
        return self.net.signals(state.theta, (X - self.offset) / self.scale)

    def shares(self, state: Training, X: Floats) -> Floats:
        return softmax(self.signals(state, X)[-1]) @ self.one_hot.T

    def bulk(self, state: Training) -> Bulk:
        return Bulk(state.theta.size, state.theta.size)

    def measure(self, state: Training) -> Measures:
        job, parts = self.job, {"train_loss": self.job.train, "test_loss": self.job.test}
        losses = {
            n: self.net.loss(self.signals(state, p.X)[-1], self.one_hot[p.y])[0] for n, p in parts.items() if len(p.y)
        }
        epochs = state.updates / -(-len(job.X) // self.settings.batch)
        return {"epochs": epochs, **losses, **self.accuracies(state)}

    def tell(self, step: Step[Training]) -> Telling:
        return story.Story(self.job, self.settings, self.net, self.X, self.y, step).tell()

    def _diagram(self, step: Step[Training]) -> Diagram:
        return Diagram(self.job, self.net, self.classes, lambda X: self.signals(step.state, X), step.view)

    def draw(self, step: Step[Training]) -> dict[str, Plot]:
        state, job = step.state, self.job
        marks = self.regions(state)
        marks.append(labelled(job))
        if state.phase in BATCH and len(state.batch) <= 300:
            marks.append(Points(key="batch", xy=job.xy[state.batch], shape="ring", size=20, motion="fade"))
        curves = curve_pair(step, "epochs", "loss")
        backward = state.phase is Stage.BACKWARD
        return {
            PLANE: job.plane(marks, class_keys(job.data)),
            "network": self._diagram(step).plot(state.update.gradient if backward else state.theta, backward),
            "loss": chart(curves, tr("epoch"), self.settings.epochs, y=LOG),
        }

    def probe(self, step: Step[Training], pointer: Pointer) -> Probe | None:
        if pointer.panel == "network":
            return self._diagram(step).probe(step.state.theta, pointer)
        if (x := self.point_at(pointer)) is None:
            return None
        return Probe(
            class_shares(self.job, self.shares(step.state, x)[0]), {"network": self._diagram(step).outputs_at(x)}
        )


LESSON = Perceptron
