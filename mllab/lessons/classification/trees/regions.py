"""The parts into which a tree cuts the plane."""

from collections.abc import Iterator

import numpy as np

from mllab.arrays import Floats
from mllab.maths.trees.nodes import Node, Path
from mllab.maths.trees.tests import Intervals, Slanted, Test, primary
from mllab.scene.geometry import Bounds, clipped

Polygon = list[list[float]]


def _lines(test: Test) -> list[tuple[float, float, float]]:
    """Each border as a, b, c in ax + by = c, from the first branch to the last."""
    test = primary(test)
    if isinstance(test, Slanted):
        return [(test.weights[0], test.weights[1], test.threshold)]
    cuts = test.thresholds if isinstance(test, Intervals) else ()
    return [(1.0 - test.attribute, float(test.attribute), cut) for cut in cuts]


def pieces(polygon: Polygon, test: Test) -> list[Polygon]:
    found = []
    for a, b, c in _lines(test):
        found.append(clipped(polygon, a, b, c))
        polygon = clipped(polygon, -a, -b, -c)
    return [*found, polygon]


def borders(polygon: Polygon, test: Test) -> Floats:
    """Where the test's lines cross the polygon: n × 2 ends × 2."""
    found = []
    for a, b, c in _lines(test):
        ends = [corner for corner in clipped(polygon, a, b, c) if corner not in polygon]
        found += [ends] if len(ends) == 2 else []
    return np.array(found).reshape(-1, 2, 2)


def regions(node: Node, polygon: Polygon, path: Path = ()) -> Iterator[tuple[Path, Node, Polygon]]:
    """Every node that has a part of the polygon, with that part."""
    yield path, node, polygon
    if node.test:
        for i, (child, piece) in enumerate(zip(node.children, pieces(polygon, node.test), strict=True)):
            if piece:
                yield from regions(child, piece, (*path, i))


def region(tree: Node, path: Path, box: Bounds) -> Polygon:
    polygon: Polygon = box.corners().tolist()
    for branch in path:
        if tree.test:
            polygon, tree = pieces(polygon, tree.test)[branch], tree.children[branch]
    return polygon
