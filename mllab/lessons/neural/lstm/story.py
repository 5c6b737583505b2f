"""What the LSTM's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Ints
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import SOFTMAX, along, example_loss, share, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.neural.lstm.about import Code
from mllab.lessons.neural.lstm.algorithm import GATES, Lstm, Phase
from mllab.lessons.neural.lstm.diagram import signals
from mllab.lessons.neural.sequences import LETTERS
from mllab.maths.activations import softmax
from mllab.maths.training import State
from mllab.scene.formula import Expression, Work, sigmoid, tanh, term
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

PHASES: Phases = {
    **training_phases(Code.TRAIN, Code.TRAIN, Code.ANSWER),
    Phase.FORGET: (tr("Forget gate"), Code.FORGET),
    Phase.INPUT: (tr("Input gate"), Code.INPUT),
    Phase.CELL: (tr("Cell state"), Code.CELL),
    Phase.OUTPUT: (tr("Output gate"), Code.OUTPUT),
    Phase.LETTER: (tr("Letter"), Code.CELL),
}
FORGET, INPUT, OUTPUT = (rf"{gate}=\sigma(W_{gate}[h_{{t-1}},x_t]+b_{gate})" for gate in "fio")
G, C, H = r"g=\tanh(W_g[h_{t-1},x_t]+b_g)", r"c_t=f\odot c_{t-1}+i\odot g", r"h_t=o\odot\tanh c_t"


class Reading:
    """The user's sequence in the network of one step, and the cell that is followed."""

    def __init__(self, net: Lstm, sequence: Ints, step: Step[State[Phase]]) -> None:
        self.net, self.sequence, self.step = net, sequence, step
        tape = net.run(step.state.theta, sequence[None])
        self.s, self.z, self.t = signals(tape), tape.output[0, 0], step.state.at or len(sequence)
        self.p = softmax(self.z)
        unit = int((np.abs(self.s["c"][1]) * self.s["f"][2:].prod(axis=0)).argmax())  # keeps most of the first letter
        for key in "figoch":
            unit = step.picked(key, unit, net.hidden)
        self.unit, self.now = unit, {name: float(rows[self.t, unit]) for name, rows in self.s.items()}
        self.places = np.transpose([[*net.places(f"W_{g}")[:, unit], net.places(f"b_{g}")[unit]] for g in GATES])

    def tell(self, lesson: Trained[Phase]) -> Telling:
        step, state, now, first = self.step, self.step.state, self.now, self.sequence[0]
        heading = tr("Letter {t} · {letter}", t=self.t, letter=LETTERS[self.sequence[self.t - 1]])
        shown = step.picked("weights", len(GATES) * (self.net.hidden + first) + 1, self.places.size)
        weight = int(self.places.flat[shown]), Tie("weights", shown, pick=True)
        match state.phase:
            case Phase.START:
                caption: Words = tr(
                    "The task: read {n} letters, then name the first. All the others are noise. The weights are "
                    "random, so it can only guess.",
                    n=lesson.settings.length,
                )
                loss = example_loss(self.net, self.z, first, Tie("answer"))
                return Telling(tr("Random weights"), caption, [C, H, r"L=-\ln p(x_1)"], loss)
            case Phase.UPDATE:
                return lesson.tell_update(state, *weight)
            case Phase.EPOCH:
                return lesson.tell_last_update(step, self._race(), *weight)
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.FORGET:
                caption = tr(
                    "From the letter and the old h, each forget gate sets how much of its cell to keep. The framed "
                    "cell keeps {share}.",
                    share=percent(now["f"]),
                )
                return Telling(heading, caption, [FORGET], self._gate("f"))
            case Phase.INPUT:
                caption = tr(
                    "The candidate is what could be written, here {g}. The input gate lets {share} of it in.",
                    g=now["g"],
                    share=percent(now["i"]),
                )
                return Telling(heading, caption, [INPUT, G], [*self._gate("i"), *self._gate("g")])
            case Phase.CELL:
                return Telling(heading, self._kept(), [C], [self._cell()])
            case Phase.OUTPUT:
                caption = tr(
                    "The output gate shows {share} of the squashed cell. A cell can hold a memory without showing it.",
                    share=percent(now["o"]),
                )
                return Telling(heading, caption, [OUTPUT, H], [*self._gate("o"), self._shown()])
            case Phase.LETTER:
                return Telling(heading, self._kept(), [C, H], [self._cell(), self._shown()])
            case Phase.DONE:
                return self._answer()
            case _:
                assert_never(state.phase)

    def _term(self, name: str) -> Expression:
        return term(self.now[name], tie=Tie(name, self.unit))

    def _work(self, name: str, expression: Expression) -> Work:
        return Work(name, expression, self.now[name], tie=Tie(name, self.unit, pick=True))

    def _gate(self, gate: str) -> list[Work]:
        """The letter is one-hot, so it adds just its own weight."""
        column, n = list(GATES).index(gate), self.net.hidden
        w, ties = self.step.state.theta[self.places[:, column]], along("weights", column, len(GATES))
        letter, bias = (term(w[j], tie=ties(j)) for j in (n + self.sequence[self.t - 1], len(w) - 1))
        z = self.now[f"z {gate}"]
        total = weighted(w[:n], self.s["h"][self.t - 1], ties, along("old h"), 2) + letter if self.t > 1 else letter
        return [Work(f"z_{gate}", total + bias, z), self._work(gate, tanh(z) if gate == "g" else sigmoid(z))]

    def _cell(self) -> Work:
        old = term(self.s["c"][self.t - 1, self.unit], tie=Tie("old c", self.unit))
        return self._work("c", self._term("f") * old + self._term("i") * self._term("g"))

    def _shown(self) -> Work:
        return self._work("h", self._term("o") * tanh(self._term("c")))

    def _kept(self) -> Words:
        return tr(
            "The framed cell keeps {share} of its old value, and takes in {new} of the candidate. While f stays near "
            "1, both memory and gradient last.",
            share=percent(self.now["f"]),
            new=percent(self.now["i"]),
        )

    def _race(self) -> Words:
        return tr(
            "On new sequences the LSTM gets {lstm}, and a plain RNN trained alike gets {rnn}.",
            lstm=percent(self.step.measures["test_accuracy"]),
            rnn=percent(self.step.measures["rnn_test_accuracy"]),
        )

    def _answer(self) -> Telling:
        k, w = int(self.p.argmax()), self.net.weights(self.step.state.theta)
        caption = tr(
            "After {n} letters it answers “{answer}”, and the first was “{first}”.",
            n=len(self.sequence),
            answer=LETTERS[k],
            first=LETTERS[self.sequence[0]],
        )
        score = Work("z", weighted(w["V"][:, k], self.s["h"][-1], x_ties=along("h")) + w["c"][k], self.z[k])
        work = [score, Work("p", share(self.z, k), self.p[k], tie=Tie("answer"))]
        return Telling(tr("The result"), join(caption, self._race()), ["z=Vh_T+b", SOFTMAX], work)
