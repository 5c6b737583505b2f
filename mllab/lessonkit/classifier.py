"""A lesson whose model gives each class a share."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit import supervised
from mllab.lessonkit.lesson import Lesson, Measures, S, Step
from mllab.maths.distances import blocks
from mllab.maths.trees.nodes import best_class
from mllab.scene.formula import Work, percentage, term
from mllab.scene.frame import PLANE, Pointer, Probe
from mllab.scene.marks import Drag, Field, Mark, Points, Role
from mllab.scene.ties import Tie

MOST_LIT = 2000  # rows


class Bulk(NamedTuple):
    """A model's size, in numbers."""

    stored: float
    read: float  # by someone who follows one answer, on average


class Classifier(Lesson[S]):
    @abstractmethod
    def shares(self, state: S, X: Floats) -> Floats:
        """For each row, a share for every class of the data set."""

    def bulk(self, state: S) -> Bulk:
        """Of the trained model, in a lesson that the evaluation lessons can train."""
        raise NotImplementedError

    def predict(self, state: S, X: Floats) -> Ints:
        """A block at a time, since a share for each of many classes can take far more room than the rows."""
        parts = [X[block] for block in blocks(len(X), len(self.job.data.classes))] or [X]
        return np.concatenate([best_class(self.shares(state, part)) for part in parts])

    def accuracies(self, state: S) -> Measures:
        return supervised.accuracies(self.job, lambda X: self.predict(state, X))

    def accuracy_work(self, step: Step[S], right: Bools | None = None) -> Work:
        """Many rows are not classified again just to light them."""
        n, accuracy = len(self.job.X), step.measures["train_accuracy"]
        if right is None and n > MOST_LIT:
            return Work("A", percentage(round(accuracy * n), n), accuracy)
        right = self.predict(step.state, self.job.X) == self.job.y if right is None else right
        return Work("A", percentage(term(right.sum(), tie=self.tie(right)), n), accuracy)

    def tie(self, rows: int | Ints | Bools, pick: bool = False) -> Tie | None:
        """To training rows, where they are drawn as points."""
        return None if self.job.tabular else self.job.tie(rows, pick)

    def regions(self, state: S, soft: bool = True) -> list[Mark]:
        field = Field(key="classes", at=lambda xy: self.shares(state, self.job.lift(xy)), soft=soft)
        return [field] if self.job.sliceable else []

    def point_at(self, pointer: Pointer) -> Floats | None:
        """The cursor's place, or where more than two columns are used, the row nearest to it."""
        if pointer.panel != PLANE or self.job.tabular:
            return None
        if self.job.faithful:
            return self.job.lift(pointer.xy)
        row = pointer.nearest(self.job.xy)
        return None if row is None else self.job.X[[row]]

    def probe(self, step: Step[S], pointer: Pointer) -> Probe | None:
        x = self.point_at(pointer)
        return None if x is None else Probe(supervised.class_shares(self.job, self.shares(step.state, x)[0]))

    def result(self, state: S) -> dict[str, Any]:
        return {"predictions": self.job.predictions(lambda X: self.predict(state, X))}

    def query(self) -> Floats:
        """The point that a lesson works through: where the user dragged it, or else between two classes."""
        X, y = self.job.X, self.job.y
        x = np.nan_to_num(np.mean([np.nanmean(X[y == c], axis=0) for c in np.unique(y)[:2]], axis=0))
        x = np.where([each.measured for each in self.job.inputs], x, np.nan_to_num(X[0]))  # nominal values have no mean
        placed = self.job.value(supervised.QUERY)
        return self.job.projection.moved(x, np.array(placed[0])) if placed else x


def query_mark(xy: Floats, colour: int = Role.PAPER) -> Mark:
    return Points(key="query", xy=xy[None], colour=colour, size=27, outlined=True, text=["?"], drag=Drag("query"))
