"""Permutation importance: how much worse a trained model does when one column is shuffled among the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.documents.experiment import Experiment
from mllab.documents.sweep import CHART, PICTURES, Code
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.maths.history import Round
from mllab.progress import counted
from mllab.runs.sweeps.outcomes import last_state
from mllab.scene.charts import bars
from mllab.scene.formula import Work, term
from mllab.scene.frame import NO_PLOT, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Role
from mllab.scene.ties import Tie
from mllab.text import join, number, quoted, tr

REPEATS, MOST_ROWS, MOST_BARS = 5, 5000, 20


class Phase(StrEnum):
    SHUFFLE = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    usual: float  # the error with nothing shuffled
    shuffled: Floats  # the mean error with each column so far shuffled

    @property
    def rises(self) -> Floats:
        return self.shuffled - self.usual


class ImportanceLesson(Lesson[State]):
    phases = {Phase.SHUFFLE: (tr("Shuffle a column"), Code.KEEP), Phase.DONE: (tr("Compare"), Code.COMPARE)}  # noqa: RUF012

    def __init__(self, job: Job, experiment: Experiment) -> None:
        super().__init__(job)
        self.base = experiment.base
        self.columns = list(dict.fromkeys(job.columns))  # a nominal column's indicators are shuffled together
        self.names = [job.data.columns[i].name for i in self.columns]

    def run(self, rng: Rng) -> Iterator[State | None]:
        lesson, trained = yield from last_state(self.base)
        job, predict = self.job, partial(lesson.predict, trained)
        part = job.test if len(job.test.rows) else job.train
        rows = np.sort(rng.permutation(len(part.y))[:MOST_ROWS])
        X, y = part.X[rows], part.y[rows]

        def error(X: Floats) -> float:
            return float(np.mean((predict(X) - y) ** 2 if job.takes == "values" else predict(X) != y))

        usual, shuffled = error(X), list[float]()
        for t, column in enumerate(counted(self.columns, len(self.columns)), 1):
            own, errors = np.array(job.columns) == column, []
            for _ in range(REPEATS):
                errors.append(error(np.where(own, X[rng.permutation(len(X))], X)))
                yield None
            shuffled.append(float(np.mean(errors)))
            yield State(Phase.SHUFFLE, (t,), usual, np.array(shuffled))
        yield State(Phase.DONE, (), usual, np.array(shuffled))

    def pace(self) -> Pace:
        return {Phase.SHUFFLE: Keep(first=MOST_BARS, of=len(self.columns), spread=60)}

    def measure(self, state: State) -> Measures:
        return {"error": state.usual}

    def result(self, state: State) -> dict[str, Any]:
        return {"importance": dict(zip(self.names, state.rises.tolist(), strict=False))}

    def _shown(self, state: State) -> list[int]:
        order = np.argsort(-state.rises, kind="stable").tolist()
        return order[:MOST_BARS] if state.phase is Phase.DONE else sorted(order)[-MOST_BARS:]

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        shown = self._shown(step.state)
        title = tr("The rise in {error} when a column is shuffled", error=self._error)
        plot = bars([self.names[i][:18] for i in shown], step.state.rises[shown], Role.ACCENT, title=title)
        return {CHART: plot, **dict.fromkeys(PICTURES, NO_PLOT)}

    @property
    def _error(self) -> Any:
        return tr("mean squared error") if self.job.takes == "values" else tr("error rate")

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        shown, bar = self._shown(step.state), round(pointer.x)
        if pointer.panel != CHART or not 0 <= bar < len(shown):
            return None
        return Probe([tr("{name}: {value}", name=self.names[shown[bar]], value=number(step.state.rises[shown[bar]]))])

    def tell(self, step: Step[State]) -> Telling:
        state, shown = step.state, self._shown(step.state)
        bar = step.picked("bars", 0 if state.phase is Phase.DONE else len(shown) - 1, len(shown))
        i = shown[bar]
        caption = tr(
            "With {column} shuffled {n} times among the rows, the {error} is on average {shuffled}, against {usual}.",
            column=quoted(self.names[i]),
            n=REPEATS,
            error=self._error,
            shuffled=state.shuffled[i],
            usual=state.usual,
        )
        rows = (
            tr("These are the held-out rows.")
            if len(self.job.test.rows)
            else tr("These are the training rows, on which a model can lean on noise. Hold some out to be sure.")
        )
        twins = state.phase is Phase.DONE and tr("Columns that say the same can hide each other's worth.")
        work = Work("I", term(state.shuffled[i]) - state.usual, state.rises[i], tie=Tie("bars", bar, pick=True))
        table = Table(
            tr("Importance"), [tr("Column"), "I"], [Row([self.names[j], state.rises[j]], None, j == i) for j in shown]
        )
        return Telling(
            tr("Permutation importance"), join(caption, rows, twins or None), [r"I_j=E_{\pi(j)}-E"], [work], table
        )
