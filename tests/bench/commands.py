"""How long each command holds the window, with the table open, at 100,000 rows and at the limit.

The baseline is pyqtgraph recolouring 1,000 points. ROWS and COMMANDS in the environment narrow it down.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from mllab.app.start import application
from mllab.data.dataset import MAX_ROWS, Dataset
from mllab.data.generators import Recipe
from mllab.documents.lecture import Item, Lecture
from mllab.documents.saved import Saved
from mllab.workers.child import loading
from tests.bench.each import Stalls
from tests.bench.frames import open_settled, stock, wait_until
from tests.bench.timing import median_ms
from tests.helpers import experiment

LEFT = Qt.MouseButton.LeftButton


def blobs(rows):
    seed = Recipe("blobs", 1000).make()
    rng = np.random.default_rng(0)
    drawn = rng.integers(len(seed), size=rows)
    return Dataset.of_points("large", seed.xy[drawn] + rng.normal(0, 0.2, (rows, 2)), seed.labels[drawn])


def gestures(window):
    """What is done with the mouse or in the table, and is in no menu."""
    grid, canvas = window.table.grid, window.canvas.viewport()

    def stroke(tool):
        window.commands.actions[tool].trigger()
        QTest.mousePress(canvas, LEFT, pos=canvas.rect().center() - QPoint(150, 100))
        QTest.mouseMove(canvas, canvas.rect().center())
        QTest.mouseRelease(canvas, LEFT, pos=canvas.rect().center())

    def in_table(*keys):
        grid.setCurrentIndex(grid.cells.index(0, 0))
        for key in keys:
            QTest.keySequence(grid, key)

    return {
        **{f"stroke {tool}": lambda tool=tool: stroke(tool) for tool in ("move", "erase", "relabel")},
        "table Ctrl+A": lambda: in_table("Ctrl+A"),
        "table Ctrl+A Del": lambda: in_table("Ctrl+A", "Del"),
        "table column": lambda: grid.selectColumn(1),
        "table Ctrl+End": lambda: in_table("Ctrl+End"),
        "table type": lambda: grid.cells.setData(grid.cells.index(0, 0), "1"),
        "lesson": lambda: window.session.open_lesson("gmm"),
        "parameter": lambda: window.session.document.set_values({"k": 5}),
        "preset": lambda: window.session.try_preset("rings"),
        "turn": lambda: window.lectures.turn(1),
    }


def settle(window):
    wait_until(lambda: window.session.runs.settled)
    QTest.qWait(400)


def put_back(window, experiments, switches):
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, QDialog):
            widget.close()
    window.presenter.end()
    for action, checked in switches.items():
        if action.isChecked() != checked:
            action.trigger()
    window.table.grid.clearSelection()
    window.canvas.select(np.empty(0, int))
    window.lectures.open(Lecture("", tuple(Item("", "", Saved(each, 1)) for each in experiments)))
    settle(window)


def rows_for(size, baseline):
    experiments = [experiment("kmeans", blobs(size), max_rounds=2) for _ in range(2)]
    window, _ = open_settled(experiments[0])
    window.commands.actions["table"].trigger()
    QTest.qWait(5000)  # the idle window loads the rest
    switches = {action: action.isChecked() for action in window.commands.actions.values()}
    window.files.begin(Path(tempfile.mkdtemp()), None, "kmeans")
    commands = {name: action.trigger for name, action in window.commands.actions.items() if name != "quit"}
    commands |= gestures(window)
    for name in filter(None, os.environ.get("COMMANDS", ",".join(commands)).split(",")):
        put_back(window, experiments, switches)
        stalls = Stalls()
        commands[name]()
        settle(window)
        yield {"rows": size, "command": name, "stall_ms": stalls.longest, "ratio": stalls.longest / baseline}
    window.close()


def measure():
    with loading():
        application()
    plot, recolour = stock(Recipe("uniform", 1000).make(), QApplication.primaryScreen().size())
    baseline = median_ms(recolour, 21)
    plot.close()
    sizes = map(int, os.environ.get("ROWS", f"100000 {MAX_ROWS}").split())
    return [row for size in sizes for row in rows_for(size, baseline)]
