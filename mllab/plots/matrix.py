"""Text in a grid of cells."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mllab.plots.surface import Surface, hairline, set_opacity
from mllab.plots.text import Align, write
from mllab.scene.marks import Matrix, Role

SMALLEST = 7.5  # text that would be smaller is left out until the user zooms in
DEEPEST = 0.55  # text stays legible on a tint this opaque


def paint_matrix(s: Surface, mark: Matrix) -> None:
    lens, style, rows = s.lens, s.style, len(mark.cells)
    xs = lens.to_pixels(np.column_stack([mark.edges, np.zeros(len(mark.edges))]))[:, 0].round().tolist()
    ys = (
        lens.to_pixels(np.column_stack([np.zeros(rows + 1), mark.top - mark.height * np.arange(rows + 1)]))[:, 1]
        .round()
        .tolist()
    )
    size = min(mark.size, mark.text_share * mark.height / lens.pixel[1] / style.px(1))
    colours = np.broadcast_to(mark.colour, (rows, len(xs) - 1))
    strengths = np.broadcast_to(np.round(mark.strength, 1), colours.shape).tolist()
    columns = [c for c in range(len(xs) - 1) if xs[c + 1] > lens.left and xs[c] < lens.left + lens.width]
    rule = QPen(QColor(style.theme.line), hairline(s.painter)) if size >= SMALLEST else QPen(Qt.PenStyle.NoPen)
    s.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for r in range(rows):
        if ys[r + 1] < lens.top or ys[r] > lens.top + lens.height or ys[r] == ys[r + 1]:
            continue
        set_opacity(s.painter, mark.opacity * (0.25 if mark.faint is not None and mark.faint[r] else 1))
        heading = mark.header and r == 0
        boxes = {c: QRectF(xs[c], ys[r], xs[c + 1] - xs[c], ys[r + 1] - ys[r]) for c in columns}
        s.painter.setPen(rule)
        for c, box in boxes.items():
            tint = min(2.2 * style.theme.tint * strengths[r][c], DEEPEST)
            s.painter.setBrush(style.colour(int(colours[r, c]), tint) if tint else Qt.BrushStyle.NoBrush)
            s.painter.drawRect(box)
        for c, box in boxes.items():
            if mark.cells[r][c] != "" and size >= SMALLEST and box.width() > style.px(SMALLEST):
                text, ink = style.say(mark.cells[r][c]), Role.MUTED if heading else Role.INK
                write(s.painter, style, box.adjusted(1, 0, -1, 0), text, size, ink, heading, Align.AlignHCenter)
