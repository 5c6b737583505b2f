"""Six ways to say how alike two vectors are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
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


@dataclass(frozen=True, eq=False)
class State:
    phase: str  # start, tally, or a similarity's name
    seen: int  # attributes counted so far
    table: Ints  # a, b, c and d among them
    value: float = np.nan


def compare(x: Floats, y: Floats, metric: Metric) -> Iterator[State]:
    for seen in range(len(x) + 1):
        table = contingency(x[:seen], y[:seen])
        yield State("tally" if seen else "start", seen, table)
    for name, value in similarities(x, y, metric).items():
        yield State(name, len(x), table, value)
