"""From a tree to a list of rules: one for each leaf, then shorter, then fewer, and in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cache

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.trees.nodes import Node, Path
from mllab.maths.trees.pruning import pessimistic_errors
from mllab.maths.trees.tests import Test

Condition = tuple[Test, int]  # a test, and the branch that a row must take


@dataclass(frozen=True)
class Rule:
    leaf: Path
    conditions: tuple[Condition, ...]
    label: int
    covered: int = 0
    wrong: int = 0
    risk: float = 0.0  # its pessimistic error rate


class Phase(StrEnum):
    START = auto()
    EXTRACT = auto()
    SHORTEN = auto()
    ORDER = auto()
    DROP = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    rules: tuple[Rule, ...]
    default: int
    at: int = 0  # the rule concerned, which is shown as it was before
    trials: tuple[Rule, ...] = ()  # that rule without each of its conditions
    extra: int = 0  # how many more errors there are without it

    @property
    def round(self) -> Round:
        """The pass over the rules, then the rule."""
        passes = (Phase.EXTRACT, Phase.SHORTEN, Phase.DROP)
        return (passes.index(self.phase) + 1, self.at + 1) if self.phase in passes else ()


def rules_from(tree: Node, X: Floats, y: Ints, confidence: float, simplify: bool) -> Iterator[State]:
    @cache
    def holds(condition: Condition) -> Bools:
        return condition[0].branch(X, np.arange(len(X))) == condition[1]

    def covers(rule: Rule) -> Bools:
        return covered_rows(np.array([np.ones(len(X), bool), *map(holds, rule.conditions)]))

    def scored(rule: Rule) -> Rule:
        right = y[covers(rule)] == rule.label
        n, wrong = len(right), int((~right).sum())
        return replace(rule, covered=n, wrong=wrong, risk=pessimistic_errors(n, wrong, confidence) / max(n, 1))

    rules: list[Rule] = []
    yield State(Phase.START, (), tree.label)
    for path, node in tree.walk():
        if not node.children:
            rules.append(scored(Rule(path, conditions_of(tree, path), node.label)))
            yield State(Phase.EXTRACT, tuple(rules), tree.label, len(rules) - 1)

    for i in range(len(rules) * simplify):
        while len(all_of := rules[i].conditions) > 1:
            trials = tuple(
                scored(replace(rules[i], conditions=all_of[:c] + all_of[c + 1 :])) for c in range(len(all_of))
            )
            best = min(trials, key=lambda rule: rule.risk)
            if best.risk > rules[i].risk:
                break
            yield State(Phase.SHORTEN, tuple(rules), tree.label, i, trials)
            rules[i] = best

    # Shortened rules overlap, so the most reliable must come first.
    rules.sort(key=lambda rule: rule.risk)
    covered = np.array([covers(rule) for rule in rules])
    unclaimed = y[~covered.any(axis=0)]
    default = int(np.bincount(unclaimed).argmax()) if len(unclaimed) else tree.label
    yield State(Phase.ORDER, tuple(rules), default)

    for i in reversed(range(len(rules) * simplify)):
        fewer, still = rules[:i] + rules[i + 1 :], np.delete(covered, i, axis=0)
        extra = (first_match(fewer, still, default) != y).sum() - (first_match(rules, covered, default) != y).sum()
        if extra <= 0:
            yield State(Phase.DROP, tuple(rules), default, i, extra=int(extra))
            rules, covered = fewer, still
    yield State(Phase.DONE, tuple(rules), default)


@key("row")
def covered_rows(holds: Bools) -> Bools:
    """Whether each row meets all of a rule's conditions.

    holds is conditions × rows, True where the row meets the condition. Returns True or False for each row.
    """
    return np.asarray(holds.all(axis=0))


def conditions_of(tree: Node, path: Path) -> tuple[Condition, ...]:
    tests = (tree.at(path[:depth]).test for depth in range(len(path)))
    return tuple((test, branch) for test, branch in zip(tests, path, strict=True) if test)


def first_match(rules: list[Rule], covered: Bools, default: int) -> Ints:
    return decision_list(np.array([rule.label for rule in rules], int), covered, default)


@key("row", picks="class")
def decision_list(labels: Ints, covered: Bools, default: int) -> Ints:
    """Each row's class: that of the first rule which covers it, or else the default.

    labels has each rule's class, and covered is rules × rows. There may be no rules. Returns a class for each row.
    """
    first = np.vstack([covered, np.ones(covered.shape[1], bool)]).argmax(axis=0)
    return np.append(labels, default)[first]


def firing(rules: tuple[Rule, ...], X: Floats) -> Ints:
    """The first rule that each row meets; one past the last for the default."""
    fired, waiting = np.full(len(X), len(rules)), np.arange(len(X))
    for i, rule in enumerate(rules):
        rows = waiting
        for test, branch in rule.conditions:
            rows = rows[test.branch(X, rows) == branch]
        fired[rows] = i
        waiting = waiting[fired[waiting] > i]
    return fired


KEYS = (covered_rows, decision_list)
