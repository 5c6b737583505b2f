"""Two views of many columns: any two of them as a plane, and all of them as parallel axes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.clustering.base import membership, point_name
from mllab.lessons.clustering.common import ACROSS, UP
from mllab.maths.labels import UNSEEN
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, listed, tr

MOST_COLUMNS, MOST_LINES, MOST_POINTS = 50, 240, 5000


def _drawn(colours: Ints) -> Ints:
    """With the clusters on top."""
    return np.argsort(colours >= 0, kind="stable")[:: len(colours) // MOST_POINTS + 1]


class Columns:
    def __init__(self, job: Job) -> None:
        self.job, self.d = job, job.X.shape[1]
        if self.d > MOST_COLUMNS:
            message = tr(
                "This lesson takes at most {most} columns, not {count}. Choose fewer features.",
                most=MOST_COLUMNS,
                count=self.d,
            )
            raise Unsuitable(message, LESSON_DATA)
        for name in ("across", "up"):
            job.offer(name, job.names)
        self.low, self.span = job.X.min(axis=0), np.ptp(job.X, axis=0)

    def named(self, columns: Iterable[int]) -> Words:
        return listed(self.job.names[c] for c in columns)

    def pair(self, wanted: Sequence[int]) -> tuple[int, int]:
        """The user's choice, and where that is auto, the first of `wanted`."""
        chosen = [min(int(self.job.value(axis)), self.d) - 1 for axis in (ACROSS, UP)]
        spare = (c for c in dict.fromkeys([*wanted, 0, 1]) if c not in chosen)
        across, up = (c if c >= 0 else next(spare) for c in chosen)
        return (0, 1) if self.d == 2 and max(chosen) < 0 else (across, up)

    def plane(
        self, pair: tuple[int, int], colours: Ints, under: Sequence[Mark], over: Sequence[Mark], legend: Sequence[Key]
    ) -> Plot:
        if pair == (0, 1):
            return self.job.plane([*under, self.job.cloud(colours), *over], legend)
        few = _drawn(colours)
        xy, size = self.job.X[:, pair], 9 if len(colours) <= 1000 else 6
        points = Points(key="projected", xy=xy[few], colour=colours[few], shape="class", size=size, motion="fade")
        x, y = (Axis(self.job.names[c]) for c in pair)
        return Plot([*under, points, *over], Bounds.around(xy), x, y, legend, drawable=False)

    def worked(self, step: Step[Any], pair: tuple[int, int], colours: Ints, usual: int) -> tuple[int, Tie]:
        """The point whose arithmetic is shown, in whichever mark the plane has."""
        if pair == (0, 1):
            point = step.picked_row(self.job, usual)
            return point, self.job.tie(point, pick=True)
        few = _drawn(colours)
        clicked = step.picked("projected", -1, len(few))
        point = usual if clicked < 0 else int(few[clicked])
        return point, Tie("projected", np.flatnonzero(few == point), pick=True)

    def heights(self, X: Floats) -> Floats:
        """Each column from 0 to 1."""
        return (X - self.low) / np.where(self.span > 0, self.span, 1)

    def lines(self, key: str, X: Floats, colours: Ints, width: float, opacity: float) -> Mark:
        few = slice(None, None, len(X) // MOST_LINES + 1)
        heights = self.heights(X[few])
        places = np.stack([np.broadcast_to(np.arange(self.d), heights.shape), heights], axis=2)
        start, end = places[:, :-1].reshape(-1, 2), places[:, 1:].reshape(-1, 2)
        return Segments(
            key=key,
            start=start,
            end=end,
            colour=colours[few].repeat(self.d - 1),
            width=width,
            opacity=opacity,
            motion="cut",
        )

    def parallel(self, marks: Sequence[Mark]) -> Plot:
        feet = np.column_stack([np.arange(self.d), np.zeros(self.d)])
        axes = Segments(key="axes", start=feet, end=feet + np.array([0, 1]), colour=Role.MUTED, width=1.5)
        names = Labels(key="names", xy=feet, text=self.job.names, anchor="below", size=15)
        return Plot([axes, *marks, names], Bounds(-0.3, self.d - 0.3, -0.17, 1.05))

    def probe(self, pointer: Pointer, pair: tuple[int, int], labels: Ints | None) -> Probe | None:
        """One row, lit in both views."""
        X = self.job.X
        if pointer.panel == PLANE:
            point = pointer.nearest(X[:, pair])
        else:
            column = int(np.clip(round(pointer.x), 0, self.d - 1))
            point = pointer.nearest(np.column_stack([np.full(len(X), column), self.heights(X)[:, column]]))
        if point is None:
            return None
        text = membership(point_name(self.job, point), UNSEEN if labels is None else labels[point])
        ring = Points(key="lit", xy=X[[point]][:, pair], shape="ring", size=22, colour=Role.ACCENT)
        return Probe([text], {PLANE: [ring], "columns": [self.lines("lit", X[[point]], np.array([Role.INK]), 3, 1)]})
