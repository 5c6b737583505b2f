"""The distance parameter, for every lesson that measures distance."""

from mllab.lessonkit.parameters import Choice, Number
from mllab.text import tr

METRICS = {
    "euclidean": tr("Euclidean"),
    "manhattan": tr("Manhattan"),
    "chebyshev": tr("Chebyshev"),
    "minkowski": tr("Minkowski"),
    "mahalanobis": tr("Mahalanobis"),
    "cosine": tr("Cosine"),
}


def metric_choice(*only: str) -> Choice:
    options = {name: METRICS[name] for name in only or METRICS}
    meaning = tr("How the distance between two points is measured.")
    return Choice("metric", tr("Distance"), meaning, "euclidean", options, for_coordinates=True)


METRIC = metric_choice()
EXPONENT = Number(
    "r",
    tr("Exponent r"),
    tr("Minkowski's exponent: 1 is Manhattan, 2 is Euclidean, and large values near Chebyshev."),
    3.0,
    1,
    10,
    when={"metric": ("minkowski",)},
    for_coordinates=True,
)
