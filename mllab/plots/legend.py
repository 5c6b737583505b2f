"""Legends, and the small boxes of text that lie over a picture."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mllab.plots.glyphs import put_glyph
from mllab.plots.style import Style
from mllab.plots.surface import Surface
from mllab.plots.text import laid, paragraph, paragraph_height, write
from mllab.scene.frame import Key
from mllab.scene.marks import Role
from mllab.text import tr

SIZE, MOST_KEYS = 14, 14


def paint_legend(s: Surface, keys: Sequence[Key], room: QRectF) -> float:
    """Flows the keys from the top right of `room`, and returns their left edge."""
    style, px = s.style, s.style.px
    if len(keys) > MOST_KEYS:
        keys = [*keys[: MOST_KEYS - 1], Key(tr("{count} more", count=len(keys) - MOST_KEYS + 1), Role.PAPER)]
    lines: list[list[tuple[Key, str, float]]] = [[]]
    for key in keys:
        text = style.say(key.text)
        width = min(laid(style, text, SIZE).width, px(170)) + px(33)
        if lines[-1] and sum(w for *_, w in lines[-1]) + width > room.width():
            lines.append([])
        lines[-1].append((key, text, width))
    widest = max(sum(w for *_, w in line) for line in lines)
    s.painter.setPen(Qt.PenStyle.NoPen)
    s.painter.setBrush(style.colour(Role.PAPER, 0.82))
    left = room.right() - widest
    s.painter.drawRoundedRect(QRectF(left - px(4), room.top(), widest + px(4), px(23) * len(lines)), px(6), px(6))
    for row, line in enumerate(lines):
        x, y = left, room.top() + px(23) * (row + 0.5)
        for key, text, width in line:
            if key.shape in ("line", "dashes"):
                s.painter.setPen(s.pen(key.colour, 2.4, key.shape == "dashes"))
                s.painter.drawLine(QLineF(x + px(1), y, x + px(19), y))
            else:
                put_glyph(s.painter, style.theme, QPointF(x + px(11), y), px(13), key.colour, key.shape, key.hollow)
            write(s.painter, style, QRectF(x + px(24), y - px(11), width - px(32), px(22)), text, SIZE)
            x += width
    return left


def note_box(style: Style, text: str, room: float, size: float) -> QRectF:
    longest = max(laid(style, line, size).width for line in text.split("\n"))
    width = min(longest + 2, room - style.px(20))
    return QRectF(0, 0, width + style.px(20), paragraph_height(style, width, text, size) + style.px(10))


def paint_note(painter: QPainter, style: Style, box: QRectF, text: str, size: float) -> None:
    painter.setPen(QPen(QColor(style.theme.line), 1))
    painter.setBrush(style.colour(Role.PAPER, 0.93))
    painter.drawRoundedRect(box, style.px(6), style.px(6))
    paragraph(painter, style, box.adjusted(style.px(10), style.px(5), -style.px(10), 0), text, size)
