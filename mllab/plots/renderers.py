"""Our own renderers, for the marks that come by the thousand or that pyqtgraph has no item for."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mllab.arrays import Floats, Ints
from mllab.plots.cloud import paint_cloud
from mllab.plots.glyphs import put_glyph, stamp
from mllab.plots.labels import paint_labels
from mllab.plots.layers import Snapshot, paint_snapshot
from mllab.plots.matrix import paint_matrix
from mllab.plots.style import Theme
from mllab.plots.surface import Surface, draw_lines, polygon_of, set_opacity
from mllab.plots.text import Align, write
from mllab.scene import marks as m
from mllab.scene.geometry import voronoi
from mllab.scene.marks import Role, each

MANY_POINTS = 24  # more are stamped
MANY_LINES = 1500  # more are drawn as hairlines: wide antialiased lines cost twenty times as much
MANY_THIN_LINES = 40
CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 97)).view(float).reshape(-1, 2)


def paint_marks(surface: Surface, marks: Sequence[m.Mark]) -> None:
    for mark in marks:
        surface.painter.save()
        set_opacity(surface.painter, mark.opacity)
        try:
            RENDERERS[type(mark)](surface, mark)
        finally:
            surface.painter.restore()


def _points(s: Surface, mark: m.Points) -> None:
    pixels = s.lens.to_pixels(mark.xy)
    seen = np.flatnonzero(s.lens.sees(pixels))
    colours = each(mark.colour, len(pixels))
    if len(seen) > MANY_POINTS and not mark.text and not isinstance(mark.size, np.ndarray):
        stamp(s, pixels[seen], colours[seen], s.style.px(mark.size), mark.shape, mark.hollow, outlined=mark.outlined)
        return
    sizes = each(mark.size, len(pixels))[seen].tolist()
    for i, (x, y), size, colour in zip(
        seen.tolist(), pixels[seen].tolist(), sizes, colours[seen].tolist(), strict=True
    ):
        paint_point(s, mark, i, QPointF(x, y), size, colour)


def paint_point(s: Surface, mark: m.Points, i: int, at: QPointF, size: float, colour: int) -> None:
    put_glyph(s.painter, s.style.theme, at, s.style.px(size), colour, mark.shape, mark.hollow, mark.outlined)
    if mark.text:
        ink = colour if mark.hollow else _legible_on(s.style.theme, colour)
        height = size * (0.58 if len(mark.text[i]) < 2 else 0.46)
        box = QRectF(at.x() - 99, at.y() - 99, 198, 198)
        write(s.painter, s.style, box, mark.text[i], height, ink, True, Align.AlignHCenter)


@lru_cache(maxsize=256)
def _legible_on(theme: Theme, colour: int) -> Role:
    def is_light(fill: QColor) -> bool:
        return 0.299 * fill.redF() + 0.587 * fill.greenF() + 0.114 * fill.blueF() > 0.55

    return Role.INK if is_light(QColor(theme.hex(colour))) == is_light(QColor(theme.paper)) else Role.PAPER


def _segments(s: Surface, mark: m.Segments) -> None:
    start, end = s.lens.to_pixels(mark.start), s.lens.to_pixels(mark.end)
    colours, widths = each(mark.colour, len(start)), np.round(each(mark.width, len(start)) * 4) / 4
    if len(start) > MANY_THIN_LINES:
        widths = np.where((widths < 1.3) | (len(start) > MANY_LINES), 0, widths)
    if mark.arrow:
        end = _arrowheads(s, start, end, colours, s.style.px(1) * (5 + 2.4 * widths))
    ends = np.hstack([start, end])
    for width, colour in sorted(set(zip(widths.tolist(), colours.tolist(), strict=True))):
        alike = ends[(colours == colour) & (widths == width)]
        s.painter.setPen(s.pen(colour, width, mark.dashed))
        draw_lines(s.painter, alike[:, :2], alike[:, 2:])


def _arrowheads(s: Surface, start: Floats, end: Floats, colours: Ints, sizes: Floats) -> Floats:
    """Draws the heads, and returns where the shafts should stop."""
    length = np.hypot(*(end - start).T)
    along = (end - start) * (np.minimum(sizes, 0.6 * length) / np.maximum(length, 1e-9))[:, None]
    base, across = end - along, 0.45 * along[:, ::-1] * [1, -1]
    heads = np.stack([end, base + across, base - across], axis=1)
    s.painter.setPen(Qt.PenStyle.NoPen)
    for head, colour in zip(heads[length > 2], colours[length > 2].tolist(), strict=True):
        s.painter.setBrush(s.style.colour(colour))
        s.painter.drawPolygon(polygon_of(head))
    return base


def _stroke(painter: QPainter, pixels: Floats, dashed: bool) -> None:
    if dashed or len(pixels) < 30:
        painter.drawPolyline(polygon_of(pixels))
    else:  # Qt strokes a long wide polyline far more slowly than its pieces
        draw_lines(painter, pixels[:-1], pixels[1:])


def _regions(s: Surface, mark: m.Regions) -> None:
    # Without antialiasing, neighbours meet with no seam, and large areas fill much faster.
    s.painter.setRenderHint(QPainter.RenderHint.Antialiasing, mark.outline > 0)
    colours = each(mark.colour, len(mark.polygons)).tolist()
    for pixels, colour in zip(s.each_in_pixels(mark.polygons), colours, strict=True):
        s.painter.setPen(s.pen(colour, mark.outline) if mark.outline else Qt.PenStyle.NoPen)
        s.painter.setBrush(s.style.colour(colour, mark.fill * s.style.theme.tint))
        s.painter.drawPolygon(polygon_of(pixels))


def _cells(s: Surface, mark: m.Cells) -> None:
    cells = list(map(polygon_of, s.each_in_pixels(voronoi(mark.sites, s.lens.bounds.scaled(1.02, 1.02)))))
    s.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    s.painter.setPen(Qt.PenStyle.NoPen)
    for cell, colour in zip(cells, each(mark.colour, len(cells)).tolist(), strict=True):
        s.painter.setBrush(s.style.tinted_paper(colour))  # cells are the ground, and opaque paint is twice as fast
        s.painter.drawConvexPolygon(cell)
    s.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    s.painter.setPen(s.pen(Role.NONE, 0))
    s.painter.setBrush(Qt.BrushStyle.NoBrush)
    for cell in cells:
        s.painter.drawConvexPolygon(cell)


def _ellipses(s: Surface, mark: m.Ellipses) -> None:
    for centre, axes, colour in zip(mark.centres, mark.axes, each(mark.colour, len(mark.axes)).tolist(), strict=True):
        pixels = s.lens.to_pixels(centre + CIRCLE @ axes.T)
        if mark.fill:  # the outline covers its rough edge
            s.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            s.painter.setPen(Qt.PenStyle.NoPen)
            s.painter.setBrush(s.style.colour(colour, mark.fill * s.style.theme.tint))
            s.painter.drawConvexPolygon(polygon_of(pixels))
            s.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        pen = QPen(s.pen(colour, mark.width, mark.dashed))
        if mark.dashed and (dashes := _dashes(pixels, pen)):
            pen.setStyle(Qt.PenStyle.SolidLine)
            s.painter.setPen(pen)
            draw_lines(s.painter, *dashes)
        else:
            s.painter.setPen(pen)
            _stroke(s.painter, pixels, mark.dashed)


def _dashes(pixels: Floats, pen: QPen) -> tuple[Floats, Floats] | None:
    """The ends of the dashes along a smooth curve, unless they are very many. Qt is slow to cut them."""
    along = np.append(0, np.hypot(*np.diff(pixels, axis=0).T).cumsum())
    dash, gap = np.multiply(pen.dashPattern(), max(pen.widthF(), 1))
    if not along[-1] < MANY_LINES * (dash + gap):
        return None
    starts = np.arange(0, along[-1], dash + gap)
    a, b = (np.column_stack([np.interp(at, along, axis) for axis in pixels.T]) for at in (starts, starts + dash))
    return a, b


RENDERERS: dict[type[m.Mark], Callable[[Surface, Any], None]] = {
    m.Cloud: paint_cloud,
    m.Points: _points,
    m.Segments: _segments,
    m.Regions: _regions,
    m.Cells: _cells,
    m.Ellipses: _ellipses,
    m.Labels: paint_labels,
    m.Matrix: paint_matrix,
    Snapshot: paint_snapshot,
}
