"""Entropy and the divergences between two distributions. Each is a sum with one term for each outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Floats
from mllab.maths.divergences import F_DIVERGENCES, cross_entropy_terms, kl_terms
from mllab.maths.history import Round
from mllab.maths.impurity import entropy_terms


class Phase(StrEnum):
    START = auto()
    ENTROPY = auto()
    CROSS_ENTROPY = "cross-entropy"
    KL = auto()
    REVERSE_KL = "reverse-kl"
    F_KL = "f-kl"
    HELLINGER = auto()
    TOTAL_VARIATION = "total-variation"
    COMPARE = auto()


IN_BITS = (Phase.ENTROPY, Phase.CROSS_ENTROPY, Phase.KL, Phase.REVERSE_KL, Phase.F_KL)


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


def value(name: str, terms: Floats) -> float:
    """Hellinger's terms add up to the square of its distance."""
    return float(np.sqrt(terms.sum()) if name == Phase.HELLINGER else terms.sum())


@dataclass(frozen=True, eq=False)
class State:
    phase: Phase
    round: Round  # the measure, and the outcome
    terms: Floats  # those added so far
    found: dict[str, float]  # the measures that are complete

    @property
    def total(self) -> float:
        return float(self.terms.sum())


def add_up(p: Floats, q: Floats, measures: Sequence[str], bit: float) -> Iterator[State]:
    yield State(Phase.START, (), np.empty(0), {})
    terms, found = all_terms(p, q, bit), dict[str, float]()
    for turn, name in enumerate(measures, 1):
        for i in range(1, len(p) + 1):
            if i == len(p):
                found = {**found, name: value(name, terms[name])}
            yield State(Phase(name), (turn, i), terms[name][:i], found)
    yield State(Phase.COMPARE, (), np.empty(0), {name: value(name, own) for name, own in terms.items()})


KEYS = (entropy_terms, cross_entropy_terms, kl_terms)
