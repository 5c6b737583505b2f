"""Runs a job on a file without stopping the window."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from mllab.lessonkit.endings import Ending
from mllab.text import InputError, Words, tr
from mllab.workers.child import Child

Problem = InputError | Ending
SMALL = 100_000  # bytes of text or cells of data: such a job is over before a process could start
DIED = tr("The work on this file stopped: it is damaged, or too large for the memory.")


class BackgroundTask(QObject):
    """One job at a time: starting another cancels the first."""

    progressed = Signal(float)
    ended = Signal()
    _news = Signal()

    def __init__(self, parent: QObject, died: Words = DIED) -> None:
        super().__init__(parent)
        self._died = died
        self._news.connect(self._poll, Qt.ConnectionType.QueuedConnection)
        self.child: Child | None = None
        self._handlers: dict[str, Callable[[Any], object]] = {}

    @property
    def busy(self) -> bool:
        return self.child is not None

    def start(
        self, job: Callable[[], Any], small: bool, done: Callable[[Any], object], failed: Callable[[Problem], object]
    ) -> None:
        self.cancel()
        if not small:
            self._handlers = {"done": done, "failed": failed}
            self.child = Child("mllab.workers.background", self._news.emit)
            self.child.send(job)
            return
        try:
            result = job()
        except InputError as error:
            failed(error)
        else:
            done(result)

    def cancel(self) -> None:
        if self.child:
            self.child.stop()
            self.child = None
            self.ended.emit()

    def wait(self) -> None:
        while self.child:
            time.sleep(0.02)
            self._poll()

    def _poll(self) -> None:
        if self.child is None:
            return
        alive, news = self.child.alive, self.child.receive()
        for kind, value in news if alive else (*news, ("failed", InputError(self._died))):
            if kind != "progress":
                self.cancel()
                self._handlers[kind](value)
                return
            self.progressed.emit(value)
