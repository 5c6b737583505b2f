"""Six ways to say how alike two vectors are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.similarities import contingency, dice, jaccard, simple_matching, tanimoto


def cosine(x: Floats, y: Floats) -> float:
    """A zero vector has no direction, so it makes no angle."""
    return 1 - Metric("cosine").between(x[None], y[None]).item() if x @ x and y @ y else np.nan


def closeness(x: Floats, y: Floats, metric: Metric) -> float:
    """Any distance d becomes a similarity as 1 / (1 + d)."""
    return 1 / (1 + metric.between(x[None], y[None]).item())


def similarities(x: Floats, y: Floats, metric: Metric) -> dict[str, float]:
    return {
        "matching": float(simple_matching(x, y)),
        "jaccard": float(jaccard(x, y)),
        "dice": float(dice(x, y)),
        "tanimoto": float(tanimoto(x, y)),
        "cosine": cosine(x, y),
        "closeness": closeness(x, y, metric),
    }


class Phase(StrEnum):
    START = auto()
    TALLY = auto()
    MATCHING = auto()
    JACCARD = auto()
    DICE = auto()
    TANIMOTO = auto()
    COSINE = auto()
    CLOSENESS = auto()


@dataclass(frozen=True, eq=False)
class State:
    phase: Phase
    round: Round
    seen: int  # attributes counted so far
    table: Ints  # a, b, c and d among them
    overlap: float  # and their dot product
    found: dict[str, float]  # the similarities so far


def compare(x: Floats, y: Floats, metric: Metric) -> Iterator[State]:
    yield (state := State(Phase.START, (), 0, np.zeros(4, int), 0.0, {}))
    for j in range(1, len(x) + 1):
        yield (state := State(Phase.TALLY, (j,), j, contingency(x[:j], y[:j]), float(x[:j] @ y[:j]), {}))
    for name, value in similarities(x, y, metric).items():
        yield (state := replace(state, phase=Phase(name), round=(), found={**state.found, name: value}))


KEYS = (contingency, simple_matching, jaccard, tanimoto)
