"""Typeset formulas, in the theme's ink and scaled to fit."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter, qGray
from PySide6.QtSvg import QSvgRenderer

from mllab.plots.style import Style
from mllab.plots.surface import is_vector
from mllab.scene.frame import tie_colour
from mllab.scene.marks import Role

SCALE = 1.0  # of the typesetter's 20-unit font, at 16-pixel text


@lru_cache(maxsize=64)
def tinted(svg: str, colours: tuple[int, ...], style: Style) -> str:
    """Gives each tied term the colour of its mark, dark enough on paper to be read as text."""
    for number, colour in enumerate(colours):
        shade = style.colour(colour)
        light = style.colour(Role.PAPER).lightness() > 128
        shade = shade.darker(135) if light and qGray(shade.rgb()) > 135 else shade
        svg = svg.replace(tie_colour(number), shade.name())
    return svg


def inked(svg: str, style: Style) -> str:
    return svg.replace('"black"', f'"{style.theme.ink}"')


def _fitted(svg: str, style: Style, room: int) -> tuple[QSvgRenderer, QSizeF]:
    renderer = QSvgRenderer(QByteArray(inked(svg, style).encode()))
    natural = renderer.viewBoxF().size()
    return renderer, natural * min(style.px(SCALE), room / natural.width())


@lru_cache(maxsize=64)
def formula_image(svg: str, style: Style, room: int, ratio: float) -> QImage:
    renderer, size = _fitted(svg, style, room)
    image = QImage((size * ratio + QSizeF(1, 1)).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(QPointF(), size))
    return image


def paint_formula(painter: QPainter, at: QPointF, svg: str, style: Style, room: int, ratio: float) -> None:
    if is_vector(painter) or painter.worldTransform().isScaling():
        # With no stroke named, Qt's PDF and SVG writers outline each letter in black.
        renderer, size = _fitted(svg.replace("<svg ", '<svg stroke="transparent" ', 1), style, room)
        renderer.render(painter, QRectF(at, size))
    else:
        painter.drawImage(at, formula_image(svg, style, room, ratio))
