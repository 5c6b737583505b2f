"""Top-down growth, level by level. The algorithms differ only in how they decide at a node."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.trees.nodes import Cases, Node, Path, divide
from mllab.maths.trees.tests import Test

DEEPEST = 150


@dataclass(frozen=True, eq=False)
class Sample:
    """The training rows."""

    X: Floats  # NaN where missing; a nominal value is its number
    y: Ints | Floats
    classes: int  # 0 in regression
    levels: Sequence[int]  # how many values each nominal attribute has; 0 for a numeric one
    gaps: bool = False  # some value is missing, here or in the rows to be predicted

    @cached_property
    def numeric(self) -> Ints:
        return np.flatnonzero(np.equal(self.levels, 0))

    def counts(self, cases: Cases, test: Test) -> Floats:
        """The classes in each branch, among the rows that have the tested value."""
        cells = (test.branch(self.X, cases.rows) + 1) * self.classes + self.y[cases.rows]
        return np.bincount(cells, cases.weights, (test.branches + 1) * self.classes).reshape(-1, self.classes)[1:]

    def leaf(self, cases: Cases, parent: Node | None = None) -> Node:
        rows, weights = cases
        if parent and not len(rows):  # an empty branch answers as its parent would
            return Node(0.0, parent.output, 0.0)
        if not self.classes:
            mean = np.average(self.y[rows], weights=weights)
            return Node(float(weights.sum()), np.array([mean]), float(weights @ (self.y[rows] - mean) ** 2))
        counts = np.bincount(self.y[rows].astype(int, copy=False), weights, self.classes)
        plain = counts.tolist()
        return Node(sum(plain), counts / sum(plain), sum(plain) - max(plain))


class Candidate(NamedTuple):
    """The best test on one attribute."""

    test: Test
    score: float  # higher is better
    gain: float
    eligible: bool = True
    thresholds: int = 0  # in C4.5, how many it was chosen from


class Decision(NamedTuple):
    test: Test | None  # None: the node stays a leaf
    reason: str = ""  # why it does: pure, empty, depth, small, exhausted or useless
    candidates: tuple[Candidate, ...] = ()


class Phase(StrEnum):
    START = auto()
    SEARCH = auto()
    SPLIT = auto()
    LEAF = auto()
    LEVEL = auto()  # all the nodes at one depth have been decided
    COLLAPSE = auto()  # this and the next three are C4.5's
    PRUNE = auto()
    RAISE = auto()
    KEEP = auto()
    DONE = auto()


class Growth(NamedTuple):
    phase: Phase
    tree: Node
    path: Path
    decision: Decision
    cases: Cases
    serial: int = 0  # searches, splits and leaves are counted; a level has the number of its last split
    moves_left: int = 0  # in an oblique tree's search
    estimates: tuple[float, ...] = ()  # C4.5's, of the errors of a leaf, of the subtree and of its largest branch

    @property
    def node(self) -> Node:
        return self.tree.at(self.path)

    @property
    def round(self) -> Round:
        """The level that is growing."""
        return (len(self.path) + 1,) if self.phase in (Phase.SEARCH, Phase.SPLIT, Phase.LEAF, Phase.LEVEL) else ()


Decide = Callable[[Node, Cases, int], Decision]
Level = Sequence[tuple[Node, Cases]]  # the nodes at one depth


def grow(sample: Sample, decide: Decide, cases: Cases | None = None) -> Iterator[Growth]:
    """Each node is decided when its turn comes."""
    return grow_by_levels(sample, lambda level, depth: (decide(node, part, depth) for node, part in level), cases)


def grow_by_levels(
    sample: Sample, decide: Callable[[Level, int], Iterable[Decision]], cases: Cases | None = None
) -> Iterator[Growth]:
    cases = cases or Cases.all(len(sample.X))
    tree, serial = sample.leaf(cases), count(1)
    yield (start := Growth(Phase.START, tree, (), Decision(None), cases))

    waiting: dict[Path, tuple[Node, Cases]] = {(): (tree, cases)}
    for depth in range(DEEPEST + 1):
        level, waiting, last_split = waiting, {}, 0
        decisions = decide(list(level.values()), depth) if depth < DEEPEST else [Decision(None, "depth")] * len(level)
        for (path, (node, cases)), decision in zip(level.items(), decisions, strict=True):
            if decision.test is None:
                yield Growth(Phase.LEAF, tree, path, decision, cases, next(serial))
                continue
            yield Growth(Phase.SEARCH, tree, path, decision, cases, next(serial))
            parts = divide(sample.X, cases, decision.test)
            children = tuple([sample.leaf(part, node) for part in parts])
            tree, last_split = tree.grafted(path, node.split(decision.test, children)), next(serial)
            waiting |= {(*path, i): (children[i], part) for i, part in enumerate(parts)}
            yield Growth(Phase.SPLIT, tree, path, decision, cases, last_split)
        yield Growth(Phase.LEVEL, tree, path, decision, cases, last_split)
        if not waiting:
            break
    yield start._replace(phase=Phase.DONE, tree=tree)


def grown(sample: Sample, decide: Decide, cases: Cases | None = None) -> Node:
    return deque(grow(sample, decide, cases), maxlen=1)[0].tree
