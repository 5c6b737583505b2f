"""Lays a lesson's panels out in a rectangle, and paints each."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from mllab.data.dataset import Dataset
from mllab.plots import axes
from mllab.plots.cache import PictureCache
from mllab.plots.layers import Layers
from mllab.plots.legend import note_box, paint_legend, paint_note
from mllab.plots.renderers import paint_marks
from mllab.plots.style import Style
from mllab.plots.surface import Lens, Surface, is_vector
from mllab.plots.text import write
from mllab.scene.frame import Axis, Panel, Plot, Port
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Mark, Role
from mllab.text import Words, join

GAP, RADIUS, HEADER = 10, 8, 30
LEAST_ROOM = 90
_trimmings = PictureCache(screens=2)


@dataclass(frozen=True)
class Slot:
    panel: Panel
    card: QRectF
    picture: QRectF
    scale: float

    def lens(self, bounds: Bounds) -> Lens:
        p = self.picture
        return Lens(self.panel.visible(bounds, p.width(), p.height()), p.left(), p.top(), p.width(), p.height())

    def port(self, bounds: Bounds | None = None) -> Port:
        """A lesson may count on some room for its margins, however far its panel is squeezed."""
        width, height = self.picture.width(), self.picture.height()
        return Port(width, height, bounds, min(self.scale, min(width, height) / LEAST_ROOM))


def lay_out(panels: Sequence[Panel], area: QRectF, style: Style) -> dict[str, Slot]:
    rows = [[p for p in panels if p.row == row] for row in sorted({p.row for p in panels})]
    gap, slots = round(style.px(GAP)), {}
    heights = [max(p.height for p in row) for row in rows]
    for row, (top, height) in zip(rows, _shares(heights, area.top(), area.height(), gap), strict=True):
        for panel, (left, width) in zip(
            row, _shares([p.width for p in row], area.left(), area.width(), gap), strict=True
        ):
            card = QRectF(left, top, width, height)
            slots[panel.key] = Slot(panel, card, _picture(panel, card, style), style.px(1))
    return slots


def _shares(weights: Sequence[float], start: float, length: float, gap: int) -> list[tuple[int, int]]:
    edges = [round(start + (length + gap) * w / sum(weights)) for w in accumulate(weights, initial=0.0)]
    return [(a, b - a - gap) for a, b in pairwise(edges)]


def _picture(panel: Panel, card: QRectF, style: Style) -> QRectF:
    left, right, bottom = (axes.LEFT_GUTTER, 8, axes.BOTTOM_GUTTER) if panel.gutters else (0, 0, 0)
    left, top, right, bottom = (round(style.px(v)) for v in (left, HEADER if panel.title else 0, right, bottom))
    width, height = max(8, card.width() - left - right), max(8, card.height() - top - bottom)
    return QRectF(card.left() + left, card.top() + top, width, height)


def paint_panel(
    painter: QPainter,
    style: Style,
    slot: Slot,
    plot: Plot | None,
    data: Dataset,
    bounds: Bounds | None = None,
    notes: Sequence[Words] = (),
    layers: tuple[Layers, float] | None = None,
) -> None:
    """`layers`, at that share of their way, stand in for the plot's marks."""
    painter.save()
    try:
        painter.setClipRect(slot.card, Qt.ClipOperation.IntersectClip)
        painter.fillRect(slot.card, style.colour(Role.PAPER))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        plot = plot or Plot((), Bounds(0, 1, 0, 1))
        surface = Surface(painter, slot.lens(bounds or plot.bounds), style, data)
        draw = partial(_paint_plot, grid=plot.y if slot.panel.gutters else None)
        if layers:
            layers[0].paint(surface, layers[1], draw, _paint_plot)
        else:
            draw(surface, plot.marks)
        if is_vector(painter):  # Qt's SVG writer keeps an inner clip after it is lifted
            painter.setClipRect(slot.card)
        # These seldom change from one picture to the next, but the axes do when the view moves.
        if plot.x or plot.y:
            key: Hashable = (surface.lens, slot.panel, style, plot.x, plot.y)
            _trimmings.paint(
                painter, slot.card, key, lambda own: _paint_axes(replace(surface, painter=own), slot, plot)
            )
        key = (slot.panel, style, tuple(plot.legend), plot.title, tuple(notes))
        _trimmings.paint(
            painter, slot.card, key, lambda own: _trim(replace(surface, painter=own), slot, plot, notes), at_once=True
        )
    finally:
        painter.restore()


def _paint_plot(surface: Surface, marks: Sequence[Mark], grid: Axis | None = None) -> None:
    if grid:
        axes.paint_grid(surface, grid)
    surface.painter.save()
    surface.painter.setClipRect(surface.lens.rect, Qt.ClipOperation.IntersectClip)
    paint_marks(surface, marks)
    surface.painter.restore()


def _paint_axes(surface: Surface, slot: Slot, plot: Plot) -> None:
    if plot.x:
        axes.paint_x_axis(surface, plot.x, slot.panel.gutters)
    if plot.y:
        axes.paint_y_axis(surface, plot.y, slot.panel.gutters)


def _trim(surface: Surface, slot: Slot, plot: Plot, notes: Sequence[Words]) -> None:
    painter, style, card = surface.painter, surface.style, slot.card
    left, right = card.left() + style.px(12), card.right() - style.px(34)
    if plot.legend:
        room = card.adjusted(card.width() * 0.22, style.px(5), -style.px(30), 0)
        right = paint_legend(surface, plot.legend, room) - style.px(6)
    box = QRectF(left, card.top() + style.px(2), right - left, style.px(HEADER))
    write(painter, style, box, style.say(plot.title or slot.panel.title), 15, Role.MUTED, bold=True)
    if notes:
        _paint_notes(painter, style, slot.picture, style.say(join(*notes)))
    _round_off(painter, style, card)


def _paint_notes(painter: QPainter, style: Style, picture: QRectF, text: str) -> None:
    box = note_box(style, text, picture.width() - style.px(60), 14)
    box.moveBottomRight(picture.bottomRight() - QPointF(style.px(8), style.px(axes.BOTTOM_GUTTER + 2)))
    paint_note(painter, style, box, text, 14)


def _round_off(painter: QPainter, style: Style, card: QRectF) -> None:
    """Paints over the corners, which is much cheaper than clipping to a rounded shape."""
    radius, inner = style.px(RADIUS), card.adjusted(0.5, 0.5, -0.5, -0.5)
    corners = QPainterPath()
    corners.addRect(card)
    corners.addRoundedRect(card, radius, radius)
    painter.fillPath(corners, QColor(style.theme.desk))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(style.theme.line), 1))
    painter.drawRoundedRect(inner, radius, radius)
