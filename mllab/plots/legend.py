"""A plot's keys as a pyqtgraph legend."""

import html
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from mllab.plots.glyphs import put_glyph
from mllab.plots.style import Style
from mllab.plots.surface import is_vector, pen_of
from mllab.plots.text import laid
from mllab.scene.frame import Key
from mllab.scene.marks import Role
from mllab.text import tr

SIZE, MOST_KEYS = 14, 14
SAMPLE, LINE, APART, LONGEST = 23, 23, 9, 190


class Sample(pg.ItemSample):
    def __init__(self, key: Key, style: Style) -> None:
        super().__init__(key)
        self._style = style
        self.setFixedWidth(round(style.px(SAMPLE)))
        self.setFixedHeight(round(style.px(LINE)))

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect())

    def paint(self, p: QPainter, *args: Any) -> None:
        key, style, px = self.item, self._style, self._style.px
        y = px(LINE) / 2
        if key.shape in ("line", "dashes"):
            p.setPen(pen_of(style, key.colour, 2.4, key.shape == "dashes", is_vector(p)))
            p.drawLine(QLineF(px(1), y, px(18), y))
        else:
            put_glyph(p, style.theme, QPointF(px(11), y), px(13), key.colour, key.shape, key.hollow)

    def mouseClickEvent(self, event: Any) -> None:
        """A stock sample hides its curve."""


class Legend(pg.LegendItem):
    """In as few rows as fit into `room` pixels. It stays where it is put."""

    def __init__(self, keys: Sequence[Key], style: Style, room: float) -> None:
        if len(keys) > MOST_KEYS:
            keys = [*keys[: MOST_KEYS - 1], Key(tr("{count} more", count=len(keys) - MOST_KEYS + 1), Role.PAPER)]
        longest = max(min(style.px(LONGEST), room - style.px(SAMPLE + APART)), style.px(30))
        texts = [style.metrics(SIZE).elidedText(style.say(k.text), Qt.TextElideMode.ElideRight, longest) for k in keys]
        widths = [round(laid(style, text, SIZE).width + style.px(APART)) for text in texts]
        sample, line = round(style.px(SAMPLE)), round(style.px(LINE))

        def width(columns: int) -> int:
            return sum(sample + max(widths[column::columns]) for column in range(columns))

        columns = next((n for n in range(len(keys), 1, -1) if width(n) <= room), 1)
        super().__init__(
            size=(width(columns), line * -(-len(keys) // columns)),
            colCount=columns,
            horSpacing=0,
            brush=style.colour(Role.PAPER, 0.82),
            labelTextColor=style.colour(Role.INK),
            labelTextSize=f"{style.font(SIZE).pixelSize()}px",
        )
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations, False)  # it is scaled with a page
        self.layout.setContentsMargins(0, 0, 0, 0)
        for key, text, wide in zip(keys, texts, widths, strict=True):
            self.addItem(Sample(key, style), html.escape(text))
            label = self.items[-1][1]
            label.item.setFont(style.font(SIZE))
            label.item.document().setDocumentMargin(0)
            label.updateMin = lambda: None  # its size is known, and measuring it again would undo that
            label.setMinimumSize(wide, line)
            label.setMaximumHeight(line)
            label.item.setPos(0, round((line - label.item.boundingRect().height()) / 2))
            label.resizeEvent = lambda event: None
        self.setGeometry(QRectF(0, 0, *self.size))
        self.layout.activate()

    def mouseDragEvent(self, ev: Any) -> None:
        ev.ignore()
