"""A hierarchy of clusters, laid out as a dendrogram."""

from collections.abc import Sequence

import numpy as np

from mllab.arrays import Floats, Ints


class Hierarchy:
    """Points are nodes 0…n-1, and merge m makes node n + m. In leaf order, every node is one stretch of points."""

    def __init__(self, n: int, merges: Sequence[tuple[int, int, float]], first_keeps_colour: bool = False) -> None:
        self.n = n
        self.children = np.array([merge[:2] for merge in merges], int).reshape(-1, 2)
        self.height = np.concatenate([np.zeros(n), [merge[2] for merge in merges]])
        sizes, first, colour = [1] * n, [0] * (2 * n - 1), [0] * (2 * n - 1)
        for a, b, _ in merges:
            sizes.append(sizes[a] + sizes[b])
        self._closes = np.zeros(n - 1, int)  # for each gap between two leaves, the merge that bridges it
        for m in reversed(range(n - 1)):
            # One child keeps its parent's colour, so the top k clusters have the first k colours.
            large, small = sorted(self.children[m].tolist(), key=lambda node: 0 if first_keeps_colour else -sizes[node])
            first[large], first[small] = first[n + m], first[n + m] + sizes[large]
            colour[large], colour[small] = colour[n + m], n - 1 - m
            self._closes[first[small] - 1] = m
        self.size, self.first, self.colour = np.array(sizes), np.array(first), np.array(colour)
        self.order = np.argsort(self.first[:n])
        x = [float(place) for place in first[:n]]
        for a, b, _ in merges:
            x.append((x[a] + x[b]) / 2)
        self.xy = np.column_stack([x, self.height])

    def linkage(self) -> list[list[float]]:
        """Each merge's two children, height and size."""
        heights, sizes = self.height[self.n :].tolist(), self.size[self.n :].tolist()
        return [[*pair, d, size] for pair, d, size in zip(self.children.tolist(), heights, sizes, strict=True)]

    def members(self, node: int) -> Ints:
        return self.order[self.first[node] : self.first[node] + self.size[node]]

    def clusters(self, merges: int) -> list[Ints]:
        return np.split(self.order, np.flatnonzero(self._closes >= merges) + 1)

    def labels(self, merges: int) -> Ints:
        """Each point's cluster after so many merges, numbered from 0."""
        starts = np.concatenate([[0], np.flatnonzero(self._closes >= merges) + 1])
        colours = np.minimum.reduceat(self.colour[self.order], starts)
        return np.repeat(colours, np.diff(starts, append=self.n))[self.first[: self.n]]

    def brackets(self, merges: Ints) -> tuple[Floats, Floats]:
        """Three segments for each merge: up from each child, and across."""
        left, right = self.xy[self.children[merges, 0]], self.xy[self.children[merges, 1]]
        tops = [np.column_stack([child[:, 0], self.height[self.n + merges]]) for child in (left, right)]
        return np.vstack([left, right, tops[0]]), np.vstack([tops[0], tops[1], tops[1]])
