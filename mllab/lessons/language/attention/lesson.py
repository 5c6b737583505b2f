from collections.abc import Iterator, Mapping
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.neurons import share, weighted
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessonkit.trained import Trained, overshot, training_phases
from mllab.lessons.language.attention.about import Code, Settings
from mllab.lessons.language.attention.algorithm import Head, Phase, source_of, steps
from mllab.lessons.language.attention.query import FORMULA, PARTS, Query, arrows, plane
from mllab.lessons.neural.sequences import BATCH, LETTERS, NONE, samples, scores
from mllab.maths.optimisers import Adam
from mllab.maths.training import State, Training, train
from mllab.scene.charts import SHARE
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, sqrt
from mllab.scene.marks import Labels, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tr

EXAMPLE = np.array([2, 0, 1, 3, 1, 0])
PHASES: Phases = {
    Phase.VECTORS: (tr("Query, keys and values"), Code.TAKE),
    Phase.SCORE: (tr("Score"), Code.SCORE),
    Phase.SCALE: (tr("Scale"), Code.SCALE),
    Phase.SOFTMAX: ("Softmax", Code.SOFTMAX),
    Phase.SUM: (tr("Sum"), Code.SUM),
    **training_phases(Code.LEARN, Code.LEARN, Code.LEARN),
}


class Attention(Trained[Phase]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.query, self.net = Query(s), Head(NONE, s.items, s.positions, s.scaled)
        self.example, self.source = EXAMPLE[: s.items], source_of(s.task, s.items)

    def run(self, rng: Rng) -> Iterator[State[Phase] | None]:
        s = self.settings
        if s.part == "vectors":
            return steps(s.items, ())
        X, self.X_test = samples(s.items, rng)
        training = train(self.net, X[:256], X[:256, self.source], self.job.tuned(Adam(s.rate)), BATCH, s.epochs, rng)
        return steps(s.items if s.part == "all" else 0, self.remembered(training, "part", "query", "keys", "values"))

    def judge(self, training: Training) -> Measures:
        return scores(self.net, training.theta, self.X_test, self.X_test[:, self.source])

    def measure(self, state: State[Phase]) -> Measures:
        return {} if state.phase in PARTS else super().measure(state)

    def result(self, state: State[Phase]) -> dict[str, Any]:
        found = {"weights": self.query.weights.tolist(), "output": self.query.blend.tolist()}
        return found if state.phase in PARTS else found | {"alignment": self._signals(state)["attention"].tolist()}

    def _signals(self, state: State[Phase]) -> dict[str, Floats]:
        tape = self.net.run(state.theta, self.example[None])
        return {name: tape.values(name)[0][0] for name in ("Q", "K", "scores", "attention", "blend")} | {
            "output": tape.output[0]
        }

    def sketch(self, step: Step[State[Phase]]) -> Sketches:
        state = step.state
        if state.phase in PARTS:
            return self.query.sketch(state.phase, state.at)
        s, V, places = self._signals(state), self.net.weights(state.theta)["V"], np.arange(len(self.example))
        keys = arrows("keys", s["K"], places, [f"k{j + 1}" for j in places])
        keys += arrows("queries", s["Q"], self.source, [f"q{j + 1}" for j in places], dashed=True)
        values = [
            Segments(key="letters", start=0 * V, end=V, colour=Role.MUTED, width=3, arrow=True),
            Points(key="blends", xy=s["blend"], shape="star", size=22, colour=self.source, outlined=True),
            Labels(key="names", xy=V, text=LETTERS[:NONE], anchor="right", size=22, bold=True),
        ]
        return {
            "keys": plane(keys, np.vstack([s["K"], s["Q"]])),
            "values": plane(values, V, tr("Values, and each query's blend")),
            "table": self._alignment(s),
            "chart": self.curves(step, {"test_accuracy": ""}, tr("Test accuracy"), SHARE),
        }

    def _alignment(self, s: Mapping[str, Floats]) -> Diagram:
        d, answers, n = Diagram(535, 265), s["output"].argmax(axis=1), len(self.example)
        box = d.spot("attention", d.numbers(Box(70, 38, 330, 218), s["attention"], tr("Weights"), top=1))
        heads = [f"{j + 1}: {LETTERS[i]}" for j, i in enumerate(self.example)]
        d.texts([box.cells(0, j).at(0.5, 0, dy=-17) for j in range(n)], heads, 17, bold=True)
        d.texts([box.row(j).at(0) for j in range(n)], [f"q{j + 1}" for j in range(n)], 17, anchor="left", bold=True)
        right = answers == self.example[self.source]
        d.arrows([box.row(j).at(1, dx=4) for j in range(n)], [box.row(j).at(1, dx=48) for j in range(n)])
        ends = [box.row(j).at(1, dx=68) for j in range(n)]
        d.nodes(ends, 32, np.where(right, 2, Role.WARNING), text=[LETTERS[i] for i in answers])
        d.texts([(36, 21), (468, 21)], [tr("input"), tr("answer")], 14, Role.MUTED)
        return d

    def tell(self, step: Step[State[Phase]]) -> Telling:
        state = step.state
        j = step.picked("queries tips", 0, len(self.source))
        weight = int(self.net.places("Q")[j, 0]), Tie("queries tips", j, pick=True)
        match state.phase:
            case Phase.VECTORS:
                return self.query.vectors()
            case Phase.SCORE:
                return self.query.score(state.at)
            case Phase.SCALE:
                return self.query.scale(step)
            case Phase.SOFTMAX:
                return self.query.softmax(step)
            case Phase.SUM:
                return self.query.add(state.at)
            case Phase.START:
                given, wanted = ("".join(LETTERS[i] for i in row) for row in (self.example, self.example[self.source]))
                caption = tr(
                    "Now the vectors are learnt. The task is to turn “{given}” into “{wanted}”, and likewise any "
                    "letters. A query has the colour of the key that it needs.",
                    given=given,
                    wanted=wanted,
                )
                return Telling(tr("A head learning"), caption, [FORMULA], self._weight(step))
            case Phase.UPDATE:
                return self.tell_update(state, *weight)
            case Phase.EPOCH:
                return self.tell_last_update(step, self._aim(state), *weight, tr("the marked query's x"))
            case Phase.DIVERGED:
                return overshot(state.training)
            case Phase.DONE:
                caption = tr(
                    "It was shown only inputs and answers, and gets {share} of new letters right.",
                    share=percent(step.measures["test_accuracy"]),
                )
                return Telling(tr("The result"), join(self._aim(state), caption), [FORMULA], self._weight(step))
            case _:
                assert_never(state.phase)

    def _aim(self, state: State[Phase]) -> Words:
        aim = self._signals(state)["attention"][np.arange(len(self.source)), self.source].mean()
        return tr("The queries put {share} of their weight on the right places.", share=percent(np.nan_to_num(aim)))

    def _weight(self, step: Step[State[Phase]]) -> list[Work]:
        """That one query gives to one key."""
        s, n = self._signals(step.state), len(self.source)
        i, j = divmod(step.picked("attention", int(self.source[0]), n * n), n)
        dot = weighted(s["Q"][i], s["K"][j], lambda _: Tie("queries tips", i), lambda _: Tie("keys tips", j))
        return [
            Work("s", dot / sqrt(2) if self.settings.scaled else dot, s["scores"][i, j]),
            Work("a", share(s["scores"][i], j), s["attention"][i, j], tie=Tie("attention", (i, j), pick=True)),
        ]


LESSON = Attention
