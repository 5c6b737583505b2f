"""Entropy and the divergences between two distributions. Each is a sum with one term for each outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats
from mllab.maths.divergences import F_DIVERGENCES, cross_entropy_terms, kl_terms
from mllab.maths.impurity import entropy_terms

IN_BITS = ("entropy", "cross-entropy", "kl", "reverse-kl", "f-kl")


def all_terms(p: Floats, q: Floats, bit: float) -> dict[str, Floats]:
    """`bit` is the worth of a bit in the chosen unit: 1, or ln 2 for nats."""
    terms = {
        "entropy": entropy_terms(p),
        "cross-entropy": cross_entropy_terms(p, q),
        "kl": kl_terms(p, q),
        "reverse-kl": kl_terms(q, p),
        **{name: divergence.terms(p, q) for name, divergence in F_DIVERGENCES.items()},
    }
    return {name: values * (bit if name in IN_BITS else 1) for name, values in terms.items()}


@dataclass(frozen=True, eq=False)
class State:
    phase: str  # start, a measure's name, or compare
    terms: Floats  # those added so far

    @property
    def total(self) -> float:
        return float(self.terms.sum())


def add_up(p: Floats, q: Floats, measures: Sequence[str], bit: float) -> Iterator[State]:
    yield State("start", np.empty(0))
    terms = all_terms(p, q, bit)
    for name in measures:
        for outcomes in range(1, len(p) + 1):
            yield State(name, terms[name][:outcomes])
    yield State("compare", np.empty(0))
