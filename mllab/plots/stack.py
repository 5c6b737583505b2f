"""Keeps the items in a ViewBox in step with a list of marks. Building items is slow, so they are used again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from mllab.data.dataset import Dataset
from mllab.plots.cache import picture_of
from mllab.plots.items import TRACKS, BarGraph, Curves, Cut, Rendered, Target
from mllab.plots.layers import Snapshot
from mllab.plots.raster import Image
from mllab.plots.sight import Sight
from mllab.scene import marks as m
from mllab.scene.marks import Mark, Role, each

Coat = tuple[Sight, Sequence[Mark]]  # the plot's marks, or some that lie over them


def parts(mark: Mark, sight: Sight) -> Iterator[tuple[type, Hashable] | Mark]:
    """How a mark is shown: by items of a kind, each with its part, and by marks for our renderers."""
    if isinstance(mark, m.Raster):
        yield from [(Image, None)] * bool(mark.values.size)
    elif isinstance(mark, m.Paths):
        yield from ((Curves, colour) for colour in _colours(mark, len(mark.lines)))
    elif isinstance(mark, m.Bars):
        yield from [(BarGraph, TRACKS)] * bool(mark.drag)
        yield from ((BarGraph, colour) for colour in _colours(mark, len(mark.x)))
        if mark.drag:  # a grip, which shows even when the bar has no height
            left, right = (
                np.column_stack([mark.x + side * mark.width / 2, mark.base + mark.height]) for side in (-1, 1)
            )
            yield m.Segments(key="", start=left, end=right, width=3.5, opacity=mark.opacity)
    elif isinstance(mark, m.Rule):
        yield Cut, None
        b, at = sight.lens.bounds, float(mark.at)
        xy = np.array([[at, b.y1] if mark.vertical else [b.x1, at]])
        bold = bool(mark.drag)
        yield m.Labels(key="", xy=xy, text=[mark.text], colour=mark.colour, boxed=True, bold=bold, opacity=mark.opacity)
    elif isinstance(mark, m.Points) and mark.drag:
        yield from ((Target, i) for i in range(len(mark.xy)))
    else:
        yield mark


def _colours(mark: Mark, count: int) -> list[int]:
    return list(dict.fromkeys(each(mark.colour, count).tolist()))


class MarkStack:
    def __init__(self, view: pg.ViewBox, dragged: Callable[[Any], None]) -> None:
        """`dragged` is given the Target or Cut that the user moves."""
        self._view, self._dragged = view, dragged
        self.items: dict[Hashable, Any] = {}  # from the bottom up
        self._idle: defaultdict[type, list[Any]] = defaultdict(list)
        self._taken: list[QRectF] = []

    def display(self, coats: Sequence[Coat], data: Dataset, vector: bool = False) -> None:
        wanted: dict[Hashable, tuple[type, tuple[Any, ...]]] = {}
        seen: Counter[Hashable] = Counter()  # a mark that fades is there twice

        def want(kind: type, name: Hashable, *content: Any) -> None:
            seen[kind, name] += 1
            wanted[kind, name, seen[kind, name]] = (kind, content)

        for coat, (sight, marks) in enumerate(coats):
            run: list[Mark] | None = None
            taken = [] if coat else self._taken
            for mark in marks:
                for part in parts(mark, sight):
                    if isinstance(part, tuple):
                        want(part[0], (coat, mark.key, part[1]), mark, part[1], sight, vector)
                        run = None
                    elif run is None:
                        want(Rendered, coat, run := [part], sight, data, taken, not seen[Rendered, coat])
                    else:
                        run.append(part)
        self._fill(wanted)

    def _fill(self, wanted: dict[Hashable, tuple[type, tuple[Any, ...]]]) -> None:
        old, self.items = self.items, {}
        freed = [item for key, item in old.items() if key not in wanted]
        for item in freed:
            self._idle[type(item)].append(item)
        for z, (key, (kind, content)) in enumerate(wanted.items()):
            item = self.items[key] = old[key] if key in old else self._take(kind)
            item.display(*content)
            if item.zValue() != z:
                item.setZValue(z)
            if not item.isVisible():
                item.show()
        used = set(self.items.values())
        for item in freed:
            if item not in used:
                item.hide()

    def _take(self, kind: type) -> Any:
        # One that is being dragged must go on meaning the same thing.
        if idle := [item for item in self._idle[kind][-2:] if not getattr(item, "moving", False)]:
            self._idle[kind].remove(idle[-1])
            return idle[-1]
        item = kind()
        item.setFlag(item.GraphicsItemFlag.ItemSendsGeometryChanges, False)  # each would be a call into Python
        self._view.addItem(item, ignoreBounds=True)
        if isinstance(item, Target | Cut):
            item.sigPositionChanged.connect(self._dragged)
        return item

    def has_handle_at(self, position: QPointF) -> bool:
        handles = (item for item in self.items.values() if isinstance(item, Target | Cut) and item.movable)
        return any(item.contains(item.mapFromScene(position)) for item in handles)

    def snapshot(self, sight: Sight, data: Dataset, ratio: float, marks: Sequence[Mark], on_paper: bool) -> Snapshot:
        self._taken.clear()
        self.display([(sight, marks)], data)

        def draw(painter: QPainter) -> None:
            for item in self.items.values():
                painter.save()
                painter.setWorldTransform(item.sceneTransform(), combine=True)
                item.paint(painter, None, None)
                painter.restore()

        image = picture_of(sight.lens.rect, ratio, draw, sight.style.colour(Role.PAPER) if on_paper else None)
        return Snapshot(key="", image=image, taken=list(self._taken))
