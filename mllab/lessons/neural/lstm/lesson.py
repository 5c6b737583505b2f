from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.trained import Snapshot, Trained, side_by_side, snapshots
from mllab.lessons.neural import sequences
from mllab.lessons.neural.lstm import diagram
from mllab.lessons.neural.lstm.algorithm import Lstm
from mllab.lessons.neural.lstm.diagram import PARTS
from mllab.lessons.neural.rnn.algorithm import Recurrent
from mllab.lessons.neural.sequences import BATCH, LETTERS, NONE, targets
from mllab.maths.activations import softmax
from mllab.maths.optimisers import Adam
from mllab.maths.training import train
from mllab.scene.charts import SHARE
from mllab.scene.frame import Explanation
from mllab.text import join, percent, tex, tr

NARRATED = 2  # letters, gate by gate
CELL = r"c_t=f\odot c_{t-1}+i\odot g"
_training: Memo[Snapshot] = Memo()


class Gates(Trained):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        self.net, self.plain = Lstm(NONE, v["hidden"], False, v["forget_bias"]), Recurrent(NONE, v["hidden"], False)
        self.sequence = sequences.typed(job)

    def run(self, rng: Rng) -> Iterator[Snapshot | None]:
        v, (X, X_test) = self.values, sequences.samples(self.values["length"], rng)
        both = [
            train(net, X, targets(X, "first"), Adam(v["rate"]), BATCH, v["epochs"], deepcopy(rng))
            for net in (self.net, self.plain)
        ]
        judged = snapshots(side_by_side(*both), v["epochs"], partial(self._judge, X_test))
        walk = [
            (part, t) for t in range(1, len(self.sequence) + 1) for part in (PARTS if t <= NARRATED else ("letter",))
        ]
        return self.narrated(_training.replay(self.job, [name for name in v if name != "sequence"], judged), after=walk)

    def _judge(self, X: Ints, theta: Floats) -> Measures:
        plain = sequences.scores(self.plain, theta[self.net.size :], X, targets(X, "first"))
        return sequences.scores(self.net, theta, X, targets(X, "first")) | {"rnn_test_accuracy": plain["test_accuracy"]}

    def _read(self, state: Snapshot) -> tuple[diagram.Signals, Floats, int]:
        """Every signal, the answer, and the cell to follow: the one that makes most of the first letter."""
        tape = self.net.run(state.theta, self.sequence[None])
        s = diagram.signals(tape)
        return s, softmax(tape.output[0, 0]), int((np.abs(s["c"][1]) * s["f"][2:].prod(axis=0)).argmax())

    def result(self, state: Snapshot) -> dict[str, Any]:
        s, p, _ = self._read(state)
        return {
            "answer": LETTERS[p.argmax()],
            "target": LETTERS[self.sequence[0]],
            "signals": {name: rows[1:].tolist() for name, rows in s.items()},
        }

    def sketch(self, step: Step[Snapshot]) -> Sketches:
        state, (s, p, unit), steps = step.state, self._read(step.state), len(self.sequence)
        t = state.at or steps
        return {
            "cell": diagram.cell(s, t, LETTERS[self.sequence[t - 1]], state.phase, unit),
            "time": diagram.strips(s, self.sequence, t, None if state.at else p),
            "accuracy": self.curves(step, {"test_accuracy": "LSTM", "rnn_test_accuracy": "RNN"}, tr("Accuracy"), SHARE),
        }

    def explain(self, step: Step[Snapshot]) -> Explanation:
        state, m, (s, p, unit) = step.state, step.measures, self._read(step.state)
        race = tr(
            "On new sequences the LSTM gets {lstm}, and a plain RNN trained alike gets {rnn}.",
            lstm=percent(m["test_accuracy"]),
            rnn=percent(m["rnn_test_accuracy"]),
        )
        if state.phase == "start":
            caption = tr(
                "The task: read {n} letters, then name the first. All the others are noise. The weights are random, so "
                "it can only guess.",
                n=self.values["length"],
            )
            return Explanation(tr("Random weights"), caption, 1, [CELL, r"h_t=o\odot\tanh c_t"])
        if state.phase in ("epoch", "diverged"):
            return self.explain_epoch(step, 1, race)
        if state.phase == "done":
            caption = tr(
                "After {n} letters it answers “{answer}”, and the first was “{first}”.",
                n=len(self.sequence),
                answer=LETTERS[p.argmax()],
                first=LETTERS[self.sequence[0]],
            )
            return Explanation(
                tr("The result"), join(caption, race), 7, [r"p=\text{softmax}(Vh_T+b)"], [f"p={tex(p.max())}"]
            )
        return self._gate(
            state, {name: float(rows[state.at, unit]) for name, rows in s.items()}, s["c"][state.at - 1, unit]
        )

    def _gate(self, state: Snapshot, now: dict[str, float], old: float) -> Explanation:
        f, i, g, o, c, h = (now[name] for name in "figoch")
        heading = tr("Letter {t} · {letter}", t=state.at, letter=LETTERS[self.sequence[state.at - 1]])
        if state.phase == "forget":
            caption = tr(
                "From the letter and the old h, each forget gate sets how much of its cell to keep. The framed cell "
                "keeps {share}.",
                share=percent(f),
            )
            return Explanation(heading, caption, 3, [r"f=\sigma(W_f[h_{t-1},x_t]+b_f)"], [f"f={tex(f)}"])
        if state.phase == "input":
            caption = tr(
                "The candidate is what could be written, here {g}. The input gate lets {share} of it in.",
                g=g,
                share=percent(i),
            )
            symbols = [r"i=\sigma(W_i[h_{t-1},x_t]+b_i)", r"g=\tanh(W_g[h_{t-1},x_t]+b_g)"]
            return Explanation(heading, caption, 4, symbols, [rf"i={tex(i)},\ g={tex(g)}"])
        if state.phase == "output":
            caption = tr(
                "The output gate shows {share} of the squashed cell. A cell can hold a memory without showing it.",
                share=percent(o),
            )
            return Explanation(
                heading, caption, 6, [r"h_t=o\odot\tanh c_t"], [rf"{tex(o)}\cdot\tanh({tex(c)})={tex(h)}"]
            )
        caption = tr(
            "The framed cell keeps {share} of its {old}, and adds {new}, which makes {c}. While f stays near 1, both "
            "memory and gradient last.",
            share=percent(f),
            old=old,
            new=i * g,
            c=c,
        )
        filled = rf"{tex(f)}\cdot{tex(old)}+{tex(i)}\cdot{tex(g)}={tex(c)}"
        return Explanation(heading, caption, 5, [CELL], [filled])


LESSON = Gates
