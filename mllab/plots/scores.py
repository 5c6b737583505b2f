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
from mllab.plots.text import Align, laid, paragraph, paragraph_height, write
from mllab.scene.frame import Panel, Plot, Row, Table
from mllab.scene.marks import Role
from mllab.text import Words, tr

TITLE = 15  # the size of a pane's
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


def _title_room(style: Style, box: QRectF, kept: float) -> QRectF:
    return box.adjusted(style.px(30), 0, -kept - style.px(12), 0)


def pane_header_height(style: Style, width: float, title: Words, kept: float = 0) -> int:
    """A title that names many settings takes more lines. `kept` is the room for a button at the right."""
    room = _title_room(style, QRectF(0, 0, width, 0), kept).width()
    return round(min(paragraph_height(style, room, style.say(title), TITLE, bold=True) + style.px(6), style.px(72)))


def paint_pane_header(
    painter: QPainter,
    style: Style,
    box: QRectF,
    pane: int,
    title: Words,
    status: Words,
    active: bool = False,
    kept: float = 0,
) -> None:
    name, said, room = style.say(title), style.say(status), _title_room(style, box, kept)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(style.theme.accent if active else style.theme.line))
    painter.setBrush(QColor(style.theme.accent_wash if active else style.theme.paper))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), style.px(6), style.px(6))
    put_glyph(painter, style.theme, QPointF(box.left() + style.px(16), box.center().y()), style.px(14), pane)
    top = (room.height() - paragraph_height(style, room.width(), name, TITLE, bold=True)) / 2
    paragraph(painter, style, room.translated(0, max(0, round(top))), name, TITLE, bold=True)
    rest = room.adjusted(laid(style, name, TITLE, True).width + style.px(12), 0, 0, 0)
    if rest.width() > 0.85 * laid(style, said, 14).width:  # the explanation has it too
        write(painter, style, rest, said, 14, Role.MUTED, align=Align.AlignRight)
