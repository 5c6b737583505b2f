"""Gradient boosting for squared error: gradient descent in which each step is a small tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.lessons.regression.regression_tree.algorithm import by_squared_error
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key
from mllab.maths.scaling import denoised
from mllab.maths.trees.growth import Candidate, Sample, grow
from mllab.maths.trees.nodes import Node, outputs
from mllab.maths.trees.tests import Intervals


class Phase(StrEnum):
    START = auto()
    RESIDUALS = auto()
    FIT = auto()
    ADD = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trees: Log[Node]  # that are in the sum
    losses: Log[float]  # the mean squared error after each
    sums: Floats  # F, for each training row
    before: Floats  # and before the latest tree
    tree: Node | None = None  # of this round
    candidates: tuple[Candidate, ...] = ()  # at its root


def boost(X: Floats, y: Floats, rounds: int, rate: float, max_depth: int, min_leaf: int) -> Iterator[State | None]:
    trees: list[Node] = []
    losses: list[float] = []
    sums = np.full(len(y), y.mean())
    yield (state := State(Phase.START, (), so_far(trees), so_far(losses), sums, sums))

    for t in range(1, rounds + 1):
        left = denoised(residuals(y, sums), y.std())
        yield (state := State(Phase.RESIDUALS, (t,), so_far(trees), so_far(losses), sums, sums))

        sample = Sample(X, left, 0, [0] * X.shape[1])
        growth = grow(sample, by_squared_error(sample, max_depth, min_leaf, 0).decide)
        _, root = next(growth), next(growth)
        for latest in growth:
            tree = latest.tree
            yield None
        yield (state := replace(state, phase=Phase.FIT, tree=tree, candidates=root.decision.candidates))

        sums = shrunken_sum(sums, outputs(tree, X)[:, 0], rate)
        trees.append(tree)
        losses.append(float(np.mean(denoised(y - sums, y.std()) ** 2)))
        yield (state := replace(state, phase=Phase.ADD, trees=so_far(trees), losses=so_far(losses), sums=sums))
    yield replace(state, phase=Phase.DONE, round=())


@key("row")
def residuals(y: Floats, sums: Floats) -> Floats:
    """What the next tree is fitted to: minus the gradient of ½ (y − F)² with respect to F, which is y − F.

    y has each row's target, and sums has its F. Returns a number for each row.
    """
    return y - sums


@key("row")
def shrunken_sum(sums: Floats, answers: Floats, rate: float) -> Floats:
    """F + η h: each row's sum so far, and a share of the new tree's answer for it. Returns a number for each row."""
    return sums + rate * answers


def predict(mean: float, trees: Sequence[Node], rate: float, X: Floats) -> Floats:
    return mean + rate * sum((outputs(tree, X)[:, 0] for tree in trees), np.zeros(len(X)))


def gains(trees: Sequence[Node], columns: int) -> Floats:
    """The squared error that the splits on each column removed. As shares, these are the importances."""
    removed = np.zeros(columns)
    for _, node in (each for tree in trees for each in tree.walk()):
        if isinstance(node.test, Intervals):
            removed[node.test.attribute] += max(node.loss - sum(child.loss for child in node.children), 0)
    return removed


KEYS = (residuals, shrunken_sum)
