"""What lies over a presentation: the pen's ink, the spotlight, or black."""

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mllab.app.appearance import Appearance
from mllab.scene.marks import Role

SPOT = 130  # its radius


class Overlay(QWidget):
    def __init__(self, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._appearance = appearance
        self.mode = ""  # pen, spotlight or blank
        self.strokes: list[list[QPointF]] = []
        self._spot = QPointF()
        self._following = QTimer(self, interval=16)  # the mouse's events go to the canvas below
        self._following.timeout.connect(self._follow)
        self.set_mode("")

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, mode not in ("pen", "blank"))
        self.setCursor(Qt.CursorShape.BlankCursor if mode == "blank" else Qt.CursorShape.CrossCursor)
        if mode == "spotlight":
            self._following.start()
        else:
            self._following.stop()
        self.setVisible(bool(mode or self.strokes))
        self.raise_()
        self.update()

    def wipe(self) -> None:
        self.strokes = []
        self.set_mode(self.mode)

    def _follow(self) -> None:
        if (spot := QPointF(self.mapFromGlobal(QCursor.pos()))) != self._spot:
            self._spot = spot
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.mode == "pen":
            self.strokes.append([event.position(), event.position() + QPointF(0.1, 0)])
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.mode == "pen" and self.strokes:
            self.strokes[-1].append(event.position())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        style = self._appearance.style
        with QPainter(self) as painter:
            if self.mode == "blank":
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QPen(style.colour(Role.WARNING), style.px(4), c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            )
            for stroke in self.strokes:
                painter.drawPolyline(stroke)
            if self.mode == "spotlight":
                shade = QPainterPath()
                shade.addRect(self.rect().adjusted(-999, -999, 999, 999))
                shade.addEllipse(self._spot, style.px(SPOT), style.px(SPOT))
                painter.fillPath(shade, QColor(0, 0, 0, 140))
