"""A random forest: many trees, each on its own sample and its own choice of attributes, and a vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.maths.history import Log, so_far
from mllab.maths.trees.growth import Decision, grown
from mllab.maths.trees.nodes import Cases, Node, outputs


@dataclass(frozen=True)
class State:
    phase: str  # bootstrap, grow or vote
    trees: Log[Node]
    drawn: Ints  # how many times each row is in the latest sample
    out_of_bag_error: float = np.nan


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

    for _ in range(count):
        rows = rng.choice(n, (n,), replace=bootstrap)
        drawn = np.bincount(rows, minlength=n)
        yield State("bootstrap", so_far(trees), drawn)

        trees.append(grown(cart.sample, decide, Cases(rows, np.ones(n))))
        yield State("grow", so_far(trees), drawn)

        # A row is a fair test of the trees that never drew it.
        unseen_votes[drawn == 0] += outputs(trees[-1], X[drawn == 0])
        judged = unseen_votes.any(axis=1)
        wrong = unseen_votes[judged].argmax(axis=1) != y[judged]
        yield State("vote", so_far(trees), drawn, float(wrong.mean()) if len(wrong) else np.nan)


def vote(trees: Sequence[Node], X: Floats) -> Floats:
    """The mean of the trees' class shares. With pure leaves, that is the share of trees voting for each class."""
    return np.divide(sum(outputs(tree, X) for tree in trees), len(trees))
