"""The graphics items that show marks: pyqtgraph's own for curves, bars, cuts and handles, and one for our renderers."""

import math
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from mllab.data.dataset import Dataset, no_points
from mllab.plots.renderers import MANY_LINES, paint_marks, paint_point
from mllab.plots.sight import Sight
from mllab.plots.surface import set_opacity
from mllab.scene.marks import Bars, Mark, Paths, Points, Role, Rule, each

M = TypeVar("M", bound=Mark)
TRACKS = "tracks"
BREAK = np.full((1, 2), np.nan)
LONG = 30  # points; Qt strokes a longer wide polyline far more slowly than its pieces
REACH = 12  # pixels from a cut within which it can be grabbed


class MarkItem(Generic[M]):
    """An item for one part of a mark. It is kept from step to step, and placed again only when something changed."""

    mark: M
    part: Any
    sight: Sight
    vector: bool
    _placed: tuple[Any, ...] = ()

    def display(self, mark: M, part: Any, sight: Sight, vector: bool) -> None:
        view = (part, sight, vector)
        if self._placed == view and mark is self.mark:
            return
        faded = self._placed == view and _differs_in_opacity_alone(mark, self.mark)
        self.mark, self.part, self.sight, self.vector, self._placed = mark, part, sight, vector, view
        (self.tint if faded else self.place)()

    def place(self) -> None:
        raise NotImplementedError

    def tint(self) -> None:
        """Only the opacity has changed."""
        self.place()

    def viewTransformChanged(self) -> None:
        """A new view comes with a new sight, and the item is then placed again."""

    def informViewBoundsChanged(self) -> None:
        """The view never fits itself to its items."""


def _differs_in_opacity_alone(a: Mark, b: Mark) -> bool:
    return all(value is getattr(b, name) or name == "opacity" for name, value in vars(a).items())


class Curves(MarkItem[Paths], pg.PlotCurveItem):
    """The lines of one colour. A PlotDataItem would wrap this same item, and take three times as long to update."""

    _box = QRectF()

    def __init__(self) -> None:
        super().__init__(antialias=True)

    def place(self) -> None:
        mark, colours = self.mark, each(self.mark.colour, len(self.mark.lines)).tolist()
        own = [line for line, colour in zip(mark.lines, colours, strict=True) if colour == self.part]
        x, y = self.sight.places(np.concatenate([piece for line in own for piece in (BREAK, line)])[1:]).T
        self.setSegmentedLineMode("off" if mark.dashed or self.vector or len(x) < LONG else "on")
        whole = len(own) == 1 and math.isfinite(x.sum() + y.sum())
        self.setData(x, y, connect="all" if whole else "finite", skipFiniteCheck=whole)
        self._box = self.sight.whole
        self.tint()

    def tint(self) -> None:
        mark = self.mark
        width = 0 if sum(map(len, mark.lines)) > MANY_LINES else mark.width
        self.opts["pen"] = self.sight.pen(self.part, width, mark.dashed, mark.opacity, self.vector)

    def boundingRect(self) -> QRectF:
        return self._box


class BarGraph(MarkItem[Bars], pg.BarGraphItem):
    """The bars of one colour, or the tracks that they are dragged in."""

    def __init__(self) -> None:
        super().__init__(x0=[], x1=[], y0=[], y1=[], pen=QPen(Qt.PenStyle.NoPen))

    def place(self) -> None:
        mark = self.mark
        if self.part == TRACKS and mark.drag:
            x, heights = mark.x, np.full(len(mark.x), mark.drag.within[1])
        else:
            own = (each(mark.colour, len(mark.x)) == self.part) & ~np.isnan(mark.height)
            x, heights = mark.x[own], mark.height[own]
        x0, y0 = self.sight.places(np.column_stack([x - mark.width / 2, np.full(len(x), mark.base)])).T
        x1, y1 = self.sight.places(np.column_stack([x + mark.width / 2, mark.base + heights])).T
        self.setOpts(x0=x0, x1=x1, y0=y0, y1=y1, brush=self._colour())

    def tint(self) -> None:
        self.setOpts(brush=self._colour())

    def _colour(self) -> QColor:
        role, opacity = (Role.FAINT, 0.22) if self.part == TRACKS else (self.part, 1)
        return self.sight.style.colour(role, opacity * self.mark.opacity)


class Cut(MarkItem[Rule], pg.InfiniteLine):
    def place(self) -> None:
        mark, sight, angle = self.mark, self.sight, 90 if self.mark.vertical else 0
        self.blockSignals(True)  # they tell of the user's drags alone
        if angle != self.angle:
            self.setAngle(angle)
        self.setMovable(mark.drag is not None)
        self.setPen(sight.pen(int(mark.colour), 2, True, mark.opacity, self.vector))
        b = sight.lens.bounds
        self.setPos(sight.place(float(mark.at), b.y0) if mark.vertical else sight.place(b.x0, float(mark.at)))
        self.blockSignals(False)
        pg.InfiniteLine.viewTransformChanged(self)
        self.boundingRect()  # which also works out the ends

    def shape(self) -> QPainterPath:
        path, line, reach = QPainterPath(), self.boundingRect(), self.sight.style.px(REACH) / self.sight.zoom
        path.addRect(QRectF(line.left(), -reach, line.width(), 2 * reach))
        return path

    def boundingRect(self) -> QRectF:
        line = super().boundingRect()
        reach = self.sight.style.px(REACH) / self.sight.zoom if self._placed else 0
        return QRectF(line.left(), -reach, line.width(), 2 * reach)


class Target(MarkItem[Points], pg.TargetItem):
    """One point that the user can drag."""

    _radius, _box = 0.0, QRectF()

    def place(self) -> None:
        mark, i = self.mark, self.part
        size, colour = (value[i] if isinstance(value, np.ndarray) else value for value in (mark.size, mark.colour))
        self._size, self._colour = float(size), int(colour)
        if (radius := self.sight.style.px(self._size / 2 + 3) / self.sight.zoom) != self._radius:
            self.prepareGeometryChange()
            self._radius, self._box = radius, QRectF(-2 * radius, -2 * radius, 4 * radius, 4 * radius)
        self._xy = [value if value == value else np.inf for value in mark.xy[i].tolist()]
        self.blockSignals(True)
        self.setPos(self.sight.place(*self._xy))
        self.blockSignals(False)

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addEllipse(QRectF(-self._radius, -self._radius, 2 * self._radius, 2 * self._radius))
        return path

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, p: QPainter, *args: Any) -> None:
        surface, mark = self.sight.surface(p, self, no_points()), self.mark
        set_opacity(p, mark.opacity)
        paint_point(surface, mark, self.part, QPointF(*surface.lens.to_pixel(*self._xy)), self._size, self._colour)


class Rendered(pg.GraphicsObject):
    """A run of marks for our own renderers. One item paints them all, since each item costs a call into Python."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self._box = QRectF()

    def display(self, marks: Sequence[Mark], sight: Sight, data: Dataset, taken: list[QRectF], first: bool) -> None:
        """The runs of a plot share `taken`, where its labels are. The first to be painted empties it."""
        self.marks, self._sight, self._data, self._taken, self._first = marks, sight, data, taken, first
        if (box := sight.whole) != self._box:
            self.prepareGeometryChange()
            self._box = box

    def viewTransformChanged(self) -> None:
        pass

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, p: QPainter, *args: Any) -> None:
        if self._first:
            self._taken.clear()
        surface = self._sight.surface(p, self, self._data)
        surface.taken = self._taken
        set_opacity(p, 1)
        paint_marks(surface, self.marks)
