"""From asking for another k-means step to its painted frame, beside a stock scatter plot recolouring its points."""

from statistics import median

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop, QObject
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mllab.app.start import application
from mllab.app.window import Window
from mllab.data.generators import Recipe
from mllab.documents.experiment import Experiment
from mllab.plots.style import LIGHT, Style
from tests.bench.timing import median_ms

SIZES = (1000, 10_000, 100_000, 1_000_000)
ROUNDS, STEPS = 7, 7  # the two take turns, so a busy spell on the machine slows both
K = 4


def wait_until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


class Painted(QObject):
    """The frame that the canvas last painted. The paint is over by the time the event loop returns."""

    def __init__(self, canvas):
        super().__init__(canvas)
        self.frame = None
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, viewport, event):
        if event.type() == QEvent.Type.Paint:
            self.frame = self.parent().stage.frame
        return False


def open_settled(experiment):
    window = Window(experiment, Style())
    window.resize(1200, 900)
    window.show()
    window.session.player.animated = False
    wait_until(lambda: window.settled)
    return window, Painted(window.canvas)


def stepper(window, painted):
    def show_next(_):
        step = (window.panes.active.runner.step + 1) % window.panes.active.runner.steps
        window.session.player.go(step)
        wait_until(lambda: painted.frame and painted.frame.step == step)

    return show_next


def stock(data, size):
    plot, scatter = pg.PlotWidget(), pg.ScatterPlotItem(pos=data.xy)
    plot.addItem(scatter)
    plot.resize(size)
    plot.show()
    brushes, rng = np.array([pg.mkBrush(colour) for colour in LIGHT.classes[:K]]), np.random.default_rng(0)

    def recolour(_):
        scatter.setBrush(brushes[rng.integers(K, size=len(data))])
        QApplication.processEvents()

    recolour(0)
    return plot, recolour


def compare(points):
    data = Recipe("uniform", points).make()  # k-means takes many rounds on it, so each step is a new one
    experiment = (
        Experiment.start("kmeans").with_data(data).with_values({"k": K, "max_rounds": 40 if points < 100_000 else 12})
    )
    window, painted = open_settled(experiment)
    plot, recolour = stock(data, window.size())
    ours, theirs = [], []
    for _ in range(ROUNDS if points < 1_000_000 else 1):
        bring_forward(window)
        ours.append(median_ms(stepper(window, painted), STEPS))
        bring_forward(plot)
        theirs.append(median_ms(recolour, STEPS if points < 100_000 else 1))
    window.close()
    plot.close()
    frame_ms, stock_ms = median(ours), median(theirs)
    return {"points": points, "frame_ms": frame_ms, "stock_ms": stock_ms, "ratio": frame_ms / stock_ms}


def bring_forward(widget):
    widget.raise_()
    QTest.qWait(50)


def measure():
    application()
    return [compare(points) for points in SIZES]
