"""Inference in a Bayesian network of true-or-false variables, by enumeration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from itertools import product

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.maths.history import Round
from mllab.maths.keys import key


@dataclass(frozen=True)
class Variable:
    parents: tuple[int, ...]
    table: tuple[float, ...]  # P(true), for the parents' values TT, TF, FT, FF

    def row(self, world: Bools) -> int:
        return sum(int(not world[parent]) << bit for bit, parent in enumerate(reversed(self.parents)))


@key(core=(1, 1))
def joint_chance(chances: Floats, world: Bools) -> Floats:
    """The probability of one value for every variable: a product with a factor for each.

    chances[i] is variable i's chance of being true, given its parents. Its factor is that if world[i] is true, and
    otherwise 1 minus that.
    """
    return np.where(world, chances, 1 - chances).prod(axis=-1)


@key()
def posterior_of(terms: Floats, true: Bools) -> float:
    """The sum of the `terms` where `true` holds, over the sum of all, which is not 0. Both have shape (n,)."""
    return float(terms[true].sum() / terms.sum())


@dataclass(frozen=True)
class Enumeration:
    """Every world that agrees with the evidence. Those in which the query is true come first."""

    worlds: Bools  # a row for each, with a value for each variable
    chances: Floats  # each variable's chance of being true, given its parents in that world
    terms: Floats
    beliefs: Floats  # P(true | evidence) of each variable


def enumerate_worlds(network: Sequence[Variable], evidence: Mapping[int, bool], query: int) -> Enumeration:
    worlds = np.array(list(product(*([evidence[i]] if i in evidence else [True, False] for i in range(len(network))))))
    worlds = worlds[np.argsort(~worlds[:, query], kind="stable")]
    chances = np.array([[variable.table[variable.row(world)] for variable in network] for world in worlds])
    terms = joint_chance(chances, worlds)
    beliefs = [posterior_of(terms, values) if terms.any() else np.nan for values in worlds.T]
    return Enumeration(worlds, chances, terms, np.array(beliefs))


class Phase(StrEnum):
    START = auto()
    OBSERVE = auto()
    TERM = auto()
    SUM = auto()
    NORMALISE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    evidence: Mapping[int, bool]
    now: Enumeration
    before: Floats  # the beliefs without the latest observation
    term: int = 0
    sums: tuple[float, float] = (0.0, 0.0)  # with the query true, and false


def infer(
    network: Sequence[Variable], observations: Sequence[tuple[int, bool]], query: int, in_turn: bool
) -> Iterator[State]:
    """`in_turn` takes the observations one at a time, to show what each does."""
    now = enumerate_worlds(network, {}, query)
    yield State(Phase.START, (), {}, now, now.beliefs)
    last = max(len(observations), 1)
    for n, count in enumerate(range(1 if in_turn else last, last + 1), 1):
        before, evidence = now.beliefs, dict(observations[:count])
        now = enumerate_worlds(network, evidence, query)
        yield (state := State(Phase.OBSERVE, (n,), evidence, now, before))
        yield from (replace(state, phase=Phase.TERM, term=i) for i in range(len(now.terms)))
        true = now.worlds[:, query]
        state = replace(state, term=len(now.terms) - 1, sums=(now.terms[true].sum(), now.terms[~true].sum()))
        yield from (replace(state, phase=phase) for phase in (Phase.SUM, Phase.NORMALISE))


KEYS = (joint_chance, posterior_of)
