"""C4.5's estimate of the errors to expect on new rows."""

from functools import cache
from math import sqrt
from statistics import NormalDist


def pessimistic_errors(n: float, errors: float, confidence: float) -> float:
    """For a leaf that got `errors` of n rows wrong: an upper confidence limit."""
    if n < 1e-6:
        return 0.0
    if errors < 1:  # exact for no errors, and a straight line from there to one
        none = n * (1 - confidence ** (1 / n))
        return none + errors * (pessimistic_errors(n, 1, confidence) - none)
    if errors + 0.5 >= n:
        return max(n, errors)
    z, c = deviations(confidence), errors + 0.5  # Wilson's limit, with half an error added for continuity
    return (c + z**2 / 2 + z * spread(n, c, z)) / (1 + z**2 / n)


def spread(n: float, c: float, z: float) -> float:
    return sqrt(c * (1 - c / n) + z**2 / 4)


@cache
def deviations(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)
