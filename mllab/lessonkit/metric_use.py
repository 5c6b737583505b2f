"""Turns the distance parameter into a metric for a job."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.metric_choice import EXPONENT, METRIC, METRICS
from mllab.maths.distances import Metric, inverse_covariance
from mllab.scene.formula import Expression, dot, maximum, sqrt, term, total
from mllab.scene.ties import Tie
from mllab.text import tr

USE_EUCLIDEAN = Remedy(tr("Use Euclidean distance"), {"metric": "euclidean"})


def chosen_metric(job: Job) -> Metric:
    name = job.value(METRIC)
    if job.distances is not None:
        if name in METRICS.keys() - {METRIC.default} or job.preparation.normalise != "none":
            job.notes.append(tr("The distances are given, so they are neither measured nor normalised."))
        return Metric("given", table=job.distances)
    if name == "minkowski":
        span = np.ptp(job.X, axis=0).max()
        if span > 0 and abs(np.log10(span)) * job.value(EXPONENT) > 250:
            raise Unsuitable(tr("These values are too extreme to raise to the power r."), USE_EUCLIDEAN)
        return Metric(name, r=job.value(EXPONENT))
    if name != "mahalanobis":
        return Metric(name)
    precision = inverse_covariance(job.X)
    if precision is None:
        message = tr("The points lie on a line or plane, so their covariance has no inverse for Mahalanobis distance.")
        raise Unsuitable(message, USE_EUCLIDEAN)
    return Metric(name, precision=precision)


def neighbours_within_reach(job: Job, wanted: int) -> int:
    """So many neighbours for each point, or as many as there are other points."""
    if len(job.X) < 2:
        raise Unsuitable(tr("This lesson needs at least two points."), LESSON_DATA)
    if wanted >= len(job.X):
        job.notes.append(tr("With so few points, the number of neighbours is only {n}.", n=len(job.X) - 1))
    return min(wanted, len(job.X) - 1)


DISTANCE_FORMULAS = {
    "given": r"d(x_i,x_j)=d_{ij}",
    "euclidean": r"d=\sqrt{\Sigma_j(x_j-z_j)^2}",
    "manhattan": r"d=\sum_j|x_j-z_j|",
    "chebyshev": r"d=\max_j|x_j-z_j|",
    "minkowski": r"d=(\Sigma_j|x_j-z_j|^r)^{1/r}",
    "mahalanobis": r"d=\sqrt{(x-z)^{T}S^{\text{−1}}(x-z)}",
    "cosine": r"d=1-\frac{x\cdot z}{\Vert x\Vert\,\Vert z\Vert}",
}


def brief_distance(
    metric: Metric, x: Floats, z: Floats, of_x: Tie | None = None, of_z: Tie | None = None
) -> Expression:
    """A Euclidean distance from its differences, where the coordinates would make too long a line."""
    if not metric.euclidean:
        return distance(metric, x, z, of_x, of_z)
    return sqrt(total((term(gap, tie=(of_x, of_z)[i % 2]) ** 2 for i, gap in enumerate(np.abs(x - z))), 2))


def distance(metric: Metric, x: Floats, z: Floats, of_x: Tie | None = None, of_z: Tie | None = None) -> Expression:
    """The arithmetic of one distance."""
    if metric.table is not None:
        return term(metric.between(x[None], z[None]).item(), tie=of_z)
    gaps = [term(a, tie=of_x) - term(b, tie=of_z) for a, b in zip(x, z, strict=True)]
    if metric.name == "euclidean":
        return sqrt(total((gap**2 for gap in gaps), 2))
    if metric.name == "manhattan":
        return total(map(abs, gaps), 3)
    if metric.name == "chebyshev":
        return maximum(*map(abs, gaps if len(x) <= 2 else [gaps[i] for i in np.argsort(-np.abs(x - z))[:2]]))
    if metric.name == "minkowski":
        return total((abs(gap) ** metric.r for gap in gaps), 2) ** (1 / term(metric.r))
    if metric.precision is not None:
        return sqrt(dot(x - z, metric.precision @ (x - z), 2))
    lengths = float(np.linalg.norm(x)), float(np.linalg.norm(z))
    return 1 - (dot(x, z, 2) / (term(lengths[0], tie=of_x) * term(lengths[1], tie=of_z)) if all(lengths) else term(0))
