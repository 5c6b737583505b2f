"""How far one distribution is from another. Each function gives the terms of a sum; logarithms are to base 2."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.maths.keys import key


@np.errstate(divide="ignore")
@key("outcome", edges=[([0, 0.5, 0.5], [0, 0, 1.0])])
def cross_entropy_terms(p: Floats, q: Floats) -> Floats:
    """−p log₂ q for each outcome. p and q are arrays of one length.

    What never happens (p = 0) costs 0. What happens, but was ruled out (q = 0), costs np.inf.
    """
    return -p * np.log2(np.where(p > 0, q, 1))


@key("outcome", edges=[([0, 0.5, 0.5], [0, 0, 1.0])])
def kl_terms(p: Floats, q: Floats) -> Floats:
    """p log₂(p/q) for each outcome: the cost of coding with q, beyond that of coding with p.

    p and q are arrays of one length. A term is 0 where p = 0, and otherwise np.inf where q = 0.
    """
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
