"""Apriori: the frequent itemsets, level by level, and then the rules that they hold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from itertools import combinations, groupby
from math import comb

import numpy as np

from mllab.arrays import Bools, Ints
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key
from mllab.maths.thresholds import at_least

Itemset = tuple[int, ...]  # items' numbers, rising
MOST_CANDIDATES, MOST_RULES = 100_000, 100_000


class TooMany(Exception):
    """Itemsets of this size would pass a limit."""

    def __init__(self, size: int) -> None:
        self.size = size


@key()
def support_count(baskets: Bools, items: Ints) -> int:
    """How many baskets hold every one of these items.

    baskets[b, i] is true if basket b holds item i. items has the numbers of one or more of its columns.
    """
    return int(baskets[:, items].all(axis=1).sum())


@key()
def confidence_of(both: int, left: int) -> float:
    """Of the rule X → Y: the number of baskets with both X and Y, over the number with X, which is never 0."""
    return both / left


@key()
def lift_of(confidence: float, right: int, total: int) -> float:
    """Of the rule X → Y: its confidence over Y's support. Y is in `right` of the `total` baskets, never 0."""
    return confidence / (right / total)


def families(frequent: Sequence[Itemset]) -> list[list[Itemset]]:
    """The sets that differ only in their last item."""
    return [list(family) for _, family in groupby(frequent, lambda items: items[:-1])]


def join(frequent: Sequence[Itemset]) -> list[Itemset]:
    return [(*a, b[-1]) for family in families(frequent) for a, b in combinations(family, 2)]


def subsets(items: Itemset) -> list[Itemset]:
    """Those with one item fewer."""
    return list(combinations(items, len(items) - 1))


@dataclass(frozen=True)
class Level:
    joined: Sequence[Itemset]
    kept: Sequence[Itemset]  # after pruning
    counts: Sequence[int] = ()  # of the kept, as far as they have been counted


@dataclass(frozen=True)
class Rule:
    left: Itemset
    right: Itemset
    counts: tuple[int, int, int]  # of the baskets with both sides, with the left and with the right
    confidence: float
    lift: float
    strong: bool


def rules_of(items: Itemset, counts: Mapping[Itemset, int], total: int, least: float) -> Iterator[Rule]:
    """Both sides are frequent, so their counts are known: the baskets are not read again."""
    for size in reversed(range(1, len(items))):
        for left in combinations(items, size):
            right = tuple(item for item in items if item not in left)
            confidence = confidence_of(counts[items], counts[left])
            lift, strong = lift_of(confidence, counts[right], total), bool(at_least(confidence, least))
            yield Rule(left, right, (counts[items], counts[left], counts[right]), confidence, lift, strong)


class Phase(StrEnum):
    START = auto()
    JOIN = auto()
    PRUNE = auto()
    COUNT = auto()
    LEVEL = auto()
    RULE = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    levels: tuple[Level, ...]
    frequent: Log[tuple[Itemset, int]]
    tried: Log[Rule]
    strong: Log[Rule]


def apriori(baskets: Bools, least: int, confidence: float, largest: int) -> Iterator[State]:
    """An itemset is frequent if it is in `least` baskets or more."""
    found: list[tuple[Itemset, int]] = []
    tried: list[Rule] = []
    strong: list[Rule] = []
    known: dict[Itemset, int] = {}
    levels: list[Level] = []

    def state(phase: Phase, *round: int) -> State:
        return State(phase, round, tuple(levels), so_far(found), so_far(tried), so_far(strong))

    joined: list[Itemset] = [(item,) for item in range(baskets.shape[1])]
    yield replace(state(Phase.START), levels=(Level(joined, joined),))
    while joined:
        k, counts = len(levels) + 1, list[int]()
        # No superset of a rare set can be frequent, so such a candidate need not be counted.
        kept = [items for items in joined if k == 1 or all(part in known for part in subsets(items))]
        levels.append(Level(joined, kept))
        if k > 1:
            yield state(Phase.JOIN, k)
        if k > 2:  # a pair's subsets are the two that made it
            yield state(Phase.PRUNE, k)
        for items in kept:
            counts.append(count := support_count(baskets, np.array(items)))
            if count >= least:
                known[items] = count
                found.append((items, count))
            levels[-1] = replace(levels[-1], counts=so_far(counts))
            yield state(Phase.COUNT, k)
        if sum(2 ** len(items) - 2 for items in known) > MOST_RULES:
            raise TooMany(k)
        yield state(Phase.LEVEL, k)
        frequent = [items for items in kept if items in known and k != largest]
        coming = sum(comb(len(family), 2) for family in families(frequent))
        if coming + sum(len(level.joined) for level in levels) > MOST_CANDIDATES:
            raise TooMany(k + 1)
        joined = join(frequent)

    for items in known:
        for rule in rules_of(items, known, len(baskets), confidence):
            tried.append(rule)
            strong += [rule] * rule.strong
            yield state(Phase.RULE)
    yield state(Phase.DONE)


KEYS = (support_count, confidence_of, lift_of)
