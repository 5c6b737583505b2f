"""Typeset formulas, in the theme's ink and scaled to fit."""

import re
from functools import lru_cache, reduce
from itertools import count, groupby

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter, QTransform, qGray
from PySide6.QtSvg import QSvgRenderer

from mllab.plots.style import Style
from mllab.plots.surface import is_vector
from mllab.scene.frame import tie_colour, tie_number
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


def unstroked(svg: str) -> str:
    """With no stroke named, Qt's PDF and SVG writers outline each letter in black."""
    return svg.replace("<svg ", '<svg stroke="transparent" ', 1)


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


@lru_cache(maxsize=64)
def term_boxes(svg: str, style: Style, room: int) -> list[tuple[int, QRectF]]:
    """Each tied term's tie, and its place in the line as painted."""
    fills = re.findall(r'<(?:path|rect) [^>]*?fill="([^"]*)"', svg)
    names = count()
    renderer, size = _fitted(re.sub(r"<(path|rect) ", lambda m: f'<{m[1]} id="g{next(names)}" ', svg), style, room)
    frame, boxes = renderer.viewBoxF(), []
    to_line = QTransform.fromTranslate(-frame.left(), -frame.top()) * QTransform.fromScale(
        *[size.width() / frame.width()] * 2
    )
    for fill, glyphs in groupby(range(len(fills)), key=fills.__getitem__):
        if (number := tie_number(fill)) is not None:
            box = reduce(QRectF.united, (renderer.boundsOnElement(f"g{i}") for i in glyphs))
            boxes.append((number, to_line.mapRect(box)))
    return boxes


def paint_formula(painter: QPainter, at: QPointF, svg: str, style: Style, room: int, ratio: float) -> None:
    if is_vector(painter) or painter.worldTransform().isScaling():
        renderer, size = _fitted(unstroked(svg), style, room)
        renderer.render(painter, QRectF(at, size))
    else:
        painter.drawImage(at, formula_image(svg, style, room, ratio))
