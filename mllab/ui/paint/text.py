"""Plain text in a rectangle. Nothing is ever read as markup."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mllab.scene.marks import Role
from mllab.ui.paint.style import Style

Align = Qt.AlignmentFlag
WRAPPED = int(Qt.TextFlag.TextWordWrap) | int(Align.AlignTop)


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
    width = style.metrics(size, bold).horizontalAdvance(text)
    if width > rect.width() + 0.5:
        size = max(0.78 * size, size * rect.width() / width - 0.9)
        text = style.metrics(size, bold).elidedText(text, Qt.TextElideMode.ElideRight, rect.width() + 1)
    painter.setFont(style.font(size, bold))
    painter.setPen(style.colour(colour))
    flags = int(align | Align.AlignVCenter) | int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextDontClip)
    painter.drawText(rect, flags, text)


def paragraph_height(style: Style, width: float, text: str, size: float = 16, bold: bool = False) -> float:
    return style.metrics(size, bold).boundingRect(QRectF(0, 0, width, 1e5), WRAPPED, text).height()


def paragraph(
    painter: QPainter,
    style: Style,
    rect: QRectF,
    text: str,
    size: float = 16,
    colour: int = Role.INK,
    bold: bool = False,
) -> None:
    painter.setFont(style.font(size, bold))
    painter.setPen(style.colour(colour))
    painter.drawText(rect, WRAPPED, text)
