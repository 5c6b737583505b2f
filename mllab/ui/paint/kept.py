"""Pictures that are slow to paint and often come again."""

from collections import OrderedDict
from collections.abc import Callable, Hashable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget


class Kept:
    def __init__(self, most: int) -> None:
        self._most = most
        self._pictures: OrderedDict[Hashable, QImage | None] = OrderedDict()

    def paint(self, painter: QPainter, rect: QRectF, key: Hashable, draw: Callable[[QPainter], None]) -> None:
        """`key` holds all that decides what `draw` puts in the rectangle."""
        # A scaled copy would blur. Any copy may be a shade off, and a file must not depend on what was painted before.
        if painter.worldTransform().isScaling() or not isinstance(painter.device(), QWidget):
            draw(painter)
            return
        ratio = painter.device().devicePixelRatioF()
        key = (key, rect.width(), rect.height(), ratio)
        picture = self._pictures.get(key)
        if key not in self._pictures:  # it may never come again, as during a zoom
            draw(painter)
        elif picture is None:
            picture = QImage((rect.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
            picture.setDevicePixelRatio(ratio)
            picture.fill(0)
            with QPainter(picture) as own:
                own.setRenderHint(QPainter.RenderHint.Antialiasing)
                own.translate(-rect.topLeft())
                draw(own)
        self._pictures[key] = picture
        self._pictures.move_to_end(key)
        while len(self._pictures) > self._most:
            self._pictures.popitem(last=False)
        if picture is not None:
            painter.drawImage(rect.topLeft().toPoint(), picture)
