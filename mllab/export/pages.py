"""Documents: blocks that flow over A4 pages of a PDF, and the parts of a self-contained HTML file."""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import escape
from itertools import chain
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mllab.export.blocks import formula_lines, paint_within
from mllab.export.media import FONTS, encoded, image_of, pdf_painter, start_qt
from mllab.export.stills import Still
from mllab.paths import RESOURCES
from mllab.plots.cloud import MOST_SHAPES
from mllab.plots.formula import inked
from mllab.plots.sheet import Block
from mllab.plots.style import THEMES, Style
from mllab.plots.text import Align, write
from mllab.scene.frame import Explanation, Table
from mllab.scene.marks import Role
from mllab.text import Words, tr

A4, DPI, MARGIN = (1190, 1684), 144, 72
WIDTH, HEIGHT = A4[0] - 2 * MARGIN, A4[1] - 2 * MARGIN  # of a page's text
MOST_ROWS = 40  # of a table in HTML
COLOURS = ("desk", "paper", "well", "line", "ink", "muted", "accent", "accent_wash")


@cache
def page_style(theme: str = "light", language: str = "en") -> Style:
    """Panels lie straight on the paper."""
    start_qt(language)
    return Style(replace(THEMES[theme], desk=THEMES[theme].paper), 17, language)


def still_block(still: Still) -> Block:
    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.save()
        painter.translate(rect.topLeft())
        if len(still.panes[0].experiment.data) > MOST_SHAPES:  # page after page of so many would choke a printer
            painter.drawImage(still.area, _pixels(still))
        else:
            still.paint(painter)
        painter.restore()

    return Block("panels", still.area.height(), paint)


def _pixels(still: Still) -> QImage:
    return image_of(still.paint, (round(still.area.width()), round(still.area.height())), 1.5)


def pdf_into(file: BinaryIO, title: Words, style: Style, blocks: Iterable[Block | None]) -> None:
    """Blocks are WIDTH wide and never split. None starts a new page."""
    with pdf_painter(buffer := QBuffer(), A4, DPI, style.say(title)) as (painter, pdf):
        page, used = 1, 0.0
        _begin_page(painter, style, title, page)
        for block in blocks:
            if used and (block is None or used + block.height > HEIGHT):
                pdf.newPage()
                page, used = page + 1, 0.0
                _begin_page(painter, style, title, page)
            if block:
                paint_within(painter, block, QRectF(MARGIN, MARGIN + used, WIDTH, HEIGHT))
                used += block.height
    file.write(buffer.data().data())


def _begin_page(painter: QPainter, style: Style, title: Words, page: int) -> None:
    painter.fillRect(QRectF(0, 0, *A4), QColor(style.theme.paper))
    foot = QRectF(MARGIN, MARGIN + HEIGHT, WIDTH, MARGIN * 0.7)
    write(painter, style, foot.adjusted(0, 0, -MARGIN, 0), style.say(title), 13, Role.MUTED)
    write(painter, style, foot, str(page), 13, Role.MUTED, align=Align.AlignRight)


def html_into(file: BinaryIO, title: Words, style: Style, body: Iterable[str], css: str = "", script: str = "") -> None:
    """The body is HTML, so pass all words through `tag`. The page is forbidden to fetch anything."""
    colours = "".join(f"--{name}: {getattr(style.theme, name)}; " for name in COLOURS)
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    head = f"""<!DOCTYPE html>
<html lang="{"zh-Hans" if style.language == "zh" else style.language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
{tag("title", title, style)}
<style>
:root {{ {colours}color-scheme: {style.theme.name}; font-family: {FONTS}; }}
{web_resource("page.css")}{css}</style>
</head>
<body>
"""
    for part in chain([head], body, [f"<script>\n{script}</script>\n</body>\n</html>"]):
        file.write(f"{part}\n".encode())


def web_resource(name: str) -> str:
    return (RESOURCES / "web" / name).read_text(encoding="utf-8")


def tag(name: str, words: object, style: Style, attributes: str = "") -> str:
    return f"<{f'{name} {attributes}'.strip()}>{escape(style.say(words))}</{name}>"


def still_html(still: Still, step: int) -> str:
    """As pixels, which need none of our fonts and weigh the same for any number of points."""
    source = embedded(encoded(_pixels(still), "webp", 92), "webp")
    alt = escape(still.style.say(tr("Step {step}", step=step + 1)))
    size = f'width="{still.area.width():.0f}" height="{still.area.height():.0f}"'
    return f'<img class="panels" {size} alt="{alt}" src="{source}">'


def html_formula(told: Explanation, style: Style) -> str:
    lines = [*told.symbols, *told.filled]
    sources = [embedded(inked(line.inked(style), style).encode(), "svg+xml") for line in formula_lines(told)]
    images = (f'<img alt="{escape(line)}" src="{source}">' for line, source in zip(lines, sources, strict=True))
    return f'<div class="formula">{"".join(images)}</div>'


def html_table(table: Table, style: Style) -> str:
    rows = [row for i, row in enumerate(table.rows) if i < MOST_ROWS or row.chosen]
    swatches = any(row.colour is not None for row in rows)
    lines = ["<tr>" + "<th></th>" * swatches + "".join(tag("th", cell, style) for cell in table.header) + "</tr>"]
    for row in rows:
        dot = "" if row.colour is None else f'<i style="background: {style.theme.hex(row.colour)}"></i>'
        cells = f"<td>{dot}</td>" * swatches + "".join(tag("td", cell, style) for cell in row.cells)
        lines.append(f'<tr class="chosen">{cells}</tr>' if row.chosen else f"<tr>{cells}</tr>")
    hidden = len(table.rows) - len(rows)
    more = tag("p", tr("{count} more", count=hidden), style, 'class="muted"') if hidden else ""
    return f'<div class="table"><table>{tag("caption", table.title, style)}{"".join(lines)}</table>{more}</div>'


def embedded(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(image).decode()}"
