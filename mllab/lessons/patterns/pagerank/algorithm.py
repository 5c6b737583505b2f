"""PageRank by the power method: rank flows along the links until it settles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key

TOLERANCE = 1e-9  # of the sum of all changes in one iteration


@key("node")
def inflow(ranks: Floats, sources: Ints, targets: Ints) -> Floats:
    """The rank that reaches each node along its links. ranks has shape (n,), and so has the result.

    Link k goes from node sources[k] to node targets[k]. A node splits its rank equally among the links that leave it.
    """
    leaving = np.bincount(sources, minlength=len(ranks))
    return np.bincount(targets, ranks[sources] / leaving[sources], len(ranks)).astype(float)


@key("node")
def damped(received: Floats, stranded: float, damping: float) -> Floats:
    """The new ranks of n nodes: damping · (received + stranded / n) + (1 − damping) / n.

    received has shape (n,). stranded is the rank of the nodes with no way out, which is shared among all.
    """
    n = len(received)
    return damping * (received + stranded / n) + (1 - damping) / n


class Phase(StrEnum):
    START = auto()
    SPLIT = auto()
    NODE = auto()
    ROUND = auto()
    CONVERGED = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    old: Floats  # the ranks that flow in this iteration
    ranks: Floats
    received: Floats
    stranded: float = 0.0
    node: int = -1  # the one in hand

    @property
    def change(self) -> float:
        return float(np.abs(self.ranks - self.old).sum())


def pagerank(n: int, sources: Ints, targets: Ints, damping: float, spread: bool, iterations: int) -> Iterator[State]:
    ranks, dead_ends = np.full(n, 1 / n), np.bincount(sources, minlength=n) == 0
    yield from (State(phase, (), ranks, ranks, 0 * ranks) for phase in (Phase.START, Phase.SPLIT))
    for t in range(1, iterations + 1):
        received, stranded = inflow(ranks, sources, targets), float(ranks[dead_ends].sum()) if spread else 0.0
        state = State(Phase.ROUND, (t,), ranks, damped(received, stranded, damping), received, stranded)
        if t == 1:  # once, node by node
            yield from (replace(state, phase=Phase.NODE, node=node) for node in range(n))
        if state.change < TOLERANCE or t == iterations:
            yield replace(state, phase=Phase.CONVERGED if state.change < TOLERANCE else Phase.LIMIT)
            return
        yield state
        ranks = state.ranks


KEYS = (inflow, damped)
