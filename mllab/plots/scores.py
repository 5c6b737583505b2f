"""The scores of a comparison, beside the chart that its searches share."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from mllab.data.dataset import no_points
from mllab.plots.glyphs import put_glyph
from mllab.plots.layout import RADIUS, Content, Slot, lay_out
from mllab.plots.panel import Showing
from mllab.plots.sheet import ROW, Sheet
from mllab.plots.style import Style
from mllab.plots.text import laid, write
from mllab.scene.frame import Panel, Plot, Row, Table
from mllab.scene.marks import Role
from mllab.text import Words, tr

PANELS = (Panel("scores", width=1.25), Panel("race", tr("Best value so far")))


def scoreboard_height(style: Style, panes: int, racing: bool) -> int:
    return round(style.px(max(ROW * (panes + 1) + 12, 190 * racing)))


def scoreboard_panels(
    style: Style, area: QRectF, race: Plot | None, racing: bool
) -> tuple[dict[str, Slot], dict[str, Showing]]:
    slots = lay_out(PANELS[: 1 + racing], area, style, Content({"race": race} if race else {}))
    return slots, {key: Showing(race if key == "race" else None, no_points()) for key in slots}


def paint_scores(painter: QPainter, style: Style, slot: Slot, cells: Sequence[Sequence[Words]]) -> None:
    if cells:
        card = slot.card.adjusted(style.px(RADIUS), -style.px(ROW - 2), -style.px(RADIUS), 0)
        table = Table("", cells[0], [Row(row, i) for i, row in enumerate(cells[1:])])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        Sheet(style, card.width()).table(table).paint(painter, card)


def paint_pane_header(painter: QPainter, style: Style, box: QRectF, colour: int, title: Words, status: Words) -> None:
    said, room = style.say(status), box.adjusted(style.px(30), 0, -style.px(10), 0)
    share = min(laid(style, said, 14).width, 0.4 * room.width())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(style.theme.line))
    painter.setBrush(QColor(style.theme.paper))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), style.px(6), style.px(6))
    at = QPointF(box.left() + style.px(16), box.center().y())
    put_glyph(painter, style.theme, at, style.px(14), colour)
    write(painter, style, room.adjusted(0, 0, -share - 6, 0), style.say(title), 15, bold=True)
    write(painter, style, room.adjusted(room.width() - share, 0, 0, 0), said, 14, Role.MUTED)
