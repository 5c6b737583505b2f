"""What the canvas paints over the panels: selection, brush, probe and buttons."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mllab.app.canvas.gestures import ToolState
from mllab.app.canvas.stage import Stage
from mllab.plots.board import Slot
from mllab.plots.cache import PictureCache
from mllab.plots.cloud import point_size
from mllab.plots.legend import note_box, paint_note
from mllab.plots.renderers import paint_marks
from mllab.plots.style import Style
from mllab.plots.surface import Lens, Surface
from mllab.scene.frame import Probe
from mllab.scene.marks import Mark, Points, Role

MOST_RINGS = 5000
_buttons = PictureCache(screens=0.01)


def paint_over(painter: QPainter, style: Style, stage: Stage, lens: Lens | None, marks: list[Mark]) -> None:
    if lens and marks:
        painter.save()
        painter.setClipRect(lens.rect, Qt.ClipOperation.IntersectClip)
        paint_marks(Surface(painter, lens, style, stage.data), marks)
        painter.restore()


def selection_marks(tool_state: ToolState) -> list[Mark]:
    rows = tool_state.selected_rows()
    if not len(rows):
        return []
    xy = tool_state.data.xy[rows[:: 1 + len(rows) // MOST_RINGS]]
    return [
        Points(key="selection", xy=xy, shape="ring", colour=Role.ACCENT, size=point_size(len(tool_state.data)) + 10)
    ]


def paint_answer(painter: QPainter, style: Style, probe: Probe, at: QPointF, room: QRectF) -> None:
    """The probe's text beside the cursor, on the side where there is room."""
    text, gap = "\n".join(style.say(line) for line in probe.text), style.px(22)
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


def enlarge_button(slot: Slot, style: Style) -> QRectF:
    return QRectF(slot.card.right() - style.px(29), slot.card.top() + style.px(4), style.px(25), style.px(25))


def paint_enlarge_button(painter: QPainter, style: Style, slot: Slot, enlarged: bool) -> None:
    """Two corner brackets, opening outwards or inwards."""
    box = QRectF(enlarge_button(slot, style).toRect())
    _buttons.paint(painter, box, (style, enlarged), partial(_brackets, style, box.center(), enlarged))


def _brackets(style: Style, centre: QPointF, enlarged: bool, painter: QPainter) -> None:
    painter.setPen(QPen(style.colour(Role.NONE), style.px(1.6)))
    bracket = np.array([[1.5, -7], [1.5, -1.5], [7, -1.5]] if enlarged else [[0.5, -6], [6, -6], [6, -0.5]])
    for side in (style.px(1), -style.px(1)):
        painter.drawPolyline([centre + QPointF(x, y) for x, y in (side * bracket).tolist()])
