"""Shortest tours, proved by integer programming: the independent answer for the ant colony."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform


def optimum(xy):
    return shortest(squareform(pdist(xy)))


def shortest(D):
    """Dantzig, Fulkerson and Johnson: two edges at each city, then forbid each subtour that turns up."""
    i, j = np.triu_indices(n := len(D), 1)
    lengths = D[i, j]
    cities = np.arange(n)[:, None]
    rules = [LinearConstraint((i == cities) | (j == cities), 2, 2)]
    while True:
        used = milp(lengths, constraints=rules, integrality=1, bounds=Bounds(0, 1), options={"mip_rel_gap": 0}).x > 0.5
        count, part = connected_components(coo_array((np.ones(n), (i[used], j[used])), (n, n)), directed=False)
        if count == 1:
            return lengths[used].sum()
        inside = part == np.arange(count)[:, None]
        rules.append(LinearConstraint(inside[:, i] & inside[:, j], ub=inside.sum(axis=1) - 1))
