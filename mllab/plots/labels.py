"""Text at points, each on a plate of its own."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mllab.plots.cache import PictureCache
from mllab.plots.surface import Surface
from mllab.plots.text import Align, laid, write
from mllab.scene.marks import Labels, Role, each

MOST = 150
ANCHORS = {"centre": (0, 0), "above": (0, -1), "below": (0, 1), "left": (-1, 0), "right": (1, 0)}
_plates = PictureCache(screens=0.5)


def paint_labels(s: Surface, mark: Labels) -> None:
    lens, style, unit = s.lens, s.style, s.style.px(1)
    pixels, (dx, dy) = lens.to_pixels(mark.xy), ANCHORS[mark.anchor]
    seen = np.flatnonzero(lens.sees(pixels, 2))[:MOST]
    height, padding = unit * (mark.size + (10 if mark.boxed else 3)), unit * (12 if mark.boxed else 5)
    rim = int(2 * unit + 1)  # room for half the outline
    colours = each(mark.colour, len(pixels))[seen].tolist()
    for i, (x, y), colour in zip(seen.tolist(), pixels[seen].tolist(), colours, strict=True):
        if not (text := style.say(mark.text[i])[:200]):
            continue
        width = min(laid(style, text, mark.size, mark.bold).width, 260 * unit) + padding
        x, y = x + dx * (width / 2 + 7 * unit) - width / 2, y + dy * (height / 2 + 6 * unit) - height / 2
        # A label near the edge slides in.
        x = min(max(x, lens.left + 1), lens.left + lens.width - width - 1)
        y = min(max(y, lens.top + 1), lens.top + lens.height - height - 1)
        box = QRectF(x, y, width, height)
        if not any(map(box.intersects, s.taken)):
            s.taken.append(box)
            box = QRectF(round(x), round(y), width, height)
            key = (style, text, mark.size, mark.bold, mark.boxed, colour)
            _plates.paint(
                s.painter,
                box.adjusted(-rim, -rim, rim, rim),
                key,
                partial(_plate, s, mark, box, text, colour),
                at_once=not mark.boxed,
            )


def _plate(s: Surface, mark: Labels, box: QRectF, text: str, colour: int, painter: QPainter) -> None:
    painter.setPen(s.pen(colour, 2.2 if mark.bold else 1.4) if mark.boxed else Qt.PenStyle.NoPen)
    painter.setBrush(s.style.colour(Role.PAPER, 1.0 if mark.boxed else 0.75))
    painter.drawRoundedRect(box, s.style.px(5), s.style.px(5))
    write(painter, s.style, box, text, mark.size, Role.INK if mark.boxed else colour, mark.bold, Align.AlignHCenter)
