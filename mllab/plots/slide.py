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
FONT = 20  # of the typesetter's SVG
# As in Markdown, "$5 or $6" is no formula: no space may follow the first sign or precede the last.
FORMULA = re.compile(r"\$\$([^$]{1,400})\$\$|(?<!\\)\$([^\s$](?:[^$\n]{0,398}[^\s$\\])?)\$(?!\d)")
WORD = re.compile(r"[\u2e80-\uffff][，。、；：？！）”]*\s*|[^\s\u2e80-\uffff]{1,40}\s*")


class Piece(NamedTuple):
    """A word or a formula. Its box is measured from the baseline."""

    box: QRectF
    paint: Callable[[QPainter, QPointF], None]


Placed = list[tuple[Piece, QPointF]]


def formulas_of(title: str, slide: Slide) -> list[str]:
    return [found[1] or found[2] for text in (title, slide.text) for found in FORMULA.finditer(text)]


@lru_cache(maxsize=3)
def picture_in(stored: bytes) -> QImage:
    """A null image, for anything but a PNG or JPEG of a sane size."""
    buffer = QBuffer()
    buffer.setData(stored)
    reader = QImageReader(buffer, b"png" if stored.startswith(b"\x89PNG") else b"jpeg")
    reader.setAutoDetectImageFormat(False)
    return reader.read()


def paint_slide(painter: QPainter, style: Style, area: QRectF, title: Words, slide: Slide, typeset: Typeset) -> None:
    painter.fillRect(area, style.colour(Role.PAPER))
    scale = min(area.width() / WIDTH, area.height() / HEIGHT)
    room = QRectF(QPointF(), area.size() / scale).adjusted(MARGIN, 0.7 * MARGIN, -MARGIN, -0.7 * MARGIN)
    setter = Setter(Style(style.theme, 16, style.language), typeset)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(area.topLeft())
    painter.scale(scale, scale)
    name, text = style.say(title), slide.text.strip()
    if not text and not slide.picture:
        setter.paint(painter, name, room, COVER, heading=True, centred=True)
    elif name:
        top = QRectF(room.left(), room.top(), room.width(), 0.2 * room.height())
        room.setTop(room.top() + setter.paint(painter, name, top, TITLE, heading=True) + 0.4 * MARGIN)
    half = (room.width() + MARGIN / 2) / 2 if text and slide.picture else 0
    if text:
        setter.paint(painter, text, room.adjusted(0, 0, -half, 0), TEXT)
    if slide.picture and (picture := picture_in(slide.picture)).isNull():
        setter.paint(painter, style.say(tr("The picture is damaged.")), room.adjusted(half, 0, 0, 0), TEXT)
    elif slide.picture:
        room.adjust(half, 0, 0, 0)
        box = QRectF(QPointF(), QSizeF(picture.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(room.center())
        painter.drawImage(box, picture)
    painter.restore()


class Setter:
    """Sets words and formulas side by side on their baselines."""

    def __init__(self, style: Style, typeset: Typeset) -> None:
        self._style, self._typeset = style, typeset

    def paint(
        self, painter: QPainter, text: str, room: QRectF, size: float, heading: bool = False, centred: bool = False
    ) -> float:
        """As large as it fits, up to `size`. Returns the height that it took."""
        placed, height = self._set(text, room.width(), size, heading, centred)
        while height > room.height() and size > SMALLEST:
            size = max(round(size * min(0.92, (room.height() / height) ** 0.4)), SMALLEST)
            placed, height = self._set(text, room.width(), size, heading, centred)
        origin = room.topLeft() + QPointF(0, centred * (room.height() - height) / 2)
        for piece, at in placed:
            piece.paint(painter, origin + at)
        return height

    def _set(self, text: str, width: float, size: float, heading: bool, centred: bool) -> tuple[Placed, float]:
        placed: Placed = []
        y, text = 0.0, FORMULA.sub(lambda found: found[0].replace("\n", " "), text)
        for paragraph in text.splitlines():
            bullet = None if heading else re.match(r"\s*[-*•]\s+", paragraph)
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
        style, metrics = self._style, self._style.metrics(size, heading)

        def paint(painter: QPainter, at: QPointF) -> None:
            painter.setFont(style.font(size, heading))
            painter.setPen(style.colour(Role.ACCENT if heading else Role.INK))
            painter.drawText(at, word)

        return Piece(QRectF(0, -size, metrics.horizontalAdvance(word), 1.3 * size), paint)

    def _formula(self, svg: str, size: float, width: float) -> Piece:
        renderer = QSvgRenderer(QByteArray(unstroked(inked(svg, self._style)).encode()))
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
