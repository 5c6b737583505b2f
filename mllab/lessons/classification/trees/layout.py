"""Where a tree's nodes go. As much is unfolded as fits the panel; the user's clicks come first."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from mllab.arrays import Floats
from mllab.maths.trees.nodes import Node, Path

LEVEL, GAP = 50, 8  # the least pixels between levels, and between neighbours
MARGINS = 75  # pixels above the root and under the last level, together
MOST_OPEN = 80

Outline = list[tuple[float, float]]  # a subtree's left and right edge at each level


@dataclass(frozen=True)
class Layout:
    paths: list[Path]  # level by level
    xy: Floats  # x in pixels from the root, and y = -depth
    opened: set[Path]
    left: float
    right: float


def fold_name(path: Path) -> str:
    return ".".join(map(str, path))


def lay_out(
    tree: Node,
    focus: Path | None,
    folds: Sequence[tuple[str, bool]],
    width_of: Callable[[Path, bool], float],
    room: tuple[float, float],
) -> Layout:
    """`width_of` measures a node, open or not, and `room` is the panel's size."""
    width_of = cache(width_of)
    opened, optional = _opening_order(tree, focus, folds, max(2, int((room[1] - MARGINS) / LEVEL)))
    layout = _arranged(tree, opened, width_of)
    widest = max(room[0], layout.right - layout.left)
    for path in optional:  # one that does not fit may be followed by one that does, further down or to the side
        if not path or path[:-1] in layout.opened:
            wider = _arranged(tree, {*layout.opened, path}, width_of)
            layout = wider if wider.right - wider.left <= widest else layout
    return layout


def _opening_order(
    tree: Node, focus: Path | None, folds: Sequence[tuple[str, bool]], levels: int
) -> tuple[set[Path], list[Path]]:
    """The nodes that must be open, and then the others: under the latest click first, and heavy before light."""
    clicked, needed = dict(folds), set()
    optional: list[Path] = []
    latest = next((name + "." for name, opened in reversed(folds) if opened), None)
    wanted = {fold_name(focus[:i]) for i in range(len(focus) + 1)} if focus is not None else {""}
    wanted |= {".".join(name.split(".")[:i]) for name, opened in folds if opened for i in range(name.count(".") + 2)}
    queue: list[tuple[bool, bool, float, Path, Node]] = [(False, False, 0.0, (), tree)]
    while queue:
        *_, path, node = heapq.heappop(queue)
        name = fold_name(path)
        if not node.children or clicked.get(name) is False:
            continue
        if name in wanted:
            needed.add(path)
        elif len(optional) < MOST_OPEN and len(path) < levels:
            optional.append(path)
        else:
            continue
        for i, child in enumerate(node.children):
            below = fold_name((*path, i))
            elsewhere = not (latest and below.startswith(latest))
            heapq.heappush(queue, (below not in wanted, elsewhere, -child.weight, (*path, i), child))
    return needed, optional


def _arranged(tree: Node, opened: set[Path], width_of: Callable[[Path, bool], float]) -> Layout:
    """Each subtree is pushed as close to its elder siblings as their outlines allow."""
    offsets: dict[Path, float] = {}

    def place(path: Path, node: Node) -> Outline:
        half = width_of(path, path in opened) / 2
        if path not in opened:
            return [(-half, half)]
        merged: Outline = []
        shifts = []
        for i, child in enumerate(node.children):
            outline = place((*path, i), child)
            shift = max((old[1] + GAP - new[0] for old, new in zip(merged, outline, strict=False)), default=0.0)
            moved = [(left + shift, right + shift) for left, right in outline]
            both = [(old[0], new[1]) for old, new in zip(merged, moved, strict=False)]
            merged = both + merged[len(both) :] + moved[len(both) :]
            shifts.append(shift)
        offsets.update({(*path, i): shift - shifts[-1] / 2 for i, shift in enumerate(shifts)})
        return [(-half, half), *((left - shifts[-1] / 2, right - shifts[-1] / 2) for left, right in merged)]

    lefts, rights = zip(*place((), tree), strict=True)
    x: dict[Path, float] = {(): 0.0}
    for path in sorted(offsets, key=lambda path: (len(path), path)):
        x[path] = x[path[:-1]] + offsets[path]
    return Layout(
        list(x), np.array([(at, -len(path)) for path, at in x.items()], float), opened, min(lefts), max(rights)
    )
