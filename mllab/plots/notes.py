"""The small boxes of text that lie over a picture."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from mllab.plots.style import Style
from mllab.plots.text import laid, paragraph, paragraph_height
from mllab.scene.marks import Role


def note_box(style: Style, text: str, room: float, size: float) -> QRectF:
    longest = max(laid(style, line, size).width for line in text.split("\n"))
    width = min(longest + 2, room - style.px(20))
    return QRectF(0, 0, width + style.px(20), paragraph_height(style, width, text, size) + style.px(10))


def paint_note(painter: QPainter, style: Style, box: QRectF, text: str, size: float) -> None:
    painter.setPen(QPen(QColor(style.theme.line), 1))
    painter.setBrush(style.colour(Role.PAPER, 0.93))
    painter.drawRoundedRect(box, style.px(6), style.px(6))
    paragraph(painter, style, box.adjusted(style.px(10), style.px(5), -style.px(10), 0), text, size)
