"""The data's own points: shapes while there is room for them, and pixels beyond."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QRgba64

from mllab.arrays import Floats, Ints
from mllab.data.dataset import Dataset
from mllab.plots.glyphs import look_of, rgb_table, stamp
from mllab.plots.surface import Lens, Surface, is_vector, polygon_of
from mllab.scene.marks import Cloud, Role, each
from mllab.scene.places import Places

MOST_SHAPES = 6000  # on screen at once
DIMMED = 0.22
LAYERS = 32


def point_size(count: int) -> float:
    sizes = ((60, 15.0), (200, 12.5), (600, 11.0), (2000, 8.0), (MOST_SHAPES, 6.0), (30_000, 4.0), (300_000, 2.0))
    return next((size for most, size in sizes if count <= most), 1.0)


def paint_cloud(surface: Surface, mark: Cloud) -> None:
    lens = surface.lens.unscaled(mark.offset, mark.scale)
    data = mark.places or surface.data
    rows, pixels = on_screen(data, lens)
    colours = each(mark.colour, len(data.xy))
    size = surface.style.px(max(mark.shrink * point_size(len(rows)), 1))
    if len(rows) <= MOST_SHAPES:
        hollow = False if mark.hollow is None else mark.hollow[rows]
        opacity = 1.0 if mark.dimmed is None else np.where(mark.dimmed[rows], DIMMED, 1.0)
        order = np.argsort(colours[rows] != Role.FAINT, kind="stable")  # rows left out go underneath
        n = len(rows)
        hollow, opacity = np.broadcast_to(hollow, n)[order], np.broadcast_to(opacity, n)[order]
        shape = "class" if mark.blend is None else "circle"
        stamp(surface, pixels[order], colours[rows[order]], size, shape, hollow, opacity)
        if mark.blend is not None:
            _blend(surface, pixels, mark.blend[rows], size)
        return
    cover = _coverage(data, lens, max(1, round(size * surface.ratio)), surface.ratio)
    argb = rgb_table(surface.style.theme).take(look_of(colours.take(cover.rows)))
    if mark.blend is not None:
        argb = _mixed(argb, mark.blend[cover.rows], rgb_table(surface.style.theme))
    for mask in (mark.dimmed, mark.hollow):  # a few pixels cannot be hollow, so they are pale
        if mask is not None:
            argb = np.where(mask[cover.rows], (argb >> 2) & 0x3F3F3F3F, argb)
    if is_vector(surface.painter):
        _dots(surface.painter, lens.to_pixels(data.xy[cover.rows]), argb, size)
        return
    if not np.array_equal(argb, cover.argb):  # many a step recolours nothing
        cover.canvas.reshape(-1)[cover.pixels], cover.argb[:] = argb.take(cover.owner), argb
    height, width = cover.canvas.shape
    image = QImage(cover.canvas.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(surface.ratio)
    surface.painter.drawImage(QPointF(lens.left, lens.top), image)


def _dots(painter: QPainter, pixels: Floats, argb: Ints, size: float) -> None:
    """A colour at a time, but in layers, so that no colour buries the rest."""
    for layer in np.array_split(np.arange(len(pixels)), LAYERS):
        order = layer[np.argsort(argb[layer], kind="stable")]
        colours, starts = np.unique(argb[order], return_index=True)
        for colour, rows in zip(colours.tolist(), np.split(order, starts)[1:], strict=True):
            pen = QPen(QColor.fromRgba64(QRgba64.fromArgb32(colour).unpremultiplied()), size)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawPoints(polygon_of(pixels[rows].round(1)))


def _blend(surface: Surface, pixels: Floats, shares: Ints, size: float) -> None:
    """Each coat is as opaque as its part of all the coats so far, which leaves every colour its share."""
    point, colour = np.nonzero(shares)
    opacity = shares[point, colour] / shares.cumsum(axis=1)[point, colour]
    stamp(surface, pixels[point], colour, size, "circle", opacity=opacity)


def _mixed(argb: Ints, shares: Ints, table: Ints) -> Ints:
    channels = table[look_of(np.arange(shares.shape[1]))].view(np.uint8).reshape(-1, 4).astype(np.float32)
    total = shares.sum(axis=1, dtype=np.float32)
    mixed = np.rint(shares @ channels / np.maximum(total, 1)[:, None]).astype(np.uint8)
    return np.where(total > 0, mixed.view(np.uint32)[:, 0], argb)


@lru_cache(maxsize=2)
def on_screen(data: Dataset | Places, lens: Lens) -> tuple[Ints, Floats]:
    """The rows in view, and their pixels."""
    pixels = lens.to_pixels(np.asfortranarray(data.xy))  # numpy is far faster down a column than along rows of two
    rows = np.flatnonzero(lens.sees(pixels))
    return rows, pixels if len(rows) == len(pixels) else pixels[rows]


@dataclass(frozen=True)
class Coverage:
    """Which point shows at which pixel. With this, a step costs the same for any number of points."""

    pixels: Ints  # flat indices into the canvas
    owner: Ints  # for each of them, an index into `rows`
    rows: Ints
    canvas: Ints
    argb: Ints  # of each row, as the canvas now has it


@lru_cache(maxsize=2)
def _coverage(data: Dataset | Places, lens: Lens, diameter: int, ratio: float) -> Coverage:
    rows, pixels = on_screen(data, lens)
    width, height = int(lens.width * ratio) + 1, int(lens.height * ratio) + 1
    pad = int(21 * ratio) + diameter  # room for the points just outside
    x, y = ((pixels - (lens.left, lens.top)) * ratio + (pad - diameter / 2 + 0.5)).astype(np.int32).T
    top = np.full((height + 2 * pad, width + 2 * pad), -1, np.int32)
    top[y, x] = np.arange(len(rows))
    centre = (diameter - 1) / 2
    shown = np.full((height, width), -1, np.int32)
    for dy, dx in np.ndindex(diameter, diameter):
        if (dx - centre) ** 2 + (dy - centre) ** 2 <= diameter**2 / 4:
            np.maximum(shown, top[pad - dy : pad - dy + height, pad - dx : pad - dx + width], out=shown)
    covered = np.flatnonzero(shown >= 0)
    owners = shown.reshape(-1)[covered]
    visible = np.bincount(owners, minlength=len(rows)) > 0
    canvas, argb = np.zeros((height, width), np.uint32), np.zeros(np.count_nonzero(visible), np.uint32)
    return Coverage(covered, (np.cumsum(visible) - 1)[owners], rows[visible], canvas, argb)
