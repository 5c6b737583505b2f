"""Pictures that are slow to paint and often come again."""

from collections import OrderedDict, deque
from collections.abc import Callable, Hashable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QWidget

Draw = Callable[[QPainter], None]


class ForScreen(QImage):
    """A picture that never goes into a file, so it may be made from other kept ones."""


def picture_of(rect: QRectF, ratio: float, draw: Draw, paper: QColor | None = None) -> QImage:
    """What `draw` puts in the rectangle, on paper or on nothing."""
    kind = QImage.Format.Format_ARGB32_Premultiplied if paper is None else QImage.Format.Format_RGB32
    picture = ForScreen((rect.size() * ratio).toSize(), kind)
    picture.setDevicePixelRatio(ratio)
    picture.fill(0 if paper is None else paper)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-rect.topLeft())
        draw(painter)
    return picture


class PictureCache:
    def __init__(self, screens: float) -> None:
        """It holds as many pixels as so many screens have."""
        self._screens, self._pixels = screens, 0
        self._pictures: OrderedDict[Hashable, QImage] = OrderedDict()
        self._seen: deque[int] = deque(maxlen=400)

    def paint(self, painter: QPainter, rect: QRectF, key: Hashable, draw: Draw, at_once: bool = False) -> None:
        """`key` holds all that decides what `draw` puts in the rectangle. Some fonts come out heavier on a clear
        picture; with `at_once` it is made the first time, so that text does not change its weight."""
        # A scaled copy would blur. Any copy may be a shade off, and a file must not depend on what was painted before.
        if not isinstance(device := painter.device(), QWidget | ForScreen) or painter.worldTransform().isScaling():
            draw(painter)
            return
        ratio = device.devicePixelRatioF()
        key = (key, rect.width(), rect.height(), ratio)
        if (picture := self._pictures.get(key)) is not None:
            self._pictures.move_to_end(key)
        elif at_once or hash(key) in self._seen:
            self._keep(key, picture := picture_of(rect, ratio, draw))
        else:  # it may never come again, as during a zoom
            self._seen.append(hash(key))
            draw(painter)
            return
        painter.drawImage(rect.topLeft().toPoint(), picture)

    def _keep(self, key: Hashable, picture: QImage) -> None:
        sizes = (screen.size() * screen.devicePixelRatio() for screen in QGuiApplication.screens())
        most = self._screens * max((size.width() * size.height() for size in sizes), default=0)
        self._pictures[key] = picture
        self._pixels += picture.width() * picture.height()
        while self._pixels > most:
            _, oldest = self._pictures.popitem(last=False)
            self._pixels -= oldest.width() * oldest.height()
