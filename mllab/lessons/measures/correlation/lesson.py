from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.correlation import pictures
from mllab.lessons.measures.correlation.about import NAMES, Settings
from mllab.lessons.measures.correlation.algorithm import Phase, State, correlate, covariance
from mllab.lessons.measures.correlation.findings import Findings
from mllab.lessons.measures.correlation.story import PHASES, Story
from mllab.lessons.measures.meters import meters
from mllab.maths.histograms import equal_bins
from mllab.scene.frame import PLANE, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Points, Role, Segments
from mllab.text import Words, tr, vector

MOST_STEPS = 2000  # rectangles that can be stepped through


class Correlation(Lesson[State]):
    settings: Settings
    phases = PHASES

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
        s = self.settings
        self.methods = list(NAMES) if s.measure == "all" else [s.measure]
        job.chance.certain = True  # the result has the shuffles, whichever measure is worked through
        self.found = Findings(job.X, s.bins, np.random.default_rng([job.experiment.seed, 4]))
        if len(job.X) > pictures.MOST_RECTANGLES and s.measure != "information":
            job.notes.append(tr("All points count; {count} rectangles are drawn.", count=pictures.MOST_RECTANGLES))
        self.story = Story(job, self.found)

    def run(self, rng: Rng) -> Iterator[State]:
        return correlate(self.job.X, self.methods, self.settings.bins, MOST_STEPS)

    def pace(self) -> Pace:
        return {Phase.RECTANGLE: Keep(first=5, counted=True)}

    def measure(self, state: State) -> Measures:
        """Each from the step that is named after it. The last step compares all three."""
        known = (
            NAMES if state.phase == self.methods[-1] else self.methods[: state.round[0] - (state.phase not in NAMES)]
        )
        return {name: self.found.values[name] for name in known}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, found = step.state, self.found
        colours = [Role.ACCENT if method == state.method else Role.NONE for method in NAMES]
        names = [NAMES["pearson"], NAMES["spearman"], tr("Information, bits")]
        binned = state.method == "information"
        return {
            PLANE: self._plane(step),
            "work": pictures.histogram(found, state) if binned else pictures.sliding(found, state, self.job.digits),
            "terms": pictures.terms(found, state),
            "values": meters(
                names, list(map(step.measures.get, NAMES)), colours, np.array([1, 1, np.log2(found.bins)])
            ),
        }

    def _plane(self, step: Step[State]) -> Plot:
        job, X, state = self.job, self.job.X, step.state
        marks: list[Mark] = []
        if state.method == "pearson":
            centre = X.mean(axis=0)
            marks += [pictures.rectangles(X[: state.count], centre), pictures.cross(centre, job.bounds.scaled(9, 9))]
        elif state.method == "information":
            xs, ys = (equal_bins(column, self.found.bins)[0] for column in X.T)
            start = np.array([*((x, ys[0]) for x in xs), *((xs[0], y) for y in ys)])
            end = np.array([*((x, ys[-1]) for x in xs), *((xs[-1], y) for y in ys)])
            marks.append(Segments(key="grid", start=start, end=end, colour=Role.NONE, width=1.4))
            if state.phase is not Phase.INFORMATION:
                i, j = self.found.cell(step)
                marks.append(pictures.outline(Bounds(*xs[i : i + 2], *ys[j : j + 2])))
        marks.append(job.cloud(Role.MUTED))
        if state.phase is Phase.RECTANGLE:
            marks.append(Points(key="now", xy=X[[state.count - 1]], shape="ring", size=24))
        return job.plane(marks, pictures.SIGNS if state.method == "pearson" else ())

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        found, state = self.found, step.state
        if pointer.panel == "work" and state.method == "information":
            i, j = int(np.floor(pointer.x)), int(np.floor(pointer.y))
            if not (0 <= i < state.count and 0 <= j < found.bins):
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
        return {
            **found.values,
            "covariance": covariance(found.X),
            "shuffled": found.by_chance,
            "counts": found.counts.tolist(),
        }


LESSON = Correlation
