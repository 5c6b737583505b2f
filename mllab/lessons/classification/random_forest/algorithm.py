"""A random forest: many trees, each on its own sample and its own choice of attributes, and a vote."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from mllab.arrays import Bools, Floats, Ints, Rng
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.maths.history import Log, Round, so_far
from mllab.maths.impurity import gini
from mllab.maths.keys import key
from mllab.maths.trees.growth import Decision, Growth, grow
from mllab.maths.trees.nodes import Cases, Node, outputs


class Phase(StrEnum):
    BOOTSTRAP = auto()
    GROW = auto()
    VOTE = auto()
    DONE = auto()


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    trees: Log[Node]
    drawn: Ints  # how many times each row is in the latest sample
    root: Growth | None = None  # the decision at the latest tree's root
    judged: Bools | None = None  # the rows that some tree never drew
    wrong: Bools | None = None  # and those of them that such trees get wrong
    out_of_bag_error: float = np.nan


@key(edges=[([False], [False])])
def out_of_bag_error(judged: Bools, wrong: Bools) -> float:
    """The share that is wrong, of the rows that some tree never drew; np.nan if there are none.

    Both arrays have True or False for each row: whether it is such a row, and whether those trees get it wrong.
    """
    return float(wrong[judged].mean()) if judged.any() else np.nan


def forest(cart: Cart, count: int, features: int, bootstrap: bool, rng: Rng) -> Iterator[State]:
    X, y = cart.sample.X, cart.sample.y
    n, d = X.shape
    trees: list[Node] = []
    unseen_votes = np.zeros((n, cart.sample.classes))

    def decide(node: Node, cases: Cases, depth: int) -> Decision:
        """Each node may use only a few attributes, so that the trees differ more."""
        order = rng.permutation(d).tolist()
        decision = cart.decide(node, cases, depth, order[:features])
        return cart.decide(node, cases, depth, order) if decision.reason == "exhausted" else decision

    for t in range(1, count + 1):
        rows = rng.choice(n, (n,), replace=bootstrap)
        drawn = times_drawn(rows, n)
        yield State(Phase.BOOTSTRAP, (t,), so_far(trees), drawn)

        growth = grow(cart.sample, decide, Cases(rows, np.ones(n)))
        _, root = next(growth), next(growth)
        trees.append(deque(growth, maxlen=1)[0].tree)
        yield State(Phase.GROW, (t,), so_far(trees), drawn, root)

        # A row is a fair test of the trees that never drew it.
        unseen_votes[drawn == 0] += outputs(trees[-1], X[drawn == 0])
        judged = unseen_votes.sum(axis=1) > 0
        wrong = judged & (unseen_votes.argmax(axis=1) != y)
        error = out_of_bag_error(judged, wrong)
        yield (state := State(Phase.VOTE, (t,), so_far(trees), drawn, None, judged, wrong, error))
    yield replace(state, phase=Phase.DONE, round=())


@key("row", edges=[([0, 0, 1], 3)])
def times_drawn(rows: Ints, n: int) -> Ints:
    """How often each of the rows 0 … n − 1 is in a bootstrap sample, whose row numbers are given. Returns n counts."""
    return np.bincount(rows, minlength=n)


def vote(trees: Sequence[Node], X: Floats) -> Floats:
    """The mean of the trees' class shares. With pure leaves, that is the share of trees voting for each class."""
    return np.divide(sum(outputs(tree, X) for tree in trees), len(trees))


KEYS = (times_drawn, gini, out_of_bag_error)
