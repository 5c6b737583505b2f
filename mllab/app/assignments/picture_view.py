"""A problem's picture and its formula on screen."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mllab.app.appearance import Appearance
from mllab.app.formulas import Formulas
from mllab.documents.assignments.pictures import Picture
from mllab.plots.formula import formula_image, tinted
from mllab.plots.layout import Slot
from mllab.plots.picture import paint_picture
from mllab.plots.text import paragraph
from mllab.scene.frame import Pointer
from mllab.scene.marks import Points, Role
from mllab.text import tr

UNSHOWN = tr("This picture cannot be shown. It may need a newer ML Lab.")

log = logging.getLogger(__name__)


class PictureView(QWidget):
    clicked = Signal(object)  # a Pointer

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.picture: Picture | None = None
        self.slot: Slot | None = None  # as last painted
        self._ringed: Sequence[tuple[float, float]] = ()
        self.setMinimumSize(260, 220)
        appearance.word(self, accessibleName=tr("Picture"))
        appearance.changed.connect(self.update)

    def display(self, picture: Picture | None) -> None:
        self.picture, self.slot = picture, None
        self.ring(())

    def ring(self, places: Sequence[tuple[float, float]]) -> None:
        """Those of the option that the student has picked."""
        self._ringed = places
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        style, area = self._appearance.style, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            try:
                self.slot = (
                    paint_picture(painter, style, self._with_rings(self.picture), area) if self.picture else None
                )
            except Exception:  # its marks come from a file, and the problem can be answered without them
                log.exception("Cannot paint a problem's picture")
                self.picture = self.slot = None
            if self.picture is None:
                paragraph(painter, style, area, style.say(UNSHOWN), 16, Role.MUTED)

    def _with_rings(self, picture: Picture) -> Picture:
        if not self._ringed:
            return picture
        rings = Points(key="answer", xy=np.array(self._ringed), shape="ring", size=50, colour=Role.ACCENT)
        return replace(picture, plot=replace(picture.plot, marks=[*picture.plot.marks, rings]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, slot = event.position(), self.slot
        if self.picture and slot and slot.picture.contains(at) and event.button() == Qt.MouseButton.LeftButton:
            lens = slot.lens(self.picture.plot.bounds)
            x, y = lens.to_units(np.array([at.x(), at.y()])).tolist()
            self.clicked.emit(Pointer(slot.panel.key, x, y, (lens.pixel[0] * slot.scale, lens.pixel[1] * slot.scale)))


class FormulaView(QWidget):
    def __init__(self, lines: Sequence[str], formulas: Formulas, appearance: Appearance) -> None:
        super().__init__()
        self._lines, self._formulas, self._appearance = lines, formulas, appearance
        self.setFixedHeight(0)
        formulas.arrived.connect(self._fit)
        appearance.changed.connect(self._fit)
        self._fit()

    def _images(self) -> list[QImage]:
        style, room = self._appearance.style, max(self.width(), 50)
        svgs = (tinted(svg, (Role.INK,) * 16, style) for line in self._lines if (svg := self._formulas.get(line)))
        return [formula_image(svg, style, room, self.devicePixelRatioF()) for svg in svgs]

    def _fit(self) -> None:
        self._formulas.want(self._lines)
        gap = self._appearance.style.px(8)
        self.setFixedHeight(round(sum(image.deviceIndependentSize().height() + gap for image in self._images())))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = 0.0
        with QPainter(self) as painter:
            for image in self._images():
                painter.drawImage(QPointF(0, round(top)), image)
                top += image.deviceIndependentSize().height() + self._appearance.style.px(8)
