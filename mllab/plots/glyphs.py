"""The shapes of points, drawn one by one or stamped by the thousand."""

from functools import cache, lru_cache
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QTransform

from mllab.arrays import Bools, Floats, Ints
from mllab.plots.style import LIGHT, Theme
from mllab.plots.surface import Surface, is_vector, polygon_of, seen_as, set_opacity
from mllab.scene.marks import SHADES, Role

# Seven shapes and ten colours share no factor, so seventy classes all look different.
CLASS_SHAPES = ("circle", "square", "triangle", "diamond", "nabla", "plus", "pentagon")
LOOKS = len(CLASS_SHAPES) * len(LIGHT.classes)
ROLES = len(Role) + SHADES


def _star(radii: list[float], turn: float) -> Floats:
    angles = np.radians(turn) + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([np.sin(angles), -np.cos(angles)]) * np.array(radii)[:, None]


_ARM = np.array([[-0.21, -0.58], [0.21, -0.58], [0.21, -0.21]])
_PLUS = np.vstack([_ARM, _ARM[:, ::-1] * [-1, 1], -_ARM, _ARM[:, ::-1] * [1, -1]])
_OUTLINES = {  # sized to look as heavy as a circle of diameter 1
    "square": _star([0.63] * 4, 45),
    "triangle": _star([0.7] * 3, 0),
    "diamond": _star([0.66] * 4, 0),
    "nabla": _star([0.7] * 3, 180),
    "pentagon": _star([0.58] * 5, 0),
    "star": _star([0.68, 0.3] * 5, 0),
    "plus": _PLUS,
    "cross": _PLUS @ np.array([[1, 1], [-1, 1]]) / np.sqrt(2),
}


@lru_cache(maxsize=256)
def outline(shape: str, size: float) -> QPainterPath:
    path = QPainterPath()
    if shape in _OUTLINES:
        path.addPolygon(polygon_of(_OUTLINES[shape] * size))
        path.closeSubpath()
    else:
        path.addEllipse(QPointF(0, 0), size / 2, size / 2)
    return path


def draw_glyph(
    painter: QPainter,
    theme: Theme,
    at: QPointF,
    size: float,
    colour: int,
    shape: str = "class",
    hollow: bool = False,
    outlined: bool = False,
) -> None:
    if shape == "class" and colour == Role.NOISE:
        shape, size = "cross", 0.85 * size
    elif shape == "class":
        shape = CLASS_SHAPES[max(colour, 0) % len(CLASS_SHAPES)]
    own, paper = QColor(theme.hex(colour)), QColor(theme.paper)
    if shape == "ring" or hollow:
        pen = QPen(own, max(1.2, min(size / 6.5, size**0.5 / 2.1)))
        size -= pen.widthF()
        painter.setBrush(Qt.BrushStyle.NoBrush if shape == "ring" else paper)
    else:
        pen = QPen(QColor(theme.ink), max(1.2, size / 13)) if outlined else QPen(paper, size / 13)
        painter.setBrush(own)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.setPen(pen)
    painter.drawPath(outline(shape, size).translated(at))


@lru_cache(maxsize=1024)
def _sprite(theme: Theme, size: float, colour: int, shape: str, hollow: bool, outlined: bool, ratio: float) -> QPixmap:
    half = int(np.ceil(0.8 * size * ratio + 1))
    sprite = QPixmap(2 * half, 2 * half)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_glyph(painter, theme, QPointF(half, half), size * ratio, colour, shape, hollow, outlined)
    sprite.setDevicePixelRatio(ratio)
    return sprite


def put_glyph(
    painter: QPainter,
    theme: Theme,
    at: QPointF,
    size: float,
    colour: int,
    shape: str = "class",
    hollow: bool = False,
    outlined: bool = False,
) -> None:
    """Like draw_glyph, from a kept picture: ten times as fast."""
    if is_vector(painter):
        draw_glyph(painter, theme, at, size, colour, shape, hollow, outlined)
        return
    ratio = painter.device().devicePixelRatioF()
    sprite = _sprite(theme, round(2 * size) / 2, colour, shape, hollow, outlined, ratio)
    half = sprite.width() // 2
    painter.drawPixmap(QPointF((round(at.x() * ratio) - half) / ratio, (round(at.y() * ratio) - half) / ratio), sprite)


def look_of(colours: Ints) -> Ints:
    """An index from 0 for each distinct way that a role or class can look."""
    if colours.max(initial=0) >= LOOKS:
        colours = np.where(colours < 0, colours, colours % LOOKS)
    return colours + ROLES


class Atlas:
    """Every look in a row, filled above and hollow below. Each is drawn when it is first needed."""

    def __init__(self, theme: Theme, size: float, shape: str, outlined: bool) -> None:
        self._theme, self._size, self._shape, self._outlined = theme, size, shape, outlined
        self.cell = 2 * int(np.ceil(0.8 * size + 1))
        self.pixmap = QPixmap(self.cell * (LOOKS + ROLES), 2 * self.cell)
        self.pixmap.fill(Qt.GlobalColor.transparent)
        self._drawn = np.zeros(LOOKS + ROLES, bool)

    def provide(self, looks: Ints) -> None:
        if self._drawn[looks].all():
            return
        with QPainter(self.pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for look, row in product(set(looks[~self._drawn[looks]].tolist()), (0, 1)):
                painter.setTransform(QTransform.fromTranslate((look + 0.5) * self.cell, (row + 0.5) * self.cell))
                draw_glyph(
                    painter, self._theme, QPointF(), self._size, look - ROLES, self._shape, row == 1, self._outlined
                )
        self._drawn[looks] = True


_atlas = lru_cache(maxsize=32)(Atlas)


def stamp(
    surface: Surface,
    pixels: Floats,
    colours: Ints,
    size: float,
    shape: str = "class",
    hollow: Bools | bool = False,
    opacity: Floats | float = 1.0,
    outlined: bool = False,
) -> None:
    """All the points in one call, as copies of ready-made pictures."""
    if not len(pixels):
        return
    if is_vector(surface.painter):
        painter, whole = surface.painter, surface.painter.opacity()
        ways = (np.broadcast_to(each, len(pixels)).tolist() for each in (colours, hollow, opacity))
        for (x, y), colour, empty, share in zip(pixels.tolist(), *ways, strict=True):
            set_opacity(painter, whole * share)
            draw_glyph(painter, surface.style.theme, QPointF(x, y), size, colour, shape, empty, outlined)
        set_opacity(painter, whole)
        return
    ratio = surface.ratio
    atlas = _atlas(surface.style.theme, round(size * ratio, 1), shape, outlined)
    cell, looks = atlas.cell, look_of(colours)
    atlas.provide(looks)
    fields = np.empty((len(pixels), 10))  # those of a PixmapFragment
    fields[:, 0:2] = np.round(pixels * ratio) / ratio  # whole device pixels keep the copies sharp
    fields[:, 2] = looks * cell
    fields[:, 3] = np.multiply(hollow, cell)
    fields[:, 4:9] = cell, cell, 1 / ratio, 1 / ratio, 0
    fields[:, 9] = opacity
    surface.painter.save()
    surface.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    surface.painter.drawPixmapFragments(*seen_as(QPainter.PixmapFragment, fields), atlas.pixmap)
    surface.painter.restore()


@cache
def rgb_table(theme: Theme) -> Ints:
    """The ARGB value of each look."""
    return np.array([QColor(theme.hex(look - ROLES)).rgba() for look in range(LOOKS + ROLES)], np.uint32)
