"""A lesson's panels in a pyqtgraph scene. The window shows a board; an export renders one that is never shown."""

from collections.abc import Iterable, Mapping
from functools import cache, reduce
from itertools import groupby, zip_longest
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGraphicsView

from mllab.plots.layout import GAP, RADIUS, Layout, Slot, Tab
from mllab.plots.panel import PanelItem, Showing, fix_size
from mllab.plots.style import Style
from mllab.plots.surface import is_vector
from mllab.plots.text import write
from mllab.scene.marks import Role

pg.setConfigOption("mouseRateLimit", 0)  # or the last move of a quick drag is dropped
UP = np.array([[-5, 2.5], [0, -2.5], [5, 2.5]])


class Board(pg.GraphicsLayoutWidget):
    moved = Signal(str, object)  # as a PanelItem's
    dragged = Signal(str, object)
    buttons = False  # whether the headers leave room for some

    def __init__(self) -> None:
        super().__init__()
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)  # items change just before each paint
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.scene().setMoveDistance(1)
        self.ci.setFlag(self.ci.GraphicsItemFlag.ItemHasNoContents)
        self.panels: dict[str, PanelItem] = {}
        self._rows: list[tuple[pg.GraphicsLayout, list[PanelItem]]] = []  # kept, since a PlotItem is slow to build
        self._layout, self._style, self._area = Layout(), Style(), QRectF()

    def display(
        self, layout: Layout, area: QRectF, style: Style, showing: Mapping[str, Showing], device: Any = None
    ) -> None:
        """`device` is the painter that it will be rendered with, if not the screen's."""
        if (layout, style, area) != (self._layout, self._style, self._area):
            self._layout, self._style, self._area = layout, style, area
            self._seat(layout)
            self.resetCachedContent()
        for key, slot in layout.slots.items():
            self.panels[key].fit_into(slot, style, showing[key])
        self._activate()
        ratio, vector = self.devicePixelRatioF(), device is not None and is_vector(device)
        for key, slot in layout.slots.items():
            self.panels[key].display(slot, showing[key], ratio, vector, self.buttons * (1 + slot.side))

    def _seat(self, layout: Layout) -> None:
        """Gives each slot a PlotItem, and hides those left over."""
        rows = [list(row) for _, row in groupby(layout.slots.values(), key=lambda slot: slot.card.top())]
        gap, self.panels = round(self._style.px(GAP)), {}
        while len(self._rows) < len(rows):
            row = self.ci.addLayout(len(self._rows), 0)
            row.setContentsMargins(0, 0, 0, 0)
            row.setFlag(row.GraphicsItemFlag.ItemHasNoContents)
            self._rows.append((row, []))
        for i, (row, items) in enumerate(self._rows):
            self._fill_row(row, items, rows[i] if i < len(rows) else [])
            row.setSpacing(gap)
        self.ci.setSpacing(gap)
        self.ci.setContentsMargins(0, 0, 0, 0)

    def _fill_row(self, row: pg.GraphicsLayout, items: list[PanelItem], slots: list[Slot]) -> None:
        while len(items) < len(slots):
            row.addItem(item := PanelItem(), 0, len(items))
            item.moved.connect(self.moved)
            item.dragged.connect(self.dragged)
            items.append(item)
        row.setVisible(bool(slots))
        fix_size(row, _around(slots).size())
        for item, slot in zip_longest(items, slots):
            item.sight = None
            item.setVisible(slot is not None)
            if slot:
                self.panels[slot.panel.key] = item
            else:
                fix_size(item, QSizeF(0, 0))

    def _activate(self) -> None:
        """Qt would lay the items out later, and an export has no later."""
        cards = _around(self._layout.slots.values())
        layouts = [item.layout for item in (self.ci, *(row for row, _ in self._rows), *self.panels.values())]
        if self.ci.geometry() != cards or not all(layout.isActivated() for layout in layouts):
            for layout in reversed(layouts):
                layout.invalidate()
            self.ci.setGeometry(cards)
            for layout in layouts:
                layout.activate()

    def resizeEvent(self, ev: Any) -> None:
        for item in getattr(self, "panels", {}).values() if ev else ():
            item.sight = None  # what this does to a range is not the user's doing
        super().resizeEvent(ev)

    def paintEvent(self, ev: QPaintEvent) -> None:
        QGraphicsView.paintEvent(self, ev)  # pyqtgraph would first prepare each view, as `display` has

    def drawBackground(self, painter: QPainter, rect: Any) -> None:
        """On screen, Qt keeps this as a picture until the layout changes."""
        style = self._style
        painter.fillRect(rect, QColor(style.theme.desk))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for slot in self._layout.slots.values():
            paint_card(painter, style, slot.card)
        for tab in self._layout.tabs.values():
            _paint_tab(painter, style, tab)

    def render_into(self, painter: QPainter) -> None:
        """What `display` was last given, at the same place."""
        painter.save()
        try:
            Board.drawBackground(self, painter, self._area)  # without any buttons
            painter.setBrush(Qt.BrushStyle.NoBrush)  # or pyqtgraph fills its curves with the cards' paper
            self.scene().render(painter, self._area, self._area)
        finally:
            painter.restore()


@cache
def unseen_board(number: int) -> Board:
    """Each pane of an export has one, so that its items last from picture to picture."""
    return Board()


def paint_panels(
    painter: QPainter, style: Style, slots: Mapping[str, Slot], showing: Mapping[str, Showing], board: int = 0
) -> None:
    unseen_board(board).display(Layout(slots), _around(slots.values()), style, showing, painter)
    unseen_board(board).render_into(painter)


def _around(slots: Iterable[Slot]) -> QRectF:
    return reduce(QRectF.united, (slot.card for slot in slots), QRectF())


def paint_card(painter: QPainter, style: Style, card: QRectF) -> None:
    painter.setPen(QPen(QColor(style.theme.line), 1))
    painter.setBrush(style.colour(Role.PAPER))
    painter.drawRoundedRect(card.adjusted(0.5, 0.5, -0.5, -0.5), style.px(RADIUS), style.px(RADIUS))


def paint_chevron(painter: QPainter, style: Style, at: QPointF, up: bool, colour: int) -> None:
    painter.setPen(QPen(style.colour(colour), style.px(1.7)))
    painter.drawPolyline([at + QPointF(x, y if up else -y) for x, y in (style.px(1) * UP).tolist()])


def _paint_tab(painter: QPainter, style: Style, tab: Tab) -> None:
    paint_card(painter, style, tab.box)
    paint_chevron(painter, style, QPointF(tab.box.left() + style.px(17), tab.box.center().y()), True, Role.ACCENT)
    box = tab.box.adjusted(style.px(30), 0, -style.px(8), 0)
    write(painter, style, box, style.say(tab.title), 15, Role.ACCENT)
