from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessons.measures.correlation import pictures
from mllab.lessons.measures.correlation.about import NAMES
from mllab.lessons.measures.correlation.algorithm import State, correlate
from mllab.lessons.measures.correlation.findings import Findings
from mllab.lessons.measures.correlation.story import Story
from mllab.lessons.measures.meters import meters
from mllab.maths.histograms import equal_bins
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import Words, tr, vector

NARRATED = 5  # rectangles that take a step each


class Correlation(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        for name, column in zip(job.names, job.X.T, strict=True):
            if np.ptp(column) == 0:
                message = tr(
                    "Column “{name}” never varies, so its deviation is 0 and correlation is 0/0, which is undefined. "
                    "It tells nothing about the other column.",
                    name=name,
                )
                raise Unsuitable(message, LESSON_DATA)
        self.found = Findings(job.X, self.values["bins"], np.random.default_rng([job.experiment.seed, 4]))
        job.chance.certain = True  # y is shuffled only when a caption or the result asks, after the run
        if len(job.X) > pictures.MOST_RECTANGLES and self.values["measure"] != "information":
            job.notes.append(tr("All points count; {count} rectangles are drawn.", count=pictures.MOST_RECTANGLES))
        self.story = Story(self.found, job.digits)

    def run(self, rng: Rng) -> Iterator[State]:
        methods = list(NAMES) if self.values["measure"] == "all" else [self.values["measure"]]
        return correlate(self.job.X, methods, self.values["bins"], NARRATED)

    def measure(self, state: State) -> Measures:
        return dict(self.found.values)

    def explain(self, step: Step[State]) -> Explanation:
        return self.story.explain(step.state)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, found = step.state, self.found
        colours = [Role.ACCENT if method == state.method else Role.NONE for method in NAMES]
        names = [NAMES["pearson"], NAMES["spearman"], tr("Information, bits")]
        binned = state.method == "information"
        return {
            PLANE: self._plane(state),
            "work": pictures.histogram(found, state) if binned else pictures.sliding(found, state, self.job.digits),
            "terms": pictures.terms(found, state),
            "values": meters(names, list(found.values.values()), colours, np.array([1, 1, np.log2(found.bins)])),
        }

    def _plane(self, state: State) -> Plot:
        job, X = self.job, self.job.X
        marks: list[Mark] = []
        if state.method == "pearson":
            centre = X.mean(axis=0)
            marks += [pictures.rectangles(X[: state.count], centre), pictures.cross(centre, job.bounds.scaled(9, 9))]
        elif state.method == "information":
            xs, ys = (equal_bins(column, self.found.bins)[0] for column in X.T)
            start = np.array([*((x, ys[0]) for x in xs), *((xs[0], y) for y in ys)])
            end = np.array([*((x, ys[-1]) for x in xs), *((xs[-1], y) for y in ys)])
            marks.append(Segments(key="grid", start=start, end=end, colour=Role.NONE, width=1.4))
            if cell := pictures.marked_cell(self.found, state):
                marks.append(pictures.outline(Bounds(*xs[cell[0] : cell[0] + 2], *ys[cell[1] : cell[1] + 2])))
        marks.append(job.cloud(Role.MUTED))
        if state.phase == "rectangle":
            marks.append(Points(key="now", xy=X[[state.count - 1]], shape="ring", size=24))
        return job.plane(marks, pictures.SIGNS if state.method == "pearson" else ())

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        found, state = self.found, step.state
        if pointer.panel == "work" and state.method == "information":
            i, j = int(np.floor(pointer.x)), int(np.floor(pointer.y))
            if not (0 <= i < found.bins and 0 <= j < found.bins):
                return None
            return Probe(
                [
                    tr(
                        "Count {count}, expected {expected}: {bits} bits",
                        count=found.counts[i, j],
                        expected=found.expected[i, j],
                        bits=found.terms[i, j],
                    )
                ]
            )
        row = pointer.nearest(found.X) if pointer.panel == PLANE else None
        if row is None:
            return None
        text: list[Words] = [
            vector(found.X[row], self.job.digits),
            tr("Signed area: {area}", area=found.areas[row]),
            tr("Ranks: {ranks}", ranks=vector(found.ranks[row], 7)),
        ]
        marks: dict[str, list[Mark]] = {PLANE: [pictures.rectangles(found.X[[row]], found.X.mean(axis=0), strong=True)]}
        if state.method != "information":
            xy = pictures.in_square(pictures.slid(found, state))[[row]]
            marks["work"] = [Points(key="same", xy=xy, shape="ring", size=24, colour=Role.ACCENT)]
        return Probe(text, marks)

    def result(self, state: State) -> dict[str, Any]:
        found = self.found
        covariance = float(found.areas.sum() / (found.n - 1))
        return {**found.values, "covariance": covariance, "shuffled": found.by_chance, "counts": found.counts.tolist()}


LESSON = Correlation
