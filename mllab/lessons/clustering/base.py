"""A lesson whose states label the points, with the scores, colours and tables that follow from that."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, State
from mllab.lessonkit.metric_use import brief_distance, distance
from mllab.lessons.clustering.common import NOISE_COUNT, agreement, cluster_count
from mllab.maths.distances import Metric
from mllab.maths.labels import NOISE, UNSEEN, cluster_sizes
from mllab.maths.scores import sse
from mllab.scene.formula import Work
from mllab.scene.frame import PLANE, Key, Pointer, Row, Table
from mllab.scene.geometry import convex_hull
from mllab.scene.marks import Colour, Points, Regions, Role
from mllab.scene.ties import Tie
from mllab.text import Words, join, tr, trn

S = TypeVar("S", bound=State)
NOISE_KEY = Key(tr("noise"), Role.NOISE)
MOST_RINGS = 2000


class Clustering(Lesson[S]):
    @abstractmethod
    def labels(self, state: S) -> Ints | None:
        """Each training row's cluster, NOISE or UNSEEN; None before any has one."""

    def measure(self, state: S) -> Measures:
        labels = self.labels(state)
        if labels is None:
            return {}
        counts = cluster_count(labels)
        if labels.min() == UNSEEN:
            return counts
        kept = labels >= 0
        if noise := int((~kept).sum()):
            counts["noise"] = noise
        if self.job.distances is None:  # without coordinates there are no means
            counts["sse"] = sse(self.job.X[kept], labels[kept]) if noise else sse(self.job.X, labels)
        found = {**counts, **agreement(self.job, labels + 1)}
        return {**found, "noise": noise} if NOISE_COUNT in self.job.experiment.about.scores else found

    def result(self, state: S) -> dict[str, Any]:
        labels = self.labels(state)
        found = np.full(len(self.job.X), UNSEEN) if labels is None else labels
        return {"labels": self.job.per_row([None if j == UNSEEN else j for j in found.tolist()])}

    def colours(self, state: S) -> Ints:
        labels = self.labels(state)
        return np.full(len(self.job.X), Role.NONE) if labels is None else tinted(labels)

    def row(self, point: int) -> str:
        return point_name(self.job, point)

    def pointed(self, pointer: Pointer) -> int | None:
        return pointer.nearest(self.job.xy) if pointer.panel == PLANE else None

    def rings(self, key: str, points: Ints | Sequence[int], colour: Colour = Role.ACCENT, size: float = 22) -> Points:
        xy = self.job.xy[np.asarray(points, int)[:MOST_RINGS]]
        return Points(key=key, xy=xy, shape="ring", size=size, colour=colour, motion="fade")


def row_number(job: Job, point: int) -> int:
    """The number that a point has in the data table."""
    return job.row_number(point)


def point_name(job: Job, point: int) -> str:
    return job.point_names([point])[0][:24]


def point_distance(
    job: Job,
    metric: Metric,
    name: str,
    a: int,
    b: int,
    equals: float | None = None,
    tie: Tie | None = None,
    brief: bool = False,
) -> Work:
    """Between two training rows. `equals` is the value that the algorithm kept, if it did."""
    found = metric.between(job.X[[a]], job.X[[b]]).item() if equals is None else equals
    worked = brief_distance if brief else distance
    return Work(name, worked(metric, job.X[a], job.X[b], job.tie(a), job.tie(b)), found, tie=tie)


def tinted(labels: Ints) -> Ints:
    return np.where(labels >= 0, labels, np.where(labels == NOISE, Role.NOISE, Role.NONE))


def noise_keys(colours: Ints) -> list[Key]:
    return [NOISE_KEY] if (colours == Role.NOISE).any() else []


def sizes_table(labels: Ints, chosen: int | None = None) -> Table:
    noise = int((labels == NOISE).sum())
    rows = [Row([tr("noise"), noise], Role.NOISE)] if noise else []
    rows += [Row([j + 1, size], j, j == chosen) for j, size in enumerate(cluster_sizes(labels)[:500].tolist()) if size]
    return Table(tr("Clusters"), [tr("Cluster"), tr("Points")], rows)


def outcome(labels: Ints) -> Words:
    clusters, noise = int(np.count_nonzero(cluster_sizes(labels))), int((labels == NOISE).sum())
    return join(
        trn("There is {n} cluster.", "There are {n} clusters.", clusters),
        trn("{n} point is noise.", "{n} points are noise.", noise) if noise else None,
    )


def membership(row: str, label: int) -> Words:
    if label >= 0:
        return tr("Point {row} is in cluster {j}.", row=row, j=int(label) + 1)
    if label == NOISE:
        return tr("Point {row} is noise.", row=row)
    return tr("Point {row} has no cluster yet.", row=row)


def hulls(key: str, xy: Floats, groups: Sequence[Ints], colours: Colour, outline: float = 1.6) -> Regions:
    return Regions(key=key, polygons=[convex_hull(xy[rows]) for rows in groups], colour=colours, outline=outline)
