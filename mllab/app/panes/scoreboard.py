"""Under the panes of a comparison: their scores, and the race between searches."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent

from mllab.app.appearance import Appearance
from mllab.documents.experiment import Experiment
from mllab.plots.board import Board
from mllab.plots.layout import Layout
from mllab.plots.scores import paint_scores, scoreboard_height, scoreboard_panels
from mllab.runs import comparison
from mllab.scene.frame import Frame, Plot
from mllab.text import Words


class Scoreboard(Board):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.table: list[list[Words]] = []
        self.race: Plot | None = None
        self._racing = False
        self.setEnabled(False)  # it is only to be read

    def show_frames(self, panes: Sequence[Experiment], frames: Sequence[Frame | None]) -> None:
        self.table, self.race = comparison.score_table(comparison.titles(panes), frames), comparison.race(frames)
        self._racing = comparison.is_race(panes)
        self.setFixedHeight(scoreboard_height(self._appearance.style, len(panes), self._racing))
        self.viewport().update()

    def paintEvent(self, ev: QPaintEvent) -> None:
        style, area = self._appearance.style, QRectF(self.rect())
        self._slots, showing = scoreboard_panels(style, area, self.race, self._racing)
        self.display(Layout(self._slots), area, style, showing)
        super().paintEvent(ev)

    def drawForeground(self, painter: QPainter, rect: Any) -> None:
        paint_scores(painter, self._appearance.style, self._slots["scores"], self.table)
