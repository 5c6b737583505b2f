"""A worksheet and its answer key, as PDF pages or one HTML file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from mllab import catalogue, progress
from mllab.disk import writing
from mllab.export import pages
from mllab.export.blocks import beside, formula_lines, space, stacked
from mllab.export.pages import WIDTH, tag
from mllab.export.request import misnamed
from mllab.export.stills import Pane, Still, fitted
from mllab.lessonkit.endings import Ending
from mllab.plots.layout import lay_out
from mllab.plots.sheet import Block, Sheet
from mllab.plots.style import Style
from mllab.plots.text import laid, write
from mllab.runs.worksheet import Problem, Worksheet, problems
from mllab.scene.frame import PLANE, Explanation, Facts, Question, View
from mllab.scene.marks import Role
from mllab.scene.question import posed
from mllab.text import Words, dotted, join, say, tr
from mllab.text.messages import Joined

SUFFIXES = (".pdf", ".html")
GUTTER, PICTURE, ROW, TEXT, ROOM = 26, 330, 28, 17, 70  # ROOM is left for working
DIAGRAM_EM = 11  # a diagram is made for a whole screen, so its text shrinks with it
COLUMN = (WIDTH - GUTTER) // 2
KEY = tr("Answer key")
NAME = tr("Name: ______________________________")
GAP = "\u2003\u2003"


def write_worksheet(path: Path, sheet: Worksheet) -> None:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise misnamed(path, SUFFIXES)
    style = pages.page_style("light", sheet.language)
    with writing(path) as file:
        paper = Paper(sheet, style)
        if suffix == ".pdf":
            pages.pdf_into(file, sheet.heading, style, paper.blocks())
        else:
            pages.html_into(file, sheet.heading, style, paper.html(), pages.web_resource("worksheet.css"))


class Paper:
    def __init__(self, sheet: Worksheet, style: Style) -> None:
        self._sheet, self._style, self._problems = sheet, style, problems(sheet)
        self._seed = tr("Seed {seed}", seed=str(sheet.seed))  # only on the key, since it makes the key

    def _numbered(self) -> Iterator[tuple[Words, Problem]]:
        for n, problem in enumerate(self._problems, 1):
            yield join(f"{n}. ", catalogue.entry(problem.experiment.lesson).title), problem
            progress.reached(0.5 + 0.5 * n / len(self._problems))

    def _keyed(self) -> Iterator[tuple[Words, Words]]:
        for n, problem in enumerate(self._problems, 1):
            yield Joined((f"{n}.", problem.question.answer), (GAP[0], GAP[0])), problem.question.working

    def _still(self, problem: Problem) -> Still | None:
        about, area = problem.experiment.about, QRectF(0, 0, COLUMN, PICTURE)
        if problem.question.general or not about.exercise.pictured:
            return None
        style = self._style if about.panels[0].key == PLANE else replace(self._style, em=DIAGRAM_EM)
        slots_for = partial(lay_out, about.panels[:1], area, style)
        slots, frame = fitted(problem.recording, problem.step, View(practice=True), {}, slots_for)
        frame = replace(posed(frame, frame.question or problem.question), notes=())
        pane = Pane(problem.experiment, "", QRectF(), slots, {}, frame, frame.plots, Ending("done"))
        return Still(style, area, [pane], QRectF())

    def blocks(self) -> Iterator[Block | None]:
        wide = Sheet(self._style, WIDTH)
        title = wide.words("title", self._sheet.heading, 30, bold=True)
        if self._sheet.part != "key":
            yield stacked([title, wide.words("name", NAME, 15, Role.MUTED)])
            yield from (self._block(heading, problem) for heading, problem in self._numbered())
        if self._sheet.part != "problems":
            yield None
            yield stacked([title, wide.words("key", dotted(KEY, self._seed), 19, Role.ACCENT, True, 14)])
            for answer, working in self._keyed():
                yield stacked(
                    [wide.words("answer", answer, TEXT, bold=True, gap=0), wide.words("working", working, 15, gap=12)]
                )

    def _block(self, heading: Words, problem: Problem) -> Block:
        question, still = problem.question, self._still(problem)
        sheet = Sheet(self._style, COLUMN if still else WIDTH)
        words = [sheet.words("prompt", question.prompt, TEXT), self._table(question.facts, sheet.width), space(12)]
        words += [sheet.formula(formula_lines(_formula(question)))] if question.symbols else []
        words += [sheet.words("reply", _reply(question), TEXT)]
        words += [sheet.words("precision", question.precision, 13, Role.MUTED)] if question.blanks else []
        body = stacked([*words, space(ROOM)])
        top = Sheet(self._style, WIDTH).words("heading", heading, 18, Role.ACCENT, True, 4)
        return stacked([space(20), top, beside([body, pages.still_block(still)], COLUMN, GUTTER) if still else body])

    def _table(self, facts: Facts, room: float) -> Block:
        """Never cut short: one that is too wide is shrunk."""
        style = self._style
        cells = [[style.say(cell) for cell in row] for row in facts]
        widths = [max(laid(style, text, 16, True).width for text in column) + 20 for column in zip(*cells, strict=True)]
        shrink = min(1.0, room / max(sum(widths), 1))

        def paint(painter: QPainter, rect: QRectF) -> None:
            painter.save()
            painter.translate(rect.topLeft())
            painter.scale(shrink, shrink)
            for r, row in enumerate(cells):
                for c, text in enumerate(row):
                    box = QRectF(sum(widths[:c]) + 4, r * ROW, widths[c] - 4, ROW)
                    write(painter, style, box, text, 16, Role.INK if r and c else Role.MUTED, not (r and c))
                painter.fillRect(QRectF(0, (r + 1) * ROW, sum(widths), 1), QColor(style.theme.line))
            painter.restore()

        return Block("facts", shrink * ROW * len(cells), paint)

    def html(self) -> Iterator[str]:
        style, title = self._style, tag("h1", self._sheet.heading, self._style)
        if self._sheet.part != "key":
            yield f"<main>{title}" + tag("p", NAME, style, 'class="muted"')
            for heading, problem in self._numbered():
                question, still = problem.question, self._still(problem)
                yield f"<section><div>{tag('h2', heading, style)}{tag('p', question.prompt, style)}"
                rows = (
                    "".join(tag("td" if r and c else "th", cell, style) for c, cell in enumerate(row))
                    for r, row in enumerate(question.facts)
                )
                yield f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>" if question.facts else ""
                yield pages.html_formula(_formula(question), style) if question.symbols else ""
                yield tag("p", _reply(question), style, 'class="reply"')
                yield tag("p", question.precision, style, 'class="muted"') if question.blanks else ""
                yield f"</div>{pages.still_html(still, problem.step) if still else ''}</section>"
            yield "</main>"
        if self._sheet.part != "problems":
            yield f'<article id="key">{title}' + tag("h2", dotted(KEY, self._seed), style)
            yield from (tag("h3", answer, style) + tag("p", working, style) for answer, working in self._keyed())
            yield "</article>"


def _formula(question: Question) -> Explanation:
    return Explanation("", "", 0, question.symbols)


def _reply(question: Question) -> Words:
    """Boxes to tick, or lines to write on."""
    boxes = [Joined(("□", option.text), ("\u00a0", "\u00a0")) for option in question.options]
    lines = [Joined((blank.name, "________"), ("\u00a0=\u00a0", "\u00a0=\u00a0")) for blank in question.blanks]
    longest = max(len(say(part)) for part in boxes + lines)
    gap = "\n" if boxes and longest > 14 else f" {GAP}"
    return Joined((*boxes, *lines), (gap, gap))
