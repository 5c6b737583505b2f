"""Under the panes of a comparison: their scores, and the race between searches."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mllab.app.appearance import Appearance
from mllab.engine import comparison
from mllab.engine.experiment import Experiment
from mllab.plots.scores import paint_scoreboard, scoreboard_height
from mllab.scene.frame import Frame, Plot
from mllab.text import Words


class Scoreboard(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.table: list[list[Words]] = []
        self.race: Plot | None = None
        self._racing = False

    def show_frames(self, panes: Sequence[Experiment], frames: Sequence[Frame | None]) -> None:
        self.table, self.race = comparison.score_table(comparison.titles(panes), frames), comparison.race(frames)
        self._racing = comparison.is_race(panes)
        self.setFixedHeight(scoreboard_height(self._appearance.style, len(panes), self._racing))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_scoreboard(painter, self._appearance.style, QRectF(self.rect()), self.table, self.race, self._racing)
