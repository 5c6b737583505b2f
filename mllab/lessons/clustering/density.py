"""What DBSCAN and OPTICS share: the picture of a radius."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.job import Job
from mllab.maths.distances import Metric
from mllab.scene.marks import Mark, Regions


def balls(key: str, job: Job, metric: Metric, centres: Floats, radius: float, colour: int) -> list[Mark]:
    """All that lies within the radius of each centre. Cosine distance has no such shape."""
    if not job.faithful or metric.name == "cosine" or not np.isfinite(radius):
        return []
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    spokes = np.column_stack([np.cos(angles), np.sin(angles)])
    d = centres.shape[1]  # on a number line, the circle's width is what counts
    lengths = metric.between(spokes if d == 2 else np.ones((1, 1)), np.zeros((1, d)))
    far = 100 * (job.bounds.width + job.bounds.height)
    rim = spokes * np.minimum(radius / lengths, far)
    few = job.place(centres[:: len(centres) // 80 + 1])
    return [Regions(key=key, polygons=[centre + rim for centre in few], colour=colour, fill=0.7, outline=1.5)]
