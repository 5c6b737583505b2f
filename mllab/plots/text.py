"""Plain text in a rectangle. Nothing is ever read as markup, and text that comes again is not laid out again."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QStaticText, QTextOption, QTransform

from mllab.plots.style import Style
from mllab.scene.marks import Role

Align = Qt.AlignmentFlag
_SLACK_ON_THE_LEFT = {Align.AlignLeft: 0.0, Align.AlignHCenter: 0.5, Align.AlignRight: 1.0}


class Laid(NamedTuple):
    text: QStaticText
    font: QFont
    width: float
    height: float
    drop: float  # what puts its baseline on a whole pixel, so that it stands on a page just where it does on screen


@lru_cache(maxsize=2048)
def laid(style: Style, text: str, size: float, bold: bool = False, wrap: float = -1) -> Laid:
    static, font = QStaticText(text.replace("\n", "\u2028" if wrap > 0 else " ")), style.font(size, bold)
    static.setTextFormat(Qt.TextFormat.PlainText)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere if wrap > 0 else QTextOption.WrapMode.NoWrap)
    static.setTextOption(option)
    static.setTextWidth(wrap)
    static.prepare(QTransform(), font)
    ascent = style.metrics(size, bold).ascent()
    return Laid(static, font, static.size().width(), static.size().height(), round(ascent) - ascent)


@lru_cache(maxsize=512)
def _squeezed(style: Style, text: str, size: float, bold: bool, room: int) -> Laid:
    size = max(0.78 * size, size * room / laid(style, text, size, bold).width - 0.9)
    return laid(style, style.metrics(size, bold).elidedText(text, Qt.TextElideMode.ElideRight, room + 1), size, bold)


def write(
    painter: QPainter,
    style: Style,
    rect: QRectF,
    text: str,
    size: float = 16,
    colour: int = Role.INK,
    bold: bool = False,
    align: Qt.AlignmentFlag = Align.AlignLeft,
) -> None:
    """One line, made a little smaller and then shortened if it does not fit."""
    if text:
        _draw(painter, style, *fitted(style, rect, text, size, bold, align), colour)


def fitted(
    style: Style, rect: QRectF, text: str, size: float, bold: bool, align: Qt.AlignmentFlag
) -> tuple[Laid, QPointF]:
    """The line that `write` draws, and where."""
    line, (left, top, width, height) = laid(style, text, size, bold), (rect.x(), rect.y(), rect.width(), rect.height())
    if line.width > width + 0.5:
        line = _squeezed(style, text, size, bold, int(width))
    x, y = left + _SLACK_ON_THE_LEFT[align] * (width - line.width), top + (height - line.height) / 2
    return line, QPointF(round(x), round(y) + line.drop)


def paragraph_height(style: Style, width: float, text: str, size: float = 16, bold: bool = False) -> float:
    return laid(style, text, size, bold, max(1, round(width))).height


def paragraph(
    painter: QPainter,
    style: Style,
    rect: QRectF,
    text: str,
    size: float = 16,
    colour: int = Role.INK,
    bold: bool = False,
) -> None:
    line = laid(style, text, size, bold, max(1, round(rect.width())))
    _draw(painter, style, line, QPointF(rect.x(), round(rect.y()) + line.drop), colour)


def _draw(painter: QPainter, style: Style, line: Laid, at: QPointF, colour: int) -> None:
    painter.setFont(line.font)
    painter.setPen(style.colour(colour))
    painter.drawStaticText(at, line.text)
