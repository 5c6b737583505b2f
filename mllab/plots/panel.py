"""One panel as a pyqtgraph PlotItem: its view, axes, legend, marks and header."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QPainter

from mllab.data.dataset import Dataset
from mllab.plots.axes import RealAxis
from mllab.plots.layers import Layers
from mllab.plots.layout import HEADER, NOTE, Slot
from mllab.plots.legend import Legend
from mllab.plots.notes import note_box, paint_note
from mllab.plots.sight import Sight
from mllab.plots.stack import MarkStack
from mllab.plots.style import Style
from mllab.plots.surface import Lens, is_vector
from mllab.plots.text import laid, paragraph, write
from mllab.scene.frame import NO_PLOT, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Role
from mllab.text import Words, join

ZOOM_IN, ZOOM_OUT = 1e-4, 50.0  # the narrowest and widest views, against the fitted one
LEGENDS = 6  # are kept, since a lesson's phases come round again


@dataclass(frozen=True)
class Showing:
    """What one panel shows at one instant."""

    plot: Plot | None
    data: Dataset
    camera: Bounds | None = None
    notes: Sequence[Words] = ()
    layers: tuple[Layers, float] | None = None  # at that share of their way, they stand in for the plot's marks
    overlays: Sequence[tuple[Lens, Sequence[Mark]]] = ()


def fix_size(item: pg.GraphicsWidget, size: QSizeF) -> None:
    if not size == item.minimumSize() == item.maximumSize():
        item.setMinimumSize(size)
        item.setMaximumSize(size)


class View(pg.ViewBox):
    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.state["wheelScaleFactor"] = -0.075
        self.setFlag(self.GraphicsItemFlag.ItemIsFocusable, False)
        for unseen in (self, self.childGroup, self.borderRect):
            unseen.setFlag(self.GraphicsItemFlag.ItemHasNoContents)
        self.least = (0.0, 0.0)  # the width and height below which it zooms no further
        self.widest = 0.0

    def boundingRect(self) -> QRectF:
        """The stock one has half a pixel more, and clipping to that is slow."""
        return QRectF(self.rect().toRect())

    def scaleBy(self, s: Any = None, center: Any = None, x: float | None = None, y: float | None = None) -> None:
        """Stops at the limits. With `setLimits` it would slide sideways there, and change a stored view."""
        fx, fy = (1.0 if f is None else f for f in (s or (x, y)))
        size = self.viewRect()
        roomy = size.width() * fx > self.least[0] and size.height() * fy > self.least[1]
        if roomy if fx * fy < 1 else size.width() * fx < self.widest:
            self._resetTarget()
            super().scaleBy((fx, fy), center)

    def wheelEvent(self, ev: Any, axis: int | None = None) -> None:
        super().wheelEvent(ev, None if self.state["aspectLocked"] else axis)

    def mouseDragEvent(self, ev: Any, axis: int | None = None) -> None:
        """The right button pans too, since the left one draws."""
        if ev.button() == Qt.MouseButton.RightButton:
            ev.accept()
            self.pan(ev.pos() - ev.lastPos())
        else:
            super().mouseDragEvent(ev)

    def pan(self, pixels: QPointF) -> None:
        self._resetTarget()
        self.translateBy(self.mapToView(QPointF()) - self.mapToView(QPointF(pixels)))


class Header(pg.GraphicsObject):
    """The title, and the notes."""

    def __init__(self) -> None:
        super().__init__()
        self._card, self._picture, self._style = QRectF(), QRectF(), Style()
        self._title, self._notes, self._room, self._foot = "", "", 0.0, 0.0

    def display(self, slot: Slot, style: Style, title: str, room: float, notes: str) -> None:
        if (card := QRectF(QPointF(), slot.card.size())) != self._card:
            self.prepareGeometryChange()
        self._card, self._picture = card, slot.picture.translated(-slot.card.topLeft())
        self._style, self._title, self._room, self._notes, self._foot = style, title, room, notes, slot.foot

    def boundingRect(self) -> QRectF:
        return self._card

    def paint(self, p: QPainter, *args: Any) -> None:
        style, px = self._style, self._style.px
        if is_vector(p):  # as an axis does, for a panel that has none
            p.setClipRect(self._card)
        write(p, style, QRectF(px(12), px(1), self._room, px(HEADER)), self._title, 15, Role.MUTED, bold=True)
        if self._notes and self._foot:
            box = self._card.adjusted(px(12), self._card.height() - self._foot, -px(12), 0)
            paragraph(p, style, box, self._notes, NOTE, Role.MUTED)
        elif self._notes:
            box = note_box(style, self._notes, self._picture.width() - px(16), NOTE)
            box.moveBottomRight(self._picture.bottomRight() - QPointF(px(6), px(6)))
            paint_note(p, style, box, self._notes, NOTE)


class PanelItem(pg.PlotItem):
    moved = Signal(str, object)  # the user panned or zoomed this panel to these bounds
    dragged = Signal(str, object)  # the user moved this Target or Cut

    def __init__(self) -> None:
        axes = {side: RealAxis(side) for side in ("left", "bottom")}
        super().__init__(viewBox=View(), axisItems=axes, enableMenu=False)
        self.hideButtons()
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)
        self.titleLabel.setMinimumSize(0, 0)
        self.key = ""
        self.sight: Sight | None = None
        self.stack = MarkStack(self.vb, self._tell_drag)
        self.header = Header()
        self.header.setParentItem(self)
        self.header.setZValue(2)
        self.keys: Legend | None = None
        self._legends: dict[object, Legend] = {}
        self._aimed: object = None
        self._margins = (0.0, 0.0, 0.0, 0.0)
        self.vb.sigRangeChanged.connect(self._tell_range)

    def fit_into(self, slot: Slot, style: Style, showing: Showing) -> None:
        """Sets its size, its axes and its margins. The board then lays it out."""
        plot, card, picture = showing.plot or NO_PLOT, slot.card, slot.picture
        self.key, self.sight = slot.panel.key, None  # what the layout does to the range is not the user's doing
        self._sight = Sight.of(slot.lens(showing.camera or plot.bounds), slot.lens(plot.bounds), style)
        left, bottom = picture.left() - card.left(), max(card.bottom() - slot.foot - picture.bottom(), 0)
        self.getAxis("left").display(plot.y, self._sight, left)
        self.getAxis("bottom").display(plot.x, self._sight, bottom)
        top, right = picture.top() - card.top(), max(card.right() - picture.right(), 0)
        if (margins := (0 if plot.y else left, top, right, slot.foot + (0 if plot.x else bottom))) != self._margins:
            self._margins = margins
            self.layout.setContentsMargins(*margins)
        fix_size(self, card.size())

    def display(self, slot: Slot, showing: Showing, ratio: float, vector: bool, buttons: int) -> None:
        plot, sight, style = showing.plot or NO_PLOT, self._sight, self._sight.style
        self._aim(slot, plot, showing.camera or plot.bounds)
        marks = plot.marks
        if showing.layers:
            layers, share = showing.layers
            marks = layers.marks(share, (sight, ratio), partial(self.stack.snapshot, sight, showing.data, ratio))
        over = [(sight._replace(lens=lens), own) for lens, own in showing.overlays]
        self.stack.display([(sight, marks), *over], showing.data, vector)
        title, right = style.say(plot.title or slot.panel.title), slot.button(buttons - 1).left() - slot.card.left()
        # The legend leaves the title its room, up to a share of the header.
        left = style.px(12) + min(laid(style, title, 15, True).width + style.px(8), 0.45 * right)
        right = self._show_legend(plot, style, left, right)
        notes = style.say(join(*showing.notes)) if showing.notes else ""
        self.header.display(slot, style, title, right - style.px(16), notes)
        self.sight = sight

    def _aim(self, slot: Slot, plot: Plot, bounds: Bounds) -> None:
        sight, view = self._sight, self.vb
        if (aimed := (sight, bounds, slot.panel)) != self._aimed:
            self._aimed = aimed
            view.setAspectLocked(slot.panel.locks(bounds), ratio=1)
            view.setRange(sight.box(bounds), padding=0)
            b, unit = sight.lens.bounds, [pixel * sight.zoom for pixel in sight.lens.pixel]
            fitted = slot.lens(plot.bounds).bounds.width / unit[0]
            # Closer than this, neighbouring pixels would be the same number.
            view.least = max(ZOOM_IN * fitted, 1e-13 * abs(b.x0) / unit[0]), 1e-13 * abs(b.y0) / unit[1]
            view.widest = ZOOM_OUT * fitted
        view.updateMatrix()

    def _show_legend(self, plot: Plot, style: Style, left: float, right: float) -> float:
        """At the right of the header. Returns where it begins."""
        wanted, legend = (tuple(plot.legend), style, round(right - left)), None
        if plot.legend:
            if (legend := self._legends.pop(wanted, None)) is None:
                legend = Legend(*wanted)
                legend.setParentItem(self)
                legend.setZValue(3)
            self._legends[wanted] = legend
            legend.setPos(round(right - legend.width()), round(style.px(4)))
        if legend is not self.keys:
            for item, visible in ((self.keys, False), (legend, True)):
                if item is not None:
                    item.setVisible(visible)
            self.keys = legend
        if len(self._legends) > LEGENDS:
            self._legends.pop(next(iter(self._legends))).deleteLater()
        return right if legend is None else right - legend.width()

    def _tell_range(self) -> None:
        if self.sight:
            self._aimed = None
            self.moved.emit(self.key, self.sight.real(self.vb.viewRect()))

    def _tell_drag(self, item: Any) -> None:
        self.dragged.emit(self.key, item)
        item._placed = (None,)  # the run decides where it stands
