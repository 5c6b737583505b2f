"""The parts into which a tree cuts the plane. With more than two columns, the plane is a slice."""

from collections.abc import Iterator

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.projection import Projection
from mllab.maths.trees.nodes import Node, Path
from mllab.maths.trees.tests import AtLeast, Levels, Slanted, Test, primary
from mllab.scene.geometry import Bounds, clipped

Polygon = list[list[float]]


def _lines(test: Test, plane: Projection) -> list[tuple[float, float, float]]:
    """Each border as a, b, c in ax + by = c, from the first branch to the last; none if it misses the plane."""
    test = primary(test)
    if isinstance(test, Levels | AtLeast):
        return []
    if isinstance(test, Slanted):
        (a, b), at, cuts = (test.weights @ plane.axes).tolist(), float(test.weights @ plane.origin), [test.threshold]
    else:
        (a, b), at, cuts = plane.axes[test.attribute].tolist(), plane.origin.item(test.attribute), [*test.thresholds]
    return [(a, b, cut - at) for cut in cuts] if a or b else []


def pieces(polygon: Polygon, test: Test, plane: Projection) -> list[Polygon]:
    if not (lines := _lines(test, plane)):
        taken = test.branch(plane.origin[None], np.arange(1)).item()
        return [polygon if branch == taken else [] for branch in range(test.branches)]
    found = []
    for a, b, c in lines:
        found.append(clipped(polygon, a, b, c))
        polygon = clipped(polygon, -a, -b, -c)
    return [*found, polygon]


def borders(polygon: Polygon, test: Test, plane: Projection) -> Floats:
    """Where the test's lines cross the polygon: n × 2 ends × 2."""
    found = []
    for a, b, c in _lines(test, plane):
        ends = [corner for corner in clipped(polygon, a, b, c) if corner not in polygon]
        found += [ends] if len(ends) == 2 else []
    return np.array(found).reshape(-1, 2, 2)


def regions(node: Node, polygon: Polygon, plane: Projection, path: Path = ()) -> Iterator[tuple[Path, Node, Polygon]]:
    """Every node that has a part of the polygon, with that part."""
    yield path, node, polygon
    if node.test:
        for i, (child, piece) in enumerate(zip(node.children, pieces(polygon, node.test, plane), strict=True)):
            if piece:
                yield from regions(child, piece, plane, (*path, i))


def region(tree: Node, path: Path, box: Bounds, plane: Projection) -> Polygon:
    polygon: Polygon = box.corners().tolist()
    for branch in path:
        if tree.test:
            polygon, tree = pieces(polygon, tree.test, plane)[branch], tree.children[branch]
    return polygon
