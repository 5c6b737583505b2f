"""Turns the distance parameter into a metric for a job."""

import numpy as np

from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.maths.distances import Metric, inverse_covariance
from mllab.text import tr

USE_EUCLIDEAN = Remedy(tr("Use Euclidean distance"), {"metric": "euclidean"})


def chosen_metric(job: Job) -> Metric:
    name = job.values["metric"]
    if name == "minkowski":
        span = np.ptp(job.X, axis=0).max()
        if span > 0 and abs(np.log10(span)) * job.values["r"] > 250:
            raise Unsuitable(tr("These values are too extreme to raise to the power r."), USE_EUCLIDEAN)
        return Metric(name, r=job.values["r"])
    if name != "mahalanobis":
        return Metric(name)
    precision = inverse_covariance(job.X)
    if precision is None:
        message = tr("The points lie on a line or plane, so their covariance has no inverse for Mahalanobis distance.")
        raise Unsuitable(message, USE_EUCLIDEAN)
    return Metric(name, precision=precision)


DISTANCE_FORMULAS = {
    "euclidean": r"d=\sqrt{\Sigma_j(x_j-z_j)^2}",
    "manhattan": r"d=\sum_j|x_j-z_j|",
    "chebyshev": r"d=\max_j|x_j-z_j|",
    "minkowski": r"d=(\Sigma_j|x_j-z_j|^r)^{1/r}",
    "mahalanobis": r"d=\sqrt{(x-z)^{T}S^{\text{−1}}(x-z)}",
    "cosine": r"d=1-\frac{x\cdot z}{\Vert x\Vert\,\Vert z\Vert}",
}
