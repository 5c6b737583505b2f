"""How far one distribution is from another. Each function gives the terms of a sum; logarithms are to base 2."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats


@np.errstate(divide="ignore")
def cross_entropy_terms(p: Floats, q: Floats) -> Floats:
    """What never happens (p = 0) costs nothing. What happens, but was ruled out (q = 0), costs infinitely much."""
    return -p * np.log2(np.where(p > 0, q, 1))


def kl_terms(p: Floats, q: Floats) -> Floats:
    """p log(p/q): the cost of coding with q, beyond that of coding with p."""
    return cross_entropy_terms(p, q) - cross_entropy_terms(p, p)


@dataclass(frozen=True)
class FDivergence:
    f: Callable[[Floats], Floats]  # convex, with f(1) = 0
    slope: float  # the limit of f(t)/t as t grows

    @np.errstate(all="ignore")
    def terms(self, p: Floats, q: Floats) -> Floats:
        """q f(p/q), which tends to p × slope as q falls to 0."""
        return np.where(q > 0, q * self.f(p / q), np.where(p > 0, p * self.slope, 0))


F_DIVERGENCES = {
    "f-kl": FDivergence(lambda t: -cross_entropy_terms(t, t), np.inf),  # t log t
    "hellinger": FDivergence(lambda t: (np.sqrt(t) - 1) ** 2 / 2, 0.5),  # the sum is the distance squared
    "total-variation": FDivergence(lambda t: np.abs(t - 1) / 2, 0.5),
}
