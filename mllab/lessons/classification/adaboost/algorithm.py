"""AdaBoost with decision stumps. With more than two classes it is known as SAMME."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessons.classification.cart.algorithm import between
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key

TIE = 1e-12  # errors that differ by less are equal, and the first is taken


class Phase(StrEnum):
    START = auto()
    STUMP = auto()
    REWEIGHT = auto()
    VOTE = auto()
    DONE = auto()


class Stump(NamedTuple):
    """One question: the class is `left` where the column is at most the threshold, and otherwise `right`."""

    column: int
    threshold: float
    left: int
    right: int
    error: float
    alpha: float = 0.0

    def answers(self, X: Floats) -> Ints:
        return np.where(X[:, self.column] <= self.threshold, self.left, self.right)


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    stumps: Log[Stump]  # that have joined the vote
    weights: Floats
    before: Floats  # the weights on which the latest stump was chosen
    candidates: tuple[Stump, ...] = ()  # the best on each column; the first is the chosen one


def boost(X: Floats, y: Ints, rounds: int) -> Iterator[State]:
    orders, classes = X.T.argsort(axis=1, kind="stable"), len(np.unique(y))
    stumps: list[Stump] = []
    weights = np.full(len(y), 1 / len(y))
    yield (state := State(Phase.START, (), so_far(stumps), weights, weights))

    for t in range(1, rounds + 1):
        found = (best_stump(X[order, j], y[order], weights[order], j) for j, order in enumerate(orders))
        best, *rest = sorted(found, key=lambda stump: round(stump.error / TIE))
        missed = best.answers(X) != y
        error = weighted_error(weights, missed)
        if error >= 1 - 1 / classes - 1e-9:  # no better than guessing
            break
        best = best._replace(error=error, alpha=vote_weight(error, classes) if error else 1.0)
        yield (state := State(Phase.STUMP, (t,), so_far(stumps), weights, weights, (best, *rest[:7])))

        if error:
            weights = reweighted(weights, missed, best.alpha)
            yield (state := replace(state, phase=Phase.REWEIGHT, weights=weights))

        stumps.append(best)
        yield (state := replace(state, phase=Phase.VOTE, stumps=so_far(stumps)))
        if not error:  # its vote would be infinite: it needs no help
            break
    yield replace(state, phase=Phase.DONE, round=())


def best_stump(x: Floats, y: Ints, weights: Floats, column: int) -> Stump:
    """x is in order. Each side answers with its heaviest class, and running sums give those for every cut at once."""
    left = ((y == np.arange(y.max() + 1)[:, None]) * weights).cumsum(axis=1)
    right = left[:, -1:] - left
    errors = np.where(x[:-1] < x[1:], 1 - left.max(axis=0)[:-1] - right.max(axis=0)[:-1], np.inf)
    if x[0] == x[-1]:  # nowhere to cut
        heaviest = int(left[:, -1].argmax())
        return Stump(column, float(x[0]), heaviest, heaviest, float(1 - left[heaviest, -1]))
    i = int((errors <= errors.min() + TIE).argmax())
    threshold = between(float(x[i]), float(x[i + 1]))
    return Stump(column, threshold, int(left[:, i].argmax()), int(right[:, i].argmax()), max(float(errors[i]), 0))


@key(edges=[([0.5, 0.5], [False, False])])
def weighted_error(weights: Floats, missed: Bools) -> float:
    """e: the total weight of the rows that a stump gets wrong. Returns a number, which is 0 if there are none.

    weights has a number for each row, and they sum to 1. missed has True or False for each row.
    """
    return float(weights[missed].sum())


@key()
def vote_weight(error: float, classes: int) -> float:
    """α = ½ (ln((1 − e) / e) + ln(classes − 1)), where e is the error. It is 0 for a stump that only guesses."""
    return float(np.log((1 - error) / error) + np.log(classes - 1)) / 2


@key("row")
def reweighted(weights: Floats, missed: Bools, alpha: float) -> Floats:
    """Each missed row's weight times exp(α), and each other's times exp(−α), all divided by their new sum.

    weights has a number for each row, and missed has True or False. Returns a weight for each row.
    """
    grown = weights * np.where(missed, np.exp(alpha), np.exp(-alpha))
    return grown / grown.sum()


def votes(stumps: Sequence[Stump], X: Floats, classes: int) -> Floats:
    """For each row and class, the sum of α over the stumps that give that answer."""
    sums, columns = np.zeros((classes, len(X))), {j: X[:, j].copy() for j in {stump.column for stump in stumps}}
    for stump in stumps:
        on_left = columns[stump.column] <= stump.threshold
        sums[stump.left] += stump.alpha * on_left
        sums[stump.right] += stump.alpha * ~on_left
    return sums.T


def margins(votes: Floats, y: Ints) -> Floats:
    """By what share of the whole vote each row's own class leads the best other: from −1 to 1."""
    own = np.arange(votes.shape[1]) == y[:, None]
    return (votes[own] - np.where(own, 0, votes).max(axis=1)) / votes.sum(axis=1)


KEYS = (weighted_error, vote_weight, reweighted)
