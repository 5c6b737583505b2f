"""The map between a panel's units and pixels, and what a renderer draws on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPdfWriter, QPen, QPolygonF
from PySide6.QtSvg import QSvgGenerator

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.scene.geometry import Bounds
from mllab.ui.paint.style import Style

FAR = 1e6  # pixels; Qt's rasteriser misbehaves well beyond this


def is_vector(painter: QPainter) -> bool:
    """Whether it writes shapes to a file, where a kept picture would show as a bitmap."""
    return isinstance(painter.device(), QPdfWriter | QSvgGenerator)


def hairline(painter: QPainter) -> float:
    """The thinnest pen. Width 0 is fast on screen, but all but vanishes in print."""
    return float(is_vector(painter))


class Lens(NamedTuple):
    """Qt only ever sees pixels, so data near 1e-12 or 1e12 is drawn as exactly as any other."""

    bounds: Bounds
    left: float
    top: float
    width: float
    height: float

    @property
    def rect(self) -> QRectF:
        return QRectF(self.left, self.top, self.width, self.height)

    @property
    def pixel(self) -> tuple[float, float]:
        return self.bounds.width / self.width, self.bounds.height / self.height

    def to_pixels(self, xy: Floats) -> Floats:
        b, (sx, sy) = self.bounds, self.pixel
        with np.errstate(all="ignore"):
            pixels = (np.asarray(xy, float) - (b.x0, b.y1)) / (sx, -sy) + (self.left, self.top)
        return np.minimum(np.maximum(pixels, -FAR, out=pixels), FAR, out=pixels)

    def to_units(self, pixels: Floats) -> Floats:
        b, (sx, sy) = self.bounds, self.pixel
        return (np.asarray(pixels, float) - (self.left, self.top)) * (sx, -sy) + (b.x0, b.y1)

    def box(self, bounds: Bounds) -> QRectF:
        (x0, y0), (x1, y1) = self.to_pixels(np.array([[bounds.x0, bounds.y1], [bounds.x1, bounds.y0]])).tolist()
        return QRectF(x0, y0, x1 - x0, y1 - y0)

    def sees(self, pixels: Floats, margin: float = 20.0) -> np.ndarray:
        x, y = pixels[:, 0] - self.left, pixels[:, 1] - self.top
        return (x > -margin) & (x < self.width + margin) & (y > -margin) & (y < self.height + margin)

    def unscaled(self, offset: tuple[float, float], scale: tuple[float, float]) -> "Lens":
        """The same view in the data's own units, when the picture shows them normalised."""
        return self._replace(bounds=self.bounds.scaled(*scale, about=(0.0, 0.0)).shifted(*offset))


@dataclass
class Surface:
    painter: QPainter
    lens: Lens
    style: Style
    data: Dataset
    taken: list[QRectF] = field(default_factory=list)  # where labels already are

    @property
    def ratio(self) -> float:
        return self.painter.device().devicePixelRatioF()

    def pen(self, colour: int, width: float, dashed: bool = False) -> QPen:
        pen = QPen(self.style.colour(colour), self.style.px(width) or hairline(self.painter))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
        if dashed:
            pen.setDashPattern([3.0, 2.2])
        return pen

    def each_in_pixels(self, shapes: Sequence[Floats]) -> list[Floats]:
        pixels = self.lens.to_pixels(np.concatenate([np.empty((0, 2)), *shapes]))
        return [pixels[start:end] for start, end in pairwise(accumulate(map(len, shapes), initial=0))]

    def polygon(self, xy: Floats) -> QPolygonF:
        return polygon_of(self.lens.to_pixels(xy))


def polygon_of(pixels: Floats) -> QPolygonF:
    if len(pixels) < 16:  # too few to be worth sharing memory
        return QPolygonF([QPointF(x, y) for x, y in pixels.tolist() if x == x and y == y])
    pixels = pixels[~np.isnan(pixels).any(axis=1)]
    polygon: QPolygonF = create_qpolygonf(len(pixels))
    if len(pixels):
        ndarray_from_qpolygonf(polygon)[:] = pixels
    return polygon


def draw_lines(painter: QPainter, start: Floats, end: Floats) -> None:
    """Many lines in one call, straight from numpy's memory."""
    ends = np.hstack([start, end])
    ends = ends[~np.isnan(ends).any(axis=1)]
    if is_vector(painter):
        painter.strokePath(_joined(ends), painter.pen())
    elif len(ends):
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(ends))
        lines.ndarray()[:] = ends
        painter.drawLines(*lines.drawargs())


def _joined(ends: Floats) -> QPainterPath:
    """Lines that meet become one, which keeps a file small."""
    path, last = QPainterPath(), None
    for x0, y0, x1, y1 in ends.round(1).tolist():
        if (x0, y0) != last:
            path.moveTo(x0, y0)
        path.lineTo(x1, y1)
        last = (x1, y1)
    return path
