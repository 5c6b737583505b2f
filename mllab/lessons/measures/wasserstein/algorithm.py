"""Optimal transport between two point sets, by the transportation simplex method.

A plan is a tree of routes that joins all the points. Start from the greedy plan; while some other route would
save work, open it, and shift mass round the cycle that it closes until an old route runs dry.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mllab.arrays import Floats, Ints

Routes = dict[tuple[int, int], int]  # the grains that go from each source to each target


@dataclass(frozen=True)
class Plan:
    source: Ints
    target: Ints
    mass: Floats  # it sums to 1

    def work(self, cost: Floats) -> float:
        return float(self.mass @ cost[self.source, self.target])


@dataclass(frozen=True)
class Cycle:
    """Its routes gain and lose mass by turns, starting with the new one."""

    source: Ints
    target: Ints
    mass: float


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


def as_plan(routes: Routes, n: int, m: int) -> Plan:
    source, target = np.array(list(routes)).T
    units = np.rint(np.array(list(routes.values())) / unit(n))
    return Plan(source[units > 0], target[units > 0], units[units > 0] / (n * m))


def improve(routes: Routes, cost: Floats) -> Iterator[Cycle]:
    """Changes the routes until they are optimal, and reports each change."""
    n, m = cost.shape
    tree = Tree(routes, cost)
    for i, j in bargains(cost, tree.price):
        cycle = [(i, j), *tree.path(i, j)]
        dry = min(cycle[1::2], key=routes.__getitem__)
        grains, routes[i, j] = routes[dry], 0
        for turn, route in enumerate(cycle):
            routes[route] += -grains if turn % 2 else grains
        del routes[dry]
        tree.swap(dry, (i, j))
        source, target = np.array(cycle).T
        yield Cycle(source, target, round(grains / unit(n)) / (n * m))


def bargains(cost: Floats, price: list[float]) -> Iterator[tuple[int, int]]:
    """Along each route in use, the prices at its ends add up to its cost. A route that costs less would save work.

    Looking at every route is slow, so each look notes every source's best, to be tried as the prices change.
    """
    n = len(cost)
    while True:
        prices = np.array(price)
        excess, rounding = cost - prices[:n, None] - prices[n:], 1e-12 * np.abs(prices).max()
        best, least = excess.argmin(axis=1).tolist(), excess.min(axis=1)
        if least.min() >= -rounding:
            return
        for i in np.argsort(least, kind="stable").tolist():
            if cost[i, best[i]] - price[i] - price[n + best[i]] < -rounding:
                yield i, best[i]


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
