"""From asking for another k-means step to its painted frame, beside a stock scatter plot recolouring its points."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop, QObject
from PySide6.QtWidgets import QApplication

from mllab.data.generators import Recipe
from mllab.engine.experiment import Experiment
from mllab.ui.app import application
from mllab.ui.paint.style import LIGHT, Style
from mllab.ui.window import Window
from tests.bench.timing import median_ms

SIZES = (1000, 10_000, 100_000, 1_000_000)
REPEATS, K = 15, 8


def wait_until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


class Painted(QObject):
    """The frame that the canvas last painted. The paint is over by the time the event loop returns."""

    def __init__(self, canvas):
        super().__init__(canvas)
        self.frame = None
        canvas.installEventFilter(self)

    def eventFilter(self, canvas, event):
        if event.type() == QEvent.Type.Paint:
            self.frame = canvas.stage.frame
        return False


def open_settled(experiment):
    window = Window(experiment, Style())
    window.resize(1600, 900)
    window.show()
    window.player.animated = False
    wait_until(lambda: window.settled)
    return window, Painted(window.canvas)


def ours(data):
    window, painted = open_settled(Experiment.start("kmeans").with_data(data).with_values({"k": K, "max_rounds": 12}))

    def show_next(i):
        step = (window.runner.step + 1) % window.runner.steps
        window.player.go(step)
        wait_until(lambda: painted.frame and painted.frame.step == step)

    took, size = median_ms(show_next, REPEATS), window.canvas.size()
    window.close()
    return took, size


def stock(data, size):
    plot, scatter = pg.PlotWidget(), pg.ScatterPlotItem(pos=data.xy, size=6, pen=None)
    plot.addItem(scatter)
    plot.resize(size)
    plot.show()
    brushes = np.array([pg.mkBrush(colour) for colour in LIGHT.classes[:K]])
    labels = np.random.default_rng(0).integers(K, size=len(data))

    def recolour(i):
        scatter.setBrush(brushes[(labels + i) % K])
        QApplication.processEvents()

    recolour(-1)
    took = median_ms(recolour, REPEATS if len(data) < 100_000 else 5 if len(data) < 1_000_000 else 1)
    plot.close()
    return took


def measure():
    application()
    rows = []
    for points in SIZES:
        data = Recipe("blobs", points, 0.6).make()
        frame_ms, size = ours(data)
        stock_ms = stock(data, size)
        rows.append({"points": points, "frame_ms": frame_ms, "stock_ms": stock_ms, "ratio": frame_ms / stock_ms})
    return rows
