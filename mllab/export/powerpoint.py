"""A lecture as PowerPoint slides. Titles, captions and notes are text; panels and formulas are pictures."""

import math
import re
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from typing import Any, BinaryIO

from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.util import Emu, Inches
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from mllab.export.deck import DPI, Figure, Label, Layout, has_formula, laid_out
from mllab.export.lecture import Walk
from mllab.export.media import encoded, image_of, xml_safe
from mllab.plots.slide import BULLET, HEIGHT, WIDTH, Passage
from mllab.plots.style import Style
from mllab.scene.marks import Role

TITLE_ONLY = 5  # among the template's layouts
SHARPNESS = 1.6  # a slide's pictures are made for 2560 by 1440 pixels
LINE, GAP = 1.3, 0.4  # a line's height and the space after a paragraph, in text sizes, as on the window's slides
LANGUAGES = {"en": MSO_LANGUAGE_ID.ENGLISH_UK, "zh": MSO_LANGUAGE_ID.SIMPLIFIED_CHINESE}
COLOURS: dict[int, MSO_THEME_COLOR] = {
    Role.INK: MSO_THEME_COLOR.TEXT_1,
    Role.MUTED: MSO_THEME_COLOR.TEXT_2,
    Role.ACCENT: MSO_THEME_COLOR.ACCENT_1,
}


def write_lecture(file: BinaryIO, walk: Walk) -> None:
    style = walk.style
    deck = _empty_deck(walk.title, style)
    for page, layout in walk.pages(partial(laid_out, style)):
        slide = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
        _fill(slide.shapes, layout, style)
        if notes := style.say(page.item.notes).strip():
            slide.notes_slide.notes_text_frame.text = xml_safe("\n".join(notes.splitlines()))
    deck.save(file)


def _empty_deck(title: str, style: Style) -> Any:
    """The library's template, widened and in our colours, so that slides added later match."""
    deck: Any = Presentation()
    master, widening = deck.slide_master, _emu(WIDTH) / deck.slide_width
    shapes = [shape for holder in (master, *master.slide_layouts) for shape in holder.placeholders]
    for shape, left, top, width, height in [(s, s.left, s.top, s.width, s.height) for s in shapes]:
        shape.left, shape.top, shape.width, shape.height = round(left * widening), top, round(width * widening), height
    deck.slide_width, deck.slide_height = _emu(WIDTH), _emu(HEIGHT)
    del deck.element.sldSz.attrib["type"]
    part, theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME), style.theme
    xml = part.blob.decode().replace("宋体", "Microsoft YaHei")
    for name, colour in {"dk1": theme.ink, "lt1": theme.paper, "dk2": theme.muted, "accent1": theme.accent}.items():
        xml = re.sub(f"(?s)<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour[1:]}"/></a:{name}>', xml)
    part.blob = xml.encode()
    about = deck.core_properties
    about.title, about.last_modified_by, about.comments = xml_safe(title)[:255], "ML Lab", ""
    about.created = about.modified = datetime.now(UTC)
    return deck


def _fill(shapes: Any, layout: Layout, style: Style) -> None:
    figures = list(layout.figures)
    if (title := layout.title) and title.text:
        box = title.box
        if has_formula(title.text):  # the picture is seen, and the text, above the slide, names it in the outline
            figures.append(_as_figure(title))
            box = box.translated(0, -box.bottom())
        shapes.title.left, shapes.title.top, shapes.title.width, shapes.title.height = _place(box)
        label = Label(title.text.replace(r"\$", "$"), box, title.size, Role.ACCENT, True)
        for paragraph in _write(shapes.title, label, style):
            paragraph.alignment = PP_ALIGN.CENTER if title.centred else PP_ALIGN.LEFT
    else:
        shapes.element.remove(shapes.title.element)
    for passage in layout.passages:
        if has_formula(passage.text):
            figures.append(_as_figure(passage))
        elif passage.text.strip():
            _add_prose(shapes, passage, style)
    for label in layout.labels:
        _write(shapes.add_textbox(*_place(label.box)), label, style)
    for figure in figures:
        _add_figure(shapes, figure, style)


def _write(shape: Any, label: Label, style: Style) -> list[Any]:
    frame = shape.text_frame
    frame.text = xml_safe("\n".join(label.text.splitlines()))
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_top = frame.margin_right = frame.margin_bottom = 0
    for paragraph in frame.paragraphs:
        paragraph.line_spacing = _emu(LINE * label.size)
        for font in (run.font for run in paragraph.runs):
            font.size, font.bold, font.language_id = _emu(label.size), label.bold, LANGUAGES[style.language]
            font.color.theme_color = COLOURS[label.colour]
    return list(frame.paragraphs)


def _add_prose(shapes: Any, passage: Passage, style: Style) -> None:
    """A blank line becomes a space, and a dash the program's own bullet."""
    lines = passage.text.replace(r"\$", "$").splitlines()
    kept = [i for i, line in enumerate(lines) if line.strip()]
    text = "\n".join(BULLET.sub("", lines[i], 1) if BULLET.match(lines[i]) else lines[i] for i in kept)
    box = passage.box.adjusted(0, kept[0] * GAP * passage.size, 0, 0)
    written = _write(shapes.add_textbox(*_place(box)), Label(text, box, passage.size), style)
    for paragraph, i, following in zip(written, kept, [*kept[1:], kept[-1]], strict=True):
        paragraph.space_after = _emu((following - i) * GAP * passage.size)
        if BULLET.match(lines[i]):
            own, indent = paragraph._p.get_or_add_pPr(), int(_emu(passage.size))  # the library has no bullets
            own.attrib.update({"marL": str(indent), "indent": str(-indent)})
            own.append(own.makeelement(qn("a:buChar"), {"char": "•"}))


def _as_figure(passage: Passage) -> Figure:
    return Figure(passage.box, passage.paint, passage.text.strip())


def _add_figure(shapes: Any, figure: Figure, style: Style) -> None:
    box = QRectF(figure.box.toAlignedRect())

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(-box.topLeft())
        painter.fillRect(box.adjusted(-1, -1, 1, 1), QColor(style.theme.paper))
        figure.paint(painter)

    image = image_of(paint, (math.ceil(box.width()), math.ceil(box.height())), SHARPNESS)
    picture = shapes.add_picture(
        BytesIO(encoded(image, figure.kind, 92 if figure.kind == "jpeg" else -1)), *_place(box)
    )
    picture.element.nvPicPr.cNvPr.set("descr", xml_safe(figure.description))


def _emu(pixels: float) -> Emu:
    return Emu(round(pixels * Inches(1) / DPI))


def _place(box: QRectF) -> tuple[Emu, Emu, Emu, Emu]:
    return _emu(box.left()), _emu(box.top()), _emu(box.width()), _emu(box.height())
