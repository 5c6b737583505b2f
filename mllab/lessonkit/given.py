"""A matrix of distances as a lesson's input. Each row of X is then just the number of a row of the matrix."""

from dataclasses import dataclass

import numpy as np

from mllab import catalogue
from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.lessonkit.about import load_about
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.preparation import check_range
from mllab.lessonkit.projection import Projection
from mllab.text import listed, tr

MOST_LANDMARKS = 300
ONLY_A_MAP = tr("Only a map: the distances are those of the matrix")


def refusal() -> Unsuitable:
    able = listed(entry.title for entry in catalogue.ENTRIES if load_about(entry).takes_distances)
    message = tr(
        "The data is a matrix of distances, and this lesson needs the rows' own values. These take it: {lessons}.",
        lessons=able,
    )
    return Unsuitable(message, LESSON_DATA)


def matrix_of(data: Dataset) -> Floats:
    D = np.array([data.columns[i].values for i in data.features])
    if D.shape != (len(data), len(data)) or not (D >= 0).all() or (D != D.T).any() or D.diagonal().any():
        message = tr("A matrix of distances must be square and symmetric, with zeros on its diagonal and no gaps.")
        raise Unsuitable(message, LESSON_DATA)
    check_range(D.reshape(-1, 1))
    return D


@dataclass(frozen=True, eq=False, kw_only=True)
class Map(Projection):
    xy: Floats  # of each row of the matrix

    @classmethod
    def of(cls, data: Dataset, D: Floats) -> "Map":
        """The file's own coordinates, if it has any."""
        others = [c.values for i, c in enumerate(data.columns) if i not in data.features and c.levels is None]
        given = len(others) == 2 and np.isfinite(others).all()
        return cls(np.zeros(1), np.zeros((1, 2)), ("", ""), xy=np.column_stack(others) if given else scaled(D))

    def place(self, X: Floats) -> Floats:
        return self.xy[X[..., 0].astype(int)]


def scaled(D: Floats) -> Floats:
    """Classical scaling (Torgerson, 1952). Of many rows, some are scaled, and the rest placed by them (Gower, 1968)."""
    some = np.arange(0, len(D), 1 + len(D) // MOST_LANDMARKS)
    squares = D[:, some] ** 2
    offsets = squares - squares[some].mean(axis=0)
    products = -(offsets - offsets.mean(axis=1, keepdims=True)) / 2
    values, vectors = np.linalg.eigh(products[some])
    xy = np.zeros((len(D), 2))
    for axis, (value, vector) in enumerate(zip(values[:-3:-1], vectors.T[::-1], strict=False)):
        if value > 1e-12 * values[-1] > 0:
            xy[:, axis] = products @ vector * np.sign(vector[np.abs(vector).argmax()]) / np.sqrt(value)
    return xy
