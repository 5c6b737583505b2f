import multiprocessing

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest

from mllab.app.start import application, open_window

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 60_000  # milliseconds; only a hang takes this long


class User:
    """Works the real window with mouse and keys."""

    def __init__(self, qtbot, file=None, lesson=None):
        application().setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)  # those cannot be worked from here
        self.qtbot, self.window = qtbot, open_window(file, lesson, "en")
        self.window.resize(1400, 800)
        self.window.fit_text()
        self.window.session.player.animated = False
        self.focus(self.canvas)
        self.wait()

    @property
    def canvas(self):
        return self.window.canvas

    @property
    def runner(self):
        return self.window.panes.active.runner

    @property
    def experiment(self):
        return self.window.session.document.experiment

    @property
    def data(self):
        return self.experiment.data

    @property
    def message(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait(self):
        tasks = self.window.files.reading, self.window.files.writing, self.window.exports.queue
        self.until(lambda: not any(task.busy for task in tasks) and self.window.session.runs.settled)

    def focus(self, widget):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        widget.setFocus()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.focusWidget(), key)

    def type(self, text):
        for character in text:
            key = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(character, character)
            QTest.keyClick(self.window.focusWidget(), key)
            self.qtbot.wait(1)

    def enter(self, parameter, text):
        entry = self.window.controls.editors[parameter].entry
        entry.setFocus()
        entry.selectAll()
        self.type(text + "\n")
        self.canvas.setFocus()
        self.wait()

    def click(self, widget):
        QTest.mouseClick(widget, LEFT)

    def at(self, x, y, panel="plane"):
        return QPoint(*self.canvas.stage.lens(panel).to_pixels(np.array([x, y], float)).round().astype(int).tolist())

    def drag(self, *places, panel="plane", button=LEFT):
        """Through these places, in the panel's units; one place is a click."""
        pixels = [self.at(*place, panel) for place in places]
        QTest.mousePress(self.canvas.viewport(), button, pos=pixels[0])
        for pixel in pixels[1:]:
            QTest.mouseMove(self.canvas.viewport(), pixel)
        QTest.mouseRelease(self.canvas.viewport(), button, pos=pixels[-1])
        self.wait()

    def hover(self, x, y, panel="plane"):
        self.canvas.probe = None
        QTest.mouseMove(self.canvas.viewport(), self.at(x, y, panel))
        self.until(lambda: self.canvas.probe)
        return self.canvas.probe

    def open_lesson(self, name):
        self.press("Ctrl+K")
        self.type(name + "\n")
        self.wait()

    def mark(self, key, panel="plane"):
        return next(mark for mark in self.canvas.stage.marks(panel) if mark.key == key)


@pytest.fixture
def start(qtbot, qapp):
    users = []

    def start(*arguments, **options):
        users.append(User(qtbot, *arguments, **options))
        return users[-1]

    yield start
    for user in users:
        user.window.files.autosave = None
        user.window.close()
        user.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not multiprocessing.active_children(), "a process outlived its window"


@pytest.fixture
def user(start):
    return start()
