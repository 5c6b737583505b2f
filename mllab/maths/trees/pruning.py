"""What the ways of pruning share."""

from collections.abc import Generator
from functools import cache
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from mllab.maths.trees.nodes import Node, Path


class Cut(NamedTuple):
    """A judgement on one subtree. `tree` is as it was before."""

    phase: str  # prune, raise or keep
    tree: Node
    path: Path
    as_leaf: float
    as_is: float
    other: float = 0.0  # whatever else the method weighs


Pruning = Generator[Cut, None, Node]  # returns the pruned tree


def pessimistic_errors(n: float, errors: float, confidence: float) -> float:
    """How many errors to expect of a leaf that got `errors` of n rows wrong: an upper confidence limit."""
    if n < 1e-6:
        return 0.0
    if errors < 1:  # exact for no errors, and a straight line from there to one
        none = n * (1 - confidence ** (1 / n))
        return none + errors * (pessimistic_errors(n, 1, confidence) - none)
    if errors + 0.5 >= n:
        return max(n, errors)
    z, f = _deviations(confidence), (errors + 0.5) / n
    return n * (f + z**2 / (2 * n) + z * sqrt(f * (1 - f) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)


@cache
def _deviations(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)
