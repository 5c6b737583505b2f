from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.copies import Copies
from mllab.lessons.measures.pca.about import MAX_COLUMNS, Settings
from mllab.lessons.measures.pca.algorithm import Phase, State, deviations, pca, project, reconstruct, scores
from mllab.lessons.measures.pca.charts import AXES, TRIAL, TURNED, covariance_matrix, variance_chart
from mllab.lessons.measures.pca.story import PHASES, Story
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Ellipses, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import Words, tr, vector

ARROWS, TIED = len(AXES), 300  # axes that are drawn, and points tied to their projections
LOST = Role.WARNING


class Pca(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, d = self.settings.k, job.X.shape[1]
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
        self.example = 0  # the row that is worked, unless another is clicked
        self.story = Story(job, self.settings)

    def run(self, rng: Rng) -> Iterator[State]:
        for state in pca(self.job.X, self.k):
            if state.phase is Phase.DATA:  # one that is well out along both axes
                ends = np.abs(project(self.job.X[:TIED], state.mean, state.axes[:2]))
                self.example = int((ends[:, 1] * np.sqrt(ends[:, 0])).argmax())
            yield state

    def pace(self) -> Pace:
        return {Phase.AXIS: Keep(first=ARROWS)}

    def measure(self, state: State) -> Measures:
        return {name: value for name, value in (("kept", state.kept), ("error", state.error)) if value is not None}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step.state, step.picked_row(self.job, self.example), self._trial(step.state))

    def _trial(self, state: State) -> Floats:
        """The user's direction, in the plane that is drawn."""
        places = self.settings.direction
        way = np.array(places[0]) - self.job.place(state.mean) if places else np.array([0.8, -0.6])
        way[0] += not way.any()
        return self.job.projection.axes @ way / np.hypot(*way)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        return {
            PLANE: self._plane(state),
            "new": self._new(state, step.picked_row(self.job, self.example)),
            "covariance": covariance_matrix(state, self.job, self.settings).plot(),
            "variance": variance_chart(state, self.job, self.k, self._trial(state)),
        }

    def _plane(self, state: State) -> Plot:
        job, phase, mean = self.job, state.phase, self.job.place(state.mean[None])
        flat = job.projection.axes
        marks: list[Mark] = []
        legend = [Key(tr("mean"), Role.INK, "cross")]
        if phase in (Phase.COVARIANCE, Phase.AXIS, Phase.ROTATE):
            marks.append(_ellipse(mean, flat.T @ state.covariance @ flat))
        onto = self._trial(state)[None] if phase is Phase.TRY else state.axes[: self.k]
        flattened = phase in (Phase.TRY, Phase.RECONSTRUCT, Phase.DONE)
        if phase in (Phase.TRY, Phase.PROJECT, Phase.RECONSTRUCT, Phase.DONE):
            marks += self._shadows(state, onto, flattened)
        marks.append(job.cloud(job.y, job.test.y, np.full(len(job.X), phase in TURNED[1:])))
        if phase in TURNED[1:]:  # copies take over, and leave the points behind
            xy = reconstruct(project(self.copies.X, state.mean, onto), state.mean, onto) if flattened else self.copies.X
            marks += self.copies.marks(job.place(xy))
        if phase in (Phase.TRY, Phase.RECONSTRUCT, Phase.DONE):
            legend.append(Key(tr("lost"), LOST, "line"))
        marks += self._axes(state, mean, state.axes @ flat * np.sqrt(state.variances)[:, None])
        marks.append(Points(key="mean", xy=mean, shape="cross", size=17))
        if phase is Phase.TRY:
            reach = 0.36 * min(job.bounds.width, job.bounds.height)
            marks.append(
                Points(
                    key="handle",
                    xy=mean + reach * onto @ flat,
                    colour=TRIAL,
                    size=24,
                    outlined=True,
                    drag=Drag("direction"),
                )
            )
        return job.plane(marks, legend)

    def _shadows(self, state: State, onto: Floats, flattened: bool) -> list[Mark]:
        """The line that the points fall on, and each one's way there."""
        X, marks = self.job.X[:TIED], list[Mark]()
        feet = self.job.place(reconstruct(project(X, state.mean, onto), state.mean, onto))
        if len(onto) == 1:
            ends = self.job.place(
                state.mean + np.outer([-3, 3], onto[0]) * max(self.job.bounds.width, self.job.bounds.height)
            )
            marks.append(
                Paths(key="line", lines=[ends], colour=TRIAL if state.phase is Phase.TRY else AXES[0], width=2)
            )
        if flattened:
            marks.append(
                Segments(
                    key="lost",
                    start=self.job.xy[:TIED],
                    end=feet,
                    colour=LOST,
                    opacity=0.6 if len(X) <= 100 else 0.3,
                    motion="grow",
                )
            )
        if state.phase is Phase.TRY:
            marks.append(Points(key="feet", xy=feet, colour=TRIAL, size=8))
        return marks

    def _axes(self, state: State, origin: Floats, deviation: Floats) -> list[Mark]:
        """Arrows two deviations long. Once the points are projected, only the axes kept."""
        count = min(state.found, ARROWS, self.k if state.phase in TURNED[1:] else ARROWS)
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
            return state.mean * (state.phase is not Phase.DATA), np.eye(d, 2)
        basis = state.axes[:2].T
        if state.phase is Phase.ROTATE:
            return state.mean, basis
        return state.mean, basis * (np.arange(2) < self.k) / (deviations(state)[:2] if self.settings.whiten else 1)

    def _new(self, state: State, row: int) -> Plot:
        (origin, basis), turned = self._view(state), state.phase in TURNED
        xy = (self.copies.X - origin) @ basis
        # One view holds the cloud however it turns, and before it is centred too, unless that is far away.
        centred = self.copies.X - state.mean
        radius = np.hypot(
            *(xy if state.phase in TURNED[1:] and self.settings.whiten else centred @ state.axes[:2].T).T
        ).max()
        corners = radius * np.array([[-1.0, -1], [1, 1]])
        if state.phase in (Phase.DATA, Phase.CENTRE) and np.abs(state.mean[:2]).max() < 4 * radius:
            corners = np.vstack([corners, self.copies.X[:, :2]])
        elif state.phase is Phase.DATA:
            corners = xy
        bounds, zero = Bounds.around(corners, 0.05), np.zeros((1, 2))
        far = 9 * max(bounds.width, bounds.height) * np.eye(2)
        marks: list[Mark] = [Segments(key="zero", start=-far, end=far, colour=Role.FAINT, motion="cut")]
        if state.phase not in (Phase.DATA, Phase.CENTRE):
            marks.append(_ellipse(zero, basis.T @ state.covariance @ basis))
        marks += self.copies.marks(xy)
        marks += self._axes(
            replace(state, found=min(state.found, 2)) if turned else state,
            zero,
            state.axes[:ARROWS] @ basis * np.sqrt(state.variances[:ARROWS, None]),
        )
        marks.append(Points(key="example", xy=(self.job.X[[row]] - origin) @ basis, shape="ring", size=22))
        x, y = ("PC1", "PC2") if turned else self.job.names[:2]
        return Plot(marks, bounds, Axis(x), Axis(y))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state = step.state
        if pointer.panel == "covariance":
            return covariance_matrix(state, self.job, self.settings).probe(pointer)
        if pointer.panel not in (PLANE, "new"):
            return None
        (origin, basis), X, kept = self._view(state), self.copies.X, state.axes[: self.k]
        near = pointer.nearest(self.job.place(X) if pointer.panel == PLANE else (X - origin) @ basis)
        if near is None and not (pointer.panel == PLANE and self.job.planar):
            return None
        x = pointer.xy if near is None else X[[near]]
        back = reconstruct(project(x, state.mean, kept), state.mean, kept)
        text: list[Words] = [
            f"x = {vector(x[0], self.job.digits)}",
            f"z = {vector(scores(x, state, self.k, self.settings.whiten)[0])}",
            tr("Its reconstruction is {d} away.", d=np.linalg.norm(x - back) if self.k < x.size else 0),
        ]
        start, end = self.job.place(x), self.job.place(back)
        way = Segments(key="way", start=start, end=end, colour=LOST, width=2.5, arrow=True)
        return Probe(text, {PLANE: [way, _ring(start)], "new": [_ring((x - origin) @ basis)]})

    def result(self, state: State) -> dict[str, Any]:
        names = [f"PC{j + 1}" for j in range(self.k)]
        return {
            "mean": state.mean.tolist(),
            "components": state.axes[: self.k].tolist(),
            "variances": state.variances.tolist(),
            **self.measure(state),
            "transformed": self.copies.columns(names, lambda X: scores(X, state, self.k, self.settings.whiten)),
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
