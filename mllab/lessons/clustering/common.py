"""What the clustering lessons share."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.about import Score
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures
from mllab.lessonkit.parameters import Choice, Integer, Numbered, TypedPositions
from mllab.maths.labels import cluster_sizes
from mllab.maths.scores import adjusted_rand
from mllab.scene.frame import Panel
from mllab.text import tr, trn

SCORES = (Score("sse", tr("SSE")), Score("ari", tr("ARI against the classes")))
CLUSTERS, NOISE_COUNT = Score("clusters", tr("Clusters")), Score("noise", tr("Noise"))
MOST_CLUSTERS = 100
ACROSS = Numbered(
    "across",
    tr("Column across"),
    tr("The number of the column on the x axis. Auto follows the subspace in question."),
    0,
    0,
    1000,
    (0, 10),
    auto=True,
    refits=True,
)
UP = Numbered(
    "up", tr("Column up"), tr("The number of the column on the y axis."), 0, 0, 1000, (0, 10), auto=True, refits=True
)
CUT = Integer(
    "k", tr("Clusters k"), tr("Where the tree is cut. You can also drag the cut."), 3, 1, MOST_CLUSTERS, (1, 12)
)
MATRIX = Panel("matrix", tr("Distance matrix"), row=1, width=1.2, height=2, leads=True)
MIN_POINTS = Integer(
    "min_points",
    tr("Least points MinPts"),
    tr("How many points a core point has in its neighbourhood, counting itself."),
    5,
    1,
    1000,
    (1, 30),
)
START = Choice(
    "start",
    tr("Start"),
    tr("Where the centres begin. Drag a centre to place it yourself."),
    "random",
    {"random": tr("Random points"), "kmeans++": "k-means++", "manual": tr("Placed by hand")},
)
CENTRES = TypedPositions(
    "centres",
    tr("Starting centres"),
    tr("Drag them, or type them: 1,2;3,4, or with one column 1;8. Any that are lacking are chosen for you."),
    (),
    when={"start": ("manual",)},
    implies={"start": "manual"},
)


def cluster_count(labels: Ints) -> Measures:
    """A cluster that has run empty does not count."""
    return {"clusters": int(np.count_nonzero(cluster_sizes(labels)))}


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
