"""The map between a panel's units and pixels, and what a renderer draws on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPdfWriter, QPen, QPolygonF
from PySide6.QtSvg import QSvgGenerator
from shiboken6 import Shiboken

from mllab.arrays import Floats
from mllab.data.dataset import Dataset
from mllab.plots.style import Style
from mllab.scene.geometry import Bounds

FAR = 1e6  # pixels; Qt's rasteriser misbehaves well beyond this
THICK = 4.0


def is_vector(painter: QPainter) -> bool:
    """Whether it writes shapes to a file, where a kept picture would show as a bitmap."""
    return isinstance(painter.device(), (QPdfWriter, QSvgGenerator))


def hairline(painter: QPainter) -> float:
    """The thinnest pen. Width 0 is fast on screen, but all but vanishes in print."""
    return float(is_vector(painter))


def set_opacity(painter: QPainter, opacity: float) -> None:
    if opacity != painter.opacity():
        painter.setOpacity(opacity)
        painter.setBrushOrigin(0, 0)  # Qt's PDF writer notices a new opacity only along with a change to the brush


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

    @np.errstate(all="ignore")
    def to_pixels(self, xy: Floats) -> Floats:
        origin, step, corner = _as_arrays(self)
        pixels = np.subtract(xy, origin)
        pixels /= step
        pixels += corner
        return np.minimum(np.maximum(pixels, -FAR, out=pixels), FAR, out=pixels)

    def to_units(self, pixels: Floats) -> Floats:
        b, (sx, sy) = self.bounds, self.pixel
        return (np.asarray(pixels, float) - (self.left, self.top)) * (sx, -sy) + (b.x0, b.y1)

    def to_pixel(self, x: float, y: float) -> tuple[float, float]:
        """For one point, this is many times as fast as `to_pixels`."""
        b, (sx, sy) = self.bounds, self.pixel
        x, y = float(x - b.x0) / float(sx) + self.left, float(b.y1 - y) / float(sy) + self.top
        return min(max(x, -FAR), FAR), min(max(y, -FAR), FAR)

    def box(self, bounds: Bounds) -> QRectF:
        (x0, y0), (x1, y1) = self.to_pixel(bounds.x0, bounds.y1), self.to_pixel(bounds.x1, bounds.y0)
        return QRectF(x0, y0, x1 - x0, y1 - y0)

    def sees(self, pixels: Floats, margin: float = 20.0) -> np.ndarray:
        x, y = pixels[:, 0] - self.left, pixels[:, 1] - self.top
        return (x > -margin) & (x < self.width + margin) & (y > -margin) & (y < self.height + margin)

    def unscaled(self, offset: tuple[float, float], scale: tuple[float, float]) -> "Lens":
        """The same view in the data's own units, when the picture shows them normalised."""
        return self._replace(bounds=self.bounds.scaled(*scale, about=(0.0, 0.0)).shifted(*offset))


@lru_cache(maxsize=16)
def _as_arrays(lens: Lens) -> tuple[Floats, ...]:
    """Most marks have few points, and making these would take longer than mapping them."""
    sx, sy = lens.pixel
    return tuple(np.array([(lens.bounds.x0, lens.bounds.y1), (sx, -sy), (lens.left, lens.top)], float))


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
        """It is shared, so copy it before changing it."""
        return pen_of(self.style, colour, width, dashed, is_vector(self.painter))

    def each_in_pixels(self, shapes: Sequence[Floats]) -> list[Floats]:
        pixels = self.lens.to_pixels(np.concatenate([np.empty((0, 2)), *shapes]))
        return [pixels[start:end] for start, end in pairwise(accumulate(map(len, shapes), initial=0))]


@lru_cache(maxsize=512)
def pen_of(style: Style, colour: int, width: float, dashed: bool, vector: bool) -> QPen:
    pen = QPen(style.colour(colour), style.px(width) or float(vector))  # else a hairline
    # Lines with square ends paint five times as fast, and only in a thick one does the difference show.
    end = Qt.PenCapStyle.RoundCap if width > THICK or vector else Qt.PenCapStyle.SquareCap
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else end)
    pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
    if dashed:
        pen.setDashPattern([3.0, 2.2])
    return pen


def polygon_of(pixels: Floats) -> QPolygonF:
    if len(pixels) < 16:  # too few to be worth sharing memory
        return QPolygonF([QPointF(x, y) for x, y in pixels.tolist() if x == x and y == y])
    pixels = _without_gaps(pixels)
    polygon = QPolygonF()
    polygon.resize(len(pixels))
    if len(pixels):
        np.frombuffer(Shiboken.VoidPtr(polygon.data(), 16 * len(pixels), True))[:] = pixels.ravel()  # type: ignore
    return polygon


def _without_gaps(rows: Floats) -> Floats:
    gaps = np.isnan(rows)
    return rows[~gaps.any(axis=1)] if np.count_nonzero(gaps) else rows


def draw_lines(painter: QPainter, start: Floats, end: Floats) -> None:
    """Many lines in one call, straight from numpy's memory."""
    ends = _without_gaps(np.concatenate([start, end], axis=1))
    if is_vector(painter):
        for chain in _chains(ends.round(1)):
            painter.drawPolyline(polygon_of(chain))
    elif len(ends):
        lines = np.ascontiguousarray(ends, float)
        painter.drawLines(*seen_as(QLineF, lines))


def seen_as(kind: type, rows: Floats) -> tuple[Any, int]:
    """The rows as a C array of a Qt type that is made of doubles: its first item and its length. Nothing is copied,
    so the caller must hold on to `rows`."""
    assert rows.flags.c_contiguous and rows.dtype == float
    return Shiboken.wrapInstance(rows.ctypes.data, kind), len(rows)


def _chains(ends: Floats) -> list[Floats]:
    """Lines that meet become one, which keeps a file small."""
    ends = ends[(ends[:, :2] != ends[:, 2:]).any(axis=1)]
    breaks = np.flatnonzero((ends[1:, :2] != ends[:-1, 2:]).any(axis=1)) + 1
    return [np.vstack([part[:1, :2], part[:, 2:]]) for part in np.split(ends, breaks) if len(part)]
