from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import USE_EUCLIDEAN, chosen_metric
from mllab.lessonkit.telling import Telling
from mllab.lessons.measures.copies import Copies
from mllab.lessons.measures.normalize.about import Settings
from mllab.lessons.measures.normalize.algorithm import Phase, State, fit, influence, normalise
from mllab.lessons.measures.normalize.story import PHASES, Story
from mllab.maths.scaling import standard_units
from mllab.scene.charts import SHARE, bars
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Labels, Mark, Paths, Points, Regions, Role, Segments
from mllab.text import number, tr, vector

OLD, NEW = Role.WARNING, 2


class Normalize(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if len(job.X) < 2:
            raise Unsuitable(tr("One point has no spread and no neighbours. Draw some more."), LESSON_DATA)
        if job.preparation.normalise != "none":
            job.notes.append(tr("The Normalise setting has already rescaled this data."))
        self.metric, self.copies = chosen_metric(job), Copies(job)
        # The point nearest to the ring on screen, where both axes are about equally long.
        middle, unit = np.median(job.xy, axis=0), standard_units(job.xy)[1]
        place = self.settings.query[0] if self.settings.query else middle + 0.6 * unit * (1, -1)
        self.row = int(np.hypot(*((job.xy - place) / unit).T).argmin())
        self.scaling = fit(job.X, self.settings.method, self.settings.gain)
        self.story = Story(job, self.row)

    def run(self, rng: Rng) -> Iterator[State | None]:
        try:
            yield from normalise(self.job.X, self.scaling, self.row, self.settings.k, self.metric)
        except np.linalg.LinAlgError:
            raise Unsuitable(
                tr("The points lie on a line or plane, so their covariance has no inverse for Mahalanobis distance."),
                USE_EUCLIDEAN,
            ) from None

    def measure(self, state: State) -> Measures:
        return {"changed": state.changed(self.scaling.method)} if state.after else {}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job = step.state, self.job
        shares = influence(state.apply(job.X))
        largest = np.sort(np.argsort(-shares)[:5])
        return {
            PLANE: self._plane(state),
            "true": self._to_scale(state),
            "x": self._curve(state, 0),
            "y": Plot([], job.bounds) if job.line else self._curve(state, 1),
            "influence": bars([job.names[j][:14] for j in largest], shares[largest], Role.ACCENT, SHARE),
        }

    def _ties(self, state: State, place: Callable[[Floats], Floats]) -> list[Mark]:
        """From the followed point to its neighbours, wherever `place` puts rows."""
        X, marks = self.job.X, list[Mark]()
        for key, near, colour in (("old", state.before, OLD), ("new", state.after.get(self.scaling.method), NEW)):
            if near is None:
                continue
            start, end = place(X[[self.row] * len(near.rows)]), place(X[near.rows])
            marks.append(
                Segments(
                    key=key,
                    start=start,
                    end=end,
                    colour=colour,
                    width=1.6 if key == "old" and state.after else 2.6,
                    dashed=key == "old",
                    motion="glide" if key == "old" else "grow",
                )
            )
            marks.append(
                Points(key=f"{key} rings", xy=end, colour=colour, shape="ring", size=25 if key == "old" else 31)
            )
        return marks

    def _box(self) -> Floats:
        """The corners of the range, or of one deviation round the mean."""
        job, offset = self.job, self.scaling.offset
        spread = self.scaling.scale * (np.ptp(job.X, axis=0) > 0)
        (x0, y0), (x1, y1) = job.place(np.array([offset - spread * (self.scaling.method != "minmax"), offset + spread]))
        band = job.bounds.height / 4 * job.line
        return Bounds(x0, x1, y0 - band, y1 + band).corners()

    def _plane(self, state: State) -> Plot:
        job, marks = self.job, list[Mark]()
        if state.phase in (Phase.FIT, Phase.SHIFT, Phase.SCALE):
            marks.append(Regions(key="box", polygons=[self._box()], colour=Role.ACCENT, fill=0.5, outline=1.5))
            marks.append(
                Points(
                    key="offset", xy=job.place(self.scaling.offset[None]), shape="cross", size=16, colour=Role.ACCENT
                )
            )
        marks += [*self._ties(state, job.place), job.cloud(job.y, job.test.y)]
        marks.append(Points(key="query", xy=job.xy[[self.row]], shape="ring", size=36, drag=Drag("query")))
        legend = [
            Key(tr("old neighbours"), OLD, "dashes"),
            *[Key(tr("new ones"), NEW, "line")] * bool(state.after),
        ]
        return job.plane(marks, legend, job.bounds.scaled(1.08, 1.1))

    def _window(self, state: State) -> tuple[Floats, float]:
        """The centre and size of the second panel's view. It holds the origin too, unless that is far away."""
        Z = self.job.place(state.apply(self.copies.X))
        if state.phase in (Phase.RAW, Phase.FIT, Phase.SHIFT):
            both = self.job.place(np.vstack([self.copies.X, self.copies.X - self.scaling.offset]))
            Z = both if np.ptp(both, axis=0).max() < 2.5 * np.ptp(Z, axis=0).max() else Z
        return (Z.min(axis=0) + Z.max(axis=0)) / 2, float(np.ptp(Z, axis=0).max()) or 1.0

    def _placer(self, state: State) -> Callable[[Floats], Floats]:
        """Every step fills the same square, so that the cloud changes shape smoothly even if its size leaps."""
        centre, size = self._window(state)
        return lambda X: (self.job.place(state.apply(X)) - centre) / size

    def _to_scale(self, state: State) -> Plot:
        (centre, size), place, job = self._window(state), self._placer(state), self.job
        zero = np.clip(-centre / size, -3, 3)
        Z = job.place(state.apply(job.X))
        ends = np.array([Z.min(axis=0), Z.max(axis=0)])
        (x0, y0), (x1, y1) = (ends - centre) / size
        digits = job.digits if state.phase in (Phase.RAW, Phase.FIT) else 3
        spans = [
            f"{name[:14]}: {number(low, digits)} … {number(high, digits)}"
            for name, (low, high) in zip(job.names, ends.T, strict=False)
        ]
        corners = Bounds(x0, x1, y0, y1).corners()
        marks: list[Mark] = [
            Segments(key="zero", start=zero - 9 * np.eye(2), end=zero + 9 * np.eye(2), colour=Role.FAINT),
            Labels(key="origin", xy=zero[None], text=["0"], colour=Role.MUTED, anchor="left"),
            Segments(
                key="extent", start=corners, end=np.roll(corners, 1, axis=0), colour=Role.MUTED, width=1, dashed=True
            ),
            *self.copies.marks(place(self.copies.X)),
            *self._ties(state, place),
            Points(key="query", xy=place(job.X[[self.row]]), shape="ring", size=32),
            Labels(
                key="x span", xy=np.array([[(x0 + x1) / 2, y0 - 0.03]]), text=[f"↔ {spans[0]}"], anchor="below", size=15
            ),
            Labels(
                key="y span",
                xy=np.array([[(x0 + x1) / 2, y1 + 0.03]]),
                text=["" if job.line else f"↕ {spans[1]}"],
                anchor="above",
                size=15,
            ),
        ]
        return Plot(marks, Bounds(-0.57, 0.57, -0.64, 0.64))

    def _curve(self, state: State, j: int) -> Plot:
        """What the method has done to one column so far."""
        X, name = self.job.X, self.job.names[j]
        grid = np.linspace(X.min(axis=0), X.max(axis=0), 80)
        line, rows, own = (
            np.column_stack([A[:, j], state.apply(A)[:, j]]) for A in (grid, X[:: -(-len(X) // 200)], X[[self.row]])
        )
        marks = [
            Paths(key="curve", lines=[line], colour=Role.ACCENT, width=2, motion="fade"),
            Points(key="rows", xy=rows, colour=Role.MUTED, size=6, motion="cut"),
            Points(key="query", xy=own, shape="ring", size=18, motion="cut"),
        ]
        return Plot(marks, Bounds.around(line, 0.12), Axis(), Axis(), title=tr("{name}: old to new", name=name[:14]))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if pointer.panel not in (PLANE, "true"):
            return None
        X, place = self.copies.X, self._placer(step.state)
        near = pointer.nearest(self.job.place(X) if pointer.panel == PLANE else place(X))
        if near is None and not (pointer.panel == PLANE and self.job.faithful):
            return None
        x = self.job.lift(pointer.xy) if near is None else X[[near]]
        new = self.scaling.apply(x)
        rings = {
            panel: [Points(key="probed", xy=xy, shape="ring", size=22, colour=Role.ACCENT)]
            for panel, xy in ((PLANE, self.job.place(x)), ("true", place(x)))
        }
        return Probe([f"{vector(x[0], self.job.digits)} → {vector(new[0])}"], rings)

    def result(self, state: State) -> dict[str, Any]:
        rows, after = self.job.train.rows, state.after.get(self.scaling.method)
        return {
            "offset": self.scaling.offset.tolist(),
            "scale": self.scaling.scale.tolist(),
            "row": int(rows[self.row]),
            "neighbours_before": rows[state.before.rows].tolist(),
            "neighbours_after": rows[after.rows].tolist() if after else None,
            "transformed": self.copies.columns(self.job.names, state.apply),
        }


LESSON = Normalize
