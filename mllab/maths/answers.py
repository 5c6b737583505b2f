"""A classifier's answers for some rows, beside the truth."""

from typing import NamedTuple, Protocol, TypeVar

from mllab.arrays import Bools, Ints


class Answers(NamedTuple):
    rows: Ints  # of the data set
    predicted: Ints
    actual: Ints

    @property
    def right(self) -> Bools:
        return self.predicted == self.actual

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def error(self) -> float:
        return float((~self.right).mean())


class Model(Protocol):
    def answers(self) -> tuple[Answers, Answers]:
        """For the rows that it was trained on, and for those that were kept from it."""


M = TypeVar("M", bound=Model)
