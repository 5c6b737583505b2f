"""What a threshold makes of a classifier's scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key


def ratio(part: float, whole: float) -> float:
    """Undefined when there is nothing to divide by: precision, say, when nothing is called positive."""
    return part / whole if whole else np.nan


class Confusion(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, called: Bools, actual: Bools) -> "Confusion":
        return cls(*outcomes(called, actual))

    def rates(self, beta: float = 1.0) -> dict[str, float]:
        tp, fp, fn, tn = self
        return {
            "accuracy": ratio(tp + tn, tp + fp + fn + tn),
            "precision": ratio(tp, tp + fp),  # of those called positive, how many are
            "recall": ratio(tp, tp + fn),  # of the positives, how many are found
            "specificity": ratio(tn, tn + fp),  # of the negatives, how many are left alone
            "fpr": ratio(fp, tn + fp),  # 1 - specificity
            "f": f_score(tp, fp, fn, beta),
        }


@key("count")
def outcomes(called: Bools, actual: Bools) -> list[int]:
    """The four counts TP, FP, FN and TN, in that order.

    called and actual have True or False for each row: whether it is called positive, and whether it is.
    """
    return [int(cell.sum()) for cell in (called & actual, called & ~actual, ~called & actual, ~called & ~actual)]


@key(edges=[(0, 0, 0, 1.0), (3, 1, 2, 2.0)])
def f_score(tp: int, fp: int, fn: int, beta: float) -> float:
    """The harmonic mean of precision and recall, with recall β times as important.

    It is (1 + β²) TP / ((1 + β²) TP + β² FN + FP), or np.nan for 0 / 0.
    """
    return ratio((1 + beta**2) * tp, (1 + beta**2) * tp + beta**2 * fn + fp)


@dataclass(frozen=True)
class Sweep:
    """The counts as the threshold falls through each distinct score."""

    thresholds: Floats
    tp: Ints
    fp: Ints

    @classmethod
    def of(cls, scores: Floats, actual: Bools) -> "Sweep":
        order = np.argsort(-scores, kind="stable")
        last = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # equal scores pass together
        return cls(scores[order][last], actual[order].cumsum()[last], (~actual[order]).cumsum()[last])

    def confusion(self, i: int) -> Confusion:
        tp, fp = int(self.tp[i]), int(self.fp[i])
        return Confusion(tp, fp, int(self.tp[-1]) - tp, int(self.fp[-1]) - fp)

    @property
    def roc(self) -> Floats:
        return np.vstack([(0, 0), np.column_stack([self.fp / self.fp[-1], self.tp / self.tp[-1]])])

    @property
    def pr(self) -> Floats:
        return np.column_stack([self.tp / self.tp[-1], self.tp / (self.tp + self.fp)])

    @property
    def auc(self) -> float:
        """Also the chance that a random positive scores above a random negative, if a tie counts as half."""
        return area_under(self.roc)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.pr[:, 0], prepend=0) @ self.pr[:, 1])


@key()
def area_under(roc: Floats) -> float:
    """The area under a curve, by trapezoids. roc has its points (x, y) as rows, from left to right."""
    return float(np.trapezoid(roc[:, 1], roc[:, 0]))


class Phase(StrEnum):
    SCORE = auto()
    SWEEP = auto()
    CHOOSE = auto()
    AVERAGE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    threshold: float
    confusion: Confusion
    round: Round = ()


def judge(scores: Floats, actual: Bools, sweep: Sweep, chosen: float, averaged: bool = True) -> Iterator[State]:
    """From calling nothing positive to calling everything so; then back to the chosen threshold."""
    yield State(Phase.SCORE, np.inf, Confusion.of(scores >= np.inf, actual))
    for i, threshold in enumerate(sweep.thresholds.tolist()):
        yield State(Phase.SWEEP, threshold, sweep.confusion(i), (i + 1,))
    for phase in (Phase.CHOOSE, Phase.AVERAGE)[: 1 + averaged]:
        yield State(phase, chosen, Confusion.of(scores >= chosen, actual))


def by_class(predicted: Ints, y: Ints) -> dict[int, Confusion]:
    """Each class is the positive in turn."""
    return {c: Confusion.of(predicted == c, y == c) for c in np.union1d(y, predicted).tolist()}


def averages(each: list[Confusion], beta: float) -> tuple[dict[str, float], dict[str, float]]:
    """Macro averages the classes' rates, so a rare class counts in full. Micro pools their counts first."""
    rates = [confusion.rates(beta) for confusion in each]
    macro = {name: float(np.nan_to_num([r[name] for r in rates]).mean()) for name in rates[0]}
    return macro, Confusion(*np.sum(each, axis=0).tolist()).rates(beta)


KEYS = (outcomes, f_score, area_under)
