"""Icons in the theme's ink."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from mllab.paths import RESOURCES
from mllab.plots.glyphs import draw_glyph
from mllab.plots.style import Theme


def icon(name: str, theme: Theme) -> QIcon:
    svg = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    made = QIcon()
    for mode, state, colour in (
        (QIcon.Mode.Normal, QIcon.State.Off, theme.ink),
        (QIcon.Mode.Normal, QIcon.State.On, theme.accent),
        (QIcon.Mode.Disabled, QIcon.State.Off, theme.faint),
        (QIcon.Mode.Disabled, QIcon.State.On, theme.faint),
    ):
        pixmap = QPixmap()
        pixmap.loadFromData(svg.replace("black", colour).encode())
        made.addPixmap(pixmap, mode, state)
    return made


def class_icon(label: int, theme: Theme) -> QIcon:
    pixmap = QPixmap(96, 96)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_glyph(painter, theme, QPointF(48, 51), 68, label)
    return QIcon(pixmap)
