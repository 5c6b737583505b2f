"""A lecture as one HTML file, which is stepped through as a handout is."""

from collections.abc import Iterator
from functools import partial
from html import escape
from typing import BinaryIO

from PySide6.QtCore import QByteArray
from PySide6.QtSvg import QSvgRenderer

from mllab.documents.lecture import Slide
from mllab.export import pages
from mllab.export.blocks import typeset_typed
from mllab.export.handout import html_header, html_step
from mllab.export.lecture import Page, Walk
from mllab.export.pages import embedded, tag
from mllab.plots.formula import inked
from mllab.plots.slide import BULLET, DAMAGED, FONT, FORMULA, paragraphs, picture_in, picture_kind
from mllab.plots.style import Style
from mllab.text import tr


def write_lecture(file: BinaryIO, walk: Walk) -> None:
    css = pages.web_resource("handout.css") + pages.web_resource("lecture.css")
    pages.html_into(file, walk.title, walk.style, _body(walk), css, pages.web_resource("handout.js"))


def _body(walk: Walk) -> Iterator[str]:
    style, sections, options = walk.style, [], []
    for page, content in walk.pages(partial(_content, style)):
        name = f"item-{page.number}" + ("" if page.first else f"-step-{page.step + 1}")
        if notes := walk.notes_for_class(page):
            content += f"<aside>{tag('h3', tr('Notes'), style)}{tag('p', notes, style)}</aside>"
        kind = "step" if page.show else "slide"
        sections.append(f'<section id="{name}" class="{kind}" data-item="{page.number}">{content}</section>')
        if page.first:
            options.append(
                tag("option", f"{page.number}. {style.say(page.item.title)}", style, f'value="{page.number}"')
            )
    chooser = f'<select id="items" aria-label="{escape(style.say(tr("Lecture")))}">{"".join(options)}</select>'
    yield from html_header(walk.title, style, chooser)
    yield from sections


def _content(style: Style, page: Page) -> str:
    title = _typeset(style.say(page.item.title), style)
    if page.show:
        place = tag("span", page.show.place(page.step), style, 'class="muted"')
        return f"<h2>{title} {place}</h2>" + "".join(html_step(page.show, page.step, style))
    slide = page.item.slide or Slide()
    text = "".join(_paragraph(line, style) for line in paragraphs(slide.text.strip()))
    return f"<h2>{title}</h2>" + (f"<div>{text}</div>" if text else "") + _picture(slide.picture, style)


def _paragraph(line: str, style: Style) -> str:
    if bullet := BULLET.match(line):
        return f'<p class="point">{_typeset(line[bullet.end() :], style)}</p>'
    kind = "alone" if FORMULA.fullmatch(line.strip()) else "prose"
    return f'<p class="{kind}">{_typeset(line, style)}</p>'


def _typeset(text: str, style: Style) -> str:
    """Formulas stand on the baseline, and grow with the text."""
    parts, done = [], 0
    for found in FORMULA.finditer(text):
        if svg := typeset_typed(latex := found[1] or found[2]):
            box = QSvgRenderer(QByteArray(svg.encode())).viewBoxF()
            size = f"width: {box.width() / FONT:.3f}em; vertical-align: {-box.bottom() / FONT:.3f}em"
            source = embedded(inked(svg, style).encode(), "svg+xml")
            parts += [_plain(text[done : found.start()]), f'<img alt="{escape(latex)}" style="{size}" src="{source}">']
            done = found.end()
    return "".join(parts) + _plain(text[done:])


def _plain(text: str) -> str:
    return escape(text.replace(r"\$", "$"))


def _picture(stored: bytes, style: Style) -> str:
    if not stored:
        return ""
    if picture_in(stored).isNull():
        return tag("p", DAMAGED, style)
    return f'<img class="picture" alt="" src="{embedded(stored, picture_kind(stored))}">'
