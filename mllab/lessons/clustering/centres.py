"""Pictures of clusters that are each held by one centre."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.lessons.clustering.common import CENTRES, START
from mllab.maths.distances import Metric
from mllab.scene.frame import PLANE, Pointer, Probe
from mllab.scene.marks import Cells, Drag, Field, Mark, Points, Segments
from mllab.text import tr


def numbered_centres(xy: Floats, drag: Drag | None = None) -> Points:
    k = len(xy)
    text = [str(j + 1) for j in range(k)]
    size = 29 if k <= 20 else 22
    return Points(key="centres", xy=xy[:, :2], colour=np.arange(k), size=size, outlined=True, text=text, drag=drag)


def nearest_regions(job: Job, centres: Floats, metric: Metric) -> list[Mark]:
    if not job.planar:
        return []
    if metric.name == "euclidean":
        return [Cells(key="cells", sites=centres, colour=np.arange(len(centres)))]
    return [Field(key="cells", at=lambda xy: -metric.between(xy, centres))]


def nearest_probe(job: Job, centres: Floats, metric: Metric, pointer: Pointer) -> Probe | None:
    if pointer.panel != PLANE or not job.planar:
        return None
    distances = metric.between(pointer.xy, centres)[0]
    order = np.argsort(distances, kind="stable")[:4]
    text = [tr("A point here joins cluster {j}.", j=int(order[0]) + 1)]
    text += [tr("Distance to centre {j}: {d}", j=int(j) + 1, d=distances[j]) for j in order]
    width = np.where(order == order[0], 3.5, 1.2)
    ties = Segments(key="ties", start=pointer.xy.repeat(len(order), 0), end=centres[order], colour=order, width=width)
    return Probe(text, {PLANE: [ties]})


def placed_centres(job: Job, k: int) -> Floats:
    """Dragging gives two coordinates; any others are those of the nearest point."""
    places = np.reshape(job.value(CENTRES) if job.value(START) == "manual" else (), (-1, 2))[:k]
    centres = job.X[[int(((job.X[:, :2] - place) ** 2).sum(axis=1).argmin()) for place in places]]
    centres[:, :2] = places
    return centres
