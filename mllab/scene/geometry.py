"""Rectangles in a panel's units, and the plane geometry that pictures need."""

from typing import NamedTuple, Self

import numpy as np

from mllab.arrays import Floats


class Bounds(NamedTuple):
    x0: float
    x1: float
    y0: float
    y1: float

    @classmethod
    def around(cls, xy: Floats, margin: float = 0.08) -> Self:
        """The box of the finite points with a margin; never flat, even for one point."""
        drawable = (np.abs(xy[:, 0]) < 1e150) & (np.abs(xy[:, 1]) < 1e150)
        if not drawable.any():
            return cls(-5.0, 5.0, -4.0, 4.0)
        x, y = (xy if drawable.all() else xy[drawable]).T
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        span = high - low
        least = np.maximum(1e-13 * np.abs(high), 1e-150)
        fallback = max(span.max(), 0) if (span > least).any() else np.abs(high).max() or 1.0
        pad = np.where(span > least, margin * span, np.maximum(fallback / 2, 10 * least))
        (x0, y0), (x1, y1) = (low - pad).tolist(), (high + pad).tolist()
        return cls(x0, x1, y0, y1)

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    def scaled(self, fx: float, fy: float, about: tuple[float, float] | None = None) -> "Bounds":
        x, y = about or ((self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2)
        return Bounds(x + (self.x0 - x) * fx, x + (self.x1 - x) * fx, y + (self.y0 - y) * fy, y + (self.y1 - y) * fy)

    def shifted(self, dx: float, dy: float) -> "Bounds":
        return Bounds(self.x0 + dx, self.x1 + dx, self.y0 + dy, self.y1 + dy)

    def squared(self, width: float, height: float) -> "Bounds":
        """Grown until a unit is equally long on both axes of a picture of this size."""
        unit = max(self.width / width, self.height / height)
        return self.scaled(unit * width / self.width, unit * height / self.height)

    def corners(self) -> Floats:
        return np.array([[self.x0, self.y0], [self.x1, self.y0], [self.x1, self.y1], [self.x0, self.y1]])

    def grid(self, columns: int, rows: int) -> Floats:
        """The centres of the cells of a grid, row by row from the bottom."""
        x = self.x0 + (np.arange(columns) + 0.5) * self.width / columns
        y = self.y0 + (np.arange(rows) + 0.5) * self.height / rows
        return np.column_stack([np.tile(x, rows), np.repeat(y, columns)])


def convex_hull(xy: Floats) -> Floats:
    """Andrew's monotone chain. Points on a line give its two ends."""

    def chain(points: list[list[float]]) -> list[list[float]]:
        kept: list[list[float]] = []
        for x, y in points:
            while len(kept) > 1:
                (ax, ay), (bx, by) = kept[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                kept.pop()
            kept.append([x, y])
        return kept[:-1]

    ordered = sorted(xy.tolist())
    return np.array(chain(ordered) + chain(ordered[::-1]) or ordered)


def voronoi(sites: Floats, box: Bounds) -> list[Floats]:
    """Each site's cell: the box, cut by the bisector between the site and every other."""
    cells, places, corners = [], sites.tolist(), box.corners().tolist()
    for i, (x, y) in enumerate(places):
        # Measuring from the site keeps precision when the coordinates are huge.
        cell = [[cx - x, cy - y] for cx, cy in corners]
        others = sorted(((u - x) * (u - x) + (v - y) * (v - y), j, u - x, v - y) for j, (u, v) in enumerate(places))
        for square, j, dx, dy in others:
            if square:
                cell = clipped(cell, dx, dy, square / 2)
            elif j < i:  # of two sites in one place, the first takes the cell
                cell = []
        cells.append(np.array([[cx + x, cy + y] for cx, cy in cell]).reshape(-1, 2))
    return cells


def clipped(polygon: list[list[float]], a: float, b: float, c: float) -> list[list[float]]:
    """The part of a convex polygon where ax + by <= c."""
    excess = [a * x + b * y - c for x, y in polygon]
    if max(excess, default=0) <= 0:
        return polygon
    kept = []
    for i, (x, y) in enumerate(polygon):
        if (excess[i - 1] > 0) != (excess[i] > 0):
            t = excess[i] / (excess[i] - excess[i - 1])
            kept.append([x + t * (polygon[i - 1][0] - x), y + t * (polygon[i - 1][1] - y)])
        if excess[i] <= 0:
            kept.append([x, y])
    return kept
