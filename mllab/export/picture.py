"""A step as a picture: its panels beside its explanation."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mllab.documents.saved import Saved
from mllab.export.blocks import formula_lines, paint_within, space, stacked
from mllab.export.media import Size, encoded, image_of, pdf_of, start_qt, svg_of
from mllab.export.stills import Pane, Replay, Still
from mllab.plots.layout import GAP, RADIUS
from mllab.plots.sheet import Block, Sheet
from mllab.plots.style import Style
from mllab.runs.recorder import Recording
from mllab.scene.marks import Role

SHEET, MARGIN = 372, 12  # the explanation's width and its margin, at 16-pixel text


@dataclass(frozen=True)
class Picture:
    size: Size
    still: Still
    card: QRectF
    words: Block | None

    def paint(self, painter: QPainter) -> None:
        style = self.still.style
        painter.fillRect(QRectF(0, 0, *self.size), QColor(style.theme.desk))
        self.still.paint(painter)
        if self.words:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(style.theme.line))
            painter.setBrush(QColor(style.theme.paper))
            painter.drawRoundedRect(self.card.adjusted(0.5, 0.5, -0.5, -0.5), style.px(RADIUS), style.px(RADIUS))
            margin = style.px(MARGIN)
            paint_within(painter, self.words, self.card.adjusted(margin, margin, -margin, -margin))

    def as_file(self, suffix: str, title: str) -> bytes:
        if suffix == ".png":
            return encoded(image_of(self.paint, self.size))
        return (svg_of if suffix == ".svg" else pdf_of)(self.paint, self.size, title)


def page(size: Size, style: Style) -> QRectF:
    gap = round(style.px(GAP))
    return QRectF(0, 0, *size).adjusted(gap, gap, -gap, -gap)


def compose(show: Replay, step: int, size: Size, style: Style, bare: bool = False, formulas: bool = True) -> Picture:
    whole = page(size, style)
    if bare:
        return Picture(size, show.still(step, whole, style), QRectF(), None)
    width = min(round(style.px(SHEET)), whole.width() // 2)
    still = show.still(step, whole.adjusted(0, 0, -width - round(style.px(GAP)), 0), style)
    sheet = Sheet(style, width - 2 * style.px(MARGIN))
    if len(still.panes) > 1:
        blocks = [sheet.words("place", show.place(step), 14.5, Role.MUTED)]
        blocks += [_in_brief(sheet, pane, formulas and len(still.panes) == 2) for pane in still.panes]
    else:
        frame, pseudocode = still.panes[0].frame, show.experiment.about.pseudocode
        blocks = [sheet.words("title", show.title, 24, bold=True, gap=4)]
        blocks += sheet.blocks(frame, pseudocode, formula_lines(frame.explanation) if frame else ())
    return Picture(size, still, whole.adjusted(whole.width() - width, 0, 0, 0), stacked(blocks))


def step_picture(recording: Recording, saved: Saved, size: Size, style: Style) -> QImage:
    start_qt()
    show = Replay(recording.experiment, saved.viewpoint, recording).record(saved.step)
    return image_of(compose(show, saved.step, size, style).paint, size)


def _in_brief(sheet: Sheet, pane: Pane, formula: bool) -> Block:
    blocks = [sheet.words("title", pane.title, 17, Role.ACCENT, True, 2), sheet.words("caption", pane.caption)]
    if formula and pane.frame:
        blocks.append(sheet.formula(formula_lines(pane.frame.explanation)))
    return stacked([*blocks, space(sheet.style.px(8))])
