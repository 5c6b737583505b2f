"""Every lesson on its default data, in one window. The baseline is pyqtgraph recolouring 1,000 points."""

import os
import time
from statistics import median

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mllab import catalogue
from mllab.data.generators import Recipe
from mllab.engine.experiment import Experiment
from mllab.ui.app import application
from tests.bench.frames import Painted, bring_forward, open_settled, stock, wait_until
from tests.bench.timing import median_ms

STEPS, PICTURES = 8, 10  # spread over the run; of each step's motion


class Stalls:
    """The longest gap between the ticks of a timer that should tick every millisecond."""

    def __init__(self):
        self.longest, self._last, self._timer = 0.0, time.perf_counter(), QTimer(timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start(1)

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, 1000 * (now - self._last)), now


def animated_step(window, step):
    """The time that each picture of the move to this step took to paint."""
    canvas, times = window.canvas, []
    window.player.go(step)
    wait_until(lambda: canvas.stage.frame.step == step)
    for picture in range(PICTURES):
        canvas.stage.motion = (picture + 1) / PICTURES
        times.append(median_ms(lambda _: canvas.repaint(), 1))
        QApplication.processEvents()
    return times


def lesson_row(window, painted, lesson):
    stalls, before, started = Stalls(), painted.frame, time.perf_counter()
    window.open_lesson(lesson)
    wait_until(lambda: painted.frame not in (None, before))
    first = 1000 * (time.perf_counter() - started)
    wait_until(lambda: window.runs.settled)
    last = window.runs.steps - 1
    times = [
        ms
        for step in sorted({1 + i * (last - 1) // STEPS for i in range(STEPS + 1)})
        for ms in animated_step(window, step)
    ]
    return {
        "lesson": lesson,
        "first_ms": first,
        "median_ms": median(times),
        "worst_ms": max(times),
        "stall_ms": stalls.longest,
    }


def measure():
    application()
    window, _ = open_settled(Experiment.start("som"))
    window.resize(1600, 900)
    window.player.animated = True
    plot, recolour = stock(Recipe("uniform", 1000).make(), window.size())
    baseline = median_ms(recolour, 21)
    plot.close()
    bring_forward(window)
    QTest.qWait(4000)  # the idle worker imports the other lessons
    painted, only = Painted(window.canvas), os.environ.get("LESSONS", "").split()
    rows = [lesson_row(window, painted, lesson) for lesson in only or [entry.id for entry in catalogue.ENTRIES]]
    window.close()
    return [row | {"ratio": row["median_ms"] / baseline} for row in rows]
