from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import CROSS_ENTROPY, along, example_loss, share, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.neural import sequences
from mllab.lessons.neural.rnn.about import Code, Settings
from mllab.lessons.neural.rnn.algorithm import Phase, Recurrent, steps
from mllab.lessons.neural.rnn.diagram import unrolled
from mllab.lessons.neural.sequences import BATCH, LETTERS, NONE, targets
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Tape, Training, train
from mllab.scene.charts import LOG, SHARE, Curve, chart
from mllab.scene.formula import Work, tanh, term
from mllab.scene.frame import Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, percent, tr

PHASES: Phases = {
    **training_phases(Code.START, Code.TRAIN, Code.ANSWER),
    Phase.FORWARD: (tr("Forward"), Code.FORWARD),
    Phase.BACKWARD: (tr("Backward"), Code.BACKWARD),
}
STEP = r"h_t=\tanh(W[h_{t-1},x_t]+b)"


class Unrolling(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.net = Recurrent(NONE, s.hidden, s.task != "first", s.bidirectional)
        self.sequence = sequences.typed(job, s.sequence)
        self.wanted = targets(self.sequence[None], s.task, s.lag)[0]

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        s = self.settings
        X, self.X_test = sequences.samples(s.length, rng)
        training = train(self.net, X, targets(X, s.task, s.lag), self.job.tuned(Adam(s.rate)), BATCH, s.epochs, rng)
        return steps(self.remembered(training, "sequence"), len(self.sequence))

    def judge(self, training: Training) -> Measures:
        y = targets(self.X_test, self.settings.task, self.settings.lag)
        return sequences.scores(self.net, training.theta, self.X_test, y)

    def _tape(self, state: State[Phase]) -> Tape:
        return self.net.last_answer(state.theta, self.sequence, self.wanted[-1])[1]

    def _reach(self, tape: Tape) -> Floats:
        return np.linalg.norm(np.concatenate(tape.gradients("forth")), axis=1)

    def result(self, state: State[Phase]) -> dict[str, Any]:
        tape = self._tape(state)
        answer, target = ("".join(LETTERS[i] for i in row) for row in (tape.output[0].argmax(axis=1), self.wanted))
        return {"answer": answer, "target": target, "gradients": self._reach(tape).tolist()}

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        state, tape, n = step.state, self._tape(step.state), len(self.sequence)
        first = {Phase.START: n, Phase.FORWARD: n, Phase.BACKWARD: state.at}.get(state.phase, 0)
        reach = np.column_stack([np.arange(1, n + 1), self._reach(tape)])[first:][::-1]
        return {
            "unrolled": unrolled(tape, self.sequence, self.wanted, state.phase, state.at),
            "gradient": chart([Curve("δ", reach, Role.WARNING)], "t", n, y=LOG),
            "accuracy": self.curves(step, {"test_accuracy": ""}, tr("Test accuracy"), SHARE),
        }

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state, tape = step.state, self._tape(step.state)
        unit = step.picked(f"forth {state.at}", 0, self.net.hidden)
        asked = step.picked("answers", len(self.wanted) - 1, len(self.wanted))
        z, answer = tape.output[0, asked], Tie("answers", asked, pick=True)
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The network is drawn once for each of the {n} letters. Its {count} weights are random, and the "
                    "same at every step.",
                    n=len(self.sequence),
                    count=len(state.theta),
                )
                return Telling(tr("Unrolled through time"), caption, [STEP], ["h_0=0"])
            case Phase.FORWARD:
                return self._forward(state, tape, unit)
            case Phase.BACKWARD:
                return self._backward(state, tape, unit)
            case Phase.UPDATE:
                return self.tell_update(state)
            case Phase.EPOCH:
                remark = tr(
                    "On new sequences it gets {share} of the letters; guessing gets 25%. Below is the loss of the "
                    "marked answer.",
                    share=percent(step.measures["test_accuracy"]),
                )
                loss = example_loss(self.net, z, self.wanted[asked], answer)
                return self.tell_epoch(step, remark, [CROSS_ENTROPY], loss)
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.DONE:
                caption = tr(
                    "On your sequence, {right} of {n} answers are right. On new sequences of length {length} it gets "
                    "{share}.",
                    right=int((tape.output[0].argmax(axis=1) == self.wanted).sum()),
                    n=len(self.wanted),
                    length=self.settings.length,
                    share=percent(step.measures["test_accuracy"]),
                )
                k, w = int(z.argmax()), self.net.weights(state.theta)
                score = Work("z", weighted(w["V"][:, k], tape.values("asked")[0][0, asked]) + w["c"][k], z[k])
                work = [score, Work("p", share(z, k), softmax(z)[k], tie=answer)]
                return Telling(tr("The result"), caption, [r"p_t=\text{softmax}(Vh_t+c)"], work)
            case _:
                assert_never(state.phase)

    def _forward(self, state: State[Phase], tape: Tape, unit: int) -> Telling:
        t, n, w = state.at, self.net.hidden, self.net.weights(state.theta)
        W, b, letter = w["W_forth"][:, unit], w["b_forth"][unit], LETTERS[self.sequence[t]]
        h, z = np.concatenate([np.zeros((1, n)), *tape.values("forth")]), tape.values("z forth")[t][0, unit]
        caption = join(
            tr(
                "The letter “{letter}” is mixed with the state so far. The marked neuron weighs the old state, then "
                "adds its weight for that letter, and its bias.",
                letter=letter,
            ),
            tr("Now the second layer can read back from the end.")
            if self.settings.bidirectional and t + 1 == len(self.sequence)
            else None,
        )
        heard = W[n + self.sequence[t]]
        total = weighted(W[:n], h[t], x_ties=along(f"forth {t - 1}")) + heard if t else term(heard)
        work = [Work("z", total + b, z), Work("h", tanh(z), h[t + 1, unit], tie=Tie(f"forth {t}", unit, pick=True))]
        table = _weights(unit, [*_numbered("h", n), letter], [*W[:n], heard], tr("Input"), [*h[t], 1])
        return Telling(tr("Forward · step {t}", t=t + 1), caption, [STEP], work, table)

    def _backward(self, state: State[Phase], tape: Tape, unit: int) -> Telling:
        t, reach, w = state.at, self._reach(tape), self.net.weights(state.theta)
        heading, tie = tr("Backward · step {t}", t=t + 1), Tie(f"forth {t}", unit, pick=True)
        delta = np.concatenate(tape.gradients("forth"))
        if t + 1 == len(reach):
            caption = tr(
                "Follow the error of the last answer. It reaches the last state as a gradient of size {size}.",
                size=reach[t],
            )
            errors = softmax(tape.output[0, -1]) - (np.arange(len(LETTERS)) == self.wanted[-1])
            work = [Work(r"\delta", weighted(w["V"][unit], errors), delta[t, unit], tie=tie)]
            table = _weights(unit, list(LETTERS), w["V"][unit], "p − y", errors)
            return Telling(heading, caption, [r"\delta_T=V^{\top}(p_T-y_T)"], work, table)
        caption = tr(
            "One step back, through the weights and tanh's slope, multiplies the gradient by {factor}. That leaves "
            "{share} of it to teach this step.",
            factor=reach[t] / reach[t + 1],
            share=number(100 * reach[t] / reach[-1]) + "%",
        )
        W, h, e = w["W_forth"][unit], tape.values("forth")[t + 1][0], tape.gradients("z forth")[t + 1][0]
        j = int(np.abs(W * e).argmax())
        work = [
            Work(f"e_{{{j + 1}}}", term(delta[t + 1, j], tie=Tie(f"forth {t + 1}", j)) * (1 - term(h[j]) ** 2), e[j]),
            Work(r"\delta", weighted(W, e), delta[t, unit], tie=tie),
        ]
        symbols = [r"e=\delta_{t+1}\odot(1-h_{t+1}^2),\quad\delta_t=W_h^{\top}e"]
        return Telling(heading, caption, symbols, work, _weights(unit, _numbered("e", len(W)), W, "e", e))


def _numbered(name: str, count: int) -> list[Words]:
    return [f"{name}{j + 1}" for j in range(count)]


def _weights(unit: int, names: list[Words], weights: Any, name: Words, values: Any) -> Table:
    rows = [Row(cells) for cells in zip(names, weights, values, strict=True)]
    return Table(tr("Weights of neuron {n}", n=unit + 1), ["", "w", name], rows)


LESSON = Unrolling
