from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import CROSS_ENTROPY, example_loss
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.trained import Trained, overshot
from mllab.lessons.neural.cnn import diagram, story
from mllab.lessons.neural.cnn.about import HELD_OUT, Settings
from mllab.lessons.neural.cnn.algorithm import ConvNet, Phase, steps
from mllab.lessons.neural.digits import drawn, handwritten
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Tape, Training, train
from mllab.scene.charts import SHARE
from mllab.scene.ties import Tie
from mllab.text import percent, tr

BATCH = 32


class Digits(Trained[Phase]):
    settings: Settings
    phases = story.PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, (X, y) = self.settings, handwritten()
        self.net = ConvNet(s.filters, s.hidden)
        order = job.chance.watch(np.random.default_rng(job.experiment.seed)).permutation(len(X))
        held, kept = order[:HELD_OUT], order[HELD_OUT:][: s.examples]
        self.X, self.y, self.X_test, self.y_test = X[kept], y[kept], X[held], y[held]
        self.picture = drawn(s.drawing) if s.drawing else self.X_test[s.digit - 1]
        self.truth = None if s.drawing else int(self.y_test[s.digit - 1])

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        training = train(
            self.net, self.X, self.y, self.job.tuned(Adam(self.settings.rate)), BATCH, self.settings.epochs, rng
        )
        return steps(self.remembered(training, "drawing", "digit"))

    def _answers(self, theta: Floats) -> Ints:
        return self.net.scores(theta, self.X_test).argmax(axis=1)

    def judge(self, training: Training) -> Measures:
        scores = self.net.scores(training.theta, self.X)
        return {
            "loss": self.net.judge(scores, self.y)[0],
            "train_accuracy": float((scores.argmax(axis=1) == self.y).mean()),
            "test_accuracy": float((self._answers(training.theta) == self.y_test).mean()),
        }

    def _tape(self, state: State[Phase]) -> Tape:
        return self.net.run(state.theta, self.picture[None])

    def result(self, state: State[Phase]) -> dict[str, Any]:
        p = softmax(self._tape(state).output[0])
        return {"digit": int(p.argmax()), "probabilities": p.tolist()}

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        state = step.state
        filters = self.net.weights(state.theta)["K1"][:, :, 0].transpose(2, 0, 1)
        names = {"train_accuracy": tr("training"), "test_accuracy": tr("test")}
        return {
            "network": diagram.network(step, diagram.stages(self._tape(state), self.picture), filters, self.truth),
            "confusion": diagram.confusion(self.y_test, self._answers(state.theta)),
            "accuracy": self.curves(step, names, tr("Accuracy"), SHARE),
        }

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state, tape, w = step.state, self._tape(step.state), self.net.weights(step.state.theta)
        found, share = diagram.stages(tape, self.picture), percent(step.measures.get("test_accuracy", 0))
        match state.phase:
            case Phase.START:
                caption = tr(
                    "All {count} weights are random, so the filters find nothing useful, and it reads {share} of the "
                    "held-out digits rightly.",
                    count=len(state.theta),
                    share=share,
                )
                k = self.truth
                work = [] if k is None else example_loss(self.net, tape.output[0], k, Tie("output", k))
                return Telling(tr("Random weights"), caption, [CROSS_ENTROPY], work)
            case Phase.UPDATE:
                return self.tell_update(state, *self._weight(step))
            case Phase.EPOCH:
                remark = tr("It now reads {share} of the digits that it has never seen.", share=share)
                return self.tell_last_update(step, remark, *self._weight(step))
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.INPUT:
                return story.picture(step, self.picture)
            case Phase.CONVOLVE:
                return story.convolution(step, found, w, tape.values("z")[state.at // 2][0])
            case Phase.POOL:
                return story.pooling(step, found)
            case Phase.DENSE:
                return story.dense(step, found, w, tape.values("z")[-1][0])
            case Phase.SOFTMAX | Phase.DONE:
                return story.verdict(step, found, w, tape.output[0], self.truth)
            case _:
                assert_never(state.phase)

    def _weight(self, step: Step[State[Phase]]) -> tuple[int, Tie]:
        """Of the first filters: the one that was clicked, or else the middle of the first."""
        clicked = ((c, step.picked(f"filter {c}", -1, 9)) for c in range(self.settings.filters))
        channel, cell = next(((c, cell) for c, cell in clicked if cell >= 0), (0, 4))
        return int(self.net.places("K1")[..., channel].flat[cell]), Tie(f"filter {channel}", cell, pick=True)


LESSON = Digits
