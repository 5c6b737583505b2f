"""The marks of a tween that stay in place. Its two ends are painted once, and each picture between is a blend."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from mllab.scene.marks import Mark, Role
from mllab.scene.tween import Tween, same
from mllab.ui.paint.surface import Surface

Draw = Callable[[Surface, Sequence[Mark]], None]


class Ground:
    def __init__(self, tween: Tween) -> None:
        self._tween = tween
        self._painted_for: object = None
        self._ends: list[tuple[QImage, list[QRectF]]] = []  # each with the room that its labels take

    def paint(self, surface: Surface, share: float, draw: Draw) -> None:
        if (key := (surface.lens, surface.style, surface.ratio)) != self._painted_for:
            first, last = self._tween.ground_at(0), self._tween.ground_at(1)
            self._ends = [_picture(surface, marks, draw) for marks in ([last] if same(first, last) else [first, last])]
            self._painted_for = key
        for (picture, _), opacity in zip(self._ends, (1, share), strict=False):
            surface.painter.setOpacity(opacity)
            surface.painter.drawImage(surface.lens.rect.topLeft().toPoint(), picture)
        surface.painter.setOpacity(1)
        surface.taken += self._ends[-1][1]


def _picture(surface: Surface, marks: Sequence[Mark], draw: Draw) -> tuple[QImage, list[QRectF]]:
    rect = surface.lens.rect
    picture = QImage((rect.size() * surface.ratio).toSize(), QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(surface.ratio)
    picture.fill(surface.style.colour(Role.PAPER))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-rect.topLeft())
        draw(own := replace(surface, painter=painter, taken=[]), marks)
    return picture, own.taken
