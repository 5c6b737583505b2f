"""Blocks of a sheet, put together into larger ones."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mllab.plots.sheet import Block, FormulaLine
from mllab.scene.frame import Explanation
from mllab.workers.typesetter import typeset

typeset_once = lru_cache(maxsize=64)(typeset)  # the line in symbols comes again and again


def typeset_typed(latex: str) -> str | None:
    """Nothing for a user's formula that cannot be typeset."""
    try:
        return typeset_once(latex)
    except Exception:  # the typesetter has errors of every kind
        return None


def formula_lines(told: Explanation) -> list[FormulaLine]:
    return [
        FormulaLine(typeset_once(line), colours=[tie.colour for tie in told.ties])
        for line in (*told.symbols, *told.filled)
    ]


def space(height: float) -> Block:
    return Block("space", height, lambda painter, rect: None)


def stacked(blocks: Sequence[Block]) -> Block:
    def paint(painter: QPainter, rect: QRectF) -> None:
        top = rect.top()
        for block in blocks:
            block.paint(painter, QRectF(rect.left(), round(top), rect.width(), block.height))
            top += block.height

    return Block("stack", sum(block.height for block in blocks), paint)


def beside(blocks: Sequence[Block], width: float, gap: float) -> Block:
    """Columns, each `width` wide."""

    def paint(painter: QPainter, rect: QRectF) -> None:
        for i, block in enumerate(blocks):
            block.paint(painter, QRectF(round(rect.left() + i * (width + gap)), rect.top(), width, block.height))

    return Block("row", max(block.height for block in blocks), paint)


def paint_within(painter: QPainter, block: Block, room: QRectF) -> None:
    """Shrinks a block that is too tall, since a picture cannot scroll."""
    shrink = min(1.0, room.height() / max(block.height, 1))
    painter.save()
    painter.translate(round(room.left()), round(room.top()))
    painter.scale(shrink, shrink)
    block.paint(painter, QRectF(0, 0, room.width(), block.height))
    painter.restore()
