"""The quadratic feature map, and the kernel that makes it unnecessary."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from math import comb

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.classification.svm.algorithm import Machine, svm
from mllab.maths.history import Round
from mllab.maths.kernels import Kernel
from mllab.maths.keys import key
from mllab.progress import reached

QUADRATIC = Kernel("polynomial", degree=2)
MOST_PAIRS = 30_000
TURNS = 4


class Phase(StrEnum):
    FLAT = auto()
    LIFT = auto()
    TURN = auto()
    KERNEL = auto()
    CUT = auto()
    EDGE = auto()
    DROP = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    machines: tuple[Machine, ...]  # one for each pair of classes
    turns: int = 0  # of the view

    @property
    def round(self) -> Round:
        return (self.turns,) if self.phase is Phase.TURN else ()

    @property
    def normal(self) -> Floats:
        """A machine trained with the kernel alone has found this plane in the lifted space."""
        return self.machines[0].beta @ lift(self.machines[0].vectors)


def kernel_trick(X: Floats, labels: Ints, C: float) -> Iterator[State | None]:
    """The points are lifted only to be looked at: training never sees φ."""
    count = comb(len(np.unique(labels)), 2)
    for training in svm(X, labels, QUADRATIC, C, MOST_PAIRS):
        last = training
        reached((len(last.problem.solved) + last.now.t / MOST_PAIRS) / count)
        yield None
    machines = tuple(last.voters)
    yield from (State(phase, machines) for phase in (Phase.FLAT, Phase.LIFT))
    yield from (State(Phase.TURN, machines, turn) for turn in range(1, TURNS + 1))
    yield from (State(phase, machines, TURNS) for phase in (Phase.KERNEL, Phase.CUT, Phase.EDGE, Phase.DROP))


@key("point")
def lift(X: Floats) -> Floats:
    """φ(x) = (x₁², √2 x₁x₂, x₂²), for each row of X, which is n × 2. Returns n × 3.

    A plane among these is a conic, centred on the origin, among the x.
    """
    return np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])


@key()
def kernel(x: Floats, z: Floats) -> float:
    """(x·z)² for two points. Returns a number.

    It is x₁²z₁² + 2 x₁x₂ z₁z₂ + x₂²z₂², which is φ(x)·φ(z), found without lifting either point.
    """
    return float(x @ z) ** 2


KEYS = (lift, kernel)
