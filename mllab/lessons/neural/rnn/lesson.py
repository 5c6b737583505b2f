from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.trained import Snapshot, Trained, snapshots
from mllab.lessons.neural import sequences
from mllab.lessons.neural.rnn.algorithm import Recurrent
from mllab.lessons.neural.rnn.diagram import unrolled
from mllab.lessons.neural.sequences import BATCH, LETTERS, NONE, targets
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import Tape, train
from mllab.scene.charts import LOG, SHARE, Curve, chart
from mllab.scene.frame import Explanation
from mllab.scene.marks import Role
from mllab.text import join, number, percent, tex, tr

STEP = r"h_t=\tanh(W[h_{t-1},x_t]+b)"
_training: Memo[Snapshot] = Memo()


class Unrolling(Trained):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        self.net = Recurrent(NONE, v["hidden"], v["task"] != "first", v["bidirectional"])
        self.sequence = sequences.typed(job)
        self.wanted = targets(self.sequence[None], v["task"], v["lag"])[0]

    def run(self, rng: Rng) -> Iterator[Snapshot | None]:
        v, steps = self.values, range(len(self.sequence))
        X, X_test = sequences.samples(v["length"], rng)
        y, y_test = (targets(part, v["task"], v["lag"]) for part in (X, X_test))
        states = train(self.net, X, y, Adam(v["rate"]), BATCH, v["epochs"], rng)
        judged = snapshots(states, v["epochs"], lambda theta: sequences.scores(self.net, theta, X_test, y_test))
        walk = [*(("forward", t) for t in steps), *(("backward", t) for t in reversed(steps))]
        return self.narrated(_training.replay(self.job, [name for name in v if name != "sequence"], judged), walk)

    def _tape(self, state: Snapshot) -> Tape:
        return self.net.last_answer(state.theta, self.sequence, self.wanted[-1])[1]

    def _reach(self, tape: Tape) -> Floats:
        return np.linalg.norm(np.concatenate(tape.gradients("forth")), axis=1)

    def result(self, state: Snapshot) -> dict[str, Any]:
        tape = self._tape(state)
        answer, target = ("".join(LETTERS[i] for i in row) for row in (tape.output[0].argmax(axis=1), self.wanted))
        return {"answer": answer, "target": target, "gradients": self._reach(tape).tolist()}

    def sketch(self, step: Step[Snapshot]) -> Sketches:
        state, tape, steps = step.state, self._tape(step.state), len(self.sequence)
        first = {"start": steps, "forward": steps, "backward": state.at}.get(state.phase, 0)
        reach = np.column_stack([np.arange(1, steps + 1), self._reach(tape)])[first:][::-1]
        return {
            "unrolled": unrolled(tape, self.sequence, self.wanted, state.phase, state.at),
            "gradient": chart([Curve("δ", reach, Role.WARNING)], "t", steps, y=LOG),
            "accuracy": self.curves(step, {"test_accuracy": ""}, tr("Test accuracy"), SHARE),
        }

    def explain(self, step: Step[Snapshot]) -> Explanation:
        state, t, tape = step.state, step.state.at, self._tape(step.state)
        share = percent(step.measures["test_accuracy"])
        if state.phase == "start":
            caption = tr(
                "There is only one layer, drawn once for each of the {n} letters. Its {count} weights are random, and "
                "the same at every step.",
                n=len(self.sequence),
                count=len(state.theta),
            )
            return Explanation(tr("Unrolled through time"), caption, 1, [STEP], ["h_0=0"])
        if state.phase == "forward":
            w, z = self.net.weights(state.theta), tape.values("z forth")[t][0, 0]
            heard = w["W_forth"][self.net.hidden + self.sequence[t], 0] + w["b_forth"][0]
            caption = join(
                tr(
                    "The letter “{letter}” is mixed with the state so far. For the top neuron, the state gives {old} "
                    "and the letter {new}.",
                    letter=LETTERS[self.sequence[t]],
                    old=round(z - heard, 9),
                    new=heard,
                ),
                tr("Now the second layer can read back from the end.")
                if self.values["bidirectional"] and t + 1 == len(self.sequence)
                else None,
            )
            filled = rf"\tanh({tex(round(z - heard, 9))}{'+-'[int(heard < 0)]}{tex(abs(heard))})={tex(np.tanh(z))}"
            return Explanation(tr("Forward · step {t}", t=t + 1), caption, 2, [STEP], [filled])
        if state.phase == "backward":
            return self._backward(self._reach(tape), t)
        if state.phase != "done":
            return self.explain_epoch(
                step, 4, tr("On new sequences it gets {share} of the letters; guessing gets 25%.", share=share)
            )
        right = int((tape.output[0].argmax(axis=1) == self.wanted).sum())
        caption = tr(
            "On your sequence, {right} of {n} answers are right. On new sequences of length {length} it gets {share}.",
            right=right,
            n=len(self.wanted),
            length=self.values["length"],
            share=share,
        )
        return Explanation(
            tr("The result"),
            caption,
            5,
            [r"p_t=\text{softmax}(Vh_t+c)"],
            [f"p_T={tex(softmax(tape.output[0, -1]).max())}"],
        )

    def _backward(self, reach: Floats, t: int) -> Explanation:
        heading, size = tr("Backward · step {t}", t=t + 1), rf"\Vert\delta_{{{t + 1}}}\Vert={tex(reach[t])}"
        if t + 1 == len(reach):
            caption = tr(
                "Follow the error of the last answer. It reaches the last state as a gradient of size {size}.",
                size=reach[t],
            )
            return Explanation(heading, caption, 3, [r"\delta_T=V^{\top}(p_T-y_T)"], [size])
        caption = tr(
            "One step back, through the weights and tanh's slope, multiplies the gradient by {factor}. That leaves "
            "{share} of it to teach this step.",
            factor=reach[t] / reach[t + 1],
            share=number(100 * reach[t] / reach[-1]) + "%",
        )
        return Explanation(heading, caption, 3, [r"\delta_t=W_h^{\top}(\delta_{t+1}\odot(1-h_{t+1}^2))"], [size])


LESSON = Unrolling
