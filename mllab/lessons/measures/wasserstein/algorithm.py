"""Optimal transport between two point sets, by the transportation simplex method.

A plan is a tree of routes that joins all the points. Start from the greedy plan; while some other route would
save work, open it, and shift mass round the cycle that it closes until an old route runs dry.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from itertools import pairwise

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.history import Round
from mllab.maths.keys import key

Routes = dict[tuple[int, int], int]  # the grains that go from each source to each target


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

    routes: tuple[tuple[int, int], ...]
    grains: tuple[int, ...]
    shape: tuple[int, ...]

    @cached_property
    def _used(self) -> Ints:
        units = np.rint(np.array(self.grains) / unit(self.shape[0]))
        return np.column_stack([np.reshape(self.routes, (-1, 2)), units]).astype(int)[units > 0]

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


@dataclass(frozen=True)
class Cycle:
    """Its routes gain and lose mass by turns, starting with the new one."""

    source: Ints
    target: Ints
    mass: float
    change: float  # in the work, for each unit of mass


@dataclass(frozen=True)
class State:
    phase: Phase
    plan: Plan
    greedy: Plan  # as far as it has come
    round: Round = ()
    cycle: Cycle | None = None
    earlier: Plan | None = None  # before the shift
    count: int = 0  # of the cycles so far
    moved: float = 0.0  # how far along its route the mass is
    distances: tuple[float, ...] = ()  # W₁ and W₂


def transport(D: Floats, p: int) -> Iterator[State | None]:
    routes = greedy(D)

    def now() -> Plan:
        return Plan(tuple(routes), tuple(routes.values()), D.shape)

    plan = first = now()
    yield State(Phase.MASSES, empty := Plan((), (), D.shape), empty)
    for k, grains in enumerate(first.grains, 1):
        if 2 * grains > unit(len(D)):  # more than just extra grains
            yield State(Phase.PICK, part := Plan(first.routes[:k], first.grains[:k], D.shape), part)
    yield State(Phase.GREEDY, first, first)

    count = 0
    for cycle in improve(routes, D**p):
        if cycle.mass:  # the others only trade one empty route for another
            count, earlier, plan = count + 1, plan, now()
            yield State(Phase.CYCLE, earlier, first, (count,), cycle)
            yield State(Phase.SHIFT, plan, first, (count,), cycle, earlier)
        yield None
    yield State(Phase.OPTIMAL, plan := now(), first, count=count)
    for moved in (0.25, 0.5, 0.75):
        yield State(Phase.MOVE, plan, first, moved=moved)

    yield from (None for _ in improve(routes, D ** (3 - p)))  # the other order has a plan of its own
    best = {p: plan, 3 - p: now()}
    yield State(Phase.DONE, plan, first, moved=1.0, distances=(best[1].distance(D, 1), best[2].distance(D, 2)))


def greedy(cost: Floats) -> Routes:
    """Fill the cheapest route that is still open, then the next.

    Mass is counted in whole grains, so that nothing is lost to rounding. Each source has one grain extra, which
    is too little to change the answer, and ensures that two routes never run dry together.
    """
    n, m = cost.shape
    supply, demand = [m * unit(n) + 1] * n, [n * unit(n)] * m
    demand[-1] += n
    routes = {}
    for pair in np.argsort(cost, axis=None, kind="stable").tolist():
        i, j = divmod(pair, m)
        if supply[i] and demand[j]:
            routes[i, j] = grains = min(supply[i], demand[j])
            supply[i] -= grains
            demand[j] -= grains
    return routes


def unit(n: int) -> int:
    """The grains in a mass of 1/(nm): over twice as many as all the extra ones."""
    return 2 * n + 1


def improve(routes: Routes, cost: Floats) -> Iterator[Cycle]:
    """Changes the routes until they are optimal, and reports each change."""
    n, m = cost.shape
    tree = Tree(routes, cost)
    for i, j in bargains(cost, tree.price):
        cycle, change = [(i, j), *tree.path(i, j)], cost.item(i, j) - tree.price[i] - tree.price[n + j]
        dry = min(cycle[1::2], key=routes.__getitem__)
        grains, routes[i, j] = routes[dry], 0
        for turn, route in enumerate(cycle):
            routes[route] += -grains if turn % 2 else grains
        del routes[dry]
        tree.swap(dry, (i, j))
        source, target = np.array(cycle).T
        yield Cycle(source, target, round(grains / unit(n)) / (n * m), change)


def bargains(cost: Floats, price: list[float]) -> Iterator[tuple[int, int]]:
    """Along each route in use, the prices at its ends add up to its cost. A route that costs less would save work.

    Looking at every route is slow, so each look notes every source's best, to be tried as the prices change.
    """
    n = len(cost)
    while True:
        prices = np.array(price)
        excess, rounding = excess_costs(cost, prices[:n], prices[n:]), 1e-12 * np.abs(prices).max()
        best, least = excess.argmin(axis=1).tolist(), excess.min(axis=1)
        if least.min() >= -rounding:
            return
        for i in np.argsort(least, kind="stable").tolist():
            if cost[i, best[i]] - price[i] - price[n + best[i]] < -rounding:
                yield i, best[i]


@key("row", "column")
def excess_costs(cost: Floats, u: Floats, v: Floats) -> Floats:
    """What each route costs beyond the prices at its ends: cost[i, j] − u[i] − v[j]. A negative one saves work.

    cost and the result are sources × targets. u has each source's price, and v each target's.
    """
    return cost - u[:, None] - v


class Tree:
    """The routes, hung from source 0. Source i is node i, and target j is node n + j."""

    def __init__(self, routes: Routes, cost: Floats) -> None:
        self.cost, self.n, nodes = cost, len(cost), sum(cost.shape)
        self.links: list[dict[int, float]] = [{} for _ in range(nodes)]  # each node's neighbours, with their costs
        self.parent, self.depth, self.price = [-1] * nodes, [0] * nodes, [0.0] * nodes
        for i, j in routes:
            self._link(i, j)
        for child in self.links[0]:
            self._hang(child, 0)

    def _link(self, i: int, j: int) -> None:
        self.links[i][self.n + j] = self.links[self.n + j][i] = self.cost.item(i, j)

    def _hang(self, top: int, under: int) -> None:
        """Give the branch at `top` its new place and prices."""
        links, parent, depth, price = self.links, self.parent, self.depth, self.price
        parent[top], branch = under, [top]
        for node in branch:
            above = parent[node]
            depth[node], price[node] = depth[above] + 1, links[node][above] - price[above]
            for child in links[node]:
                if child != above:
                    parent[child] = node
                    branch.append(child)

    def path(self, i: int, j: int) -> list[tuple[int, int]]:
        """The routes that lead from target j back to source i."""
        up, down = [self.n + j], [i]
        while up[-1] != down[-1]:
            deeper = up if self.depth[up[-1]] > self.depth[down[-1]] else down
            deeper.append(self.parent[deeper[-1]])
        return [(a, b - self.n) if a < b else (b, a - self.n) for a, b in pairwise(up + down[-2::-1])]

    def swap(self, old: tuple[int, int], new: tuple[int, int]) -> None:
        """Cutting the old route sets a branch loose, and the new route joins it on again."""
        a, b = old[0], self.n + old[1]
        del self.links[a][b], self.links[b][a]
        self._link(*new)
        source, target = new[0], self.n + new[1]
        # A cycle's losing routes lead from target to source, so the loose end tells which side came away.
        self._hang(*((source, target) if self.parent[a] == b else (target, source)))


KEYS = (total_work, excess_costs)
