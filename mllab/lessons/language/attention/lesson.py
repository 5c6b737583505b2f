from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.diagrammed import Sketches
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.memo import Memo
from mllab.lessonkit.trained import Snapshot, Trained, snapshots
from mllab.lessons.language.attention.algorithm import Head, source_of
from mllab.lessons.language.attention.query import FORMULA, PHASES, Query, arrows, plane
from mllab.lessons.neural.sequences import BATCH, LETTERS, NONE, samples, scores
from mllab.maths.optimisers import Adam
from mllab.maths.training import train
from mllab.scene.charts import SHARE
from mllab.scene.diagram import Box, Diagram
from mllab.scene.frame import Explanation
from mllab.scene.marks import Labels, Points, Role, Segments
from mllab.text import join, percent, tex, tr

EXAMPLE = np.array([2, 0, 1, 3, 1, 0])
_training: Memo[Snapshot] = Memo()


class Attention(Trained):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        v = self.values
        self.query, self.net = Query(job), Head(NONE, v["items"], v["positions"], v["scaled"])
        self.example, self.source = EXAMPLE[: v["items"]], source_of(v["task"], v["items"])

    def run(self, rng: Rng) -> Iterator[Snapshot | None]:
        v = self.values
        if v["part"] != "head":
            yield from (Snapshot(phase, 0, np.empty(0), 0, {}, at) for phase, at in self.query.walk)
        if v["part"] != "vectors":
            X, X_test = samples(v["items"], rng)
            states = train(self.net, X[:256], X[:256, self.source], Adam(v["rate"]), BATCH, v["epochs"], rng)
            judged = snapshots(
                states, v["epochs"], lambda theta: scores(self.net, theta, X_test, X_test[:, self.source])
            )
            yield from self.narrated(
                _training.replay(self.job, ("items", "scaled", "task", "positions", "rate", "epochs"), judged)
            )

    def result(self, state: Snapshot) -> dict[str, Any]:
        found = {"weights": self.query.weights.tolist(), "output": self.query.blend.tolist()}
        return found if state.phase in PHASES else found | {"alignment": self._signals(state)["attention"].tolist()}

    def _signals(self, state: Snapshot) -> dict[str, Floats]:
        tape = self.net.run(state.theta, self.example[None])
        return {name: tape.values(name)[0][0] for name in ("Q", "K", "attention", "blend")} | {"scores": tape.output[0]}

    def sketch(self, step: Step[Snapshot]) -> Sketches:
        state = step.state
        if state.phase in PHASES:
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
        d, answers, n = Diagram(535, 265), s["scores"].argmax(axis=1), len(self.example)
        box = d.numbers(Box(70, 38, 330, 218), s["attention"], tr("Weights"), top=1)
        d.texts(
            [box.cells(0, j).at(0.5, 0, dy=-17) for j in range(n)],
            [f"{j + 1}: {LETTERS[i]}" for j, i in enumerate(self.example)],
            17,
            bold=True,
        )
        d.texts([box.row(j).at(0) for j in range(n)], [f"q{j + 1}" for j in range(n)], 17, anchor="left", bold=True)
        right = answers == self.example[self.source]
        d.arrows([box.row(j).at(1, dx=4) for j in range(n)], [box.row(j).at(1, dx=48) for j in range(n)])
        d.nodes(
            [box.row(j).at(1, dx=68) for j in range(n)],
            32,
            np.where(right, 2, Role.WARNING),
            text=[LETTERS[i] for i in answers],
        )
        d.texts([(36, 21), (468, 21)], [tr("input"), tr("answer")], 14, Role.MUTED)
        return d

    def explain(self, step: Step[Snapshot]) -> Explanation:
        state = step.state
        if state.phase in PHASES:
            return self.query.explain(state.phase, state.at)
        if state.phase == "start":
            given, wanted = ("".join(LETTERS[i] for i in row) for row in (self.example, self.example[self.source]))
            caption = tr(
                "Now the vectors are learnt. The task is to turn “{given}” into “{wanted}”, and likewise any letters. "
                "A query has the colour of the key that it needs.",
                given=given,
                wanted=wanted,
            )
            return Explanation(tr("A head learning"), caption, 6, [FORMULA], [f"L={tex(step.measures['loss'])}"])
        aim = self._signals(state)["attention"][np.arange(len(self.source)), self.source].mean()
        remark = tr("The queries put {share} of their weight on the right places.", share=percent(np.nan_to_num(aim)))
        if state.phase != "done":
            return self.explain_epoch(step, 6, remark)
        caption = join(
            remark,
            tr(
                "It was shown only inputs and answers, and gets {share} of new letters right.",
                share=percent(step.measures["test_accuracy"]),
            ),
        )
        return Explanation(tr("The result"), caption, 6, [FORMULA], [f"L={tex(step.measures['loss'])}"])


LESSON = Attention
