"""A lesson whose model gives each class a share."""

from abc import abstractmethod
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit import supervised
from mllab.lessonkit.lesson import Lesson, Measures, S, Step
from mllab.maths.trees.nodes import best_class
from mllab.scene.frame import PLANE, Pointer, Probe
from mllab.scene.marks import Drag, Field, Mark, Points, Role


class Classifier(Lesson[S]):
    @abstractmethod
    def shares(self, state: S, X: Floats) -> Floats:
        """For each row, a share for every class of the data set."""

    def predict(self, state: S, X: Floats) -> Ints:
        return best_class(self.shares(state, X))

    def accuracies(self, state: S) -> Measures:
        return supervised.accuracies(self.job, lambda X: self.predict(state, X))

    def regions(self, state: S, soft: bool = True) -> list[Mark]:
        return [Field(key="classes", at=lambda xy: self.shares(state, xy), soft=soft)] if self.job.planar else []

    def point_at(self, pointer: Pointer) -> Floats | None:
        """The cursor's place, or where more than two columns are used, the row nearest to it."""
        if pointer.panel != PLANE or self.job.tabular:
            return None
        if self.job.planar:
            return pointer.xy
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
        if self.values["query"] and len(x) > 1:
            x[:2] = self.values["query"][0]
        return x


def query_mark(x: Floats, colour: int = Role.PAPER) -> Mark:
    return Points(key="query", xy=x[None, :2], colour=colour, size=27, outlined=True, text=["?"], drag=Drag("query"))
