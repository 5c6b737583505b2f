"""Plays a run: the next step comes when this one has been seen for long enough."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mllab.app.runs import Runs
from mllab.documents.saved import LAST
from mllab.runs.outline import round_starts
from mllab.scene.tween import MOTION_MS, STEP_MS

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)


class Player(QObject):
    changed = Signal()
    steered = Signal()  # the user chose a step, or began to play
    urged = Signal()  # a step forward, while the run is held

    def __init__(self, runs: Runs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._runs = runs
        self.speed = 1.0
        self.animated = True
        self.held: Callable[[], bool] = lambda: False  # a question is open
        self._scrubbing = False
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def motion_ms(self) -> int:
        """How long the picture may take to move to the next step."""
        milliseconds = round(MOTION_MS / max(self.speed, 0.5))
        return milliseconds if self.animated and not self._scrubbing and milliseconds > 30 else 0

    def toggle(self) -> None:
        if self.playing or self.held():
            self.pause()
            return
        self._scrubbing = False
        self.steered.emit()
        self._timer.start(round(STEP_MS / self.speed))
        self.changed.emit()
        if self._runs.at_end:
            self._runs.seek(0)
        else:
            self._tick()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._timer.setInterval(round(STEP_MS / speed))
        self.changed.emit()

    def change_speed(self, notches: int) -> None:
        self.set_speed(SPEEDS[max(0, min(len(SPEEDS) - 1, SPEEDS.index(self.speed) + notches))])

    def go(self, step: int, scrubbing: bool = False) -> None:
        self.pause()
        self._scrubbing = scrubbing
        self.steered.emit()
        self._runs.seek(step)

    def first(self) -> None:
        self.go(0)

    def back(self) -> None:
        self.go(self._runs.step - 1)

    def forward(self) -> None:
        if self.held():
            self.urged.emit()
        else:
            self.go(min(self._runs.wanted + 1, LAST))  # a step not yet recorded is shown when it comes

    def next_round(self) -> None:
        if self.held():
            self.urged.emit()
        else:
            self.go(next((step for step in round_starts(self._runs.outline) if step > self._runs.step), LAST))

    def previous_round(self) -> None:
        """To the start of this round, and from there to that of the one before."""
        self.go(max((step for step in round_starts(self._runs.outline) if step < self._runs.step), default=0))

    def last(self) -> None:
        self.go(LAST)

    def _tick(self) -> None:
        runs = self._runs
        if runs.caught_up and runs.step + 1 < runs.steps:
            if self.speed > 2:
                runs.hurry()
            runs.seek(runs.step + 1)
        if self._runs.at_end:
            self.pause()
