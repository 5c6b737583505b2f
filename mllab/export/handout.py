"""A run to read at home: each step's picture, caption, formula and table, as PDF pages or one HTML file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import BinaryIO

from PySide6.QtCore import QRectF

from mllab.documents.experiment import Experiment
from mllab.export import pages
from mllab.export.blocks import beside, formula_lines, space, stacked
from mllab.export.pages import WIDTH, html_formula, html_table, tag
from mllab.export.request import USUAL_STEPS, Request
from mllab.export.stills import Pane, Replay, Still, reporting
from mllab.lessonkit.about import SEED
from mllab.plots.sheet import Block, Sheet
from mllab.plots.style import Style
from mllab.scene.marks import Role
from mllab.text import Words, dotted, join, tr, trn

GUTTER = 30
PANEL_EM, PANEL_HEIGHTS = 18, (900, 800, 1060, 1060)  # for one to four panes; the text is 9 points, and ticks 7
WORDS_EM = 19
COLUMN = (WIDTH - GUTTER) // 2


def write_handout(file: BinaryIO, suffix: str, show: Replay, steps: range, request: Request) -> None:
    style = pages.page_style(request.theme, request.language)
    handout = Handout(show, steps, request.most or USUAL_STEPS[suffix], style)
    if suffix == ".pdf":
        pages.pdf_into(file, show.title, style, handout.blocks())
    else:
        css, script = pages.web_resource("handout.css"), pages.web_resource("handout.js")
        pages.html_into(file, show.title, style, handout.html(), css, script)


def thinned(steps: range, phases: Sequence[object], most: int) -> list[int]:
    """The two ends, the first step of each phase, the opening steps, which teach the most, and an even spread."""
    if len(steps) <= most:
        return list(steps)
    firsts = sorted({phases[step]: step for step in reversed(steps)}.values())
    kept = set(list(dict.fromkeys([steps[0], steps[-1], *firsts[: most // 2], *steps[: most // 4]]))[:most])
    rest = [step for step in steps if step not in kept]
    room = most - len(kept)
    return sorted(kept | {rest[(2 * i + 1) * len(rest) // (2 * room)] for i in range(room)})


class Handout:
    def __init__(self, show: Replay, steps: range, most: int, style: Style) -> None:
        self._show, self._style, self._whole = show, style, steps
        self._steps = thinned(steps, [stop.phase for stop in show.outline], most)
        self._many = len(show.recordings) > 1

    def _thinning(self) -> Words:
        if len(self._steps) == len(self._whole):
            return ""
        return tr(
            "This long run is thinned: {shown} of {steps} steps are shown.",
            shown=len(self._steps),
            steps=len(self._whole),
        )

    def _place(self, step: int) -> Words:
        at = self._steps.index(step)
        skipped = step - self._steps[at - 1] - 1 if at else 0
        gap = trn("({n} step left out before it)", "({n} steps left out before it)", skipped)
        return join(self._show.place(step), gap if skipped else None)

    def _settings(self) -> list[Words]:
        """All that it takes to run it again."""
        experiment = self._show.experiment
        found = [_setting(pane) for pane in experiment.panes]
        if any(pane.uses_data for pane in experiment.panes):
            data = experiment.data
            found.insert(0, trn("Data: {name}, {n} row", "Data: {name}, {n} rows", len(data), name=data.name))
        return found

    def _introduction(self) -> list[Words]:
        experiment = self._show.experiment
        why = [experiment.about.preset(experiment.preset).note] if experiment.preset else []
        return [] if self._many else [experiment.about.card.idea, *why]

    def blocks(self) -> Iterator[Block | None]:
        show, style = self._show, self._style
        wide, narrow = Sheet(style, WIDTH), Sheet(style, COLUMN)
        yield wide.words("title", show.title, 30, bold=True)
        settings = [(wide if self._many else narrow).words("setting", s, 14, Role.MUTED) for s in self._settings()]
        about = stacked([*(narrow.words("idea", words, 16) for words in self._introduction()), *settings])
        yield (
            about
            if self._many
            else beside([about, narrow.pseudocode(show.experiment.about.pseudocode, 0)], COLUMN, GUTTER)
        )
        if self._thinning():
            yield wide.words("thinning", self._thinning(), 16, bold=True)
        for step in reporting(self._steps):
            yield from self._page(step)

    def _page(self, step: int) -> list[Block | None]:
        """The panels take the width, and as much of their height as the words below leave them on one page."""
        show, sheet = self._show, Sheet(replace(self._style, em=WORDS_EM), COLUMN)
        place = stacked([space(12), sheet.words("place", self._place(step), 17, bold=True, gap=6)])

        def panels(height: float) -> Still:  # fields are coarse, or each page would weigh a megabyte
            return show.still(step, QRectF(0, 0, WIDTH, height), replace(self._style, em=PANEL_EM), fine=False)

        still = panels(usual := PANEL_HEIGHTS[len(show.recordings) - 1])
        told = [self._told(sheet, pane) for pane in still.panes]
        columns = [stacked(blocks) for blocks in (told if self._many else (told[0][:-1], told[0][-1:]))]
        rows = [stacked([space(14), beside(columns[i : i + 2], COLUMN, GUTTER)]) for i in range(0, len(columns), 2)]
        room = int(pages.HEIGHT - place.height - sum(row.height for row in rows))
        if 0.75 * usual <= room < usual:
            still = panels(room)
        picture = stacked([place, pages.still_block(still)])
        return [stacked([picture, *rows])] if still.area.height() <= room else [None, picture, *rows]

    def _told(self, sheet: Sheet, pane: Pane) -> list[Block]:
        blocks = [
            sheet.words("heading", pane.full_heading, 16, Role.ACCENT, True, 2),
            sheet.words("caption", pane.caption, 17),
        ]
        if pane.frame:
            told = pane.frame.explanation
            blocks += [sheet.scores(pane.frame.scores), sheet.formula(formula_lines(told))]
            blocks += [sheet.table(told.table)] if told.table else []
        return blocks

    def html(self) -> Iterator[str]:
        show, style = self._show, self._style
        yield from html_header(show.title, style)
        if self._thinning():
            yield tag("p", self._thinning(), style, 'id="thinning" class="muted"')
        for step in reporting(self._steps):
            yield f'<section id="step-{step + 1}">' + tag("h2", self._place(step), style)
            yield from html_step(show, step, style)
            yield "</section>"
        yield "<footer>"
        yield from (tag("p", words, style) for words in self._introduction())
        yield from (tag("p", words, style, 'class="muted"') for words in self._settings())
        yield "</footer>"


def html_header(title: Words, style: Style, more: str = "") -> Iterator[str]:
    """The controls that handout.js works, and perhaps more."""
    yield f"<header>{tag('h1', title, style)}<nav hidden>{more}"
    yield tag("button", tr("Step back"), style, 'id="back"')
    name = escape(style.say(tr("Step")))
    yield f'<input id="slider" type="range" min="0" value="0" aria-label="{name}">'
    yield tag("button", tr("Step forward"), style, 'id="forward"') + "</nav></header>"


def html_step(show: Replay, step: int, style: Style) -> Iterator[str]:
    many = len(show.recordings) > 1
    still = show.still(step, QRectF(0, 0, WIDTH, 760 if many else 680), style)
    yield pages.still_html(still, step) + "<div>"
    for pane in still.panes:
        yield "<article>" + tag("h3", pane.full_heading, style)
        yield tag("p", pane.caption, style, 'class="caption"')
        if pane.frame:
            told = pane.frame.explanation
            scores = (
                f"<span>{tag('span', name, style)} {tag('b', value, style)}</span>" for name, value in pane.frame.scores
            )
            yield f'<div class="scores">{"".join(scores)}</div>'
            yield html_formula(told, style)
            yield html_table(told.table, style) if told.table else ""
        yield "</article>"
    yield "</div>"


def _setting(pane: Experiment) -> Words:
    values, about = pane.values, pane.about
    used = [p for p in about.own_parameters if p.applies(values)]
    used += [p for p in about.preparation if values[p.name] != p.default]
    pairs = [*((p.label, p.shown(values[p.name])) for p in used), (SEED.label, str(pane.seed))]
    parts = (tr("{name}: {value}", name=name, value=value) for name, value in pairs if value)
    return dotted(pane.title, *parts)
