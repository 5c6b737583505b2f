"""Grids of values as pyqtgraph images, with their contour lines."""

from functools import cache, partial
from itertools import groupby
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from mllab.arrays import Floats
from mllab.data.dataset import no_points
from mllab.plots.cache import PictureCache
from mllab.plots.glyphs import look_of, rgb_table
from mllab.plots.items import MarkItem
from mllab.plots.style import Theme
from mllab.plots.surface import Surface, draw_lines, hairline, is_vector, set_opacity
from mllab.scene.marks import Raster, Role, each

LARGE = 2500  # cells; such a raster is slow to scale and outline, so its picture is kept
SEAM = 0.6  # pixels by which opaque cells overlap, or the paper shows between them
_pictures = PictureCache(screens=1.5)


class Image(MarkItem[Raster], pg.ImageItem):
    qimage: QImage | None

    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")
        self._coloured: tuple[Any, ...] = (None,) * 5

    def place(self) -> None:
        mark, theme = self.mark, self.sight.style.theme
        coloured = (mark.values, mark.colour, mark.shading, mark.framed, theme)
        if any(new is not old for new, old in zip(coloured, self._coloured, strict=True)):
            self._coloured, self._argb = coloured, _colours(mark, theme)
            self._content = hash(self._argb.tobytes())
            channels = self._argb.astype("<u4").view(np.uint8).reshape(*self._argb.shape, 4)
            self.setImage(channels.take((2, 1, 0, 3), axis=2), autoLevels=False)
        self.setRect(self.sight.box(mark.bounds))

    def render(self) -> None:
        super().render()
        if self.qimage is not None:  # the one format that Qt scales quickly
            self.qimage = self.qimage.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)

    def paint(self, painter: QPainter, *args: Any) -> None:
        mark, surface = self.mark, self.sight.surface(painter, self, no_points())
        set_opacity(painter, mark.opacity)
        if mark.values.size < LARGE:
            self._draw(surface, painter)
        else:
            key = (self._content, mark.bounds, mark.smooth, surface.lens, surface.style)
            _pictures.paint(painter, surface.lens.rect, key, partial(self._draw, surface))

    def _draw(self, surface: Surface, painter: QPainter) -> None:
        mark, style, box = self.mark, surface.style, surface.lens.box(self.mark.bounds)
        if is_vector(painter) and not mark.smooth:  # a viewer would blur the cells of an image
            _draw_cells(painter, box, self._argb[::-1])
        else:
            in_pixels = painter.worldTransform()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
            painter.setWorldTransform(self.sceneTransform(), combine=True)
            super().paint(painter)
            painter.setWorldTransform(in_pixels)
        if mark.contours is not None:
            border = mark.shading == "classes"
            painter.setPen(QPen(style.colour(Role.INK, 0.8 if border else 0.2), hairline(painter)))
            pixels = surface.lens.to_pixels(mark.contours)
            draw_lines(painter, pixels[:-1], pixels[1:])
        if mark.framed:
            painter.setPen(surface.pen(Role.MUTED, 1.2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)


def _draw_cells(painter: QPainter, box: QRectF, argb: np.ndarray) -> None:
    """Equal neighbours in a row are one rectangle."""
    width, height = box.width() / argb.shape[1], box.height() / argb.shape[0]
    painter.setPen(Qt.PenStyle.NoPen)
    for r, row in enumerate(argb.tolist()):
        left = box.left()
        for colour, run in groupby(row):
            cell = QRectF(left, box.top() + r * height, width * len(list(run)), height)
            lap = SEAM if colour >> 24 == 255 else 0
            painter.setBrush(QColor.fromRgba(colour))
            painter.drawRect(cell.adjusted(0, 0, lap, lap).intersected(box))
            left = cell.right()


def _colours(mark: Raster, theme: Theme) -> np.ndarray:
    """ARGB, bottom row first."""
    values = mark.values
    if mark.shading == "classes":
        rgb = rgb_table(theme)[look_of(each(np.ravel(mark.colour), values.size))].reshape(values.shape)
        strong = mark.framed  # a small tile needs more ink than the ground behind the points
        argb = (rgb & 0xFFFFFF) | (_byte(values * (0.9 if strong else 2.2 * theme.tint) + 0.02) << 24)
    elif mark.shading == "signed":
        argb = _ramp((theme.classes[1], theme.paper, theme.classes[0]))[_byte((values + 1) / 2)]
    else:
        argb = _ramp(("black", "white") if mark.shading == "grey" else theme.heat)[_byte(values)]
    argb[np.isnan(values)] = 0
    return argb


def _byte(shares: Floats) -> np.ndarray:
    return (255 * np.fmin(np.fmax(shares, 0), 1)).astype(np.uint32)  # unlike clip, these get rid of NaN


@cache
def _ramp(stops: tuple[str, ...]) -> np.ndarray:
    colours: Floats = np.array([[c.red(), c.green(), c.blue()] for c in map(QColor, stops)], float)
    at = np.linspace(0, len(stops) - 1, 256)
    red, green, blue = (np.interp(at, np.arange(len(stops)), channel).astype(np.uint32) for channel in colours.T)
    return np.uint32(0xFF000000) | red << 16 | green << 8 | blue
