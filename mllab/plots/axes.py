"""Tick labels and axis names."""

import math
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from mllab.plots.surface import Surface, hairline
from mllab.plots.text import Align, laid, write
from mllab.scene.frame import Axis
from mllab.scene.marks import Role
from mllab.text import number, percent

SIZE = 13.5
LEFT_GUTTER, BOTTOM_GUTTER = 52, 24


@lru_cache(maxsize=64)
def ticks(low: float, high: float, most: float, axis: Axis) -> list[tuple[float, str]]:
    """Round values between the two ends, with just enough digits to differ."""
    rough = (high - low) / max(most, 1.5)
    if not 0 < rough < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= rough)
    step = max(step, 1.0) if axis.whole or axis.log else step
    values = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if axis.log:
        return [(v, number(10.0**v)) for v in values if abs(v) < 300]
    if axis.percent:
        return [(v, percent(min(v, 1))) for v in values if 0 <= v <= 1 + 1e-9]
    digits = min(16, 2 + int(math.log10(max(abs(low), abs(high), step) / step)))
    return [(v, number(v, digits)) for v in values if v >= 0 or not (axis.whole or axis.positive)]


def _y_ticks(s: Surface, axis: Axis, outside: bool) -> list[tuple[float, str]]:
    """The height and text of those that have room."""
    lens, b, px = s.lens, s.lens.bounds, s.style.px
    inset = (-1, -1) if outside else (px(38), px(BOTTOM_GUTTER + 6))
    top, bottom = lens.top + inset[0], lens.top + lens.height - inset[1]

    def fitting(apart: float) -> list[tuple[float, str]]:
        found = ticks(b.y0, b.y1, lens.height / px(apart), axis)
        return [(y, text) for value, text in found if top < (y := lens.top + (b.y1 - value) / lens.pixel[1]) < bottom]

    roomy = fitting(28 if outside else 75)
    return roomy if len(roomy) > 1 else max(roomy, fitting(16 if outside else 36), key=len)  # one tick gives no scale


def paint_grid(s: Surface, axis: Axis) -> None:
    s.painter.setPen(QPen(QColor(s.style.theme.line), hairline(s.painter)))
    for y, _ in _y_ticks(s, axis, outside=True):
        s.painter.drawLine(QLineF(s.lens.left, round(y) + 0.5, s.lens.left + s.lens.width, round(y) + 0.5))


def paint_x_axis(s: Surface, axis: Axis, outside: bool) -> None:
    lens, px = s.lens, s.style.px
    top = lens.top + lens.height - (0 if outside else px(BOTTOM_GUTTER))
    right, name = lens.left + lens.width - px(10), s.style.say(axis.name)
    name_width = min(laid(s.style, name, SIZE, True).width, lens.width / 2.5)
    name_box = QRectF(right - name_width, top, name_width, px(BOTTOM_GUTTER))
    write(s.painter, s.style, name_box, name, SIZE, Role.MUTED, True, Align.AlignRight)
    left, right = lens.left + (-px(20) if outside else px(26)), name_box.left() - px(8)
    fitting = _x_ticks(s, axis, left, right, 75)
    if len(fitting) < 2:  # one tick gives no scale
        fitting = max(fitting, _x_ticks(s, axis, left, right, 36), key=len)
    for x, width, text in fitting:
        write(s.painter, s.style, QRectF(x - width / 2, top, width, px(BOTTOM_GUTTER)), text, SIZE, Role.MUTED)
        foot = top if outside else lens.top + lens.height - px(4)
        s.painter.drawLine(QLineF(x, foot, x, foot + px(4)))


def _x_ticks(s: Surface, axis: Axis, left: float, right: float, apart: float) -> list[tuple[float, float, str]]:
    """The place, width and text of those that have room."""
    lens, b, fitting = s.lens, s.lens.bounds, []
    for value, text in ticks(b.x0, b.x1, lens.width / s.style.px(apart), axis):
        x, width = lens.left + (value - b.x0) / lens.pixel[0], laid(s.style, text, SIZE).width
        if left < x - width / 2 and x + width / 2 < right:
            fitting.append((x, width, text))
            left = x + width / 2 + s.style.px(10)
    return fitting


def paint_y_axis(s: Surface, axis: Axis, outside: bool) -> None:
    lens, px = s.lens, s.style.px
    if not outside:
        box = QRectF(lens.left + px(10), lens.top + px(6), lens.width / 3.2, px(22))
        write(s.painter, s.style, box, s.style.say(axis.name), SIZE, Role.MUTED, True)
    for y, text in _y_ticks(s, axis, outside):
        if outside:
            box = QRectF(lens.left - px(LEFT_GUTTER - 3), y - px(10), px(LEFT_GUTTER - 9), px(20))
            write(s.painter, s.style, box, text, SIZE, Role.MUTED, align=Align.AlignRight)
        else:
            write(s.painter, s.style, QRectF(lens.left + px(9), y - px(10), px(200), px(20)), text, SIZE, Role.MUTED)
            _paint_notch(s, y)


def _paint_notch(s: Surface, y: float) -> None:
    """A plain tick before a number would read as its minus sign."""
    x, size = s.lens.left, s.style.px(5)
    s.painter.setPen(Qt.PenStyle.NoPen)
    s.painter.setBrush(s.style.colour(Role.MUTED))
    s.painter.drawPolygon([QPointF(x, y - size), QPointF(x + size, y), QPointF(x, y + size)])
    s.painter.setBrush(Qt.BrushStyle.NoBrush)
