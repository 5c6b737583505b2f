"""Draws and scores the steps of an algorithm from the user's own file. docs/own-code.md says what it may yield."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from mllab.arrays import Floats, Ints, Rng
from mllab.documents.program import Code
from mllab.lessonkit import supervised
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.common import agreement, cluster_count
from mllab.lessons.regression.common import MSE, errors, target_cloud
from mllab.maths.history import Round
from mllab.maths.scores import sse
from mllab.runs.own.guard import SLOW, CodeError, Guard
from mllab.runs.own.inside import Odd
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Field, Mark, Paths, Points, Role
from mllab.text import Words, listed, tr

MOST_STEPS, MOST_POINTS = 2000, 5000
COLUMNS, ROWS = 280, 200  # of the grid on which a predictor is asked
WIDER, TALLER = 2.6, 2.0  # than the data
TINT = 0.45  # of its regions, whose steps from cell to cell are smoothed


@dataclass(frozen=True, eq=False)
class State:
    round: Round
    caption: str
    points: Floats | None = None
    labels: Ints | None = None
    answers: Floats | None = None  # the predictor's: for the training rows, the test rows, and then the grid
    phase: str = "step"


class Own(Lesson[State]):
    phases: ClassVar[Phases] = {"step": (tr("Your code"), Code.SHOW)}
    fields: ClassVar[tuple[str, ...]] = ("caption", "points", "labels", "predict")
    formula: ClassVar[str] = supervised.ACCURACY  # of its score

    def __init__(self, job: Job, guard: Guard) -> None:
        super().__init__(job)
        self._guard, self.box = guard, job.bounds.scaled(WIDER, TALLER)
        self.rows = len(job.X) + len(job.test.X)
        self.asked = np.vstack([job.X, job.test.X, self.grid()])

    def grid(self) -> Floats:
        return self.job.lift(self.box.grid(COLUMNS, ROWS)) if self.job.sliceable else self.job.X[:0]

    def run(self, rng: Rng) -> Iterator[State]:
        job = self.job
        job.chance.certain = True  # there is no telling whether the code draws numbers
        given = {"X": job.X.copy(), "y": job.y.copy()}
        self._guard.ask("begin", given, self.asked, job.experiment.seed, job.takes == "points", seconds=SLOW)
        for t in count(1):
            if (step := self._guard.ask("step", seconds=SLOW)) is None:
                break
            if t > MOST_STEPS:
                raise self.refusal(tr("It was stopped after {n} steps. Does it ever end?", n=MOST_STEPS))
            yield self._state(t, step)
        if t == 1:
            raise self.refusal(tr("It yields no step."))

    def refusal(self, why: Words) -> CodeError:
        return CodeError(tr("{name}: {value}", name=self._guard.program.path.name, value=why))

    def _state(self, t: int, step: dict[str, Any] | Odd) -> State:
        if isinstance(step, Odd) or not step.keys() <= set(self.fields):
            got = step.text if isinstance(step, Odd) else listed(step)
            why = tr("Step {n} must be a dict of {names}, but is {got}.", n=t, names=listed(self.fields), got=got)
            raise self.refusal(why)

        def field(name: str, fits: Any, wanted: Words) -> Any:
            if (value := step.get(name)) is None or (not isinstance(value, Odd) and fits(value)):
                return value
            got = value.text if isinstance(value, Odd) else f"{np.array2string(value, threshold=6)} {value.shape}"
            why = tr("In step {n}, {name} must give {wanted}, but gives {got}.", n=t, name=name, wanted=wanted, got=got)
            raise self.refusal(why)

        n, d = len(self.job.X), self.job.X.shape[1] + self.job.curve
        points = field(
            "points",
            lambda v: not v.size or (v.ndim <= 2 and v.shape[-1:] == (d,) and v.size <= d * MOST_POINTS),
            tr("at most {most} rows of {d} numbers", most=MOST_POINTS, d=d),
        )
        labels = field(
            "labels",
            lambda v: v.shape == (n,) and np.isin(v, np.arange(-1, self.most_labels)).all(),
            tr("{n} whole numbers from −1 to {most}", n=n, most=self.most_labels - 1),
        )
        answers = field("predict", lambda v: v.shape == (len(self.asked),) and self.possible(v), self.wanted)
        return State(
            (t,),
            step.get("caption", ""),
            None if points is None else points.reshape(-1, d),
            None if labels is None else labels.astype(np.int16),
            None if answers is None else answers.astype(self.kept_as),
        )

    # What differs between the tasks. These are a classifier's and a clusterer's.

    kept_as: ClassVar[type] = np.int16

    @property
    def most_labels(self) -> int:
        return len(self.job.data.classes)

    @property
    def wanted(self) -> Words:
        return tr("a whole number from 0 to {most} for each row", most=self.most_labels - 1)

    def possible(self, answers: Floats) -> bool:
        return bool(np.isin(answers, np.arange(self.most_labels)).all())

    def ground(self, state: State) -> list[Mark]:
        if state.answers is None or len(self.asked) == self.rows:
            return []
        grid = state.answers[self.rows :].reshape(ROWS, COLUMNS)
        seen = np.unique(grid)[:50]

        def scores(xy: Floats) -> Floats:
            shares = [self.looked_up(gaussian_filter(1.0 * (grid == label), 0.7), xy) for label in seen]
            return TINT * np.column_stack(shares)

        return [Field(key="classes", at=scores, colour=seen.astype(int), soft=True)]

    def looked_up(self, grid: Any, xy: Floats, outside: float = 0.0) -> Floats:
        box = self.box
        cells = [(xy[:, 1] - box.y0) / box.height * ROWS - 0.5, (xy[:, 0] - box.x0) / box.width * COLUMNS - 0.5]
        return np.asarray(map_coordinates(grid.astype(float), cells, order=1, cval=outside))

    def cloud(self, state: State) -> tuple[Mark, list[Key]]:
        return supervised.labelled(self.job), []

    def answers(self, state: State) -> Floats | None:
        """For the training rows, and then for any test rows that there is an answer for."""
        return state.labels if state.answers is None else state.answers[: self.rows]

    def draw(self, step: Step[State]) -> Mapping[str, Plot]:
        state, (cloud, legend) = step.state, self.cloud(step.state)
        marks = [*self.ground(state), cloud]
        if state.points is not None:
            xy = state.points if self.job.curve else self.job.place(state.points)
            finite = (np.abs(xy) < 1e100).all(axis=1)
            marks.append(Points(key="points", xy=xy[finite], size=22, shape="ring"))
        return {PLANE: self.job.plane(marks, legend)}

    def tell(self, step: Step[State]) -> Telling:
        return Telling(tr("Step {step}", step=step.index + 1), step.state.caption, [self.formula])

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return None

    def measure(self, state: State) -> Measures:
        if (found := self.answers(state)) is None:
            return {}
        n = len(self.job.X)
        parts = {"train_accuracy": (found[:n], self.job.y), "test_accuracy": (found[n:], self.job.test.y)}
        return {name: float((given == true).mean()) for name, (given, true) in parts.items() if len(given)}

    def result(self, state: State) -> dict[str, Any]:
        found = {} if state.points is None else {"points": state.points.tolist()}
        if (answers := self.answers(state)) is None:
            return found
        rows = np.concatenate([self.job.train.rows, self.job.test.rows])[: len(answers)]
        name = "labels" if self.job.takes == "points" else "predictions"
        return {name: self.job.per_row(self.named(answers), rows), **found}

    def named(self, answers: Any) -> Any:
        return np.array([*self.job.data.classes, None], object)[answers]


class Classifying(Own):
    def cloud(self, state: State) -> tuple[Mark, list[Key]]:
        """Labels without a predictor show as the points that they get wrong, dimmed."""
        return supervised.labelled(self.job, None if state.labels is None else state.labels != self.job.y), []


class Clustering(Own):
    formula = r"\text{SSE}=\sum_x\|x-\mu_{c(x)}\|^2"

    @property
    def most_labels(self) -> int:
        return 2**15

    def cloud(self, state: State) -> tuple[Mark, list[Key]]:
        if (labels := self.answers(state)) is None:
            return self.job.cloud(Role.NONE), []
        return self.job.cloud(np.where(labels < 0, Role.NOISE, labels)), []

    def answers(self, state: State) -> Any:
        return state.answers[: len(self.job.X)] if state.labels is None and state.answers is not None else state.labels

    def measure(self, state: State) -> Measures:
        if (labels := self.answers(state)) is None:
            return {}
        labels = labels.astype(int)
        placed = labels >= 0
        spread = {"sse": sse(self.job.X[placed], labels[placed])} if placed.any() else {}
        return spread | cluster_count(labels) | agreement(self.job, labels + 1)

    def named(self, answers: Any) -> Any:
        return answers


class Regressing(Own):
    fields = ("caption", "points", "predict")
    kept_as, formula = float, MSE

    @property
    def wanted(self) -> Words:
        return tr("a finite number for each row")

    def possible(self, answers: Floats) -> bool:
        return bool((np.abs(answers) < 1e100).all())

    def grid(self) -> Floats:
        return np.linspace(self.box.x0, self.box.x1, 5 * COLUMNS)[:, None] if self.job.curve else super().grid()

    def cloud(self, state: State) -> tuple[Mark, list[Key]]:
        return target_cloud(self.job)

    def ground(self, state: State) -> list[Mark]:
        if state.answers is None or len(self.asked) == self.rows:
            return []
        found, y = state.answers[self.rows :], self.job.y
        if self.job.curve:
            line = np.column_stack([self.asked[self.rows :], found])
            return [Paths(key="curve", lines=[line], colour=Role.ACCENT, width=3)]
        levels = np.linspace(y.min(), y.min() + (np.ptp(y) or 1), 9)
        return [Field(key="values", at=lambda xy: self.looked_up(found.reshape(ROWS, -1), xy, np.nan), levels=levels)]

    def measure(self, state: State) -> Measures:
        if (found := self.answers(state)) is None:
            return {}
        n = len(self.job.X)
        return errors(self.job, lambda X: found[:n] if X is self.job.X else found[n:])

    def named(self, answers: Any) -> Any:
        return answers


LESSONS = {"classification": Classifying, "clustering": Clustering, "regression": Regressing}
