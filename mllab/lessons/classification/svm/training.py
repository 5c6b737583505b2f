"""Trains a machine for each pair of classes, and picks the iterates worth a step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.classification.svm.algorithm import TOLERANCE, Iterate, Machine, dual_objective, smo, votes
from mllab.maths.activations import sigmoid
from mllab.maths.history import Log, so_far
from mllab.maths.kernels import Kernel

NARRATED, MACHINES = 12, 6
SPACING = 1.3  # after those, each step shown is this many times as late


@dataclass(frozen=True)
class State:
    phase: str  # start, pair, solved, or for the vote, converged or limit
    rows: Ints  # of the two classes
    y: Floats
    now: Iterate
    machine: Machine
    solved: Log[Machine]
    dual: float  # of all the machines so far
    support: Ints  # the rows that any of them rests on

    @property
    def voting(self) -> bool:
        return self.phase in ("converged", "limit")


def train(X: Floats, labels: Ints, kernel: Kernel, C: float, most: int) -> Iterator[State | None]:
    solved: list[Machine] = []
    dual, support, finished = 0.0, np.empty(0, int), True
    for classes in combinations(np.unique(labels).tolist(), 2):
        rows = np.flatnonzero(np.isin(labels, classes))
        y, due = np.where(labels[rows] == classes[0], 1.0, -1.0), 0.0
        for now in smo(X[rows], y, kernel, C):
            last = now.t >= most or not now.violation > TOLERANCE
            if last or (not solved and now.t >= due):
                machine, both = Machine.of(classes, X[rows], now, C), np.union1d(support, rows[now.beta != 0])
                state = State(
                    "pair" if now.t else "start",
                    rows,
                    y,
                    now,
                    machine,
                    so_far(solved),
                    dual + dual_objective(now, y),
                    both,
                )
                due = now.t + 1 if now.t < NARRATED else now.t * SPACING
                yield None if solved else state
            elif now.t % 50 == 0:
                yield None
            if last:
                break
        solved.append(state.machine)
        dual, support, finished = state.dual, state.support, finished and now.violation <= TOLERANCE
        yield replace(state, phase="solved") if len(solved) <= MACHINES else None
    yield replace(state, phase="converged" if finished else "limit", solved=so_far(solved))


def shares_of(state: State, X: Floats, kernel: Kernel, classes: int) -> Floats:
    """Not probabilities: they only rank the classes, and show how far a point is from the border."""
    if state.voting and len(state.solved) > 1:
        return votes(state.solved, X, kernel, classes) / len(state.solved)
    shares, lead = np.zeros((len(X), classes)), sigmoid(2 * state.machine.decision(X, kernel))
    shares[:, state.machine.classes] = np.column_stack([lead, 1 - lead])
    return shares
