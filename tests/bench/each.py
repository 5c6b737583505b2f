"""Every lesson on its default data, in one window. The baseline is pyqtgraph recolouring 1,000 points."""

import os
import time
from statistics import median

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtTest import QTest

from mllab import catalogue
from mllab.app.start import application
from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from mllab.workers.child import loading
from tests.bench.frames import Painted, bring_forward, open_settled, stock, wait_until
from tests.bench.timing import median_ms

STEPS = 5  # after the first, spread over the run


class Stalls:
    """The longest gap between the ticks of a timer that should tick every millisecond."""

    def __init__(self):
        self.longest, self._last, self._timer = 0.0, time.perf_counter(), QTimer(timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start(1)

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, 1000 * (now - self._last)), now


class Paints(QObject):
    """The time of each picture of the canvas, with its copying to the screen."""

    def __init__(self, window):
        super().__init__(window)
        self.times, self._window, self._canvas_painted = [], window, False
        for widget in (window, window.canvas.viewport()):
            widget.installEventFilter(self)

    def eventFilter(self, widget, event):
        if widget is not self._window:
            self._canvas_painted |= event.type() == QEvent.Type.Paint
        elif event.type() == QEvent.Type.UpdateRequest:
            self._canvas_painted, started = False, time.perf_counter()
            widget.event(event)
            self.times += [1000 * (time.perf_counter() - started)] * self._canvas_painted
            return True
        return False


def play_to(window, step):
    stage = window.canvas.stage
    window.session.player.go(step)
    wait_until(lambda: stage.frame.step == step and stage.motion == 1)


def lesson_row(window, painted, paints, lesson):
    stalls, before, started = Stalls(), painted.frame, time.perf_counter()
    window.session.open_lesson(lesson)
    wait_until(lambda: painted.frame not in (None, before))
    first = 1000 * (time.perf_counter() - started)
    wait_until(lambda: window.session.runs.settled)
    last, times = window.session.runs.steps - 1, paints.times
    times.clear()
    for step in sorted({1 + i * (last - 1) // STEPS for i in range(STEPS + 1)}):
        play_to(window, step)
    return {
        "lesson": lesson,
        "first_ms": first,
        "median_ms": median(times),
        "worst_ms": max(times),
        "stall_ms": stalls.longest,
    }


def measure():
    with loading():  # as the app starts
        application()
        window, _ = open_settled(Experiment.start("som"))
    window.resize(1600, 900)
    window.session.player.animated = True
    plot, recolour = stock(Recipe("uniform", 1000).make(), window.size())
    baseline = median_ms(recolour, 21)
    plot.close()
    bring_forward(window)
    QTest.qWait(4000)  # the idle worker imports the other lessons
    painted, only = Painted(window.canvas), os.environ.get("LESSONS", "").split()
    paints = Paints(window)
    rows = [lesson_row(window, painted, paints, lesson) for lesson in only or [entry.id for entry in catalogue.ENTRIES]]
    window.close()
    return [row | {"ratio": row["median_ms"] / baseline} for row in rows]
