"""What the clustering lessons share."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.engine.about import Score
from mllab.engine.endings import Remedy, Unsuitable
from mllab.engine.job import Job
from mllab.engine.lesson import Measures
from mllab.maths.scores import adjusted_rand
from mllab.text import tr, trn

SCORES = (Score("sse", tr("SSE")), Score("ari", tr("ARI against the classes")))


def agreement(job: Job, labels: Ints) -> Measures:
    """The adjusted Rand index, if the points have at least two classes to agree with."""
    known = job.y >= 0
    classes, found = (job.y, labels) if known.all() else (job.y[known], labels[known])
    return {"ari": adjusted_rand(classes, found)} if len(classes) and classes.min() < classes.max() else {}


def require_distinct(X: Floats, k: int) -> None:
    # The first rows nearly always settle it, which saves sorting a million.
    if len(np.unique(X[: 20 * k], axis=0)) < k and (distinct := len(np.unique(X, axis=0))) < k:
        message = trn(
            "There is only {n} distinct point, too few for {k} clusters.",
            "There are only {n} distinct points, too few for {k} clusters.",
            distinct,
            k=k,
        )
        raise Unsuitable(message, Remedy(tr("Set k to {k}", k=distinct), {"k": distinct}))
