"""The timeline's slider: a cell for each step in its phase's colour, under the numbers of the rounds."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from mllab.app.appearance import Appearance, plain_tip
from mllab.app.panels.widgets import Slider
from mllab.plots.cache import picture_of
from mllab.plots.text import Align, laid, write
from mllab.runs.outline import Outline, round_starts, skipped_before
from mllab.scene.marks import Role
from mllab.text import Words, dotted, tr, trn

NUMBERS, CELLS, EDGE = 13, 20, 5  # the heights of the two rows, and the margin at each end
NUMBER, TITLE = 12, 13  # text sizes


class Track(Slider):
    opened = Signal(int)  # the step before which the user wants the skipped ones

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self._outline: Outline = ()
        self._gaps: frozenset[int] = frozenset()
        self._picture: QImage | None = None
        self._pictured: object = None

    def show_outline(self, outline: Outline, with_gaps: bool) -> None:
        if outline is not self._outline:
            self._outline, self._pictured = outline, None
            self._gaps = frozenset(i for i in range(len(outline)) if with_gaps and skipped_before(outline, i))
            self.update()

    def _edge(self, step: float) -> float:
        """Where a step's cell begins."""
        margin = self._appearance.style.px(EDGE)
        return margin + (self.width() - 2 * margin) * step / (self.maximum() + 1)

    def _place(self, x: float) -> float:
        return (x - self._edge(0)) / (self._edge(1) - self._edge(0))

    def _cells(self, first: int, stop: int) -> QRectF:
        px = self._appearance.style.px
        top = round((self.height() + px(NUMBERS - CELLS)) / 2)
        return QRectF(self._edge(first), top, self._edge(stop) - self._edge(first), round(px(CELLS)))

    def _gap_at(self, x: float) -> int | None:
        step = round(self._place(x))
        return step if step in self._gaps and abs(self._edge(step) - x) <= self._appearance.style.px(5) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(int(self._place(event.position().x())))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (step := self._gap_at(event.position().x())) is not None:
            self.opened.emit(step)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), plain_tip(self._appearance.say(self.tip(event.x()))), self)
            return True
        return super().event(event)

    def tip(self, x: float) -> Words:
        if (step := self._gap_at(x)) is not None:
            count = skipped_before(self._outline, step)
            return trn(
                "{n} step is skipped. Double-click to open it.",
                "{n} steps are skipped. Double-click to open them.",
                count,
            )
        if not 0 <= (step := int(self._place(x))) < len(self._outline):
            return ""
        stop = self._outline[step]
        where = [tr("Round {t}", t=" › ".join(map(str, stop.round)))] if stop.round else []
        return dotted(tr("Step {step}", step=step + 1), *where, stop.title, *[stop.changed] * bool(stop.changed))

    def paintEvent(self, event: QPaintEvent) -> None:
        style, ratio = self._appearance.style, self.devicePixelRatioF()
        pictured = (self.size(), self.maximum(), style, ratio)
        if self._picture is None or self._pictured != pictured:
            self._pictured = pictured
            self._picture = picture_of(QRectF(self.rect()), ratio, self._draw, style.colour(Role.PAPER))
        cell = self._cells(self.value(), self.value() + 1)
        grown = max(style.px(4) - cell.width() / 2, 0)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(style.colour(Role.ACCENT), style.px(4 if self.hasFocus() else 2.5)))
            painter.setBrush(style.colour(Role.PAPER) if grown else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cell.adjusted(-grown, 0, grown, 0), style.px(3), style.px(3))

    def _draw(self, painter: QPainter) -> None:
        style, outline = self._appearance.style, self._outline[: self.maximum() + 1]
        painter.fillRect(self._cells(0, self.maximum() + 1), QColor(style.theme.line))
        colours = {phase: i for i, phase in enumerate(dict.fromkeys(stop.phase for stop in outline))}
        spans = [(self._cells(first, stop), outline[first]) for first, stop in _spans([s.phase for s in outline])]

        def tint(box: QRectF, phase: str) -> None:
            painter.fillRect(box, style.colour(Role.PAPER))
            painter.fillRect(box, style.colour(colours[phase], 1.9 * style.theme.tint))

        for box, stop in spans:
            tint(box, stop.phase)
        self._draw_rounds(painter, outline)
        self._draw_gaps(painter)
        for box, stop in spans:  # titles go over the marks, on a clean ground
            width = laid(style, title := style.say(stop.title), TITLE).width
            if box.width() > min(0.85 * width, style.px(38)) + style.px(6):
                margin = max((box.width() - width) / 2 - 2, 3)
                tint(box.adjusted(margin, style.px(3), -margin, -style.px(3)), stop.phase)
                write(painter, style, box.adjusted(3, 0, -3, 0), title, TITLE, align=Align.AlignHCenter)
        for step in (step for step, stop in enumerate(outline, 1) if stop.changed):
            self._draw_flag(painter, self._cells(step, step))

    def _draw_flag(self, painter: QPainter, at: QRectF) -> None:
        px, colour = self._appearance.style.px, self._appearance.style.colour(Role.WARNING)
        top = at.topLeft() - QPointF(0, px(NUMBERS - 1))
        painter.setPen(QPen(colour, px(2)))
        painter.setBrush(colour)
        painter.drawLine(top, at.bottomLeft())
        painter.drawPolygon([top, top + QPointF(px(9), px(4)), top + QPointF(0, px(8))])

    def _draw_rounds(self, painter: QPainter, outline: Outline) -> None:
        style, free = self._appearance.style, 0.0
        for first, stop in pairwise([*round_starts(outline), len(outline)]):
            box = self._cells(first, stop)
            if first and box.width() > style.px(5):
                painter.fillRect(QRectF(round(box.left()) - 1, box.top(), 2, box.height()), style.colour(Role.PAPER))
            if outline[first].round and box.left() >= free:
                text = str(outline[first].round[0])
                width = laid(style, text, NUMBER).width
                label = QRectF(box.left() + 1, box.top() - style.px(NUMBERS + 2), width, style.px(NUMBERS))
                if label.right() <= self.width():
                    write(painter, style, label, text, NUMBER, Role.MUTED)
                free = label.right() + style.px(8)

    def _draw_gaps(self, painter: QPainter) -> None:
        """A zigzag, as where an axis is broken."""
        style, free = self._appearance.style, 0.0
        painter.setPen(QPen(style.colour(Role.MUTED), style.px(1.2)))
        for step in sorted(self._gaps):
            box = self._cells(step, step)
            if box.left() >= free:
                sway, free = style.px(1.6), box.left() + style.px(10)
                corners = [QPointF(box.left() + (-1) ** i * sway, box.top() + i / 4 * box.height()) for i in range(5)]
                painter.drawPolyline(corners)


def _spans(phases: list[str]) -> Iterator[tuple[int, int]]:
    first = 0
    for _, steps in groupby(phases):
        yield first, (first := first + len(list(steps)))
