from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessons.regression import common
from mllab.lessons.regression.linear_regression.algorithm import Features, State, descend
from mllab.maths.history import thinning
from mllab.maths.scaling import standard_units
from mllab.scene.charts import LOG, Curve, chart
from mllab.scene.frame import PLANE, Axis, Explanation, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Contours, Drag, Field, Mark, Paths, Points, Role, Segments
from mllab.text import apart, join, number, superscript, tex, tr

MOST_CELLS = 30_000_000


class LinearRegression(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        degree, span = self.values["degree"], np.ptp(job.X, axis=0)
        if degree > 1 and job.X.size * degree > MOST_CELLS:
            raise Unsuitable(
                tr("That degree makes too many features of these columns."), Remedy(tr("Use degree 1"), {"degree": 1})
            )
        self.features = Features(job.X.min(axis=0), np.where(span > 0, span, np.abs(job.X[0]) + 1), degree)
        self.F = self.features.of(job.X)
        (self.mean,), (self.unit,) = standard_units(job.y[:, None])
        self.y = (job.y - self.mean) / self.unit
        self.start = np.zeros(self.F.shape[1])
        self.start[:2] = self.values["start"][0] if self.values["start"] else (2.0, -1.5)
        self.rank = np.linalg.matrix_rank(self.F)
        self.hessian, self.pull = self.F.T @ self.F / len(self.y), self.F.T @ self.y / len(self.y)

    def run(self, rng: Rng) -> Iterator[State | None]:
        shown = thinning(12, 1.15, self.values["steps"]) | {self.values["steps"]}
        for state in descend(self.F, self.y, self.start, self.values["rate"], self.values["steps"]):
            yield state if state.phase != "step" or state.t in shown else None

    def ending(self, state: State) -> Ending:
        if state.phase != "diverged":
            return Ending("done")
        safe = float(f"{1 / np.linalg.eigvalsh(self.hessian)[-1]:.2g}")
        message = tr("Training diverged: a learning rate of {rate} is too large here.", rate=self.values["rate"])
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
        terms = {
            name + superscript(p): float(c)
            for name, row in zip(job.names, rows, strict=True)
            for p, c in enumerate(row, 1)
        }
        return float(self.mean + intercept), terms

    def result(self, state: State) -> dict[str, Any]:
        intercept, terms = self.coefficients(state)
        return {
            "predictions": self.job.predictions(lambda X: self.predict(state, X)),
            "intercept": intercept,
            "coefficients": terms,
        }

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        cloud, legend = common.target_cloud(job)
        marks: list[Mark] = [cloud]
        if job.curve:
            marks = [*self._fit(state), cloud]
        elif job.planar:
            levels = np.linspace(job.y.min(), job.y.max(), 9)
            marks.insert(
                0, Contours(key="fit", at=lambda xy: self.predict(state, xy), levels=levels, colour=Role.ACCENT)
            )
        curves = [
            Curve(tr("training"), step.curve("steps", "train_mse")),
            Curve(tr("test"), step.curve("steps", "test_mse"), Role.WARNING, dashed=True),
        ]
        return {
            PLANE: job.plane(marks, legend),
            "surface": self._surface(step),
            "loss": chart(curves, tr("steps"), self.values["steps"], y=LOG),
        }

    def _fit(self, state: State) -> list[Mark]:
        box, some = self.job.bounds.scaled(1.5, 1), self.job.xy[:: 1 + len(self.y) // 500]
        xs = np.linspace(box.x0, box.x1, 2 if self.features.degree == 1 else 240)
        line, fitted = (np.column_stack([x, self.predict(state, x[:, None])]) for x in (xs, some[:, 0]))
        return [
            Segments(key="residuals", start=some, end=fitted, colour=Role.WARNING, opacity=0.7),
            Segments(key="fit", start=line[:-1], end=line[1:], colour=Role.ACCENT, width=3.5),
        ]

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
        marks = [
            Field(key="bowl", at=excess, levels=levels),
            Points(key="lowest", xy=lowest[None], shape="cross", size=17),
            Paths(key="path", lines=[path[:-1]], colour=Role.ACCENT, width=2),
            Segments(key="move", start=path[-2:][:1], end=path[-1:], colour=Role.ACCENT, width=2, motion="grow"),
            Points(key="start", xy=self.start[None, :2], hollow=True, size=19, drag=Drag("start", rewind=True)),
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
            return Probe([text], {PLANE: [replace(self._fit(tried)[1], colour=2)] if job.curve else []})
        if pointer.panel != PLANE or job.X.shape[1] > 2:
            return None
        return Probe([tr("Predicted: {name}", name=self.predict(state, pointer.xy[:, : job.X.shape[1]])[0])])

    def explain(self, step: Step[State]) -> Explanation:
        state, mse = step.state, step.measures["train_mse"]
        intercept, terms = self.coefficients(state)
        rows = [Row([name, number(c, self.job.digits + 1)]) for name, c in (("1", intercept), *terms.items())]
        table = Table(tr("In the data's own units"), [tr("Term"), tr("Coefficient")], rows)
        error = [f"{tex(mse * len(self.y), 4)}/{len(self.y)}={tex(mse)}"]
        if state.phase == "start":
            caption = tr(
                "A residual is how far a point lies from the model. Each choice of weights is one place on the loss "
                "surface; this one gives {mse}.",
                mse=mse,
            )
            return Explanation(tr("A first guess"), caption, 1, [common.MSE], error, table)
        if state.phase == "solve":
            caption = join(
                tr("The gradient is zero at the bottom of the bowl, and solving for that goes straight there."),
                tr("The points do not fix every weight, so the smallest that fit are taken.")
                if self.rank < len(state.w)
                else None,
                common.verdict(step.measures),
            )
            return Explanation(tr("The exact solution"), caption, 4, [r"X^{T}X\,w=X^{T}y"], error, table)
        old, new = apart(step.history[step.index - 1]["train_mse"], mse)
        caption = tr(
            "The weights move straight downhill, across the contours. The error goes from {old} to {new}.",
            old=old,
            new=new,
        )
        if mse > step.history[step.index - 1]["train_mse"]:
            caption = tr(
                "The step jumps right across the valley and lands higher. The error goes from {old} to {new}.",
                old=old,
                new=new,
            )
        rate, g = self.values["rate"], state.gradient[1]
        filled = rf"w_1={tex(state.w[1] + rate * g)}-{tex(rate)}\times({tex(g)})={tex(state.w[1])}"
        symbols = r"w\leftarrow w-\eta\,\frac{1}{n}\sum_i(\hat y_i-y_i)\,x_i"
        return Explanation(tr("Gradient step {n}", n=state.t), caption, 3, [symbols], [filled], table)


LESSON = LinearRegression
