"""An oblique tree in the manner of OC1: each split is a hyperplane, found by hill climbing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessons.classification.cart.algorithm import Cart, statistics, weighted_impurity
from mllab.maths.impurity import gini
from mllab.maths.keys import key
from mllab.maths.scaling import standard_units
from mllab.maths.trees.growth import Candidate, Decision, Growth, Phase, grow
from mllab.maths.trees.nodes import Cases, Node
from mllab.maths.trees.tests import Intervals, Slanted


@dataclass(frozen=True, eq=False)
class Oblique:
    cart: Cart
    jumps: int  # random directions to try when no single coefficient helps
    rng: Rng

    def steps(self) -> Iterator[Growth]:
        """Growth as in CART, with a step for each move of a search."""
        for state in grow(self.cart.sample, self.decide):
            climb = state.decision.candidates if state.phase is Phase.SEARCH else ()
            for n in range(1, len(climb)):
                yield state._replace(decision=Decision(climb[n - 1].test, "", climb[:n]), moves_left=len(climb) - n)
            yield state

    def decide(self, node: Node, cases: Cases, depth: int) -> Decision:
        """The candidates are the steps of the climb, from the best split along an axis."""
        upright = self.cart.decide(node, cases, depth)
        if not isinstance(upright.test, Intervals):
            return upright
        X, stats = self.cart.sample.X[cases.rows], statistics(self.cart.sample.y[cases.rows], self.cart.sample.classes)
        mean, unit = standard_units(X)
        Z, a = np.column_stack([(X - mean) / unit, np.ones(len(X))]), upright.test.attribute
        plane = np.zeros(Z.shape[1])  # its left side is where Z @ plane ≤ 0
        plane[a], plane[-1] = 1, (mean[a] - upright.test.thresholds[0]) / unit[a]
        gain = max(candidate.gain for candidate in upright.candidates)
        climb = [Candidate(upright.test, gain, gain)]
        while len(X) > 2 * len(mean) and (better := self.improve(Z, stats, plane, gain)):  # few rows fit any plane
            plane, gain = better
            weights = plane[:-1] / unit
            size = weights[np.abs(plane[:-1]).argmax()]
            test = Slanted(tuple((weights / size).tolist()), float((weights @ mean - plane[-1]) / size))
            if np.ptp(test.branch(X, np.arange(len(X)))):  # unless rounding has spoilt it
                climb.append(Candidate(test, gain, gain))
        return Decision(climb[-1].test, "", tuple(climb))

    def improve(self, Z: Floats, stats: Floats, plane: Floats, gain: float) -> tuple[Floats, float] | None:
        """Change one coefficient; failing that, move in a random direction."""
        for direction in (*np.eye(len(plane)), *self.rng.normal(size=(self.jumps, len(plane)))):
            distance, reached = self.line_search(Z @ plane, Z @ direction, stats)
            if reached > gain + 1e-9:
                moved = plane + distance * direction
                return moved / np.linalg.norm(moved), reached
        return None

    def line_search(self, side: Floats, speed: Floats, stats: Floats) -> tuple[float, float]:
        """As the plane moves, each row changes side once. So sort those moments, and try between every two."""
        moving = np.flatnonzero(speed)
        if len(moving) < 2:
            return 0.0, -1.0
        moments = crossings(side[moving], speed[moving])
        order = moments.argsort()
        moments, moving = moments[order], moving[order]
        at_first = stats[np.where(speed == 0, side <= 0, speed > 0)].sum(axis=0)
        left = at_first - (np.sign(speed[moving, None]) * stats[moving]).cumsum(axis=0)
        gains = np.where(np.diff(moments) > 1e-9, self.cart.gains(left[:-1], stats.sum(axis=0), len(side)), -1)
        i = int(gains.argmax())
        return float(moments[i : i + 2].mean()), float(gains[i])


@key("row")
def crossings(side: Floats, speed: Floats) -> Floats:
    """For each row, the move t at which the plane passes through it: where side + t · speed = 0.

    side and speed are vectors of one length, and no speed is 0. Returns such a vector.
    """
    return -side / speed


KEYS = (gini, weighted_impurity, crossings)
