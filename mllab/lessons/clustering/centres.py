"""Pictures of clusters that are each held by one centre."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.endings import Remedy, Unsuitable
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
    return Points(key="centres", xy=xy, colour=np.arange(k), size=size, outlined=True, text=text, drag=drag)


def dragged_centres(job: Job, centres: Floats) -> Points:
    return numbered_centres(job.place(centres), Drag("centres", rewind=True, along_line=job.line))


def nearest_regions(job: Job, centres: Floats, metric: Metric) -> list[Mark]:
    if job.faithful and metric.name == "euclidean":
        return [Cells(key="cells", sites=job.place(centres), colour=np.arange(len(centres)))]
    return [Field(key="cells", at=lambda xy: -metric.between(job.lift(xy), centres))] if job.sliceable else []


def nearest_probe(job: Job, centres: Floats, metric: Metric, pointer: Pointer) -> Probe | None:
    if pointer.panel != PLANE or not job.sliceable:
        return None
    x = job.lift(pointer.xy)
    distances = metric.between(x, centres)[0]
    order = np.argsort(distances, kind="stable")[:4]
    verdict = (
        tr("A point here joins cluster {j}.") if job.faithful else tr("A point here in the slice joins cluster {j}.")
    )
    text = [verdict.with_values(j=int(order[0]) + 1)]
    text += [tr("Distance to centre {j}: {d}", j=int(j) + 1, d=distances[j]) for j in order]
    start, end = job.place(x).repeat(len(order), 0), job.place(centres[order])
    ties = Segments(key="ties", start=start, end=end, colour=order, width=np.where(order == order[0], 3.5, 1.2))
    return Probe(text, {PLANE: [ties]})


def placed_centres(job: Job, k: int) -> Floats:
    """A value for each column, or a place on the plane: what that leaves open is as in the nearest point."""
    places, d = np.array(job.value(CENTRES) if job.value(START) == "manual" else ())[:k], job.X.shape[1]
    if not len(places) or places.shape[1] == d:
        return places.reshape(-1, d)
    if places.shape[1] != 2 or job.line:
        message = tr(
            "Each centre needs a number for each column, and has {given} for {d}. Put “;” between centres.",
            given=places.shape[1],
            d=d,
        )
        raise Unsuitable(message, Remedy(tr("Start at random"), {"centres": (), "start": "random"}))
    return job.projection.moved(job.X[Metric().nearest(places, job.xy)[0]], places)
