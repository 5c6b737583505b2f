from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessons.measures.copies import Copies
from mllab.lessons.measures.pca.about import MAX_COLUMNS
from mllab.lessons.measures.pca.algorithm import State, error, pca, project, reconstruct
from mllab.lessons.measures.pca.charts import AXES, TRIAL, TURNED, covariance_matrix, variance_chart
from mllab.lessons.measures.pca.story import Story, deviations
from mllab.scene.frame import PLANE, Axis, Explanation, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Ellipses, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import Words, tr, vector

NARRATED, TIED = 4, 300  # axes that get a step, and points tied to their projections
LOST = Role.WARNING


class Pca(Lesson[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, d = self.values["k"], job.X.shape[1]
        if d > MAX_COLUMNS:
            raise Unsuitable(
                tr("This lesson takes at most {most} columns, and the data has {count}.", most=MAX_COLUMNS, count=d),
                LESSON_DATA,
            )
        if not np.ptp(job.X, axis=0).any():
            raise Unsuitable(tr("All the points are in one place, so there is no variance to follow."), LESSON_DATA)
        if self.k > d:
            message = tr("There are only {d} columns, so there are only {d} components.", d=d)
            raise Unsuitable(message, Remedy(tr("Keep all {d}", d=d), {"k": d}))
        self.copies = Copies(job)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X = self.job.X
        for state in pca(X):
            if state.phase == "data":
                kept = state.axes[: self.k]
                self.error = error(X, state.mean, kept) if state.variances[self.k :].any() else 0.0
                ends = np.abs(project(X[:TIED], state.mean, state.axes[:2]))
                self.story = Story(self.job, self.k, int((ends[:, 1] * np.sqrt(ends[:, 0])).argmax()))
            yield None if state.phase == "axis" and state.found > NARRATED else state

    def measure(self, state: State) -> Measures:
        return {"kept": float(1 - state.variances[self.k :].sum() / state.variances.sum()), "error": self.error}

    def explain(self, step: Step[State]) -> Explanation:
        return self.story.explain(step.state, self._trial(step.state), self.error)

    def _trial(self, state: State) -> Floats:
        """The user's direction, in the plane of the two drawn columns."""
        u, places = np.zeros(len(state.mean)), self.values["direction"]
        u[:2] = np.array(places[0]) - state.mean[:2] if places else (0.8, -0.6)
        u[0] += not u.any()
        return u / np.hypot(*u[:2])

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        return {
            PLANE: self._plane(state),
            "new": self._new(state),
            "covariance": covariance_matrix(state, self.job).plot(),
            "variance": variance_chart(state, self.job, self._trial(state)),
        }

    def _plane(self, state: State) -> Plot:
        job, phase, mean = self.job, state.phase, state.mean[None, :2]
        marks: list[Mark] = []
        legend = [Key(tr("mean"), Role.INK, "cross")]
        if phase in ("covariance", "axis", "rotate"):
            marks.append(_ellipse(mean, state.covariance[:2, :2]))
        onto = self._trial(state)[None] if phase == "try" else state.axes[: self.k]
        flattened = phase in ("try", "reconstruct", "done")
        if phase in ("try", "project", "reconstruct", "done"):
            marks += self._shadows(state, onto, flattened)
        marks.append(job.cloud(job.y, job.test.y, np.full(len(job.X), phase in TURNED[1:])))
        if phase in TURNED[1:]:  # copies take over, and leave the points behind
            xy = reconstruct(project(self.copies.X, state.mean, onto), state.mean, onto) if flattened else self.copies.X
            marks += self.copies.marks(xy[:, :2])
        if phase in ("try", "reconstruct", "done"):
            legend.append(Key(tr("lost"), LOST, "line"))
        marks += self._axes(state, mean, state.axes[:, :2] * np.sqrt(state.variances)[:, None])
        marks.append(Points(key="mean", xy=mean, shape="cross", size=17))
        if phase == "try":
            reach = 0.36 * min(job.bounds.width, job.bounds.height)
            marks.append(
                Points(
                    key="handle",
                    xy=mean + reach * onto[:, :2],
                    colour=TRIAL,
                    size=24,
                    outlined=True,
                    drag=Drag("direction"),
                )
            )
        else:
            marks.append(Points(key="example", xy=job.xy[[self.story.example]], shape="ring", size=25))
        return job.plane(marks, legend)

    def _shadows(self, state: State, onto: Floats, flattened: bool) -> list[Mark]:
        """The line that the points fall on, and each one's way there."""
        X, marks = self.job.X[:TIED], list[Mark]()
        feet = reconstruct(project(X, state.mean, onto), state.mean, onto)[:, :2]
        if len(onto) == 1:
            ends = state.mean[:2] + np.outer([-3, 3], onto[0, :2]) * max(self.job.bounds.width, self.job.bounds.height)
            marks.append(Paths(key="line", lines=[ends], colour=TRIAL if state.phase == "try" else AXES[0], width=2))
        if flattened:
            marks.append(
                Segments(
                    key="lost",
                    start=X[:, :2],
                    end=feet,
                    colour=LOST,
                    opacity=0.6 if len(X) <= 100 else 0.3,
                    motion="grow",
                )
            )
        if state.phase == "try":
            marks.append(Points(key="feet", xy=feet, colour=TRIAL, size=8))
        return marks

    def _axes(self, state: State, origin: Floats, deviation: Floats) -> list[Mark]:
        """Arrows two deviations long. Once the points are projected, only the axes kept."""
        count = min(state.found, NARRATED, self.k if state.phase in TURNED[1:] else NARRATED)
        tips, colours = origin + 2 * deviation[:count], np.array(AXES[:count], int)
        return [
            Segments(key="axes", start=origin.repeat(count, axis=0), end=tips, colour=colours, width=4, arrow=True),
            Labels(
                key="names",
                xy=tips,
                text=[f"PC{j + 1}" for j in range(count)],
                colour=colours,
                anchor="above",
                bold=True,
                size=15,
            ),
        ]

    def _view(self, state: State) -> tuple[Floats, Floats]:
        """The second panel shows (x - origin) @ basis."""
        d = len(state.mean)
        if state.phase not in TURNED:
            return state.mean * (state.phase != "data"), np.eye(d, 2)
        basis = state.axes[:2].T
        if state.phase == "rotate":
            return state.mean, basis
        return state.mean, basis * (np.arange(2) < self.k) / (deviations(state)[:2] if self.values["whiten"] else 1)

    def _new(self, state: State) -> Plot:
        (origin, basis), turned = self._view(state), state.phase in TURNED
        xy = (self.copies.X - origin) @ basis
        # One view holds the cloud however it turns, and before it is centred too, unless that is far away.
        centred = self.copies.X - state.mean
        radius = np.hypot(
            *(xy if state.phase in TURNED[1:] and self.values["whiten"] else centred @ state.axes[:2].T).T
        ).max()
        corners = radius * np.array([[-1.0, -1], [1, 1]])
        if state.phase in ("data", "centre") and np.abs(state.mean[:2]).max() < 4 * radius:
            corners = np.vstack([corners, self.copies.X[:, :2]])
        elif state.phase == "data":
            corners = xy
        bounds, zero = Bounds.around(corners, 0.05), np.zeros((1, 2))
        far = 9 * max(bounds.width, bounds.height) * np.eye(2)
        marks: list[Mark] = [Segments(key="zero", start=-far, end=far, colour=Role.FAINT, motion="cut")]
        if state.phase not in ("data", "centre"):
            marks.append(_ellipse(zero, basis.T @ state.covariance @ basis))
        marks += self.copies.marks(xy)
        marks += self._axes(
            replace(state, found=min(state.found, 2)) if turned else state,
            zero,
            state.axes[:NARRATED] @ basis * np.sqrt(state.variances[:NARRATED, None]),
        )
        marks.append(
            Points(key="example", xy=(self.job.X[[self.story.example]] - origin) @ basis, shape="ring", size=22)
        )
        x, y = ("PC1", "PC2") if turned else self.job.names[:2]
        return Plot(marks, bounds, Axis(x), Axis(y))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state = step.state
        if pointer.panel == "covariance":
            return covariance_matrix(state, self.job).probe(pointer)
        if pointer.panel not in (PLANE, "new"):
            return None
        (origin, basis), X, kept = self._view(state), self.copies.X, state.axes[: self.k]
        near = pointer.nearest(X[:, :2] if pointer.panel == PLANE else (X - origin) @ basis)
        if near is None and not (pointer.panel == PLANE and self.job.planar):
            return None
        x = pointer.xy if near is None else X[[near]]
        back = reconstruct(project(x, state.mean, kept), state.mean, kept)
        text: list[Words] = [
            f"x = {vector(x[0], self.job.digits)}",
            f"z = {vector(self._scores(x, state)[0])}",
            tr("Its reconstruction is {d} away.", d=np.linalg.norm(x - back) if self.k < x.size else 0),
        ]
        way = Segments(key="way", start=x[:, :2], end=back[:, :2], colour=LOST, width=2.5, arrow=True)
        return Probe(text, {PLANE: [way, _ring(x[:, :2])], "new": [_ring((x - origin) @ basis)]})

    def _scores(self, X: Floats, state: State) -> Floats:
        Z = project(X, state.mean, state.axes[: self.k])
        return Z / deviations(state)[: self.k] if self.values["whiten"] else Z

    def result(self, state: State) -> dict[str, Any]:
        names = [f"PC{j + 1}" for j in range(self.k)]
        return {
            "mean": state.mean.tolist(),
            "components": state.axes[: self.k].tolist(),
            "variances": state.variances.tolist(),
            **self.measure(state),
            "transformed": self.copies.columns(names, lambda X: self._scores(X, state)),
        }


def _ring(xy: Floats) -> Mark:
    return Points(key="probed", xy=xy, shape="ring", size=22, colour=Role.ACCENT)


def _ellipse(centre: Floats, covariance: Floats) -> Mark:
    """Two deviations out. The symmetric root turns smoothly when the ellipse glides."""
    variances, axes = np.linalg.eigh(covariance)
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    return Ellipses(
        key="spread", centres=centre, axes=2 * root[None], colour=Role.MUTED, fill=0.5, width=1.5, dashed=True
    )


LESSON = Pca
