"""A tree never changes: editing one makes a new root, which shares the untouched branches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.trees.tests import Intervals, Test

Path = tuple[int, ...]  # the branches taken from the root


class Cases(NamedTuple):
    """The rows that reach a node. A row that lacks a tested value may arrive only in part."""

    rows: Ints
    weights: Floats

    @classmethod
    def all(cls, n: int) -> "Cases":
        return cls(np.arange(n), np.ones(n))


@dataclass(frozen=True, eq=False)
class Node:
    weight: float  # how many training rows reach it
    output: Floats  # the share of each class; in regression, the mean
    loss: float  # its training errors as a leaf; in regression, their squares
    test: Test | None = None
    children: tuple["Node", ...] = ()

    @property
    def counts(self) -> Floats:
        return self.weight * self.output

    @property
    def label(self) -> int:
        return best_class(self.output[None]).item()

    @cached_property
    def totals(self) -> tuple[int, int, int, float]:
        """The subtree's size, leaves, depth and training loss."""
        if not self.children:
            return 1, 1, 0, self.loss
        size, leaves, depth, loss = 1, 0, 0, 0.0
        for child in self.children:
            below = child.totals
            size, leaves, depth, loss = size + below[0], leaves + below[1], max(depth, below[2] + 1), loss + below[3]
        return size, leaves, depth, loss

    size = property(lambda self: self.totals[0])
    leaves = property(lambda self: self.totals[1])
    depth = property(lambda self: self.totals[2])
    subtree_loss = property(lambda self: self.totals[3])

    def at(self, path: Path) -> "Node":
        node = self
        for i in path:
            node = node.children[i]
        return node

    def split(self, test: Test | None, children: tuple["Node", ...]) -> "Node":
        return Node(self.weight, self.output, self.loss, test, children)

    def as_leaf(self) -> "Node":
        return self.split(None, ())

    def grafted(self, path: Path, subtree: "Node") -> "Node":
        above = [self]
        for i in path:
            above.append(above[-1].children[i])
        for node, i in zip(above[-2::-1], path[::-1], strict=True):
            children = list(node.children)
            children[i] = subtree
            subtree = Node(node.weight, node.output, node.loss, node.test, tuple(children))
        return subtree

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "Node"]]:
        """Every node, children before their parent."""
        for i, child in enumerate(self.children):
            yield from child.walk((*path, i))
        yield path, self


def best_class(shares: Floats) -> Ints:
    """Of classes that tie but for rounding, the first."""
    return (shares >= shares.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)


def divide(X: Floats, cases: Cases, test: Test, sizes: Floats | None = None) -> list[Cases]:
    """The cases of each branch. A row that the test cannot place goes down all, in proportion to their sizes."""
    rows, weights = cases
    if isinstance(test, Intervals) and len(test.thresholds) == 1:  # by far the commonest, so it has a short cut
        values, (threshold,) = X[:, test.attribute][rows], test.thresholds
        low, high = (values <= threshold).nonzero()[0], (values > threshold).nonzero()[0]
        if len(low) + len(high) == len(rows):
            return [Cases(rows[low], weights[low]), Cases(rows[high], weights[high])]
    branch = test.branch(X, rows)
    if not len(rows) or branch.min() >= 0:
        return [Cases(rows[here], weights[here]) for here in (branch == b for b in range(test.branches))]
    if sizes is None:
        sizes = np.bincount(branch + 1, weights, test.branches + 1)[1:]
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    parts = (weights * np.where(branch < 0, share, branch == b) for b, share in enumerate(shares))
    return [Cases(rows[part > 0], part[part > 0]) for part in parts]


def route(node: Node, X: Floats, cases: Cases, path: Path = ()) -> Iterator[tuple[Path, Node, Cases]]:
    """Send rows down a finished tree: every node that they reach, parents first."""
    waiting = [(path, node, cases)]
    while waiting:
        yield (now := waiting.pop())
        path, node, cases = now
        if node.test:
            parts = divide(X, cases, node.test, np.array([child.weight for child in node.children]))
            waiting += [((*path, i), node.children[i], part) for i, part in enumerate(parts) if len(part.rows)][::-1]


def reaching(tree: Node, X: Floats, path: Path) -> Cases:
    node, cases = tree, Cases.all(len(X))
    for i in path:
        if node.test:
            cases = divide(X, cases, node.test, np.array([child.weight for child in node.children]))[i]
            node = node.children[i]
    return cases


def outputs(tree: Node, X: Floats) -> Floats:
    total = np.zeros((len(X), len(tree.output)))
    for _, node, (rows, weights) in route(tree, X, Cases.all(len(X))):
        if not node.children:
            total[rows] = total.take(rows, axis=0) + weights[:, None] * node.output
    return total


def classify(tree: Node, X: Floats) -> Ints:
    return best_class(outputs(tree, X))
