"""Typeset formulas, in the theme's ink and scaled to fit."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from mllab.ui.paint.style import Style

SCALE = 1.0  # of the typesetter's 20-unit font, at 16-pixel text


@lru_cache(maxsize=64)
def formula_image(svg: str, style: Style, room: int, ratio: float) -> QImage:
    renderer = QSvgRenderer(QByteArray(svg.replace('"black"', f'"{style.theme.ink}"').encode()))
    natural = renderer.viewBoxF().size()
    size = natural * min(style.px(SCALE), room / natural.width())
    image = QImage((size * ratio + QSizeF(1, 1)).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(QPointF(), size))
    return image
