from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.data.generators import Recipe
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.evaluation.vc_dimension.about import Settings
from mllab.lessons.evaluation.vc_dimension.algorithm import (
    DIMENSIONS,
    Level,
    Phase,
    State,
    capacity,
    confidence,
    labellings,
    monomials,
    structure,
)
from mllab.lessons.evaluation.vc_dimension.story import PHASES, Story, outcome
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds, clipped
from mllab.scene.marks import Field, Mark, Points, Regions, Role
from mllab.text import tr

DEGREES = 7
PLUS, MINUS = 0, 1  # colours
TILE = Bounds(-1.3, 1.3, -1.3, 1.3)


class VcDimension(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.family, self.N, self.eta = self.settings.family, self.settings.N, self.settings.eta
        self.centre = job.xy.mean(axis=0)
        self.reach = float(np.linalg.norm(job.xy - self.centre, axis=1).max()) or job.bounds.width / 4
        self.X, self.labellings = (job.xy - self.centre) / self.reach, labellings(len(job.X))
        self.across, self.story = 2 ** ((len(job.X) + 1) // 2), Story(self.settings, job.xy, self.centre, self.reach)

    def run(self, rng: Rng) -> Iterator[State]:
        self.sample = Recipe("moons", self.N, 0.6, int(rng.integers(2**31))).make()
        levels = structure(self.sample.xy / 5, self.sample.labels == PLUS, self.eta, DEGREES)
        return capacity(self.X, self.family, levels)

    def pace(self) -> Pace:
        return {Phase.TRY: Keep(of=len(self.labellings), spread=64, counted=True)}

    def measure(self, state: State) -> Measures:
        found = {"tried": len(state.shapes), "realised": sum(shape is not None for shape in state.shapes)}
        return found | (
            {"confidence": confidence(DIMENSIONS[self.family], self.N, self.eta)}
            if state.phase is not Phase.TRY
            else {}
        )

    def result(self, state: State) -> dict[str, Any]:
        possible = [shape is not None for shape in state.shapes]
        counts = {"labellings": len(possible), "realised": sum(possible), "shattered": all(possible)}
        return {**counts, "vc_dimension": DIMENSIONS[self.family], "degree": state.level.degree if state.level else 0}

    def _outline(self, shape: Floats, box: Bounds) -> Floats:
        """The positive side, within a box, in the units of self.X."""
        if self.family == "rectangles":
            polygon = Bounds(*shape.T.ravel().tolist()).corners().tolist()
        elif self.family == "lines":
            polygon = clipped(box.corners().tolist(), -shape[0], -shape[1], shape[2])
        else:
            middle = shape[:2] / (2 * shape[3])
            square = shape[2] / shape[3] + middle @ middle
            # Corners crowd on the side that faces the points, which is all that shows of a huge circle.
            turns = np.pi * np.linspace(-1, 1, 160) ** 3 + np.arctan2(-middle[1], -middle[0])
            polygon = (middle + np.sqrt(max(square, 0)) * np.column_stack([np.cos(turns), np.sin(turns)])).tolist()
        for a, b, c in ((1, 0, box.x1), (-1, 0, -box.x0), (0, 1, box.y1), (0, -1, -box.y0)):
            polygon = clipped(polygon, a, b, c)
        return np.reshape(polygon, (-1, 2))

    def _labelled(self, state: State, i: int) -> list[Mark]:
        shape, positive = state.shapes[i], self.labellings[i]
        area = [] if shape is None else [self._outline(shape, TILE.scaled(6, 6)) * self.reach + self.centre]
        signs = ["+" if p else "−" for p in positive]
        return [
            Regions(key="shape", polygons=area, colour=PLUS, fill=1.6, outline=2.5),
            Points(
                key="signs",
                xy=self.job.xy,
                colour=np.where(positive, PLUS, MINUS),
                size=30,
                text=signs,
                outlined=True,
                motion="cut",
            ),
        ]

    def _tiles(self, count: int) -> Floats:
        return np.column_stack(np.divmod(np.arange(count), self.across)[::-1]) * (2.9, -2.9)

    def _gallery(self, state: State) -> Plot:
        places, n = self._tiles(len(state.shapes)), len(self.X)
        areas = [
            self._outline(shape, TILE) + place
            for shape, place in zip(state.shapes, places, strict=True)
            if shape is not None
        ]
        frames = np.array([Role.WARNING if shape is None else Role.FAINT for shape in state.shapes])
        colours = np.where(self.labellings[: len(places)].ravel(), PLUS, MINUS)
        marks = [
            Regions(
                key="tiles",
                polygons=[TILE.corners() + place for place in places],
                colour=frames,
                fill=1.5,
                outline=1.6,
                motion="cut",
            ),
            Regions(key="areas", polygons=areas, colour=PLUS, fill=2, motion="cut"),
            Points(
                key="points",
                xy=(places[:, None] + self.X).reshape(-1, 2),
                colour=colours,
                shape="class",
                size=max(4, 22 - 2.6 * n),
                motion="cut",
            ),
        ]
        everything = self._tiles(len(self.labellings))
        return Plot(
            marks,
            Bounds.around(np.vstack([everything - 1.4, everything + 1.4]), 0.02),
            legend=[Key(tr("impossible"), Role.WARNING, "square", hollow=True)],
        )

    def _fit(self, level: Level) -> Plot:
        some = slice(None, None, 1 + self.N // 600)
        marks = [
            Field(key="border", at=lambda xy: np.outer(monomials(xy / 5, level.degree) @ level.weights, (1, -1))),
            Points(
                key="sample",
                xy=self.sample.xy[some],
                colour=self.sample.labels[some],
                shape="class",
                size=7,
                motion="cut",
            ),
        ]
        return Plot(marks, Bounds.around(self.sample.xy[some]), title=tr("A generated sample of {n}", n=self.N))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state = step.state
        failed = [i for i, shape in enumerate(state.shapes) if shape is None]
        shown = failed[0] if failed and state.phase is not Phase.TRY else len(state.shapes) - 1
        box = Bounds(*(np.array(TILE.scaled(1.1, 1.1)) * self.reach + self.centre.repeat(2)).tolist())
        plane = self.job.plane([self.job.cloud(Role.NONE), *self._labelled(state, shown)], bounds=box)
        if state.level is None:
            terms = np.array([(h, confidence(h, self.N, self.eta)) for h in range(1, 37)])
            bound = chart([Curve("", terms)], "h", 36, tr("How far the risk may exceed the training error"))
            here = Points(key="here", xy=terms[[DIMENSIONS[self.family] - 1]], colour=Role.WARNING, size=14)
            return {PLANE: plane, "all": self._gallery(state), "bound": replace(bound, marks=[*bound.marks, here])}
        h, empirical, term = np.array([level[1:4] for level in state.levels]).T
        curves = [
            Curve(tr("their sum"), np.column_stack([h, empirical + term]), Role.WARNING),
            Curve(tr("training error"), np.column_stack([h, empirical])),
            Curve(tr("capacity term"), np.column_stack([h, term]), Role.MUTED, dashed=True),
        ]
        return {PLANE: plane, "all": self._fit(state.level), "bound": chart(curves, "h", 36)}

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state = step.state
        i = pointer.nearest(self._tiles(len(state.shapes)), 60) if pointer.panel == "all" and not state.level else None
        if i is None:
            return None
        cover = Regions(
            key="cover", polygons=[TILE.scaled(6, 6).corners() * self.reach + self.centre], colour=Role.PAPER, fill=10
        )
        return Probe([outcome(state.shapes[i])], {PLANE: [cover, *self._labelled(state, i)]})

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)


LESSON = VcDimension
