"""What the canvas paints over the panels: selection, brush, probe and buttons."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mllab.app.canvas.gestures import ToolState
from mllab.plots.board import paint_chevron
from mllab.plots.cloud import point_size
from mllab.plots.layout import Slot
from mllab.plots.notes import note_box, paint_note
from mllab.plots.style import Style
from mllab.plots.surface import Lens
from mllab.plots.ticks import reading
from mllab.scene.frame import Plot
from mllab.scene.marks import Mark, Points, Role
from mllab.text import Words

MOST_RINGS = 5000
ENLARGE, FOLD = 0, 1  # the places of a header's buttons


def selection_marks(tool_state: ToolState) -> list[Mark]:
    rows = tool_state.selected_rows()
    if not len(rows):
        return []
    xy = tool_state.data.xy[rows[:: 1 + len(rows) // MOST_RINGS]]
    return [
        Points(key="selection", xy=xy, shape="ring", colour=Role.ACCENT, size=point_size(len(tool_state.data)) + 10)
    ]


def coordinates(style: Style, plot: Plot | None, lens: Lens | None, at: QPointF) -> str:
    """Where the cursor is, on the axes that the plot has."""
    if plot is None or lens is None or not lens.rect.contains(at):
        return ""
    place = lens.to_units(np.array([at.x(), at.y()])).tolist()
    return ",  ".join(
        f"{style.say(axis.name)[:24] or usual} = {reading(value, pixel, axis)}"
        for axis, usual, value, pixel in zip((plot.x, plot.y), "xy", place, lens.pixel, strict=True)
        if axis
    )


def paint_answer(painter: QPainter, style: Style, lines: Sequence[Words], at: QPointF, room: QRectF) -> None:
    """The probe's text beside the cursor, on the side where there is room."""
    text, gap = "\n".join(style.say(line) for line in lines), style.px(22)
    box = note_box(style, text, min(room.width(), style.px(400)), 15)
    x = at.x() + gap if at.x() + gap + box.width() < room.right() else at.x() - gap - box.width()
    y = at.y() + gap if at.y() + gap + box.height() < room.bottom() else at.y() - gap - box.height()
    box.moveTo(max(x, room.left()), max(y, room.top()))
    paint_note(painter, style, box, text, 15)


def paint_cursor(painter: QPainter, style: Style, at: QPointF, radius: float, crosshair: bool) -> None:
    painter.setPen(QPen(style.colour(Role.INK, 0.7), style.px(1.5)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if radius:
        painter.drawEllipse(at, radius, radius)
    if crosshair:
        for arm in (QPointF(style.px(12), 0), QPointF(0, style.px(12))):
            painter.drawLine(QLineF(at - arm, at + arm))


def paint_buttons(painter: QPainter, style: Style, slot: Slot, enlarged: bool) -> None:
    """Two corner brackets, opening outwards or inwards; and for a side chart, an arrow that folds it away."""
    painter.setPen(QPen(style.colour(Role.NONE), style.px(1.6)))
    centre = slot.button(ENLARGE).center()
    bracket = np.array([[1.5, -7], [1.5, -1.5], [7, -1.5]] if enlarged else [[0.5, -6], [6, -6], [6, -0.5]])
    for side in (style.px(1), -style.px(1)):
        painter.drawPolyline([centre + QPointF(x, y) for x, y in (side * bracket).tolist()])
    if slot.side:
        paint_chevron(painter, style, slot.button(FOLD).center(), False, Role.NONE)
