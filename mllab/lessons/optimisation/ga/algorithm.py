"""A genetic algorithm, with real or bit-string genes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Protocol

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.objectives import Objective
from mllab.maths.tally import Tally


class Phase(StrEnum):
    START = auto()
    SELECT = auto()
    CROSSOVER = auto()
    MUTATE = auto()
    REPLACE = auto()
    DONE = auto()


@dataclass(frozen=True)
class Rules:
    size: int
    generations: int
    tournament: int | None  # None: the roulette wheel
    crossover: float  # the chance for each couple
    mutation: float  # the chance for each gene
    elite: int


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    genes: Floats
    values: Floats
    tally: Tally
    parents: Ints  # those at 2i and 2i + 1 are a couple
    crossed: Floats  # their children, in the same order
    jumps: Floats  # what mutation adds to each of their genes
    mutated: Floats
    mixes: Floats  # the share of each gene that a child takes from its own side's parent


class Coding(Protocol):
    def random(self, n: int, rng: Rng) -> Floats: ...
    def decode(self, genes: Floats) -> Floats: ...
    def mixes(self, couples: int, rng: Rng) -> Floats: ...
    def jumps(self, genes: Floats, rng: Rng) -> Floats: ...
    def confine(self, genes: Floats) -> Floats: ...


def evolve(f: Objective, coding: Coding, s: Rules, rng: Rng) -> Iterator[State]:
    genes = coding.random(s.size, rng)
    X = coding.decode(genes)
    values = f(X)
    state = State(Phase.START, (), genes, values, Tally(X[0]).after(X, values), np.empty(0, int), *[genes[:0]] * 4)
    yield state

    births = s.size - s.elite
    for t in range(1, s.generations + 1):
        count = births + births % 2
        parents = tournament(values, count, s.tournament, rng) if s.tournament else roulette(values, count, rng)
        yield (state := replace(state, phase=Phase.SELECT, round=(t,), parents=parents))

        crossed, mixes = cross(genes[parents], coding, s.crossover, rng)
        yield (state := replace(state, phase=Phase.CROSSOVER, crossed=crossed[:births], mixes=mixes))

        jumps = (rng.random(state.crossed.shape) < s.mutation) * coding.jumps(state.crossed, rng)
        children = coding.confine(state.crossed + jumps)
        yield (state := replace(state, phase=Phase.MUTATE, jumps=jumps, mutated=children))

        elite = np.argsort(values, kind="stable")[: s.elite]  # they live on unchanged
        genes = np.vstack([children, genes[elite]])
        values = np.concatenate([f(coding.decode(children)), values[elite]])
        tally = state.tally.after(coding.decode(genes), values, evaluated=births)
        yield (state := replace(state, phase=Phase.REPLACE, genes=genes, values=values, tally=tally))
    yield replace(state, phase=Phase.DONE)


def tournament(values: Floats, count: int, size: int, rng: Rng) -> Ints:
    """Each parent is the best of a few drawn at random. Only the order of the values matters."""
    rivals = rng.integers(len(values), size=(count, size))
    return rivals[np.arange(count), winners(values[rivals])]


@key("tournament", picks="place", by=lambda values: values)
def winners(values: Floats) -> Ints:
    """The place (from 0) of each tournament's winner, who has the least value. In a tie, any will do.

    values is tournaments × rivals. Returns a whole number for each tournament.
    """
    return values.argmin(axis=1)


def tournament_chances(values: Floats, size: int) -> Floats:
    """An individual wins when no better one is drawn; equals share their chance."""
    ranked, n = np.sort(values), len(values)
    better, no_worse = np.searchsorted(ranked, values, "left"), np.searchsorted(ranked, values, "right")
    return ((1 - better / n) ** size - (1 - no_worse / n) ** size) / (no_worse - better)


def roulette(values: Floats, count: int, rng: Rng) -> Ints:
    return rng.choice(len(values), count, p=wheel(values))


@key("individual", edges=[([1, 3, np.inf],), ([2, 2, np.inf],), ([np.inf, np.inf],)])
def wheel(values: Floats) -> Floats:
    """Each individual's chance on the roulette wheel: its fitness, as a share of the sum. Returns a vector.

    We minimise, so fitness is how far a value lies below the worst finite one, and 0 for np.inf. If nobody has any,
    the finite values share equally, or failing those, all do.
    """
    defined = values < np.inf
    fitness = np.where(defined, values.max(where=defined, initial=-np.inf) - values, 0)
    fitness = fitness if fitness.any() else (defined if defined.any() else ~defined).astype(float)
    return fitness / fitness.sum()


def cross(parents: Floats, coding: Coding, chance: float, rng: Rng) -> tuple[Floats, Floats]:
    """Each couple has two children: one takes a share of each gene from the mother, and the other from the father."""
    mothers, fathers = parents[0::2], parents[1::2]
    mixes = np.where(rng.random((len(mothers), 1)) < chance, coding.mixes(len(mothers), rng), 1.0)
    children = np.empty_like(parents)
    children[0::2] = child_of(mothers, fathers, mixes)
    children[1::2] = child_of(fathers, mothers, mixes)
    return children, mixes


@key("couple")
def child_of(first: Floats, second: Floats, mixes: Floats) -> Floats:
    """Each couple's child: mix · the first parent's gene + (1 − mix) · the second's.

    All three, and the result, are couples × genes.
    """
    return mixes * first + (1 - mixes) * second


@dataclass(frozen=True)
class RealGenes:
    """The genes are the coordinates themselves."""

    low: Floats
    high: Floats
    step: float  # a mutation's deviation, as a share of the range

    def random(self, n: int, rng: Rng) -> Floats:
        return rng.uniform(self.low, self.high, (n, len(self.low)))

    def decode(self, genes: Floats) -> Floats:
        return np.clip(genes, self.low, self.high)

    def mixes(self, couples: int, rng: Rng) -> Floats:
        """Blend crossover. Reaching beyond the parents keeps the population from shrinking to a point."""
        return rng.uniform(-0.5, 1.5, (couples, len(self.low)))

    @property
    def sigma(self) -> Floats:
        return self.step * (self.high - self.low)

    def jumps(self, genes: Floats, rng: Rng) -> Floats:
        return rng.normal(0, self.sigma, genes.shape)

    def confine(self, genes: Floats) -> Floats:
        return self.decode(genes)


@dataclass(frozen=True)
class BitGenes:
    """Each coordinate is a binary number, from all zeros at the low end to all ones at the high."""

    low: Floats
    high: Floats
    bits: int

    def random(self, n: int, rng: Rng) -> Floats:
        return rng.integers(2, size=(n, len(self.low) * self.bits)).astype(float)

    def decode(self, genes: Floats) -> Floats:
        numbers = genes.reshape(-1, len(self.low), self.bits) @ 2.0 ** np.arange(self.bits)[::-1]
        return self.low + (self.high - self.low) * numbers / (2**self.bits - 1)

    def mixes(self, couples: int, rng: Rng) -> Floats:
        """One-point crossover: all from one parent up to a cut, and all from the other after it."""
        length = len(self.low) * self.bits
        return (np.arange(length) < rng.integers(1, length, (couples, 1))).astype(float)

    def jumps(self, genes: Floats, rng: Rng) -> Floats:
        """What flips each bit."""
        return 1 - 2 * genes

    def confine(self, genes: Floats) -> Floats:
        return genes


KEYS = (winners, wheel, child_of)
