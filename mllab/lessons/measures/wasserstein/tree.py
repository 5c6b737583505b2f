"""A plan's routes as a tree, which gives the prices at their ends and the cycle that a new route closes."""

from mllab.arrays import Floats, Ints

Route = tuple[int, int]  # a source and a target


class Tree:
    """It hangs from source 0. Source i is node i, and target j is node n + j.

    Routes are known by their numbers. A new one takes the number of the one that it replaces.
    """

    def __init__(self, table: Ints, cost: Floats) -> None:
        """The table has a column for each route: its source, target, grains and turn in the order of opening."""
        self.table, self.cost, self.n, nodes = table.copy(), cost, len(cost), sum(cost.shape)
        self.grains, self._turn = self.table[2].data, int(table[3].max())  # a memoryview is quick with single numbers
        self.routes: list[Route] = list(zip(table[0].tolist(), table[1].tolist(), strict=True))
        self.parent, self.depth, self.price = [-1] * nodes, [0] * nodes, [0.0] * nodes
        self.above, self.fare = [-1] * nodes, [0.0] * nodes  # the route to each node's parent, and what it costs
        self.children: list[list[int]] = [[] for _ in range(nodes)]
        links: list[dict[int, int]] = [{} for _ in range(nodes)]
        for route, (i, j) in enumerate(self.routes):
            links[i][self.n + j] = links[self.n + j][i] = route
        for node in (hung := [0]):
            self.children[node] = [child for child in links[node] if child != self.parent[node]]
            for child in self.children[node]:
                self.parent[child], self.above[child] = node, links[node][child]
                self.fare[child] = cost.item(self.routes[self.above[child]])
            hung += self.children[node]
        for child in self.children[0]:
            self._reprice(child)

    def path(self, i: int, j: int) -> list[int]:
        """The routes that lead from target j back to source i."""
        parent, depth, above = self.parent, self.depth, self.above
        up, down, j = [], [], self.n + j
        while i != j:
            if depth[j] > depth[i]:
                up.append(above[j])
                j = parent[j]
            else:
                down.append(above[i])
                i = parent[i]
        return up + down[::-1]

    def swap(self, route: int, new: Route, grains: int) -> None:
        """Cutting the old route sets a branch loose, and the new route joins it on again."""
        parent, above, fares, children = self.parent, self.above, self.fare, self.children
        old, self.routes[route] = self.routes[route], new
        self._turn += 1
        self.table[:, route] = *new, grains, self._turn
        # A cycle's losing routes lead from target to source, so the loose end tells which side came away.
        if parent[old[0]] == self.n + old[1]:
            loose, top, under = old[0], new[0], self.n + new[1]
        else:
            loose, top, under = self.n + old[1], self.n + new[1], new[0]
        node, fare = top, self.cost.item(new)
        while under != loose:  # from the branch's new top to its old one, each parent becomes a child
            children[was := parent[node]].remove(node)
            children[under].append(node)
            parent[node], above[node], fares[node], route, fare = under, route, fare, above[node], fares[node]
            under, node = node, was
        self._reprice(top)

    def _reprice(self, top: int) -> None:
        """Along each route in use, the prices at its ends add up to its cost."""
        parent, depth, price, fare, children = self.parent, self.depth, self.price, self.fare, self.children
        for node in (branch := [top]):
            price[node] = fare[node] - price[parent[node]]
            depth[node] = depth[parent[node]] + 1
            branch += children[node]
