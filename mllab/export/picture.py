"""A step as a picture: its panels beside its explanation, or the whole window."""

import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mllab import catalogue
from mllab.engine.recorder import Recording
from mllab.engine.saved import Saved
from mllab.engine.typesetter import typeset
from mllab.scene.frame import Frame, View
from mllab.ui.app import application
from mllab.ui.paint.board import GAP, RADIUS, lay_out, paint_panel
from mllab.ui.paint.png import write_png
from mllab.ui.paint.sheet import FormulaLine, Sheet
from mllab.ui.paint.style import THEMES, Style, em_for
from mllab.ui.window import Window

SHEET = 372  # the explanation's width, at 16-pixel text
PATIENCE = 600  # seconds


def export_picture(
    path: Path, recording: Recording, saved: Saved, size: tuple[int, int], theme: str, language: str, window: bool
) -> None:
    style = Style(THEMES[theme], em_for(*size), language)
    write_png(path, window_picture(saved, size, style) if window else step_picture(recording, saved, size, style))


def step_picture(recording: Recording, saved: Saved, size: tuple[int, int], style: Style) -> QImage:
    application(headless=True)
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(QColor(style.theme.desk))
    gap = round(style.px(GAP))
    page = QRectF(image.rect()).adjusted(gap, gap, -gap, -gap)
    board = page.adjusted(0, 0, -round(style.px(SHEET)) - gap, 0)
    panels = [panel for panel in recording.experiment.about.panels if saved.outlook.enlarged in (None, panel.key)]
    slots = lay_out(panels, board, style)
    ports = {key: slot.port(saved.outlook.cameras.get(key)) for key, slot in slots.items()}
    frame = recording.frame(saved.step, View(ports, folds=saved.outlook.folds))
    with QPainter(image) as painter:
        for key, slot in slots.items():
            notes = frame.notes if key == panels[0].key else ()
            data = recording.experiment.data
            paint_panel(painter, style, slot, frame.plots.get(key), data, saved.outlook.cameras.get(key), notes)
        _paint_sheet(painter, style, page.adjusted(board.width() + gap, 0, 0, 0), recording, frame)
    return image


def _paint_sheet(painter: QPainter, style: Style, card: QRectF, recording: Recording, frame: Frame) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(style.theme.line))
    painter.setBrush(QColor(style.theme.paper))
    painter.drawRoundedRect(card, style.px(RADIUS), style.px(RADIUS))
    margin, told, experiment = style.px(12), frame.explanation, recording.experiment
    sheet = Sheet(style, card.width() - 2 * margin)
    formula = [FormulaLine(typeset(line)) for line in (*told.symbols, *told.filled)]
    blocks = [sheet.words("title", catalogue.entry(experiment.lesson).title, 24, bold=True, gap=4)]
    blocks += sheet.blocks(frame, experiment.about.pseudocode, formula)
    shrink = min(1.0, (card.height() - 2 * margin) / sum(block.height for block in blocks))  # a picture cannot scroll
    painter.translate(card.left() + margin, card.top() + margin)
    painter.scale(shrink, shrink)
    for block in blocks:
        block.paint(painter, QRectF(0, 0, sheet.width, block.height))
        painter.translate(0, block.height)


def window_picture(saved: Saved, size: tuple[int, int], style: Style) -> QImage:
    app = application(headless=True)
    window = Window(saved.experiment, style)
    try:
        window.setFixedSize(*size)
        window.show()
        window.restore(saved)
        deadline = time.monotonic() + PATIENCE
        while not window.settled:
            if time.monotonic() > deadline:
                raise TimeoutError("the window did not settle")
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.processEvents()
        return window.grab().toImage()
    finally:
        window.close()
