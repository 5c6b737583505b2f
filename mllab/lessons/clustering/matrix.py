"""The names and the distance matrix of a data set that is small enough to work by hand."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.clustering.base import point_distance
from mllab.maths.distances import Metric
from mllab.scene.formula import Expression, Work, others, term, total
from mllab.scene.frame import Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Labels, Mark, Matrix, Role
from mllab.scene.ties import Tie
from mllab.text import number

NAMED, TABLED = 30, 10  # points that are few enough to wear their names, and to have a matrix
NO_MATRIX = Plot([], Bounds(0, 1, 0, 1))


def names(job: Job, points: Ints | Sequence[int]) -> list[str]:
    """From a small data set's ID column, or else the rows' numbers."""
    ids = next((column for column in job.data.columns if column.is_id), None) if len(job.X) <= NAMED else None
    return [(ids.cell(row) if ids else "") or str(row + 1) for row in job.train.rows[list(points)].tolist()]


def name_tags(job: Job) -> list[Mark]:
    if len(job.X) > NAMED:
        return []
    return [Labels(key="names", xy=job.xy, text=names(job, range(len(job.X))), anchor="above", colour=Role.MUTED)]


def matrix_plot(headings: Sequence[str], distances: Floats, tints: Ints) -> Plot:
    rows = [[heading, *map(number, row)] for heading, row in zip(headings, distances, strict=True)]
    widths = [min(12, max(4, len(heading))) + 1.0 for heading in (max(headings, key=len), *headings)]
    colours = np.pad(tints, (1, 0), constant_values=Role.PAPER)
    edges = np.cumsum([0, *widths]).tolist()
    matrix = Matrix(key="matrix", cells=[["", *headings], *rows], edges=edges, colour=colours, header=True)
    return Plot([matrix], matrix.bounds)


class PointDistances:
    """The distances between points: as a matrix if they are few, and as terms that are tied to it."""

    def __init__(self, job: Job, metric: Metric) -> None:
        self.job, self.metric, self.n = job, metric, len(job.X)
        self.tabled = self.n <= TABLED

    @cached_property
    def _all(self) -> Floats:
        return self.metric.between(self.job.X, self.job.X)

    def plot(self, rows: Any = (), columns: Any = (), colour: Colour = Role.ACCENT) -> Plot:
        """With the cells tinted that a step uses."""
        if not self.tabled:
            return NO_MATRIX
        tints = np.full((self.n, self.n), Role.PAPER)
        tints[np.asarray(rows, int), np.asarray(columns, int)] = colour
        return matrix_plot(names(self.job, range(self.n)), self._all, tints)

    def tie(self, row: int, column: int) -> Tie:
        return Tie("matrix", (row + 1, column + 1)) if self.tabled else self.job.tie(column)

    def sum_from(self, point: int, to: Ints) -> Expression:
        d, most = self.metric.between(self.job.X[[point]], self.job.X[to])[0], 6 if self.tabled else 3
        shown = len(d) if len(d) <= most else most - 1
        terms = [term(d[i], tie=self.tie(point, to[i])) for i in range(shown)]
        return total([*terms, others(d[shown:])] if shown < len(d) else terms, most)

    def one(self, step: Step[Any]) -> list[Work]:
        """The distance of the first pair, or of the cell that was clicked."""
        if self.n < 2:
            return []
        size = self.n + 1
        row, column = divmod(step.picked("matrix", 0, size**2), size)
        a, b = (row - 1, column - 1) if row and column else (0, 1)
        cell = Tie("matrix", (a + 1, b + 1), pick=True) if self.tabled else None
        return [point_distance(self.job, self.metric, "d", a, b, tie=cell)]
