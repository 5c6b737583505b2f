from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Ending, Remedy
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.preparation import check_powers
from mllab.lessonkit.room import require_room
from mllab.lessonkit.telling import Telling
from mllab.lessonkit.typed import typed_weights
from mllab.lessons.regression import common
from mllab.lessons.regression.linear_regression.about import Settings
from mllab.lessons.regression.linear_regression.algorithm import Features, Phase, State, descend
from mllab.lessons.regression.linear_regression.story import PHASES, Story
from mllab.maths.scaling import standard_units
from mllab.scene.charts import LOG, chart
from mllab.scene.frame import PLANE, Axis, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Field, Paths, Points, Role, Segments
from mllab.text import join, superscript, tr


class LinearRegression(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, d = self.settings, job.X.shape[1]
        require_room(job, lambda n, p: 3 * n * d * p + 4 * (d * p) ** 2, Settings.degree)  # features, and the Hessian
        self.features = self.rescaled = Features.rescaling(job.X, s.degree)
        (self.mean,), (self.unit,) = standard_units(job.y[:, None])
        note = tr("The weights w and η apply to rescaled columns: inputs within 0 to 1, and a standardised target.")
        if not s.standardise:
            check_powers(job.X, s.degree)
            self.features, self.mean, self.unit = Features(np.zeros(d), np.ones(d), s.degree), 0.0, 1.0
            note = tr("The weights and η apply to the columns as they are.")
        job.notes.append(join(note, tr("The steps are on MSE/2.")))
        self.F, self.y = self.features.of(job.X), (job.y - self.mean) / self.unit
        self.names = [name + superscript(p) for name in job.names for p in range(1, s.degree + 1)]
        self.start = self._start()
        self.hessian, self.pull = self.F.T @ self.F / len(self.y), self.F.T @ self.y / len(self.y)
        self.story = Story(self)

    def _start(self) -> Floats:
        """Rescaled weights may be given by the first two alone, as a drag gives them."""
        s, start = self.settings, np.zeros(self.F.shape[1])
        if s.standardise and (not s.start or len(s.start[0]) == 2):
            start[:2] = s.start[0] if s.start else (2.0, -1.5)
            return start
        return typed_weights(s.start, ["b", *self.names])[0] if s.start else start

    def run(self, rng: Rng) -> Iterator[State]:
        for state in descend(self.F, self.y, self.start, lambda: self.settings.rate, self.settings.steps):
            if state.phase is Phase.SOLVE and not self.settings.standardise:  # powers of raw values lose digits
                solved = np.linalg.lstsq(self.rescaled.of(self.job.X), self.y)[0]
                yield replace(state, w=np.append(*self.rescaled.in_own_units(solved)))
            else:
                yield state

    def pace(self) -> Pace:
        return {Phase.STEP: Keep(first=12, growth=1.15, of=self.settings.steps, last=1)}

    def progress(self, state: State) -> float:
        return state.t / max(self.settings.steps, 1)

    def ending(self, state: State) -> Ending:
        if state.phase is not Phase.DIVERGED:
            return Ending("done")
        safe = float(f"{len(self.y) / np.linalg.norm(self.F, 2) ** 2:.2g}")
        message = tr("Training diverged: a learning rate of {rate} is too large here.", rate=self.settings.rate)
        return Ending("diverged", message, (Remedy(tr("Use {rate}", rate=safe), {"rate": safe}),))

    def predict(self, state: State, X: Floats) -> Floats:
        return self.mean + self.unit * (self.features.of(X) @ state.w)

    def measure(self, state: State) -> Measures:
        return {
            "steps": state.t,
            "w0": state.w[0],
            "w1": state.w[1],
            **common.errors(self.job, lambda X: self.predict(state, X)),
        }

    def coefficients(self, state: State) -> tuple[float, dict[str, float]]:
        """In the units of the data as it was loaded, before any normalisation."""
        job, f = self.job, self.features
        intercept, rows = replace(f, low=f.low * job.scale + job.offset, span=f.span * job.scale).in_own_units(
            state.w * self.unit
        )
        terms = dict(zip(self.names, rows.ravel().tolist(), strict=True))
        return float(self.mean + intercept), terms

    def result(self, state: State) -> dict[str, Any]:
        intercept, terms = self.coefficients(state)
        bias, slopes = self.coefficients(replace(state, w=state.before) if state.phase is Phase.SOLVE else state)
        return {
            "predictions": self.job.predictions(lambda X: self.predict(state, X)),
            "intercept": intercept,
            "coefficients": terms,
            "descended": [bias, *slopes.values()],
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        return {
            PLANE: common.fit_plane(self.job, lambda X: self.predict(step.state, X), self.settings.degree == 1),
            "surface": self._surface(step),
            "loss": chart(common.error_curves(step, "steps"), tr("steps"), self.settings.steps, y=LOG),
        }

    def _surface(self, step: Step[State]) -> Plot:
        """The loss over the first two weights, with any others held where they are now."""
        w, H = step.state.w, self.hessian
        pull = self.pull[:2] - H[:2, 2:] @ w[2:]
        lowest = np.linalg.lstsq(H[:2, :2], pull)[0]

        def excess(xy: Floats) -> Floats:
            return ((xy - lowest) @ H[:2, :2] * (xy - lowest)).sum(axis=1)

        path = np.array([(m["w0"], m["w1"]) for m in step.history])
        box = Bounds.around(np.array([self.start[:2], lowest, lowest + 1, lowest - 1]), 0.25)
        levels = np.linspace(0, np.sqrt(excess(box.corners()).max()), 12) ** 2
        drag = Drag("start", rewind=True) if self.settings.standardise or len(w) == 2 else None
        marks = [
            Field(key="bowl", at=excess, levels=levels),
            Points(
                key="lowest", xy=lowest[None][: step.state.phase is Phase.SOLVE], shape="cross", size=24, motion="cut"
            ),
            Paths(key="path", lines=[path[:-1]], colour=Role.ACCENT, width=2),
            Segments(key="move", start=path[-2:][:1], end=path[-1:], colour=Role.ACCENT, width=2, motion="grow"),
            Points(key="start", xy=self.start[None, :2], hollow=True, size=19, drag=drag),
            Points(key="now", xy=path[-1:], colour=Role.ACCENT, size=14),
        ]
        return Plot(marks, box, Axis("w₀"), Axis("w₁"))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state, job = step.state, self.job
        if pointer.panel == "surface":
            tried = replace(state, w=np.concatenate([pointer.xy[0], state.w[2:]]))
            text = tr(
                "With these weights the error is {mse}.",
                mse=common.errors(job, lambda X: self.predict(tried, X))["train_mse"],
            )
            marks = common.fit_marks(job, lambda X: self.predict(tried, X))[1:] if job.curve else []
            return Probe([text], {PLANE: [replace(mark, colour=2) for mark in marks]})
        return common.probe(job, pointer, lambda X: self.predict(state, X))

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)


LESSON = LinearRegression
