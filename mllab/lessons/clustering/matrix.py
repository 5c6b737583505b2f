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
from mllab.maths.thresholds import at_most
from mllab.scene.formula import Expression, Work, others, term, total
from mllab.scene.frame import NO_PLOT, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Labels, Mark, Matrix, Raster, Role
from mllab.scene.ties import Tie
from mllab.text import number, tr

NAMED, TABLED = 30, 10  # points that are few enough to wear their names, and to have a matrix
MOST_SHADED = 150


def names(job: Job, points: Ints | Sequence[int]) -> list[str]:
    return [name[:24] for name in job.point_names(points)]


def name_tags(job: Job) -> list[Mark]:
    if len(job.X) > NAMED:
        return []
    return [Labels(key="names", xy=job.xy, text=names(job, range(len(job.X))), anchor="above", colour=Role.MUTED)]


def matrix_plot(headings: Sequence[str], distances: Floats, tints: Ints) -> Plot:
    digits = 4 if distances.max() >= 1000 else 3
    rows = [[heading, *(number(d, digits) for d in row)] for heading, row in zip(headings, distances, strict=True)]
    widths = [min(12, max(4, len(heading))) + 1.0 for heading in (max(headings, key=len), *headings)]
    colours = np.pad(tints, (1, 0), constant_values=Role.PAPER)
    edges = np.cumsum([0, *widths]).tolist()
    matrix = Matrix(key="matrix", cells=[["", *headings], *rows], edges=edges, colour=colours, header=True)
    return Plot([matrix], matrix.bounds)


def shaded_matrix(distances: Floats) -> Plot:
    """For too many numbers to read."""
    few = distances[:: len(distances) // MOST_SHADED + 1, :: len(distances) // MOST_SHADED + 1]
    box = Bounds(0, 1, 0, 1)
    shades = Raster(key="shades", values=few[::-1] / (few.max() or 1), bounds=box, smooth=False, framed=True)
    return Plot(
        [shades], box.scaled(1.04, 1.04), title=tr("Distances, {n} × {n}, shaded: the diagonal is 0", n=len(distances))
    )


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
            return NO_PLOT if self.metric.table is None else shaded_matrix(self._all)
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


def given_matrix(job: Job, metric: Metric, points: Ints | Sequence[int] = (), within: float = 0.0) -> Plot:
    """Only where it is the data. In the rows of these points, the cells within a distance are tinted."""
    if metric.table is None:
        return NO_PLOT
    few = np.asarray(points, int)[:TABLED]
    rows, columns = np.nonzero(at_most(metric.between(job.X[few], job.X), within))
    return PointDistances(job, metric).plot(few[rows], columns)
