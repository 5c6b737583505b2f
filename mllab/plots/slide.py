"""A lecture's slide: a title, text with formulas, and a picture. The window and every export paint it here."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QByteArray, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter
from PySide6.QtSvg import QSvgRenderer

from mllab.documents.lecture import Slide
from mllab.plots.formula import inked, unstroked
from mllab.plots.style import Style
from mllab.scene.marks import Role
from mllab.text import Words, tr

Typeset = Callable[[str], str | None]  # LaTeX to SVG; nothing for what cannot be typeset, or not yet
WIDTH, HEIGHT, MARGIN = 1600, 900, 80  # a slide is laid out at this size, and scaled
TITLE, COVER, TEXT, SMALLEST = 58, 84, 42, 14  # text sizes
DAMAGED = tr("The picture is damaged.")
FONT = 20  # of the typesetter's SVG
# As in Markdown, "$5 or $6" is no formula: no space may follow the first sign or precede the last.
FORMULA = re.compile(r"\$\$([^$]{1,400})\$\$|(?<!\\)\$([^\s$](?:[^$\n]{0,398}[^\s$\\])?)\$(?!\d)")
BULLET = re.compile(r"\s*[-*•]\s+")
WORD = re.compile(r"[\u2e80-\uffff][，。、；：？！）”]*\s*|[^\s\u2e80-\uffff]{1,40}\s*")


class Piece(NamedTuple):
    """A word or a formula. Its box is measured from the baseline."""

    box: QRectF
    paint: Callable[[QPainter, QPointF], None]


Placed = list[tuple[Piece, QPointF]]


class Passage(NamedTuple):
    """Text that has been set. Its box is as high as it came out."""

    text: str
    box: QRectF
    size: float
    centred: bool
    placed: Placed

    def paint(self, painter: QPainter) -> None:
        for piece, at in self.placed:
            piece.paint(painter, self.box.topLeft() + at)


class Arrangement(NamedTuple):
    title: Passage | None
    texts: list[Passage]
    picture: QRectF | None


def formulas_of(title: str, slide: Slide) -> list[str]:
    return [found[1] or found[2] for text in (title, slide.text) for found in FORMULA.finditer(text)]


def paragraphs(text: str) -> list[str]:
    """A formula that is typed on several lines stays in one."""
    return FORMULA.sub(lambda found: found[0].replace("\n", " "), text).splitlines()


def picture_kind(stored: bytes) -> str:
    return "png" if stored.startswith(b"\x89PNG") else "jpeg"


@lru_cache(maxsize=3)
def picture_in(stored: bytes) -> QImage:
    """A null image, for anything but a PNG or JPEG of a sane size."""
    buffer = QBuffer()
    buffer.setData(stored)
    reader = QImageReader(buffer, picture_kind(stored).encode())
    reader.setAutoDetectImageFormat(False)
    return reader.read()


def paint_slide(painter: QPainter, style: Style, area: QRectF, name: Words, slide: Slide, typeset: Typeset) -> None:
    painter.fillRect(area, style.colour(Role.PAPER))
    scale = min(area.width() / WIDTH, area.height() / HEIGHT)
    title, texts, picture = arranged(Setter(style, typeset), area.size() / scale, style.say(name), slide)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(area.topLeft())
    painter.scale(scale, scale)
    for passage in filter(None, (title, *texts)):
        passage.paint(painter)
    if picture is not None:
        painter.drawImage(picture, picture_in(slide.picture))
    painter.restore()


def arranged(setter: "Setter", size: QSizeF, name: str, slide: Slide) -> Arrangement:
    room = QRectF(QPointF(), size).adjusted(MARGIN, 0.7 * MARGIN, -MARGIN, -0.7 * MARGIN)
    title, text, box = None, slide.text.strip(), None
    if not text and not slide.picture:
        title = setter.fit(name, room, COVER, heading=True, centred=True)
    elif name:
        title = setter.fit(name, QRectF(room.left(), room.top(), room.width(), 0.2 * room.height()), TITLE, True)
        room.setTop(title.box.bottom() + 0.4 * MARGIN)
    half = (room.width() + MARGIN / 2) / 2 if text and slide.picture else 0
    texts = [setter.fit(text, room.adjusted(0, 0, -half, 0), TEXT)] if text else []
    room.adjust(half, 0, 0, 0)
    if slide.picture and (picture := picture_in(slide.picture)).isNull():
        texts.append(setter.fit(setter.style.say(DAMAGED), room, TEXT))
    elif slide.picture:
        box = QRectF(QPointF(), QSizeF(picture.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(room.center())
    return Arrangement(title, texts, box)


class Setter:
    """Sets words and formulas side by side on their baselines."""

    def __init__(self, style: Style, typeset: Typeset) -> None:
        self.style, self._typeset = Style(style.theme, 16, style.language), typeset

    def fit(self, text: str, room: QRectF, size: float, heading: bool = False, centred: bool = False) -> Passage:
        """As large as it fits, up to `size`."""
        placed, height = self._set(text, room.width(), size, heading, centred)
        while height > room.height() and size > SMALLEST:
            size = max(round(size * min(0.92, (room.height() / height) ** 0.4)), SMALLEST)
            placed, height = self._set(text, room.width(), size, heading, centred)
        top = room.top() + centred * (room.height() - height) / 2
        return Passage(text, QRectF(room.left(), top, room.width(), height), size, centred, placed)

    def _set(self, text: str, width: float, size: float, heading: bool, centred: bool) -> tuple[Placed, float]:
        placed: Placed = []
        y = 0.0
        for paragraph in paragraphs(text):
            bullet = None if heading else BULLET.match(paragraph)
            indent, alone = size * bool(bullet), bool(FORMULA.fullmatch(paragraph.strip()))
            pieces = list(self._pieces(paragraph[bullet.end() if bullet else 0 :], size, heading, width - indent))
            for i, line in enumerate(_lines(pieces, width - indent)):
                y += max(size, *(-piece.box.top() for piece in line))
                x = (width - sum(piece.box.width() for piece in line)) / 2 if centred or alone else indent
                placed += [(self._word("•", size, True), QPointF(0, y))] if bullet and not i else []
                for piece in line:
                    placed.append((piece, QPointF(x, y)))
                    x += piece.box.width()
                y += max(0.3 * size, *(piece.box.bottom() for piece in line))
            y += 0.4 * size
        return placed, y

    def _pieces(self, text: str, size: float, heading: bool, width: float) -> Iterator[Piece]:
        def words(plain: str) -> Iterator[Piece]:
            found = [" "] * plain[:1].isspace() + WORD.findall(plain.replace(r"\$", "$"))
            return (self._word(word, size, heading) for word in found)

        done = 0
        for found in FORMULA.finditer(text):
            if svg := self._typeset(found[1] or found[2]):  # otherwise it stands as it was typed
                yield from words(text[done : found.start()])
                yield self._formula(svg, size, width)
                done = found.end()
        yield from words(text[done:])

    def _word(self, word: str, size: float, heading: bool) -> Piece:
        style, metrics = self.style, self.style.metrics(size, heading)

        def paint(painter: QPainter, at: QPointF) -> None:
            painter.setFont(style.font(size, heading))
            painter.setPen(style.colour(Role.ACCENT if heading else Role.INK))
            painter.drawText(at, word)

        return Piece(QRectF(0, -size, metrics.horizontalAdvance(word), 1.3 * size), paint)

    def _formula(self, svg: str, size: float, width: float) -> Piece:
        renderer = QSvgRenderer(QByteArray(unstroked(inked(svg, self.style)).encode()))
        natural = renderer.viewBoxF()
        scale = min(1.08 * size / FONT, width / max(natural.width(), 1))
        box = QRectF(QPointF(0, natural.top() * scale), natural.size() * scale)
        return Piece(box, lambda painter, at: renderer.render(painter, box.translated(at)))


def _lines(pieces: list[Piece], width: float) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    used = width
    for piece in pieces:
        if not lines or used + piece.box.width() > width:
            lines.append([])
            used = 0
        lines[-1].append(piece)
        used += piece.box.width()
    return lines
