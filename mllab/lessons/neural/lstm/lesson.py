from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from mllab.arrays import Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.trained import Trained
from mllab.lessons.neural import sequences
from mllab.lessons.neural.lstm import diagram
from mllab.lessons.neural.lstm.about import Settings
from mllab.lessons.neural.lstm.algorithm import PARTS, Lstm, Phase, steps
from mllab.lessons.neural.lstm.story import PHASES, Reading
from mllab.lessons.neural.rnn.algorithm import Recurrent
from mllab.lessons.neural.sequences import BATCH, LETTERS, NONE, targets
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Training, side_by_side, train
from mllab.scene.charts import SHARE
from mllab.text import tr


class Gates(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.net, self.plain = Lstm(NONE, s.hidden, False, s.forget_bias), Recurrent(NONE, s.hidden, False)
        self.sequence = sequences.typed(job, s.sequence)

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        s = self.settings
        X, self.X_test = sequences.samples(s.length, rng)
        y, nets = targets(X, "first"), (self.net, self.plain)
        both = side_by_side(
            *(train(net, X, y, self.job.tuned(Adam(s.rate)), BATCH, s.epochs, deepcopy(rng)) for net in nets)
        )
        return steps(self.remembered(both, "sequence"), len(self.sequence))

    def pace(self) -> Pace:
        n = len(self.sequence)  # the first two letters are read gate by gate
        return {**super().pace(), **dict.fromkeys(PARTS, Keep(first=2)), Phase.LETTER: Keep(of=n, last=n - 2)}

    def judge(self, training: Training) -> Measures:
        X, y = self.X_test, targets(self.X_test, "first")
        plain = sequences.scores(self.plain, training.rivals[0], X, y)
        return sequences.scores(self.net, training.theta, X, y) | {"rnn_test_accuracy": plain["test_accuracy"]}

    def result(self, state: State[Phase]) -> dict[str, Any]:
        tape = self.net.run(state.theta, self.sequence[None])
        signals = {name: rows[1:].tolist() for name, rows in diagram.signals(tape).items() if name in "figoch"}
        return {"answer": LETTERS[tape.output.argmax()], "target": LETTERS[self.sequence[0]], "signals": signals}

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        r, state = Reading(self.net, self.sequence, step), step.state
        return {
            "cell": diagram.cell(r.s, r.t, LETTERS[self.sequence[r.t - 1]], state.phase, r.unit),
            "time": diagram.strips(r.s, self.sequence, r.t, None if state.at else r.p),
            "accuracy": self.curves(step, {"test_accuracy": "LSTM", "rnn_test_accuracy": "RNN"}, tr("Accuracy"), SHARE),
            "weights": diagram.weights(state.theta[r.places], r.unit),
        }

    def tell(self, step: Step[State[Phase]]) -> Telling:
        return Reading(self.net, self.sequence, step).tell(self)


LESSON = Gates
