"""Single linkage is Kruskal's spanning tree. On a plane, only Delaunay's edges can be in it: 3n pairs, not n²."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import Delaunay, QhullError

from mllab.arrays import Floats, Ints
from mllab.lessons.clustering.agglomerative.algorithm import RIVALS, Pair, Phase, State


def delaunay_edges(X: Floats) -> Ints | None:
    """None when the points are too nearly on a line to triangulate."""
    places, first, same = np.unique(X, axis=0, return_index=True, return_inverse=True)
    if len(places) < 4:
        return None
    try:
        mesh = Delaunay((places - places.mean(axis=0)) / np.ptp(places))
    except QhullError:
        return None
    if len(mesh.coplanar):
        return None
    sides = first[mesh.simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)]
    return np.vstack([sides, np.column_stack([first[same], np.arange(len(X))])])  # copies hang on their original


def kruskal(X: Floats, edges: Ints) -> Iterator[State]:
    lengths = np.linalg.norm(X[edges[:, 0]] - X[edges[:, 1]], axis=1)
    order = np.argsort(lengths, kind="stable")
    forest, tree = Forest(len(X)), []
    for (p, q), length in zip(edges[order].tolist(), lengths[order].tolist(), strict=True):
        if (a := forest.cluster(p)) != (b := forest.cluster(q)):
            forest.join(a, b)
            tree.append((p, q, length))

    forest = Forest(len(X))  # once more, now that each merge's runners-up are known
    for m in range(len(tree)):
        best, *rivals = (Pair(forest.cluster(p), forest.cluster(q), d) for p, q, d in tree[m : m + RIVALS + 1])
        yield State(Phase.MERGE, (m + 1,), m + 1, (best, *rivals))
        forest.join(best.a, best.b)


class Forest:
    """Union-find: each cluster points to one that it has merged into."""

    def __init__(self, n: int) -> None:
        self.parent = list(range(n))

    def cluster(self, i: int) -> int:
        parent = self.parent
        while parent[i] != i:
            parent[i] = parent[parent[i]]  # halving the path keeps later searches short
            i = parent[i]
        return i

    def join(self, a: int, b: int) -> None:
        self.parent[a] = self.parent[b] = len(self.parent)
        self.parent.append(len(self.parent))
