"""An axis that prints the data's own numbers beside a view in local coordinates."""

import html
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mllab.plots.layout import AXIS_TITLE, TICK_ROW
from mllab.plots.sight import Sight
from mllab.plots.style import Style
from mllab.plots.surface import hairline, is_vector
from mllab.plots.text import Align, Laid, fitted, laid
from mllab.plots.ticks import SIZE, ticks_across, ticks_up
from mllab.scene.frame import Axis
from mllab.scene.marks import Role

TICK, GRID = 4, 0.075  # a tick's length, and the opacity of the grid's ink
TITLE = 14.5


class Drawing(NamedTuple):
    strokes: list[tuple[QColor, list[QLineF]]]
    texts: list[tuple[Laid, QPointF]]


class RealAxis(pg.AxisItem):
    picture: Drawing | None

    def __init__(self, orientation: str) -> None:
        self._style, self._title, self._beside = Style(), "", False
        self._texts: dict[float, str] = {}  # by local place
        self._shown: object = None
        self._box: QRectF | None = None
        super().__init__(orientation)
        self._upright = orientation == "left"
        self.enableAutoSIPrefix(False)
        self.setStyle(autoExpandTextSpace=False, showValues=False)  # `paint` writes them
        self.setGrid(255)
        self.label.document().setDocumentMargin(0)

    def display(self, axis: Axis | None, sight: Sight, depth: float) -> None:
        """`depth` is the room beside the picture, in pixels."""
        shown = (axis, sight.lens, sight.style, sight.zoom, sight.corner, depth)
        if shown == self._shown:
            return
        self._shown, self.picture, self._box = shown, None, None
        self.setVisible(bool(axis))
        if depth * bool(axis) != (self.fixedWidth if self._upright else self.fixedHeight):
            (self.setWidth if self._upright else self.setHeight)(depth * bool(axis))
        if axis is None:
            return
        style, lens, b = sight.style, sight.lens, sight.lens.bounds
        beside = not self._upright and depth < style.px(TICK_ROW + AXIS_TITLE / 2)
        room = lens.height if self._upright else lens.width / (2.5 if beside else 1)
        title = style.metrics(TITLE, True).elidedText(style.say(axis.name), Qt.TextElideMode.ElideRight, room)
        if (style, title, beside) != (self._style, self._title, self._beside):
            self._entitle(style, title, beside)
        if self._upright:
            found = ticks_up(b.y0, b.y1, lens.height, axis, style)
            self._texts = {sight.place(b.x0, value)[1]: text for value, text in found}
        else:
            room = lens.width + (
                -laid(style, title, TITLE, True).width - style.px(8) if beside and title else style.px(8)
            )
            found = ticks_across(b.x0, b.x1, lens.width, room, axis, style)
            self._texts = {sight.place(value, b.y0)[0]: text for value, text in found}

    def _entitle(self, style: Style, title: str, beside: bool) -> None:
        self._style, self._title, self._beside = style, title, beside
        self.label.setFont(style.font(TITLE, True))
        self.label.setDefaultTextColor(style.colour(Role.MUTED))
        self.setLabel(title)
        self.resizeEvent()

    def labelString(self) -> str:
        return html.escape(self.labelText)

    def resizeEvent(self, ev: Any = None) -> None:
        """The title has a line of its own, or on a low chart stands after the last tick."""
        self.picture = self._box = None
        title, px = self.label.boundingRect(), self._style.px
        if self.orientation == "left":
            self.label.setPos(round(px(3)), round((self.height() + title.width()) / 2))
        else:
            left = (self.width() - title.width()) / (1 if self._beside else 2)
            middle = px(TICK_ROW + 2) / 2 if self._beside else px(TICK_ROW - 4 + AXIS_TITLE / 2)
            self.label.setPos(round(left), round(middle - title.height() / 2))

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]

    def boundingRect(self) -> QRectF:
        """With the grid. The stock item works it out each time."""
        if self._box is None or self.picture is None:
            self._box = super().boundingRect()
        return self._box

    def paint(self, p: QPainter, opt: Any, widget: Any) -> None:
        """The stock item replays a QPicture, which comes out at the wrong size on a page of another resolution."""
        if is_vector(p):  # Qt's SVG writer keeps the view's clip after it is lifted
            p.setClipRect(self.mapRectFromParent(self.parentItem().boundingRect()))
        if self.picture is None:
            self.picture = self._drawing(*specs[:2]) if (specs := self.generateDrawSpecs(p)) else Drawing([], [])
        p.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        thin, font = hairline(p), None
        for colour, lines in self.picture.strokes:
            p.setPen(QPen(colour, thin))
            p.drawLines(lines)
        p.setPen(self._style.colour(Role.MUTED))
        for line, at in self.picture.texts:
            if line.font is not font:
                p.setFont(font := line.font)
            p.drawStaticText(at, line.text)

    def _drawing(self, spine: tuple[Any, ...], ticks: list[tuple[Any, ...]]) -> Drawing:
        style, px, (low, high) = self._style, self._style.px, sorted(self.range)
        out = QPointF(-px(TICK), 0) if self._upright else QPointF(0, px(TICK))
        feet = [QPointF(foot) for *_, foot in ticks]
        strokes = [
            (style.colour(Role.INK, GRID), [QLineF(far, foot) for _, far, foot in ticks]),
            (style.colour(Role.NONE), [QLineF(foot, foot + out) for foot in feet]),
            (style.colour(Role.FAINT), [QLineF(*spine[1:])]),
        ]
        texts = self.tickStrings([value for value in self._texts if low <= value <= high], 1, 1)
        return Drawing(strokes, [self._beside_tick(foot, text) for foot, text in zip(feet, texts, strict=False)])

    def _beside_tick(self, foot: QPointF, text: str) -> tuple[Laid, QPointF]:
        px = self._style.px
        if self._upright:
            left = px(AXIS_TITLE + 2 if self._title else 2)
            box = QRectF(left, foot.y() - px(10), foot.x() - left - px(TICK + 3), px(20))
        else:
            box = QRectF(foot.x() - px(150), px(2), px(300), px(TICK_ROW - 2))
        return fitted(self._style, box, text, SIZE, False, Align.AlignRight if self._upright else Align.AlignHCenter)
