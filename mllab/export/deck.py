"""A lecture's pages laid out as wide slides, and those as a PDF. Text is kept apart from figures, for PowerPoint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import BinaryIO, NamedTuple

from PySide6.QtCore import QBuffer, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from mllab.documents.lecture import Slide
from mllab.export.blocks import formula_lines, paint_within, space, stacked, typeset_typed
from mllab.export.lecture import Page, Walk
from mllab.export.media import Painting, Size, page_size, pdf_painter
from mllab.export.pages import still_block
from mllab.export.stills import Pane, Replay
from mllab.plots.sheet import Block, Sheet
from mllab.plots.slide import FORMULA, HEIGHT, WIDTH, Passage, Setter, arranged, paragraphs, picture_in, picture_kind
from mllab.plots.style import Style
from mllab.plots.text import paragraph, paragraph_height
from mllab.scene.marks import Role
from mllab.text import dotted, tr

DPI = 120  # which makes a slide 13⅓ by 7½ inches
MARGIN, TOP, ASIDE = 30, 96, 430
TITLE, CAPTION, SMALLEST, PANEL_EM, WORKING_EM = 40, 25, 12, 19, 20  # text sizes
SLACK = 1.1  # for a slide program's font, which may need more room
PANELS = QRectF(MARGIN, TOP, WIDTH - 3 * MARGIN - ASIDE, HEIGHT - TOP - MARGIN)
COLUMN = QRectF(WIDTH - MARGIN - ASIDE, TOP, ASIDE, PANELS.height())


class Label(NamedTuple):
    """Words that are never typeset, since they may quote the data."""

    text: str
    box: QRectF
    size: float
    colour: int = Role.INK
    bold: bool = False


class Figure(NamedTuple):
    box: QRectF
    paint: Painting  # in the slide's coordinates
    description: str
    kind: str = "png"  # what suits it as pixels


@dataclass(frozen=True)
class Layout:
    title: Passage | None
    passages: Sequence[Passage]
    labels: Sequence[Label]
    figures: Sequence[Figure]

    def paint(self, painter: QPainter, style: Style) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        for part in filter(None, (self.title, *self.passages, *self.figures)):
            part.paint(painter)
        for label in self.labels:
            paragraph(painter, style, label.box, label.text, label.size, label.colour, label.bold)


def has_formula(text: str) -> bool:
    return any(typeset_typed(found[1] or found[2]) for found in FORMULA.finditer(text))


def laid_out(style: Style, page: Page) -> Layout:
    setter, title = Setter(style, typeset_typed), style.say(page.item.title)
    if page.show:
        return _step(setter, title or style.say(page.show.title), page.show, page.step)
    return _slide(setter, title, page.item.slide or Slide())


def _slide(setter: Setter, name: str, slide: Slide) -> Layout:
    """As the window arranges it, with its text cut where formulas begin and end."""
    title, texts, box = arranged(setter, QSizeF(WIDTH, HEIGHT), name, slide)
    passages = []
    for text in texts:
        room = text.box.adjusted(0, 0, 0, 1)
        for _, lines in groupby(paragraphs(text.text), has_formula):
            passages.append(setter.fit("\n".join(lines) + "\n", room, text.size))
            room.setTop(passages[-1].box.bottom())
    if box is None:
        return Layout(title, passages, [], [])
    picture, kind = picture_in(slide.picture), picture_kind(slide.picture)
    return Layout(title, passages, [], [Figure(box, lambda painter: painter.drawImage(box, picture), name, kind)])


def _step(setter: Setter, name: str, show: Replay, step: int) -> Layout:
    style = setter.style
    title = setter.fit(name, QRectF(MARGIN, 22, PANELS.width(), TOP - 24), TITLE, heading=True)
    place = Label(style.say(show.place(step)), QRectF(COLUMN.left(), 42, ASIDE, 32), 20, Role.MUTED)
    area = QRectF(0, 0, PANELS.width(), PANELS.height())
    still = show.still(step, area, replace(style, em=PANEL_EM - 2 * (len(show.recordings) > 2)))
    figures = [_figure(still_block(still), PANELS, style.say(dotted(show.title, place.text)))]
    alone = len(still.panes) == 1
    labels = _captions(style, still.panes, COLUMN.height() * (0.45 if alone else 1))
    if alone and (frame := still.panes[0].frame):
        told, sheet = frame.explanation, Sheet(replace(style, em=WORKING_EM), ASIDE)
        blocks = [sheet.scores(frame.scores), *([sheet.formula(lines)] if (lines := formula_lines(told)) else [])]
        blocks += [sheet.table(told.table, wrap=True)] if told.table else []
        working, top = stacked([*blocks, space(2)]), round(labels[-1].box.bottom())
        box = QRectF(COLUMN.left(), top, ASIDE, min(working.height, COLUMN.bottom() - top))
        figures.append(_figure(working, box, "\n".join((*told.symbols, *told.filled))))
    return Layout(title, [], [place, *labels], figures)


def _figure(block: Block, box: QRectF, description: str) -> Figure:
    return Figure(box, lambda painter: paint_within(painter, block, box), description)


def _captions(style: Style, panes: Sequence[Pane], room: float) -> list[Label]:
    """Each pane's heading and caption, as large as they fit."""
    for size in range(CAPTION, SMALLEST - 1, -1):
        labels, top = [], COLUMN.top()
        for pane in panes:
            for words, colour, bold in ((pane.full_heading, Role.ACCENT, True), (pane.caption, Role.INK, False)):
                text = style.say(words)
                height = paragraph_height(style, ASIDE / SLACK, text, size, bold) + (4 if bold else size / 2)
                labels.append(Label(text, QRectF(COLUMN.left(), top, ASIDE, height), size, colour, bold))
                top += height
        if top - COLUMN.top() <= room:
            break
    return labels


def write_lecture(file: BinaryIO, walk: Walk) -> None:
    """Notes that are asked for lengthen their item's first page."""
    style = replace(walk.style, em=16)
    pages = (
        (layout, _notes(style, walk.notes_for_class(page))) for page, layout in walk.pages(partial(laid_out, style))
    )

    def size(notes: Block) -> Size:
        return WIDTH, HEIGHT + min(round(notes.height), 20 * HEIGHT)  # a PDF's page ends at 200 inches

    first = next(pages)
    with pdf_painter(buffer := QBuffer(), size(first[1]), DPI, walk.title) as (painter, pdf):
        for i, (layout, notes) in enumerate(chain([first], pages)):
            if i:
                pdf.setPageSize(page_size(size(notes), DPI))
                pdf.newPage()
            painter.fillRect(QRectF(0, 0, *size(notes)), QColor(style.theme.paper))
            layout.paint(painter, style)
            paint_within(painter, notes, QRectF(MARGIN, HEIGHT, WIDTH - 2 * MARGIN, size(notes)[1] - HEIGHT or 1))
    file.write(buffer.data().data())


def _notes(style: Style, notes: str) -> Block:
    sheet = Sheet(style, WIDTH - 2 * MARGIN)
    blocks = [sheet.words("heading", tr("Notes"), 20, Role.MUTED, True), sheet.words("notes", notes, 22, gap=MARGIN)]
    return stacked(blocks if notes else [])
