"""Six ways to keep a tree small."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from enum import StrEnum, auto
from functools import cache
from itertools import count
from math import log2, sqrt
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.impurity import entropy
from mllab.maths.keys import key
from mllab.maths.thresholds import at_least, at_most
from mllab.maths.trees.nodes import Cases, Node, Path, route
from mllab.maths.trees.tests import Levels, primary


class Phase(StrEnum):
    START = auto()
    PRUNE = auto()
    KEEP = auto()
    DONE = auto()


class Cut(NamedTuple):
    """A judgement on one subtree. `tree` is as it was before."""

    phase: Phase
    tree: Node
    path: Path = ()
    as_leaf: float = 0.0
    as_is: float = 0.0
    other: float = 0.0  # whatever else the method weighs
    round: Round = ()


Impurity = Callable[[Floats], Floats]
Pruning = Generator[Cut, None, Node]  # returns the pruned tree


def steps(full: Node, pruning: Pruning) -> Iterator[Cut]:
    yield Cut(Phase.START, full)
    try:
        for t in count(1):
            yield next(pruning)._replace(round=(t,))
    except StopIteration as end:
        yield Cut(Phase.DONE, end.value)


def leaf_errors(tree: Node, X: Floats, y: Ints) -> dict[Path, float]:
    """What each node that these rows reach would get wrong, if it were a leaf."""
    return {
        path: errors_as_leaf(y[rows], weights, node.label)
        for path, node, (rows, weights) in route(tree, X, Cases.all(len(X)))
    }


@key(edges=[([0, 1, 1], [1, 0.5, 0.25], 0)])
def errors_as_leaf(y: Ints, weights: Floats, label: int) -> float:
    """The summed weight of the rows whose class is not the leaf's label. y and weights have a number for each row."""
    return float(weights @ (y != label))


def pre_pruning(full: Node, X: Floats, y: Ints) -> Pruning:
    """From the root down, try each split that growth would make. It stays if it gets more of these rows right."""
    wrong, tree = leaf_errors(full, X, y), full.as_leaf()
    waiting: deque[Path] = deque([()])
    errors = wrong.get((), 0.0)  # of the tree so far
    while waiting:
        node = full.at(path := waiting.popleft())
        if not node.children:
            continue
        branches = [(*path, i) for i in range(len(node.children))]
        as_leaf, as_split = wrong.get(path, 0.0), sum(wrong.get(branch, 0.0) for branch in branches)
        tried = tree.grafted(path, node.split(node.test, tuple(child.as_leaf() for child in node.children)))
        better = not at_most(as_leaf, as_split)
        yield Cut(Phase.KEEP if better else Phase.PRUNE, tried, path, as_leaf, as_split, errors)
        if better:
            tree, errors = tried, errors - as_leaf + as_split
            waiting.extend(branches)
    return tree


def reduced_error(tree: Node, X: Floats, y: Ints) -> Pruning:
    """From the leaves up, cut wherever a leaf makes no more errors on rows that the tree did not grow from."""
    wrong = leaf_errors(tree, X, y)
    least: dict[Path, float] = {}
    for path, node in list(tree.walk()):
        as_leaf = wrong.get(path, 0.0)
        as_is = sum(least[(*path, i)] for i in range(len(node.children))) if node.children else as_leaf
        least[path] = min(as_leaf, as_is)
        if node.children:
            yield Cut(Phase.PRUNE if as_leaf <= as_is else Phase.KEEP, tree, path, as_leaf, as_is)
            tree = tree.grafted(path, node.as_leaf()) if as_leaf <= as_is else tree
    return tree


def pessimistic(tree: Node, path: Path = ()) -> Pruning:
    """From the root down, charge half an error a leaf, and keep a subtree only if it wins by a standard error."""
    node = tree.at(path)
    if not node.children:
        return tree
    as_leaf, as_is = node.loss + 0.5, node.subtree_loss + 0.5 * node.leaves
    error = standard_error(as_is, node.weight)
    if as_leaf <= as_is + error:
        yield Cut(Phase.PRUNE, tree, path, as_leaf, as_is, error)
        return tree.grafted(path, node.as_leaf())
    yield Cut(Phase.KEEP, tree, path, as_leaf, as_is, error)
    for i in range(len(node.children)):
        tree = yield from pessimistic(tree, (*path, i))
    return tree


@key(edges=[(2.5, 2.0)])
def standard_error(errors: float, n: float) -> float:
    """Of a count of errors among n rows: √(errors · (n − errors) / n), or 0 if errors is more than n."""
    return sqrt(max(errors * (n - errors), 0) / n)


def cost_complexity(tree: Node, impurity: Impurity, alpha: float) -> Pruning:
    """Cut the weakest link until only the root is left. The answer is the tree whose turn came at α."""
    total = tree.weight

    def risk(node: Node) -> float:
        return node.weight / total * float(impurity(node.counts))

    @cache  # a cut leaves most nodes as they were
    def weakest(node: Node) -> tuple[float, Path, float]:
        """The subtree's least gain for each extra leaf, where that is, and the risk of all its leaves."""
        if not node.children:
            return np.inf, (), risk(node)
        below = [weakest(child) for child in node.children]
        as_is = sum(leaves for *_, leaves in below)
        own = link_strength(risk(node), as_is, node.leaves)
        return min([(own, (), as_is), *((gain, (i, *path), as_is) for i, (gain, path, _) in enumerate(below))])

    chosen = tree
    while tree.children:
        gain, path, _ = weakest(tree)
        node = tree.at(path)
        yield Cut(Phase.PRUNE, tree, path, risk(node), weakest(node)[2], gain)
        tree = tree.grafted(path, node.as_leaf())
        chosen = tree if at_most(gain, alpha) else chosen
    return chosen


@key()
def link_strength(as_leaf: float, as_is: float, leaves: int) -> float:
    """The risk that a subtree saves for each extra leaf: (as_leaf − as_is) / (leaves − 1).

    as_leaf is its risk if it were cut back to one leaf, and as_is that of all its leaves.
    """
    return max(as_leaf - as_is, 0) / (leaves - 1)


def early_stopping(tree: Node, impurity: Impurity, min_gain: float, path: Path = ()) -> Pruning:
    """The tree that growth would leave if it stopped at the first weak split, blind to what lies below."""
    node = tree.at(path)
    if not node.children:
        return tree
    before = float(impurity(node.counts))
    after = sum(child.weight / node.weight * float(impurity(child.counts)) for child in node.children)
    gain = before - after
    if not at_least(gain, min_gain):
        yield Cut(Phase.PRUNE, tree, path, before, after, gain)
        return tree.grafted(path, node.as_leaf())
    yield Cut(Phase.KEEP, tree, path, before, after, gain)
    for i in range(len(node.children)):
        tree = yield from early_stopping(tree, impurity, min_gain, (*path, i))
    return tree


def shortest_description(tree: Node, attributes: int, binary: bool, path: Path = ()) -> Pruning:
    """Growth stops where a split would lengthen the message that sends the tree and then the rows' classes."""
    node = tree.at(path)
    if not node.children:
        return tree
    test_bits = log2(attributes * ways_to_cut(node, binary))
    as_leaf, as_split = leaf_bits(node), test_bits + sum(map(leaf_bits, node.children))
    if at_most(as_leaf, as_split):
        yield Cut(Phase.PRUNE, tree, path, as_leaf, as_split, test_bits)
        return tree.grafted(path, node.as_leaf())
    yield Cut(Phase.KEEP, tree, path, as_leaf, as_split, test_bits)
    for i in range(len(node.children)):
        tree = yield from shortest_description(tree, attributes, binary, (*path, i))
    return tree


def leaf_bits(node: Node) -> float:
    """To name its class, and then to send each row's class in the best code for this leaf."""
    return log2(len(node.output)) + node.weight * float(entropy(node.counts))


def ways_to_cut(node: Node, binary: bool) -> float:
    """Of the node's attribute: between any two rows, or into any two groups of values. ID3 has no choice."""
    if not binary or not node.test:
        return 1
    if isinstance(test := primary(node.test), Levels):
        return 2.0 ** (min(sum(branch >= 0 for branch in test.of_level), 1000) - 1) - 1
    return node.weight - 1


KEYS = (errors_as_leaf, standard_error, link_strength)
