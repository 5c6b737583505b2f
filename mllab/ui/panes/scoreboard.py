"""Under the panes of a comparison: their scores, and the race between searches."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mllab.engine import comparison
from mllab.engine.experiment import Experiment
from mllab.scene.frame import Frame, Plot
from mllab.text import Words
from mllab.ui.look import Look
from mllab.ui.paint.scores import paint_scoreboard, scoreboard_height


class Scoreboard(QWidget):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.table: list[list[Words]] = []
        self.race: Plot | None = None
        self._racing = False

    def show_frames(self, panes: Sequence[Experiment], frames: Sequence[Frame | None]) -> None:
        self.table, self.race = comparison.score_table(comparison.titles(panes), frames), comparison.race(frames)
        self._racing = comparison.is_race(panes)
        self.setFixedHeight(scoreboard_height(self._look.style, len(panes), self._racing))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_scoreboard(painter, self._look.style, QRectF(self.rect()), self.table, self.race, self._racing)
