"""The local coordinates of a panel's ViewBox, in which pyqtgraph stays exact on data near 1e-12 or 1e12."""

from typing import NamedTuple, Self

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.plots.style import Style
from mllab.plots.surface import Lens, Surface, pen_of
from mllab.scene.geometry import Bounds

# An SVG keeps six digits, so a view that is zoomed or panned further than this becomes the origin itself.
MOST_ZOOM, MOST_PAN = 50, 5000


class Sight(NamedTuple):
    """What a panel's items are placed by. The local unit is a pixel of the fitted view, counted from its corner,
    and is equally long both ways, so that a pen keeps its shape."""

    lens: Lens
    style: Style
    corner: tuple[float, float]  # the lower left of the view, in local units
    zoom: float  # pixels to a local unit

    @classmethod
    def of(cls, lens: Lens, fitted: Lens, style: Style) -> Self:
        zoom = fitted.pixel[0] / lens.pixel[0]
        if 1 / MOST_ZOOM < zoom < MOST_ZOOM:
            x = (lens.bounds.x0 - fitted.bounds.x0) / lens.pixel[0] / zoom
            y = (lens.bounds.y0 - fitted.bounds.y0) / lens.pixel[1] / zoom
            if max(abs(x), abs(y)) < MOST_PAN:
                return cls(lens, style, (float(x), float(y)), float(zoom))
        return cls(lens, style, (0.0, 0.0), 1.0)

    @property
    def whole(self) -> QRectF:
        """All that is in view."""
        return QRectF(*self.corner, self.lens.width / self.zoom, self.lens.height / self.zoom)

    def places(self, xy: Floats) -> Floats:
        lens = self.lens
        return (lens.to_pixels(xy) - (lens.left, lens.top + lens.height)) / (self.zoom, -self.zoom) + self.corner

    def place(self, x: float, y: float) -> tuple[float, float]:
        lens, (left, bottom) = self.lens, self.corner
        x, y = lens.to_pixel(x, y)
        return left + (x - lens.left) / self.zoom, bottom + (lens.top + lens.height - y) / self.zoom

    def box(self, bounds: Bounds) -> QRectF:
        (x0, y0), (x1, y1) = self.place(bounds.x0, bounds.y0), self.place(bounds.x1, bounds.y1)
        return QRectF(x0, y0, x1 - x0, y1 - y0)

    def real(self, box: QRectF) -> Bounds:
        b, (left, bottom), (sx, sy) = self.lens.bounds, self.corner, np.multiply(self.lens.pixel, self.zoom).tolist()
        x0, x1 = (b.x0 + (x - left) * sx for x in (box.left(), box.right()))
        y0, y1 = (b.y0 + (y - bottom) * sy for y in (box.top(), box.bottom()))
        return Bounds(x0, x1, y0, y1)

    def pen(self, colour: int, width: float, dashed: bool, opacity: float, vector: bool) -> QPen:
        """Not a cosmetic one, which would keep its width on a page that is scaled."""
        pen = QPen(pen_of(self.style, colour, width, dashed, vector))
        pen.setWidthF(pen.widthF() / self.zoom)
        pen.setColor(self.style.colour(colour, opacity))
        return pen

    def surface(self, painter: QPainter, item: QGraphicsItem, data: Dataset) -> Surface:
        """Takes the painter from an item's coordinates to the scene's, which are pixels."""
        m = item.sceneTransform().inverted()[0] * painter.worldTransform()
        parts = (m.m11(), m.m12(), m.m21(), m.m22(), m.dx(), m.dy())
        painter.setWorldTransform(QTransform(*(round(part, 6) for part in parts)))  # or stamps would be resampled
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        return Surface(painter, self.lens, self.style, data)
