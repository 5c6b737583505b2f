"""For lessons that transform the data: copies of its points that glide to their new places, and the new columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.scene.marks import Mark, Points
from mllab.text import tr

MOST = 3000  # copies of training rows, and again of held-out ones


class Copies:
    def __init__(self, job: Job) -> None:
        self.job = job
        train, test = (slice(None, None, -(-len(part.X) // MOST) or 1) for part in (job.train, job.test))
        self.X = np.vstack([job.X[train], job.test.X[test]])
        self._trained = len(job.X[train])
        self._colours = np.concatenate([job.y[train], job.test.y[test]])
        if len(job.X) > MOST:
            job.notes.append(tr("{count} of the points are shown moving.", count=len(self.X)))

    def marks(self, xy: Floats) -> list[Mark]:
        """`xy` has a place for each row of X."""
        size, n = float(np.clip(56 / len(xy) ** 0.4, 4, 12)), self._trained
        return [
            Points(key="copies", xy=xy[:n], colour=self._colours[:n], shape="class", size=size),
            Points(key="held out", xy=xy[n:], colour=self._colours[n:], shape="class", size=size, hollow=True),
        ]

    def columns(self, names: Sequence[str], transform: Callable[[Floats], Floats]) -> dict[str, list[Any]]:
        """Held-out rows are transformed too, by what was learnt from the others."""
        train, test = self.job.train, self.job.test
        rows, Z = np.concatenate([train.rows, test.rows]), transform(np.vstack([train.X, test.X]))
        return {name: self.job.per_row(column, rows) for name, column in zip(names, Z.T, strict=True)}
