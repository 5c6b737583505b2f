"""What the clusterers' turns share."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.asking import TIE, pairs
from mllab.lessonkit.job import Job
from mllab.lessonkit.turns import Setting, named_plane, points, short_names
from mllab.lessons.clustering.matrix import matrix_plot
from mllab.scene.frame import PLANE, Question
from mllab.scene.marks import Mark, Role
from mllab.text import Words, join, tr


def with_matrix(job: Job, distances: Floats, marks: Sequence[Mark]) -> Setting:
    """The points beside all the distances between them, so that a turn is about deciding and not about measuring."""
    matrix = matrix_plot(short_names(job, range(len(job.X))), distances, np.full(distances.shape, Role.PAPER))
    return Setting({PLANE: named_plane(job, marks), "matrix": matrix})


def joining(job: Job, setting: Setting, distances: Floats, labels: Ints, rule: Words) -> list[Question]:
    """A turn for each centre but the last, which gets the rest. `distances` has a column for each centre."""
    turns, near = [], distances <= distances.min(axis=1, keepdims=True) * (1 + TIE)
    for j in range(distances.shape[1] - 1):
        if not len(rows := np.flatnonzero(labels >= j)):
            break
        names, rival = short_names(job, rows), np.delete(distances[rows], j, axis=1).min(axis=1)
        working = join(
            tr("To centre {j}: {list}.", j=j + 1, list=pairs(names, distances[rows, j])),
            tr("To the nearest other: {list}.", list=pairs(names, rival)),
        )
        prompt = join(tr("Click every point that joins centre {j}.", j=j + 1), rule)
        tied = near[rows, j] & (near[rows].sum(axis=1) > 1)
        turns.append(setting.every(prompt, working, points(job, rows), labels[rows] == j, tied))
    return turns
