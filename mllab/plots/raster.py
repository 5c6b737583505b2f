"""Grids of values as pictures, with their contour lines."""

from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import groupby

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from mllab.arrays import Floats
from mllab.plots.cache import PictureCache
from mllab.plots.glyphs import look_of, rgb_table
from mllab.plots.style import Theme
from mllab.plots.surface import Surface, draw_lines, hairline, is_vector
from mllab.scene.marks import Raster, Role, each

LARGE = 2500  # cells; such a raster is slow to scale and outline, so its picture is kept
SEAM = 0.6  # pixels by which opaque cells overlap, or the paper shows between them
_pictures = PictureCache(screens=1.5)


@dataclass(frozen=True)
class _Grid:
    """A motion copies a raster for each picture. The copies share their arrays, and so what is made from those."""

    arrays: tuple[int, int]  # their ids, which stay theirs while the mark is held
    look: tuple[str, bool]
    mark: Raster = field(compare=False)


@lru_cache(maxsize=8)
def _prepared(grid: _Grid, theme: Theme) -> tuple[np.ndarray, int]:
    """Its colours, and a hash of its content."""
    mark = grid.mark
    return _colours(mark, theme), hash((mark.values.tobytes(), np.asarray(mark.colour).tobytes()))


def paint_raster(surface: Surface, mark: Raster) -> None:
    if mark.values.size < LARGE:
        _draw(surface, mark, _colours(mark, surface.style.theme), surface.painter)
        return
    grid = _Grid((id(mark.values), id(mark.colour)), (mark.shading, mark.framed), mark)
    rgba, content = _prepared(grid, surface.style.theme)
    key = (content, mark.bounds, surface.lens, surface.style)
    _pictures.paint(surface.painter, surface.lens.rect, key, partial(_draw, surface, mark, rgba))


def _draw(surface: Surface, mark: Raster, rgba: np.ndarray, painter: QPainter) -> None:
    style, box = surface.style, surface.lens.box(mark.bounds)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
    if is_vector(painter) and not mark.smooth:  # a viewer would blur the cells of an image
        _draw_cells(painter, box, rgba)
    else:
        painter.drawImage(box, QImage(rgba.data, rgba.shape[1], rgba.shape[0], QImage.Format.Format_ARGB32))
    if mark.contours is not None:
        border = mark.shading == "classes"
        painter.setPen(QPen(style.colour(Role.INK, 0.8 if border else 0.2), hairline(painter)))
        pixels = surface.lens.to_pixels(mark.contours)
        draw_lines(painter, pixels[:-1], pixels[1:])
    if mark.framed:
        painter.setPen(surface.pen(Role.MUTED, 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)


def _draw_cells(painter: QPainter, box: QRectF, rgba: np.ndarray) -> None:
    """Equal neighbours in a row are one rectangle."""
    width, height = box.width() / rgba.shape[1], box.height() / rgba.shape[0]
    painter.setPen(Qt.PenStyle.NoPen)
    for r, row in enumerate(rgba.tolist()):
        left = box.left()
        for colour, run in groupby(row):
            cell = QRectF(left, box.top() + r * height, width * len(list(run)), height)
            lap = SEAM if colour >> 24 == 255 else 0
            painter.setBrush(QColor.fromRgba(colour))
            painter.drawRect(cell.adjusted(0, 0, lap, lap).intersected(box))
            left = cell.right()


def _colours(mark: Raster, theme: Theme) -> np.ndarray:
    """ARGB, top row first."""
    values = mark.values
    if mark.shading == "classes":
        rgb = rgb_table(theme)[look_of(each(np.ravel(mark.colour), values.size))].reshape(values.shape)
        strong = mark.framed  # a small tile needs more ink than the ground behind the points
        argb = (rgb & 0xFFFFFF) | (_byte(values * (0.9 if strong else 2.2 * theme.tint) + 0.02) << 24)
    elif mark.shading == "signed":
        argb = _ramp((theme.classes[1], theme.paper, theme.classes[0]))[_byte((values + 1) / 2)]
    else:
        argb = _ramp(theme.heat)[_byte(values)]
    argb[np.isnan(values)] = 0
    return np.ascontiguousarray(argb[::-1])


def _byte(shares: Floats) -> np.ndarray:
    return (255 * np.fmin(np.fmax(shares, 0), 1)).astype(np.uint32)  # unlike clip, these get rid of NaN


@cache
def _ramp(stops: tuple[str, ...]) -> np.ndarray:
    colours: Floats = np.array([[c.red(), c.green(), c.blue()] for c in map(QColor, stops)], float)
    at = np.linspace(0, len(stops) - 1, 256)
    red, green, blue = (np.interp(at, np.arange(len(stops)), channel).astype(np.uint32) for channel in colours.T)
    return np.uint32(0xFF000000) | red << 16 | green << 8 | blue
