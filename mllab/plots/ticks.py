"""Round numbers for an axis, in the data's own units."""

import math
from functools import lru_cache
from itertools import compress

from mllab.plots.style import Style
from mllab.plots.text import laid
from mllab.scene.frame import Axis
from mllab.text import number, percent

SIZE = 13.5
Tick = tuple[float, str]


@lru_cache(maxsize=64)
def ticks(low: float, high: float, most: float, axis: Axis) -> list[Tick]:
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


def ticks_up(low: float, high: float, length: float, axis: Axis, style: Style) -> list[Tick]:
    """For an upright axis of so many pixels. A short one has them closer, since one tick gives no scale."""
    roomy = ticks(low, high, length / style.px(64 if length > style.px(220) else 28), axis)
    return roomy if len(roomy) > 1 else max(roomy, ticks(low, high, length / style.px(16), axis), key=len)


def ticks_across(low: float, high: float, length: float, room: float, axis: Axis, style: Style) -> list[Tick]:
    """Those whose texts keep apart, and end within `room` pixels of the axis's start."""

    def fitting(apart: float) -> list[Tick]:
        found = ticks(low, high, length / apart, axis)
        halves = [laid(style, text, SIZE).width / 2 for _, text in found]
        places = [(value - low) / (high - low) * length for value, _ in found]
        if len(found) > 1 and places[1] - places[0] < 2 * max(halves) + style.px(10):
            return fitting(1.5 * apart) if apart < length else found[:1]
        inside = (-style.px(20) < x - half and x + half < room for x, half in zip(places, halves, strict=True))
        return list(compress(found, inside))

    roomy = fitting(style.px(64))
    return roomy if len(roomy) > 1 else max(roomy, fitting(style.px(36)), key=len)


def reading(value: float, pixel: float, axis: Axis) -> str:
    """A place on an axis, with as many digits as a pixel can tell apart."""
    if axis.log:
        return number(10.0 ** min(value, 300))
    if axis.percent:
        return percent(value)
    places = -math.floor(math.log10(pixel))
    value = round(value, places)
    return number(value, min(16, max(1, places + 1 + math.floor(math.log10(abs(value) or pixel)))))
