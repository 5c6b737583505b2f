"""Optimal transport between two point sets, by the transportation simplex method.

A plan is a tree of routes that joins all the points. Start from the greedy plan; while some other route would
save work, open it, and shift mass round the cycle that it closes until an old route runs dry.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.measures.wasserstein.tree import Route, Tree
from mllab.maths.history import Round
from mllab.maths.keys import key

FEW = 100  # sources


class Phase(StrEnum):
    MASSES = auto()
    PICK = auto()
    GREEDY = auto()
    CYCLE = auto()
    SHIFT = auto()
    OPTIMAL = auto()
    MOVE = auto()
    DONE = auto()


@dataclass(frozen=True)
class Plan:
    """The routes at one moment. Its arrays leave out those that carry nothing."""

    table: Ints  # a column for each route: its source, target, grains and turn in the order of opening
    shape: tuple[int, ...]

    @cached_property
    def _used(self) -> Ints:
        source, target, grains, _ = self.table[:, self.table[3].argsort()]
        units = np.rint(grains / unit(self.shape[0]))
        return np.column_stack([source, target, units]).astype(int)[units > 0]

    @property
    def source(self) -> Ints:
        return self._used[:, 0]

    @property
    def target(self) -> Ints:
        return self._used[:, 1]

    @property
    def mass(self) -> Floats:
        return self._used[:, 2] / np.prod(self.shape)

    def work(self, D: Floats, p: int) -> float:
        return total_work(self.mass, D[self.source, self.target], p)

    def distance(self, D: Floats, p: int) -> float:
        return float(self.work(D, p) ** (1 / p))

    def parcels(self, start: Floats, end: Floats, t: float) -> Floats:
        """Where each route's mass is, a share t of the way along."""
        return start[self.source] + t * (end[self.target] - start[self.source])


@key()
def total_work(mass: Floats, lengths: Floats, p: int) -> float:
    """A plan's work: Σ mass · length^p. The two vectors have a number for each route, and may be empty."""
    return float(mass @ lengths**p)


class Cycle(NamedTuple):
    """Its routes gain and lose mass by turns, starting with the new one."""

    routes: tuple[Route, ...]
    mass: float
    change: float  # in the work, for each unit of mass

    @property
    def source(self) -> Ints:
        return np.array(self.routes)[:, 0]

    @property
    def target(self) -> Ints:
        return np.array(self.routes)[:, 1]


class State(NamedTuple):
    phase: Phase
    plan: Plan
    greedy: Plan  # as far as it has come
    round: Round = ()
    cycle: Cycle | None = None
    earlier: Plan | None = None  # before the shift
    cycles: int = 0  # so far
    moved: float = 0.0  # how far along its route the mass is
    distances: tuple[float, ...] = ()  # W₁ and W₂


def transport(D: Floats, p: int) -> Iterator[State | None]:
    plan = first = Plan(greedy(D), D.shape)
    yield State(Phase.MASSES, empty := Plan(first.table[:, :0], D.shape), empty)
    for k, grains in enumerate(first.table[2].tolist(), 1):
        if 2 * grains > unit(len(D)):  # more than just extra grains
            yield State(Phase.PICK, part := Plan(first.table[:, :k], D.shape), part)
    yield State(Phase.GREEDY, first, first)

    tree, count = Tree(first.table, D**p), 0
    for cycle in improve(tree):
        if cycle:
            count, earlier, plan = count + 1, plan, Plan(tree.table.copy(), D.shape)
            yield State(Phase.CYCLE, earlier, first, (count,), cycle)
            yield State(Phase.SHIFT, plan, first, (count,), cycle, earlier)
        else:
            yield None
    yield State(Phase.OPTIMAL, plan := Plan(tree.table, D.shape), first, cycles=count)
    for moved in (0.25, 0.5, 0.75):
        yield State(Phase.MOVE, plan, first, moved=moved)

    best = {p: plan, 3 - p: (yield from best_plan(plan, D ** (3 - p)))}  # the other order has a plan of its own
    yield State(Phase.DONE, plan, first, moved=1.0, distances=(best[1].distance(D, 1), best[2].distance(D, 2)))


def best_plan(start: Plan, cost: Floats) -> Generator[None, None, Plan]:
    """With no steps. Between sets of one size no mass need be split, so a solver for one-to-one matchings will do."""
    n, m = cost.shape
    if n == m > FEW:
        from scipy.optimize import linear_sum_assignment  # slow to load

        source, target = linear_sum_assignment(cost)
        return Plan(np.array([source, target, np.full(n, n * unit(n)), source]), cost.shape)
    tree = Tree(start.table, cost)
    yield from (None for _ in islice(improve(tree), 0, None, 50))
    return Plan(tree.table, cost.shape)


def greedy(cost: Floats) -> Ints:
    """Fill the cheapest route that is still open, then the next.

    Mass is counted in whole grains, so that nothing is lost to rounding. Each source has one grain extra, which
    is too little to change the answer, and ensures that two routes never run dry together.
    """
    n, m = cost.shape
    supply, demand = [m * unit(n) + 1] * n, [n * unit(n)] * m
    demand[-1] += n
    routes: list[tuple[int, ...]] = []
    while any(supply):
        for i, j in cheapest(cost, np.flatnonzero(supply), np.flatnonzero(demand)):
            if supply[i] and demand[j]:
                grains = min(supply[i], demand[j])
                routes.append((i, j, grains, len(routes)))
                supply[i] -= grains
                demand[j] -= grains
    return np.array(routes).T


def cheapest(cost: Floats, sources: Ints, targets: Ints) -> Iterator[Route]:
    """The cheapest few routes between these, in order. Most of the others will close before their turn."""
    costs = cost[sources][:, targets].ravel()
    few = min(4 * (len(sources) + len(targets)), len(costs) - 1)
    pairs = np.flatnonzero(~(costs > np.partition(costs, few)[few]))
    i, j = np.divmod(pairs[costs[pairs].argsort(kind="stable")], len(targets))
    return zip(sources[i].tolist(), targets[j].tolist(), strict=True)


def unit(n: int) -> int:
    """The grains in a mass of 1/(nm): over twice as many as all the extra ones."""
    return 2 * n + 1


def improve(tree: Tree) -> Iterator[Cycle | None]:
    """Changes the routes until they are optimal. A change that only trades one empty route for another gives None."""
    (n, m), load = tree.cost.shape, tree.grains
    for new, change in bargains(tree.cost, tree.price):
        path = tree.path(*new)
        losing, gaining = path[::2], path[1::2]
        grains = load[dry := min(losing, key=load.__getitem__)]
        for route in losing:
            load[route] -= grains
        for route in gaining:
            load[route] += grains
        mass = round(grains / unit(n)) / (n * m)
        cycle = Cycle((new, *map(tree.routes.__getitem__, path)), mass, change) if mass else None
        tree.swap(dry, new, grains)
        yield cycle


def bargains(cost: Floats, price: list[float]) -> Iterator[tuple[Route, float]]:
    """Along each route in use, the prices at its ends add up to its cost. A route that costs less would save work.

    Looking at every route is slow, so each look notes every source's best, to be tried as the prices change.
    """
    n = len(cost)
    while True:
        prices = np.array(price)
        excess, rounding = excess_costs(cost, prices[:n], prices[n:]), 1e-12 * float(np.abs(prices).max())
        best = excess.argmin(axis=1)
        least = excess[np.arange(n), best]
        if least.min() >= -rounding:
            return
        order = least.argsort(kind="stable")
        for i, j, fare in zip(order.tolist(), best[order].tolist(), cost[order, best[order]].tolist(), strict=True):
            if (change := fare - price[i] - price[n + j]) < -rounding:
                yield (i, j), change


@key("row", "column")
def excess_costs(cost: Floats, u: Floats, v: Floats) -> Floats:
    """What each route costs beyond the prices at its ends: cost[i, j] − u[i] − v[j]. A negative one saves work.

    cost and the result are sources × targets. u has each source's price, and v each target's.
    """
    return cost - u[:, None] - v


KEYS = (total_work, excess_costs)
