"""Turns clicks and drags in the picture into answers, whichever tool is in hand."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from mllab.app.panes.panes import Panes
from mllab.scene.frame import PLANE, Pointer, Question

PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class Pointing(QObject):
    picked = Signal(int)
    dragged = Signal(object)  # a place on the plane
    dropped = Signal(object)

    def __init__(self, panes: Panes, question: Callable[[], Question | None]) -> None:
        super().__init__(panes)
        self._panes, self._question = panes, question
        self._pressed: tuple[Question, int | None] | None = None  # with the option under the press

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or watched is not self._panes.canvas.viewport():
            return False
        if event.type() in PRESSES and event.button() == Qt.MouseButton.LeftButton:
            return self._press(event.position())
        if self._pressed is None:
            return False
        (began, first), question, at = self._pressed, self._question(), self._pointer(event.position())
        released = not event.buttons() & Qt.MouseButton.LeftButton
        self._pressed = None if released else self._pressed
        if question and at and question.wording == began.wording:
            if question.place:
                (self.dropped if released else self.dragged).emit(at.xy[0])
            elif released and question.picks == 2 and (second := question.option_at(at)) not in (None, first):
                self.picked.emit(second)
        return True

    def _press(self, position: QPointF) -> bool:
        question, at = self._question(), self._pointer(position)
        if not question or not at or self._panes.canvas.stage.panel_at(position) != PLANE:
            return False
        option = question.option_at(at)
        if option is None and not question.place and not question.sets:
            return False
        self._pressed = question, option  # a turn takes a miss too, which must not draw or move a point
        if question.place:
            self.dragged.emit(at.xy[0])
        elif option is not None:
            self.picked.emit(option)
        return True

    def _pointer(self, position: QPointF) -> Pointer | None:
        if (lens := self._panes.canvas.stage.lens(PLANE)) is None:
            return None
        x, y = lens.to_units(np.array([position.x(), position.y()])).tolist()
        scale = self._panes.appearance.style.px(1)
        return Pointer(PLANE, x, y, (lens.pixel[0] * scale, lens.pixel[1] * scale))
