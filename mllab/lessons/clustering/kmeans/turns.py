"""To perform k-means: give each centre its points, then drag it to their middle."""

from collections.abc import Callable

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import distances_are, use
from mllab.lessonkit.job import Job
from mllab.lessonkit.turns import Setting, all_coordinates, named_plane, points, short_names
from mllab.lessons.clustering.centres import numbered_centres
from mllab.lessons.clustering.kmeans.algorithm import Phase, State
from mllab.lessons.clustering.performing import joining
from mllab.maths.distances import Metric
from mllab.scene.formula import Expression, Work
from mllab.scene.frame import PLANE, Question
from mllab.scene.marks import Role
from mllab.text import tr

Middle = Callable[[Floats, int], Expression]  # of some points, along an axis


def turns(job: Job, metric: Metric, middle: Middle, state: State, before: State) -> list[Question]:
    if state.labels is None:
        return []
    if state.phase is Phase.MOVE:
        moved = np.unique(state.labels).tolist() if metric.name != "cosine" else []
        return [_move(job, metric, middle, state.labels, before.centres, state.centres, j) for j in moved]
    setting, distances = _setting(job, before.labels, state.centres), metric.between(job.X, state.centres)
    if state.phase is not Phase.REFILL:
        return joining(job, setting, distances, state.labels, use(metric))
    rows = np.flatnonzero(np.bincount(old := distances.argmin(axis=1))[old] > 1)
    far = distances[rows].min(axis=1)
    prompt = tr("A centre has no points. Click the one that it is given: the farthest from its own centre.")
    return [setting.best(prompt, distances_are(short_names(job, rows), far), points(job, rows), far, int(far.argmax()))]


def _setting(job: Job, labels: Ints | None, centres: Floats) -> Setting:
    marks = [job.cloud(Role.NONE if labels is None else labels), numbered_centres(job.place(centres))]
    names = [tr("centre {j}", j=j + 1) for j in range(len(centres))]
    return Setting({PLANE: named_plane(job, marks)}, all_coordinates(job, names, centres))


def _move(job: Job, metric: Metric, middle: Middle, labels: Ints, old: Floats, new: Floats, j: int) -> Question:
    """The centres before it have moved already."""
    members, names = job.X[labels == j], ", ".join(short_names(job, np.flatnonzero(labels == j)))
    work = [
        (name, Work("", middle(members, axis), new[j, axis], digits=job.digits)) for axis, name in enumerate(job.names)
    ]
    prompt = tr("Drag centre {j} to the mean of its points: {names}.")
    prompt = (
        tr("Drag centre {j} to the median, on each axis, of its points: {names}.")
        if metric.name == "manhattan"
        else prompt
    )
    setting = _setting(job, labels, np.vstack([new[:j], old[j:]]))
    return setting.drag(prompt.with_values(j=j + 1, names=names), work, job.place(old[j]), job.place(new[j]))
