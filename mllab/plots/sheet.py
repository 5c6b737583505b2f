"""The explanation of a step, set from top to bottom: caption, scores, formula, pseudocode, table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from mllab.plots.cache import PictureCache
from mllab.plots.formula import formula_image, paint_formula, term_boxes, tinted
from mllab.plots.glyphs import put_glyph
from mllab.plots.style import Style
from mllab.plots.text import Align, laid, paragraph, paragraph_height, write
from mllab.scene.frame import Frame, Row, Table
from mllab.scene.marks import Role
from mllab.text import Text, Words, tr

MOST_ROWS, ROW, CAPTION = 8, 26, 18
SQUEEZE, WRAPPED = 0.84, 13.5  # a cell is wrapped, at this size, rather than set smaller than this share
LONGEST = 120  # characters of a cell that is wrapped
_pictures = PictureCache(screens=0.7)


@dataclass(frozen=True)
class Block:
    name: str
    height: float
    paint: Callable[[QPainter, QRectF], None]
    terms: Callable[[QRectF], list[tuple[int, QRectF]]] = lambda rect: []  # the tied ones, and where they are painted


@dataclass(frozen=True)
class FormulaLine:
    svg: str
    stale: bool = False  # an earlier step's, left in place and faint until this step's is typeset
    colours: Sequence[int] = ()  # of the step's ties

    def inked(self, style: Style) -> str:
        return tinted(self.svg, tuple(self.colours), style)


class Sheet:
    def __init__(self, style: Style, width: float, ratio: float = 1.0) -> None:
        self.style, self.width, self.ratio = style, width, ratio

    def blocks(
        self, frame: Frame | None, pseudocode: Sequence[tuple[int, Text]], formula: Sequence[FormulaLine]
    ) -> list[Block]:
        if frame is None:
            return [self.pseudocode(pseudocode, 0)]
        told = frame.explanation
        blocks = [self.words("heading", told.heading, 16, Role.ACCENT, True, 4), self.words("caption", told.caption)]
        blocks += [self.scores(frame.scores), self.formula(formula), self.pseudocode(pseudocode, told.line)]
        return [*blocks, self.table(told.table, wrap=True)] if told.table else blocks

    def words(
        self, name: str, words: Words, size: float = CAPTION, colour: int = Role.INK, bold: bool = False, gap: float = 8
    ) -> Block:
        text = self.style.say(words)
        height = paragraph_height(self.style, self.width, text, size, bold) + self.style.px(gap)
        return Block(name, height, lambda p, r: paragraph(p, self.style, r, text, size, colour, bold))

    def scores(self, scores: Sequence[tuple[Words, str]]) -> Block:
        style, px = self.style, self.style.px
        placed, x, y = [], 0.0, 0.0
        for label, value in scores:
            name = style.say(label)
            widths = laid(style, name, 14).width, laid(style, value, 16, True).width
            if x and x + sum(widths) + px(6) > self.width:
                x, y = 0.0, y + px(23)
            placed.append((name, value, x, y, *widths))
            x += sum(widths) + px(22)

        def paint(painter: QPainter, rect: QRectF) -> None:
            for name, value, x, y, name_width, value_width in placed:
                box = QRectF(rect.left() + x, rect.top() + y, name_width, px(23))
                write(painter, style, box, name, 14, Role.MUTED)
                write(painter, style, QRectF(box.right() + px(6), box.top(), value_width, px(23)), value, bold=True)

        return Block("scores", y + px(32) if placed else 0, paint)

    def formula(self, lines: Sequence[FormulaLine]) -> Block:
        style, px = self.style, self.style.px
        pad = px(12 if self.width > px(330) else 6)  # a narrow column leaves its room to the formula
        room, svgs = int(self.width - 2 * pad), [line.inked(style) for line in lines]
        heights = [formula_image(svg, style, room, self.ratio).height() / self.ratio for svg in svgs]

        def corners(rect: QRectF) -> list[QPointF]:
            gap = (rect.height() - px(6) - sum(heights)) / (len(lines) + 1)
            tops = accumulate((height + gap for height in heights), initial=rect.top() + gap)
            return [QPointF(round(rect.left() + pad), round(top)) for top in tops][:-1]

        def paint(painter: QPainter, rect: QRectF) -> None:
            if lines:
                self._wash(painter, rect.adjusted(0, 0, 0, -px(6)), style.theme.well)
            for line, svg, at in zip(lines, svgs, corners(rect), strict=True):
                painter.setOpacity(0.12 if line.stale else 1.0)
                paint_formula(painter, at, svg, style, room, self.ratio)
            painter.setOpacity(1.0)

        def terms(rect: QRectF) -> list[tuple[int, QRectF]]:
            fresh = ((line, at) for line, at in zip(lines, corners(rect), strict=True) if not line.stale)
            return [(tie, box.translated(at)) for line, at in fresh for tie, box in term_boxes(line.svg, style, room)]

        return Block("formula", max(px(96), sum(heights) + px(9) * (len(lines) + 1) + px(6)), paint, terms)

    def pseudocode(self, lines: Sequence[tuple[int, Text]], current: int) -> Block:
        style, px = self.style, self.style.px

        def draw(painter: QPainter, rect: QRectF) -> None:
            painter.fillRect(rect, style.colour(Role.PAPER))
            self._title(painter, rect, tr("Pseudocode"))
            for number, (indent, text) in enumerate(lines, 1):
                row = QRectF(rect.left(), rect.top() + px(4 + ROW * number), rect.width(), px(ROW))
                now = number == current
                faint, ink = (Role.ACCENT, Role.ACCENT) if now else (Role.MUTED, Role.INK)
                if now:
                    self._wash(painter, row, style.theme.accent_wash)
                write(painter, style, row.adjusted(px(8), 0, 0, 0), str(number), 14, faint, now)
                write(painter, style, row.adjusted(px(28 + 15 * indent), 0, -px(3), 0), style.say(text), 15.5, ink, now)

        def paint(painter: QPainter, rect: QRectF) -> None:
            _pictures.paint(painter, rect, (tuple(lines), current, style), lambda own: draw(own, rect))

        return Block("pseudocode", px(ROW * (len(lines) + 1) + 8), paint)

    def table(self, table: Table, wrap: bool = False) -> Block:
        """Text too long for its column is set smaller. If that is not enough, it is wrapped or else shortened."""
        style, px = self.style, self.style.px
        rows = _abridged(table.rows)
        cells = [[style.say(cell) for cell in row] for row in (table.header, *(row.cells for row in rows))]
        swatch = px(22) if any(row.colour is not None for row in rows) else 0.0
        longest = (max(column, key=_length) for column in zip(*cells, strict=True))
        needs = [1.06 * laid(style, text, 15).width + px(10) for text in longest]
        widths = _shared_out(needs, self.width - swatch - px(6))
        hidden = len(table.rows) - len(rows)
        more = style.say(tr("{count} more", count=hidden)) if hidden else ""
        title, title_room = style.say(table.title), self.width - (laid(style, more, 13).width + px(8) if more else 0)

        def wrapped(text: str, room: float, size: float, bold: bool) -> float:
            """Its height on several lines, or 0 if one will do."""
            tight = wrap and len(text) <= LONGEST and SQUEEZE * laid(style, text, size, bold).width > room
            return paragraph_height(style, room, text, WRAPPED, bold) + px(4) if tight else 0

        def put(painter: QPainter, box: QRectF, text: str, size: float, colour: int, bold: bool) -> None:
            if height := wrapped(text, box.width(), size, bold):
                box = box.translated(0, round((box.height() - height) / 2 + px(2)))
                paragraph(painter, style, box, text, WRAPPED, colour, bold)
            else:
                write(painter, style, box, text, size, colour, bold)

        lines = [
            (Row(()), cells[0], 14, Role.MUTED),
            *((row, texts, 15, Role.INK) for row, texts in zip(rows, cells[1:], strict=True)),
        ]
        title_height = max(px(ROW), wrapped(title, title_room, 14.5, True))
        heights = [
            max(
                [
                    px(ROW),
                    *(
                        wrapped(text, width - px(4), size, row.chosen)
                        for text, width in zip(texts, widths, strict=True)
                    ),
                ]
            )
            for row, texts, size, _ in lines
        ]

        def paint(painter: QPainter, rect: QRectF) -> None:
            left, y = rect.left(), rect.top() + px(4)
            put(painter, QRectF(left, y, title_room, title_height), title, 14.5, Role.MUTED, True)
            write(painter, style, QRectF(left, y, rect.width(), px(ROW)), more, 13, Role.MUTED, align=Align.AlignRight)
            y += title_height - px(2)
            for (row, texts, size, colour), height in zip(lines, heights, strict=True):
                self._row(painter, QRectF(left, y, rect.width(), height), row, swatch)
                x = left + px(6) + swatch
                for text, width in zip(texts, widths, strict=True):
                    put(painter, QRectF(x, y, width - px(4), height), text, size, colour, row.chosen)
                    x += width
                y += height

        return Block("table", title_height + sum(heights) + px(8), paint)

    def _row(self, painter: QPainter, line: QRectF, row: Row, swatch: float) -> None:
        if row.chosen:
            self._wash(painter, line, self.style.theme.accent_wash)
        if row.colour is not None:
            at = QPointF(line.left() + swatch * 0.62, line.center().y())
            put_glyph(painter, self.style.theme, at, self.style.px(13), row.colour)
        painter.fillRect(
            round(line.left()), round(line.bottom()), round(line.width()), 1, QColor(self.style.theme.line)
        )

    def _title(self, painter: QPainter, rect: QRectF, title: Words) -> None:
        box = QRectF(rect.left(), rect.top() + self.style.px(4), rect.width() * 0.8, self.style.px(ROW))
        write(painter, self.style, box, self.style.say(title), 14.5, Role.MUTED, bold=True)

    def _wash(self, painter: QPainter, rect: QRectF, colour: str) -> None:
        def draw(own: QPainter) -> None:
            own.setPen(Qt.PenStyle.NoPen)
            own.setBrush(QColor(colour))
            own.drawRoundedRect(rect, self.style.px(6), self.style.px(6))

        _pictures.paint(painter, rect, (colour, self.style.em), draw)


def _length(text: str) -> int:
    """Quicker than measuring: a Chinese character is about two letters wide."""
    return len(text) + sum(character > "\u2e80" for character in text)


def _abridged(rows: Sequence[Row]) -> list[Row]:
    """The first few rows, always with the chosen one among them."""
    shown = list(rows[:MOST_ROWS])
    if not any(row.chosen for row in shown):
        shown[-1:] = [row for row in rows if row.chosen][:1] or shown[-1:]
    return shown


def _shared_out(needs: Sequence[float], room: float) -> list[float]:
    """When room is short the widest columns give way, so that numbers stay whole."""
    if sum(needs) <= room:
        return [need * room / sum(needs) for need in needs]
    narrowest = sorted(needs)
    cap = max((room - sum(narrowest[:i])) / (len(needs) - i) for i in range(len(needs)))
    return [min(need, cap) for need in needs]
